#!/usr/bin/env python3
"""Time a search and a look-up of callers inside the engine, with no socket and no rendering.

Usage: engine.py [NAME]
"""

import random
import statistics
import sys
from functools import partial

import measure
from corpus import corpus

from bearings.index.live import Index
from bearings.search.ranking import search
from bearings.store.edge_segment import TARGET

SAMPLES = 2000
ROUNDS = 500  # Of all the questions. A shared host changes speed from one second to the next.


def main(name: str = "rocksdb") -> int:
    questions = [row.split("\t")[0] for row in (measure.HERE / f"queries/{name}.tsv").read_text().splitlines()]
    with measure.scratch_home():
        index = Index(str(corpus(name).resolve()))
        graph = index.current().graph
        called = random.Random(0).sample(sorted(set(graph.edges.base.edges[:, TARGET].tolist())), SAMPLES)
        rounds = [[measure.seconds(partial(search, graph, each, 50)) for each in questions] for _ in range(ROUNDS)]
        lookups = [measure.seconds(partial(graph.edges.at, TARGET, id_)) for id_ in called]
        index.close()
    medians = [statistics.median(times) * 1e3 for times in rounds]
    print(f"{name}: the rounds' median searches took {min(medians):.2f} to {max(medians):.2f} ms")
    searching, looking = statistics.median(medians), statistics.median(lookups) * 1e6
    return measure.report(
        [
            (f"{name}: median search for a sentence", f"{searching:.2f} ms", "< 1 ms", searching < 1),
            (f"{name}: median look-up of a symbol's callers", f"{looking:.1f} µs", "< 100 µs", looking < 100),
        ]
    )


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
