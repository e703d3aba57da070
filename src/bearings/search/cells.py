"""Finds the code in a Jupyter notebook, with the line of the file on which each of its lines stands."""

from __future__ import annotations

import json
import re
from typing import Final

SUFFIX: Final = ".ipynb"

_TOKEN: Final = re.compile(rb'("(?:[^"\\\n]++|\\.)*+"?)(\s*+:)?|[][{}]')
_CELL_PLACES: Final = ([b"", b'"cells"', b""], [b"", b'"worksheets"', b"", b'"cells"', b""])
_SOURCE_KEYS: Final = (b'"source"', b'"input"')
_LANGUAGE_PLACES: Final = (
    [b"", b'"metadata"', b'"kernelspec"', b'"language"'],
    [b"", b'"metadata"', b'"language_info"', b'"name"'],
)

Cell = list[tuple[int, str]]
"""Lines of code. Several have the same number where a notebook holds them in one string."""


class Notebook:
    """JSON is only scanned, so that a file that is cut short or holds a merge conflict keeps its other cells."""

    def __init__(self, text: bytes) -> None:
        self.cells: list[Cell] = []
        self.language = ""
        self.is_whole = True
        self._scan(text)

    def _scan(self, text: bytes) -> None:
        around: list[bytes] = []  # The key of each open bracket.
        key, cell_type = b"", b""
        pieces: list[tuple[int, str]] = []
        line, counted_to, cell_depth = 1, 0, -2
        for token in _TOKEN.finditer(text):
            first = text[token.start() : token.start() + 1]
            if token.start(2) >= 0:
                key = token.group(1)
                continue
            depth = len(around)
            if first in b"[{":
                around.append(key)
                if around in _CELL_PLACES:
                    cell_depth, cell_type, pieces = depth + 1, b"", []
            elif first in b"]}":
                if depth == cell_depth:
                    cell_depth = -2
                    if cell_type == b'"code"':
                        self.cells.append(_lines_of(pieces))
                del around[-1:]
            elif depth == cell_depth and key == b'"cell_type"':
                cell_type = token.group(1)
            elif (depth == cell_depth and key in _SOURCE_KEYS) or (
                depth == cell_depth + 1 and around[-1] in _SOURCE_KEYS
            ):
                line += text.count(b"\n", counted_to, token.start())
                counted_to = token.start()
                pieces.append((line, self._decoded(token.group(1))))
            elif depth == 3 and key and around + [key] in _LANGUAGE_PLACES:  # noqa: RUF005
                self.language = self._decoded(token.group(1))
            key = b""
        if around or text.lstrip()[:1] not in b"{":
            self.is_whole = False

    def _decoded(self, string: bytes) -> str:
        try:
            decoded: str = json.loads(string.decode("utf-8", "replace"), strict=False)
        except ValueError:
            self.is_whole = False
            return "\n"
        return decoded.replace("\r\n", "\n").replace("\r", "\n")


def code_in_place(text: bytes) -> bytes:
    """A notebook's code, each line on that of the file, and nothing else."""
    placed: dict[int, list[str]] = {}
    for cell in Notebook(text).cells:
        for line, code in cell:
            placed.setdefault(line, []).append(code)
    lines = [""] * max(placed, default=0)
    for line, codes in placed.items():
        # On a shared line, one comment must not hide the code after it.
        lines[line - 1] = codes[0] if len(codes) == 1 else " ".join(codes).replace("#", " ")
    return "\n".join(lines).encode("utf-8", "replace")


def _lines_of(pieces: list[tuple[int, str]]) -> Cell:
    lines: Cell = []
    unfinished: list[str] = []
    start = 0
    for number, piece in pieces:
        parts = piece.split("\n")
        for at, part in enumerate(parts):
            if not unfinished:
                start = number
            if part:
                unfinished.append(part)
            if at < len(parts) - 1:
                lines.append((start, "".join(unfinished)))
                unfinished = []
    if unfinished:
        lines.append((start, "".join(unfinished)))
    return lines
