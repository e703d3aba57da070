"""The notes that say what the graph lacks."""

from __future__ import annotations

from bearings.answers.plurals import counted
from bearings.index.view import View, unparsed_text
from bearings.records import Symbol

MAX_SHOWN_PATHS = 2


def gap_notes(view: View) -> list[str]:
    """What the graph as a whole lacks."""
    counts = {"skipped": len(view.skipped), "partly parsed": len(view.partly_parsed)}
    gaps = [counted(count, f"{what} file") for what, count in counts.items() if count]
    notes = [f"{' and '.join(gaps)} may hide more; `bearings status` names them."] if gaps else []
    return notes + view.account.unsupported_notes + _absent_notes(view)


def _absent_notes(view: View) -> list[str]:
    notes = view.account.ignored_notes
    missing = [root.path for root in view.workspace.dirs if root.missing]
    return notes + ([f"Missing, so not indexed: {', '.join(missing[:MAX_SHOWN_PATHS])}"] if missing else [])


def text_gap_notes(view: View) -> list[str]:
    """What an answer lacks that has also searched the text, which covers what the graph could not read."""
    unsearched = sorted({*view.problems, *view.other_texts.unsearched})
    notes = []
    if unsearched:
        more = f" and {len(unsearched) - MAX_SHOWN_PATHS:,} more" * (len(unsearched) > MAX_SHOWN_PATHS)
        reasons = {**view.problems, **view.other_texts.unsearched}
        named = ", ".join(f"{path} ({reasons[path]})" for path in unsearched[:MAX_SHOWN_PATHS])
        notes.append(f"Not searched: {named}{more}.")
    return notes + _absent_notes(view)


def symbol_notes(view: View, symbol: Symbol) -> list[str]:
    """What a reader of one symbol could not tell from its record."""
    graph = view.graph
    notes = []
    header = graph.symbols.header(symbol.path)
    if header and any(first <= symbol.end_line and symbol.line <= last for first, last in header.unparsed):
        notes.append(f"{symbol.path} is {unparsed_text(header)}, so this symbol's extent or calls may be incomplete.")
    rows = graph.rows(symbol.id, 1000)
    if len({row.segment.texts_of(row.number)[1] for row in rows if row.segment.id_of(row.number) == symbol.id}) > 1:
        notes.append("Unrelated symbols share this id by chance, so their edges are mixed.")
    others = [row for row in rows if not row.is_declaration and (row.path, row.line) != (symbol.path, symbol.line)]
    if others:
        more = f" and {len(others) - MAX_SHOWN_PATHS} more" if len(others) > MAX_SHOWN_PATHS else ""
        notes.append(
            f"Also defined at {', '.join(f'{row.path}:{row.line}' for row in others[:MAX_SHOWN_PATHS])}{more}."
        )
    return notes
