"""Finds what a file, namespace or type holds, wherever its members are written."""

from collections.abc import Iterator

from bearings.facts import kinds
from bearings.records import Symbol
from bearings.search import words
from bearings.search.postings import ROW_MASK, postings_of
from bearings.store.graph import Graph
from bearings.store.symbol_segment import SymbolSegment


def members(graph: Graph, container: Symbol) -> list[int]:
    """Members of members too."""
    rows = graph.rows(container.id)
    files = {(row.segment, row.segment.file_of(row.number)) for row in rows}
    candidates = [(segment, row) for segment, file in files for row in segment.rows_of_file(file)[1:]]
    if container.kind in kinds.TYPE_KINDS and _has_no_namesake(graph, container):
        candidates += _scoped_by(graph, container)
    prefixes = (container.name + "::", container.name + ".")
    found = {
        graph.aliases.canonical(segment.id_of(row))
        for segment, row in candidates
        if segment.kind_of(row) != "namespace"
        and (container.kind == "file" or segment.texts_of(row)[0].startswith(prefixes))
    }
    return sorted(found - {container.id})


def _has_no_namesake(graph: Graph, type_: Symbol) -> bool:
    return all(
        segment.id_of(row) == type_.id
        for segment, row in graph.named(graph.short_name(type_.id))
        if segment.kind_of(row) in kinds.TYPE_KINDS and "".join(segment.texts_of(row)[:2]) == type_.name
    )


def _scoped_by(graph: Graph, type_: Symbol) -> Iterator[tuple[SymbolSegment, int]]:
    """Methods in other files, which the word index knows by the name of their type."""
    hashes = words.unpacked(words.of_name(graph.short_name(type_.id)))
    for segment in graph.symbols.segments if hashes else ():
        for posting in min(postings_of(segment).of_each(hashes), key=len):
            row = posting & ROW_MASK
            if segment.headers[segment.file_of(row)].language == type_.language and graph.symbols.is_live(segment, row):
                yield segment, row
