"""What the library returns and `--json` prints. Released fields keep their name and meaning; new ones may be added.

Lines start at 1. Paths are relative to the main root, and absolute in other roots.
"""

from msgspec import Struct


class Place(Struct, frozen=True, kw_only=True):
    """A span of lines in a file."""

    path: str
    line: int
    end_line: int


class Symbol(Struct, frozen=True, kw_only=True):
    """A named thing, at its definition if it has one."""

    id: int
    name: str
    kind: str
    language: str
    path: str
    line: int
    end_line: int
    signature: str
    doc: str
    is_test: bool
    declared: Place | None = None
    """Its declaration, where that is apart from the definition."""


class Excerpt(Struct, frozen=True, kw_only=True):
    """Lines `line` to `end_line` of a symbol's source, as they are on disk now."""

    symbol_id: int
    path: str
    line: int
    end_line: int
    text: str
    lines_cut: int
    """How many lines of the symbol follow the excerpt."""


class Link(Struct, frozen=True, kw_only=True):
    """A symbol that was reached from another one, `origin`, and the lines that connect the two."""

    symbol: Symbol
    kind: str
    """The kind of edge; or with none, `mention` in code or configuration, `prose` in comments or documents.

    In an outline it is `member`: `lines` are then the first and last, and `texts` the signature.
    """
    direction: str
    """`in` where `symbol` calls (inherits from, ...) `origin`, and `out` for the reverse."""
    origin: int
    depth: int
    certain: bool
    """False if this link, or one on the way to it, is a guess."""
    path: str
    lines: list[int]
    through: str | None = None
    """The base method that the call names, where it reaches `origin` by dynamic dispatch."""
    other_sites: list[Place] = []
    """Sites in other files than `path`, where a symbol has several definitions."""
    role: str = ""
    """`call`, `read`, `write`, `type`, `import` or `mention`. A mention is never certain. Empty for an override."""
    texts: list[str] = []
    """The source of the first of `lines`, as many as are shown."""


class Exploration(Struct, frozen=True, kw_only=True):
    """The answer to `explore`. Each list holds what fits the budget; the totals say what there is."""

    query: str
    matches: list[Symbol]
    total_matches: int
    excerpts: list[Excerpt]
    related: list[Link]
    total_related: int
    call_paths: list[list[Symbol]]
    notes: list[str]
    """All that makes the answer less than complete."""


class Reading(Struct, frozen=True, kw_only=True):
    """The answer to `read`: a page of one symbol's source, or the candidates of an ambiguous name."""

    symbol: Symbol | None
    excerpt: Excerpt | None
    next_offset: int | None
    candidates: list[Symbol]
    total_candidates: int
    notes: list[str]
    range: Place | None = None
    """The lines that were asked for, if a range was. `symbol` is then the innermost that holds them all."""
    holders: list[Symbol] = []
    """For a range, the classes and functions that the page's lines belong to."""


class Part(Struct, frozen=True, kw_only=True):
    """A file or folder in the map of a folder. A folder's path ends with a slash."""

    path: str
    source_files: int
    other_files: int
    lines: int = 0
    doc: str = ""
    most_used: list[Symbol] = []
    depends_on: list[str] = []
    """The parts that it uses, in the mapped folder or outside, the most used first."""
    total_depends_on: int = 0


class TestFile(Struct, frozen=True, kw_only=True):
    """A file of tests that may run the code in question."""

    path: str
    line: int
    """Where the way to that code starts, or 0."""
    certain: bool
    """Whether the way has only certain edges."""
    reason: str


class Trace(Struct, frozen=True, kw_only=True):
    """The answer to `trace`: a page of links, or the candidates of an ambiguous name."""

    relation: str
    symbol: Symbol | None
    to: Symbol | None
    depth: int
    links: list[Link]
    total: int
    total_uncertain: int
    total_tests: int
    offset: int
    next_offset: int | None
    candidates: list[Symbol]
    total_candidates: int
    notes: list[str]
    total_mentions: int = 0
    """The links among `total_uncertain` that rest on the text alone."""
    total_namesakes: int = 0
    """The lines that hold the name but certainly mean another symbol. They are not listed."""
    parts: list[Part] = []
    """For the `members` of a folder, in the place of `links`."""
    entry_points: list[str] = []
    """For the `members` of a folder: its programs, declared commands and files of routes, in words."""
    tests: list[TestFile] = []
    """For `impact`, on its first page: all the test files to run, the likeliest first."""


class ChangedSymbol(Struct, frozen=True, kw_only=True):
    """A symbol that differs from a revision. A file stands for what lies outside its symbols."""

    symbol: Symbol
    """As it was in the revision, if it is removed."""
    change: str
    """`added`, `changed` or `removed`."""
    users: list[Link]
    """For a removed symbol, the first of the places that still name it."""
    total_users: int


class Changes(Struct, frozen=True, kw_only=True):
    """The answer to `changes`. `symbols` and `tests` are whole, whatever the text has room for."""

    base: str
    total_files: int
    symbols: list[ChangedSymbol]
    dependents: list[Link]
    """The nearest."""
    total_dependents: int
    tests: list[TestFile]
    """The likeliest to fail first."""
    total_test_files: int
    commands: list[str]
    """Shell commands that run those tests from the main root, where the runner is plain."""
    notes: list[str]


class Refresh(Struct, frozen=True, kw_only=True):
    """The work that catching up with the disk took, in files."""

    changed: int
    parsed: int
    linked: int
