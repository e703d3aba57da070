"""Keeps an item that is still being typed from swallowing the items after it.

Indentation shows where each item ends. One that only lacks its closing brace gets it, and any other is blanked out.
"""

from __future__ import annotations

import re
from typing import Final

MAX_DEPTH: Final = 8  # Each level counts its brackets again. Items nest three or four deep.

_NOT_CODE: Final = re.compile(
    rb"""//[^\n]*+ | /\*.*?(?:\*/|\Z) | \b[bc]?r(\#*+)".*?(?:"\1|\Z) | "(?:[^"\\]++|\\.)*"? | '(?:\\.|[^\\\n])'""",
    re.DOTALL | re.VERBOSE,
)
_LINE: Final = re.compile(rb"^([ \t]*+)\S(?:[^\n]*\S)?", re.MULTILINE)
_CONTINUATION: Final = re.compile(rb"[)\]}>{.+=|&:?-]|(?:where|for|else)\b")
_ITEM: Final = re.compile(rb"(?:pub|use|fn|impl|struct|enum|trait|mod|type|const|static|async|unsafe)\b")
_BLANKS: Final = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))

Line = tuple[int, int, int]
"""Its indentation, and the offsets at which its code starts and ends."""


class Unfinished:
    def __init__(self, text: bytes) -> None:
        self._text = bytearray(text)
        self._code = _NOT_CODE.sub(_masked, text)
        self._is_balanced = self._surplus(0, len(text)) == (0, 0, 0)
        self.closed: list[int] = []
        """The offsets at which braces are added, in order."""
        self.lines: list[tuple[int, int]] = []
        """The lines that are changed."""
        self._counted = 0, 1
        self._repair([(len(line[1]), line.end(1), line.end()) for line in _LINE.finditer(self._code)], 0)

    def repaired(self) -> bytes:
        text, start = bytes(self._text), 0
        pieces: list[bytes] = []
        for end in self.closed:
            pieces.append(text[start:end])
            start = end
        pieces.append(text[start:])
        return b"}".join(pieces)

    def _repair(self, lines: list[Line], depth: int) -> None:
        for part in self._parts(lines):
            (indent, start, _), (last_indent, last_start, end) = part[0], part[-1]
            is_balanced = self._surplus(start, end) == (0, 0, 0)
            if self._is_balanced and not is_balanced:
                return  # The code is not indented as it nests.
            opening = self._opening_line(part)
            if opening is not None and depth < MAX_DEPTH and self._surplus(start, part[opening][2]) == (0, 0, 1):
                is_closed = len(part) > opening + 1 and last_indent == indent and self._code[last_start] == ord("}")
                if not is_balanced or self._holds_items(start, part[opening][2]):
                    self._repair(part[opening + 1 : -1] if is_closed else part[opening + 1 :], depth + 1)
                if not is_closed and not is_balanced:
                    self.closed.append(end)
                    self.lines.append((self._line_of(end), self._line_of(end)))
            elif not is_balanced or (_ITEM.match(self._code, start) and self._code[end - 1] not in b";},"):
                if is_balanced and depth and not self._code.startswith((b"fn", b"pub fn"), start):
                    continue  # A last field needs no comma.
                self._text[start:end] = self._text[start:end].translate(_BLANKS)
                self.lines.append((self._line_of(start), self._line_of(end)))

    def _opening_line(self, part: list[Line]) -> int | None:
        for at, (_, _, end) in enumerate(part):
            if self._code[end - 1] == ord("{"):
                return at
        return None

    def _holds_items(self, start: int, end: int) -> bool:
        return not {b"impl", b"trait", b"mod"}.isdisjoint(re.findall(rb"\w+", self._code[start:end])[:2])

    def _parts(self, lines: list[Line]) -> list[list[Line]]:
        """The lines, split where an item or statement starts."""
        parts: list[list[Line]] = []
        first = 0
        for at, (indent, start, _) in enumerate(lines):
            if at and indent <= lines[first][0] and not _CONTINUATION.match(self._code, start):
                parts.append(lines[first:at])
                first = at
        if lines:
            parts.append(lines[first:])
        return parts

    def _surplus(self, start: int, end: int) -> tuple[int, int, int]:
        """How many more round, square and curly brackets are opened than closed."""
        code = self._code[start:end]
        return (
            code.count(b"(") - code.count(b")"),
            code.count(b"[") - code.count(b"]"),
            code.count(b"{") - code.count(b"}"),
        )

    def _line_of(self, offset: int) -> int:
        """Offsets are asked for in order."""
        counted, line = self._counted
        self._counted = offset, line + self._code.count(b"\n", counted, offset)
        return self._counted[1]


def _masked(match: re.Match[bytes]) -> bytes:
    """A comment becomes white space. A literal becomes one word, with its later lines as continuations."""
    text = match[0]
    if text.startswith(b"/"):
        return text.translate(_BLANKS)
    return b"\n".join([b"." * len(line) for line in text.split(b"\n")])
