"""Finds included files with no build system's help, and tells which of several namesakes a file can see."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from typing import Final

from bearings.facts.entries import Entry
from bearings.languages.cpp import keys
from bearings.languages.cpp.syntax.words import words
from bearings.semantics.lookups import Lookups

MAX_INCLUDE_DEPTH: Final = 8  # Few headers are first reached through a longer chain.
MAX_EXPANDED_HEADERS: Final = 60  # The file depends on the look-ups of each. Beyond them, the nearest path decides.
INCLUDE_FOLDERS: Final = words("include includes inc public uapi")
SYSTEM_HEADERS: Final = words(
    "assert.h complex.h ctype.h endian.h errno.h error.h fcntl.h float.h getopt.h io.h limits.h link.h locale.h"
    " malloc.h math.h memory.h poll.h process.h pthread.h regex.h sched.h semaphore.h signal.h stdarg.h stdbool.h"
    " stddef.h stdint.h stdio.h stdlib.h string.h strings.h syslog.h time.h unistd.h wchar.h windows.h"
)
NOTHING: Final[frozenset[str]] = frozenset()


def included_file(table: Lookups, path: str, written: str) -> Entry | None:
    """`written` starts with its `"` or `<`. Files that are equally likely give none."""
    return table.remember(_included_file, table, path.rpartition("/")[0], written)


def _included_file(table: Lookups, folder: str, written: str) -> Entry | None:
    name = written[1:].replace("\\", "/")
    files = table.lookup(keys.FILE + name.rpartition("/")[2])
    if not files:
        return None
    if written.startswith('"'):
        beside = table.join(folder, name)
        for file in files:
            if file.path == beside:
                return file
    suffix = "/" + posixpath.normpath(name).replace("../", "")
    is_system = written.startswith("<") and name in SYSTEM_HEADERS
    best: list[Entry] = []
    best_rank = (-1, 0)
    for file in files:
        if not f"/{file.path}".endswith(suffix):
            continue
        root = f"/{file.path}"[1 : -len(suffix)].split("/")  # The folder that the build would have to name.
        if is_system and root != ["include"]:
            continue
        shared = _shared_depth(root, folder.split("/"))
        is_nearby = len(root) - shared <= (2 if root[-1] in INCLUDE_FOLDERS else 1)
        rank = shared if is_nearby else 0, -len(root)
        if rank > best_rank:
            best, best_rank = [], rank
        if rank == best_rank:
            best.append(file)
    return best[0] if len(best) == 1 else None


def written_includes(table: Lookups, path: str) -> tuple[str, ...]:
    entries = table.lookup(keys.INCLUDES + path)
    return entries[0].names if entries else ()


def includes(table: Lookups, path: str) -> list[str]:
    return table.remember(_includes, table, path) or []


def _includes(table: Lookups, path: str) -> list[str]:
    files = [included_file(table, path, written) for written in written_includes(table, path)]
    return [file.path for file in files if file is not None]


def visible(table: Lookups, path: str) -> frozenset[str]:
    """The files that one is known to include, however indirectly."""
    levels = table.remember(_levels, table, path)
    return levels[-1] if levels else NOTHING


def _levels(table: Lookups, path: str) -> list[frozenset[str]]:
    """The files that one include leads to, then up to two, and so on."""
    known = frozenset([path])
    levels = [known.union(includes(table, path))]
    while len(levels) < MAX_INCLUDE_DEPTH and len(known) < len(levels[-1]) <= MAX_EXPANDED_HEADERS:
        reached = set(levels[-1])
        for added in levels[-1] - known:
            reached.update(includes(table, added))
        known = levels[-1]
        levels.append(frozenset(reached))
    return levels


def all_visible(table: Lookups, path: str) -> frozenset[str]:
    """Everything that a source file includes, or nothing where that is not known. A header may rely on others."""
    found = visible(table, path) if keys.is_source(path) else NOTHING
    return found if len(found) <= MAX_EXPANDED_HEADERS else NOTHING


def seen_from(table: Lookups, path: str, entries: Sequence[Entry]) -> list[Entry]:
    """The entries that the fewest includes lead to."""
    paths = {entry.path for entry in entries}
    if path in paths:
        return [entry for entry in entries if entry.path == path]
    for level in table.remember(_levels, table, path) or []:
        if not paths.isdisjoint(level):
            return [entry for entry in entries if entry.path in level]
    return []


def is_near(path: str, other: str) -> bool:
    return _nearness(path, other)[0]


def closest(table: Lookups, path: str, entries: Sequence[Entry]) -> Sequence[Entry]:
    """The entries of a file itself, else of what it includes, else of the nearest folder."""
    if entries[0].path == entries[-1].path:
        return entries
    found = seen_from(table, path, entries)
    if found:
        return found
    best = max([_nearness(path, entry.path) for entry in entries])
    return [entry for entry in entries if _nearness(path, entry.path) == best]


def _nearness(path: str, other: str) -> tuple[bool, int]:
    """A folder around the file, or an include folder beside one, is nearer than any sibling."""
    folders = other.split("/")[:-1]
    shared = _shared_depth(folders, path.split("/")[:-1])
    return shared == len(folders) or folders[shared] in INCLUDE_FOLDERS, shared


def _shared_depth(first: list[str], second: list[str]) -> int:
    depth = 0
    while depth < len(first) and depth < len(second) and first[depth] == second[depth]:
        depth += 1
    return depth
