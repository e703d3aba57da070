#!/usr/bin/env python3
"""Grade `trace SYMBOL uses` against a language server's answers, line by line.

Usage: score_uses.py ROOT truth/NAME.uses.jsonl.gz [--relation NAME] [--show N] [--need PRECISION RECALL LISTED]
Run it with a Python that has Bearings installed. "Listed" is the share of uses that are shown, certain or not.
"""

import argparse
import gzip
import json
import random
import sys

import bearings
from bearings.errors import InputError

BUDGET = 1_000_000


def sites(codebase, row: dict, relation: str) -> dict[tuple[str, int], bool]:
    """Each line that is said to use the symbol, and whether that is certain."""
    try:
        trace = codebase.trace(f"{row['path']}:{row['name']}", relation, depth=1, budget=BUDGET)
        if trace.symbol is None:

            def distance(symbol):
                places = [place for place in (symbol, symbol.declared) if place and place.path == row["path"]]
                return min((abs(place.line - row["line"]) for place in places), default=BUDGET)

            trace = codebase.trace(min(trace.candidates, key=distance).id, relation, depth=1, budget=BUDGET)
    except InputError:
        return {}
    found: dict[tuple[str, int], bool] = {}
    for link in trace.links:
        for line in () if link.through else link.lines:
            found[link.path, line] = found.get((link.path, line), False) or link.certain
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root")
    parser.add_argument("truth")
    parser.add_argument("--relation", default="uses")
    parser.add_argument("--show", type=int, default=0, help="print a sample of the mistakes")
    parser.add_argument("--need", type=float, nargs=3, default=(0, 0, 0), help="fail below these")
    args = parser.parse_args()

    right, wrong, missed, listed = 0, [], [], 0
    with gzip.open(args.truth, "rt") as lines, bearings.open(args.root) as codebase:
        for row in map(json.loads, lines):
            found, symbol = sites(codebase, row, args.relation), f"{row['name']} ({row['path']}:{row['line']})"
            for path, line in row["uses"]:
                listed += (path, line) in found
                if found.get((path, line)):
                    right += 1
                else:
                    missed.append(f"missed {path}:{line} uses {symbol}")
            wrong += [
                f"wrong  {path}:{line} is not {symbol}" for path, line in row["namesakes"] if found.get((path, line))
            ]
    for mistakes in (wrong, missed):
        for mistake in random.Random(0).sample(mistakes, min(args.show, len(mistakes))):
            print(mistake)
    total = right + len(missed)
    figures = right / max(right + len(wrong), 1), right / total, listed / total
    print("precision {:.3f} recall {:.3f} listed {:.3f}".format(*figures), f"of {total} uses")
    return any(figure < need for figure, need in zip(figures, args.need, strict=True))


if __name__ == "__main__":
    sys.exit(main())
