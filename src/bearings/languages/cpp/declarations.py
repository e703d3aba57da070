"""Reads the declarations of a file, a namespace or a class."""

from __future__ import annotations

from bearings.facts import kinds
from bearings.languages.cpp import keys, words
from bearings.languages.cpp.classes import ClassReader
from bearings.languages.cpp.symbols import NO_TEMPLATE, Owner, Template
from bearings.languages.cpp.types import AUTO, Declarator, Specifiers
from bearings.languages.cpp.words import ACCESS, DECLARATION_WORDS, POINTERS, ROLES, is_name
from bearings.languages.old.expressions import Expr, Op
from bearings.languages.old.facts import Entry, Parameter

MODULE_WORDS = words.words("export import module")
VALUE_MARKS = words.words("\" ' . -> + - ! { nullptr true false this new NULL")
JOINERS = words.words("and or")
MAX_HEADER_GAP = 4  # Lines. Further from its template header, a declaration follows another `#if` branch's.
MAX_VARIABLE_SIGNATURE = 40  # Tokens. A longer initialiser is a table, and is left out.


class DeclarationReader(ClassReader):
    __slots__ = ()

    def declarations(self, i: int, end: int) -> None:
        tokens, scope = self.tokens, self.scope
        outer = self.start, self.lead
        lead = -1
        while i < end:
            token = tokens[i]
            if token == ";" or token == ",":
                i, lead = i + 1, -1
                continue
            if tokens[i + 1] == ":" and token not in ROLES and self._is_label(i + 1):
                i, lead = i + 2, -1  # `public:`, or `signals:`
                continue
            self.start, self.lead = i, i if lead < 0 or not self._continues(i) else lead
            after = self._any_declaration(i)
            lead = self.lead if tokens[after - 1] == ")" else -1
            if after <= i:
                after = self._recover(i, end)
            i = after
        self.start, self.lead = outer
        self.enter(scope)

    def _is_label(self, colon: int) -> bool:
        """Otherwise a bit-field's width follows."""
        return not self.tokens[colon + 1][0].isdigit() and self.tokens[colon + 1] != "("

    def _continues(self, i: int) -> bool:
        """Whether a declaration directly follows a macro, such as `UCLASS()`, whose comment is then its own."""
        line = self.line(i)
        return line - self.line(i - 1) < 2 and line - 2 not in self.text.comments

    def _recover(self, i: int, end: int) -> int:
        """Skip what is no declaration, keeping any calls in it."""
        tokens, start = self.tokens, i
        while i < end and tokens[i] != ";" and tokens[i] != "{" and (i == start or tokens[i] not in DECLARATION_WORDS):
            i = self.skip(i)
        if i < end and tokens[i] == "{":
            i = self.skip(i)
        self.fault(start, i - 1)
        self.statements(start, i)
        return i

    def _any_declaration(self, i: int) -> int:
        tokens = self.tokens
        token, following = tokens[i], tokens[i + 1]
        if token in DECLARATION_WORDS:
            if token == "template":
                return self._template(i)
            if token == "namespace":
                return self._namespace(i, inline=False)
            if token == "using":
                return self._using(i)
            if token in ACCESS:
                return i + 3 if tokens[i + 2] == ":" else i + 1
            return self.macro_use(i) if following == "(" else i
        if token == "inline" and following == "namespace":
            return self._namespace(i + 1, inline=True)
        if token == "extern" and following == '"' and tokens[i + 2] == "{":
            return self._transparent(i + 2)
        if token == "extern" and following == "template":
            return self._statement_end(i)
        if token in MODULE_WORDS and not self.is_c:
            if token == "export":
                return self._transparent(i + 1) if following == "{" else i + 1
            if following not in POINTERS and tokens[i - 1] in {";", "export"} and not self.owner.members:
                return self._statement_end(i)
        if token == "concept" and tokens[i + 2] == "=":
            end = self._statement_end(i)
            self.define("alias", following, end, end)
            return end
        return self._simple(i)

    def _transparent(self, opener: int) -> int:
        self.declarations(opener + 1, self.closers[opener])
        return self.closers[opener] + 1

    def _statement_end(self, i: int) -> int:
        start = i
        while self.tokens[i] != ";" and self.tokens[i] not in words.CLOSERS:
            i = self.skip(i)
            if self._follows_body(i):
                self.fault(start, i - 1)
                break
        return i

    def _follows_body(self, i: int) -> bool:
        """Whether a new declaration starts after a brace. What was misread before it must not swallow it."""
        tokens = self.tokens
        return tokens[i - 1] == "}" and tokens[i].isidentifier() and tokens[i] not in JOINERS and self.starts_line(i)

    def _namespace(self, i: int, inline: bool) -> int:
        tokens, owner, scope = self.tokens, self.owner, self.scope
        start = i + 1
        while tokens[start] == "[" or tokens[start] in words.ATTRIBUTES or tokens[start] in self.decorations:
            start = self.skip(start) if tokens[start] == "[" else self.skip_word(start)
        end = start
        while tokens[end] == "inline" or tokens[end] == "::" or is_name(tokens[end]):
            end += 1
            if tokens[end - 1] not in {"::", "inline"} and tokens[end] != "::":
                break
        names = [token for token in tokens[start:end] if is_name(token)]
        if tokens[end] == "=" and names:
            target = "".join(tokens[end + 1 : (end := self._statement_end(end))])
            self.use_namespace(f"{names[0]}={target}")
            if not self.in_source:
                self.facts.publish(keys.NAMESPACE_ALIAS + owner.qualifier + names[0], Entry("using", data=target))
            return end
        opener = self.decorations_end(end + (tokens[end] == "(") * (self.skip(end) - end))
        if tokens[opener] != "{":
            return i
        inner = Owner(owner.qualifier, owner.namespace, hidden=owner.hidden or not names)
        for name in names:
            if inline or tokens[tokens.index(name, start) - 1] == "inline":
                self.facts.publish(keys.NAMESPACE_ALIAS + inner.qualifier + name, Entry("using", data=""))
                continue
            identity = f"namespace {inner.qualifier}{name}"
            self.define("namespace", name, opener, self.closers[opener], 0, identity, inner.qualifier)
            inner.qualifier = inner.namespace = f"{inner.qualifier}{name}::"
            self.enter(f"{self.scope}\n{keys.IN_NAMESPACE}{name}")
        self.owner = inner
        after = self._transparent(opener)
        self.owner = owner
        self.enter(scope)
        return after

    def _using(self, i: int) -> int:
        tokens, end = self.tokens, self._statement_end(i)
        if tokens[i + 1] == "namespace":
            target = "".join(tokens[i + 2 : end])
            if target != "std":
                self.use_namespace(target)
                if not self.in_source:
                    self.facts.publish(keys.USING + self.owner.qualifier, Entry("using", data=target))
        elif tokens[equals := self.decorations_end(i + 2)] == "=":
            self._alias(tokens[i + 1], self.type_at(equals + 1)[1], end)
        elif tokens[i + 1] != "enum":
            start = i + 1 + (tokens[i + 1] == "typename")
            stop = self.name_end(start)
            *parts, (name, _) = self.name_parts(start, stop)
            if parts:
                inherits = self.owner.members and name == parts[-1][0]
                named = self.named(start, stop - 2 if inherits else stop)
                self.is_unlikely = self.line(i) - 1 in self.unlikely
                self.publish(keys.CONSTRUCTOR if inherits else name, Entry("using", type=named))
        return end

    def _alias(self, name: str, type_: Expr, end: int) -> None:
        id_ = self.define("alias", name, end, end)
        self.publish(name, Entry("alias", id_, type_, self.template.parameters, generics=self.template.names))

    def _template(self, i: int) -> int:
        tokens = self.tokens
        if tokens[i + 1] != "<":
            return self._statement_end(i)  # An explicit instantiation.
        end = self.template_end(i + 1)
        if not end:
            return i
        outer = self.types, self.template
        self.types = dict(self.types)
        parameters = []
        position = i + 2
        while position < end - 1:
            stop = self.next_comma(position, end - 1)
            equals = next((at for at in range(position, stop) if tokens[at] == "="), stop)
            name = tokens[equals - 1] if equals > position + 1 and is_name(tokens[equals - 1]) else ""
            default = self.type_at(equals + 1)[1] if equals < stop else None
            parameters.append(Parameter(default, equals < stop, tokens[equals - 2] == "...", name))
            if name:
                self.types[name] = Op("variable", (name,))
            position = stop + 1
        names = tuple([parameter.name for parameter in parameters])
        self.template = Template(tuple(parameters), names, "".join(tokens[i + 1 : end]))
        if tokens[end] == "requires":
            end = self._requirement_end(end + 1)
        if end < self.starts[-1] and self.line(end) - self.line(end - 1) > MAX_HEADER_GAP:
            self.start = end
        after = self._any_declaration(end)
        while after > end and tokens[after - 1] == ")" and tokens[after] != ";" and after < self.starts[-1]:
            end, after = after, self._any_declaration(after)  # A macro stood between the header and its declaration.
        self.types, self.template = outer
        return after

    def _requirement_end(self, i: int) -> int:
        tokens = self.tokens
        while True:
            i += tokens[i] == "!"
            if tokens[i] == "requires":
                i = self.skip_word(i)
            i = self.skip(i) if tokens[i] in {"(", "{"} else self.name_end(i)
            if tokens[i] not in {"&&", "||", "and", "or"}:
                return i
            i += 1

    def _simple(self, start: int) -> int:
        """Specifiers and declarators, or a macro in their place."""
        tokens = self.tokens
        specifiers = self.specifiers(start)
        i = specifiers.end
        if tokens[i] == ";" or tokens[i] == "}" or tokens[i] in DECLARATION_WORDS:
            is_field = tokens[i] in DECLARATION_WORDS and tokens[i + 1] in {";", ",", "["} and i > start
            if not is_field:
                return i
        if tokens[i + 1] == "(" and is_name(tokens[i]) and tokens[i] != self.owner.name and tokens[i] != "operator":
            only_macros = not specifiers.spelling or (
                (specifiers.spelling + tokens[i]).isupper() and self.starts_line(i)
            )
            if only_macros and (after := self._macro(i, specifiers)):
                return after
        if tokens[start].isupper() and not specifiers.flags:
            if tokens[i] == ":" and self._is_label(i):
                return i + 1
            if tokens[i] == "{" and i == start + 1:
                return self._transparent(i)
            after = self.decorations_end(start)
            if after > start and (tokens[after] == "}" or after >= self.starts[-1]):
                return after
            if specifiers.spelling != tokens[start] and self.starts_line(start + 1):
                self.start += self.start == start
        while True:
            declarator = self.declarator(i)
            if declarator.name_end == declarator.name:
                if tokens[declarator.end] == ":":
                    return self._statement_end(declarator.end)  # A bit-field that only pads.
                return start if not specifiers.flags & words.IS_ELABORATED else max(declarator.end, start + 1)
            if specifiers.flags & words.IS_TYPEDEF:
                i = self._typedef(specifiers, declarator)
            elif declarator.parameters and not self._holds_values(declarator):
                tail = self.tail(declarator.end)
                i = self.function(specifiers, declarator, tail)
                if tail.body:
                    return i
            else:
                i = self._variable(specifiers, declarator)
            if tokens[i] != ",":
                if tokens[i] != ";" and tokens[i - 1] != ")":
                    self.fault(start, i - self._follows_body(i))
                return i
            i += 1

    def _macro(self, i: int, specifiers: Specifiers) -> int:
        """`NAME(...)` with no type before it. Gives 0 if it is a function all the same."""
        tokens = self.tokens
        name, after = tokens[i], self.closers[i + 1] + 1
        if not self.is_macro(name):
            follows_macro = tokens[self.start - 1] == ")" or bool(specifiers.spelling)
            if tokens[after] == "{" and name.islower() and not self.owner.members:
                return 0
            if follows_macro and (not self.starts_line(i) or tokens[after] != ";" or specifiers.spelling):
                return 0
            if tokens[after] == ":" or self._old_style_body(after):
                return 0
        opener = after + (tokens[after] == "const")
        if tokens[opener] == "{":
            return self.macro_function(i, opener)
        if tokens[after] == "(" and (end := self._wrapped_head(i + 1, specifiers.flags)):
            return end
        if tokens[after] in POINTERS or (is_name(tokens[after]) and tokens[after + 1] in {";", "=", ",", "["}):
            self.macro_use(i)  # It is the type of a variable.
            specifiers = Specifiers(after, None, name, "", specifiers.flags)
            declarator = self.declarator(after)
            if declarator.name_end == declarator.name:
                return after
            if declarator.parameters:
                return self.function(specifiers, declarator, self.tail(declarator.end))
            is_typedef = specifiers.flags & words.IS_TYPEDEF
            return self._typedef(specifiers, declarator) if is_typedef else self._variable(specifiers, declarator)
        if tokens[after] in {"=", "->", ".", "[", "(", "<<"} and tokens[after + 1] != "[":
            self.statements(i, end := self._statement_end(after))
            return end
        return self.macro_use(i)

    def _wrapped_head(self, opener: int, flags: int) -> int:
        """`MACRO(Type, name)(parameters) {`. Gives 0 for anything else."""
        close = self.closers[opener]
        tail, name = self.tail(self.closers[close + 1] + 1), self.next_comma(opener + 1, close) + 1
        if not tail.body or name >= close or self.name_end(name) != close:
            return 0
        specifiers = self.specifiers(opener + 1, named=False)
        specifiers.flags |= flags
        shape = self.declarator(specifiers.end).shape
        return self.function(specifiers, Declarator(tail.end, shape, name, close, close + 1), tail)

    def _holds_values(self, declarator: Declarator) -> bool:
        """Whether `Foo name(...)` constructs a variable."""
        tokens = self.tokens
        if self.owner.members or tokens[declarator.end] not in {";", ","} or self.is_c:
            return False
        if tokens[declarator.name_end - 2] == "::" and self.template is NO_TEMPLATE and self.in_source:
            return declarator.name_end > declarator.name + 1  # A member function cannot be declared again.
        i, end = declarator.parameters + 1, declarator.end - 1
        while i < end:
            first, stop = tokens[i], self.next_comma(i, end)
            if first in VALUE_MARKS or first in POINTERS or first[0].isdigit():
                return True
            if is_name(first):
                after = self.name_end(i)
                last = tokens[after - 1]
                if tokens[after] in VALUE_MARKS or (tokens[after] == "(" and tokens[after + 1] in VALUE_MARKS | {")"}):
                    return True
                if after == stop and self.in_source and last[0].islower() and not last.endswith(("_t", "string")):
                    return True
            i = stop + 1
        return False

    def _typedef(self, specifiers: Specifiers, declarator: Declarator) -> int:
        name = self.tokens[declarator.name]
        end = self.decorations_end(declarator.end)
        shape = specifiers.shape + declarator.shape + ("(" if declarator.parameters else "")
        if shape or name != specifiers.spelling:
            self._alias(name, Op("type", (specifiers.base, shape)), end)
        return end

    def _variable(self, specifiers: Specifiers, declarator: Declarator) -> int:
        tokens, owner, scope, source = self.tokens, self.owner, self.scope, self.source
        name, written = self._name(declarator)
        shape = specifiers.shape + declarator.shape
        type_: Expr = Op("type", (specifiers.base, shape))
        end = declarator.end
        if tokens[end] != ";":
            end = self.next_declarator(end)
        kind = "field" if owner.members or written else "variable"
        declares = bool(specifiers.flags & words.IS_EXTERN) and "=" not in tokens[declarator.end : declarator.end + 4]
        local = not declares and bool(specifiers.flags & words.IS_STATIC or owner.hidden or shape.endswith("c"))
        qualifier = f"{owner.qualifier}{written}::" if written else owner.qualifier
        stop = end if end - declarator.end < MAX_VARIABLE_SIGNATURE else declarator.end
        identity = f"variable {qualifier}{name}" if declares else ""
        flags = kinds.DECLARATION if declares else 0
        id_ = self.define(kind, name, stop, end - (tokens[end] != ";"), flags, identity, qualifier)
        if written:
            self.enter(f"{scope}\n{written}")
        if written or not (owner.members or declares or specifiers.flags & words.IS_STATIC or owner.hidden):
            self.facts.site(kinds.DEFINES, id_, self.line(declarator.name), Op("defines variable", (self.scope, name)))
        if end > declarator.end or not owner.members:
            self.source, template, self.template = id_, self.template, NO_TEMPLATE
            value = self.initialiser(specifiers, declarator, type_)[1]
            if specifiers.base == AUTO:
                type_ = self.facts.inline(Op("auto", (value, shape)))
            self.source, self.template = source, template
        if written:
            self.enter(scope)
        else:
            self.publish(name, Entry(kind, id_, type_, flags=0 if declares else keys.DEFINITION), local)
        return end

    def next_declarator(self, i: int) -> int:
        """Past the initialiser, width and attributes of a variable."""
        tokens = self.tokens
        i = self.decorations_end(i)
        if tokens[i] == "{":
            return self.skip(i)
        if tokens[i] == "=" or tokens[i] == ":":
            while tokens[i] != ";" and tokens[i] != "," and tokens[i] not in words.CLOSERS:
                i = (tokens[i] == "<" and self.template_end(i)) or self.skip(i)
                if self._follows_body(i):
                    break
        return i
