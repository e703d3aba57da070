"""The lock that allows one daemon per workspace. The kernel holds it, so it cannot outlive its daemon."""

from __future__ import annotations

import fcntl
import os
import time

from bearings.workspace import state


def lock_path(main_root: str) -> str:
    return os.path.join(state.home(), "run", state.workspace_key(main_root) + ".lock")


def acquire(main_root: str) -> int | None:
    """A descriptor that holds the lock until its last copy is closed, or None if another process has the lock."""
    state.folder("run")
    descriptor = os.open(lock_path(main_root), os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return None
    os.ftruncate(descriptor, 0)
    return descriptor


def sign(descriptor: int) -> None:
    """Name this process as the holder."""
    os.pwrite(descriptor, b"%d\n" % os.getpid(), 0)


def holder(main_root: str) -> int | None:
    """The id of the process that has the lock, 0 if that has not signed it yet, or None if the lock is free."""
    try:
        with open(lock_path(main_root), "rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return int(file.read() or 0)
    except FileNotFoundError:
        pass
    return None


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
