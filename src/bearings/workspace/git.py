"""Where git keeps a root's metadata. It reads files and never runs git, which would obey the repository's settings.

A confined command may have written any file inside a root, so a pointer out of one counts only if its target points
back.
"""

from __future__ import annotations

import os

from bearings.workspace.paths import is_real_folder

# What a linked worktree changes in the repository that it shares. The main checkout's index, HEAD, hooks and
# configuration are not among them.
_SHARED_FOLDERS = ("objects", "refs", "logs", "reftable", "lfs", "rr-cache")
# What makes git run a program, or look for its settings elsewhere.
_SETTINGS = ("hooks", "config", "config.worktree", "commondir")
_MAX_POINTER_BYTES = 65536  # Enough for any path, and for the [core] section that starts a submodule's config.
_MAX_INNER_FOLDERS = 100  # Of submodules and worktrees. Each adds mounts, and bubblewrap slows with their square.


def outside_folders(root: str) -> list[str]:
    """The folders that `git commit` writes when the root is a linked worktree or a submodule."""
    git_dir = _linked_git_dir(root)
    if git_dir is None:
        return []
    if not os.path.isfile(os.path.join(git_dir, "gitdir")):
        return [git_dir]
    common = os.path.dirname(os.path.dirname(git_dir))
    return [git_dir, *filter(is_real_folder, (os.path.join(common, name) for name in _SHARED_FOLDERS))]


def settings_paths(root: str) -> list[str]:
    """The root's git settings and hooks, whether or not they exist."""
    dot_git = os.path.join(root, ".git")
    if not os.path.isfile(dot_git):
        own = [os.path.join(dot_git, name) for name in _SETTINGS]
        return own + [os.path.join(inner, name) for inner in _inner_git_dirs(dot_git) for name in _SETTINGS]
    git_dir = _linked_git_dir(root)
    return [dot_git, *([os.path.join(git_dir, name) for name in (*_SETTINGS, "gitdir")] if git_dir else [])]


def _linked_git_dir(root: str) -> str | None:
    dot_git = os.path.join(root, ".git")
    pointer = _read(dot_git)
    if not pointer.startswith("gitdir: "):
        return None
    git_dir = os.path.realpath(os.path.join(root, pointer.removeprefix("gitdir: ")))
    if not os.path.isfile(os.path.join(git_dir, "HEAD")):
        return None
    if back := _read(os.path.join(git_dir, "gitdir")):
        # The repository is found by position, never through `commondir`, which a forged folder could aim anywhere.
        common, parent_name = os.path.split(os.path.dirname(git_dir))
        is_worktree = parent_name == "worktrees" and os.path.isfile(os.path.join(common, "HEAD"))
        checkout, name = os.path.split(os.path.join(git_dir, back))
        return git_dir if is_worktree and name == ".git" and os.path.realpath(checkout) == root else None
    for line in _read(os.path.join(git_dir, "config")).splitlines():
        key, _, value = line.partition("=")
        if key.strip() == "worktree" and os.path.realpath(os.path.join(git_dir, value.strip().strip('"'))) == root:
            return git_dir
    return None


def _inner_git_dirs(git_dir: str) -> list[str]:
    """The git folders of submodules and linked worktrees."""
    found = []
    folders = [os.path.join(git_dir, "modules"), os.path.join(git_dir, "worktrees")]
    for folder in folders:
        if len(found) >= _MAX_INNER_FOLDERS or not is_real_folder(folder):
            continue
        if os.path.isfile(os.path.join(folder, "HEAD")):
            found.append(folder)
            folders.append(os.path.join(folder, "modules"))
        elif os.access(folder, os.R_OK):
            folders.extend(os.path.join(folder, name) for name in sorted(os.listdir(folder)))
    return found


def _read(path: str) -> str:
    try:
        if not os.path.isfile(path):  # Opening a FIFO would never return.
            return ""
        with open(path, "rb") as file:
            text = os.fsdecode(file.read(_MAX_POINTER_BYTES))
    except OSError:
        return ""
    return "" if "\0" in text else text.rstrip("\r\n")
