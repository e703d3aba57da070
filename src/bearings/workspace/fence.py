"""Decides whether a path may be written, by its real location and by the same rules as the sandbox."""

from __future__ import annotations

import os

from bearings.errors import InputError
from bearings.workspace import git, protected
from bearings.workspace.model import Workspace, is_within
from bearings.workspace.paths import may_be_within, quoted, spelled_out
from bearings.workspace.policy import READ_ONLY_ROOT, Rule, write_rules
from bearings.workspace.reminder import MISSING_LABEL, fitting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

_PACKAGE_FOLDERS = ("node_modules", "site-packages", "dist-packages", ".pnpm", ".pnpm-store")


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
    elif what := _in_nested_repository(rule, real) if rule.writable else rule.what:
        return f"Write refused: {_named(spelled, real)} is protected, as {what}. {_advice(workspace, rules)}"
    elif _is_linked_into_a_store(real):
        return (
            f"Write refused: {_named(spelled, real)} is a hard link into a package store, such as pnpm's or uv's, so "
            "the change would reach every project that uses the package. Use `pnpm patch` or an editable install, "
            "or first replace the file with a copy of itself."
        )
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


def _in_nested_repository(rule: Rule, real: str) -> str | None:
    """What a path is to a repository below a writable folder's top, if git obeys it. No rule lists these."""
    checkout = real
    while (checkout := os.path.dirname(checkout)) != rule.path and is_within(checkout, rule.path):
        dot_git = os.path.join(checkout, ".git")
        if os.path.lexists(dot_git) or may_be_within(real, dot_git):
            paths = dict.fromkeys(git.settings_paths(checkout), protected.GIT_SETTINGS)
            for path, what in (protected.named_by_git(checkout) | paths).items():
                if may_be_within(real, os.path.realpath(path)):
                    return what
    return protected.GIT_SETTINGS if os.path.basename(real) == ".git" and not os.path.isdir(real) else None


def _is_linked_into_a_store(real: str) -> bool:
    """A file does not know its other names. Among installed packages, a second name is the store's."""
    if not set(_PACKAGE_FOLDERS).intersection(real.split(os.sep)):
        return False
    try:
        return os.path.isfile(real) and os.stat(real).st_nlink > 1
    except OSError:
        return False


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
