"""What the graph's answers share: naming a symbol, slicing its source, and saying what the graph lacks."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from bearings.answers.plurals import counted
from bearings.errors import InputError
from bearings.graph import kinds, names
from bearings.graph.graph import Graph
from bearings.graph.hashing import ID_MASK
from bearings.graph.traversal import Step
from bearings.index.view import Source, View, unparsed_text
from bearings.records import Excerpt, Link, Place, Symbol

DEFAULT_BUDGET = 9000  # Characters. Some hosts cut a tool's reply at 10,000.
LEAST_BUDGET, MOST_BUDGET = 1000, 1_000_000
MAX_QUERY = 2000
MAX_SHOWN_PATHS = 2
MAX_SHOWN_NAME = 200
_ID = re.compile(r"[#\[]?(?:id[ =:]+)?([0-9]+)\]?")


def checked_budget(budget: int | None) -> int:
    if budget is not None and not LEAST_BUDGET <= budget <= MOST_BUDGET:
        raise InputError(f"The budget must be from {LEAST_BUDGET:,} to {MOST_BUDGET:,} characters, not {budget}.")
    return budget or DEFAULT_BUDGET


def checked_text(text: str, what: str) -> str:
    if not text.strip():
        raise InputError(f"The {what} is empty.")
    if len(text) > MAX_QUERY:
        raise InputError(f"The {what} has {len(text):,} characters; the limit is {MAX_QUERY:,}.")
    return text.encode("utf-8", "replace").decode().strip()


def require_files(view: View) -> None:
    if not view.headers:
        skipped = [f"Skipped {problem.path}: {problem.reason}." for problem in view.skipped[:MAX_SHOWN_PATHS]]
        raise InputError(
            " ".join([f"No source file is indexed in {view.workspace.main.path}.", view.why_empty, *skipped])
        )


def meanings(view: View, wanted: int | str) -> list[int]:
    """The symbols that an id or a name means; at least one."""
    require_files(view)
    graph = view.graph
    text = checked_text(str(wanted), "symbol").strip("`")
    if (id_ := written_id(text)) is not None:
        if id_ > ID_MASK or graph.symbol(id_) is None:
            gone = (
                "If it once did, that symbol is gone: deleted, renamed, moved or no longer indexed. Look it up by name."
            )
            raise InputError("\n".join([f"No symbol has the id {id_!s:.20}. {gone}", *note_lines(gap_notes(view))]))
        return [graph.aliases.canonical(id_)]
    if found := names.find(graph, view.workspace.shown(text).removeprefix("./")):
        return found
    lines = [f"No symbol is named {text:.{MAX_SHOWN_NAME}}."]
    if similar := symbols_of(graph, names.suggest(graph, text)):
        lines += ["Did you mean:", *(f"  {mention(symbol)}" for symbol in similar)]
    raise InputError("\n".join(lines + note_lines(gap_notes(view))))


def written_id(text: str) -> int | None:
    written = _ID.fullmatch(text)
    return int(written[1]) if written else None


def as_written(view: View, id_: int, wanted: int | str) -> Symbol:
    """Of a symbol's definitions, the one in the file, or at the line, that was named."""
    path, _, rest = str(wanted).partition(":")
    path = view.workspace.shown(path)
    named = next((row.path for row in view.graph.rows(id_, 1000) if f"/{row.path}".endswith(f"/{path}")), None)
    symbol = view.graph.symbol(id_, named, int(rest) if rest.isascii() and rest.isdigit() else 0)
    assert symbol is not None
    return symbol


def symbols_of(graph: Graph, ids: Iterable[int]) -> list[Symbol]:
    return [symbol for id_ in ids if (symbol := graph.symbol(id_))]


def link_of(graph: Graph, step: Step, depth: int, *, inward: bool) -> Link:
    symbol = graph.symbol(step.id, step.path, step.lines[0] if inward else 0)
    assert symbol is not None
    through = graph.symbol(step.through) if step.through else None
    return Link(
        symbol=symbol,
        kind=kinds.EDGE_KINDS[step.kind],
        direction="in" if inward else "out",
        origin=step.origin,
        depth=depth,
        certain=step.certain,
        path=step.path,
        lines=step.lines,
        through=through.name if through else None,
        other_sites=[Place(path=path, line=line, end_line=line) for path, line in step.elsewhere],
    )


def excerpt_of(symbol: Symbol, source: Source, first: int, room: int, widest: int, most: int | None = None) -> Excerpt:
    """As many lines from `first` on as fit in `room` characters once numbered, and always one; `most` not blank."""
    taken: list[str] = []
    per_line = len(str(symbol.end_line)) + 2
    most = most or room
    for line in source.lines(first, min(symbol.end_line, first + max(room, 0) // per_line)):
        if len(line) > widest:
            if taken and widest > room:  # It may fit whole on the next page.
                break
            line = f"{line[:widest]}… [{len(line) - widest:,} characters cut]"
        room -= len(line) + per_line
        if (room < 0 or not most) and taken:
            break
        taken.append(line)
        most -= line != ""
    last = first + len(taken) - 1
    text = "\n".join(taken)
    return Excerpt(
        symbol_id=symbol.id, path=symbol.path, line=first, end_line=last, text=text, lines_cut=symbol.end_line - last
    )


def numbered(excerpt: Excerpt) -> str:
    return "\n".join([f"{number}\t{line}" for number, line in enumerate(excerpt.text.split("\n"), excerpt.line)])


def numbered_size(excerpt: Excerpt) -> int:
    """At most."""
    return len(excerpt.text) + (excerpt.end_line - excerpt.line + 1) * (len(str(excerpt.end_line)) + 1)


def name_of(symbol: Symbol) -> str:
    return symbol.name if len(symbol.name) <= MAX_SHOWN_NAME else "…" + symbol.name[-MAX_SHOWN_NAME:]


def mention(symbol: Symbol) -> str:
    kind = f"{symbol.kind}, test" if symbol.is_test and symbol.kind != "test" else symbol.kind
    return f"{name_of(symbol)} ({kind}) {symbol.path}:{symbol.line} id={symbol.id}"


def candidates_text(candidates: Sequence[Symbol], total: int, offset: int = 0) -> list[str]:
    lines = [
        f"That name means {total} symbols. Ask again with an id, or with a class or file in front (file.ext:name):"
    ]
    lines += [f"  {mention(symbol)}\n    {symbol.signature}".rstrip() for symbol in candidates]
    if (rest := total - offset - len(candidates)) > 0:
        lines.append(f"  … {rest} more; continue with offset={offset + len(candidates)}")
    return lines


def candidates_page(graph: Graph, ids: Sequence[int], offset: int, budget: int) -> list[Symbol]:
    if offset >= len(ids):
        raise InputError(f"That name means {len(ids)} symbols; offset {offset} is past them.")
    page: list[Symbol] = []
    room = budget - 300
    for symbol in map(graph.symbol, ids[offset:]):
        assert symbol is not None
        room -= len(mention(symbol)) + len(symbol.signature) + 8
        if room < 0 and page:
            break
        page.append(symbol)
    return page


def gap_notes(view: View) -> list[str]:
    """What the graph as a whole lacks."""
    counts = {"skipped": len(view.skipped), "partly parsed": len(view.partly_parsed)}
    gaps = [counted(count, f"{what} file") for what, count in counts.items() if count]
    notes = [f"{' and '.join(gaps)} may hide more; `bearings status` names them."] if gaps else []
    if view.unsupported:
        notes.append(f"Not indexed, as their language is not supported: {view.unsupported}.")
    missing = [root.path for root in view.workspace.dirs if root.missing]
    return notes + ([f"Missing, so not indexed: {', '.join(missing[:MAX_SHOWN_PATHS])}"] if missing else [])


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


def note_lines(notes: Iterable[str]) -> list[str]:
    return [f"Note: {note}" for note in notes]


def notes_size(notes: Iterable[str]) -> int:
    return sum(len(line) + 1 for line in note_lines(notes))


def within(budget: int, text: str) -> str:
    """The last resort, for a budget too small for even one item."""
    mark = "\n… cut to fit the budget"
    return text if len(text) <= budget else text[: budget - len(mark)] + mark
