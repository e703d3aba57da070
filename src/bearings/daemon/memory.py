"""Gives freed memory back to the system. By itself, glibc keeps a good part of what indexing needed only briefly."""

from __future__ import annotations

import time

WORK_SECONDS = 0.2  # Of CPU time between two releases, each of which takes a few milliseconds.

_released_at = 0.0


def release_after_work() -> None:
    global _released_at
    if time.process_time() - _released_at < WORK_SECONDS:
        return
    import ctypes

    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
    _released_at = time.process_time()
