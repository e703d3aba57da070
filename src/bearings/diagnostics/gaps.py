"""Lines that a checker read past without compiling them. Having no errors there says nothing."""

import difflib
from collections.abc import Collection, Iterable
from typing import NamedTuple

MAX_DIFFED_LINES = 3_000  # difflib is quadratic. A longer changed stretch counts as edited throughout.
MAX_NAMED = 5


class Gap(NamedTuple):
    first: int
    last: int
    reason: str
    """It completes "not checked: "."""

    def touches(self, lines: Collection[int]) -> bool:
        return any(line in lines for line in range(self.first, self.last + 1))


def edited_lines(before: str, after: str) -> set[int]:
    """The lines of the later text that are new, or that stand where others were deleted."""
    old, new = before.split("\n"), after.split("\n")
    head = 0
    while head < min(len(old), len(new)) and old[head] == new[head]:
        head += 1
    while min(len(old), len(new)) > head and old[-1] == new[-1]:
        old.pop()
        new.pop()
    if max(len(old), len(new)) - head > MAX_DIFFED_LINES:
        return set(range(head + 1, len(new) + 2))
    lines: set[int] = set()
    for change, _, _, start, end in difflib.SequenceMatcher(None, old[head:], new[head:]).get_opcodes():
        if change != "equal":
            lines.update(range(head + start + 1, head + max(end, start + 1) + 1))
    return lines


def describe(gaps: Iterable[Gap]) -> str:
    """Such as "lines 3-9, 20 were not checked: an #if leaves them out"."""
    by_reason: dict[str, list[Gap]] = {}
    for gap in gaps:
        by_reason.setdefault(gap.reason, []).append(gap)
    parts = []
    for reason, own in by_reason.items():
        spans = [str(gap.first) if gap.first == gap.last else f"{gap.first}-{gap.last}" for gap in own]
        named = ", ".join(spans[:MAX_NAMED]) + (f" and {len(spans) - MAX_NAMED} more" if spans[MAX_NAMED:] else "")
        subject = f"line {named} was" if named.isdigit() else f"lines {named} were"
        parts.append(f"{subject} not checked: {reason}")
    return "; ".join(parts)
