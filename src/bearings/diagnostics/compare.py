"""Tells which of a file's diagnostics an edit introduced: an old one is not new because its line moved."""

import difflib
import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import NamedTuple

from bearings.diagnostics.records import Diagnostic

MAX_DIFFED_LINES = 3_000  # difflib is quadratic. A longer changed stretch counts as rewritten, and is matched by text.

_POSITION_IN_MESSAGE = re.compile(r"(?<=\bline )\d+|(?<=\w):\d+:\d+")


class Snapshot(NamedTuple):
    """A file's diagnostics, and the text that their positions refer to."""

    text: str
    diagnostics: tuple[Diagnostic, ...]


def compare(before: Snapshot, after: Snapshot) -> tuple[list[Diagnostic], list[Diagnostic]]:
    """Give what was introduced and what was fixed."""
    old, new = list(before.diagnostics), list(after.diagnostics)
    if not old or not new:
        return new, old
    old_lines, new_lines = before.text.split("\n"), after.text.split("\n")
    old_places, new_places = _places(old_lines, new_lines)

    def by_column(found: Diagnostic, lines: list[str], places: list[Hashable]) -> Hashable:
        return by_place(found, lines, places), found.range.start.column

    def by_place(found: Diagnostic, lines: list[str], places: list[Hashable]) -> Hashable:
        return places[min(found.range.start.line, len(lines)) - 1]

    def by_text(found: Diagnostic, lines: list[str], places: list[Hashable]) -> Hashable:
        return "".join(lines[min(found.range.start.line, len(lines)) - 1].split())

    def by_text_in_place(found: Diagnostic, lines: list[str], places: list[Hashable]) -> Hashable:
        return by_place(found, lines, places), by_text(found, lines, places)

    def by_all(found: Diagnostic, lines: list[str], places: list[Hashable]) -> Hashable:
        return by_column(found, lines, places), by_text(found, lines, places)

    # From the surest pairing to the loosest: untouched, re-indented, moved elsewhere, on a line that was edited.
    locate: Callable[[Diagnostic, list[str], list[Hashable]], Hashable]
    for locate in (by_all, by_text_in_place, by_text, by_place):
        waiting: defaultdict[Hashable, list[Diagnostic]] = defaultdict(list)
        for found in old:
            waiting[_identity(found), locate(found, old_lines, old_places)].append(found)
        unpaired = []
        for found in new:
            if twins := waiting.get((_identity(found), locate(found, new_lines, new_places))):
                twins.pop()
            else:
                unpaired.append(found)
        old, new = [found for twins in waiting.values() for found in twins], unpaired
    return new, old


def _identity(found: Diagnostic) -> Hashable:
    return found.severity, found.code, _POSITION_IN_MESSAGE.sub("", found.message)


def _places(old: list[str], new: list[str]) -> tuple[list[Hashable], list[Hashable]]:
    """Label each line, so that a kept line has one label on both sides, and so has a rewritten stretch."""
    shorter = min(len(old), len(new))
    head = next((at for at in range(shorter) if old[at] != new[at]), shorter)
    tail = next((at for at in range(shorter - head) if old[-1 - at] != new[-1 - at]), shorter - head)
    old_middle, new_middle = old[head : len(old) - tail], new[head : len(new) - tail]
    blocks = [(0, 0, head)]
    if max(len(old_middle), len(new_middle)) <= MAX_DIFFED_LINES:
        matches = difflib.SequenceMatcher(None, old_middle, new_middle).get_matching_blocks()
        blocks += [(head + in_old, head + in_new, size) for in_old, in_new, size in matches if size]
    blocks.append((len(old) - tail, len(new) - tail, tail))

    old_places: list[Hashable] = []
    new_places: list[Hashable] = []
    for number, (in_old, in_new, size) in enumerate(blocks):
        kept = range(in_new, in_new + size)
        old_places += [*[("rewritten", number)] * (in_old - len(old_places)), *kept]
        new_places += [*[("rewritten", number)] * (in_new - len(new_places)), *kept]
    return old_places, new_places
