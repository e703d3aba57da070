#!/usr/bin/env python3
"""Grade the call edges of every tree that has a truth file, and the answers to every list of questions.

Usage: accuracy.py [NAME...]
"""

import re
import subprocess
import sys

import measure
from corpus import corpus

CPP_BARS, OTHER_BARS = (0.98, 0.95, 0.85), (0.98, 0.93, 0.80)
"""Precision, recall, and the share of questions found."""
MOST_CHARACTERS = 9000


def grade(name: str) -> list[tuple[str, str, str, bool]]:
    root = corpus(name)
    is_cpp = any(root.rglob("*.h"))
    precision, recall, found = CPP_BARS if is_cpp else OTHER_BARS
    rows = []
    with measure.scratch_home():
        measure.bearings("index", root)
        if (truth := measure.HERE / f"truth/{name}.jsonl.gz").exists():
            text, met = score(
                "score_calls.py", truth, "--need", precision, recall, given=measure.bearings("export", root)
            )
            rows.append((f"{name}: call edges", text.partition(";")[0], f"≥ {precision}, ≥ {recall}", met))
        if (queries := measure.HERE / f"queries/{name}.tsv").exists():
            server = ("--", measure.BEARINGS, "mcp", root)
            text, met = score("score_search.py", root, queries, "--need", found, MOST_CHARACTERS, *server)
            rows.append(
                (f"{name}: questions", re.sub(r", [\d.]+ ms", "", text), f"≥ {found:.0%}, ≤ {MOST_CHARACTERS}", met)
            )
    return rows


def score(script: str, *arguments: object, given: str = "") -> tuple[str, bool]:
    command = [sys.executable, measure.HERE / script, *map(str, arguments)]
    done = subprocess.run(command, input=given, stdout=subprocess.PIPE, text=True, check=False)
    return done.stdout.splitlines()[-1], done.returncode == 0


if __name__ == "__main__":
    graded = {
        path.name.partition(".")[0] for folder in ("truth", "queries") for path in (measure.HERE / folder).iterdir()
    }
    sys.exit(measure.report([row for name in sys.argv[1:] or sorted(graded) for row in grade(name)]))
