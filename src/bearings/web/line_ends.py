"""A browser's text box knows only line feeds. This puts a file's own line ends back."""

from __future__ import annotations

import re
from collections import Counter, defaultdict, deque

_LINE_END = re.compile(r"(\r\n|\r|\n)")


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def with_line_ends_of(original: str, edited: str) -> str:
    """`edited`, where each line that `original` has too ends as it does there, and new lines as most of them do."""
    parts = _LINE_END.split(original)
    old_lines, old_ends = parts[:-1:2], parts[1::2]
    *new_lines, unended = with_line_feeds(edited).split("\n")
    usual = Counter(old_ends).most_common(1)[0][0] if old_ends else "\n"

    head = _shared_start(old_lines, new_lines)
    tail = _shared_start(old_lines[head:][::-1], new_lines[head:][::-1])
    old_middle, new_middle = slice(head, len(old_lines) - tail), slice(head, len(new_lines) - tail)
    if len(old_lines) == len(new_lines):
        ends = old_ends
    else:
        ends_of: defaultdict[str, deque[str]] = defaultdict(deque)
        for line, end in zip(old_lines[old_middle], old_ends[old_middle], strict=True):
            ends_of[line].append(end)
        middle = [ends_of[line].popleft() if ends_of[line] else usual for line in new_lines[new_middle]]
        ends = old_ends[:head] + middle + old_ends[old_middle.stop :]

    for at in range(1, len(ends)):
        if (ends[at - 1], new_lines[at], ends[at]) == ("\r", "", "\n"):  # The two would be read as one line end.
            ends[at] = "\r"
    return "".join(line + end for line, end in zip(new_lines, ends, strict=True)) + unended


def _shared_start(some: list[str], others: list[str]) -> int:
    differing = (at for at, (one, other) in enumerate(zip(some, others, strict=False)) if one != other)
    return next(differing, min(len(some), len(others)))
