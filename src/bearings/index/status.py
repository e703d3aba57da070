"""What the index says about itself."""

from msgspec import Struct

MAX_LISTED = 200


class Progress(Struct, frozen=True):
    phase: str
    done: int
    total: int
    """Zero where a phase has no steps to count."""

    def __str__(self) -> str:
        return f"{self.phase}, {self.done:,} of {self.total:,} files" if self.total else self.phase


class FileProblem(Struct, frozen=True):
    path: str
    reason: str


class RootStatus(Struct, frozen=True):
    path: str
    files: int
    missing: bool


class IndexStatus(Struct, frozen=True, kw_only=True):
    state: str
    """`indexing`, `ready` or `failed`."""
    progress: Progress | None = None
    error: str | None = None
    files: int = 0
    symbols: int = 0
    """Counts each declaration and definition."""
    edges: int = 0
    parsed: int = 0
    linked: int = 0
    skipped: list[FileProblem] = []
    total_skipped: int = 0
    partly_parsed: list[FileProblem] = []
    total_partly_parsed: int = 0
    roots: list[RootStatus] = []
    languages: dict[str, int] = {}
    unsupported: dict[str, int] = {}
    """The source files of each programming language that the graph does not know."""
    other_files: int = 0
    """Scripts, data and prose."""
    secret_files: int = 0
    watcher: str = "scan"
    compiled: bool = False
    notes: list[str] = []
