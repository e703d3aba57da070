"""Breadth-first walks over the edges, a whole level at a time."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct

from bearings.facts import kinds
from bearings.store.arrays import Array, contains, distinct, first_of_each, run_starts
from bearings.store.edge_segment import (
    NO_EDGES,
    PLACE,
    SOURCE,
    TARGET,
    files_of,
    kinds_of,
    lines_of,
    unpacked,
)
from bearings.store.graph import Graph

MAX_OVERRIDE_DEPTH = 30
_FACTS = np.ones(kinds.KIND_MASK + 1, bool)
_FACTS[list(kinds.GUESSES)] = False
_DISPATCHED = np.isin(np.arange(kinds.KIND_MASK + 1), list(kinds.DISPATCHED))


class Route(Struct, frozen=True):
    """Which edges a walk follows, and in which direction."""

    inward: bool
    edge_kinds: Collection[int]
    dispatch: bool = False
    """Inward, also take the calls of the methods that a symbol overrides."""


class Step(Struct, frozen=True):
    """How one symbol was reached."""

    id: int
    origin: int
    kind: int
    certain: bool
    through: int
    """The overridden method that the edge really ends at, or zero."""
    path: str
    lines: list[int]
    elsewhere: list[tuple[str, int]]
    """Sites in other files, where a symbol has several definitions."""


class Level:
    """The symbols first reached at one depth, each by its best edge."""

    def __init__(self, graph: Graph, route: Route, edges: Array, ids: Array, origins: Array, certain: Array) -> None:
        self._graph, self._route = graph, route
        self._found = edges, ids, origins, certain
        self.ids = distinct(ids)
        """In ascending order."""
        self.certain = np.ones(len(self.ids), bool) if certain.all() else contains(np.sort(ids[certain]), self.ids)

    @cached_property
    def _grouped(self) -> tuple[Array, Array, Array]:
        """The edges and their origins by symbol, each one's best first, and where each symbol's begin."""
        edges, ids, origins, certain = self._found
        indirect = edges[:, TARGET if self._route.inward else SOURCE] != origins
        order = np.lexsort((edges[:, PLACE], indirect, kinds_of(edges), ~certain, ids))
        return edges.take(order, axis=0), origins.take(order), run_starts(ids.take(order))

    def in_source_order(self, last: Array) -> Array:
        """Positions in `ids`: the certain first, then those not marked `last`, then by path and line."""
        edges = self._grouped[0].take(self._grouped[2], axis=0)
        return np.lexsort(
            (self.ids, lines_of(edges), self._graph.edges.path_ranks[files_of(edges)], last, ~self.certain)
        )

    def step(self, at: int) -> Step:
        all_edges, all_origins, starts = self._grouped
        span = slice(starts[at], starts[at + 1] if at + 1 < len(starts) else None)
        edges, origins = all_edges[span].tolist(), all_origins[span].tolist()
        _, target, place = edges[0]
        origin, (file, _, kind) = origins[0], unpacked(place)
        alike = [unpacked(edge[PLACE]) for edge, by in zip(edges, origins, strict=True) if by == origin]
        sites = sorted({(in_file, line) for in_file, line, of_kind in alike if _FACTS[of_kind] == _FACTS[kind]})
        lines = [line for in_file, line in sites if in_file == file]
        elsewhere = [(self._graph.edges.path(in_file), line) for in_file, line in sites if in_file != file]
        indirect = self._route.inward and kind not in kinds.BY_NAME and self._graph.aliases.canonical(target) != origin
        kind = kinds.MAY_CALL if kind in kinds.BY_NAME else kind
        path = self._graph.edges.path(file)
        return Step(
            int(self.ids[at]), origin, kind, bool(self.certain[at]), target if indirect else 0, path, lines, elsewhere
        )

    def find(self, id_: int) -> int | None:
        at = int(self.ids.searchsorted(id_))
        return at if at < len(self.ids) and self.ids[at] == id_ else None


def walk(graph: Graph, starts: Sequence[int], route: Route, *, widest: int | None = None) -> Iterator[Level]:
    """Yields each level for as long as the caller goes on. A start appears only if it leads straight to itself.

    `widest` follows only so many symbols of each level.
    """
    followed = np.zeros(kinds.KIND_MASK + 1, bool)
    followed[list(route.edge_kinds)] = True
    near = TARGET if route.inward else SOURCE
    frontier = seen = distinct(np.array(starts, np.int64))
    sure, may_recur = np.ones(len(frontier), bool), len(frontier) == 1
    while len(frontier):
        # Linking has given every source its declaration's id, but a target may still have its definition's.
        edges = graph.edges.at_any(near, graph.aliases.spellings(frontier) if route.inward else frontier)
        edges = edges.compress(followed.take(kinds_of(edges)), axis=0)
        targets = graph.aliases.canonicals(edges[:, TARGET])
        origins = targets if route.inward else edges[:, SOURCE]
        if route.dispatch:
            calls, overriders = dispatched_calls(graph, frontier)
            if len(calls):
                edges, origins = np.concatenate([edges, calls]), np.concatenate([origins, overriders])
        ids = edges[:, SOURCE] if route.inward else targets
        certain = _FACTS.take(kinds_of(edges))
        if not sure.all():
            certain &= sure[frontier.searchsorted(origins)]
        new = ~contains(seen, ids) | may_recur
        if not new.any():
            return
        level = Level(graph, route, edges.compress(new, axis=0), ids[new], origins[new], certain[new])
        yield level
        onward = ~contains(seen, level.ids) if may_recur else slice(None)
        frontier, sure, may_recur = level.ids[onward][:widest], level.certain[onward][:widest], False
        seen = np.sort(np.concatenate([seen, level.ids]))


def by_name(graph: Graph, calls: Iterable[tuple[int, int, int]], known: Iterable[Array]) -> Level | None:
    """The symbols, other than those known, with an unresolved call of one of these kinds, stand-ins and symbols."""
    found, origins = [NO_EDGES], []
    for kind, stand_in, origin in calls:
        edges = graph.edges.at(TARGET, stand_in)
        found.append(edges[kinds_of(edges) == kind])
        origins += [origin] * len(found[-1])
    edges = np.concatenate(found)
    new = ~contains(np.sort(np.concatenate([NO_EDGES[:, SOURCE], *known])), edges[:, SOURCE])
    if not new.any():
        return None
    edges = edges[new]
    return Level(graph, Route(True, ()), edges, edges[:, SOURCE], np.array(origins)[new], np.zeros(len(edges), bool))


def path_to(levels: Sequence[Level], id_: int) -> list[Step]:
    """The steps from a start to a symbol of the last level."""
    steps = []
    for level in reversed(levels):
        at = level.find(id_)
        assert at is not None
        steps.append(level.step(at))
        id_ = steps[-1].origin
    return steps[::-1]


def dispatched_calls(graph: Graph, methods: Array) -> tuple[Array, Array]:
    """The calls that name a method which one of these overrides, and for each the overrider that it may reach."""
    overriders = methods
    edges, origins = NO_EDGES, methods[:0]
    for _ in range(MAX_OVERRIDE_DEPTH):
        overrides = graph.edges.at_any(SOURCE, methods)
        overrides = overrides[kinds_of(overrides) == kinds.OVERRIDES]
        if not len(overrides):
            break
        overriders = overriders[methods.searchsorted(overrides[:, SOURCE])]
        firsts = first_of_each(overrides[:, TARGET])
        methods, overriders = overrides[firsts, TARGET], overriders[firsts]
        calls = graph.edges.at_any(TARGET, methods)
        calls = calls[_DISPATCHED.take(kinds_of(calls)) & (calls[:, PLACE] & kinds.BOUND == 0)]
        edges = np.concatenate([edges, calls])
        origins = np.concatenate([origins, overriders[methods.searchsorted(calls[:, TARGET])]])
    return edges, origins
