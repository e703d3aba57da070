"""A progress bar on standard error, shown only on a terminal and only for work that takes a noticeable time."""

from __future__ import annotations

import sys
import time
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.progress import Progress

QUIET_SECONDS = 0.4  # Quicker work would only flicker, and importing rich would slow it.


class ProgressDisplay:
    def __init__(self) -> None:
        self._began = time.monotonic()
        self._bar: Progress | None = None
        self._phase: str | None = None

    def __enter__(self) -> ProgressDisplay:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def update(self, report: dict[str, Any]) -> None:
        """Show a report of `phase`, `done` and `total`."""
        if not sys.stderr.isatty() or time.monotonic() - self._began < QUIET_SECONDS:
            return
        if self._bar is None:
            self._bar = _new_bar()
            self._bar.start()
        phase = str(report.get("phase", "working"))
        if phase != self._phase:
            self._phase = phase
            for task in self._bar.task_ids:
                self._bar.remove_task(task)
            self._bar.add_task(phase.capitalize(), total=None)
        self._bar.update(self._bar.task_ids[0], completed=report.get("done", 0), total=report.get("total") or None)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = self._phase = None


def _new_bar() -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    return Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False, refresh_per_second=5)
