"""Reads classes, and the decorators before any definition."""

from __future__ import annotations

import re
from collections.abc import Sequence

from bearings.facts import kinds
from bearings.languages.old.expressions import Expr, Op
from bearings.languages.old.facts import Entry
from bearings.languages.python import keys
from bearings.languages.python.cursor import BrokenError
from bearings.languages.python.functions import Functions
from bearings.languages.python.scopes import UNBOUND, Bindings, Namespace
from bearings.languages.python.statements import COMPOUND
from bearings.languages.python.tokens import END

ENUM_BASE = re.compile(r"(?:Enum|Flag|Choices) ").search
LIKE_TYPE_VARIABLE = re.compile(r"_?[A-Z]{1,2}(?:_\w+)?|\w+[a-z]T(?:_co|_contra)?").fullmatch


class Classes(Functions):
    def _decorated(self, indent: int) -> None:
        tokens, decorators = self.tokens, []
        while tokens[self.at] == "@":
            decorators.append(self.at)
            self.at = tokens.index(END, self.at) + 1
        keyword = self.at + (tokens[self.at] == "async")
        if tokens[keyword] not in {"def", "class"}:
            self.mark_broken(decorators[0], decorators[-1])
            return
        self.at = keyword
        (self.function if tokens[keyword] == "def" else self._class)(indent, decorators)

    def _class(self, indent: int, decorators: Sequence[int] = ()) -> None:
        outer, keyword = self.namespace, self.at
        self.at += 1
        name = self.identifier()
        header = self.tokens[self.at : self.find(self.at, (":",))]
        written = " ".join(header)
        kind = "enum" if ENUM_BASE(written) and "[" not in header else "class"
        identity = self.identity(name, bool(self.flags))
        is_test = "TestCase " in written and not name.endswith("TestCase")
        flags = self.flags | kinds.TEST * is_test
        id_, colon = self.define_block(identity, kind, keyword, keyword, decorators, flags)
        namespace = Namespace(kind, identity + ".", f"{outer.qualifier}{name}.")
        namespace.type = self.op(
            "class", identity if outer.kind == "function" else outer.members + name, namespace.members
        )
        namespace.instance = self.op("instance", namespace.type)
        self.inliner.add_class(namespace.type, namespace.instance)
        namespace.is_test = is_test
        self.namespaces.append(namespace)
        entry = Entry(kind, id_, members=namespace.members)

        saved = self.source, self.names, self.journal, self.closure
        self.source = id_
        mark = len(self.journal)
        type_parameters: Bindings = {}
        try:
            self.decorate(decorators)
            self.at = keyword + 2
            type_parameters = self.type_parameters()
            if self.take("("):
                entry.bases = self._bases(namespace)
            self.expect(":")
        except (BrokenError, RecursionError):
            self.mark_broken(keyword, colon)
        entry.generics = tuple(type_parameters or self._generics(header))
        namespace.has_bases, namespace.is_generic = bool(entry.bases), bool(entry.generics)
        self.undo(mark)
        if outer.kind == "function":
            self.closure = self.closure_now()
        if type_parameters:
            self.closure = (self.closure or {}) | type_parameters
        self.namespace, self.names, self.journal = namespace, dict(self.closure or ()), []
        self.definition_body(colon, indent)
        entry.data = [field for field, variable in namespace.variables.items() if variable.declared != UNBOUND] or None
        self.namespace = outer
        self.source, self.names, self.journal, self.closure = saved
        self.define(name, entry, keyword, identity)
        self.at = self.layout.ends[keyword]

    def _bases(self, namespace: Namespace) -> tuple[Expr, ...]:
        bases = []
        more = not self.take(")")
        while more:
            token, line = self.tokens[self.at], self.lines[self.at]
            if self.tokens[self.at + 1] == "=" or token == "**":
                self.at += 1 if token == "**" else 2
                value = self.expression()
                if token == "metaclass":
                    namespace.entries[keys.METACLASS] = [Entry("alias", 0, self.inliner.inline(value))]
            else:
                site_count = len(self.sites)
                value = self.expression() if self.tokens[self.at + 1] == "(" else self.type_expression()
                if self.sites[site_count:][-1:] == [value] and self.sites[-4] == kinds.REFERENCES:
                    del self.sites[-4:]
                if value is not None:
                    self.sites += (kinds.INHERITS, self.source, line, value)
                bases.append(self.inliner.inline(value))
            more = self.more(")")
        return tuple(bases)

    def _generics(self, header: list[str]) -> list[str]:
        """A class's type parameters. Whether an imported name is one can only be told from how it looks."""
        if "[" not in header:
            return []
        for at, token in enumerate(header):
            if token.rpartition(".")[2] in {"Generic", "Protocol"} and header[at + 1 : at + 2] == ["["]:
                return [word for word in header[at + 2 : header.index("]", at)] if word.isidentifier()]
        return [word for word in dict.fromkeys(header[header.index("[") :]) if self._is_type_variable(word)]

    def _is_type_variable(self, name: str) -> bool:
        if variable := self.module.variables.get(name):
            values = [self.shared[value] for value in variable.values if value is not None]
            return any(isinstance(value, Op) and value.name == "variable" for value in values)
        entries = self.module.entries.get(name, ())
        return any(entry.kind == "alias" for entry in entries) and bool(LIKE_TYPE_VARIABLE(name))


COMPOUND |= {"class": Classes._class, "@": Classes._decorated}
