"""The graph as JSON Lines, in a stable order and with no ids, so that two builds of one tree compare equal."""

from collections.abc import Iterator
from functools import lru_cache

import msgspec

from bearings.facts import kinds
from bearings.index.view import View
from bearings.records import Symbol
from bearings.store.edge_segment import SOURCE, TARGET, kinds_of, lines_of
from bearings.store.graph import Graph, row_at

MAX_NAMESAKES = 3  # An unresolved call whose name has more candidates says too little about any of them.
_encode = msgspec.json.Encoder().encode


def export_lines(view: View, *, with_uses: bool = False) -> Iterator[bytes]:
    """Gives one file's rows at a time."""
    graph = view.graph
    namesakes = lru_cache(10_000)(lambda kind, stand_in: graph.namesakes(kind, stand_in, MAX_NAMESAKES)[1])
    for path in sorted(header.path for header in view.headers):
        edges = graph.edges.of_file(path)
        columns = (lines_of(edges), kinds_of(edges), edges[:, SOURCE], edges[:, TARGET])
        rows = set()
        for line, kind, source, target in zip(*[column.tolist() for column in columns], strict=True):
            if kind == kinds.DEFINES or (kind in kinds.USES and not with_uses):
                continue
            targets = namesakes(kind, target) if kind in kinds.BY_NAME else [target]
            caller = graph.symbol(source, path, line)
            for found in [graph.symbol(id_, path) for id_ in targets] if len(targets) <= MAX_NAMESAKES else ():
                if caller and found:
                    name = kinds.EDGE_NAMES[kinds.MAY_CALL if kind in kinds.BY_NAME else kind]
                    row = {"kind": name, "path": path, "line": line, "source": _end(caller), "target": _end(found)}
                    rows.add((line, _encode(row)))
        yield b"\n".join([*_symbol_rows(graph, path), *[row for _, row in sorted(rows)], b""])


def _symbol_rows(graph: Graph, path: str) -> Iterator[bytes]:
    """A row for each definition, and for the first declaration of what has none."""
    located = graph.symbols.file(path)
    assert located is not None
    segment, number = located
    for at in segment.rows_of_file(number):
        row = row_at(segment, at)
        is_scope = segment.kind_of(at) == "namespace"
        rows = [row] if is_scope else graph.rows(segment.id_of(at))
        if not row.is_declaration or rows[0] == row:
            symbol = graph.record(row, rows)
            details = {"signature": symbol.signature, "doc": symbol.doc, "is_test": symbol.is_test}
            yield _encode(
                {"kind": "symbol", "type": symbol.kind, "language": symbol.language, **_end(symbol), **details}
            )


def _end(symbol: Symbol) -> dict[str, object]:
    end: dict[str, object] = {
        "name": symbol.name,
        "path": symbol.path,
        "line": symbol.line,
        "end_line": symbol.end_line,
    }
    if symbol.declared is not None:
        end["declared"] = symbol.declared
    return end
