"""The delta: what a conversation's edits broke and fixed, each thing told once.

A file's *baseline* is the last result that the conversation was told of, or would have been had it asked. Where there
is none, the session works it out from the texts before the edit. Where those are unknown, errors *may predate* it.
"""

import concurrent.futures
import itertools
import os
import threading
import time
from collections import OrderedDict
from collections.abc import Mapping
from concurrent.futures import Future
from typing import NamedTuple

from bearings.diagnostics import settings
from bearings.diagnostics.compare import Snapshot, compare, not_replaced, without_echoes
from bearings.diagnostics.pool import Pool
from bearings.diagnostics.questions import at_least, in_order
from bearings.diagnostics.records import Delta, Diagnostic, Unchecked
from bearings.diagnostics.servers import UNRESOLVED_IMPORT
from bearings.diagnostics.session import Edit, Outcome, Session
from bearings.diagnostics.source import NoText, Text
from bearings.errors import BearingsError, NotReadyError

MAX_CONVERSATIONS = 64  # The least recently heard from is forgotten, and starts afresh if it returns.
MAX_BASELINES = 1_000
MAX_EDITED = 50  # Files checked after one command. More is a branch switch or a formatter run, not an edit.
ANNOUNCEMENT_SECONDS = 120  # Hosts end a tool call by then, so an edit that has not come was refused.


class Limits(NamedTuple):
    wait: float
    ttl: float
    max_diagnostics: int


class _Job(NamedTuple):
    session: Session
    paths: list[str]
    future: Future[Outcome]


class _News:
    def __init__(self) -> None:
        self.new: list[Diagnostic] = []
        self.may_predate: list[Diagnostic] = []
        self.fixed: list[Diagnostic] = []
        self.checked: list[str] = []
        self.unchecked: list[Unchecked] = []
        self.dependents_cut = 0
        self.cut_off: list[str] = []
        """Dependents of another project's files, whose server may not see those."""
        self.notes: list[str] = []
        self.caveats: list[str] = []
        """Notes that matter only beside a diagnostic."""


class Conversations:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._lock = threading.Lock()
        self._all: OrderedDict[str, Conversation] = OrderedDict()

    def get(self, name: str) -> "Conversation":
        with self._lock:
            if name not in self._all:
                self._all[name] = Conversation(self._pool)
                if len(self._all) > MAX_CONVERSATIONS:
                    self._all.popitem(last=False)
            self._all.move_to_end(name)
            return self._all[name]


class Conversation:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._journal = pool.journal
        self._lock = threading.Lock()
        self._is_new = True
        self._generation = pool.journal.generation
        self._announced: dict[str, Text] = {}
        self._announcements: list[float] = []
        self._baselines: dict[str, Snapshot] = {}
        self._broken: dict[str, int] = {}
        """For each file, how many of the errors that it was told of are still there."""
        self._masked: dict[str, Snapshot] = {}
        """For each broken file, the errors that went when it broke: the break may only be hiding them."""
        self._excuses: dict[str | Session, str] = {}
        """Why a file, or all of a server's, could not be checked. It is told again only after a success."""
        self._said: set[object] = set()
        # What is still owed: checks under way, edits whose dependents are not known yet, and the texts before both.
        self._jobs: list[_Job] = []
        self._unexpanded: list[str] = []
        self._earlier: dict[str, Text] = {}

    def before_edit(self, paths: list[str]) -> None:
        """Keep these files' texts. What has changed since the last delta was somebody else's doing."""
        paths = self._pool.checkable(paths)
        (self._pool if paths else self._journal).catch_up()
        texts = {path: self._journal.text(path) for path in paths}
        for session, own in self._pool.by_session(path for path in paths if isinstance(texts[path], str)).items():
            session.warm_up(own)
        # A delta for a parallel tool call may hold the lock for seconds, and the edit must not wait for that.
        if self._lock.acquire(blocking=False):
            try:
                self._absorb_foreign_changes()
            finally:
                self._lock.release()
        for path, text in texts.items():
            self._announced.setdefault(path, text)
        if paths or not self._is_new:
            self._announcements.append(time.monotonic())
        self._is_new = False

    def delta(self, named: list[str], original: Mapping[str, Text], limits: Limits) -> Delta:
        deadline = time.monotonic() + limits.wait
        expiry = time.monotonic() - limits.ttl  # What finishes during this call is not late.
        news = _News()
        if not self._lock.acquire(timeout=limits.wait):
            news.notes.append("An earlier edit is still being checked. Any new errors of this one will follow.")
        else:
            try:
                self._is_new = False
                del self._announcements[:1]
                self._gather(news, self._take_edits(named, original), deadline, expiry)
            finally:
                self._lock.release()
        new, may_predate = in_order(without_echoes(news.new)), in_order(without_echoes(news.may_predate))
        return Delta(
            new=new[: limits.max_diagnostics],
            total_new=len(new),
            may_predate=may_predate[: max(limits.max_diagnostics - len(new), 0)],
            total_may_predate=len(may_predate),
            fixed=len(without_echoes(news.fixed)),
            checked=list(dict.fromkeys(news.checked)),
            unchecked=news.unchecked,
            dependents_cut=news.dependents_cut,
            notes=list(dict.fromkeys([*news.notes, *(news.caveats if new or may_predate else ())])),
        )

    def _absorb_foreign_changes(self) -> None:
        now = time.monotonic()
        self._announcements = [when for when in self._announcements if now - when < ANNOUNCEMENT_SECONDS]
        if self._announcements:
            return  # They may come from a tool call of this conversation that is still running.
        self._announced.clear()
        generation = self._journal.generation
        changed, self._generation = self._journal.since(self._generation), generation
        chosen = self._pool.settings()
        affected = [each for each in chosen.languages if any(settings.concerns(each, path) for path in changed)]
        owed = {path for job in self._jobs for path in job.paths}
        for path in list(self._baselines) if affected else ():
            if chosen.language_of(path) in affected and path not in owed:
                del self._baselines[path]

    def _take_edits(self, named: list[str], original: Mapping[str, Text]) -> dict[str, Text]:
        """The files changed since the last call, those that the host names first, each with its text before."""
        named = self._pool.checkable([*named, *original])
        generation = self._journal.catch_up(also=[path for path in named if path not in self._announced])
        changed, self._generation = self._journal.since(self._generation), generation
        edits: dict[str, Text] = {}
        for path in dict.fromkeys([*named, *itertools.filterfalse(self._pool.is_by_product, changed)]):
            before = changed.get(path, NoText.UNKNOWN)
            announced = self._announced.pop(path, NoText.UNKNOWN)
            if path in original and announced is NoText.UNKNOWN:
                if original[path] != before and path in changed and path not in self._earlier:
                    self._baselines.pop(path, None)  # Somebody else changed it first.
                before = original[path]
            elif before is NoText.UNKNOWN:
                before = announced
            if before is NoText.UNKNOWN and path not in changed:
                if path in self._baselines or path in self._earlier:
                    continue
                before = self._journal.before_last_change(path)  # It changed before this conversation was known.
            if before is NoText.UNKNOWN or before != self._journal.text(path):
                edits[path] = before
        languages = self._pool.settings().languages
        return {path: text for path, text in edits.items() if any(settings.concerns(each, path) for each in languages)}

    def _gather(self, news: _News, edits: dict[str, Text], deadline: float, expiry: float) -> None:
        if not (edits or self._jobs or self._unexpanded):
            return
        if edits:
            self._pool.catch_up()
        else:
            deadline = 0  # Nothing changed, so nothing is worth waiting for.
        self._earlier = edits | self._earlier
        edited = self._pool.checkable(path for path in edits if os.path.isfile(path))
        for path in edits.keys() - edited:
            self._baselines.pop(path, None)
        self._pool.see(reversed(edited[:MAX_EDITED]))
        if len(edited) > MAX_EDITED:
            news.notes.append(f"{len(edited) - MAX_EDITED:,} more changed files were not checked.")
        owed = self._withdraw_jobs(expiry) if edits else []
        self._submit(edited[:MAX_EDITED])
        self._unexpanded = list(dict.fromkeys([*edits, *self._unexpanded]))
        dependents, cut = self._dependents(news, deadline)
        self._submit([*dependents, *(self._broken if edits else ()), *owed])

        while True:
            concurrent.futures.wait([job.future for job in self._jobs], max(deadline - time.monotonic(), 0))
            self._journal.catch_up()
            stale = self._deliver(news, expiry)
            self._submit(stale)
            if not stale or time.monotonic() >= deadline:
                break
        if edits:
            for job in self._jobs:
                reason = job.session.activity()
                news.unchecked += [Unchecked(path=path, status="checking", reason=reason) for path in job.paths]
        if news.cut_off:
            first, *others = map(self._pool.guide.workspace().shown, news.cut_off)
            news.notes.append(
                f"What your edit broke in {first}{f' and {len(others):,} more' if others else ''} may be missed: "
                "that is another project, whose server cannot resolve all its imports. See lsp_diagnostics."
            )
        if cut and (self._says_first(("cut", *edits)) or news.new or news.may_predate or news.fixed):
            news.dependents_cut = cut
        if not self._jobs and not self._unexpanded:
            self._earlier = {}

    def _dependents(self, news: _News, deadline: float) -> tuple[list[str], int]:
        if not self._unexpanded:
            return [], 0
        try:
            graph = self._pool.guide.graph(max(deadline - time.monotonic(), 0))
        except NotReadyError:
            if deadline:
                news.notes.append("Files that depend on the edit are not checked yet: the graph is still being built.")
            return [], 0
        except BearingsError as error:
            self._unexpanded = []
            if self._says_first(str(error)):
                news.notes.append(f"Files that depend on your edits are not checked, for lack of a graph: {error}")
            return [], 0
        found, self._unexpanded = self._pool.dependents(graph, self._unexpanded), []
        limit = self._pool.settings().max_dependents
        return found[:limit], max(len(found) - limit, 0)

    def _withdraw_jobs(self, expiry: float) -> list[str]:
        """Put a new edit ahead of the checks still owed, and give their files."""
        owed: list[str] = []
        for job in list(self._jobs):
            if job.future.cancel():
                owed += job.paths
                self._jobs.remove(job)
            elif job.future.done() and not self._is_current(job):
                owed += self._shelve(job, expiry)
        return owed

    def _submit(self, paths: list[str]) -> None:
        under_way = {path for job in self._jobs if not job.future.running() for path in job.paths}
        wanted = (path for path in paths if path not in under_way and os.path.isfile(path))
        for session, batch in self._pool.batches(wanted):
            self._borrow_baselines(session, batch)
            edit = Edit(self._generation, self._earlier, frozenset(self._baselines))
            self._jobs.append(_Job(session, batch, session.check_edit(batch, edit)))

    def _borrow_baselines(self, session: Session, paths: list[str]) -> None:
        """Take the results that anybody got from the disk as it was just before these edits."""
        earlier = session.own(self._earlier)
        for path in paths:
            result = None if path in self._baselines else session.results.get(path)
            if result and isinstance(result.found, Snapshot) and session.changes_since(result.generation) == earlier:
                self._baselines[path] = result.found

    def _deliver(self, news: _News, expiry: float) -> list[str]:
        """Turn finished checks into news, and give the files whose results the disk has overtaken."""
        stale: list[str] = []
        for job in [job for job in self._jobs if job.future.done()]:
            if not self._is_current(job) or _has_expired(job, expiry):
                stale += self._shelve(job, expiry)
                continue
            self._jobs.remove(job)
            outcome = job.future.result()
            for path, result in outcome.results.items():
                if isinstance(result.found, Snapshot):
                    self._tell(news, path, self._baselines.get(path) or outcome.before.get(path), result.found)
                    news.checked.append(path)
                    news.caveats += result.notes
                    if self._is_cut_off(job.session, path, result.found):
                        news.cut_off.append(path)
                    self._excuses.pop(path, None)
                    self._excuses.pop(job.session, None)
                    continue
                subject = job.session if outcome.server_failed else path
                if self._excuses.get(subject) != result.found or result.found in (
                    each.reason for each in news.unchecked
                ):
                    news.unchecked.append(Unchecked(path=path, status="could_not_check", reason=result.found))
                self._excuses[subject] = result.found
        return stale

    def _is_cut_off(self, session: Session, path: str, found: Snapshot) -> bool:
        """The graph links projects that a server may not. It is told once for each edited file and dependent."""
        if path in self._earlier or not any(each.code in UNRESOLVED_IMPORT for each in found.diagnostics):
            return False
        edited = self._pool.by_session(filter(os.path.isfile, list(session.own(self._earlier))[:MAX_EDITED]))
        foreign = [other for owner, own in edited.items() if owner is not session for other in own]
        return bool([other for other in foreign if self._says_first(("cut off", path, other))])

    def _shelve(self, job: _Job, expiry: float) -> list[str]:
        """Drop a result that will not be told, and give the files to check again: none if it has expired."""
        self._jobs.remove(job)
        outcome = job.future.result()
        if not _has_expired(job, expiry):
            self._baselines = outcome.before | self._baselines
            return job.paths
        for path, result in outcome.results.items():
            if isinstance(result.found, Snapshot):
                self._baselines[path] = result.found
        return []

    def _tell(self, news: _News, path: str, before: Snapshot | None, after: Snapshot) -> None:
        severity = self._pool.settings().delta_severity
        now = after._replace(diagnostics=(*at_least(severity, after.diagnostics),))
        if before is None:
            told, fixed = list(now.diagnostics), list[Diagnostic]()
            news.may_predate += told
        else:
            told, fixed = compare(before._replace(diagnostics=(*at_least(severity, before.diagnostics),)), now)
            new = self._without_unmasked(path, Snapshot(now.text, (*told,)))
            news.new += new
            news.may_predate += set(told).difference(new)
            gone = Snapshot(before.text, (*fixed,))
            news.fixed += not_replaced(gone, Snapshot(now.text, (*new,)))
            if new and fixed:
                self._masked.setdefault(path, gone)
        self._baselines.pop(path, None)
        self._baselines[path] = after
        left = min(self._broken.pop(path, 0) + len(told) - len(fixed), len(now.diagnostics))
        if left > 0 or told:
            self._broken[path] = max(left, len(told))
        for kept, limit in ((self._baselines, MAX_BASELINES), (self._broken, MAX_EDITED)):
            if len(kept) > limit:
                del kept[next(iter(kept))]
        self._masked = {path: hidden for path, hidden in self._masked.items() if path in self._broken}

    def _without_unmasked(self, path: str, appeared: Snapshot) -> list[Diagnostic]:
        if not (masked := self._masked.pop(path, None)):
            return list(appeared.diagnostics)
        new, still_gone = compare(masked, appeared)
        if still_gone:
            self._masked[path] = Snapshot(masked.text, (*still_gone,))
        return new

    def _says_first(self, what: object) -> bool:
        first = what not in self._said
        self._said.add(what)
        return first

    @staticmethod
    def _is_current(job: _Job) -> bool:
        return job.session.is_current(min(result.generation for result in job.future.result().results.values()))


def _has_expired(job: _Job, expiry: float) -> bool:
    return job.future.result().finished < expiry
