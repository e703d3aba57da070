"""The checks that one conversation's edits still call for: those under way, and a backlog that a thread works off."""

import concurrent.futures
import itertools
import os
import threading
import time
from collections.abc import Iterable
from concurrent.futures import Future
from typing import NamedTuple

from bearings.diagnostics.authorship import Author
from bearings.diagnostics.compare import Snapshot
from bearings.diagnostics.ledger import Ledger
from bearings.diagnostics.pool import Pool
from bearings.diagnostics.session import Edit, Outcome, Session
from bearings.diagnostics.source import Text

QUIET_SECONDS = 0.5  # Before the backlog is taken up: edits come in bursts, and each would wait behind it.
BACKLOG_BATCH = 8  # The next edit's check waits for one batch at most.


class Job(NamedTuple):
    session: Session
    paths: list[str]
    future: Future[Outcome]
    generation: int
    """The conversation knew of all changes up to this one."""
    with_baseline: frozenset[str]
    is_backlog: bool = False
    is_repeat: bool = False
    """Whether it stands in for a result that expired."""

    @property
    def is_current(self) -> bool:
        return self.session.is_current(min(result.generation for result in self.future.result().results.values()))


class Checks:
    """`lock` guards all of it, and the ledger."""

    def __init__(self, pool: Pool, author: Author, ledger: Ledger) -> None:
        self.lock = threading.Lock()
        self.earlier: dict[str, Text] = {}
        """The texts before the edits whose checks have not all been told."""
        self.jobs: list[Job] = []
        self.backlog: dict[str, None] = {}
        self._pool = pool
        self._author = author
        self._ledger = ledger
        self._follower: threading.Thread | None = None
        self._quiet_from = 0.0

    @property
    def running(self) -> list[Job]:
        return [job for job in self.jobs if not job.future.done()]

    def submit(self, paths: Iterable[str], *, is_backlog: bool = False, is_repeat: bool = False) -> None:
        queued = {path for job in self.running if not job.future.running() for path in job.paths}
        wanted = [path for path in paths if path not in queued and os.path.isfile(path)]
        for session, batch in self._pool.batches(wanted):
            self._borrow_baselines(session, batch)
            generation = self._author.generation
            edit = Edit(generation, self._author.untaken() | self.earlier, frozenset(self._ledger.baselines))
            future = session.check_edit(batch, edit, in_background=is_backlog, afresh=is_repeat)
            self.jobs.append(Job(session, batch, future, generation, edit.with_baseline, is_backlog, is_repeat))
            for path in batch:
                self.backlog.pop(path, None)

    def postpone(self, paths: Iterable[str]) -> None:
        """Put files at the head of the backlog."""
        self.backlog = dict.fromkeys(paths) | self.backlog
        self._quiet_from = time.monotonic() + QUIET_SECONDS
        if self.backlog and not self._follower:
            self._follower = threading.Thread(target=self._follow, name="backlog", daemon=True)
            self._follower.start()

    def withdraw(self) -> list[str]:
        """Make way for a new edit, and give the files of the checks that a delta has promised but not begun."""
        promised: list[str] = []
        for job in self.running:
            if job.future.cancel():
                self.jobs.remove(job)
                if job.is_backlog:
                    self.postpone(job.paths)
                else:
                    promised += job.paths
        return promised

    def submit_next_batch(self) -> None:
        batch = list(itertools.islice(self.backlog, BACKLOG_BATCH))
        for path in batch:
            del self.backlog[path]
        self.submit(batch, is_backlog=True)

    def wait(self, deadline: float, *, for_backlog: bool) -> None:
        futures = [job.future for job in self.jobs if for_backlog or not job.is_backlog]
        concurrent.futures.wait(futures, max(deadline - time.monotonic(), 0))

    def _follow(self) -> None:
        while True:
            time.sleep(max(self._quiet_from - time.monotonic(), 0))
            with self.lock:
                if not self.backlog or self._pool.is_closed:
                    self._follower = None
                    return
                if not self.running and time.monotonic() >= self._quiet_from:
                    try:
                        self.submit_next_batch()
                    except BaseException:
                        self._follower = None
                        raise
                futures = [job.future for job in self.running]
            concurrent.futures.wait(futures, QUIET_SECONDS)

    def _borrow_baselines(self, session: Session, paths: list[str]) -> None:
        """Take the results that anybody got from the disk as it was just before these edits."""
        earlier = session.own(self.earlier)
        for path in paths:
            result = None if path in self._ledger.baselines else session.results.get(path)
            if result and isinstance(result.found, Snapshot) and session.changes_since(result.generation) == earlier:
                self._ledger.baselines[path] = result.found
