"""Reads qualified names and template arguments. Every reader takes a token's index, and gives the index it reached."""

from __future__ import annotations

from abc import ABC, abstractmethod
from bisect import bisect_right

from bearings.languages.cpp.tokens import Tokens
from bearings.languages.cpp.words import CLOSERS, OPENERS, ROLES, is_name, looks_like_macro, words
from bearings.languages.language import SourceFile
from bearings.languages.old.expressions import Expr, Member, Name, Op
from bearings.languages.old.facts import Facts

MAX_TEMPLATE_TOKENS = 400  # Outside brackets. It bounds the search for a `>` after each `<` that only compares.
NOT_IN_TEMPLATE = CLOSERS | words("; += -= *= /= |= &= ^=")
AFTER_TEMPLATE_VALUE = words("( ) { } :: , ; > ... && || ? : == != = ]")


class NameReader(ABC):
    """The readers build on each other in one chain. Together they have too many attributes to be fast without slots."""

    __slots__ = words("_template_ends closers decorations facts first_row is_c scope share starts tokens types")

    def __init__(self, file: SourceFile, facts: Facts) -> None:
        self.facts = facts
        self.share = facts.share
        self.is_c = file.dialect == "c"
        self.decorations = {name: class_ for name, class_ in file.macros.items() if class_[0] == "-"}
        self.scope = ""
        self.types: dict[str, Expr] = {}
        """Template parameters and the types that a function declares, which the table does not hold."""
        self.load(Tokens([]))

    def load(self, tokens: Tokens) -> None:
        self.tokens = tokens.tokens
        self.closers = tokens.closers
        self.starts = tokens.starts
        self.first_row = tokens.first_row
        self._template_ends: dict[int, int] = {}

    @abstractmethod
    def type_at(self, i: int) -> tuple[int, Expr]:
        """A type with no name in it, as in a cast."""

    def line(self, i: int) -> int:
        return bisect_right(self.starts, i) + self.first_row

    def starts_line(self, i: int) -> bool:
        return self.starts[bisect_right(self.starts, i) - 1] == i

    def is_macro(self, token: str) -> bool:
        return token in self.decorations or looks_like_macro(token)

    def skip(self, i: int) -> int:
        """Past one token, or one bracketed list."""
        return self.closers.get(i, i) + 1

    def skip_word(self, i: int) -> int:
        """Past a word and its arguments, if it has any."""
        return self.closers[i + 1] + 1 if self.tokens[i + 1] == "(" else i + 1

    def template_end(self, i: int) -> int:
        """Past the `>` that matches this `<`, or 0 if there is none."""
        known = self._template_ends
        if i in known:
            return known[i]
        tokens, opened, index = self.tokens, [i], i + 1
        for _ in range(MAX_TEMPLATE_TOKENS):
            token = tokens[index]
            if token == ">":
                known[opened.pop()] = index + 1
                if not opened:
                    return index + 1
            elif token == "<":
                if tokens[index - 1].isidentifier():
                    opened.append(index)
            elif token in OPENERS:
                index = self.closers[index]
            elif token in NOT_IN_TEMPLATE:
                break
            index += 1
        known.update(dict.fromkeys(opened, 0))
        return 0

    def value_template_end(self, i: int) -> int:
        """The same in an expression, where `a < b || c > (d)` is likelier than a template."""
        end = self.template_end(i)
        if not end or self.tokens[end] not in AFTER_TEMPLATE_VALUE:
            return 0
        tokens = self.tokens
        index = i + 1
        while index < end:
            token = tokens[index]
            if token == "||" or token == "?" or (token == "&&" and tokens[index + 1] not in {">", ",", "..."}):
                return end if tokens[end] == "::" else 0
            index = self.template_end(index) or index + 1 if token == "<" else self.skip(index)
        return end

    def name_end(self, i: int, in_value: bool = False) -> int:
        """Past a name with its qualifiers and template arguments."""
        tokens = self.tokens
        if tokens[i] == "::":
            i += 1
        while True:
            token = tokens[i]
            if token == "operator":
                return self._operator_end(i + 1)
            if token == "~" or (token == "template" and is_name(tokens[i + 1])):
                i += 1
            if not tokens[i].isidentifier():
                return i
            i += 1
            if tokens[i] == "<" and not self.is_c:
                i = (self.value_template_end(i) if in_value else self.template_end(i)) or i
            if tokens[i] != "::" or tokens[i + 1] == "*":
                return i
            i += 1

    def _operator_end(self, i: int) -> int:
        tokens = self.tokens
        start = i
        if tokens[i] == "(" and tokens[i + 1] == ")":
            return i + 2
        while tokens[i] != "(":
            if tokens[i] in CLOSERS or tokens[i] in {";", "{"} or i - start > MAX_TEMPLATE_TOKENS:
                return start  # A C name.
            i = (tokens[i] == "<" and tokens[i - 1] != "operator" and self.template_end(i)) or self.skip(i)
        return i

    def name_parts(self, start: int, end: int) -> list[tuple[str, int]]:
        """Each part of a qualified name, with the index of its `<` or 0. A leading `::` gives an empty part."""
        tokens = self.tokens
        parts = [("", 0)] if tokens[start] == "::" else []
        i = start
        while i < end:
            token = tokens[i]
            if token == "operator":
                spelt = [f" {part}" if part.isidentifier() else part for part in tokens[i + 1 : end]]
                parts.append((token + "".join(spelt).replace(":: ", "::").replace("< ", "<"), 0))
                break
            i += 1
            if token != "::" and token != "~" and token != "template":
                if i - 2 >= start and tokens[i - 2] == "~":
                    token = "~" + token
                if i < end and tokens[i] == "<":
                    parts.append((token, i))
                    i = self.template_end(i) or end
                else:
                    parts.append((token, 0))
        return parts or [(tokens[start], 0)]

    def named(self, start: int, end: int, apply: str = "template") -> Expr:
        """What a name means. `apply` is the operation for the template arguments of its last part."""
        tokens = self.tokens
        first = tokens[start]
        if end == start + 1:
            return self.types[first] if first in self.types else Name(self.scope, first)
        if end == start + 3 and tokens[start + 1] == "::" and first not in self.types:
            return Name(self.scope, f"{first}::{tokens[start + 2]}")
        parts = self.name_parts(start, end)
        result: Expr = None
        plain: list[str] | None = []
        for number, (name, angle) in enumerate(parts, 1):
            if plain is None:
                result = Member(result, name)
            elif number == 1 and name in self.types:
                result, plain = self.types[name], None
            else:
                plain.append(name)
                if angle or number == len(parts):
                    result, plain = Name(self.scope, "::".join(plain)), None
            if angle:
                result = Op(apply if number == len(parts) else "template", (result, *self.template_arguments(angle)))
        return result

    def template_arguments(self, angle: int) -> list[Expr]:
        tokens, end = self.tokens, self.template_end(angle) - 1
        arguments: list[Expr] = []
        i = angle + 1
        while i < end:
            argument: Expr = None
            if tokens[i].isdigit():
                argument = Op("builtin", (tokens[i],))
            elif tokens[i].isidentifier() or tokens[i] not in ROLES:
                i, argument = self.type_at(i)
            arguments.append(argument)
            i = self.next_comma(i, end) + 1
        return arguments

    def next_comma(self, i: int, end: int) -> int:
        """The comma that ends an item of a list which may hold templates, or else `end`."""
        tokens = self.tokens
        while i < end and tokens[i] != ",":
            i = (tokens[i] == "<" and self.template_end(i)) or self.skip(i)
        return min(i, end)
