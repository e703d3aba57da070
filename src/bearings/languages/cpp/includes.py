"""Finds included files with no build system's help, and tells which of several namesakes a file can see."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence

from bearings.languages.cpp import keys
from bearings.languages.cpp.words import words
from bearings.languages.old.facts import Entry
from bearings.languages.old.linker import Linker

MAX_INCLUDE_DEPTH = 8  # Few headers are first reached through a longer chain.
MAX_EXPANDED_HEADERS = 60  # Each costs look-ups that the file then depends on. Beyond them, the nearest path decides.
INCLUDE_FOLDERS = words("include includes inc public uapi")
SYSTEM_HEADERS = words(
    "assert.h complex.h ctype.h endian.h errno.h error.h fcntl.h float.h getopt.h io.h limits.h link.h locale.h"
    " malloc.h math.h memory.h poll.h process.h pthread.h regex.h sched.h semaphore.h signal.h stdarg.h stdbool.h"
    " stddef.h stdint.h stdio.h stdlib.h string.h strings.h syslog.h time.h unistd.h wchar.h windows.h"
)


class IncludeRules(Linker):
    def included_file(self, folder: str, written: str) -> Entry | None:
        """`written` starts with its `"` or `<`. Files that are equally likely give none."""
        name = written[1:].replace("\\", "/")
        files = self.lookup(keys.FILE + name.rpartition("/")[2])
        if not files:
            return None
        if written[0] == '"':
            beside = self.join(folder, name)
            if found := [file for file in files if file.path == beside]:
                return found[0]
        suffix = "/" + posixpath.normpath(name).replace("../", "")
        best: list[Entry] = []
        best_rank: tuple[int, int] | None = None
        for file in files:
            if not f"/{file.path}".endswith(suffix):
                continue
            root = f"/{file.path}"[1 : -len(suffix)].split("/")
            is_shared = root[-1] in INCLUDE_FOLDERS
            if written[0] == "<" and name in SYSTEM_HEADERS and root != ["include"]:
                continue
            shared = shared_depth(root, folder.split("/"))
            rank = shared if len(root) - shared <= 1 + is_shared else 0, -len(root)
            if best_rank is None or rank > best_rank:
                best, best_rank = [], rank
            if rank == best_rank:
                best.append(file)
        return best[0] if len(best) == 1 else None

    def includes(self, path: str) -> tuple[str, ...]:
        return self.remember(self._includes, path) or ()

    def _includes(self, path: str) -> tuple[str, ...]:
        folder = path.rpartition("/")[0]
        written = [include for entry in self.lookup(keys.INCLUDES + path) for include in entry.data]
        files = [self.remember(self.included_file, folder, include) for include in written]
        return tuple([file.path for file in files if file is not None])

    def visible(self, path: str) -> frozenset[str]:
        """The files that one is known to include, however indirectly."""
        levels = self.remember(self._levels, path)
        return levels[-1] if levels else frozenset()

    def _levels(self, path: str) -> list[frozenset[str]]:
        """The files that one include leads to, then up to two, and so on."""
        levels = [frozenset({path, *self.includes(path)})]
        known = frozenset({path})
        while len(levels) < MAX_INCLUDE_DEPTH and len(known) < len(levels[-1]) <= MAX_EXPANDED_HEADERS:
            added, known = levels[-1] - known, levels[-1]
            levels.append(known.union(*map(self.includes, added)))
        return levels

    def all_visible(self, path: str) -> frozenset[str]:
        """Everything that a source file includes, or nothing where that is not known. A header may rely on others."""
        visible = self.visible(path) if keys.is_source(path) else frozenset()
        return visible if len(visible) <= MAX_EXPANDED_HEADERS else frozenset()

    def seen_from(self, path: str, entries: Sequence[Entry]) -> list[Entry]:
        """The entries that the fewest includes lead to."""
        paths = {entry.path for entry in entries}
        if path in paths:
            return [entry for entry in entries if entry.path == path]
        for visible in self.remember(self._levels, path) or ():
            if not paths.isdisjoint(visible):
                return [entry for entry in entries if entry.path in visible]
        return []

    def is_near(self, path: str) -> bool:
        return _nearness(path.split("/")[:-1], self.path.split("/")[:-1])[0]

    def closest(self, entries: Sequence[Entry]) -> Sequence[Entry]:
        """The entries of the current file, else of what it includes, else of the nearest folder."""
        if entries[0].path == entries[-1].path:
            return entries
        if found := self.seen_from(self.path, entries):
            return found
        folders = self.path.split("/")[:-1]
        ranks = [_nearness(entry.path.split("/")[:-1], folders) for entry in entries]
        best = max(ranks)
        return [entry for entry, rank in zip(entries, ranks, strict=True) if rank == best]


def shared_depth(first: Sequence[str], second: Sequence[str]) -> int:
    depth = 0
    while depth < len(first) and depth < len(second) and first[depth] == second[depth]:
        depth += 1
    return depth


def _nearness(folders: Sequence[str], own: Sequence[str]) -> tuple[bool, int]:
    """A folder around the file, or an include folder beside one, is nearer than any sibling."""
    shared = shared_depth(folders, own)
    return shared == len(folders) or folders[shared] in INCLUDE_FOLDERS, shared
