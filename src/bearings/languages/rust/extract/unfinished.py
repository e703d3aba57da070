"""Keeps an item that is still being typed from swallowing the items after it.

Indentation shows where each item ends. One that only lacks its closing brace gets it, and any other is blanked out.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

MAX_DEPTH = 8  # Each level counts its brackets again. Items nest three or four deep.

_NOT_CODE = re.compile(
    rb"""//[^\n]*+ | /\*.*?(?:\*/|\Z) | \b[bc]?r(\#*+)".*?(?:"\1|\Z) | "(?:[^"\\]++|\\.)*"? | '(?:\\.|[^\\\n])'""",
    re.DOTALL | re.VERBOSE,
)
_LINE = re.compile(rb"^([ \t]*+)\S(?:[^\n]*\S)?", re.MULTILINE)
_CONTINUATION = re.compile(rb"[)\]}>{.+=|&:?-]|(?:where|for|else)\b")
_ITEM = re.compile(rb"(?:pub|use|fn|impl|struct|enum|trait|mod|type|const|static|async|unsafe)\b")
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))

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
        starts, ends = [0, *self.closed], [*self.closed, len(self._text)]
        return b"}".join([self._text[start:end] for start, end in zip(starts, ends, strict=True)])

    def _repair(self, lines: list[Line], depth: int) -> None:
        for part in self._parts(lines):
            (indent, start, _), (last_indent, last_start, end) = part[0], part[-1]
            is_balanced = self._surplus(start, end) == (0, 0, 0)
            if self._is_balanced and not is_balanced:
                return  # The code is not indented as it nests.
            opening = next((at for at, line in enumerate(part) if self._code[line[2] - 1] == ord("{")), None)
            if opening is not None and depth < MAX_DEPTH and self._surplus(start, part[opening][2]) == (0, 0, 1):
                is_closed = len(part) > opening + 1 and last_indent == indent and self._code[last_start] == ord("}")
                if not is_balanced or self._holds_items(start, part[opening][2]):
                    self._repair(part[opening + 1 : len(part) - is_closed], depth + 1)
                if not is_closed and not is_balanced:
                    self.closed.append(end)
                    self.lines.append((self._line_of(end), self._line_of(end)))
            elif not is_balanced or (_ITEM.match(self._code, start) and self._code[end - 1] not in b";},"):
                if is_balanced and depth and not self._code.startswith((b"fn", b"pub fn"), start):
                    continue  # A last field needs no comma.
                self._text[start:end] = self._text[start:end].translate(_BLANKS)
                self.lines.append((self._line_of(start), self._line_of(end)))

    def _holds_items(self, start: int, end: int) -> bool:
        return not {b"impl", b"trait", b"mod"}.isdisjoint(re.findall(rb"\w+", self._code[start:end])[:2])

    def _parts(self, lines: list[Line]) -> Iterator[list[Line]]:
        first = 0
        for at, (indent, start, _) in enumerate(lines):
            if at and indent <= lines[first][0] and not _CONTINUATION.match(self._code, start):
                yield lines[first:at]
                first = at
        if lines:
            yield lines[first:]

    def _surplus(self, start: int, end: int) -> tuple[int, ...]:
        count = self._code.count
        return tuple(
            [count(opener, start, end) - count(closer, start, end) for opener, closer in (b"()", b"[]", b"{}")]
        )

    def _line_of(self, offset: int) -> int:
        """Offsets are asked for in order."""
        counted, line = self._counted
        self._counted = offset, line + self._code.count(b"\n", counted, offset)
        return self._counted[1]


def _masked(match: re.Match[bytes]) -> bytes:
    """A comment becomes white space. A literal becomes one word, with its later lines as continuations."""
    text = match[0]
    return (
        text.translate(_BLANKS)
        if text.startswith(b"/")
        else b"\n".join([b"." * len(line) for line in text.split(b"\n")])
    )
