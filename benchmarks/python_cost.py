#!/usr/bin/env python3
"""Print the CPU time of reading and linking a tree's Python, as ratios to a bare tree-sitter parse of the same files.

Usage: python_cost.py ROOT
"""

import gc
import os
import sys
import tempfile
import time
from collections import Counter

import tree_sitter_python
from tree_sitter import Language, Parser

from bearings.index.live import Index
from bearings.languages.python import Python
from bearings.languages.python.rules import Rules

seconds: Counter[str] = Counter()


def timed(phase, function):
    def run(*arguments):
        start = time.thread_time()
        try:
            return function(*arguments)
        finally:
            seconds[phase] += time.thread_time() - start

    return run


def main() -> None:
    parse = timed("floor", Parser(Language(tree_sitter_python.language())).parse)
    extract = timed("extract", Python.extract)

    def side_by_side(language, file, facts):
        """File by file, so that a busy machine slows both alike."""
        parse(file.text)
        extract(language, file, facts)

    Python.extract, Rules.link = side_by_side, timed("link", Rules.link)
    gc.disable()
    index = Index(os.path.realpath(sys.argv[1]), watch=False, save=False, isolate=False)
    index.current(wait=None)
    index.close()
    floor = seconds.pop("floor")
    ratios = ", ".join(f"{phase} {spent / floor:.2f}" for phase, spent in seconds.items())
    print(f"floor {floor:.2f} s; {ratios}; together {seconds.total() / floor:.2f} times the floor")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as empty:
        os.environ["BEARINGS_HOME"] = empty
        main()
