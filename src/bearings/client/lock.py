"""The lock that allows one daemon per workspace."""

from __future__ import annotations

import os
import time

from bearings.platform import lock
from bearings.workspace import state


def lock_path(main_root: str) -> str:
    return os.path.join(state.home(), "run", state.workspace_key(main_root) + ".lock")


def acquire(main_root: str) -> lock.Lock | None:
    """None if another process has the lock."""
    state.folder("run")
    try:
        held = lock.acquire(lock_path(main_root))
    except TimeoutError:
        return None
    held.write_note(b"")
    return held


def sign(held: lock.Lock) -> None:
    """Name this process as the holder."""
    held.write_note(b"%d\n" % os.getpid())


def holder(main_root: str) -> int | None:
    """The id of the process that has the lock, 0 if that has not signed it yet, or None if the lock is free."""
    note = lock.holders_note(lock_path(main_root))
    return None if note is None else int(note or 0)


def note_stop(main_root: str) -> None:
    """Record when the user asked for the holder's end, which its clients could not tell from a crash."""
    os.close(os.open(_stop_path(main_root), os.O_WRONLY | os.O_CREAT, 0o600))
    now = time.time_ns()  # The kernel's own file times lag behind this clock.
    os.utime(_stop_path(main_root), ns=(now, now))


def stopped_since(main_root: str, time_ns: int) -> bool:
    try:
        return time_ns <= os.stat(_stop_path(main_root)).st_mtime_ns <= time.time_ns()
    except OSError:
        return False


def _stop_path(main_root: str) -> str:
    return lock_path(main_root).removesuffix(".lock") + ".stopped"
