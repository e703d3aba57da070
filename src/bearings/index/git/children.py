"""Finds the repositories inside ignored folders, which are often a project's other parts."""

from __future__ import annotations

import os
import time
from collections import deque
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import islice

from bearings.index.git.repository import is_linked_worktree

MAX_DEPTH = 2  # Reaches `checkouts/owner/name` under a rule for `checkouts`.
MAX_FOLDERS = 300  # About 3 ms.
MAX_ENTRIES = 200  # Of one folder.
MAX_POLLED = 16  # Ignored folders have no watch. The shallowest are looked at before each answer,
KEPT_SECONDS = 10.0  # and all of them this often.

_NOT_ENTERED = ("node_modules", "__pycache__", "_deps", "site-packages")  # Their repositories are other people's.
_MARKERS = ("pyvenv.cfg", "CACHEDIR.TAG", "conda-meta", "CMakeCache.txt")


class IgnoredRepositories:
    def __init__(self) -> None:
        self._folders: list[str] = []
        self._found: list[str] = []
        self._stamps: object = None
        self._looked_at = 0.0

    def look_in(self, ignored_folders: Iterable[str]) -> None:
        folders = [folder for folder in ignored_folders if not folder.endswith(_NOT_ENTERED)]
        folders.sort(key=lambda folder: (folder.count(os.sep), folder))
        if folders != self._folders:
            self._folders, self._stamps = folders, None

    def find(self, roots: Collection[str]) -> list[str]:
        """Those that are not roots themselves."""
        stamps = [_modified(folder) for folder in self._folders[:MAX_POLLED]]
        if stamps != self._stamps or time.monotonic() > self._looked_at + KEPT_SECONDS:
            self._stamps, self._looked_at = stamps, time.monotonic()
            self._found = _search(self._folders)
        return [folder for folder in self._found if folder not in roots]


def _search(folders: list[str]) -> list[str]:
    found = []
    waiting = deque((folder, 0) for folder in folders[:MAX_FOLDERS])
    for _ in range(MAX_FOLDERS):
        if not waiting:
            break
        folder, depth = waiting.popleft()
        if os.path.lexists(os.path.join(folder, ".git")):
            if not is_linked_worktree(folder):
                found.append(folder)
        elif depth < MAX_DEPTH:
            waiting.extend((inner, depth + 1) for inner in _folders_in(folder))
    return sorted(found)


def _folders_in(folder: str) -> list[str]:
    with suppress(OSError), os.scandir(folder) as listing:
        entries = list(islice(listing, MAX_ENTRIES))
        if not any(entry.name in _MARKERS for entry in entries):
            inner = [entry for entry in entries if entry.is_dir(follow_symlinks=False)]
            return sorted(entry.path for entry in inner if entry.name not in _NOT_ENTERED)
    return []


def _modified(folder: str) -> tuple[int, int] | None:
    try:
        status = os.stat(folder)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_nlink
