"""Starts a workspace's daemon.

The client takes the lock and binds the socket, and hands both to the new process. So of many clients only one starts
anything, and all can connect and send at once, while the daemon's interpreter is still loading.
"""

from __future__ import annotations

import contextlib
import os
import sys

from bearings.client import lock, transport
from bearings.errors import BearingsError
from bearings.platform import spawn
from bearings.workspace import state
from bearings.workspace.locate import checked_root

LOG_TAIL_BYTES = 2000  # Holds the last line of a traceback.

# Hosts pass their servers anything from five variables to all. The daemon gets only those that say where the user's
# files and programs are, so that it behaves the same whoever starts it, and holds no secret of that client.
INHERITED_VARIABLES = (
    *spawn.SYSTEM_VARIABLES,
    "XDG_CONFIG_HOME",
    "XDG_CACHE_HOME",
    "GIT_CONFIG_GLOBAL",
    "CARGO_HOME",
    "RUSTUP_HOME",
)


def start_daemon(main_root: str) -> bool:
    """Start the daemon without waiting for it. False if one is already starting, running or stopping."""
    checked_root(main_root)
    held = lock.acquire(main_root)
    if held is None:
        return False
    with held, contextlib.closing(transport.listen(main_root)) as listener:
        state.folder("logs")
        # Nothing is imported from PYTHONPATH or a working directory. `-I` would also hide a `pip install --user` copy.
        daemon = [sys.executable, "-E", "-P", "-X", "utf8", "-m", "bearings.daemon", main_root]
        spawn.start_detached(daemon, _environment(), held, listener, log_path(main_root))
    return True


def log_path(main_root: str) -> str:
    return os.path.join(state.home(), "logs", state.workspace_key(main_root) + ".log")


def explain_failure(main_root: str) -> str:
    """Where to look, and the cure if the log ends with a Python that could not find Bearings or its dependencies."""
    path = log_path(main_root)
    try:
        with open(path, "rb") as log:
            log.seek(max(os.path.getsize(path) - LOG_TAIL_BYTES, 0))
            last_line = log.read().decode(errors="replace").rstrip().rpartition("\n")[2]
    except OSError:
        last_line = ""
    if "No module named" not in last_line:
        return f"see {path}"
    missing = last_line[last_line.index("No module named") :].rstrip(")")
    return (
        f"see {path}\n{missing}: the daemon ignores PYTHONPATH, so Bearings and its dependencies must be installed "
        f"for {sys.executable} itself. Install it with `uv tool install`, with pipx, or in a virtual environment"
    )


def _environment() -> dict[str, str]:
    from bearings.client import build_variables
    from bearings.workspace import policy

    inherited = {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ}
    inherited |= build_variables.of_builds(os.environ)
    with contextlib.suppress(BearingsError):  # The daemon reports a wrong setting.
        chosen = policy.read_settings()["server_variables"]
        inherited |= {name: os.environ[name] for name in chosen if name in os.environ}
    # NumPy's OpenBLAS would start a thread for each core, which the daemon never uses.
    return inherited | {"BEARINGS_HOME": state.home(), "OPENBLAS_NUM_THREADS": "1"}
