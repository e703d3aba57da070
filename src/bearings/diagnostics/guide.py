"""What diagnostics need to know of the rest of Bearings. All paths are absolute."""

from typing import Protocol

from bearings.workspace.model import Workspace


class GraphView(Protocol):
    def dependents(self, paths: list[str]) -> list[str]:
        """The files that the last changes of these may break, likeliest first."""

    def source_files(self) -> list[str]: ...

    def include_folders(self) -> list[str]: ...


class Guide(Protocol):
    def workspace(self) -> Workspace: ...

    def changes_since(self, cursor: int | None) -> tuple[int, list[str]]:
        """A new cursor, and the files created, changed or deleted since the given one."""

    def left_out(self) -> list[str]:
        """The files and folders in the roots whose changes `changes_since` does not report."""

    def graph(self, wait: float | None) -> GraphView:
        """The graph of the disk as it is now. Raises `NotReadyError` after `wait` seconds."""
