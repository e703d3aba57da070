"""Ends a workspace's daemon, even one that no longer answers."""

from __future__ import annotations

import contextlib
import time

import psutil

from bearings.client import lock
from bearings.client.connection import (
    HANDOVER_SECONDS,
    POLL_SECONDS,
    Client,
    SocketUnusableError,
    UnreachableError,
    refuse_if_confined,
)
from bearings.platform import processes

GRACE_SECONDS = 20.0  # A daemon that works at all ends itself sooner.
PING_SECONDS = 1.0


def stop_daemon(main_root: str) -> bool:
    """Return once the daemon has gone. False if none was running."""
    refuse_if_confined()
    try:
        pid = _find(main_root)
    except OSError as error:
        raise SocketUnusableError(f"the daemon cannot be stopped from here: {error}") from error
    if pid is None:
        return False
    with contextlib.suppress(OSError):  # The disk is full.
        lock.note_stop(main_root)
    for end in (processes.request_stop, processes.kill):
        end(pid)
        deadline = time.monotonic() + GRACE_SECONDS
        while time.monotonic() < deadline:
            # A process loses its command line before it closes its files.
            if not _serves(pid, main_root) and lock.holder(main_root) != pid:
                return True
            time.sleep(POLL_SECONDS)
    raise UnreachableError(f"the daemon, process {pid}, does not end")


def _find(main_root: str) -> int | None:
    deadline = time.monotonic() + HANDOVER_SECONDS
    while (pid := lock.holder(main_root)) is not None:
        if not pid:  # It is only starting, or the disk is too full for its id.
            with contextlib.suppress(UnreachableError), contextlib.closing(Client(main_root)) as client:
                pid = client.ask("ping", timeout=PING_SECONDS, start=False).data["pid"]
        if pid and _serves(pid, main_root):
            return pid
        if time.monotonic() > deadline:
            raise UnreachableError(f"{lock.lock_path(main_root)} is held by a process that cannot be seen from here")
        time.sleep(POLL_SECONDS)
    return None


def _serves(pid: int, main_root: str) -> bool:
    """The id may be a stranger's, if a container that shares the state directory wrote it."""
    try:
        return psutil.Process(pid).cmdline()[-1:] == [main_root]
    except psutil.Error:
        return False
