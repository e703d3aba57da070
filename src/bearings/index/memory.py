"""Keeps a long-lived index small by giving back what it needed only briefly."""

import time

from bearings.platform.memory import mapped_bytes, release_heap
from bearings.store.graph import Graph

WORK_SECONDS = 0.2  # Of CPU time between two releases, each of which takes a few milliseconds.
MAX_MAPPED_BYTES = 512 << 20  # The kernel maps up to 2 MB around each byte that a question reads.


class Releaser:
    def __init__(self) -> None:
        self._released_at = 0.0

    def after_work(self, graph: Graph) -> None:
        if time.process_time() - self._released_at >= WORK_SECONDS:
            release_heap()
            if mapped_bytes() > MAX_MAPPED_BYTES:
                graph.symbols.base.columns.unmap_pages()
                graph.edges.base.columns.unmap_pages()
            self._released_at = time.process_time()
