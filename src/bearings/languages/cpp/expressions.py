"""Reads expressions for their calls and their types. No reader here passes a closing bracket that it did not open."""

from __future__ import annotations

from abc import abstractmethod
from bisect import bisect_right
from collections import defaultdict

from bearings.facts.kinds import CALLS, REFERENCES
from bearings.languages.cpp.types import TypeReader
from bearings.languages.cpp.words import (
    ATTRIBUTE,
    CLOSERS,
    DECLTYPE,
    OTHER,
    POINTERS,
    ROLES,
    STATEMENT_WORDS,
    is_name,
    role_of,
    words,
)
from bearings.languages.language import SourceFile
from bearings.languages.old.expressions import Call, Expr, Member, Name, Op
from bearings.languages.old.facts import Facts

PRECEDENCE = {
    symbol: level
    for level, symbols in enumerate(
        (
            "= += -= *= /= %= ^= &= |= <<= ?",
            "|| or",
            "&& and",
            "| ^ &",
            "== !=",
            "< > <= >= <=>",
            "<< >>",
            "+ -",
            "* / %",
        )
    )
    for symbol in symbols.split()
}
LOGICAL = words("|| && or and")
COMPARISONS = words("== != < > <= >=")
ENDS = CLOSERS | words(", ;")
POSTFIX = words('( . -> [ ++ -- "')
CASTS = words("static_cast dynamic_cast const_cast reinterpret_cast")
PREFIX_WORDS = words("new delete throw co_await co_yield co_return not sizeof alignof typeid noexcept emit Q_EMIT")
SPECIAL = frozenset(ROLES) | CASTS | PREFIX_WORDS | {"::", "this", "operator"}
BEFORE_VALUE = words("( , = { & return ? : )")
AFTER_VALUE = words(", ) ; } :")
FACTORIES = words("make_unique make_shared make_optional")
SUBSCRIPT = Op("operator", ("[]",))
MAX_UNSHARED = 8  # Members in a row. Sharing the next keeps a long chain from nesting deeply.


class ExpressionReader(TypeReader):
    __slots__ = words(
        "_literals _macro_calls _names_by_scope any_count boolean braces character locals names null plain sites"
        " source standard string unknown"
    )

    def __init__(self, file: SourceFile, facts: Facts) -> None:
        super().__init__(file, facts)
        self.sites = facts.sites
        self.source = facts.file_id
        """The symbol whose code is being read."""
        self.locals: dict[str, int] = {}
        self.names: dict[str, int] = {}
        """The shared `Name`s of the current scope."""
        self._macro_calls: dict[int, int] = {}
        self._names_by_scope = defaultdict(dict, {"": self.names})
        self.unknown = self.share(None)
        self.boolean, self.character, self.null, self.string, self.braces, self.any_count = (
            self.share(Op("literal", (kind,))) for kind in ("bool", "char", "null", "string", "{}", "...")
        )
        self._literals = {"true": self.boolean, "false": self.boolean, "nullptr": self.null, "NULL": self.null}
        self._literals |= {'"': self.string, "'": self.character}
        self.plain = {self.unknown, self.boolean, self.character, self.null}
        """Shared values whose type has no operators of the project's."""
        self.standard: set[int] = set()
        """Those whose type is the standard library's."""

    @abstractmethod
    def block(self, opener: int) -> None: ...

    @abstractmethod
    def lambda_at(self, i: int) -> tuple[int, Expr]: ...

    def enter(self, scope: str) -> None:
        self.scope = scope
        self.names = self._names_by_scope[scope]

    def construct(self, i: int, type_: Expr, arguments: tuple[Expr, ...]) -> None:
        if not self.is_c:
            self.facts.site(CALLS, self.source, self.line(i), Call(Op("construct", (type_,)), arguments))

    def expression(self, i: int) -> tuple[int, Expr]:
        i, value = self.operand(i)
        return self._operations(i, value) if self.tokens[i] in PRECEDENCE else (i, value)

    def arguments(self, opener: int) -> tuple[Expr, ...]:
        """Read any bracketed list. A macro's arguments need not be expressions, so nothing here is an error."""
        tokens, locals_, literals, end = self.tokens, self.locals, self._literals, self.closers[opener]
        found: list[Expr] = []
        value: Expr
        i = opener + 1
        while i < end:
            if tokens[i + 1] in ENDS:
                value = locals_.get(tokens[i]) or literals.get(tokens[i])
                if value:
                    found.append(value)
                    i += 2
                    continue
            i, value = self.operand(i)
            while i < end and tokens[i] != ",":
                if tokens[i] in PRECEDENCE:
                    i, value = self._operations(i, value)
                else:
                    value = self.any_count if tokens[i] == "..." else None
                    i = max(self.operand(i)[0], i + 1)
            found.append(value)
            i += 1
        return tuple(found)

    def operand(self, i: int) -> tuple[int, Expr]:
        tokens = self.tokens
        token = tokens[i]
        start = i
        value: Expr = self.locals.get(token)
        if value is not None and tokens[i + 1] != "::":
            i += 1
            if tokens[i] not in POSTFIX:
                return i, value
            if value in self.standard and tokens[i] == "." and tokens[i + 2] == "(":
                # A method of the standard library has no edge, so it needs no site.
                self.arguments(i + 2)
                i, value = self.closers[i + 2] + 1, Call(Member(value, tokens[i + 1]))
        elif token in SPECIAL:
            if token == '"' and tokens[i + 1] in ENDS:
                return i + 1, self.string
            i, value = self._special(i)
            if i == start:
                return i, None
        elif token in self._literals:
            i, value = i + 1, self._literals[token]
        elif token[0].isdigit():
            i, value = i + 1, self._number(token)
        else:
            following = tokens[i + 1]
            if following == "::" or following == "<" or following == "{" or token in self.types:
                i, value = self._qualified(i)
            else:
                value = self.names.get(token)
                if value is None:
                    value = self.names[token] = self.share(Name(self.scope, token))
                i += 1
                if following == "(":
                    if token == "assert" or (token.isupper() and "_" in token):
                        i, value = self._macro_call(i, value)
                    return self._postfix(i, value, start) if tokens[i] in POSTFIX else (i, value)
                if following in AFTER_VALUE:
                    if token[-1] != "_":
                        self._refer(start, i, value)
                    return i, value
        if tokens[i] not in POSTFIX:
            return i, value
        return self._postfix(i, value, i - 1 if tokens[i - 1] != ">" else start)

    def _macro_call(self, opener: int, name: int) -> tuple[int, Expr]:
        """A macro has no overloads, so all its uses in a scope can share one expression."""
        self.arguments(opener)
        call = self._macro_calls.get(name)
        if call is None:
            call = self._macro_calls[name] = self.share(Call(name, (self.any_count,)))
        self.sites += (CALLS, self.source, bisect_right(self.starts, opener - 1) + self.first_row, call)
        return self.closers[opener] + 1, call

    def _postfix(self, i: int, value: Expr, name: int) -> tuple[int, Expr]:
        """`name` is the token whose line a call gets."""
        tokens, share = self.tokens, self.share
        unshared = 0
        while True:
            token = tokens[i]
            if token == "(":
                close = self.closers[i]
                arguments = self.arguments(i) if close > i + 1 else ()
                value = share(Call(value, (self.any_count,) if self.is_c else arguments))
                self.sites += (CALLS, self.source, bisect_right(self.starts, name) + self.first_row, value)
                i = close + 1
            elif token == "." or token == "->":
                if token == "->":
                    value = Op("->", (value,))
                name = i + 1
                if tokens[i + 2] in POSTFIX and tokens[name] not in SPECIAL:
                    i, value = i + 2, Member(value, tokens[name])
                else:
                    i, value = self._member(name, value)
            elif token == "[":
                index = self.arguments(i)
                is_built_in = type(value) is int and (value in self.plain or value in self.standard)
                value = Call(SUBSCRIPT, (value,) if is_built_in or self.is_c else (value, *index[:1]))
                if not self.is_c and not is_built_in:
                    value = self.facts.site(CALLS, self.source, self.line(i), value)
                i = self.closers[i] + 1
            elif token == "++" or token == "--":
                i += 1
            elif token == '"':
                i, value = self._string_end(i), Op("literal", ("wide",)) if tokens[i - 1] == "L" else self.string
            else:
                return i, value
            unshared += 1
            if unshared > MAX_UNSHARED:
                value, unshared = share(value), 0

    def _member(self, i: int, base: Expr) -> tuple[int, Expr]:
        tokens = self.tokens
        token = tokens[i]
        if token == "*":
            return self.operand(i + 1)[0], None
        if not token.isidentifier() and token != "~":
            return i, None
        end = self.name_end(i, in_value=True)
        if end == i + 1:
            return end, Member(base, token)
        *qualifiers, (name, angle) = self.name_parts(i, end)
        if qualifiers:
            base = Name(self.scope, "::".join([part for part, _ in qualifiers]))
        member = Member(base, name)
        return end, Op("apply", (member, *self.template_arguments(angle))) if angle else member

    def _qualified(self, start: int) -> tuple[int, Expr]:
        tokens = self.tokens
        i = max(self.name_end(start, in_value=True), start + 1)
        value = self.share(self.named(start, i, "apply"))
        following = tokens[i]
        if following == "{" and not self._is_block(i):
            self.construct(start, value, self.arguments(i))
            return self.closers[i] + 1, Op("type", (value, ""))
        if following == "(":
            in_std = tokens[start] == "std"
            made = start + 2 * (tokens[start + 1] == "::")
            if in_std or tokens[made] in FACTORIES:
                arguments = self.arguments(i)
                if tokens[made] in FACTORIES and tokens[made + 1] == "<":
                    self.construct(made, self.type_at(made + 2)[1], arguments)
                call: Expr = Call(value, arguments)
                if not in_std:
                    call = self.facts.site(CALLS, self.source, self.line(made), call)
                return self.closers[i] + 1, call
        elif following in AFTER_VALUE and tokens[start] != "std" and tokens[start] not in self.types:
            self._refer(start, i, value)
        return i, value

    def _refer(self, start: int, end: int, value: int) -> None:
        """A name that stands alone may be a function whose address is taken, unless it is spelt like a constant."""
        name = self.tokens[end - 1]
        if (
            self.tokens[start - 1] in BEFORE_VALUE
            and not name.isupper()
            and not (name[0] == "k" and name[1:2].isupper())
        ):
            self.sites += (REFERENCES, self.source, self.line(start), value)

    def _number(self, token: str) -> int:
        text = token.lower()
        if not text.startswith("0x") and ("." in text or "e" in text):
            kind = "float" if text.endswith("f") else "double"
        else:
            size = ("int", "long", "long long")[min(text.count("l"), 2)]
            kind = "0" if text == "0" else f"unsigned {size}" if "u" in text else size
        value = self._literals[token] = self.share(Op("literal", (kind,)))
        self.plain.add(value)
        return value

    def _string_end(self, i: int) -> int:
        """Past adjacent strings, and the macros and suffixes among them."""
        tokens = self.tokens
        while tokens[i] == '"' or (is_name(tokens[i]) and (tokens[i + 1] == '"' or tokens[i + 1] in ENDS)):
            i += 1
        return i

    def _is_block(self, opener: int) -> bool:
        return self.tokens[self.closers[opener] - 1] == ";" or self.tokens[opener + 1] in STATEMENT_WORDS

    def _special(self, i: int) -> tuple[int, Expr]:
        """An operand that starts with a keyword or a symbol."""
        tokens = self.tokens
        token = tokens[i]
        if token == "(":
            return self._bracketed(i)
        if token == "&" or token == "*":
            i, value = self.operand(i + 1)
            return i, Op(token, (value,))
        if token == '"':
            return self._string_end(i), self.string
        if token == "!" or token == "not":
            return self.operand(i + 1)[0], self.boolean
        if token in {"-", "+", "~", "++", "--"}:
            return self.operand(i + 1)
        if token == "'":
            return i + 1, self.character
        if token == "this":
            return i + 1, Op("this", (self.scope,))
        if token == "{":
            if self._is_block(i):
                self.block(i)
            else:
                self.arguments(i)
            return self.closers[i] + 1, self.braces
        if token == "[":
            return self.lambda_at(i)
        if token == "." and tokens[i + 1].isidentifier():
            return i + 2, None  # A designator.
        if token == "::" and tokens[i + 1] in PREFIX_WORDS:
            return self._special(i + 1)
        if token == "::" or token == "operator":
            return self._qualified(i)
        if token in CASTS and (end := tokens[i + 1] == "<" and self.template_end(i + 1)) and tokens[end] == "(":
            self.arguments(end)
            return self.closers[end] + 1, self.type_at(i + 2)[1]
        if token in PREFIX_WORDS:
            return self._prefixed(i)
        role = role_of(token, OTHER)
        if role == OTHER:
            return i + (token not in ENDS and token != ":"), None
        if role == ATTRIBUTE:
            return self.skip_word(i + (tokens[i + 1] in {"volatile", "__volatile__", "goto"})), None
        found = self.specifiers(i, named=False)
        i = max(found.end, i + 1)
        if tokens[i] in {"(", "{"}:
            self.arguments(i)
            i = self.closers[i] + 1
        return i, None if role == DECLTYPE else Op("type", (found.base, found.shape))

    def _prefixed(self, i: int) -> tuple[int, Expr]:
        tokens = self.tokens
        token, following = tokens[i], tokens[i + 1]
        if token in {"sizeof", "alignof", "typeid", "noexcept"}:
            i += following == "..."
            if tokens[i + 1] != "(":
                return self.operand(i + 1)[0], self._number("0ul")
            if "(" in tokens[i + 2 : min(self.closers[i + 1], i + 20)]:
                self.arguments(i + 1)
            return self.skip_word(i), self._number("0ul") if token != "typeid" else None
        if self.is_c or (token == "emit" and not is_name(following)):
            return i + 1, Name(self.scope, token)
        if token != "new":
            return self.operand(i + 3 if following == "[" and tokens[i + 2] == "]" else i + 1)[0], None
        start = i + 1
        if following == "(":
            self.arguments(start)
            start = self.closers[start] + 1
        found = self.specifiers(start, named=False)
        i, shape = found.end, found.shape
        while tokens[i] == "*":
            i, shape = i + 1, shape + "*"
        arguments: tuple[Expr, ...] = ()
        while tokens[i] in {"(", "[", "{"}:
            arguments = self.arguments(i) * (tokens[i] != "[")
            i = self.closers[i] + 1
        if found.spelling and "*" not in shape:
            self.construct(start, Op("type", (found.base, "")), arguments)
        return i, Op("type", (found.base, shape + "*"))

    def _bracketed(self, i: int) -> tuple[int, Expr]:
        tokens, close = self.tokens, self.closers[i]
        first, last, following = tokens[i + 1], tokens[close - 1], tokens[close + 1]
        if first not in self.locals and (first.isidentifier() or first == "::") and first not in PREFIX_WORDS:
            if first in ROLES or last in POINTERS:
                is_cast = role_of(first) != OTHER
            elif following in {"(", "{", "&", "*", "-"}:
                is_cast = last.endswith("_t") or (following == "{" and close == i + 2)
            else:
                is_cast = following not in ROLES or following in {'"', "'", "~", "!", "sizeof"}
                is_cast = is_cast and following not in LOGICAL and self.name_end(i + 1) == close
            if is_cast:
                end, type_ = self.type_at(i + 1)
                if end == close:
                    return self.operand(close + 1)[0], type_
                return close + 1, None
        values = self.arguments(i)
        return close + 1, values[-1] if values else None

    def _operations(self, i: int, value: Expr) -> tuple[int, Expr]:
        """The rest of an expression, from its first binary operator. A long chain costs no recursion."""
        tokens = self.tokens
        waiting: list[tuple[int, int, str, Expr]] = []
        while True:
            symbol = tokens[i]
            if symbol == ">" and tokens[i + 1] in {">", ">="}:
                i, symbol = i + 1, ">>"
            level = PRECEDENCE.get(symbol, -1)
            while waiting and (waiting[-1][0] > level or waiting[-1][0] == level != 0):
                _, place, operator, left = waiting.pop()
                value = self._operation(place, operator, left, value)
            if level < 0:
                return i, value
            if symbol == "?":
                i, value = self.expression(i + 1)
                if tokens[i] != ":":
                    continue
            waiting.append((level, i, symbol, value))
            i, value = self.operand(i + 1)

    def _operation(self, i: int, symbol: str, left: Expr, right: Expr) -> Expr:
        if symbol in LOGICAL:
            return self.boolean
        if symbol == "=":
            return left
        if symbol == "?":
            return left if self.is_c or left == right else self.share(Op("?", (left, right)))
        compares = symbol in COMPARISONS
        plain = self.plain
        if self.is_c or left is None or (compares and type(right) is int and right in plain):
            return self.boolean if compares else left
        if type(left) is int and left in plain:
            return (
                self.boolean if compares else left if type(right) is int and right in plain else Op("+", (left, right))
            )
        return self.facts.site(CALLS, self.source, self.line(i), Call(Op("operator", (symbol,)), (left, right)))
