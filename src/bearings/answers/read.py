"""One symbol's current source, a page at a time."""

from bearings.answers import gaps, lookup, wording
from bearings.errors import InputError
from bearings.index.view import View
from bearings.records import Reading

DOC_SHARE = 0.2  # Of the budget.


def read(view: View, node_id: int | str, offset: int = 0, budget: int | None = None) -> Reading:
    """`offset` counts the symbol's lines, or the candidates of an ambiguous name."""
    budget = wording.checked_budget(budget)
    if offset < 0:
        raise InputError(f"The offset must not be negative: {offset}.")
    ids = lookup.meanings(view, node_id)
    if len(ids) > 1:
        page = lookup.candidates_page(view.graph, ids, offset, budget)
        following = offset + len(page) if offset + len(page) < len(ids) else None
        return Reading(
            symbol=None, excerpt=None, next_offset=following, candidates=page, total_candidates=len(ids), notes=[]
        )
    symbol = lookup.as_written(view, ids[0], node_id)
    if offset > symbol.end_line - symbol.line:
        raise InputError(f"{symbol.name} has {symbol.end_line - symbol.line + 1} lines; offset {offset} is past them.")
    notes = gaps.symbol_notes(view, symbol)
    empty = Reading(symbol=symbol, excerpt=None, next_offset=None, candidates=[], total_candidates=0, notes=notes)
    room = max(budget - len(reading_text(empty, offset, budget)) - 200, 200)
    source, first = view.source(symbol.path), symbol.line + offset
    excerpt = wording.excerpt_of(symbol, source, first, room, room)
    if len(source.lines(first, first)[0]) > room:
        notes = [*notes, f"Line {first} is too long for one reply, and is cut; read it from the file."]
    following = excerpt.end_line - symbol.line + 1 if excerpt.lines_cut else None
    return Reading(
        symbol=symbol, excerpt=excerpt, next_offset=following, candidates=[], total_candidates=0, notes=notes
    )


def reading_text(reading: Reading, offset: int, budget: int) -> str:
    symbol, excerpt = reading.symbol, reading.excerpt
    if symbol is None:
        return "\n".join(wording.candidates_text(reading.candidates, reading.total_candidates, offset))
    lines = [f"{wording.name_of(symbol)} ({symbol.kind}) {symbol.path}:{symbol.line}-{symbol.end_line} id={symbol.id}"]
    if symbol.declared:
        lines.append(f"Declared at {symbol.declared.path}:{symbol.declared.line}")
    if symbol.doc and not offset and not (excerpt and symbol.doc.partition("\n")[0] in excerpt.text):
        most = int(budget * DOC_SHARE)
        lines.append(f"Doc: {symbol.doc[:most]}{'…' * (len(symbol.doc) > most)}")
    if excerpt:
        lines.append(wording.numbered(excerpt))
        if reading.next_offset is not None:
            lines.append(f"… {excerpt.lines_cut} more lines; continue with offset={reading.next_offset}")
    return "\n".join(lines + wording.note_lines(reading.notes))
