"""Reads functions, and the bodies that macros such as `TEST(Suite, Name)` define.

A definition outside a class has an identity of its own and a DEFINES site, so that the linker, which knows what each
file includes, decides which declaration it is. Two programs' `usage()` thus stay apart.
"""

from __future__ import annotations

import re

from msgspec import Struct

from bearings.facts import kinds
from bearings.languages.cpp import keys, words
from bearings.languages.cpp.source import Source
from bearings.languages.cpp.symbols import NO_TEMPLATE, Owner, SymbolWriter
from bearings.languages.cpp.types import AUTO, Declarator, Specifiers
from bearings.languages.cpp.words import CLOSERS, DECLARATION_WORDS, ROLES, is_name
from bearings.languages.language import SourceFile
from bearings.languages.old.expressions import Call, Expr, Member, Name, Op
from bearings.languages.old.facts import Entry, Facts

TEST_MACRO = re.compile(r"(?:(?<!LA)TEST|SCENARIO)(?:_|$)")
CONSTRAINT = re.compile(r"enable_?if|\brequires\b|-> decltype", re.IGNORECASE)
ABOUT_BUILTINS = re.compile(
    r"!|integ|arith|float|sign|pointer|char|str|same|conver|enum|sizeof|trivial|scalar|decltype"
)
NEEDLESS_SPACE = re.compile(r"(?<!\w) | (?!\w)")
QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"')
MAX_OLD_PARAMETERS = 100  # Tokens between the brackets and the body of a function from before C89.


class Tail(Struct, gc=False):
    """What follows a function's parameters."""

    end: int = 0
    flags: int = 0
    qualifiers: str = ""
    arrow: int = 0
    initialisers: int = 0
    body: int = 0
    defaulted: bool = False


class FunctionReader(SymbolWriter):
    __slots__ = ("_declared_names", "_static_names")

    def __init__(self, file: SourceFile, facts: Facts, text: Source) -> None:
        super().__init__(file, facts, text)
        self._static_names: set[str] = set()
        self._declared_names: set[str] = set()

    def prototype(self, start: int, specifiers: Specifiers, declarator: Declarator) -> None:
        if not self.first_row and (specifiers.flags & words.IS_EXTERN or specifiers.spelling == "void"):
            outer = self.owner, self.start, self.lead
            self.owner, self.start, self.lead = Owner(self.owner.namespace, self.owner.namespace), start, start
            self.function(specifiers, declarator, Tail(declarator.end))
            self.owner, self.start, self.lead = outer

    def tail(self, i: int) -> Tail:
        tokens = self.tokens
        tail = Tail()
        start = i
        while True:
            token = tokens[i]
            if token == "{":
                tail.body = i
                break
            if token == ";" or token == "," or token in CLOSERS or token in DECLARATION_WORDS:
                break
            if token == "const" or token == "&" or token == "&&":
                tail.qualifiers += token
                tail.flags |= keys.CONST if token == "const" else keys.RVALUE_ONLY if token == "&&" else 0
                i += 1
            elif token == "override" or token == "final":
                tail.flags |= keys.VIRTUAL
                i += 1
            elif token == "=":
                tail.defaulted = tokens[i + 1] == "default"
                tail.flags |= keys.DELETED if tokens[i + 1] == "delete" else 0
                i += 2 if tail.defaulted or tokens[i + 1] not in ROLES else 1
            elif token == ":":
                tail.initialisers = i
                i = self._initialisers(i, read=False)
            elif token == "->":
                tail.arrow = i
                i = self._constraint_end(i + 1)
            elif token == "requires":
                i = self._constraint_end(i + 1)
            elif token == "[" or token == "volatile":
                i = self.skip(i)
            elif token in words.FUNCTION_SUFFIXES or token in words.ATTRIBUTES or self.is_macro(token):
                i = self.skip_word(i)
            else:
                tail.body = self._old_style_body(start)
                i = tail.body or i
                break
        tail.end = i
        return tail

    def _constraint_end(self, i: int) -> int:
        tokens = self.tokens
        while tokens[i] not in {"{", ";", "=", ":", ",", "override", "final"} and tokens[i] not in CLOSERS:
            if tokens[i] == "requires" and tokens[after := self.skip_word(i)] == "{":
                i = after
            i = (tokens[i] == "<" and self.template_end(i)) or self.skip(i)
        return i

    def _old_style_body(self, i: int) -> int:
        """`int f(a) char *a; {`"""
        tokens = self.tokens
        for _ in range(MAX_OLD_PARAMETERS):
            if tokens[i] == "{":
                return i if tokens[i - 1] == ";" else 0
            if tokens[i] in CLOSERS or tokens[i] == "=" or i >= self.starts[-1]:
                break
            i = self.skip(i)
        return 0

    def _initialisers(self, i: int, read: bool) -> int:
        tokens = self.tokens
        while tokens[i] in {":", ",", "...", "::"} or is_name(tokens[i]):
            if tokens[i] in ROLES:
                i += 1
                continue
            start, i = i, max(self.name_end(i), i + 1)
            if tokens[i] == "(" or tokens[i] == "{":
                if read:
                    self.construct(start, self.named(start, i), self.arguments(i))
                i = self.closers[i] + 1
        return i

    def function(self, specifiers: Specifiers, declarator: Declarator, tail: Tail) -> int:
        """Record a function, read its body if it has one, and give the index after both."""
        tokens, owner, template = self.tokens, self.owner, self.template
        outer = self.scope, self.source, self.locals, self._shadowed, self.types
        name, written = self._name(declarator)
        if specifiers.flags & words.IS_FRIEND:
            if not tail.body:
                return tail.end
            self.owner = Owner(owner.namespace, owner.namespace, hidden=owner.hidden)
        in_class = bool(self.owner.members)
        shape = specifiers.shape + declarator.shape
        result: Expr = Op("type", (specifiers.base, shape)) if specifiers.spelling else None
        if written:
            self.enter(f"{self.scope}\n{written}")
        self.begin_body(self.source)
        head = len(self.sites)
        parameters, spelling = self.parameters(declarator.parameters, bind=bool(tail.body or tail.arrow))
        spelling = f"({spelling}){tail.qualifiers}"
        if template.names:
            spelling += f" template{template.spelling} {specifiers.spelling}"
        if tail.arrow:
            result = self.type_at(tail.arrow + 1)[1]
        converts = name.startswith("operator ") and not specifiers.spelling
        if converts:
            result = self.type_at(tokens.index("operator", declarator.name) + 1)[1]
            result = Op("type", (result.operands[0], str(result.operands[1])[:-1])) if type(result) is Op else None

        class_name = written.rpartition("::")[2].partition("<")[0] if written else self.owner.name
        kind = "constructor" if name == class_name else "method" if written or in_class else "function"
        key = keys.CONSTRUCTOR if kind == "constructor" else keys.CONVERSION if converts else name
        qualifier = self.owner.qualifier
        if written:
            qualifier = _joined(qualifier, written)
        defines = bool(tail.body) or tail.defaulted
        local = kind == "function" and self._is_local(name, specifiers)
        identity = f"{qualifier}{name}{spelling}"
        if kind != "function" or local or defines:
            identity = f"{self.path} {identity}"
        last = self._last_token(tail)
        stop = tail.initialisers or tail.end
        id_ = self.define(kind, name, stop, last, 0 if defines else kinds.DECLARATION, identity, qualifier)

        head_sites = self.sites[head:]  # Those of default arguments, which must follow a DEFINES site.
        del self.sites[head:]

        flags = tail.flags | (keys.STATIC if specifiers.flags & words.IS_STATIC else 0)
        if template.names:
            flags |= self._constraints(tail.end)
        flags |= keys.VIRTUAL if specifiers.flags & words.IS_VIRTUAL else 0
        flags |= keys.EXPLICIT if specifiers.flags & words.IS_EXPLICIT else 0
        if written or (defines and not in_class and (not local or name in self._declared_names)):
            flags |= keys.DEFINITION
            types = [parameter.type for parameter in parameters]
            site = Op("defines", (self.scope, key, spelling, str(flags & keys.CONST), *types))
            self.facts.site(kinds.DEFINES, id_, self.line(declarator.name), site)
        elif not in_class:
            self._declared_names.add(name)
        elif owner.has_bases and kind == "method" and not flags & keys.STATIC:
            member = Member(Op("class", (self.scope,)), key)
            self.facts.site(kinds.OVERRIDES, id_, self.line(declarator.name), member)

        if head_sites and defines:
            head_sites[1::4] = [id_ if source == self.source else source for source in head_sites[1::4]]
        self.sites += head_sites
        if tail.body:
            self.source = id_
            self.attach_body(tail.body, last)
            if flags & keys.CONST:
                self.enter(f"{self.scope}\n{keys.IN_CONST_METHOD}")
            if tail.initialisers:
                self._initialisers(tail.initialisers, read=True)
            self._body(f"{qualifier}{name}", tail.body, last)
            if specifiers.base == AUTO and not tail.arrow:
                result = Op("auto", (self.returned, shape))
        if not written:
            if specifiers.base == AUTO:
                result = self.facts.inline(result)
            self.publish(
                key, Entry(kind, id_, result, parameters, flags, generics=template.names, data=spelling), local
            )
        self.owner = owner
        scope, self.source, self.locals, self._shadowed, self.types = outer
        self.enter(scope)
        return last + 1 if tail.body else tail.end

    def _constraints(self, end: int) -> int:
        head = " ".join(self.tokens[self.start : end])
        if not CONSTRAINT.search(head):
            return 0
        header = self.template.spelling
        return keys.CONSTRAINED | keys.WANTS_CLASS * bool(
            CONSTRAINT.search(header) and not ABOUT_BUILTINS.search(header)
        )

    def _name(self, declarator: Declarator) -> tuple[str, str]:
        """A function's name, and the class or namespace that is written before it."""
        tokens = self.tokens
        if declarator.name_end == declarator.name + 1:
            return tokens[declarator.name], ""
        if tokens[declarator.name + 1] == "(" and tokens[declarator.name] != "operator":
            return "".join(tokens[declarator.name : declarator.name_end]), ""
        *parts, (name, _) = self.name_parts(declarator.name, declarator.name_end)
        written = [part + (self.specialisation(angle) if angle else "") for part, angle in parts]
        return name, "::".join(written) if written != [""] else ""

    def specialisation(self, angle: int) -> str:
        """The template arguments of a specialisation, or nothing where they only repeat the parameters."""
        spelt = self.tokens[angle : self.template_end(angle)]
        if all(token in self.types or token in {"<", ">", ",", "..."} for token in spelt):
            return ""
        return NEEDLESS_SPACE.sub("", " ".join(spelt))

    def _is_local(self, name: str, specifiers: Specifiers) -> bool:
        if specifiers.flags & words.IS_STATIC or self.owner.hidden or name == "main":
            self._static_names.add(self.owner.qualifier + name)
            return True
        return self.is_c and name in self._static_names

    def _last_token(self, tail: Tail) -> int:
        if not tail.body:
            return tail.end if self.tokens[tail.end] == ";" and tail.end < self.starts[-1] else tail.end - 1
        last = self.closers[tail.body]
        while self.tokens[last + 1] == "catch" and self.tokens[handler := self.skip_word(last + 1)] == "{":
            last = self.closers[handler]
        return last

    def _body(self, qualified: str, opener: int, last: int) -> None:
        outer = self.owner, self.template, self.start, self.lead
        self.owner = Owner(f"{qualified}::", self.owner.namespace, in_function=True)
        self.template = NO_TEMPLATE
        try:
            self.statements(opener, last + 1)
        except RecursionError:
            self.fault(opener, last)
        self.owner, self.template, self.start, self.lead = outer

    def macro_function(self, i: int, opener: int) -> int:
        """`MACRO(arguments) {`: a test, or a function that is known by the first argument."""
        tokens, close, last = self.tokens, self.closers[i + 1], self.closers[opener]
        macro = tokens[i]
        is_test = TEST_MACRO.search(macro) is not None
        is_boost = macro.startswith("BOOST_")  # Its tests name their fixture last.
        first = i + 2 + (tokens[i + 2] == "::")
        comma = self.next_comma(first, close)
        name = tokens[first] if is_name(tokens[first]) else macro
        suite, outer = "", (self.scope, self.source, self.locals, self._shadowed, self.types)
        if is_test and '"' in tokens[first:close]:
            row = self.line(i) - 1
            quoted = QUOTED.search(self.text.written(row, self.line(close) - 1))
            name = quoted[1] if quoted else name
        elif is_test and not is_boost and name != macro and comma < close and tokens[comma + 1] not in ROLES:
            suite, name = f"{name}.", tokens[comma + 1]
        if comma < close and is_name(tokens[first]):
            fixture = "testing::Test" if macro == "TEST" else tokens[comma + 1 if is_boost else first]
            self.enter(f"{self.scope}\n{keys.IN_FIXTURE}{fixture}")  # If that is a class, the body is its method.
        spelt = " ".join(tokens[i:close])
        identity = f"{self.path} {self.owner.qualifier}{name} {spelt}"
        kind = "test" if is_test else "function"
        self.begin_body(self.define(kind, name, opener, last, 0, identity, self.owner.qualifier + suite))
        if not is_test:
            self.attach_body(opener, last)
            self._bind_macro_parameters(comma, close)
        self._body(f"{self.owner.qualifier}{suite}{name}", opener, last)
        scope, self.source, self.locals, self._shadowed, self.types = outer
        self.enter(scope)
        return last + 1

    def _bind_macro_parameters(self, i: int, close: int) -> None:
        """Arguments may declare parameters, as `int fd` or as `int, fd`."""
        tokens = self.tokens
        while i < close:
            specifiers = self.specifiers(i + 1, named=False)
            declarator = self.declarator(specifiers.end)
            name = declarator.name if declarator.name_end > declarator.name else 0
            i = self.next_comma(declarator.end, close)
            if not name and i < close and is_name(tokens[i + 1]) and tokens[i + 2] in {",", ")"}:
                name, i = i + 1, i + 2
            if name:
                self.bind(tokens[name], Op("type", (specifiers.base, specifiers.shape + declarator.shape)))

    def macro_use(self, i: int) -> int:
        """A macro with arguments that stands where a declaration would."""
        if self.tokens[i] in words.DECLARATION_WORDS:
            self.arguments(i + 1)
        elif self.tokens[i] not in self.decorations:
            self.facts.site(kinds.CALLS, self.source, self.line(i), _macro_call(self.scope, self.tokens[i]))
            self.arguments(i + 1)
        return self.closers[i + 1] + 1


def _macro_call(scope: str, name: str) -> Expr:
    return Call(Name(scope, name), (Op("literal", ("...",)),))


def _joined(qualifier: str, written: str) -> str:
    """The qualifier of `void ns::A::f()`, which may repeat the namespace that it stands in."""
    if written.startswith("::"):
        return f"{written[2:]}::"
    position = f"::{qualifier}".rfind(f"::{written.partition('::')[0]}::")
    return f"{qualifier[:position] if position >= 0 and '::' in written else qualifier}{written}::"
