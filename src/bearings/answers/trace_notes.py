"""What a trace could not see, in words, so that its list does not pass for the whole truth."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from bearings.facts import kinds
from bearings.records import Symbol
from bearings.store.arrays import Array, distinct
from bearings.store.edge_segment import SOURCE, TARGET, kinds_of
from bearings.store.graph import Graph

MAX_LISTED = 12
MAX_LOOKED_UP = 200
MAX_TESTS_LOCATED = 5000
_UNTRACKED_KINDS = ("field", "variable", "enumerator", "alias", "macro", "property", "namespace")


def unresolved_kind(symbol: Symbol) -> int:
    """The form of call that could mean a symbol."""
    return kinds.UNRESOLVED_MEMBER if symbol.kind in ("method", "field", "property") else kinds.UNRESOLVED_NAME


def on_callers(graph: Graph, symbol: Symbol, guessed: int, depth_reached: int, depth: int) -> list[str]:
    notes = []
    if guessed:
        onward = " Their own callers are not followed." * (depth > 1)
        notes.append(f"{guessed:,} of these are listed only because an unresolved call bears the name.{onward}")
    if symbol.kind != "file":
        name, unresolved = graph.short_name(symbol.id), kinds_of(graph.edges.at(TARGET, graph.stand_in(symbol)))
        is_foreign = unresolved == kinds.FOREIGN_MEMBER
        if foreign := int(is_foreign.sum()) * (symbol.kind == "method"):
            notes.append(f"{foreign:,} call(s) of `{name}` on classes that were not found are not listed.")
        if others := int((unresolved[~is_foreign] != unresolved_kind(symbol)).sum()):
            form = "with" if unresolved_kind(symbol) == kinds.UNRESOLVED_NAME else "without"
            notes.append(
                f"{others:,} unresolved call(s) of `{name}` {form} a receiver are not listed; search the text."
            )
        elif not depth_reached and not guessed and not foreign:
            notes.append(
                f"No unresolved call is named `{name}` either. Calls by reflection or generated code are not seen."
            )
    if depth_reached and depth > 1:
        notes.append("Past the first step, calls that could not be resolved are not followed.")
    if overrides := len(_overridden(graph, np.array([symbol.id]))):
        notes.append(f"Calls that name one of its {overrides:,} override(s) are not listed; `hierarchy` gives those.")
    if symbol.kind in _UNTRACKED_KINDS or symbol.kind in kinds.TYPE_KINDS:
        unseen = (
            "Its uses as a type" if symbol.kind in kinds.TYPE_KINDS else f"Uses of a {symbol.kind} that are not calls"
        )
        notes.append(f"{unseen} are not in the graph; search the text for those.")
    return notes


def on_callees(graph: Graph, starts: Sequence[int], reached: list[Array], depth: int) -> list[str]:
    notes = []
    edges = graph.edges.at_any(SOURCE, distinct(np.concatenate([np.array(starts), *reached[: depth - 1]])))
    if len(edges := edges[np.isin(kinds_of(edges), (kinds.UNRESOLVED_MEMBER, kinds.UNRESOLVED_NAME))]):
        calls = dict.fromkeys(zip(kinds_of(edges).tolist(), edges[:, TARGET].tolist(), strict=True))
        names = sorted(
            {graph.namesakes(kind, stand_in, 0)[0] for kind, stand_in in islice(calls, MAX_LOOKED_UP)} - {""}
        )
        known = f" These names exist in the project: {_listed(names)}." if names else ""
        notes.append(f"{len(edges):,} of its calls could not be resolved, and are not listed.{known}")
    if reached and len(virtual := distinct(_overridden(graph, distinct(np.concatenate(reached))))):
        names = sorted({graph.short_name(id_) for id_ in virtual[:MAX_LOOKED_UP].tolist()})
        notes.append(f"An override may run instead of: {_listed(names)}. `hierarchy` gives those.")
    return notes


def on_tests(graph: Graph, nearest_first: Array) -> str:
    located = nearest_first[:MAX_TESTS_LOCATED].tolist()
    paths = list(dict.fromkeys(row.path for id_ in located for row in graph.rows(id_, 1)[:1]))
    beyond = f" Only the nearest {MAX_TESTS_LOCATED:,} tests are counted here." * (len(nearest_first) > len(located))
    return f"Test files affected, nearest first: {_listed(paths)}.{beyond}"


def _overridden(graph: Graph, ids: Array) -> Array:
    """A method's id, once for each of its overrides."""
    edges = graph.edges.at_any(TARGET, ids)
    found: Array = edges[kinds_of(edges) == kinds.OVERRIDES, TARGET]
    return found


def _listed(items: Sequence[str]) -> str:
    rest = len(items) - MAX_LISTED
    return ", ".join(items[:MAX_LISTED]) + f" and {rest:,} more" * (rest > 0)
