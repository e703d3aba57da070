"""A linker's access to the shared table, and the record of which keys each file's edges depend on."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Protocol, TypeVar, TypeVarTuple

from bearings.facts.hashing import key_hash
from bearings.languages.old.facts import Entry

ROOTS_DEPENDENCY = 0
"""Stands among the keys of a file whose edges depend on the list of roots."""
KEY_MASK = 2**32 - 1  # Half a hash will do, since a collision only relinks a file needlessly.
FEW_KEYS = 6  # Not worth searching for repeats.
KEYS_PER_ITEM = 60  # So many recorded keys take the memory of one cached result.

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")
Memory = dict[Hashable, list[Any]]


class Table(Protocol):
    def find(self, hashed: int, key: str) -> tuple[Entry, ...]: ...


class Lookups:
    """Whatever a linker learns about other files must come through `lookup`, and be cached only by `remember`.

    That is what makes an incremental update equal a fresh build.
    """

    def __init__(self, table: Table, seed: int, roots: Sequence[str]) -> None:
        self._table = table
        self._seed = seed
        self._roots = roots
        self._found: dict[str, tuple[tuple[Entry, ...], int]] = {}
        self._memory: dict[Hashable, Memory] = defaultdict(dict)
        """Each result, and the keys that it rests on; None for those if it is unfinished or met a cycle."""
        self._for_this_file: list[tuple[Memory, Hashable]] = []
        self._cycles = 0
        self._keys_held = 0
        self._used: list[int] = []
        """With repeats, which cost less than keeping a set."""

    def lookup(self, key: str) -> tuple[Entry, ...]:
        """The entries under a key, in the order of their paths, then as they were published."""
        found = self._found.get(key)
        if found is None:
            hashed = key_hash(self._seed, key)
            found = self._found[key] = self._table.find(hashed, key), hashed & KEY_MASK
        self._used.append(found[1])
        return found[0]

    def remember(self, compute: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result | None:
        """Call a method once for these arguments, on which alone it must depend. A cycle gives None."""
        memory = self._memory[compute]
        known = memory.get(arguments)
        if known is not None:
            if known[1] is None:
                self._cycles += 1
            else:
                self._used += known[1]
            return known[0]  # type: ignore[no-any-return]
        outer, cycles = self._used, self._cycles
        used = self._used = []
        known = memory[arguments] = [None, None]
        try:
            result = known[0] = compute(*arguments)
            if cycles == self._cycles:
                used = known[1] = list(set(used)) if len(used) > FEW_KEYS else used
                self._keys_held += len(used)
            return result
        finally:
            outer += used
            self._used = outer
            if known[1] is None:
                # Where a cycle was cut depends on where it was entered, so this must not reach another file.
                self._for_this_file.append((memory, arguments))

    def roots(self) -> list[str]:
        """The prefix of the paths in each root: empty for the main one, else ending in a slash."""
        self._used.append(ROOTS_DEPENDENCY)
        return ["", *(root.removeprefix(self._roots[0] + "/") + "/" for root in self._roots[1:])]

    def join(self, folder: str, relative: str) -> str:
        """The path that `relative` leads to from a folder, also where it crosses into another root."""
        path = posixpath.normpath(posixpath.join(folder, relative))
        if path.startswith(("..", "/")):
            self._used.append(ROOTS_DEPENDENCY)
            main = self._roots[0]
            path = posixpath.normpath(posixpath.join(main, path))
            return "" if path == main else path.removeprefix(main + "/")
        return "" if path == "." else path

    def size(self) -> int:
        """How much is cached, so that the owner can have it forgotten."""
        return len(self._found) + sum(map(len, self._memory.values())) + self._keys_held // KEYS_PER_ITEM

    def forget(self) -> None:
        self._found, self._memory, self._for_this_file, self._keys_held = {}, defaultdict(dict), [], 0

    def _begin_file(self) -> list[int]:
        while self._for_this_file:
            memory, arguments = self._for_this_file.pop()
            del memory[arguments]
        self._used = []
        return self._used
