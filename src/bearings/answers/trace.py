"""A symbol's callers, callees, hierarchy or dependents, or the call path from it to another."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from msgspec.structs import replace

from bearings.answers import common
from bearings.answers.trace_text import link_line, trace_text
from bearings.errors import InputError
from bearings.graph import kinds
from bearings.graph.arrays import distinct
from bearings.graph.edge_segment import SOURCE, TARGET, kinds_of
from bearings.graph.graph import Graph
from bearings.graph.traversal import Level, Route, path_to, walk
from bearings.index.view import View
from bearings.records import Link, Symbol, Trace

MAX_DEPTH = 100
DEFAULT_DEPTHS = {"callers": 1, "callees": 1, "hierarchy": MAX_DEPTH, "impact": MAX_DEPTH, "path": MAX_DEPTH}
MAX_NAMES_LISTED = 12

_USES = (kinds.CALLS, kinds.MAY_CALL, kinds.REFERENCES, kinds.INSTANTIATES)
_FAMILY = (kinds.INHERITS, kinds.OVERRIDES)
_ROUTES = {
    "callers": [Route(True, (*_USES, kinds.IMPORTS), dispatch=True)],
    "callees": [Route(False, (kinds.CALLS, kinds.MAY_CALL, kinds.REFERENCES, kinds.IMPORTS))],
    "hierarchy": [Route(False, _FAMILY), Route(True, _FAMILY)],
    "impact": [Route(True, (*_USES, *_FAMILY, kinds.IMPORTS), dispatch=True)],
}
_UNTRACKED_KINDS = ("field", "variable", "enumerator", "alias", "macro", "property", "namespace")


def trace(
    view: View,
    symbol: int | str,
    relation: str,
    to: int | str | None = None,
    depth: int | None = None,
    offset: int = 0,
    budget: int | None = None,
) -> Trace:
    budget, relation = common.checked_budget(budget), relation.strip().lower()
    _check(relation, to, depth, offset)
    empty = Trace(
        relation=relation,
        symbol=None,
        to=None,
        depth=depth or DEFAULT_DEPTHS[relation],
        links=[],
        total=0,
        total_uncertain=0,
        total_tests=0,
        offset=offset,
        next_offset=None,
        candidates=[],
        total_candidates=0,
        notes=[],
    )
    ends: list[Symbol] = []
    for wanted in (symbol,) if to is None else (symbol, to):
        ids = common.meanings(view, wanted)
        if len(ids) > 1:
            page = common.candidates_page(view.graph, ids, offset, budget - 300)
            following = offset + len(page) if offset + len(page) < len(ids) else None
            notes = [f"The ambiguous name is {wanted:.100}."] if to is not None else []
            return replace(empty, candidates=page, total_candidates=len(ids), next_offset=following, notes=notes)
        ends += common.symbols_of(view.graph, ids)
    notes = [note for end in ends for note in common.symbol_notes(view, end)]
    empty = replace(empty, symbol=ends[0], to=ends[1] if to is not None else None, notes=notes)
    found, links = _path(view, empty, *ends) if to is not None else _reach(view, empty, ends[0])
    if offset and offset >= found.total:
        raise InputError(f"There are {found.total} results; offset {offset} is past them.")
    return _paged(view.graph, replace(found, notes=found.notes + common.gap_notes(view)), links, budget)


def _check(relation: str, to: int | str | None, depth: int | None, offset: int) -> None:
    if relation not in DEFAULT_DEPTHS:
        raise InputError(f"The relation must be one of {', '.join(DEFAULT_DEPTHS)}, not {relation!r:.50}.")
    if (relation == "path") != (to is not None):
        raise InputError("The relation `path` needs `to`, the symbol to reach; no other relation takes it.")
    if depth is not None and not 1 <= depth <= MAX_DEPTH:
        raise InputError(f"The depth must be from 1 to {MAX_DEPTH}, not {depth}.")
    if offset < 0:
        raise InputError(f"The offset must not be negative: {offset}.")


def _reach(view: View, found: Trace, symbol: Symbol) -> tuple[Trace, Iterator[Link]]:
    graph, relation = view.graph, found.relation
    starts = [symbol.id]
    if relation in ("impact", "callees") and symbol.kind in kinds.CONTAINER_KINDS:
        starts += graph.inside(symbol.id)
    by_name = _by_name(graph, symbol) if relation in ("callers", "impact") else None
    groups: list[tuple[Route, int, Level]] = []
    notes = list(found.notes)
    for route in _ROUTES[relation]:
        deeper = relation == "impact"  # Only there is a reader misled by a depth that they chose themselves.
        levels = list(islice(walk(graph, starts, route, by_name=by_name), found.depth + deeper))
        if len(levels) > found.depth:
            notes.append(f"More dependents lie beyond depth {found.depth}.")
        groups += [(route, depth, level) for depth, level in enumerate(levels[: found.depth], 1)]
    tests = [graph.are_tests(level.ids) for _, _, level in groups]
    if relation == "callees":
        notes += _unresolved_callee_notes(graph, starts)
    elif relation != "hierarchy":
        notes += _caller_notes(graph, symbol, by_name, len(groups))

    def links() -> Iterator[Link]:
        skip = found.offset
        for (route, depth, level), is_test in zip(groups, tests, strict=True):
            if skip < len(level.ids):
                for at in level.in_source_order(is_test)[skip:]:
                    yield common.link_of(graph, level.step(at), depth, inward=route.inward)
            skip = max(skip - len(level.ids), 0)

    found = replace(
        found,
        total=sum(len(level.ids) for _, _, level in groups),
        total_uncertain=sum(int((~level.certain).sum()) for _, _, level in groups),
        total_tests=sum(int(is_test.sum()) for is_test in tests),
        notes=notes,
    )
    if relation == "impact" and found.total_tests:
        test_ids = np.concatenate([level.ids[is_test] for (_, _, level), is_test in zip(groups, tests, strict=True)])
        found.notes.insert(0, _test_files_note(graph, test_ids[:5000].tolist(), len(test_ids)))
    return found, links()


def _by_name(graph: Graph, symbol: Symbol) -> tuple[int, int] | None:
    if symbol.kind in ("method", "field", "property"):
        return kinds.UNRESOLVED_MEMBER, graph.stand_in(symbol)
    return None if symbol.kind == "file" else (kinds.UNRESOLVED_NAME, graph.stand_in(symbol))


def _caller_notes(graph: Graph, symbol: Symbol, by_name: tuple[int, int] | None, depth_reached: int) -> list[str]:
    notes = []
    if by_name is not None:
        name, unresolved = graph.short_name(symbol.id), kinds_of(graph.edges.at(TARGET, by_name[1]))
        listed = int((unresolved == by_name[0]).sum())
        if listed:
            notes.append(f"{listed:,} unresolved call(s) of `{name}` are included as possible, by their name alone.")
        if others := len(unresolved) - listed:
            form = "with" if by_name[0] == kinds.UNRESOLVED_NAME else "without"
            notes.append(
                f"{others:,} unresolved call(s) of `{name}` {form} a receiver are not listed; search the text."
            )
        if not depth_reached and not len(unresolved):
            notes.append(
                f"No unresolved call is named `{name}` either. Calls by reflection or generated code are not seen."
            )
    if depth_reached > 1:
        notes.append("Past the first step, calls that could not be resolved are not followed.")
    if symbol.kind in _UNTRACKED_KINDS or symbol.kind in kinds.TYPE_KINDS:
        unseen = (
            "Its uses as a type" if symbol.kind in kinds.TYPE_KINDS else f"Uses of a {symbol.kind} that are not calls"
        )
        notes.append(f"{unseen} are not in the graph; search the text for those.")
    return notes


def _unresolved_callee_notes(graph: Graph, starts: Sequence[int]) -> list[str]:
    edges = graph.edges.at_any(SOURCE, distinct(np.array(starts, np.int64)))
    edges = edges[kinds_of(edges) > kinds.DEFINES]
    if not len(edges):
        return []
    calls = dict.fromkeys(zip(kinds_of(edges).tolist(), edges[:, TARGET].tolist(), strict=True))
    names = sorted({graph.namesakes(kind, stand_in, 0)[0] for kind, stand_in in islice(calls, 200)} - {""})
    more = ", …" if len(names) > MAX_NAMES_LISTED else ""
    known = f" These names exist in the project: {', '.join(names[:MAX_NAMES_LISTED])}{more}." if names else ""
    return [f"{len(edges):,} of its calls could not be resolved, and are not listed.{known}"]


def _test_files_note(graph: Graph, nearest_first: list[int], total: int) -> str:
    paths = list(dict.fromkeys(row.path for id_ in nearest_first for row in graph.rows(id_, 1)[:1]))
    rest = len(paths) - MAX_NAMES_LISTED
    more = f" and {'at least ' * (total > len(nearest_first))}{rest:,} more" if rest > 0 else ""
    return f"Test files affected, nearest first: {', '.join(paths[:MAX_NAMES_LISTED])}{more}."


def _path(view: View, found: Trace, start: Symbol, goal: Symbol) -> tuple[Trace, Iterator[Link]]:
    graph = view.graph
    links = _shortest(graph, start, goal, (kinds.CALLS, kinds.INSTANTIATES), found.depth)
    links = links or _shortest(graph, start, goal, _USES, found.depth)
    notes = list(found.notes)
    if not links:
        notes.append(
            "Calls that could not be resolved, as through a callback or an unknown receiver, are not followed."
        )
        if _shortest(graph, goal, start, _USES, found.depth):
            notes.append("There is a path in the other direction.")
    uncertain, tests = sum(not link.certain for link in links), sum(link.symbol.is_test for link in links)
    found = replace(found, total=len(links), total_uncertain=uncertain, total_tests=tests, notes=notes)
    return found, iter(links[found.offset :])


def _shortest(graph: Graph, start: Symbol, goal: Symbol, edge_kinds: Sequence[int], depth: int) -> list[Link]:
    """Walks back from the goal, since only in that direction is it known which overrides a call may reach."""
    levels: list[Level] = []
    by_name = _by_name(graph, goal) if kinds.MAY_CALL in edge_kinds else None
    for level in islice(walk(graph, [goal.id], Route(True, edge_kinds, dispatch=True), by_name=by_name), depth):
        levels.append(level)
        if level.find(start.id) is not None:
            break
    else:
        return []
    links: list[Link] = []
    for number, step in enumerate(reversed(path_to(levels, start.id)), 1):
        certain = step.kind != kinds.MAY_CALL and all(link.certain for link in links)
        forward = replace(step, id=step.origin, origin=step.id, certain=certain)
        links.append(common.link_of(graph, forward, number, inward=False))
    return links


def _paged(graph: Graph, found: Trace, links: Iterator[Link], budget: int) -> Trace:
    room = budget - len(trace_text(graph, found)) - 250  # For headings, and the way to continue.
    page: list[Link] = []
    for link in links:
        room -= len(link_line(graph, found, link)) + 1
        if room < 0 and page:
            break
        page.append(link)
    end = found.offset + len(page)
    return replace(found, links=page, next_offset=end if end < found.total else None)
