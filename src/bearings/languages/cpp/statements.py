"""Reads the statements of a body, keeping track of what each local name stands for."""

from __future__ import annotations

from abc import abstractmethod

from bearings.languages.cpp import keys
from bearings.languages.cpp.expressions import ENDS, PRECEDENCE, PREFIX_WORDS, ExpressionReader
from bearings.languages.cpp.types import AUTO, Declarator, Specifiers
from bearings.languages.cpp.words import (
    ATTRIBUTE,
    CLOSERS,
    IS_ELABORATED,
    IS_EXTERN,
    IS_TYPEDEF,
    OTHER,
    POINTERS,
    ROLES,
    is_name,
    looks_like_macro,
    role_of,
    words,
)
from bearings.languages.language import SourceFile
from bearings.languages.old.expressions import Expr, Op
from bearings.languages.old.facts import Facts, Parameter

SKIPPED = words("; : , ) ] else do try break continue default __try __finally")
HEADED = words("if while switch for catch foreach Q_FOREACH BOOST_FOREACH")
KEYWORDS = SKIPPED | HEADED | words("{ } return case goto using namespace")
STARTS_EXPRESSION = words("( . -> = [ ++ -- += -= |= &= << ; ) , == !=")
AFTER_LOCAL = words("= ; , ( { [ :")
AFTER_CONDITION_LOCAL = words("= { :")
STANDARD_HOLDERS = tuple(f"std::{name}" for name in ("string", "vector<", "unique_ptr<", "map<", "unordered_", "set<"))
MAX_SCOPE = 4000  # Characters, or some 200 using-directives. Every name that follows them carries them all.
MAX_LAMBDA_HEAD = 60  # Tokens between a lambda's parameters and its body.


class StatementReader(ExpressionReader):
    __slots__ = ("_shadowed", "last_value", "returned")

    def __init__(self, file: SourceFile, facts: Facts) -> None:
        super().__init__(file, facts)
        self._shadowed: list[tuple[str, int | None]] = []
        self.returned: Expr = None
        """The first value that the current function or lambda returns."""
        self.last_value: Expr = None
        """Of the last expression or initialiser, which is what a macro stands for."""

    @abstractmethod
    def prototype(self, start: int, specifiers: Specifiers, declarator: Declarator) -> None:
        """A function that is declared in a body."""

    def begin_body(self, source: int) -> None:
        self.source, self.locals, self._shadowed, self.returned = source, {}, [], None

    def use_namespace(self, step: str) -> None:
        """Add a using-directive, or a namespace's alias, to the current scope."""
        if len(self.scope) < MAX_SCOPE:
            self.enter(f"{self.scope}\n{keys.USING_NAMESPACE}{step}")

    def bind(self, name: str, value: Expr) -> None:
        self._shadowed.append((name, self.locals.get(name)))
        self.locals[name] = self.share(value)

    def bind_typed(self, name: str, specifiers: Specifiers, type_: Expr) -> None:
        self._shadowed.append((name, self.locals.get(name)))
        value = self.locals[name] = self.share(type_)
        base = specifiers.base
        if type(base) is Op and base.name == "builtin":
            self.plain.add(value)
        if specifiers.spelling.startswith(STANDARD_HOLDERS) and specifiers.spelling.endswith((">", "::string")):
            self.standard.add(value)

    def _unbind(self, count: int) -> None:
        shadowed, locals_ = self._shadowed, self.locals
        while len(shadowed) > count:
            name, value = shadowed.pop()
            if value is None:
                locals_.pop(name, None)
            else:
                locals_[name] = value

    def parameters(self, opener: int, bind: bool) -> tuple[tuple[Parameter, ...], str]:
        """A function's parameters, and their types spelt so that a declaration and its definition agree."""
        tokens, end = self.tokens, self.closers[opener]
        found: list[Parameter] = []
        spellings = []
        i = opener + 1
        if tokens[i] == "void" and end == i + 1:
            return (), ""
        while i < end:
            specifiers = self.specifiers(i, named=False)
            declarator = self.declarator(specifiers.end)
            shape = specifiers.shape + declarator.shape + ("(" if declarator.parameters else "")
            type_ = None if specifiers.base == AUTO else Op("type", (specifiers.base, shape))
            if bind and declarator.name_end > declarator.name:
                self.bind_typed(tokens[declarator.name], specifiers, type_)
            i = declarator.end
            optional = False
            if i < end and tokens[i] != ",":
                i = self.decorations_end(i)
                if optional := tokens[i] == "=":
                    i = self.expression(i + 1)[0]
                i = self.next_comma(i, end)
            found.append(Parameter(type_, optional, "." in shape))
            spellings.append(f"{specifiers.spelling} {shape.removesuffix('c')}")
            i += 1
        return tuple(found), ",".join(spellings)

    def block(self, opener: int) -> None:
        self.statements(opener + 1, self.closers[opener])

    def statements(self, i: int, end: int) -> None:
        tokens, shadowed = self.tokens, self._shadowed
        outer = len(shadowed)
        blocks: list[int] = []
        head: int | None = None  # What a `for` declared lasts for one statement.
        while i < end:
            token = tokens[i]
            if token in KEYWORDS:
                if token in SKIPPED:
                    i += 1
                    if head is not None and token == ";":
                        self._unbind(head)
                        head = None
                    continue
                if token == "{":
                    blocks.append(len(shadowed) if head is None else head)
                    i, head = i + 1, None
                    continue
                if token == "}":
                    if blocks and len(shadowed) > (count := blocks.pop()):
                        self._unbind(count)
                    i += 1
                    continue
                if token in HEADED:
                    opener = i + 1 + (tokens[i + 1] == "constexpr")
                    if tokens[opener] == "(":
                        if head is None and token != "if":
                            head = len(shadowed)
                        self._head(token, opener)
                        i = self.closers[opener] + 1
                        continue
                elif after := self._keyword_statement(i):
                    i = after
                    continue
            elif tokens[i + 1] not in STARTS_EXPRESSION and self._declares(i, AFTER_LOCAL):
                i = max(self._declaration(i), i + 1)
                continue
            after, value = self.operand(i)
            if tokens[after] in PRECEDENCE:
                after, value = self._operations(after, value)
            self.last_value = value
            i = after + (head is None and tokens[after] == ";") if after > i else i + 1
        self._unbind(outer)

    def _keyword_statement(self, i: int) -> int:
        tokens = self.tokens
        token, following = tokens[i], tokens[i + 1]
        if token == "return":
            i, value = self.expression(i + 1)
            if self.returned is None:
                self.returned = value
            return i
        if token == "case" or token == "goto":
            return self.name_end(i + 1, in_value=True) if is_name(following) else i + 1
        if not following.isidentifier() and following != "::":
            return 0
        if token == "using" and following == "namespace":
            end = self.name_end(i + 2)
            self.use_namespace("".join(tokens[i + 2 : end]))
        elif token == "namespace":
            end = self.name_end(i + 3) if tokens[i + 2] == "=" else i + 2
            self.use_namespace(f"{following}={''.join(tokens[i + 3 : end])}")
        elif tokens[i + 2] == "=":
            end, type_ = self.type_at(i + 3)
            self.types = {**self.types, following: type_}
        else:
            end = self.name_end(i + 1)
            self.types = {**self.types, tokens[end - 1]: self.named(i + 1, end)}
        return end

    def _head(self, keyword: str, opener: int) -> None:
        """The bracket after `if`, `for` and their like."""
        tokens, end = self.tokens, self.closers[opener]
        if keyword == "catch":
            self.parameters(opener, bind=True)
            return
        followers = AFTER_LOCAL if keyword != "if" and keyword != "while" else AFTER_CONDITION_LOCAL
        i = opener + 1
        while i < end:
            if tokens[i + 1] not in STARTS_EXPRESSION and self._declares(i, followers):
                after = self._declaration(i, many=keyword == "for")
            else:
                after = self.expression(i)[0]
            i = after + (tokens[after] == ";") if after > i else i + 1
            followers = AFTER_CONDITION_LOCAL

    def _declares(self, i: int, followers: frozenset[str]) -> bool:
        tokens = self.tokens
        token = tokens[i]
        role = role_of(token)
        if role is not None:
            if role == ATTRIBUTE:
                return False
            return role != OTHER or (token == "[" and tokens[i + 1] == "[" and tokens[self.closers[i] + 1] != ";")
        if token in PREFIX_WORDS or token[0].isdigit() or (token in self.locals and tokens[i + 1] != "::"):
            return False
        end = self.name_end(i)
        if is_name(tokens[end]):
            if end == i + 1 and looks_like_macro(token) and self.starts_line(end):
                return False
            return end > i and tokens[end] not in PRECEDENCE and tokens[end + 1] not in {".", "->"}
        while tokens[end] in POINTERS or tokens[end] in {"const", "volatile"} or tokens[end] in self.decorations:
            end += 1
        return is_name(tokens[end]) and (tokens[end + 1] in followers or tokens[end + 1] in self.decorations)

    def _declaration(self, start: int, many: bool = True) -> int:
        tokens = self.tokens
        specifiers = self.specifiers(start, named=False)
        i = specifiers.end
        if specifiers.base == AUTO and tokens[i + (tokens[i] in POINTERS)] == "[":
            return self._structured_binding(i + (tokens[i] in POINTERS))
        while True:
            declarator = self.declarator(i)
            if declarator.name_end == declarator.name:
                return declarator.parameters or declarator.end
            name, shape = tokens[declarator.name], specifiers.shape + declarator.shape
            type_: Expr = Op("type", (specifiers.base, shape))
            i = declarator.end
            if specifiers.flags & IS_TYPEDEF:
                self.types = {**self.types, name: type_}
            elif declarator.parameters and (self.is_c or specifiers.flags & IS_EXTERN or specifiers.spelling == "void"):
                self.prototype(start, specifiers, declarator)
            else:
                if tokens[i - 1] == "]" and "(" in tokens[declarator.name_end : i]:
                    self.arguments(declarator.name_end)
                if specifiers.base != AUTO:
                    self.bind_typed(name, specifiers, type_)
                i, value = self.initialiser(specifiers, declarator, type_)
                self.last_value = value
                if specifiers.base == AUTO:
                    self.bind(name, Op("auto", (value, shape)))
            if tokens[i] != "," or not many:
                return i
            i += 1

    def initialiser(self, specifiers: Specifiers, declarator: Declarator, type_: Expr) -> tuple[int, Expr]:
        """What follows a variable's name, with the constructor that it calls. Gives the value that `auto` takes."""
        tokens = self.tokens
        i = declarator.end
        if tokens[i] not in ROLES or ROLES[tokens[i]] == ATTRIBUTE:
            i = self.decorations_end(i)
        token = tokens[i]
        arguments: tuple[Expr, ...] = ()
        if declarator.parameters:
            arguments = self.arguments(declarator.parameters)
        elif token == "=":
            return self.expression(i + 1)
        elif token == ":":
            i, range_ = self.expression(i + 1)
            return i, Op("element", (range_,))
        elif token == "{":
            arguments = self.arguments(i)
            i = self.closers[i] + 1
        elif specifiers.flags & (IS_EXTERN | IS_ELABORATED):
            return i, None
        is_builtin = type(specifiers.base) is Op and specifiers.base.name == "builtin"
        if not declarator.shape and not is_builtin and not specifiers.spelling.startswith("std::"):
            self.construct(declarator.name, type_, arguments)
        return i, arguments[0] if arguments else None

    def _structured_binding(self, opener: int) -> int:
        tokens, close = self.tokens, self.closers[opener]
        i, value = close + 1, None
        if tokens[i] == "=" or tokens[i] == ":":
            i, value = self.expression(i + 1)
        whole = self.share(Op("element", (value,)) if tokens[close + 1] == ":" else value)
        for position, name in enumerate(tokens[opener + 1 : close : 2]):
            self.bind(name, Op("part", (whole, str(position))))
        return i

    def lambda_at(self, i: int) -> tuple[int, Expr]:
        tokens, captures = self.tokens, i
        i = self.closers[captures] + 1
        if tokens[i] == "<":
            i = self.template_end(i) or i
        opener = i if tokens[i] == "(" else 0
        arrow, limit = 0, self.skip(i) + MAX_LAMBDA_HEAD
        while tokens[i] != "{":
            if tokens[i] in CLOSERS or tokens[i] in {";", "="} or (tokens[i] in ENDS and not arrow) or i > limit:
                self.arguments(captures)  # An attribute, or the index of a designator.
                return self.closers[captures] + 1, None
            arrow = arrow or (i if tokens[i] == "->" else 0)
            i = self.skip(i)
        count, outer, self.returned = len(self._shadowed), self.returned, None
        capture = captures + 1
        while capture < self.closers[captures]:
            if tokens[capture + 1] == "=" and is_name(name := tokens[capture]):
                capture, value = self.expression(capture + 2)
                self.bind(name, Op("auto", (value, "")))
            else:
                capture = self.skip(capture)
        if opener:
            self.parameters(opener, bind=True)
        self.block(i)
        result = self.type_at(arrow + 1)[1] if arrow else self.returned
        self.returned = outer
        self._unbind(count)
        return self.closers[i] + 1, Op("lambda", (result,))
