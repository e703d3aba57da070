"""Starts and ends other processes, each together with all that it starts."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence

PARENT_CHECK_SECONDS = 1.0


def start_tree(
    argv: Sequence[str],
    *,
    cwd: str,
    env: Mapping[str, str] | None = None,
    stdin: int | None = subprocess.PIPE,
    stdout: int | None = subprocess.PIPE,
    stderr: int | None = subprocess.PIPE,
) -> subprocess.Popen[bytes]:
    """Start a process that the terminal's Ctrl-C does not reach, and that `kill_tree` can end with its children."""
    return subprocess.Popen(argv, cwd=cwd, env=env, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True)


def kill_tree(process: subprocess.Popen[bytes]) -> None:
    """End what `start_tree` started, and wait for that. Call it once: the system then reuses the process's id."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def request_stop(pid: int) -> None:
    """Ask a process to end, even a suspended one. It may be gone already."""
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, signal.SIGTERM)
        os.kill(pid, signal.SIGCONT)


def kill(pid: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)


def crashed(exit_code: int) -> bool:
    """Whether the system ended a process, which did not exit of its own accord."""
    return exit_code < 0


def describe_exit(exit_code: int) -> str:
    return f"it was killed by signal {-exit_code}" if crashed(exit_code) else f"it exited with code {exit_code}"


def end_with_parent() -> None:
    """From now on, this process ends soon after the one that started it."""

    def watch(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(PARENT_CHECK_SECONDS)
        os._exit(0)

    threading.Thread(target=watch, args=(os.getppid(),), daemon=True).start()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def user_number() -> int:
    return os.getuid()
