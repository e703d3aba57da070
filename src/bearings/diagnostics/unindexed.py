"""Finds changes in the places that the index leaves out: servers import generated code, though git ignores it."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

from bearings.diagnostics import source
from bearings.diagnostics.source import Stamp

MAX_LOOKS = 3_000  # Some 6 ms on every edit. The shallowest places come first.

# Installed packages are watched by their folder's stamp instead, and caches hold nothing that is imported.
_NOT_ENTERED = ("node_modules", "__pycache__", "CMakeFiles", ".git", ".hg", ".svn", ".jj")
_MARKS = frozenset(("pyvenv.cfg", "CACHEDIR.TAG", "conda-meta"))


class _Listing(NamedTuple):
    stamp: Stamp | None
    entries: list[tuple[str, bool]]
    """Each source file or folder, and whether it is a folder."""


class Unindexed:
    def __init__(self) -> None:
        self._files: dict[str, Stamp | None] = {}
        self.found: set[str] = set()
        """Every file that has been found, deleted since or not."""
        self._listings: dict[str, _Listing] = {}
        self._is_first = True
        self._lock = threading.Lock()

    def changes(self, places: Iterable[str], is_source: Callable[[str], object]) -> list[str]:
        """The source files in some places that were created, changed or deleted since the last call."""
        with self._lock:
            files: dict[str, Stamp | None] = {}
            listings: dict[str, _Listing] = {}
            waiting = deque(
                (path, os.path.isdir(path)) for path in sorted(places)[:MAX_LOOKS] if not path.endswith(_NOT_ENTERED)
            )
            while waiting and len(files) + len(listings) < MAX_LOOKS:
                path, is_folder = waiting.popleft()
                if is_folder:
                    listings[path] = self._list(path, is_source)
                    waiting += listings[path].entries
                elif is_source(path):
                    files[path] = source.stamp(path)
            changed = [path for path, stamp in files.items() if stamp != self._files.get(path)]
            changed += [path for path in self._files.keys() - files.keys() if not os.path.exists(path)]
            self.found.update(files)
            is_first, self._is_first, self._files, self._listings = self._is_first, False, files, listings
            return [] if is_first else changed

    def _list(self, folder: str, is_source: Callable[[str], object]) -> _Listing:
        stamp = source.stamp(folder)
        if (known := self._listings.get(folder)) and known.stamp == stamp:
            return known
        trusted = stamp if source.is_settled(stamp) else None
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in listing}
        except OSError:
            return _Listing(None, [])
        if not _MARKS.isdisjoint(entries):
            return _Listing(trusted, [])
        return _Listing(
            trusted,
            [
                (os.path.join(folder, name), is_folder)
                for name, is_folder in sorted(entries.items())
                if (name not in _NOT_ENTERED if is_folder else is_source(name))
            ],
        )
