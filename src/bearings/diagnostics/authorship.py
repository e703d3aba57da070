"""Whose changes are whose. Hosts announce each tool call that may write, and a change belongs to the call it fell in.

A change that may be a conversation's own is told to it. Only one that surely is gets called "your edit".
"""

import os
import re
import threading
import time
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field

import psutil

from bearings.diagnostics.pool import Pool
from bearings.diagnostics.source import NoText, Text

MAX_CALLS = 500  # Of all conversations; an older call's changes have long been taken.
FILE_CALL_SECONDS = 120  # A file tool that has not written by then was refused.
SHELL_CALL_SECONDS = 660  # Hosts end a command after ten minutes.
BRIEF_SECONDS = 2.0  # A change during a command this short is its own, though a longer one runs beside it.
SAME_BATCH_SECONDS = 1.0  # Calls announced this close together came in one reply of the model.
BACKGROUND_SECONDS = 3_600  # How long a command that was sent to the background is expected to go on writing.

_OUR_PROCESS = re.compile(r"\bbearings(?: (?:hook|mcp)\b|\.\w)")


@dataclass(eq=False)
class Call:
    owner: "Author"
    files: dict[str, Text]
    """With their texts before it. A shell command names none."""
    first_generation: int
    processes: set[int] = field(default_factory=set)
    began: float = field(default_factory=time.monotonic)
    last_generation: int | None = None
    ended: float | None = None

    @property
    def is_open(self) -> bool:
        limit = FILE_CALL_SECONDS if self.files else SHELL_CALL_SECONDS
        return self.ended is None and time.monotonic() - self.began < limit

    @property
    def is_brief(self) -> bool:
        return (self.ended or time.monotonic()) - self.began < BRIEF_SECONDS

    def spans(self, generation: int) -> bool:
        if self.last_generation is None:
            return self.is_open and self.first_generation < generation
        return self.first_generation < generation <= self.last_generation


@dataclass
class Changes:
    own: dict[str, Text] = field(default_factory=dict)
    """Each with its text before, those that the host named first."""
    doubtful: set[str] = field(default_factory=set)
    """Those among `own` that somebody else may have made."""
    foreign: set[str] = field(default_factory=set)


class Calls:
    """The recent tool calls of all conversations."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.recent: deque[Call] = deque(maxlen=MAX_CALLS)


class Author:
    """One conversation as a writer. Threads may share it."""

    def __init__(self, pool: Pool, calls: Calls) -> None:
        self.generation = pool.journal.generation
        """All changes up to this one have been sorted."""
        self.background_until = 0.0
        """By `time.time`."""
        self._pool = pool
        self._journal = pool.journal
        self._calls = calls
        self._open: list[Call] = []
        self._left_running: list[psutil.Process] = []
        self._sorted = Changes()
        self._named_before: set[str] = set()

    @property
    def open_calls(self) -> list[Call]:
        return [call for call in self._open if call.is_open]

    def announce(self, files: dict[str, Text]) -> None:
        with self._calls.lock:
            if not self.open_calls:  # Generated code is no edit, but what it broke meanwhile is not this call's doing.
                self._sorted.foreign.update(filter(self._pool.is_by_product, self._journal.since(self.generation)))
            self.sort()
            self._begin(files, set() if files else set(psutil.pids()))

    def call_of(self, named: list[str]) -> Call:
        """The call that has just ended. One that was not announced may have begun at any time since the last."""
        with self._calls.lock:
            for call in reversed(self.open_calls):
                if (named and not call.files.keys().isdisjoint(named)) or not (named or call.files):
                    return call
            return self._begin(dict.fromkeys(named, NoText.UNKNOWN), set())

    def awaits_sibling(self, call: Call) -> bool:
        """Whether a file tool that was announced right after this one has yet to write."""
        for other in self.open_calls:
            known = {path: text for path, text in other.files.items() if text is not NoText.UNKNOWN}
            is_sibling = 0 < other.began - call.began < SAME_BATCH_SECONDS
            if is_sibling and known and all(self._journal.text(path) == text for path, text in known.items()):
                return True
        return False

    def end(self, calls: list[Call]) -> None:
        with self._calls.lock:
            self.sort()
            for call in calls:
                call.ended, call.last_generation = time.monotonic(), self.generation
                if call.processes:
                    self._left_running += self._started_in_roots(set(psutil.pids()) - call.processes)
                call.files, call.processes = dict.fromkeys(call.files, NoText.UNKNOWN), set()
            self._open = self.open_calls

    def claim(self, call: Call, named: list[str], original: Mapping[str, Text]) -> None:
        """Take the files that the host says were written, whatever the journal saw of it."""
        with self._calls.lock:
            call.files = dict.fromkeys(named, NoText.UNKNOWN) | call.files
            changed = self._journal.since(self.generation)
            self.sort()
            for path in named:
                before = self._sorted.own.get(path, NoText.UNKNOWN)
                if path in original and call.files[path] is NoText.UNKNOWN:
                    if path in changed and original[path] != before:
                        self._sorted.foreign.add(path)  # Somebody else changed it first.
                    before = original[path]
                elif before is NoText.UNKNOWN and path not in changed:
                    if path in self._named_before:
                        continue
                    before = self._journal.before_last_change(path)  # It changed before this conversation was known.
                    if call.files[path] is not NoText.UNKNOWN:
                        before = call.files[path]
                self._sorted.own[path] = before
                self._sorted.doubtful.discard(path)
            self._named_before.update(named)
            self._sorted.own = {
                path: self._sorted.own[path] for path in named if path in self._sorted.own
            } | self._sorted.own

    def adopt(self, own: Mapping[str, Text], doubtful: set[str]) -> None:
        """Take changes that were made before this daemon ran."""
        with self._calls.lock:
            self._sorted.own |= own
            self._sorted.doubtful |= doubtful

    def take(self) -> Changes:
        """The changes since the last call of this method, as far as the journal has caught up."""
        with self._calls.lock:
            self.sort()
            changes, self._sorted = self._sorted, Changes()
        for path, before in list(changes.own.items()):
            if before is not NoText.UNKNOWN and before == self._journal.text(path):
                del changes.own[path]
        return changes

    def untaken(self) -> dict[str, Text]:
        with self._calls.lock:
            return dict(self._sorted.own)

    def sort(self, *, in_doubt: bool = False) -> None:
        """`in_doubt` is for calls that never reported back, as when the user interrupted one and went on by hand."""
        with self._calls.lock:
            generation = self._journal.generation
            changed, self.generation = self._journal.since(self.generation), generation
            in_background = self._runs_in_background()
            for path, before in changed.items():
                announced = [call.files[path] for call in self.open_calls if path in call.files]
                if announced:
                    self._named_before.add(path)
                    self._sorted.own.setdefault(path, announced[0] if before is NoText.UNKNOWN else before)
                    continue
                if self._pool.is_by_product(path):
                    continue
                is_own = self._is_own(path, in_background)
                if is_own is False:
                    self._sorted.foreign.add(path)
                    continue
                self._sorted.own.setdefault(path, before)
                if in_doubt or not is_own:
                    self._sorted.doubtful.add(path)

    def _is_own(self, path: str, in_background: bool) -> bool | None:
        """For a file that none of its calls named. None if that cannot be told."""
        generation = self._journal.last_change(path)
        others = [call for call in self._calls.recent if call.owner is not self and call.spans(generation)]
        if any(path in call.files for call in others):
            return False
        rivals = [call for call in others if not call.files]
        commands = [call for call in self.open_calls if not call.files]
        if any(call.ended and call.is_brief and all(call.began > own.began for own in commands) for call in rivals):
            return False
        if commands:
            own = commands[-1]
            return True if all(own.is_brief and own.began > call.began for call in rivals) else None
        return None if in_background or (self.open_calls and not rivals) else False

    def _begin(self, files: dict[str, Text], processes: set[int]) -> Call:
        call = Call(self, files, self.generation, processes)
        self._open = [*self.open_calls, call]
        self._calls.recent.append(call)
        return call

    def _runs_in_background(self) -> bool:
        """It still holds for the first look after the last such process has ended."""
        had_any = bool(self._left_running)
        self._left_running = [process for process in self._left_running if process.is_running()]
        return had_any or time.time() < self.background_until

    def _started_in_roots(self, process_ids: set[int]) -> list[psutil.Process]:
        workspace = self._pool.guide.workspace()
        found = []
        for process_id in process_ids:
            try:
                process = psutil.Process(process_id)
                if not workspace.root_of(process.cwd()) or _OUR_PROCESS.search(" ".join(process.cmdline())):
                    continue
                if os.getpid() not in (parent.pid for parent in process.parents()):
                    found.append(process)
            except psutil.Error:
                continue
        return found
