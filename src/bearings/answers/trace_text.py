"""A trace in words."""

from bearings.answers import wording
from bearings.answers.folder_map import map_text
from bearings.answers.members import outline_text
from bearings.records import Link, Trace
from bearings.search.names import needs_id
from bearings.store.graph import Graph

MAX_LINES_LISTED = 8
MAX_OTHER_SITES = 4
_TITLES = {
    "callers": "Callers of",
    "callees": "Callees of",
    "uses": "Uses of",
    "hierarchy": "Hierarchy of",
    "impact": "Dependents of",
}
_LABELS = {
    "may_call": "possible call",
    "references": "used as a value",
    "instantiates": "constructs",
    "inherits": "inherits",
    "may_inherit": "may inherit",
    "overrides": "overrides",
    "imports": "imports",
    "imports_name": "imports",
    "reads": "read",
    "writes": "write",
    "uses_type": "type",
    "mention": "mention",
    "prose": "comment or prose",
}


def trace_text(graph: Graph, found: Trace) -> str:
    if found.symbol is None:
        lines = wording.candidates_text(found.candidates, found.total_candidates, found.offset)
        return "\n".join(lines + wording.note_lines(found.notes))
    if found.relation == "members":
        return map_text(found) if found.symbol.kind in ("folder", "pattern") else outline_text(found)
    if found.to is not None:
        outcome = f"{found.total} step(s)" if found.total else "none found"
        lines = [f"Call path from {wording.mention(found.symbol)} to {wording.mention(found.to)}: {outcome}"]
    else:
        lines = [f"{_TITLES[found.relation]} {wording.mention(found.symbol)}: {_totals(found)}"]
    direction = ""
    for link in found.links:
        if found.relation == "hierarchy" and link.direction != direction:
            direction = link.direction
            lines.append("Above it:" if direction == "out" else "Below it:")
        lines.append(link_line(graph, found, link))
    if found.next_offset is not None:
        lines.append(f"… {found.total - found.next_offset:,} more; continue with offset={found.next_offset}")
    return "\n".join(lines + wording.note_lines(found.notes))


def link_line(graph: Graph, found: Trace, link: Link) -> str:
    symbol = link.symbol
    more = f",+{len(link.lines) - MAX_LINES_LISTED}" if len(link.lines) > MAX_LINES_LISTED else ""
    sites = ",".join(map(str, link.lines[:MAX_LINES_LISTED])) + more
    if found.relation == "hierarchy":
        where = f"{symbol.path}:{symbol.line}"
    elif link.direction == "in":
        where = f"{link.path}:{sites}"
    else:
        own_file = found.symbol is not None and link.path == found.symbol.path and link.depth == 1
        where = f"{symbol.path}:{symbol.line}, from {'line ' if own_file else link.path + ':'}{sites}"
    remarks = [_LABELS[link.kind]] if link.kind in _LABELS and found.relation != "hierarchy" else []
    if found.relation == "uses" and link.kind == "calls":
        remarks.append("call")
    if found.relation == "hierarchy" and link.kind == "may_inherit":
        remarks.append("by name")
    if not link.certain and link.kind not in ("may_call", "may_inherit") and link.role != "mention":
        remarks.append("past a possible call")
    if link.through:
        remarks.append(f"through {link.through}")
    if link.other_sites and found.relation != "hierarchy":
        others = [f"{site.path}:{site.line}" for site in link.other_sites[:MAX_OTHER_SITES]]
        rest = len(link.other_sites) - MAX_OTHER_SITES
        remarks.append(f"also at {', '.join(others)}{f' and {rest} more' * (rest > 0)}")
    if symbol.is_test:
        remarks.append("test")
    if found.to is None and found.symbol and link.origin != found.symbol.id and (origin := graph.symbol(link.origin)):
        remarks.append(f"depth {link.depth}, via {wording.name_of(origin)}")
    remark = f" [{'; '.join(remarks)}]" if remarks else ""
    name = "" if symbol.kind == "file" and symbol.path == link.path else f" {wording.name_of(symbol)}"
    id_ = f" id={symbol.id}" if needs_id(graph, symbol) else ""
    row = f"{'→' if found.to else ' '}{name} {where}{id_}{remark}"
    if len(link.lines) == len(link.texts) == 1:
        return f"{row}: {link.texts[0]}"
    return "\n".join([row, *[f"    {line}\t{text}" for line, text in zip(link.lines, link.texts, strict=False)]])


def _totals(found: Trace) -> str:
    if not found.total:
        return "none found"
    possible = found.total_uncertain - found.total_mentions
    parts = [f"{possible:,} only possible"] * bool(possible)
    parts += [f"{found.total_mentions:,} only in the text"] * bool(found.total_mentions)
    parts += [f"{found.total_tests:,} in tests"] * bool(found.total_tests)
    shown = f", from number {found.offset + 1}" if found.offset else ""
    among = f" ({', '.join(parts)})" if parts else ""
    return f"{found.total:,}{among}{shown}"
