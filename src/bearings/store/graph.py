"""An immutable graph: gathers the places of a symbol, wherever they lie, into one record."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from bearings.facts import kinds
from bearings.facts.hashing import language_seed, name_hash, unresolved_id
from bearings.records import Place, Symbol
from bearings.store.aliases import Aliases
from bearings.store.arrays import Array, matches
from bearings.store.layers import EdgeLayers, SymbolLayers
from bearings.store.symbol_segment import SymbolSegment

MAX_CACHED_SYMBOLS = 5000  # The neighbourhoods of a few dozen questions, in about 3 MB.
MAX_PLACES_COMPARED = 200  # A namespace has a place in every file, and any of them will do.


class Row(NamedTuple):
    """One place of a symbol. Rows sort definitions first, then by path."""

    is_declaration: bool
    is_unlikely: bool
    is_test: bool
    path: str
    line: int
    end_line: int
    number: int
    segment: SymbolSegment

    def place(self) -> Place:
        return Place(path=self.path, line=self.line, end_line=self.end_line)


class Graph:
    def __init__(self, symbols: SymbolLayers, edges: EdgeLayers) -> None:
        self.symbols = symbols
        self.edges = edges
        self._cached: dict[int, tuple[Symbol | None, bool]] = {}

    def symbol(self, id_: int, near: str | None = None, line: int = 0) -> Symbol | None:
        """Of several definitions, such as one per platform, gives the one that holds or is nearest to a place."""
        cached = self._cached.get(id_)
        if cached is None:
            if len(self._cached) > MAX_CACHED_SYMBOLS:
                self._cached = {}
            rows = self.rows(id_, MAX_PLACES_COMPARED)
            several = len(rows) > 2 or (len(rows) == 2 and rows[0].is_declaration == rows[1].is_declaration)
            cached = self._cached[id_] = self.record(rows[0], rows) if rows else None, several
        if near is None or not cached[1]:
            return cached[0]
        rows = self.rows(id_, MAX_PLACES_COMPARED)
        return self.record(nearest(rows, near, line), rows)

    def rows(self, id_: int, limit: int | None = None) -> list[Row]:
        id_ = self.aliases.canonical(id_)
        found = [
            row_at(segment, number)
            for spelling in (id_, *self.aliases.definitions_of(id_))
            for segment in self.symbols.segments
            for number in segment.rows_with_id(spelling)[:limit]
            if self.symbols.is_live(segment, number)
        ]
        return sorted(found, key=lambda row: row[:6]) if len(found) > 1 else found

    def record(self, shown: Row, rows: list[Row]) -> Symbol:
        segment, number = shown.segment, shown.number
        id_ = self.aliases.canonical(segment.id_of(number))
        qualifier, name, signature, doc = segment.texts_of(number)
        kind = segment.kind_of(number)
        declarations = [row for row in rows if row.is_declaration and row is not shown]
        declared = nearest(declarations, shown.path) if declarations and not shown.is_declaration else None
        if declared is not None:
            # Only the declaration is sure to know its scope: `A::f` may be a method, or a namespace's function.
            qualifier, name, _, declared_doc = declared.segment.texts_of(declared.number)
            kind, doc = declared.segment.kind_of(declared.number), declared_doc or doc
        return Symbol(
            id=id_,
            name=qualifier + name,
            kind=kind,
            language=segment.headers[segment.file_of(number)].language,
            path=shown.path,
            line=shown.line,
            end_line=shown.end_line,
            signature=signature,
            doc=doc,
            is_test=bool(segment.flags_of(number) & kinds.TEST),
            declared=declared.place() if declared else None,
        )

    def named(self, name: str) -> Iterator[tuple[SymbolSegment, int]]:
        """The rows of an unqualified name in any letter case, and rarely a stranger that hashes alike."""
        hashed = name_hash(name)
        for segment in self.symbols.segments:
            yield from ((segment, row) for row in segment.rows_with_name(hashed) if self.symbols.is_live(segment, row))

    def short_name(self, id_: int) -> str:
        row = self.rows(id_, MAX_PLACES_COMPARED)[0]
        return row.segment.texts_of(row.number)[1]

    def stand_in(self, symbol: Symbol) -> int:
        """The target of the unresolved calls that bear a symbol's name."""
        return unresolved_id(language_seed(symbol.language), self.short_name(symbol.id))

    def namesakes(self, kind: int, stand_in: int, limit: int) -> tuple[str, list[int]]:
        """The name of an unresolved call, and up to `limit` + 1 of the functions that it may mean."""
        if kind == kinds.FOREIGN_MEMBER:
            return "", []
        wanted = ("method",) if kind == kinds.UNRESOLVED_MEMBER else ("function",)
        found: dict[int, None] = {}
        called = ""
        for segment in self.symbols.segments:
            for row in segment.rows_with_name(stand_in & 0xFFFFFFFF):
                name = segment.texts_of(row)[1]
                seed = language_seed(segment.headers[segment.file_of(row)].language)
                if unresolved_id(seed, name) == stand_in and self.symbols.is_live(segment, row):
                    called = name
                    if segment.kind_of(row) in wanted:
                        found[self.aliases.canonical(segment.id_of(row))] = None
                    if len(found) > limit:
                        return called, sorted(found)
        return called, sorted(found)

    def are_tests(self, ids: Array) -> Array:
        product = np.zeros(len(ids), bool)
        for segment in self.symbols.segments:
            at, owners = matches(segment.sorted_ids, ids)
            rows = segment.id_order[at]
            chosen = segment.classes[rows, 1] & kinds.TEST == 0
            if (alive := self.symbols.live(segment, rows)) is not None:
                chosen &= alive
            product[owners[chosen]] = True
        return ~product

    @cached_property
    def suffixes(self) -> list[str]:
        """The extensions of its files."""
        return sorted({path[path.rfind(".") :] for segment in self.symbols.segments for path in segment.paths})

    @cached_property
    def aliases(self) -> Aliases:
        return Aliases(self.edges.defines())


def row_at(segment: SymbolSegment, number: int) -> Row:
    flags, path = segment.flags_of(number), segment.paths[segment.file_of(number)]
    marks = bool(flags & kinds.DECLARATION), bool(flags & kinds.UNLIKELY), bool(flags & kinds.TEST)
    return Row(*marks, path, *segment.span_of(number), number, segment)


def nearest(rows: list[Row], path: str, line: int = 0) -> Row:
    def distance(row: Row) -> tuple[bool, bool, bool, int]:
        holds = row.path == path and row.line <= line <= row.end_line
        shared = takewhile(lambda pair: pair[0] == pair[1], zip(row.path, path, strict=False))
        return not holds, row.is_declaration, row.is_unlikely, -len(list(shared))

    return min(rows, key=distance) if len(rows) > 1 else rows[0]
