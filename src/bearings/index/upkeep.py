"""The index's housework, on which no answer waits: compacting and saving the graph, and trimming the cache."""

from __future__ import annotations

import threading
from contextlib import suppress

from bearings.errors import BearingsError
from bearings.index import cache
from bearings.index.builder import Builder, compact
from bearings.store.graph import Graph

COMPACT_FROM_BYTES = 4 << 20  # Every edit rewrites the overlays, which takes some 2 ms a megabyte.
COMPACT_FROM_SHARE = 0.01  # Of the base, so that compacting a huge graph stays rare.
SAVE_ON_CLOSE_BYTES = 200 << 20  # About a second of writing.
TRIM_AFTER_FILES = 200  # Parsed since the cache's size was last checked.


class Upkeep:
    """Only for the thread that builds."""

    def __init__(self, builder: Builder, *, save: bool) -> None:
        self._builder = builder
        self._save = save
        self._compactor: threading.Thread | None = None
        self._compacted: tuple[Graph, Graph] | None = None
        self._trimmed_at = 0

    @property
    def has_compacted(self) -> bool:
        """Whether a compacted graph waits to be adopted."""
        return self._compacted is not None

    def before_update(self) -> None:
        if self._compacted is not None:
            self._builder.adopt(*self._compacted)
            self._compacted = None

    def after_update(self) -> None:
        builder = self._builder
        graph, circumstances = builder.graph, builder.circumstances
        overlays = len(graph.symbols.overlay.columns.buffer) + len(graph.edges.overlay.columns.buffer)
        due = max(COMPACT_FROM_BYTES, COMPACT_FROM_SHARE * len(graph.symbols.base.columns.buffer))
        if overlays < due or self._compacted is not None or (self._compactor and self._compactor.is_alive()):
            return

        def run() -> None:
            self._compacted = compact(graph, circumstances, builder.snapshots), graph

        self._compactor = threading.Thread(target=run, name="compact", daemon=True)
        self._compactor.start()

    def when_idle(self) -> None:
        builder = self._builder
        if builder.pool:
            builder.pool.end_if_idle()
        if self._save and builder.extraction.parsed - self._trimmed_at >= (TRIM_AFTER_FILES if self._trimmed_at else 1):
            self._trim()

    def close(self) -> None:
        if self._builder.pool:
            self._builder.pool.shrink(0)
        if self._save:
            self._save_changes()
            if self._builder.extraction.parsed > self._trimmed_at:
                self._trim()

    def _save_changes(self) -> None:
        """Spares the next start from catching up again. Nothing is lost without it."""
        graph = self._builder.graph
        changed = graph.edges.dead or graph.edges.overlay.paths
        if changed and len(graph.symbols.base.columns.buffer) < SAVE_ON_CLOSE_BYTES:
            if self._compactor is not None:
                self._compactor.join()
            compact(graph, self._builder.circumstances, self._builder.snapshots)

    def _trim(self) -> None:
        self._trimmed_at = self._builder.extraction.parsed
        with suppress(BearingsError):  # Wrong settings are reported by the next answer.
            cache.trim()
