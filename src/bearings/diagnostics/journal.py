"""One numbered history of the disk for all servers and conversations: which files changed, and what they held before.

The number of changes so far is the *generation*.
"""

import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Collection
from typing import NamedTuple

from bearings.diagnostics import source
from bearings.diagnostics.failures import CannotCheckError
from bearings.diagnostics.source import NoText, Stamp, Text

MAX_TEXTS = 400  # Each costs a `stat` on every hook call, and this many take under a millisecond.
MAX_CHARACTERS = 50_000_000  # Of the current texts, and again of the earlier ones and of the first ones.
MAX_EARLIER_TEXTS = 1_000
MAX_READ_AT_ONCE = 100  # More than an edit changes. A branch switch is not worth reading.


class _Known(NamedTuple):
    text: Text
    stamp: Stamp | None
    trusted: bool


class _Change(NamedTuple):
    generation: int
    path: str
    before: Text


class Journal:
    def __init__(self, changes_since: Callable[[int], tuple[int, list[str]]], original: Callable[[str], Text]) -> None:
        """`original` gives the text before a file's first change, for a file that was not read here in time."""
        self.generation = 0
        self._original = original
        self._first_texts: dict[str, Text] = {}
        self._first_size = 0
        self._changes_since = changes_since
        self._cursor = 0
        self._lock = threading.RLock()
        self._catching_up = threading.Lock()
        self._known: OrderedDict[str, _Known] = OrderedDict()
        self._known_size = 0
        self._first_read_late: set[str] = set()
        self._last_change: dict[str, int] = {}
        self._changes: deque[_Change] = deque()
        self._changes_size = 0

    def catch_up(self, also: Collection[str] = ()) -> int:
        """Record what has changed on disk, and give the generation. The files in `also` are known to have changed."""
        with self._catching_up:
            with self._lock:
                read_late, self._first_read_late = self._first_read_late, set()
            self._cursor, reported = self._changes_since(self._cursor)
            with self._lock:
                # The index does not watch ignored files, nor languages that users have added.
                touched = [
                    path
                    for path, known in self._known.items()
                    if not known.trusted or source.stamp(path) != known.stamp
                ]
                # A file that was first read after its change shows no difference, but has changed all the same.
                surely = (read_late | self._first_read_late).intersection(reported)
                originals = {path: self._original(path) for path in reported if path not in self._last_change}
                for count, path in enumerate(dict.fromkeys([*also, *touched, *reported])):
                    original = originals.get(path, NoText.UNKNOWN)
                    self._compare(path, path in surely, original, worth_reading=count < MAX_READ_AT_ONCE)
                return self.generation

    def text(self, path: str) -> Text:
        """A file's text as of the last catch-up. From now on the file is watched."""
        with self._lock:
            if path in self._known:
                self._known.move_to_end(path)
                return self._known[path].text
            self._first_read_late.add(path)
            return self._read(path)

    def since(self, generation: int) -> dict[str, Text]:
        """The files changed after a generation, the latest first, each with its text at that generation."""
        with self._lock:
            changed: dict[str, Text] = {}
            for path, last in reversed(self._last_change.items()):
                if last <= generation:
                    break
                changed[path] = NoText.UNKNOWN
            if changed and self._changes and self._changes[0].generation <= generation + 1:
                for change in reversed(self._changes):
                    if change.generation <= generation:
                        break
                    changed[change.path] = change.before
            return changed

    def first_texts(self) -> dict[str, Text]:
        """The files that have changed since the start, the latest first, each with its text before that."""
        with self._lock:
            return {path: self._first_texts.get(path, NoText.UNKNOWN) for path in reversed(self._last_change)}

    def last_change(self, path: str) -> int:
        return self._last_change.get(path, 0)

    def before_last_change(self, path: str) -> Text:
        with self._lock:
            return next((change.before for change in reversed(self._changes) if change.path == path), NoText.UNKNOWN)

    def _compare(self, path: str, surely_changed: bool, original: Text, *, worth_reading: bool) -> None:
        known = self._known.get(path)
        now = self._read(path) if known or worth_reading else NoText.UNKNOWN
        if known and known.text != now:
            self._record(path, known.text)
        elif not known or surely_changed or (now is NoText.UNKNOWN and known.stamp != source.stamp(path)):
            self._record(path, original)

    def _record(self, path: str, before: Text) -> None:
        self.generation += 1
        if self._last_change.pop(path, None) is None and self._first_size + _size(before) <= MAX_CHARACTERS:
            self._first_texts[path] = before
            self._first_size += _size(before)
        self._last_change[path] = self.generation
        self._changes.append(_Change(self.generation, path, before))
        self._changes_size += _size(before)
        while len(self._changes) > MAX_EARLIER_TEXTS or self._changes_size > MAX_CHARACTERS:
            self._changes_size -= _size(self._changes.popleft().before)

    def _read(self, path: str) -> Text:
        stamp = source.stamp(path)
        settled = source.is_settled(stamp)
        text: Text
        try:
            text = source.read(path) if stamp else NoText.ABSENT
        except CannotCheckError:
            text = NoText.UNKNOWN
        if earlier := self._known.pop(path, None):
            self._known_size -= _size(earlier.text)
        self._known[path] = _Known(text, stamp, trusted=settled)
        self._known_size += _size(text)
        while len(self._known) > MAX_TEXTS or self._known_size > MAX_CHARACTERS:
            self._known_size -= _size(self._known.popitem(last=False)[1].text)
        return text


def _size(text: Text) -> int:
    return len(text) if isinstance(text, str) else 0
