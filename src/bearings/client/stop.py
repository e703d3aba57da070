"""Ends a workspace's daemon, even one that no longer answers."""

from __future__ import annotations

import contextlib
import os
import signal
import time

import psutil

from bearings.client import lock
from bearings.client.connection import (
    HANDOVER_SECONDS,
    POLL_SECONDS,
    SocketUnusableError,
    UnreachableError,
    refuse_if_confined,
)

GRACE_SECONDS = 20.0  # A daemon that works at all ends itself sooner.


def stop_daemon(main_root: str) -> bool:
    """Return once the daemon has gone. False if none was running."""
    refuse_if_confined()
    began = time.monotonic()
    stopping = 0
    try:
        while (holder := lock.holder(main_root)) is not None:
            if stopping and holder != stopping:
                break  # Another client has already started the next one.
            waited = time.monotonic() - began
            if waited > HANDOVER_SECONDS:
                raise UnreachableError(f"the process that holds {lock.lock_path(main_root)} does not end")
            if holder and (not stopping or waited > GRACE_SECONDS) and _serves(holder, main_root):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(holder, signal.SIGKILL if stopping else signal.SIGTERM)
                    os.kill(holder, signal.SIGCONT)
                stopping = holder
            time.sleep(POLL_SECONDS)
    except OSError as error:
        raise SocketUnusableError(f"the daemon cannot be stopped from here: {error}") from error
    return bool(stopping)


def _serves(pid: int, main_root: str) -> bool:
    """The id may be a stranger's, if a container that shares the state directory wrote it."""
    try:
        return psutil.Process(pid).cmdline()[-1:] == [main_root]
    except psutil.Error:
        return False
