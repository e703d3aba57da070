"""Decides whether a path may be written, by its real location and by the same rules as the sandbox."""

from __future__ import annotations

import os

from bearings.errors import InputError
from bearings.workspace.model import Workspace
from bearings.workspace.paths import may_be_within, quoted, spelled_out
from bearings.workspace.policy import READ_ONLY_ROOT, Rule, write_rules
from bearings.workspace.reminder import MISSING_LABEL, fitting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType


def check_write(workspace: Workspace, path: str) -> str | None:
    """None if the path, which need not exist, may be written; else why not. A relative path starts at the main root."""
    try:
        spelled = spelled_out(path, workspace.main.path)
        real = os.path.realpath(spelled)
    except (InputError, OSError, RecursionError) as error:
        return f"Write refused: {error}."
    rules = write_rules(workspace)
    rule = deciding_rule(rules, real)
    if os.path.realpath(real) != real or os.path.islink(real):
        cause = "leads through a loop of symbolic links"
    elif rule is None or rule.what == READ_ONLY_ROOT:
        cause = _why_outside(workspace, real)
    elif not rule.writable:
        return f"Write refused: {_named(spelled, real)} is protected, as {rule.what}. {_advice(workspace, rules)}"
    else:
        return None
    return f"Write refused: {_named(spelled, real)} {cause}. {_advice(workspace, rules)}"


def deciding_rule(rules: list[Rule], real_path: str, flavour: ModuleType = os.path) -> Rule | None:
    """The innermost rule around a path. `flavour` is `posixpath` or `ntpath`, which knows drives and ignores case."""

    def parts(path: str) -> list[str]:
        plain = flavour.normcase(flavour.normpath(path))
        if flavour.sep == "\\":  # Windows' prefixes for long paths name the same places.
            plain = plain.replace("\\\\?\\unc\\", "\\\\", 1).removeprefix("\\\\?\\")
        return list(plain.rstrip(flavour.sep).split(flavour.sep))

    def holds(rule: Rule) -> bool:
        folder = parts(rule.path)
        return target[: len(folder)] == folder or (not rule.writable and may_be_within(real_path, rule.path))

    target = parts(real_path)
    return max(filter(holds, rules), key=lambda rule: len(parts(rule.path)), default=None)


def folders_on_the_way(rules: list[Rule], paths: list[str]) -> set[str]:
    """The ancestors of some paths that a rule covers. Renaming one would carry a path out from under its own rule."""
    ancestors = set()
    for path in paths:
        while (path := os.path.dirname(path)) not in ancestors:
            ancestors.add(path)
    granted = tuple(rule.path + os.sep for rule in rules if rule.writable)
    return {folder for folder in ancestors if (folder + os.sep).startswith(granted)}


def _named(spelled: str, real: str) -> str:
    return quoted(real) if spelled == real else f"{quoted(spelled)}, which is really {quoted(real)},"


def _why_outside(workspace: Workspace, real: str) -> str:
    for root in workspace.roots:
        if root.missing and may_be_within(real, root.path):
            return f"lies in {quoted(root.path)} {MISSING_LABEL}"
    holder = workspace.root_of(real)
    if holder and not holder.writable:
        return f"lies in the read-only root {quoted(holder.path)}"
    return "is outside the writable roots"


def _advice(workspace: Workspace, rules: list[Rule]) -> str:
    granted = {rule.path for rule in rules if rule.writable}
    roots = [quoted(root.path) for root in workspace.roots if root.path in granted]
    listed = fitting(roots)
    if more := len(roots) - len(listed):
        listed.append(f"and {more} more (see `bearings dirs list`)")
    return f"Writable roots: {', '.join(listed) or 'none'}. To ask the user for another directory, call add_dir."
