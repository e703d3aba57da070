"""Finds the string literals from which a message may have been built."""

from __future__ import annotations

import re
from typing import NamedTuple

LEAST_PIECE = 3  # Characters. A shorter piece between two placeholders fits anywhere.
LEAST_COVERED, LEAST_SHARE = 10, 0.3
MAX_LINE = 1000
MAX_GAP = 2  # Lines between the literals of one message.

_LITERAL = re.compile(r""""((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|`((?:[^`\\]|\\.)*)`""")
_PLACEHOLDER = re.compile(
    r"""%(?:\(\w+\)|\d+\$)?[-+#0]*[\d*]*(?:\.[\d*]+)?(?:hh|ll|[hlzjtL])?[a-zA-Z@]?  # printf and its like
      | [$\#]?\{+[^{}]*\}+ | \$\w+ | \\[ntr]""",
    re.VERBOSE,
)


class Built(NamedTuple):
    covered: int
    """How many of the message's characters the literals give."""
    line: int
    end_line: int


def builders(text: str, message: str, telling: list[str]) -> list[Built]:
    """Only lines with one of the `telling` words are read. Literals on neighbouring lines count together."""
    found: list[Built] = []
    covered: set[int] = set()
    first = last = 0
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > MAX_LINE or not any(word in line for word in telling):
            continue
        if given := _given(line, message):
            if number > last + MAX_GAP or given <= covered:
                found.append(Built(len(covered), first, last))
                covered, first = set(), number
            covered |= given
            first, last = first or number, number
    found.append(Built(len(covered), first, last))
    return [built for built in found if built.covered >= max(LEAST_COVERED, LEAST_SHARE * len(message))]


def _given(line: str, message: str) -> set[int]:
    """The places in the message that a line's literals account for."""
    given: set[int] = set()
    for match in _LITERAL.finditer(line):
        pieces = [re.sub(r"\\(.)", r"\1", piece).strip() for piece in _PLACEHOLDER.split("".join(match.groups("")))]
        given |= _places([piece for piece in pieces if len(piece) >= LEAST_PIECE], message)
    return given


def _places(pieces: list[str], message: str) -> set[int]:
    """All pieces must stand in order, but the message may have been copied without its start or its end."""
    places: set[int] = set()
    start, has_ended = 0, False
    for piece in pieces:
        at, size = message.find(piece, start), len(piece)
        if at < 0 and not places:
            at, size = 0, _overlap(piece, message)
        elif at < 0:
            size = _overlap(message[start:], piece)
            at, has_ended = len(message) - size, True
        elif has_ended:
            return set()
        places.update(range(at, at + size))
        start = max(start, at + size) if not has_ended else start
    return places


def _overlap(before: str, after: str) -> int:
    """The length of the longest end of one text that starts the other."""
    sizes = range(min(len(before), len(after)), LEAST_PIECE, -1)
    return next((size for size in sizes if after.startswith(before[-size:])), 0)
