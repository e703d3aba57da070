"""Answers a question about a codebase with its best matches, their source, and how they connect, within a budget."""

from __future__ import annotations

from bearings.answers import explore_text, gaps, lookup, wording
from bearings.answers.matching import Matching, match
from bearings.answers.neighbourhood import neighbourhood
from bearings.facts import kinds
from bearings.index.view import Source, StaleSourceError, View
from bearings.records import Excerpt, Exploration, Symbol
from bearings.search import names

MAX_LINE = 400  # Characters. A longer line is generated.
OPENING_LINES = 22  # Enough to see what a function does; every excerpt gets these before any gets more.
SHORT_TAIL = 8  # Lines that are cheaper to show than to make the agent ask for.
OPENING_CHARACTERS = 1700
OUTLINE_CHARACTERS = 700  # For a class that merely matches, whose methods say more.
# Shares of the budget. What one part leaves goes to the source.
NEIGHBOURHOOD_SHARE, LIST_SHARE = 0.11, 0.07
NAMED_SHARE, BEST_MATCH_SHARE = 0.8, 0.35
CLEAR_LEAD = 0.7  # The best match gets that share only if the next scores less than this of it.
WEAKEST_WITH_SOURCE = 0.3
MAX_SEEDS = 3
MAX_PASSED_OVER = 3
SMALLEST_EXCERPT = 150
CHANGING = "Some matches are listed without source, as their files are being changed right now."


def explore(view: View, query: str, path: str | None = None, budget: int | None = None) -> Exploration:
    query, budget = wording.checked_text(query, "query"), wording.checked_budget(budget)
    graph = view.graph
    matching = match(view, query, path)
    best = lookup.symbols_of(graph, matching.ids[: min(matching.named or MAX_SEEDS, MAX_SEEDS)])
    notes = matching.notes + gaps.gap_notes(view)
    if best:
        notes += [f"{wording.name_of(best[0])}: {note}" for note in gaps.symbol_notes(view, best[0])]
    elif similar := lookup.symbols_of(graph, names.suggest(graph, query)):
        notes.append(f"Similar names: {', '.join(wording.name_of(symbol) for symbol in similar)}.")
    room = budget - wording.notes_size(notes) - explore_text.FRAME - min(len(query), explore_text.MAX_QUERY)

    around = neighbourhood(graph, best, matching.ids, int(room * NEIGHBOURHOOD_SHARE))
    room -= around.size
    for_list = min(int(budget * LIST_SHARE), 100 * len(matching.ids[1:]))
    excerpts, spent, changing = _excerpts(view, matching, room - for_list)
    room -= spent
    notes += [CHANGING] * changing
    shown = {excerpt.symbol_id for excerpt in excerpts}
    listed = []
    for id_ in matching.ids:
        if (id_ in shown or room > 0) and (symbol := graph.symbol(id_)):
            room -= 0 if id_ in shown else len(explore_text.match_line(symbol)) + 1
            listed += [symbol] * (id_ in shown or room >= 0)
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


def _excerpts(view: View, matching: Matching, room: int) -> tuple[list[Excerpt], int, bool]:
    """First the opening of each good match, then as much more of the best ones as still fits.

    Also gives the room spent, and whether a match was passed over because its file keeps changing.
    """
    chosen: list[tuple[Symbol, Excerpt]] = []
    sources: dict[str, Source] = {}
    left, passed_over, changing = room, 0, False
    for rank, (id_, score) in enumerate(zip(matching.ids, matching.scores, strict=True)):
        if score < WEAKEST_WITH_SOURCE or left < SMALLEST_EXCERPT or passed_over > MAX_PASSED_OVER:
            break
        symbol = view.graph.symbol(id_)
        assert symbol is not None
        if rank >= matching.named and symbol.kind in ("file", "namespace", "module"):
            continue
        if any(shown.path == symbol.path and shown.line <= symbol.line <= shown.end_line for _, shown in chosen):
            continue
        try:
            sources[symbol.path] = sources.get(symbol.path) or view.source(symbol.path)
        except StaleSourceError:
            if not view.is_retry or rank < matching.named or not chosen:
                raise
            left -= 0 if changing else wording.notes_size([CHANGING])
            passed_over, changing = passed_over + 1, True
            continue
        size, lines = _allowance(matching, rank, symbol, room, left)
        excerpt = wording.excerpt_of(symbol, sources[symbol.path], symbol.line, size, MAX_LINE, lines)
        if (cost := explore_text.excerpt_cost(symbol, excerpt)) <= left and not _overlaps(excerpt, chosen):
            chosen.append((symbol, excerpt))
            left -= cost
        else:
            passed_over += 1
    for at, (symbol, excerpt) in enumerate(chosen):
        if excerpt.lines_cut and left > SMALLEST_EXCERPT:
            size = wording.numbered_size(excerpt) + left - 10
            longer = wording.excerpt_of(symbol, sources[symbol.path], symbol.line, size, MAX_LINE)
            if not _overlaps(longer, chosen[:at] + chosen[at + 1 :]):
                chosen[at] = symbol, longer
                left -= explore_text.excerpt_cost(symbol, longer) - explore_text.excerpt_cost(symbol, excerpt)
    return [excerpt for _, excerpt in chosen], room - left, changing


def _allowance(matching: Matching, rank: int, symbol: Symbol, room: int, left: int) -> tuple[int, int | None]:
    """The characters of a match's opening, and its lines that are not blank."""
    left -= explore_text.heading_cost(symbol)
    least = min(OPENING_CHARACTERS, left)
    if rank < matching.named:
        return min(max(int(room * NAMED_SHARE / matching.named), least), left), None
    if symbol.kind in kinds.CONTAINER_KINDS:
        return OUTLINE_CHARACTERS, OPENING_LINES // 2
    if not rank and max(matching.scores[1:], default=0) < CLEAR_LEAD:
        return max(int(room * BEST_MATCH_SHARE), least), None
    is_short = symbol.end_line - symbol.line < OPENING_LINES + SHORT_TAIL
    return OPENING_CHARACTERS if rank else least, None if is_short else OPENING_LINES


def _overlaps(excerpt: Excerpt, others: list[tuple[Symbol, Excerpt]]) -> bool:
    return any(
        other.path == excerpt.path and other.line <= excerpt.end_line and excerpt.line <= other.end_line
        for _, other in others
    )
