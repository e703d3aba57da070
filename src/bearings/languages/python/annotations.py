"""Reads annotations and other types, any part of which may be quoted."""

from __future__ import annotations

from bearings.languages.python.conditions import Conditions
from bearings.languages.python.cursor import is_string, unquoted
from bearings.languages.python.expressions import ENDINGS, NAMED_CALLS, OPENINGS
from bearings.languages.python.scopes import BOOL, BYTES, FLOAT, INT, NONE, STR, Held

PLAIN_TYPES = {"None": NONE, "str": STR, "bytes": BYTES, "int": INT, "float": FLOAT, "bool": BOOL}


class Annotations(Conditions):
    def annotation(self) -> Held:
        """A value of the type that stands here."""
        token = self.tokens[self.at]
        if token in PLAIN_TYPES and self.tokens[self.at + 1] in ENDINGS:
            self.at += 1
            return PLAIN_TYPES[token]
        type_ = self.type_expression()
        return None if type_ is None else self.op("instance", type_)

    def type_expression(self) -> Held:
        """The type itself. Any other expression is allowed in its place, and says nothing."""
        start, site_count = self.at, len(self.sites)
        value = self._type()
        if self.tokens[self.at] == "|":
            options = [value]
            while self.take("|"):
                options.append(self._type())
            value = self.either(options)
        if self.at > start and self.tokens[self.at] in ENDINGS:
            return value
        del self.sites[site_count:]
        self.at = start
        self.expression()
        return None

    def _type(self) -> Held:
        token, line = self.tokens[self.at], self.lines[self.at]
        if token in {"[", "("}:
            self.at += 1
            options = self._types("]" if token == "[" else ")")
            return self.either(options) if token == "(" else None
        if is_string(token):
            self.at += 1
            text = unquoted(token)
            return self._type_name(text, line) if text.isidentifier() else self.read_quoted(text, line, self._quoted)
        if token in OPENINGS and token != "None":
            return None
        self.at += 1
        if token < "A":
            return None
        generic = self._type_name(token, line)
        return self._generic(generic, token.rpartition(".")[2]) if self.take("[") else generic

    def _quoted(self) -> Held:
        """A string may be a remark, in which nothing is called."""
        site_count = len(self.sites)
        value = self.type_expression()
        if value is None:
            del self.sites[site_count:]
        return value

    def _type_name(self, text: str, line: int) -> Held:
        if text == "None":
            return NONE
        if "." in text:
            return self.dotted(text, line)
        value = self.name(text)
        if value in self.referable:
            self.refer(value, line)
        return value

    def _types(self, closer: str) -> list[Held]:
        types: list[Held] = []
        more = not self.take(closer)
        while more:
            types.append(self.type_expression())
            more = self.more(closer)
        return types

    def _generic(self, generic: Held, name: str) -> Held:
        opener = self.at - 1
        closer = self.layout.ends[opener]
        if name in {"Literal", "Annotated"}:
            first = self.tokens[self.at]
            value = self.type_expression() if name == "Annotated" else self._literal_type(first)
            self.at = self.at if name == "Annotated" else opener
            if self.at == closer:
                self.at += 1
            else:
                self.indexes()
            return value
        if self.tokens[self.find(self.at, (":",))] == ":":
            self.at = opener
            self.indexes()
            return None
        arguments = self._types("]")
        if name in {"tuple", "Tuple"} and self.tokens[closer - 1] == "...":
            return self.op("apply", self.op("builtin", "typing.Sequence"), arguments[0])
        return self.op("apply", generic, *arguments)

    def _literal_type(self, token: str) -> Held:
        if is_string(token):
            return STR
        if token in {"True", "False"}:
            return BOOL
        return self._type_name(token.rpartition(".")[0], self.lines[self.at]) if token >= "A" and "." in token else INT

    def _cast(self, callee: Held, line: int) -> Held:
        start = self.at
        value = self.call(callee, line)
        if callee is None or self.is_rereading or self.tokens[self.find(start + 1, (",", "=", "for"))] != ",":
            return value
        self.is_rereading = True
        try:
            return self.op("cast", callee, self.quietly(start + 1, self._cast_type), value)
        finally:
            self.is_rereading = False

    def _cast_type(self) -> Held:
        return None if self.tokens[self.at] == "**" else self.type_expression()


NAMED_CALLS["cast"] = Annotations._cast
