"""Reads `match` statements."""

from __future__ import annotations

from bearings.languages.python.conditions import NOTHING
from bearings.languages.python.cursor import BrokenError, is_string
from bearings.languages.python.expressions import ARITHMETIC, OPENINGS
from bearings.languages.python.scopes import Held
from bearings.languages.python.statements import COMPOUND, Statements
from bearings.languages.python.tokens import CLOSERS, END

ABOVE_ALTERNATIVES = ARITHMETIC["|"][0]


class Patterns(Statements):
    def _match(self, indent: int) -> bool:
        """`match` is only a keyword in a line that ends with a colon."""
        tokens = self.tokens
        if tokens[tokens.index(END, self.at) - 1] != ":":
            return self.simple_line()
        self.at += 1
        name = tokens[self.at] if tokens[self.at + 1] == ":" else ""
        value = self.values()
        self.expect(":")
        self.expect(END)
        mark, case_indent = len(self.journal), self.layout.indents[self.at]
        branches = [NOTHING]
        while case_indent > indent and self.clause("case", case_indent):
            if tokens[self.find(self.at, (",", ":", "if"))] == ",":
                self._sequence(value, (":", "if"))
            elif (matched := self._pattern(value)) != value and name:
                self.bind(name, self.narrowed("either", name, matched, matched))
            if self.take("if"):
                self.bind_all(self.test()[0])
            self.branch(case_indent, mark, branches)
        self.merge(branches)
        return False

    def _pattern(self, value: Held) -> Held:
        """Bind a pattern's captures, and give what the value is if it matches."""
        options = [self._alternative(value)]
        while self.take("|"):
            options.append(self._alternative(value))
        value = self.either(options)
        if self.take("as"):
            self.bind(self.identifier(), value)
        return value

    def _alternative(self, value: Held) -> Held:
        token, line = self.tokens[self.at], self.lines[self.at]
        if token in CLOSERS:
            is_group = (
                token == "(" and self.tokens[self.at + 1] != ")" and self.tokens[self.find(self.at + 1, (",",))] != ","
            )
            self.at += 1
            if is_group:
                value = self._pattern(value)
            else:
                self._sequence(None if token == "{" else value, (CLOSERS[token],))
            self.expect(CLOSERS[token])
        elif token in OPENINGS or token < "A" or is_string(token):
            self.expression(ABOVE_ALTERNATIVES)
        elif self.tokens[self.at + 1] == "(":
            self.at += 2
            class_ = self.dotted(token, line) if "." in token else self.name(token)
            if class_ in self.referable:
                self.refer(class_, line)
            value = self.op("only", value, class_)
            self._class_arguments(value)
        elif "." in token:
            self.expression(ABOVE_ALTERNATIVES)
        else:
            self.bind(self.identifier(), value)
        return value

    def _sequence(self, value: Held, endings: tuple[str, ...]) -> None:
        """The items of a sequence pattern, or the keys and values of a mapping pattern."""
        position = 0
        while self.tokens[self.at] not in endings:
            if self.take("*") or self.take("**"):
                self.bind(self.identifier(), value := None)
            else:
                self._pattern(None if value is None else self.op("unpack", value, str(position)))
            position += 1
            if self.tokens[self.at] not in endings and not self.take(",") and not self.take(":"):
                raise BrokenError

    def _class_arguments(self, value: Held) -> None:
        position, more = 0, not self.take(")")
        while more:
            if self.tokens[self.at + 1] == "=":
                name = self.identifier()
                self.at += 1
                self._pattern(self.member(value, name))
            else:
                self._pattern(self.op("field", value, str(position)))
            position, more = position + 1, self.more(")")


COMPOUND["match"] = Patterns._match
