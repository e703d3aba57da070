"""What an extractor says about one file: its symbols, the entries that others may look up, and its sites."""

from __future__ import annotations

from typing import Any

from msgspec import Struct

from bearings.graph.expressions import Call, Expr, Member, Op
from bearings.graph.hashing import symbol_id

MAX_NAME, MAX_SIGNATURE, MAX_DOC = 1000, 300, 1000  # Characters that are kept.
INLINE_DEPTH = 8  # Deeper than the types that people write; it keeps a chain of locals from growing exponentially.
INLINE_NODES = 200


class Definition(Struct, gc=False):
    """One place where a symbol is declared or defined."""

    id: int
    kind: str
    qualifier: str
    name: str
    line: int
    end_line: int
    signature: str
    doc: str
    flags: int
    body: bytes


class Parameter(Struct, frozen=True, array_like=True, gc=False, omit_defaults=True):
    type: Expr = None
    optional: bool = False
    variadic: bool = False
    name: str = ""


class Entry(Struct, array_like=True, eq=False, gc=False, omit_defaults=True):
    """What a key of the shared table leads to. Within one linker, the same entry is always the same object.

    It holds no line and nothing of a function's body, since a changed entry relinks every file that looked it up.
    Its expressions must be self-contained: see `Facts.inline`.
    """

    kind: str
    """A symbol kind, `alias` for anything that stands for `type`, or a word that only the language knows."""
    id: int = 0
    type: Expr = None
    """The value of a variable, the result of a function, or what an alias stands for."""
    parameters: tuple[Parameter, ...] = ()
    flags: int = 0
    """The language's own."""
    members: str = ""
    """For a container: its members' keys are this, followed by their names."""
    bases: tuple[Expr, ...] = ()
    generics: tuple[str, ...] = ()
    data: Any = None
    """The language's own, as JSON-like data."""
    key: str = ""
    """Set by the table, like `path`."""
    path: str = ""


class Body(Struct, array_like=True, gc=False):
    """What linking a file needs."""

    shared: list[Expr]
    sites: list[int]
    """Flat, in fours: edge kind, source id, line, shared expression."""


class Facts:
    """Collects a file's facts. The file itself is a symbol, `file_id`, and the source of its top-level sites."""

    def __init__(self, seed: int, path: str, line_count: int) -> None:
        self.path = path
        self.definitions: list[Definition] = []
        self.entries: list[tuple[str, Entry]] = []
        self.shared: list[Expr] = []
        self.sites: list[int] = []
        self.unparsed: list[tuple[int, int]] = []
        """Ranges of lines that did not parse, and so may hide symbols or calls."""
        self._seed = seed
        self._inline_budget = 0
        self._shared_index: dict[Expr, int] = {}
        folder, slash, name = path.rpartition("/")
        self.file_id = self.define(f"file {path}", "file", folder + slash, name, 1, max(line_count, 1))

    def define(
        self,
        identity: str,
        kind: str,
        qualifier: str,
        name: str,
        line: int,
        end_line: int,
        signature: str = "",
        doc: str = "",
        flags: int = 0,
        body: bytes = b"",
    ) -> int:
        """Add a symbol and give its id.

        Places with the same `identity` are one symbol, in whatever file; so it holds the path of what is local to a
        file, and never a line. `qualifier` ends with its separator (`db::Table::`). The words of `body` are searched.
        """
        id_ = symbol_id(self._seed, identity)
        self.definitions.append(Definition(id_, kind, qualifier, name, line, end_line, signature, doc, flags, body))
        return id_

    def publish(self, key: str, entry: Entry) -> None:
        """Let any file of this language find `entry` under `key`."""
        self.entries.append((key, entry))

    def share(self, expression: Expr) -> int:
        """Store an expression once, so that it is evaluated once however many sites and locals use it."""
        if type(expression) is int:
            return expression
        count = len(self.shared)
        index = self._shared_index.setdefault(expression, count)
        if index == count:
            self.shared.append(expression)
        return index

    def site(self, kind: int, source: int, line: int, expression: Expr) -> int:
        """Ask for an edge from `source` to whatever `expression` turns out to mean. Gives the shared expression.

        CALLS takes a `Call`, and the line of the callee's name. OVERRIDES takes `Member(the class, the name)`.
        REFERENCES, INHERITS, IMPORTS and DEFINES take what is named. DEFINES must precede its source's other sites.
        """
        index = self.share(expression)
        self.sites += (kind, source, line, index)
        return index

    def inline(self, expression: Expr) -> Expr:
        """Copy an expression so that it refers to no shared one, for an `Entry`. What is too deep becomes unknown."""
        self._inline_budget = INLINE_NODES
        return self._copy(expression, 0)

    def _copy(self, part: Expr, depth: int) -> Expr:
        if type(part) is int:
            part = self.shared[part]
        if not isinstance(part, (Member, Call, Op)):
            return part
        self._inline_budget -= 1
        if depth > INLINE_DEPTH or self._inline_budget < 0:
            return None
        depth += 1
        if isinstance(part, Member):
            return Member(self._copy(part.base, depth), part.name)
        if isinstance(part, Call):
            return Call(self._copy(part.callee, depth), tuple([self._copy(item, depth) for item in part.arguments]))
        return Op(part.name, tuple([self._copy(item, depth) for item in part.operands]))
