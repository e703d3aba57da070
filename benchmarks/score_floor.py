#!/usr/bin/env python3
"""Count a compiler's calls that `trace uses` of their target does not list, as an edge, a possible call or a mention.

Usage: score_floor.py ROOT truth/NAME.jsonl.gz [--show]
"""

import functools
import gzip
import json
import sys

from bearings.answers.uses import uses_of
from bearings.index.live import Index
from bearings.store.graph import row_at


def main() -> int:
    index = Index(sys.argv[1], watch=False)
    view = index.current()
    index.close()
    graph = view.graph

    @functools.cache
    def symbols_at(name: str, path: str, line: int) -> set[int]:
        rows = [row_at(segment, row) for segment, row in graph.named(name)]
        return {row.segment.id_of(row.number) for row in rows if row.path == path and row.line <= line <= row.end_line}

    @functools.cache
    def listed(id_: int) -> set[tuple[str, int]]:
        return {(use.path, use.line) for use in uses_of(view, graph.symbol(id_)).found}

    with gzip.open(sys.argv[2], "rt") as lines:
        sites = [site for site in map(json.loads, lines) if site.get("targets")]
    unlisted = without_symbol = 0
    for site in sites:
        ids = {id_ for path, line in site["targets"] for id_ in symbols_at(site["name"], path, line)}
        places = {(site["path"], line) for line in range(site["from"], site["line"] + 1)}
        without_symbol += not ids
        if ids and not any(places & listed(id_) for id_ in ids):
            unlisted += 1
            if "--show" in sys.argv:
                print(f"unlisted {site['path']}:{site['line']} {site['name']} -> {site['targets']}")
    print(f"{unlisted} of {len(sites)} calls are not listed; the targets of {without_symbol} are no symbols")
    return bool(unlisted)


if __name__ == "__main__":
    sys.exit(main())
