"""Finds the line of a symbol that a query is most about."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable

from bearings.search import words

MAX_NEEDLES = 40
MAX_HITS = 60  # Of one needle. One that is commoner points at no line.


def needles_of(texts: Iterable[str]) -> list[bytes]:
    """What to look for in lower-cased source: the start that a word's forms share."""
    found: dict[bytes, None] = {}
    for text in texts:
        for piece in words.pieces(text.encode()):
            for word in words.split(piece):
                if len(word) > 2 and word not in words.FILLER:
                    found[words.stem(word).removesuffix("i").encode()] = None
    return list(found)[:MAX_NEEDLES]


def best_line(source: bytes, needles: list[bytes], shown: int) -> int | None:
    """Counted from 0. None unless it has a word that the first `shown` lines lack."""
    text = source.lower()
    worths: dict[int, float] = defaultdict(float)
    adds_a_word: set[int] = set()
    for needle in needles:
        lines = _lines_with(text, needle)
        if min(lines, default=0) >= shown:
            adds_a_word |= lines
        for line in lines:
            worths[line] += 1 + 1 / math.sqrt(len(lines))
    best = max(sorted(worths), key=worths.__getitem__, default=-1)
    return best if best in adds_a_word else None


def _lines_with(text: bytes, needle: bytes) -> set[int]:
    lines: set[int] = set()
    line, counted_to, at = 0, 0, text.find(needle)
    while at >= 0:
        line += text.count(b"\n", counted_to, at)
        lines.add(line)
        if len(lines) > MAX_HITS:
            return set()
        counted_to = text.find(b"\n", at)
        at = text.find(needle, counted_to) if counted_to >= 0 else -1
    return lines
