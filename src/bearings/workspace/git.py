"""Where git keeps a root's metadata. It reads files and never runs git, which would obey the repository's settings.

A confined command may have written any file inside a root, so a pointer out of one counts only if its target points
back.
"""

from __future__ import annotations

import os

from bearings.workspace.model import is_within
from bearings.workspace.paths import is_real_folder

# What makes git run a program, or look for its settings elsewhere.
_SETTINGS = ("hooks", "config", "config.worktree", "commondir", "gitdir")
_MAX_POINTER_BYTES = 65536  # Enough for any path, and for the [core] section that starts a submodule's config.
_MAX_INNER_FOLDERS = 100  # Of submodules and worktrees. Each adds mounts, and bubblewrap slows with their square.


def outside_folder(root: str) -> str | None:
    """The repository that git writes when the root is a linked worktree or a submodule.

    It is needed whole: even a commit deletes references, for which git makes a lock file at the repository's top.
    """
    git_dir = _linked_git_dir(root)
    return git_dir and _repository_of(git_dir)


def settings_paths(root: str) -> list[str]:
    """What makes git run programs or act elsewhere, for the root's repository, whether or not it exists."""
    dot_git = os.path.join(root, ".git")
    if not os.path.isfile(dot_git):
        return _settings_in([dot_git, *_inner_git_dirs(dot_git)])
    git_dir = _linked_git_dir(root)
    if git_dir is None:
        return [dot_git]
    repository = _repository_of(git_dir)
    main_checkout = [os.path.join(repository, name) for name in ("HEAD", "index") if repository != git_dir]
    return [dot_git, *main_checkout, *_settings_in([git_dir, repository, *_inner_git_dirs(repository)])]


def _settings_in(git_dirs: list[str]) -> list[str]:
    return [os.path.join(git_dir, name) for git_dir in dict.fromkeys(git_dirs) for name in _SETTINGS]


def _repository_of(git_dir: str) -> str:
    # Found by position, never through `commondir`, which a forged folder could aim anywhere.
    is_worktree = os.path.basename(os.path.dirname(git_dir)) == "worktrees"
    return os.path.dirname(os.path.dirname(git_dir)) if is_worktree else git_dir


def _linked_git_dir(root: str) -> str | None:
    dot_git = os.path.join(root, ".git")
    pointer = _read(dot_git)
    if not pointer.startswith("gitdir: "):
        return None
    git_dir = os.path.realpath(os.path.join(root, pointer.removeprefix("gitdir: ")))
    repository = _repository_of(git_dir)
    is_repository = all(os.path.exists(os.path.join(repository, name)) for name in ("HEAD", "objects", "refs"))
    if not is_repository or is_within(git_dir, root):
        return None
    if repository != git_dir:
        checkout, name = os.path.split(os.path.join(git_dir, _read(os.path.join(git_dir, "gitdir"))))
        return git_dir if name == ".git" and os.path.realpath(checkout) == root else None
    for line in _read(os.path.join(git_dir, "config")).splitlines():
        key, _, value = line.partition("=")
        if key.strip() == "worktree" and os.path.realpath(os.path.join(git_dir, value.strip().strip('"'))) == root:
            return git_dir
    return None


def _inner_git_dirs(git_dir: str) -> list[str]:
    """The git folders of submodules and linked worktrees."""
    found = []
    folders = [os.path.join(git_dir, "modules"), os.path.join(git_dir, "worktrees")]
    for visited, folder in enumerate(folders):
        if visited > _MAX_INNER_FOLDERS:
            break
        if not is_real_folder(folder):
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
