"""Exclusive locks on files. The kernel holds them, so none can outlive its process."""

from __future__ import annotations

import fcntl
import os
import time

POLL_SECONDS = 0.01


class Lock:
    """A lock that is held. As a context manager, it is released on leaving."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor

    def __enter__(self) -> Lock:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def write_note(self, note: bytes) -> None:
        """Say something to those who find the lock held, in place of the last note."""
        os.ftruncate(self.descriptor, 0)
        os.pwrite(self.descriptor, note, 0)

    def release(self) -> None:
        """A process that was handed the lock keeps it."""
        os.close(self.descriptor)


def acquire(path: str, wait_seconds: float = 0) -> Lock:
    """Lock a file, which is created for its owner only. Raises TimeoutError if another holder outlasts the wait."""
    lock = Lock(os.open(path, os.O_RDWR | os.O_CREAT, 0o600))
    deadline = time.monotonic() + wait_seconds
    try:
        while not _try(lock.descriptor, fcntl.LOCK_EX):
            if time.monotonic() >= deadline:
                raise TimeoutError(f"another process holds {path}")
            time.sleep(POLL_SECONDS)
    except BaseException:
        lock.release()
        raise
    return lock


def holders_note(path: str) -> bytes | None:
    """What the lock's holder has written, or None if the lock is free."""
    try:
        with open(path, "rb") as file:
            return None if _try(file.fileno(), fcntl.LOCK_SH) else file.read()
    except FileNotFoundError:
        return None


def _try(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
