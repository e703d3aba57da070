"""Answers a question about a codebase with its best matches, their source, and how they connect, within a budget."""

from __future__ import annotations

from itertools import islice

from bearings.answers import common, explore_text
from bearings.answers.matching import Matching, match
from bearings.answers.neighbourhood import neighbourhood
from bearings.graph import kinds, names
from bearings.index.view import View
from bearings.records import Excerpt, Exploration, Symbol

MAX_LINE = 400  # Characters. A longer line is generated.
OPENING_LINES = 24  # Enough to see what a function does; every excerpt gets these before any gets more.
OPENING_CHARACTERS = 1700
OUTLINE_CHARACTERS = 700  # For a class that merely matches, whose methods say more.
# Shares of the budget. What one part leaves goes to the source.
NEIGHBOURHOOD_SHARE, LIST_SHARE = 0.13, 0.09
BEST_MATCH_SHARE = 0.25
WEAKEST_WITH_SOURCE = 0.4
MAX_SEEDS = 3


def explore(view: View, query: str, path: str | None = None, budget: int | None = None) -> Exploration:
    query, budget = common.checked_text(query, "query"), common.checked_budget(budget)
    graph = view.graph
    matching = match(view, query, path)
    symbols = common.symbols_of(graph, matching.ids)
    notes = matching.notes + common.gap_notes(view)
    if not symbols and (similar := common.symbols_of(graph, names.suggest(graph, query))):
        notes.append(f"Similar names: {', '.join(common.name_of(symbol) for symbol in similar)}.")
    if symbols:
        notes += [f"{common.name_of(symbols[0])}: {note}" for note in common.symbol_notes(view, symbols[0])]
    room = budget - sum(len(note) + 7 for note in notes) - explore_text.FRAME - min(len(query), explore_text.MAX_QUERY)

    seeds = [symbol for symbol in symbols[: matching.named or 6] if symbol.kind != "file"][:MAX_SEEDS]
    around = neighbourhood(graph, seeds, matching.ids, int(room * NEIGHBOURHOOD_SHARE))
    room -= around.size
    reserve = min(int(budget * LIST_SHARE), sum(len(common.mention(symbol)) + 4 for symbol in symbols[:20]))
    excerpts, spent = _excerpts(view, symbols, matching, room - reserve)
    room -= spent
    shown = {excerpt.symbol_id for excerpt in excerpts}
    listed = []
    for symbol in symbols:
        room -= 0 if symbol.id in shown else len(explore_text.match_line(symbol)) + 1
        if symbol.id in shown or room >= 0:
            listed.append(symbol)
    return Exploration(
        query=query,
        matches=listed,
        total_matches=matching.total,
        excerpts=excerpts,
        related=around.links,
        total_related=around.total,
        call_paths=around.paths,
        notes=notes + around.notes,
    )


def _excerpts(view: View, symbols: list[Symbol], matching: Matching, room: int) -> tuple[list[Excerpt], int]:
    """First the opening of each good match, then as much more of the best ones as still fits."""
    files: dict[str, list[bytes]] = {}
    chosen: list[tuple[Symbol, Excerpt]] = []
    left = room

    def cut(symbol: Symbol, size: int, lines: int | None = None) -> Excerpt:
        if symbol.path not in files:
            files[symbol.path] = view.lines(symbol.path)
        source = files[symbol.path]
        if lines is not None:
            filled = (at for at in range(symbol.line, len(source) + 1) if source[at - 1].strip())
            source = source[: next(islice(filled, lines - 1, None), len(source))]
        return common.excerpt_of(symbol, source, symbol.line, size, MAX_LINE)

    for rank, (symbol, score) in enumerate(zip(symbols, matching.scores, strict=True)):
        if score < WEAKEST_WITH_SOURCE or left < 200:
            break
        is_named = rank < matching.named
        is_container = symbol.kind in kinds.CONTAINER_KINDS
        if not is_named and symbol.kind in ("file", "namespace", "module"):
            continue
        if any(shown.path == symbol.path and shown.line <= symbol.line <= shown.end_line for _, shown in chosen):
            continue
        if is_named:
            excerpt = cut(symbol, max(int(room * 0.8 / matching.named), min(OPENING_CHARACTERS, left - 300)))
        elif is_container:
            excerpt = cut(symbol, OUTLINE_CHARACTERS, OPENING_LINES // 2)
        elif not chosen:
            excerpt = cut(symbol, max(int(room * BEST_MATCH_SHARE), min(OPENING_CHARACTERS, left - 300)))
        else:
            excerpt = cut(symbol, OPENING_CHARACTERS, OPENING_LINES)
        if (cost := explore_text.excerpt_cost(symbol, excerpt)) <= left and not _overlaps(excerpt, chosen):
            chosen.append((symbol, excerpt))
            left -= cost
        elif rank > 12:
            break
    for at, (symbol, excerpt) in enumerate(chosen):
        if excerpt.lines_cut and left > 100:
            before = explore_text.excerpt_cost(symbol, excerpt)
            longer = cut(symbol, len(common.numbered(excerpt)) + left)
            if not _overlaps(longer, chosen[:at] + chosen[at + 1 :]):
                chosen[at] = symbol, longer
                left -= explore_text.excerpt_cost(symbol, longer) - before
    return [excerpt for _, excerpt in chosen], room - left


def _overlaps(excerpt: Excerpt, others: list[tuple[Symbol, Excerpt]]) -> bool:
    return any(
        other.path == excerpt.path and other.line <= excerpt.end_line and excerpt.line <= other.end_line
        for _, other in others
    )
