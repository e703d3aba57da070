"""The texts that the files had when the daemon first read them.

They are the baseline of a shell command's edit, which names no file beforehand, and of `check --new` outside git.
"""

import time
import zlib
from collections.abc import Iterable, Mapping

from bearings.diagnostics import source
from bearings.diagnostics.source import NoText, Text
from bearings.workspace.model import is_within

MAX_CHARACTERS = 50_000_000  # About 12 MB once compressed, and more than most workspaces have.


class Originals:
    """One thread fills it, and others read it."""

    def __init__(self) -> None:
        self._began_ns = time.time_ns()
        self._listed: frozenset[str] = frozenset()
        self._roots: list[str] = []
        self._packed: dict[str, bytes] = {}
        self._room = MAX_CHARACTERS

    def begin(self, files: Iterable[str], roots: list[str]) -> None:
        """`files` are all that the roots have held so far."""
        self._listed = frozenset(files)
        self._roots = roots

    def keep(self, texts: Mapping[str, str]) -> None:
        for path, text in texts.items():
            if len(text) <= self._room:
                self._room -= len(text)
                self._packed[path] = zlib.compress(text.encode(), 1)

    def take(self, path: str) -> Text:
        """For a file's first change, as the index reports it."""
        if packed := self._packed.pop(path, None):
            return zlib.decompress(packed).decode()
        is_new = any(is_within(path, root) for root in self._roots) and path not in self._listed
        # An older file has only stopped being ignored.
        return NoText.ABSENT if is_new and source.may_have_changed_since(path, self._began_ns) else NoText.UNKNOWN
