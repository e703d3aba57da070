#!/usr/bin/env python3
"""Run Bearings beside CodeGraph 1.6.1, ripgrep and the parse floor, and print the first tables of docs/performance.md.

Needs Linux, npm, rg and unshare. CodeGraph runs on a copy of each tree, with no network.
Usage: compare.py [--no-linux] [--runs N]
"""

import argparse
import os
import platform
import statistics
import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import measure
import psutil
import scale
from corpus import CACHE, corpus
from mcp_stdio import Server

CODEGRAPH = "@colbymchenry/codegraph@1.6.1"
Row = tuple[str, str, str, bool]


@dataclass
class Figures:
    cold: float
    explore: float
    megabytes: float


def codegraph_command() -> list[str]:
    folder = CACHE / ".codegraph"
    program = folder / "node_modules/.bin/codegraph"
    if not program.exists():
        subprocess.run(["npm", "install", "--silent", "--prefix", folder, CODEGRAPH], check=True)
    (folder / "home").mkdir(exist_ok=True)
    return ["unshare", "-rn", "env", f"HOME={folder}/home", "DO_NOT_TRACK=1", "CODEGRAPH_TELEMETRY=0", str(program)]


def warm_seconds(server: Server, tool: str, name: str) -> float:
    """The median over questions that are each asked once, after one that warms the server up."""
    server.call(tool, query="main")
    rows = (measure.HERE / f"queries/{name}.tsv").read_text().splitlines()
    return statistics.median(measure.seconds(partial(server.call, tool, query=row.split("\t")[0])) for row in rows)


def cold_bearings(name: str) -> float:
    with measure.scratch_home():
        return measure.seconds(partial(measure.bearings, "index", corpus(name)))


def run_bearings(name: str) -> Figures:
    root = corpus(name)
    with measure.scratch_home() as home:
        cold = measure.seconds(partial(measure.bearings, "index", root))
        with Server([measure.BEARINGS, "mcp", str(root)], root) as server:
            explore = warm_seconds(server, "explore_codebase", name)
            held = [process for process in measure.processes_of(home) if "mcp" not in process.cmdline()]
            return Figures(cold, explore, sum(process.memory_info().rss for process in held) / 1e6)


def run_codegraph(name: str) -> Figures:
    """The scratch home only marks its processes, so that they can be measured and ended."""
    command = codegraph_command()
    with measure.scratch_copy(corpus(name)) as root, measure.scratch_home() as mark:
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        cold = measure.seconds(partial(subprocess.run, [*command, "init", root], cwd=root, check=True, **quiet))
        with Server([*command, "serve", "--mcp"], root) as server:
            explore = warm_seconds(server, "codegraph_explore", name)
            return Figures(
                cold, explore, max(process.memory_info().rss for process in measure.processes_of(mark)) / 1e6
            )


def against_codegraph(name: str, runs: int) -> list[Row]:
    pairs = [(run_bearings(name), run_codegraph(name)) for _ in range(runs)]

    def row(what: str, field: str, unit: str, scaled: float, bar: int) -> Row:
        ours, theirs = (statistics.median(getattr(pair[side], field) for pair in pairs) * scaled for side in (0, 1))
        result = f"{theirs / ours:.1f} × ({theirs:.3g} {unit} / {ours:.3g} {unit})"
        return f"{name}: {what}, CodeGraph / Bearings", result, f"≥ {bar}", theirs / ours >= bar

    rows = [row("cold index", "cold", "s", 1, 3), row("warm explore over MCP", "explore", "ms", 1e3, 10)]
    return [*rows, row("server's memory", "megabytes", "MB", 1, 3)] if name == "django" else rows


def against_floor(name: str, runs: int) -> Row:
    pairs = [(cold_bearings(name), measure.floor_seconds(corpus(name))) for _ in range(runs)]
    cold, floor = (statistics.median(pair[side] for pair in pairs) for side in (0, 1))
    return (
        f"{name}: cold index / floor",
        f"{cold / floor:.2f} × ({cold:.2f} s / {floor:.2f} s)",
        "≤ 1.75",
        cold <= 1.75 * floor,
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-linux", action="store_true", help="leave out the kernel, which takes ten minutes")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    model = next((line.partition(": ")[2] for line in lines if line.startswith("model name")), platform.machine())
    print(f"2 cores of {model}, {psutil.virtual_memory().total / 2**30:.0f} GiB, Python {platform.python_version()}")
    rows = [against_floor("rocksdb", args.runs)]
    rows += [row for name in ("leveldb", "django") for row in against_codegraph(name, args.runs)]
    return measure.report(rows if args.no_linux else rows + scale.rows("linux", "rocksdb"))


if __name__ == "__main__":
    sys.exit(main())
