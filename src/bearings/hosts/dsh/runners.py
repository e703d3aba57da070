"""Extends the command line of dsh's sandbox runner to the workspace's roots."""

import os

from bearings.hosts.shell import PYTHON
from bearings.sandbox import bubblewrap, seatbelt
from bearings.workspace import state
from bearings.workspace.model import Workspace
from bearings.workspace.policy import WRITABLE_ROOT, write_rules


def widened(runner: list[str], workspace: Workspace) -> list[str]:
    """`runner` is what dsh puts before `--` and the command. An unknown kind of runner comes back unchanged."""
    rules = []
    for rule in write_rules(workspace):
        root = workspace.root_of(rule.path)
        # dsh protects nothing in its own root, so there only what would undo Bearings itself is kept read-only.
        if rule.what == WRITABLE_ROOT or rule.essential or (root and root is not workspace.main):
            rules.append(rule)
    if "--ro-bind" in runner:
        # Outer mounts first. Read-only roots are mounted too, since dsh hides whatever lies in /tmp.
        access = {root.path: False for root in workspace.roots if not root.missing} | bubblewrap.mounts(rules)
        mounts = (("--bind" if access[path] else "--ro-bind", path, path) for path in sorted(access))
        extended = [*runner, *(word for mount in mounts for word in mount)]
    elif "--rw" in runner:
        writable = [rule.path for rule in rules if rule.what == WRITABLE_ROOT and os.path.exists(rule.path)]
        extended = [*runner, *(word for path in writable for word in ("--rw", path))]
    elif runner[-2:-1] == ["-p"]:
        profile = seatbelt.Profile(runner[-1])
        profile.follow(rules)
        extended = [*runner[:-2], *profile.options()]
    else:
        return runner
    if not any(root.writable and not root.missing for root in workspace.dirs):
        return extended
    return [*PYTHON, "bearings.hosts.dsh.watched", state.home(), workspace.main.path, *extended]
