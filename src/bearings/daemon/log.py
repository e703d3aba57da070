"""The daemon's log is its standard error, so it also catches what libraries, workers and crashes print."""

from __future__ import annotations

import contextlib
import os
import time

MAX_BYTES = 1_000_000  # Hundreds of tracebacks. One older file is kept as well.


def write(message: str) -> None:
    with contextlib.suppress(OSError):  # A full disk must not fail a request.
        os.write(2, f"{time.strftime('%Y-%m-%d %H:%M:%S')} {message}\n".encode(errors="backslashreplace"))


def write_failure(message: str) -> None:
    """Log the exception that is being handled."""
    import traceback

    write(f"{message}\n{traceback.format_exc()}")


def rotate(path: str) -> None:
    """Move a full log's content aside. The file itself stays, because child processes have it open too."""
    with contextlib.suppress(OSError):
        if (size := os.path.getsize(path)) <= MAX_BYTES:
            return
        with open(path, "r+b") as log:
            log.seek(size - MAX_BYTES)
            latest = log.read(2 * MAX_BYTES)
            log.truncate(0)
        with open(path + ".1", "wb") as older:
            older.write(latest)
