"""What `check --json` and `hover --json` print. Released fields keep their name and meaning; new ones may be added.

Lines and columns start at 1, and a column counts Unicode characters. Paths are relative to the main root, and absolute
in other roots; inside this package they are always absolute.
"""

from msgspec import Struct

SEVERITIES = ("error", "warning", "info", "hint")


class Position(Struct, frozen=True, order=True):
    line: int
    column: int


class Range(Struct, frozen=True, order=True):
    """From `start` up to, but not including, `end`."""

    start: Position
    end: Position


class Diagnostic(Struct, frozen=True, kw_only=True):
    path: str
    range: Range
    severity: str
    """One of `SEVERITIES`."""
    code: str | None
    message: str
    source: str
    """The tool that found it, in its own words."""


class Unchecked(Struct, frozen=True, kw_only=True):
    """A file about which nothing is known."""

    path: str
    status: str
    """`checking` (asking again will help) or `could_not_check`."""
    reason: str


class Report(Struct, frozen=True, kw_only=True):
    """What is broken in some files now. Each list may be cut; the totals say what there is."""

    status: str
    """`errors` if any was found; else `checking` or `could_not_check` if a file is unchecked; else `clean`."""
    counts: dict[str, int]
    """For each severity, before filtering."""
    diagnostics: list[Diagnostic]
    total_diagnostics: int
    """After filtering by severity, before the cut."""
    files_checked: int
    unchecked: list[Unchecked]
    total_unchecked: int
    files_out_of_scope: int | None
    """The workspace's other source files. None where files were named, or the workspace is not yet indexed."""
    notes: list[str]
    """All that makes the answer less than certain, such as guessed compiler flags."""


class Delta(Struct, frozen=True, kw_only=True):
    """What a conversation's edits have changed since it was last told."""

    new: list[Diagnostic]
    total_new: int
    may_predate: list[Diagnostic]
    """Found after the edit, in files whose state before it is not known."""
    total_may_predate: int
    fixed: int
    checked: list[str]
    unchecked: list[Unchecked]
    dependents_cut: int
    notes: list[str]


class Hover(Struct, frozen=True, kw_only=True):
    status: str
    """`found`, `nothing` (the server knows nothing of that place), `checking` or `could_not_check`."""
    path: str
    position: Position
    text: str | None
    """Markdown, if found."""
    reason: str | None
    """Why there is no answer, if `checking` or `could_not_check`."""


class ServerState(Struct, frozen=True, kw_only=True):
    """The server of one language in one project."""

    language: str
    server: str | None
    """None until one has been found."""
    project: str
    state: str
    """`starting`, `checking`, `ready`, `stopped`, `unavailable` or `degraded`."""
    detail: str
    """The configuration that was chosen, or the reason why it cannot run."""
    pid: int | None
    crashes: int


class Installation(Struct, frozen=True, kw_only=True):
    """Whether a server is on this machine."""

    server: str
    language: str
    path: str | None
    install: str
    problem: str | None
    """Why the program that was found or configured cannot be used."""


def unanswered_report(status: str, why: str) -> Report:
    """For when no server could even be asked."""
    return Report(
        status=status,
        counts=dict.fromkeys(SEVERITIES, 0),
        diagnostics=[],
        total_diagnostics=0,
        files_checked=0,
        unchecked=[],
        total_unchecked=0,
        files_out_of_scope=None,
        notes=[why],
    )
