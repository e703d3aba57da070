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
    """The kind of edge; or with none, `mention` in code or configuration, `prose` in comments or documents."""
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


class Refresh(Struct, frozen=True, kw_only=True):
    """The work that catching up with the disk took, in files."""

    changed: int
    parsed: int
    linked: int
