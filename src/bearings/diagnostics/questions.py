"""What is broken now, and what is at a place. Work that outlasts a question's wait goes on, for the next one."""

import concurrent.futures
import contextlib
import os
import re
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import NamedTuple

from bearings.diagnostics import source
from bearings.diagnostics.failures import CannotCheckError
from bearings.diagnostics.guide import GraphView
from bearings.diagnostics.pool import Pool
from bearings.diagnostics.records import SEVERITIES, Diagnostic, Hover, Position, Report, Unchecked
from bearings.diagnostics.session import Outcome, Result, Session
from bearings.diagnostics.worker import BACKGROUND, QUESTION
from bearings.errors import InputError, NotReadyError
from bearings.workspace.model import is_within

MAX_DEPENDENTS = 200  # Of the files changed so far. Past this, `all` is the better question.
MAX_LISTED_UNCHECKED = 200
PROGRESS_SECONDS = 0.25
UNCLAIMED_SECONDS = 120  # How long work and results wait for their asker's return: a few of an agent's turns.

Progress = Callable[[dict[str, object]], None]


class Ask(NamedTuple):
    """How a question is to be answered."""

    severity: str
    """The mildest to list."""
    deadline: float
    """By `time.monotonic`."""
    progress: Progress
    max_diagnostics: int

    @property
    def seconds_left(self) -> float:
        return max(self.deadline - time.monotonic(), 0)


class Questions:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._lock = threading.Lock()
        self._unanswered: dict[str, tuple[Session, Future[Outcome]]] = {}
        self._asking = 0
        self._giving_up: threading.Timer | None = None

    def files(self, named: list[str], ask: Ask) -> Report:
        """A folder stands for the source files in it."""
        paths = [self._pool.resolve(each) for each in named]
        files = [path for path in paths if not os.path.isdir(path)]
        for path in files:
            self._pool.require_language(path)
        self._pool.see(files)
        if folders := [path for path in paths if os.path.isdir(path)]:
            sources = self._pool.guide.graph(ask.seconds_left).source_files()
            files += [path for path in sources if any(is_within(path, folder) for folder in folders)]
        notes = [] if files else ["There is no source file there."]
        return self._report(files, ask, notes, afresh=not folders)

    def seen(self, ask: Ask) -> Report:
        files = self._pool.seen()
        return self._report(files, ask, [] if files else ["No file has been seen yet. Name one."])

    def changed(self, ask: Ask) -> Report:
        """The files seen or changed since the daemon started, and those that depend on the changed ones."""
        self._pool.catch_up()
        changed = [path for path in self._pool.journal.since(0) if not self._pool.is_by_product(path)]
        files = self._pool.checkable([*filter(os.path.isfile, changed), *self._pool.seen()])
        try:
            graph = self._pool.guide.graph(ask.seconds_left / 2)
        except NotReadyError as error:
            notes = [f"The files that depend on the changed ones were not checked: {error}"]
            return self._report(files, ask, notes, incomplete="checking")
        listed = set(files)
        dependents = [path for path in self._pool.dependents(graph, changed) if path not in listed]
        files += dependents[:MAX_DEPENDENTS]
        notes = [] if files else ["No file has been seen or changed since Bearings started. Check all files instead."]
        cut = dict.fromkeys(dependents[MAX_DEPENDENTS:], f"only the first {MAX_DEPENDENTS} dependents are checked")
        return self._report(files, ask, notes, graph=graph, skipped=cut)

    def everything(self, ask: Ask) -> Report:
        graph = self._pool.guide.graph(ask.seconds_left)
        files = [*self._pool.seen(), *graph.source_files()]
        notes = [] if files else ["The workspace has no source file."]
        if others := [each.name for each in self._pool.settings().languages if not each.in_graph]:
            notes.append(f"Of {', '.join(others)}, only the files seen so far were checked.")
        return self._report(files, ask, notes, graph=graph)

    def hover(self, named: str, line: int, column: int | None, symbol: str | None, ask: Ask) -> Hover:
        path = self._pool.resolve(named)
        self._pool.require_language(path)
        self._pool.catch_up()
        try:
            text = source.read(path)
        except CannotCheckError as error:
            raise InputError(f"{named}: {error}") from error
        position = Position(line, _column(_line_of(text, line, named), line, column, symbol))
        (session,) = self._pool.by_session([path])
        self._pool.see([path])
        found = reason = None
        try:
            found = session.hover(path, text, position).result(ask.seconds_left) or None
            status = "found" if found else "nothing"
        except TimeoutError:
            status, reason = "checking", session.activity()
        except CannotCheckError as error:
            status, reason = "could_not_check", str(error)
        return Hover(status=status, path=path, position=position, text=found, reason=reason)

    def _report(
        self,
        files: list[str],
        ask: Ask,
        notes: list[str],
        *,
        afresh: bool = False,
        graph: GraphView | None = None,
        skipped: dict[str, str] | None = None,
        incomplete: str | None = None,
    ) -> Report:
        with self._wanted():
            results, pending = self._gather(self._pool.checkable(files), ask, afresh)
        failed = {path: result.found for path, result in results.items() if isinstance(result.found, str)}
        unchecked = [Unchecked(path=path, status="checking", reason=reason) for path, reason in pending.items()]
        for path, reason in (failed | (skipped or {})).items():
            unchecked.append(Unchecked(path=path, status="could_not_check", reason=reason))
        found = [
            each
            for result in results.values()
            if not isinstance(result.found, str)
            for each in result.found.diagnostics
        ]
        counts = Counter(each.severity for each in found)
        listed = in_order(at_least(ask.severity, found))
        out_of_scope = None
        if graph:
            out_of_scope = len(set(graph.source_files()).difference(results, (each.path for each in unchecked)))
        status = "errors" if counts["error"] else unchecked[0].status if unchecked else incomplete
        return Report(
            status=status or ("clean" if results else "could_not_check"),
            counts={severity: counts[severity] for severity in SEVERITIES},
            diagnostics=listed[: ask.max_diagnostics],
            total_diagnostics=len(listed),
            files_checked=len(results) - len(failed),
            unchecked=unchecked[:MAX_LISTED_UNCHECKED],
            total_unchecked=len(unchecked),
            files_out_of_scope=out_of_scope,
            notes=list(dict.fromkeys([*notes, *(note for result in results.values() for note in result.notes)])),
        )

    @contextlib.contextmanager
    def _wanted(self) -> Iterator[None]:
        """Checks go on only while somebody asks or may return: an abandoned `all` could take the machine for hours."""
        with self._lock:
            self._asking += 1
        try:
            yield
        finally:
            with self._lock:
                self._asking -= 1
                if self._giving_up:
                    self._giving_up.cancel()
                if self._unanswered:
                    self._giving_up = threading.Timer(UNCLAIMED_SECONDS, self._give_up)
                    self._giving_up.daemon = True
                    self._giving_up.start()

    def _give_up(self) -> None:
        with self._lock:
            if not self._asking:
                self._unanswered = {path: job for path, job in self._unanswered.items() if not job[1].cancel()}

    def _gather(self, paths: list[str], ask: Ask, afresh: bool) -> tuple[dict[str, Result], dict[str, str]]:
        """The results that match the disk now, and for the other files, what they wait for."""
        self._pool.catch_up()
        jobs = self._jobs(paths, afresh)
        while True:
            self._wait(jobs, ask)
            self._pool.journal.catch_up()
            results = _current_results(jobs)
            stale = [path for path, (_, future) in jobs.items() if future.done() and path not in results]
            with self._lock:
                for path in (*results, *stale):
                    self._unanswered.pop(path, None)
            if not stale or not ask.seconds_left:
                return results, {path: session.activity() for path, (session, _) in jobs.items() if path not in results}
            jobs = {path: job for path, job in jobs.items() if path in results or not job[1].done()}
            jobs |= self._jobs(stale, afresh)

    def _jobs(self, paths: list[str], afresh: bool) -> dict[str, tuple[Session, Future[Outcome]]]:
        """Join the checks that earlier questions left running, or a slow file would never get an answer."""
        with self._lock:
            jobs = {path: self._unanswered[path] for path in paths if path in self._unanswered}
            worth = {future: _is_worth_joining(future, afresh) for future in {job[1] for job in jobs.values()}}
            jobs = {path: job for path, job in jobs.items() if worth[job[1]]}
            for session, batch in self._pool.batches(path for path in paths if path not in jobs):
                future = session.check(batch, afresh=afresh, priority=QUESTION if afresh else BACKGROUND)
                jobs |= dict.fromkeys(batch, (session, future))
            self._unanswered |= jobs
        return jobs

    @staticmethod
    def _wait(jobs: dict[str, tuple[Session, Future[Outcome]]], ask: Ask) -> None:
        sizes = Counter(future for _, future in jobs.values())
        waiting = set(sizes)
        while waiting := concurrent.futures.wait(waiting, min(ask.seconds_left, PROGRESS_SECONDS)).not_done:
            if not ask.seconds_left:
                return
            done = len(jobs) - sum(sizes[future] for future in waiting)
            ask.progress({"phase": "checking", "done": done, "total": len(jobs)})


def at_least(severity: str, found: Iterable[Diagnostic]) -> list[Diagnostic]:
    wanted = SEVERITIES[: SEVERITIES.index(severity) + 1]
    return [each for each in found if each.severity in wanted]


def in_order(found: list[Diagnostic]) -> list[Diagnostic]:
    """The gravest first, so that a cut loses the least."""
    return sorted(found, key=lambda each: (SEVERITIES.index(each.severity), each.path, each.range))


def _is_worth_joining(future: Future[Outcome], afresh: bool) -> bool:
    if not future.done():
        return future.running() or not afresh  # A named file does not queue behind the whole workspace.
    return time.monotonic() - future.result().finished < UNCLAIMED_SECONDS


def _current_results(jobs: dict[str, tuple[Session, Future[Outcome]]]) -> dict[str, Result]:
    results = {}
    current: dict[tuple[Session, int], bool] = {}
    for path, (session, future) in jobs.items():
        if future.done():
            result = future.result().results[path]
            if (key := (session, result.generation)) not in current:
                current[key] = session.is_current(result.generation)
            if current[key]:
                results[path] = result
    return results


def _line_of(text: str, number: int, named: str) -> str:
    lines = text.removesuffix("\n").split("\n")
    if not 1 <= number <= len(lines):
        raise InputError(f"{named} has lines 1 to {len(lines)}, not {number}")
    return lines[number - 1]


def _column(text: str, number: int, column: int | None, symbol: str | None) -> int:
    """A name wins over a column, which then only chooses among its occurrences."""
    shown = f"line {number}, which is: {text.strip():.200}"
    if symbol is None:
        if column is None:
            raise InputError("give a column, or a symbol's name as it is written on that line")
        if not 1 <= column <= len(text):
            raise InputError(f"there is no column {column}, only 1 to {len(text)}, on {shown}")
        return column
    written = symbol.strip().removesuffix("()")
    last = re.split(r"\.|::|->", written)[-1]
    code = re.sub(r"""(?<!\w)(["'])(?:(?!\1)[^{\\])*\1""", lambda quoted: " " * len(quoted[0]), text)
    for name, searched in ((written, code), (last, code), (last, text)):
        places = re.finditer(rf"(?<![\w$]){re.escape(name)}(?![\w$])", searched) if last else ()
        if columns := [found.end() - len(last) + 1 for found in places]:
            return min(columns, key=lambda each: abs(each - (column or 0)))
    raise InputError(f"{symbol!r:.100} is not on {shown}")
