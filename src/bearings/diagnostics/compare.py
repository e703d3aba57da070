"""Tells which of a file's diagnostics an edit introduced: an old one is not new because its line moved."""

import difflib
import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable
from typing import NamedTuple

from bearings.diagnostics.records import Diagnostic
from bearings.diagnostics.servers import UNRESOLVED_IMPORT

MAX_DIFFED_LINES = 3_000  # difflib is quadratic. A longer changed stretch counts as rewritten, and is matched by text.

_ECHO = "In included file: "
_WORD = re.compile(r"\w+")
_POSITION_IN_MESSAGE = re.compile(r"(?<=\bline )\d+|(?<=\w):\d+:\d+")


class Snapshot(NamedTuple):
    """A file's diagnostics, and the text that their positions refer to."""

    text: str
    diagnostics: tuple[Diagnostic, ...]


class Judgement(NamedTuple):
    new: list[Diagnostic]
    may_predate: list[Diagnostic]
    fixed: list[Diagnostic]


class _Traits(NamedTuple):
    """What may show two diagnostics to be the same one."""

    message: str
    place: Hashable
    column: int
    line: str
    message_without_edited_words: str


# From the surest pairing to the loosest.
_PAIRINGS: tuple[Callable[[_Traits], Hashable], ...] = (
    lambda each: (each.message, each.place, each.line, each.column),  # Untouched.
    lambda each: (each.message, each.place, each.line),  # Indented anew.
    lambda each: (each.message, each.line),  # Moved elsewhere.
    lambda each: (each.message, each.place),  # On a line that was edited.
    lambda each: (each.message_without_edited_words, each.place, each.line, each.column),  # Names something renamed.
)


def compare(before: Snapshot, after: Snapshot) -> tuple[list[Diagnostic], list[Diagnostic]]:
    """Give what was introduced and what was fixed."""
    if before == after:
        return [], []
    if not before.diagnostics or not after.diagnostics:
        return list(after.diagnostics), list(before.diagnostics)
    old_lines, new_lines = before.text.split("\n"), after.text.split("\n")
    old_places, new_places = _places(old_lines, new_lines)
    edited = _words(set(old_lines) - set(new_lines)) ^ _words(set(new_lines) - set(old_lines))
    old = [(each, _traits(each, old_lines, old_places, edited)) for each in before.diagnostics]
    new = [(each, _traits(each, new_lines, new_places, edited)) for each in after.diagnostics]
    for pairing in _PAIRINGS:
        waiting: defaultdict[Hashable, list[tuple[Diagnostic, _Traits]]] = defaultdict(list)
        for found, traits in old:
            waiting[found.severity, found.code, pairing(traits)].append((found, traits))
        unpaired = []
        for found, traits in new:
            if twins := waiting.get((found.severity, found.code, pairing(traits))):
                twins.pop()
            else:
                unpaired.append((found, traits))
        old, new = [each for twins in waiting.values() for each in twins], unpaired
    return [found for found, _ in new], [found for found, _ in old]


def judge(before: Snapshot | None, after: Snapshot, not_undone: Collection[str] = ()) -> Judgement:
    """`not_undone` has the changed files that the server still saw as they are now, when it gave `before`."""
    if before is None:
        return Judgement([], list(after.diagnostics), [])
    new, fixed = compare(before, after)
    if not not_undone:
        return Judgement(new, [], fixed)
    deleted = {imported_name(path) for path in not_undone if not os.path.exists(path)}
    introduced = set(new)
    may_predate = []
    for each, line in zip(after.diagnostics, _lines_of(after), strict=True):
        if each in introduced:
            continue
        if deleted.intersection(re.findall(r"[\w-]+", f"{line} {each.message:.100}")) and _fails_to_import(each, line):
            new.append(each)
        else:
            may_predate.append(each)
    return Judgement(new, may_predate, [])


def imported_name(path: str) -> str:
    """The word by which other files import this one."""
    folder, name = os.path.split(path)
    stem = name.partition(".")[0]
    stands_for_folder = stem == "__init__" or name == "mod.rs" or (stem == "index" and not name.endswith(".py"))
    return os.path.basename(folder) if stands_for_folder or name.endswith(".go") else stem


def not_replaced(gone: Snapshot, introduced: Snapshot) -> list[Diagnostic]:
    """An error that gave way to another one on an untouched line was hidden by it, not fixed."""
    if not gone.diagnostics or not introduced.diagnostics:
        return list(gone.diagnostics)
    still_wrong = set(_lines_of(introduced))
    return [each for each, line in zip(gone.diagnostics, _lines_of(gone), strict=True) if line not in still_wrong]


def without_echoes(found: list[Diagnostic]) -> list[Diagnostic]:
    """clang repeats a header's error in each file that includes it. Keep the header's own, or else one repeat."""
    heard = {(each.code, each.message.lower()) for each in found if not each.message.startswith(_ECHO)}
    kept = []
    for each in found:
        said = each.code, each.message.removeprefix(_ECHO).lower()
        if not each.message.startswith(_ECHO) or said not in heard:
            kept.append(each)
            heard.add(said)
    return kept


def changed_stretches(old: list[str], new: list[str]) -> list[tuple[range, range]]:
    """The indexes of each run of lines that was replaced, and of those that replaced it."""
    stretches = []
    old_end = new_end = 0
    for in_old, in_new, size in _kept_blocks(old, new):
        if (in_old, in_new) != (old_end, new_end):
            stretches.append((range(old_end, in_old), range(new_end, in_new)))
        old_end, new_end = in_old + size, in_new + size
    return stretches


def _fails_to_import(found: Diagnostic, line: str) -> bool:
    return found.code in UNRESOLVED_IMPORT or line.lstrip().startswith(("import ", "from ", "mod ", "pub mod "))


def _lines_of(snapshot: Snapshot) -> list[str]:
    lines = snapshot.text.split("\n")
    return [lines[min(each.range.start.line, len(lines)) - 1] for each in snapshot.diagnostics]


def _traits(found: Diagnostic, lines: list[str], places: list[Hashable], edited: set[str]) -> _Traits:
    at = min(found.range.start.line, len(lines)) - 1
    message = _POSITION_IN_MESSAGE.sub("", found.message)
    without = _WORD.sub(lambda word: "" if word[0] in edited else word[0], message)
    return _Traits(message, places[at], found.range.start.column, lines[at].strip(), without)


def _words(lines: set[str]) -> set[str]:
    return set(_WORD.findall("\n".join(lines)))


def _kept_blocks(old: list[str], new: list[str]) -> list[tuple[int, int, int]]:
    """Where each run of kept lines starts on either side, and its length."""
    shorter = min(len(old), len(new))
    head = next((at for at in range(shorter) if old[at] != new[at]), shorter)
    tail = next((at for at in range(shorter - head) if old[-1 - at] != new[-1 - at]), shorter - head)
    old_middle, new_middle = old[head : len(old) - tail], new[head : len(new) - tail]
    blocks = [(0, 0, head)]
    if max(len(old_middle), len(new_middle)) <= MAX_DIFFED_LINES:
        matches = difflib.SequenceMatcher(None, old_middle, new_middle).get_matching_blocks()
        blocks += [(head + in_old, head + in_new, size) for in_old, in_new, size in matches if size]
    blocks.append((len(old) - tail, len(new) - tail, tail))
    return blocks


def _places(old: list[str], new: list[str]) -> tuple[list[Hashable], list[Hashable]]:
    """Label each line, so that a kept line has one label on both sides, and so has a rewritten stretch."""
    old_places: list[Hashable] = []
    new_places: list[Hashable] = []
    for number, (in_old, in_new, size) in enumerate(_kept_blocks(old, new)):
        kept = range(in_new, in_new + size)
        old_places += [*[("rewritten", number)] * (in_old - len(old_places)), *kept]
        new_places += [*[("rewritten", number)] * (in_new - len(new_places)), *kept]
    return old_places, new_places
