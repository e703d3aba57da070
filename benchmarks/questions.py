"""Asks the short questions in queries/ of the library: how many are found, and in how many characters.

Usage: questions.py [REPORTS.jsonl.gz]
With reports, it also sets the time for those about Django against the time for its short questions.
"""

import gzip
import json
import statistics
import sys
import time

from corpus import corpus
from measure import HERE, report
from score_search import body_start

from bearings.answers.questions import QUESTIONS
from bearings.index.live import Index


def ask(index: Index, query: str) -> tuple[str, float]:
    began = time.process_time()
    text = QUESTIONS["explore"](index.current(), {"query": query})[0]
    return text, time.process_time() - began


def main() -> int:
    found, sizes, rows = [], [], []
    for questions in sorted((HERE / "queries").glob("*.tsv")):
        root = corpus(questions.stem)
        index = Index(str(root))
        ask(index, "warm up")
        times = []
        for query, path, marker in (row.split("\t") for row in questions.read_text().splitlines()):
            text, seconds = ask(index, query)
            found.append(all(line in text for line in body_start(root / path, marker)))
            sizes.append(len(text))
            times.append(seconds)
            if not found[-1]:
                print(f"missed in {questions.stem}: {query}")
        if questions.stem == "django" and sys.argv[1:]:
            with gzip.open(sys.argv[1], "rt") as lines:
                reports = [row["text"] for row in map(json.loads, lines) if row["tree"].startswith("django")]
            long, short = statistics.median(ask(index, text)[1] for text in reports), statistics.median(times)
            result = f"{long / short:.1f} × ({long * 1e3:.0f} ms / {short * 1e3:.1f} ms)"
            rows.append(("Django: CPU time of a report / of a short question", result, "≤ 10", long <= 10 * short))
        index.close()
    size = statistics.median(sizes)
    rows.append(("Short questions found", f"{sum(found)} of {len(found)}", "≥ 118", sum(found) >= 118))
    rows.append(("Median reply", f"{size:,.0f} characters", "≤ 6,000", size <= 6000))
    return report(rows)


if __name__ == "__main__":
    sys.exit(main())
