#!/usr/bin/env python3
"""Grade call edges, read as JSON Lines from standard input, against a compiler's answers.

Usage: bearings export ROOT | score_calls.py truth/NAME.jsonl.gz [--show N] [--need PRECISION RECALL]
"""

import argparse
import gzip
import json
import random
import re
import sys
from collections import defaultdict

LEAD_IN = 10  # lines that a template header or decorators may take before a symbol's name


def is_right(edge: dict, site: dict) -> bool:
    source, target = edge["source"], edge["target"]
    holds_call = source["path"] == site["path"] and source["line"] <= site["line"] <= source["end_line"]
    if not holds_call or source["line"] < site.get("caller_line", 0) - LEAD_IN:
        return False
    return any(
        path == place["path"] and place["line"] <= line <= min(place["end_line"], place["line"] + LEAD_IN)
        for place in (target, target.get("declared") or target)
        for path, line in site["targets"]
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("truth")
    parser.add_argument("--show", type=int, default=0, help="print a sample of the mistakes")
    parser.add_argument("--need", type=float, nargs=2, default=(0, 0), help="fail below these")
    args = parser.parse_args()

    with gzip.open(args.truth, "rt") as lines:
        sites = [json.loads(line) for line in lines]
    sites_at = defaultdict(list)
    for number, site in enumerate(sites):
        for line in range(site["from"], site["line"] + 1):
            sites_at[site["path"], line, site["name"]].append(number)

    right, ungraded, wrong, found, seen, hinted = 0, 0, [], set(), set(), set()
    for edge in map(json.loads, sys.stdin):
        if edge.get("kind") not in ("calls", "may_call"):
            continue
        target = edge["target"]
        key = edge["path"], edge["line"], re.split(r"::|\.", target["name"])[-1]
        if edge["kind"] == "may_call":
            hinted.update(number for number in sites_at.get(key, ()) if is_right(edge, sites[number]))
            continue
        ungraded += key not in sites_at
        if key not in sites_at or (identity := (key, target["path"], target["line"])) in seen:
            continue
        seen.add(identity)
        if hits := [number for number in sites_at[key] if is_right(edge, sites[number])]:
            right += 1
            found.update(hits)
        else:
            wrong.append((edge, sites[sites_at[key][0]]))

    missed = [site for number, site in enumerate(sites) if site["targets"] and number not in found]
    sample = random.Random(0).sample
    for edge, site in sample(wrong, min(args.show, len(wrong))):
        said = f"{edge['target']['path']}:{edge['target']['line']} from {edge['source']['name']}"
        print(f"wrong  {site['path']}:{site['line']} {site['name']} -> {said}, not {site['targets'] or 'outside'}")
    for site in sample(missed, min(args.show, len(missed))):
        print(f"missed {site['path']}:{site['line']} {site['name']} -> {site['targets']}")
    if args.show:
        print(f"{len(wrong)} wrong; {len(missed)} missed, of which {len(hinted - found)} have a right may_call edge")
    precision = right / max(right + len(wrong), 1)
    recall = len(found) / (len(found) + len(missed))
    print(
        f"precision {precision:.3f} recall {recall:.3f} of {len(found) + len(missed)} calls; {ungraded} edges ungraded"
    )
    return precision < args.need[0] or recall < args.need[1]


if __name__ == "__main__":
    sys.exit(main())
