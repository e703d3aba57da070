#!/usr/bin/env python3
"""Grade the call edges and the uses of every tree that has a truth file.

Usage: accuracy.py [NAME...]
"""

import subprocess
import sys

import measure
from corpus import corpus

CPP_BARS, OTHER_BARS = (0.98, 0.95), (0.98, 0.93)
"""Precision and recall."""
USES_BARS = 0.98, 0.93, 0.995
"""Also the share that is listed at all."""


def grade(name: str) -> list[tuple[str, str, str, bool]]:
    root = corpus(name)
    is_cpp = any(root.rglob("*.h"))
    precision, recall = CPP_BARS if is_cpp else OTHER_BARS
    rows = []
    with measure.scratch_home():
        measure.bearings("index", root)
        if (truth := measure.HERE / f"truth/{name}.jsonl.gz").exists():
            text, met = score(
                "score_calls.py", truth, "--need", precision, recall, given=measure.bearings("export", root)
            )
            rows.append((f"{name}: call edges", text.partition(";")[0], f"≥ {precision}, ≥ {recall}", met))
            text, met = score("score_floor.py", root, truth)
            rows.append((f"{name}: floor", text, "0", met))
        if (truth := measure.HERE / f"truth/{name}.uses.jsonl.gz").exists():
            text, met = score("score_uses.py", root, truth, "--need", *USES_BARS)
            rows.append((f"{name}: uses", text, "≥ {}, ≥ {}, ≥ {}".format(*USES_BARS), met))
    return rows


def score(script: str, *arguments: object, given: str = "") -> tuple[str, bool]:
    command = [sys.executable, measure.HERE / script, *map(str, arguments)]
    done = subprocess.run(command, input=given, stdout=subprocess.PIPE, text=True, check=False)
    return done.stdout.splitlines()[-1], done.returncode == 0


if __name__ == "__main__":
    graded = {path.name.partition(".")[0] for path in (measure.HERE / "truth").glob("*.gz")}
    sys.exit(measure.report([row for name in sys.argv[1:] or sorted(graded) for row in grade(name)]))
