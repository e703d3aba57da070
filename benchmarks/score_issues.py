#!/usr/bin/env python3
"""Ask `explore` real bug reports: is every function that the real fix changed among the first ten?

Usage: score_issues.py REPORTS.jsonl.gz [--cut CHARS | --title] [--every N] [--need FUNCTION_AT_10] [--show]
Run it with a Python that has Bearings installed. A refused question is a miss.
"""

import argparse
import gzip
import json
import sys
from collections import Counter
from itertools import groupby
from pathlib import Path

from corpus import corpus

import bearings
from bearings.errors import InputError

FUNCTIONS = {"function", "method", "constructor", "property", "test"}


def grade(matches: list, wanted: list[list]) -> dict[str, bool]:
    """`wanted` holds a path and the line of a `def` for each function."""
    functions = [match for match in matches if match.kind in FUNCTIONS][:10]
    files = list(dict.fromkeys(match.path for match in matches))
    return {
        "function@10": all(
            any(f.path == path and f.line <= line <= f.end_line for f in functions) for path, line in wanted
        ),
        "file@1": all(path in files[:1] for path, _ in wanted),
        "file@5": all(path in files[:5] for path, _ in wanted),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("issues")
    parser.add_argument("--cut", type=int, help="ask only the first characters of each report")
    parser.add_argument("--title", action="store_true", help="ask only its first line")
    parser.add_argument("--every", type=int, default=1, help="use only every Nth tree")
    parser.add_argument("--need", type=float, default=0)
    parser.add_argument("--show", action="store_true", help="print the misses")
    args = parser.parse_args()

    with gzip.open(args.issues, "rt") as lines:
        rows = sorted(map(json.loads, lines), key=lambda row: row["tree"])
    trees = [(tree, list(group)) for tree, group in groupby(rows, key=lambda row: row["tree"])]
    hits, asked, refused = Counter(), 0, 0
    for tree, issues in trees[:: args.every]:
        with bearings.open(corpus(tree, Path(__file__).with_name("report_trees.json"))) as codebase:
            for issue in issues:
                text = issue["text"].strip().splitlines()[0] if args.title else issue["text"][: args.cut]
                try:
                    matches = codebase.explore(text, budget=100_000).matches
                except InputError:
                    matches, refused = [], refused + 1
                result = grade(matches, issue["functions"])
                hits.update(result)
                asked += 1
                if args.show and not result["function@10"]:
                    print("missed", issue["id"], tree, issue["functions"])
    print(*(f"{name} {count / asked:.3f}," for name, count in hits.items()), f"of {asked} reports; {refused} refused")
    return hits["function@10"] / asked < args.need


if __name__ == "__main__":
    sys.exit(main())
