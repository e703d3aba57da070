"""Updates the hosts that list a project's directories in their settings, for use right after the roots change.

The hooks do the same when they next run, but a host has read its settings by then.
"""

import os

from bearings.errors import BearingsError
from bearings.workspace import state
from bearings.workspace.store import load_workspace


def follow_roots(main_root: str) -> list[str]:
    """Give a sentence for each host's file that could not be updated."""
    if not os.path.isdir(os.path.join(state.home(), "receipts")):
        return []
    from bearings.hosts.wiring import wiring_of

    problems = []
    for host in ("gemini", "codex", "copilot", "qwen"):
        try:
            wiring_of(host).follow_roots(load_workspace(main_root))
        except BearingsError as error:
            problems.append(str(error))
    return problems
