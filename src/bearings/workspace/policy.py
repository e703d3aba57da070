"""The one list of what may be written. The fence and every sandbox backend are built from it."""

from __future__ import annotations

import os
import sys

from bearings.errors import InputError
from bearings.workspace import database, git, settings
from bearings.workspace.model import Workspace
from bearings.workspace.paths import is_real_folder, quoted, spelled_out, user_home, why_not_a_root
from bearings.workspace.sensitive import HOST_FOLDERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

WRITABLE_ROOT, READ_ONLY_ROOT = "a writable root", "a read-only root"
BACKENDS = ("auto", "bubblewrap", "landlock", "seatbelt")
KEYS = {
    "backend": settings.Key("auto", lambda value: value in BACKENDS, "one of " + ", ".join(BACKENDS), user_only=True),
    "writable": settings.strings(user_only=True),
    "server_readable": settings.strings(user_only=True),
    "server_variables": settings.strings(user_only=True),
    "git_writes": settings.flag(True, user_only=True),
}

# Whole folders, since a file that does not exist yet can be protected only through its folder.
_PROJECT_SETTINGS = (
    *HOST_FOLDERS,
    *(".mcp.json", "opencode.json", "opencode.jsonc", ".github/hooks", ".vscode/mcp.json", settings.PROJECT_FILE),
)
_CHECKOUTS_AMONG_SETTINGS = os.path.join(".claude", "worktrees")


class Rule:
    """Whether a real path and all below it may be written. The innermost rule decides; without one, nothing may be."""

    __slots__ = ("essential", "path", "what", "writable")

    def __init__(self, path: str, what: str, *, writable: bool, essential: bool = False) -> None:
        self.path = path
        self.what = what
        self.writable = writable
        # A backend that cannot keep an essential path read-only must not run the command at all.
        self.essential = essential


def read_settings() -> dict[str, Any]:
    return settings.read_section("sandbox", KEYS)


def write_rules(workspace: Workspace) -> list[Rule]:
    """The workspace's rules, outer paths before inner ones. A read-only rule always lies inside a writable one."""
    options = read_settings()
    roots = [root.path for root in workspace.roots if root.writable and not root.missing]
    grants = dict.fromkeys(cache_folders(options["writable"]), "a cache folder from the settings")
    grants.update(dict.fromkeys(roots, WRITABLE_ROOT))
    limits = []
    for root in roots:
        if not options["git_writes"]:
            limits.append(_limit(os.path.join(root, ".git"), "git's metadata, while sandbox.git_writes is off"))
        elif repository := git.outside_folder(root):
            grants.setdefault(repository, "git's metadata")
        limits += [_limit(path, "git's hooks or settings") for path in git.settings_paths(root)]
        limits += [_limit(os.path.join(root, name), "settings for agents") for name in _PROJECT_SETTINGS]
        if is_real_folder(checkouts := os.path.join(root, _CHECKOUTS_AMONG_SETTINGS)):
            grants[checkouts] = WRITABLE_ROOT
    limits += [
        Rule(root.path, READ_ONLY_ROOT, writable=False, essential=True)
        for root in workspace.dirs
        if not root.writable and not root.missing
    ]
    limits += [_limit(path, "Bearings' own program or settings", essential=True) for path in _own_paths()]

    # Checked again here, since the state directory or the home directory may have moved into a stored root.
    rules = {path: Rule(path, what, writable=True) for path, what in grants.items() if not why_not_a_root(path)}
    granted = tuple(path + os.sep for path in rules)
    rules.update((rule.path, rule) for rule in limits if (rule.path + os.sep).startswith(granted))
    return sorted(rules.values(), key=lambda rule: rule.path)


def cache_folders(entries: list[str]) -> list[str]:
    """Those folders of the setting `sandbox.writable` that exist."""
    folders = []
    for entry in entries:
        folder = os.path.normpath(spelled_out(user_home() + entry[1:] if entry.split(os.sep)[0] == "~" else entry))
        if not os.path.isabs(folder):
            problem: str | None = "it is not an absolute path, and does not start with ~/"
        elif os.path.realpath(folder) != folder:
            # Were links followed, a command that can replace one could choose what the next command may write.
            problem = f"a symbolic link leads from it to {quoted(os.path.realpath(folder))}; name the real folder"
        else:
            problem = why_not_a_root(folder)
        if problem:
            raise InputError(f"{settings.user_file()}: sandbox.writable cannot hold {quoted(entry)}: {problem}")
        folders.append(folder)
    return [folder for folder in folders if os.path.isdir(folder)]


def _limit(path: str, what: str, *, essential: bool = False) -> Rule:
    return Rule(os.path.realpath(path), what, writable=False, essential=essential)


def _own_paths() -> set[str]:
    """What Bearings runs or obeys unconfined. It can lie in a root, as a virtual environment or linked dotfiles."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    # The package's parent is on the module path, where a new file would be imported in a library's stead.
    code = {os.path.dirname(package)}
    for prefix in {sys.prefix, sys.base_prefix}:
        code.update(os.path.join(prefix, name) for name in ("bin", "lib", "pyvenv.cfg"))
    return code | {settings.user_file(), database.file()}
