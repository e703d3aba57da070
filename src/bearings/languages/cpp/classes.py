"""Reads classes, structs, unions and enums."""

from __future__ import annotations

from abc import abstractmethod

from bearings.facts import kinds
from bearings.languages.cpp import keys, words
from bearings.languages.cpp.functions import FunctionReader
from bearings.languages.cpp.symbols import NO_TEMPLATE, Owner
from bearings.languages.cpp.words import ACCESS, ATTRIBUTES, CLOSERS, ROLES, is_name
from bearings.languages.old.expressions import Expr, Name, Op
from bearings.languages.old.facts import Entry

MAX_HEAD_WORDS = 12  # Macros and attributes between `class` and its body.
MAX_BASE_TOKENS = 1000  # Outside brackets and template arguments; a bit-field's `:` must not cost a scan of the file.


class ClassReader(FunctionReader):
    __slots__ = ()

    @abstractmethod
    def declarations(self, i: int, end: int) -> None: ...

    def class_specifier(self, i: int, flags: int) -> tuple[int, Expr, str]:
        tokens = self.tokens
        start, kind = i, tokens[i]
        scoped = kind == "enum" and tokens[i + 1] in {"class", "struct"}
        i += 1 + scoped
        name = tokens[i]
        if tokens[i + 1] in {"*", "&", ")", ","} and name.isidentifier():
            return i + 1, self.named(i, i + 1), name
        names, i = self._head_names(i)
        opener = i if tokens[i] == "{" else self._body_after_bases(i) if tokens[i] == ":" else 0
        if names and tokens[i - 1] == ")" and kind != "class" and not self._has_attribute_after(names[-1][1]):
            is_function = kind != "enum" or tokens[self.closers.get(opener, i) - 1] in {";", "}"}
            opener = 0 if is_function else opener  # `struct result HANDLER(void) {`
        if not opener:
            return self._mention(start, names, flags)
        plain = [span for span in names if span[1] > span[0] + 1 or not self.is_macro(tokens[span[0]])]
        span = (plain or [span for span in names if tokens[span[0]] not in self.decorations] or [(0, 0)])[-1]
        outer = self.start, self.lead
        if self.owner.in_function:
            self.start = self.lead = start
        type_, name = self._definition(kind, span, i, opener, flags, scoped)
        self.start, self.lead = outer
        return self.decorations_after_class(self.closers[opener] + 1), type_, name

    def decorations_after_class(self, i: int) -> int:
        tokens = self.tokens
        while tokens[i] in ATTRIBUTES or tokens[i] in self.decorations or tokens[i].startswith("__packed"):
            i = self.skip_word(i)
        return i

    def _has_attribute_after(self, name_end: int) -> bool:
        return self.tokens[name_end] in ATTRIBUTES or self.tokens[name_end] in self.decorations

    def _head_names(self, i: int) -> tuple[list[tuple[int, int]], int]:
        """The names that follow a class's keyword, and the index after them and the attributes among them."""
        tokens = self.tokens
        names: list[tuple[int, int]] = []
        for _ in range(MAX_HEAD_WORDS):
            token = tokens[i]
            if token == "[" and tokens[i + 1] == "[":
                i = self.closers[i] + 1
            elif token in ATTRIBUTES or (tokens[i + 1] == "(" and token not in ROLES and self.is_macro(token)):
                i = self.skip_word(i)
            elif names and token in {"final", "sealed"}:
                i += 1
            elif is_name(token) or token == "::" or (token == "class" and not names):
                names.append((i, max(self.name_end(i), i + 1)))
                i = names[-1][1]
            else:
                break
        return names, i

    def _body_after_bases(self, i: int) -> int:
        tokens = self.tokens
        for _ in range(MAX_BASE_TOKENS):
            if tokens[i] == "{":
                return i
            if tokens[i] in CLOSERS or tokens[i] == ";":
                break
            i = (tokens[i] == "<" and self.template_end(i)) or self.skip(i)
        return 0

    def _mention(self, key: int, names: list[tuple[int, int]], flags: int) -> tuple[int, Expr, str]:
        """A class that is only named: `struct stat info`, or a forward declaration."""
        tokens = self.tokens
        if not names:
            return key + 1, None, tokens[key]
        first = tokens[names[0][0]]
        is_exported = first in self.decorations or (tokens[key] == "class" and self.is_macro(first))
        start, end = names[1] if len(names) > 1 and (is_exported or first.endswith(("_API", "_EXPORT"))) else names[0]
        if tokens[end] == ";" and self.owner.members and end == start + 1 and not flags & words.IS_FRIEND:
            self.publish(tokens[start], Entry("forward", data=f"{self.owner.name}::{tokens[start]}"))
        elif tokens[end] == ";" and self.template.names and end == start + 1 and not flags:
            entry = Entry("forward", parameters=self.template.parameters, generics=self.template.names)
            entry.members = f"{self.publish(tokens[start], entry)}::"  # It may have specialisations only.
        if tokens[key] == "enum" and tokens[end] == ":":
            return self.type_at(end + 1)[0], None, first
        return end, self.named(start, end), "".join(tokens[start:end])

    def _definition(
        self, kind: str, span: tuple[int, int], colon: int, opener: int, flags: int, scoped: bool
    ) -> tuple[Expr, str]:
        tokens, owner, close = self.tokens, self.owner, self.closers[opener]
        declared = tokens[self.declarator(self.decorations_after_class(close + 1)).name]
        written, angle = "", 0
        if span[1]:
            *parts, (name, angle) = self.name_parts(*span)
            written = "::".join([part for part, _ in parts if part])
        elif not is_name(declared):
            if kind == "enum":
                self._enumerators(opener, None)
            else:
                self.declarations(opener + 1, close)  # The members of an anonymous union are its owner's.
            return None, kind
        else:
            name = declared
        is_symbol = bool(span[1] or flags & words.IS_TYPEDEF)
        spelt = name + (self.specialisation(angle) or "<...>" if angle else "")
        qualifier = f"{owner.qualifier}{written}::" if written else owner.qualifier
        id_ = self.define(kind, spelt, opener, close, qualifier=qualifier) if is_symbol else 0

        scope, source, template, types = self.scope, self.source, self.template, self.types
        outer_scope = f"{scope}\n{written}" if written else scope
        self.enter(outer_scope)
        generics = template.names or owner.generics
        bases = self._bases(colon, opener, id_) if kind != "enum" and colon < opener else ()
        entry = Entry(
            kind, id_, None, template.parameters, keys.SCOPED * scoped, "", bases, generics, data=(name, outer_scope)
        )
        if written:
            key = f"{keys.NESTED}{written.rpartition('::')[2]}::{spelt}"
            self.facts.publish(key, entry)
            self.facts.publish(qualifier + spelt, entry)
        else:
            key = self.publish(spelt if is_symbol else f"({name})", entry)
        if angle:
            entry.type = Op("pattern", tuple(self.template_arguments(angle)))
            self.publish(name + keys.SPECIALISATIONS, entry)
        local = key.removeprefix(f"{self.path}|")
        if local != key and not (owner.members or owner.hidden or owner.in_function or self.is_c):
            self.facts.publish(keys.OPAQUE + local, entry)
        entry.members = f"{key}::"
        inner_scope = f"{outer_scope}\n{keys.IN_CLASS if local == key else keys.IN_LOCAL_CLASS}{local}"
        type_ = Op("class", (inner_scope,))
        if owner.in_function:
            self.types = types = {**types, name: type_}

        if kind == "enum":
            self._enumerators(opener, type_, f"{qualifier}{name}::" if scoped else "")
        else:
            self.enter(inner_scope)
            self.owner = Owner(f"{qualifier}{spelt}::", owner.namespace, entry.members, name, owner.hidden)
            self.owner.has_bases, self.owner.generics = bool(bases), generics
            self.source, self.template = id_ or source, NO_TEMPLATE
            self.declarations(opener + 1, close)
        self.owner, self.source, self.template, self.types = owner, source, template, types
        self.enter(scope)
        return type_, name

    def _bases(self, i: int, end: int, derived: int) -> tuple[Expr, ...]:
        tokens = self.tokens
        bases = []
        while i < end:
            i += 1
            while tokens[i] in ACCESS or tokens[i] == "virtual":
                i += 1
            base = self.specifiers(i, named=False).base
            bases.append(Op("type", (base, "")))
            if derived and type(base) in (Name, Op):
                self.facts.site(kinds.INHERITS, derived, self.line(i), bases[-1])
            i = self.next_comma(i, end)
        return tuple(bases)

    def _enumerators(self, opener: int, enum: Expr, qualifier: str = "") -> None:
        """Those of a scoped enum, which has a `qualifier`, need no entries: `Colour::red` names its type."""
        tokens, end = self.tokens, self.closers[opener]
        outer = self.start, self.lead
        type_ = Op("type", (enum or Op("builtin", ("int",)), ""))
        i = opener + 1
        while i < end:
            after = i + 1
            while after < end and tokens[after] != ",":
                after = self.skip(after)
            if is_name(tokens[i]) and tokens[i + 1] not in {"(", ">"}:
                self.start = self.lead = i
                id_ = self.define("enumerator", tokens[i], after, after - 1, qualifier=qualifier)
                if not qualifier and not self.is_c:
                    self.publish(tokens[i], Entry("enumerator", id_, type_))
            i = after + 1
        self.start, self.lead = outer
