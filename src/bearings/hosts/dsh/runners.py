"""Extends the command line of dsh's sandbox runner to the workspace's roots."""

import os

from bearings.workspace.model import Workspace
from bearings.workspace.policy import WRITABLE_ROOT, write_rules


def widened(runner: list[str], workspace: Workspace) -> list[str]:
    """`runner` is what dsh puts before `--` and the command. An unknown kind of runner comes back unchanged."""
    access = {root.path: False for root in workspace.roots if not root.missing}
    for rule in write_rules(workspace):
        # dsh protects nothing in its own root, so only what would undo Bearings itself is kept read-only.
        if (rule.what == WRITABLE_ROOT or rule.essential) and os.path.exists(rule.path):
            access[rule.path] = rule.writable
    writable = [path for path, granted in access.items() if granted]
    if "--ro-bind" in runner:
        # Outer mounts first. Read-only roots are mounted too, since dsh hides whatever lies in /tmp.
        mounts = (("--bind" if access[path] else "--ro-bind", path, path) for path in sorted(access))
        return [*runner, *(word for mount in mounts for word in mount)]
    if "--rw" in runner:
        return [*runner, *(word for path in writable for word in ("--rw", path))]
    if runner[-2:-1] == ["-p"]:
        forms = "".join(f' (allow file-write* (subpath (param "ROOT_{index}")))' for index in range(len(writable)))
        return [*runner[:-1], runner[-1] + forms, *(f"-DROOT_{index}={path}" for index, path in enumerate(writable))]
    return runner
