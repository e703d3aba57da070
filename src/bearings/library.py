"""The library API: the graph of a workspace, in this process, with no daemon."""

from __future__ import annotations

import os
import weakref
from typing import Any, Self

from bearings.answers.questions import QUESTIONS
from bearings.index.live import Index
from bearings.records import Changes, Exploration, Reading, Refresh, Trace
from bearings.workspace.locate import checked_root


def open(path: str | os.PathLike[str] = ".") -> Codebase:
    """Index the workspace whose main root is `path`, or load it from the cache, and wait until it is ready."""
    return Codebase(path)


class Codebase:
    """Every answer reflects the files as they are now. Safe to share between threads.

    The methods raise `bearings.errors.InputError` for a bad argument or setting, or an unknown symbol.
    """

    def __init__(self, path: str | os.PathLike[str] = ".") -> None:
        self._index = Index(checked_root(os.fspath(path)))
        self._close = weakref.finalize(self, self._index.close)
        try:
            self._index.current()
        except BaseException:
            self.close()
            raise
        self._reported = self._index.work_done()

    def explore(
        self, query: str, *, path: str | os.PathLike[str] | None = None, budget: int | None = None
    ) -> Exploration:
        """Find the code that words, a sentence or a name are after, optionally within one file or folder."""
        found: Exploration = self._ask("explore", query=query, path=path and os.fspath(path), budget=budget)
        return found

    def read(self, node_id: int | str, *, offset: int = 0, budget: int | None = None) -> Reading:
        """Give the source of a symbol, `PATH`, `PATH:LINE` or `PATH:FIRST-LAST`, less its first `offset` lines."""
        found: Reading = self._ask("read", node_id=node_id, offset=offset, budget=budget)
        return found

    def trace(
        self,
        symbol: int | str,
        relation: str,
        *,
        to: int | str | None = None,
        depth: int | None = None,
        offset: int = 0,
        budget: int | None = None,
    ) -> Trace:
        """Give a symbol's `callers`, `callees`, `uses`, `members`, `hierarchy`, `impact`, or `path` `to` another."""
        found: Trace = self._ask(
            "trace", symbol=symbol, relation=relation, to=to, depth=depth, offset=offset, budget=budget
        )
        return found

    def changes(self, base: str | None = None) -> Changes:
        """Give what differs from a git revision, `HEAD` by default, what depends on that, and the tests to run."""
        found: Changes = self._ask("changes", base=base)
        return found

    def refresh(self) -> Refresh:
        """Catch up with the disk now, and give the work done since the last refresh. No answer needs this first."""
        self._index.current()
        before, now = self._reported, self._index.work_done()
        self._reported = now
        return Refresh(
            changed=now.changed - before.changed, parsed=now.parsed - before.parsed, linked=now.linked - before.linked
        )

    def close(self) -> None:
        """End the watcher and the worker processes. Dropping the last reference does so too."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask(self, question: str, **parameters: object) -> Any:
        return QUESTIONS[question](self._index.current(), parameters)[1]
