"""A workspace as a value: its roots as they stood when it was loaded. All paths are real and absolute."""

from __future__ import annotations

import os


class Root:
    """One directory of a workspace. A missing one grants nothing and is not indexed."""

    __slots__ = ("missing", "path", "writable")

    def __init__(self, path: str, *, writable: bool = True, missing: bool = False) -> None:
        self.path = path
        self.writable = writable
        self.missing = missing


class Workspace:
    """A main root and its shared directories."""

    __slots__ = ("dirs", "main", "primary")

    def __init__(self, main: Root, dirs: tuple[Root, ...] = (), primary: str | None = None) -> None:
        self.main = main
        self.dirs = dirs
        self.primary = primary

    @property
    def roots(self) -> list[Root]:
        """Every root, the primary one first."""
        return sorted((self.main, *self.dirs), key=lambda root: root.path != self.primary)

    def root_of(self, real_path: str) -> Root | None:
        """The innermost present root that holds a path."""
        holders = [root for root in self.roots if not root.missing and is_within(real_path, root.path)]
        return max(holders, key=lambda root: len(root.path), default=None)

    def shown(self, absolute_path: str) -> str:
        """A path as replies give it: relative to the main root, and absolute elsewhere."""
        return absolute_path.removeprefix(self.main.path + os.sep)

    def absolute(self, shown_path: str) -> str:
        return os.path.join(self.main.path, shown_path)


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)
