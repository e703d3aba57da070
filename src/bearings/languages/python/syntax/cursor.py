"""A position among tokens."""

from __future__ import annotations

import keyword
from typing import Final

from bearings.languages.python.syntax.tokens import CLOSERS, END, Tokens

KEYWORDS: Final = frozenset(keyword.kwlist)
_BOUNDARIES: Final = frozenset({END, ")", "]", "}"})


class BrokenError(Exception):
    """The statement at the cursor is not Python."""


class Cursor:
    def __init__(self, layout: Tokens) -> None:
        self.at = 0
        self.tokens = layout.texts
        self.lines = layout.lines
        self.indents = layout.indents
        self.ends = layout.ends
        self.loops = layout.loops

    def token(self) -> str:
        return self.tokens[self.at]

    def following(self) -> str:
        return self.tokens[self.at + 1]

    def take(self, token: str) -> bool:
        if self.tokens[self.at] != token:
            return False
        self.at += 1
        return True

    def expect(self, token: str) -> None:
        if self.tokens[self.at] != token:
            raise BrokenError
        self.at += 1

    def identifier(self) -> str:
        name = self.tokens[self.at]
        if not name.isidentifier() or name in KEYWORDS:
            raise BrokenError
        self.at += 1
        return name

    def more(self, closer: str) -> bool:
        """After an item in brackets: pass the comma and say that another follows, or else pass the closer."""
        tokens, at = self.tokens, self.at
        if tokens[at] == ",":
            at += 1
            if tokens[at] != closer:
                self.at = at
                return True
        elif tokens[at] != closer:
            raise BrokenError
        self.at = at + 1
        return False

    def clause(self, keyword: str, indent: int) -> bool:
        """Pass the keyword that continues a compound statement, if it follows."""
        if self.tokens[self.at] != keyword or self.indents.get(self.at) != indent:
            return False
        self.at += 1
        return True

    def find(self, at: int, wanted: tuple[str, ...]) -> int:
        """The next of these tokens outside brackets, or else the end of the line or of the enclosing bracket."""
        while True:
            token = self.tokens[at]
            if token in wanted or token in _BOUNDARIES:
                return at
            at = self.ends[at] + 1 if token in CLOSERS else at + 1

    def is_ahead(self, at: int, wanted: str) -> bool:
        """Whether `find` finds this token."""
        return self.tokens[self.find(at, (wanted,))] == wanted

    def line_end(self, at: int) -> int:
        while self.tokens[at] != END:
            at += 1
        return at
