"""An exploration in words. `explore` budgets with the same functions that print it."""

from bearings.answers import wording
from bearings.records import Excerpt, Exploration, Link, Symbol
from bearings.store.graph import Graph

FRAME = 180  # Characters of headings and counts.
MAX_QUERY = 100
MAX_DOC = 160
_VERBS = {"calls": "calls", "may_call": "may call", "references": "refers to", "instantiates": "constructs"}
_PASSIVES = {"calls": "called by", "may_call": "may be called by", "references": "referred to by"}


def exploration_text(graph: Graph, found: Exploration) -> str:
    query = " ".join(found.query.split())[:MAX_QUERY]
    if not found.matches:
        outcome = (
            f"{found.total_matches:,} matches, of which none fits the budget" if found.total_matches else "No match"
        )
        return "\n".join([f'{outcome} for "{query}".', *wording.note_lines(found.notes)])
    lines = [f'The best {len(found.matches)} of {found.total_matches:,} matches for "{query}".']
    symbols = {symbol.id: symbol for symbol in found.matches}
    by_file: dict[str, list[Excerpt]] = {}
    for excerpt in found.excerpts:
        by_file.setdefault(excerpt.path, []).append(excerpt)
    for path, excerpts in by_file.items():
        lines.append(f"\n## {path}")
        lines += [
            _excerpt_text(symbols.pop(excerpt.symbol_id), excerpt, wording.numbered(excerpt)) for excerpt in excerpts
        ]
    if symbols:
        lines += ["\n## Further matches", *map(match_line, symbols.values())]
    if found.total_related:
        lines.append(f"\n## Related: {len(found.related)} of {found.total_related:,} within 3 calls (see trace_symbol)")
        lines += [related_line(graph, link) for link in sorted(found.related, key=lambda link: link.direction)]
    if found.call_paths:
        lines += ["\n## Call paths", *map(path_line, found.call_paths)]
    return "\n".join(lines + wording.note_lines(found.notes))


def excerpt_cost(symbol: Symbol, excerpt: Excerpt) -> int:
    return len(_excerpt_text(symbol, excerpt, "")) + wording.numbered_size(excerpt) + len(excerpt.path) + 6


def heading_cost(symbol: Symbol) -> int:
    """The most that an excerpt costs besides its lines."""
    last = symbol.end_line
    return excerpt_cost(
        symbol, Excerpt(symbol_id=0, path=symbol.path, line=last, end_line=last, text="", lines_cut=last)
    )


def match_line(symbol: Symbol) -> str:
    return f"- {wording.mention(symbol)}"


def related_line(graph: Graph, link: Link) -> str:
    origin, symbol = _brief(graph.symbol(link.origin)), link.symbol
    if link.direction == "in":
        through = f" through {link.through}" if link.through else ""
        return f"- {_brief(symbol)} {link.path}:{link.lines[0]} id={symbol.id} {_VERBS[link.kind]} {origin}{through}"
    return f"- {_brief(symbol)} {symbol.path}:{symbol.line} id={symbol.id} {_PASSIVES[link.kind]} {origin}"


def path_line(path: list[Symbol]) -> str:
    return "- " + " → ".join(map(_brief, path))


def _brief(symbol: Symbol | None) -> str:
    """Without its outer namespaces, which are the same all over a project."""
    return "::".join(wording.name_of(symbol).split("::")[-2:]) if symbol else ""


def _excerpt_text(symbol: Symbol, excerpt: Excerpt, source: str) -> str:
    declared = f", declared at {symbol.declared.path}:{symbol.declared.line}" if symbol.declared else ""
    lines = [f"### {wording.name_of(symbol)} ({symbol.kind}) id={symbol.id}{declared}"]
    if symbol.doc and symbol.doc.partition("\n")[0] not in excerpt.text:
        doc = " ".join(symbol.doc.split())
        lines.append(f"Doc: {doc[:MAX_DOC]}{'…' * (len(doc) > MAX_DOC)}")
    lines.append(source)
    if excerpt.lines_cut:
        lines.append(f"… {excerpt.lines_cut} more lines: read_node with offset={excerpt.end_line - symbol.line + 1}")
    return "\n".join(lines)
