"""A position among tokens."""

from __future__ import annotations

import keyword
from collections.abc import Callable
from typing import TypeVar

from bearings.languages.python.tokens import CLOSERS, END, Tokens

MAX_SIGNATURE_TOKENS = 200  # The engine keeps 300 characters.
KEYWORDS = frozenset(keyword.kwlist)
QUOTES = "\"'"

Result = TypeVar("Result")


class BrokenError(Exception):
    """The statement at the cursor is not Python."""


class Cursor:
    def __init__(self, text: str) -> None:
        self.at = 0
        self.layout = Tokens(text)
        self.tokens, self.lines = self.layout.texts, self.layout.lines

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

    def find(self, at: int, wanted: tuple[str, ...]) -> int:
        """The next of these tokens outside brackets, or else the end of the line or of the enclosing bracket."""
        tokens = self.tokens
        while (token := tokens[at]) not in wanted and token not in (END, ")", "]", "}"):
            at = self.layout.ends[at] + 1 if token in CLOSERS else at + 1
        return at

    def read_at(self, at: int, read: Callable[[], Result]) -> Result:
        """Read from another position, and come back."""
        back, self.at = self.at, at
        try:
            return read()
        finally:
            self.at = back

    def read_quoted(self, text: str, line: int, read: Callable[[], Result]) -> Result | None:
        """Read code that stands in a string. What does not parse there is no error of the file."""
        saved = self.at, self.layout, self.tokens, self.lines
        self.layout = Tokens(f"({text}\n)", line)
        self.at, self.tokens, self.lines = 1, self.layout.texts, self.layout.lines
        try:
            return read()
        except BrokenError:
            return None
        finally:
            self.at, self.layout, self.tokens, self.lines = saved

    def spelled(self, start: int, end: int) -> str:
        """A header's tokens on one line, spaced as they are usually written."""
        parts: list[str] = []
        earlier, before, is_annotated, depth = "(", "(", False, 0
        for token in self.tokens[start : min(end, start + MAX_SIGNATURE_TOKENS)]:
            if token == ")" and before == ",":
                parts.pop()
            is_tight = (
                before in CLOSERS
                or (before in {"*", "**", "-"} and not (earlier[-1].isalnum() or earlier[-1] in ")]}_"))
                or token in ")]},:"
                or (token in CLOSERS and before not in {"=", ",", ":", "->", "|"})
                or ("=" in (token, before) and not is_annotated)
            )
            parts.append(token if is_tight else " " + token)
            depth += (token in CLOSERS) - (token in ")]}")
            if depth == 1 and token in ",:":
                is_annotated = token == ":"
            earlier, before = before, token
        return "".join(parts)


def is_string(token: str) -> bool:
    return token[-1] in QUOTES


def unquoted(token: str) -> str:
    text = token.lstrip("rRuUbBfFtT")
    return text[3:-3] if text[:3] in {'"""', "'''"} else text[1:-1]
