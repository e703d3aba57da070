"""Marks the diagnostics that the uncommitted changes brought, by showing the servers the texts of the base."""

import concurrent.futures
import os
import threading
import time
from concurrent.futures import Future

from msgspec.structs import replace

from bearings.diagnostics.compare import Snapshot, judge
from bearings.diagnostics.pool import Pool
from bearings.diagnostics.records import Diagnostic, at_least
from bearings.diagnostics.session import Edit, Outcome, Session
from bearings.diagnostics.uncommitted import Base

_IMPORTED = (".py", ".ts", ".tsx", ".js", ".jsx", ".c", ".cc", ".cpp", ".h", ".hpp", ".go", ".rs")
BATCHES_AT_ONCE = 8  # Switching a server to the earlier texts and back costs it the analysis of their importers.


class Novelty:
    """Comparisons that outlast a question's wait go on, for the next one."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._lock = threading.Lock()
        self._state: object = None
        self._replays: dict[tuple[str, int], Future[Outcome]] = {}

    def marked(
        self, base: Base, results: dict[str, Snapshot], severity: str, deadline: float
    ) -> tuple[list[Diagnostic], set[str]]:
        """All the diagnostics, and the files that were not compared in time. Only what may be listed is compared."""
        wanted = [path for path, found in results.items() if at_least(severity, found.diagnostics)]
        groups = self._pool.by_session(wanted)
        untouched = {path for session, own in groups.items() if not session.own(base.texts) for path in own}
        replays = self._start(base, {session: own for session, own in groups.items() if session.own(base.texts)})
        concurrent.futures.wait(replays.values(), max(deadline - time.monotonic(), 0))

        undecided = {path for path, future in replays.items() if not future.done() or future.cancelled()}
        outcomes = {path: future.result() for path, future in replays.items() if path not in undecided}
        harmless = set() if undecided else _harmless_deletions(outcomes, results)
        marked: list[Diagnostic] = []
        for path, found in results.items():
            if path in untouched:
                marked += [replace(each, new=False) for each in found.diagnostics]
            elif outcome := outcomes.get(path):
                new, may_predate, _ = judge(outcome.before.get(path), found, set(outcome.not_undone) - harmless)
                marks = dict.fromkeys(may_predate) | dict.fromkeys(new, True)
                marked += [replace(each, new=marks.get(each, False)) for each in found.diagnostics]
            else:
                marked += found.diagnostics
        return marked, undecided

    def _start(self, base: Base, groups: dict[Session, list[str]]) -> dict[str, Future[Outcome]]:
        generation = self._pool.journal.generation
        with self._lock:
            if self._state != (base.trees, generation):
                for future in self._replays.values():
                    future.cancel()
                self._state, self._replays = (base.trees, generation), {}
            replays: dict[str, Future[Outcome]] = {}
            for session, own in groups.items():
                configuration = session.configurations
                # The changed files first, since they hold most of what is new.
                fresh = sorted(
                    (p for p in own if (p, configuration) not in self._replays), key=lambda p: p not in base.texts
                )
                size = session.language.batch * (1 if session.language.name == "cpp" else BATCHES_AT_ONCE)
                for start in range(0, len(fresh), size):
                    batch = fresh[start : start + size]
                    future = session.check_edit(batch, Edit(generation, base.texts, frozenset()), in_background=True)
                    self._replays |= {(path, configuration): future for path in batch}
                replays |= {path: self._replays[path, configuration] for path in own}
            return replays


def _harmless_deletions(outcomes: dict[str, Outcome], results: dict[str, Snapshot]) -> set[str]:
    """A deleted file can break others only while something imports it, or if it declared globals."""
    kept = {path for outcome in outcomes.values() for path in outcome.not_undone}
    deleted = {
        path for path in kept if path.endswith(_IMPORTED) and not path.endswith(".d.ts") and not os.path.exists(path)
    }
    is_missed = deleted and any(judge(found, found, deleted).new for found in results.values() if found.diagnostics)
    return set() if is_missed else deleted
