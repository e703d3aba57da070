#!/usr/bin/env python3
"""Grade and time each language server's deltas on a real tree, through the daemon.

Usage: diagnostics.py [SERVER...] [--edits N] [--breaks N] [--seed N]     (after .ci/install-servers)

Edits: one file is broken and fixed in turn with no pause, each time under a new name and on another line. Both the
delta and a following check must tell exactly that.
Breaks: a function that other files call (by truth/) is renamed. A bare client, on its own copy of the tree, says which
lines of the calling files that breaks; the delta must name them all, and the undoing edit must count them as fixed.
Time: from the write to the delta, against the bare client's time for the same edits and the same files.
"""

import argparse
import contextlib
import gzip
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import measure
from diagnostics_bare import BareClient

from bearings.client.connection import Client

TOOLS = Path(os.environ.get("BEARINGS_TEST_TOOLS", "/var/tmp/bearings-test-tools"))
TIMED_EDITS = 20
WARM_UP_EDITS = 4
MAX_CALLING_FILES = 10  # Half the default of max_dependents, so that a cut is no excuse.


class Tree(NamedTuple):
    corpus: str
    edited: str
    broken_line: str


RICH = Tree("rich", "rich/progress_bar.py", "print(missing_{})\n")
RXJS = Tree("rxjs", "internal/operators/take.ts", "missing_{}();\n")
LEVELDB = Tree("leveldb", "table/block.cc", "int planted = missing_{};\n")
REGEX_SYNTAX = Tree("regex-syntax", "src/utf8.rs", "pub const PLANTED: u8 = missing_{};\n")
SERVERS = {
    "pyright": (RICH, [TOOLS / "pyright/node_modules/.bin/pyright-langserver", "--stdio"]),
    "basedpyright": (RICH, [TOOLS / "basedpyright/bin/basedpyright-langserver", "--stdio"]),
    "ty": (RICH, [TOOLS / "ty/bin/ty", "server"]),
    "typescript-language-server": (
        RXJS,
        [TOOLS / "typescript5/node_modules/.bin/typescript-language-server", "--stdio"],
    ),
    "tsc": (RXJS, [TOOLS / "typescript7/node_modules/.bin/tsc", "--lsp", "--stdio"]),
    "clangd": (LEVELDB, [shutil.which("clangd-19") or "clangd", "--background-index=false", "--clang-tidy=false"]),
    "rust-analyzer": (REGEX_SYNTAX, [TOOLS / "rust/bin/rust-analyzer"]),
}


class Agent:
    """Edits as a host's hooks report it."""

    def __init__(self, root: Path) -> None:
        self.root, self.client = root, Client(str(root))
        self.seconds = 0.0

    def edit(self, name: str, text: str) -> dict:
        edit = {"conversation": "benchmark", "files": [str(self.root / name)]}
        self.client.ask("before_edit", edit)
        began = time.perf_counter()
        (self.root / name).write_text(text)
        delta = self.client.ask("delta", edit | {"wait_ms": 600_000, "max_diagnostics": 10_000}).data
        self.seconds = time.perf_counter() - began
        return delta

    def check(self, name: str) -> dict:
        return self.client.ask("diagnostics", {"file": name, "severity": "error", "max_diagnostics": 10_000}).data


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("servers", nargs="*", default=list(SERVERS), help=", ".join(SERVERS))
    parser.add_argument("--edits", type=int, default=100)
    parser.add_argument("--breaks", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rows = []
    for server in options.servers:
        tree, argv = SERVERS[server]
        with measure.scratch_home() as home, prepared(tree) as root, prepared(tree) as twin:
            (home / "config.toml").write_text(f"[diagnostics]\nserver_path.{server} = '{argv[0]}'\n")
            measure.bearings("index", root)
            agent = Agent(root)
            with contextlib.closing(BareClient(server, list(map(str, argv)), twin)) as bare:
                if options.edits:
                    wrong = wrong_answers(agent, tree, options.edits)
                    rows.append((f"{server}: wrong answers in {options.edits} edits", str(wrong), "0", wrong == 0))
                    ours, theirs, files = warm_seconds(agent, bare, tree)
                    result = f"{ours * 1000:.1f} ms, bare {theirs * 1000:.1f} ms"
                    bar = 1.5 * theirs + 0.010
                    rows.append(
                        (f"{server}: edit to delta, {files} files", result, f"{bar * 1000:.1f} ms", ours <= bar)
                    )
                if wanted := options.breaks:
                    told = reported_breaks(agent, bare, tree, wanted, random.Random(options.seed))
                    rows.append((f"{server}: cross-file breaks reported", str(told), str(wanted), told == wanted))
            measure.bearings("stop", root)
        print(f"{server} is done", file=sys.stderr)
    return measure.report(rows)


@contextlib.contextmanager
def prepared(tree: Tree) -> Iterator[Path]:
    """A copy of the tree, configured as its developers would have it."""
    source = subprocess.check_output([sys.executable, measure.HERE / "corpus.py", tree.corpus], text=True).strip()
    with measure.scratch_copy(Path(source)) as root:
        if tree is RXJS:
            options = {"strict": True, "noEmit": True, "target": "es2020", "moduleResolution": "bundler", "types": []}
            (root / "tsconfig.json").write_text(json.dumps({"compilerOptions": options | {"module": "esnext"}}))
        if tree is LEVELDB:
            options = ["-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DLEVELDB_BUILD_TESTS=0", "-DLEVELDB_BUILD_BENCHMARKS=0"]
            subprocess.run(["cmake", "-S", root, "-B", root / "build", *options], check=True, capture_output=True)
        yield root


def edits(original: str, tree: Tree, count: int, first: int = 0) -> Iterator[tuple[str, str | None]]:
    """Each text, and the name that is missing in it."""
    for number in range(first, first + count):
        if number % 2:
            yield original, None
        else:
            yield original + "\n" * (number % 7) + tree.broken_line.format(number), f"missing_{number}"


def wrong_answers(agent: Agent, tree: Tree, count: int) -> int:
    original = (agent.root / tree.edited).read_text()
    old_errors = agent.check(tree.edited)["counts"]["error"]
    wrong = 0
    for text, missing in edits(original, tree, count + count % 2):
        delta, report = agent.edit(tree.edited, text), agent.check(tree.edited)
        told = [
            (each["path"], each["range"]["start"]["line"], str(missing) in each["message"]) for each in delta["new"]
        ]
        expected = ([(tree.edited, text.count("\n"), True)], 0) if missing else ([], 1)
        listed = re.findall(r"missing_\d+", " ".join(each["message"] for each in report["diagnostics"]))
        if (
            (told, delta["fixed"]) != expected
            or delta["may_predate"]
            or listed != ([missing] if missing else [])
            or (report["files_checked"], report["counts"]["error"]) != (1, old_errors + bool(missing))
        ):
            wrong += 1
            print(f"wrong for {missing}: {delta} {report}", file=sys.stderr)
    return wrong


def warm_seconds(agent: Agent, bare: BareClient, tree: Tree) -> tuple[float, float, int]:
    original = (agent.root / tree.edited).read_text()
    ours, theirs, files = [], [], []
    for text, missing in edits(original, tree, WARM_UP_EDITS + TIMED_EDITS, first=1_000_000):
        files = agent.edit(tree.edited, text)["checked"]
        ours.append(agent.seconds)
        began = time.perf_counter()
        lines = bare.edit(tree.edited, text, files)[tree.edited]
        theirs.append(time.perf_counter() - began)
        assert not missing or text.count("\n") in lines, "the bare client missed an error"
    return statistics.median(ours[WARM_UP_EDITS:]), statistics.median(theirs[WARM_UP_EDITS:]), len(files)


def reported_breaks(agent: Agent, bare: BareClient, tree: Tree, wanted: int, chance: random.Random) -> int:
    candidates = sorted(called_from_elsewhere(tree).items())
    chance.shuffle(candidates)
    tried = reported = 0
    for (name, line, function), callers in candidates:
        original = (agent.root / name).read_text()
        lines = original.split("\n")
        lines[line - 1] = re.sub(rf"\b{re.escape(function)}\b", f"{function}_renamed", lines[line - 1], count=1)
        if (renamed := "\n".join(lines)) == original or len(callers) > MAX_CALLING_FILES:
            continue
        after = bare.edit(name, renamed, sorted(callers))
        before = bare.edit(name, original, sorted(callers))
        if not (broken := {(path, at) for path in callers for at in after[path] - before[path]}):
            continue  # Another overload, or a base's method, took the calls.
        delta, undone = agent.edit(name, renamed), agent.edit(name, original)
        told = {(each["path"], each["range"]["start"]["line"]) for each in delta["new"]}
        if broken <= told and undone["fixed"] >= len(broken) and not undone["new"]:
            reported += 1
        else:
            print(
                f"renaming {function} at {name}:{line}: missed {broken - told} in {delta}, then {undone}",
                file=sys.stderr,
            )
        tried += 1
        print(f"{reported} of {tried} breaks reported, the last of {function}", file=sys.stderr)
        if tried == wanted:
            break
    return reported


def called_from_elsewhere(tree: Tree) -> dict[tuple[str, int, str], set[str]]:
    """For each function's place and name, the other files that call it. In C++, the place is in a header."""
    callers = defaultdict(set)
    with gzip.open(measure.HERE / "truth" / f"{tree.corpus}.jsonl.gz", "rt") as rows:
        for call in map(json.loads, rows):
            for path, line in call.get("targets", ()):
                if path != call["path"] and not path.endswith(".cc") and not call["path"].endswith("_test.cc"):
                    callers[path, line, call["name"].rpartition("::")[2]].add(call["path"])
    return callers


if __name__ == "__main__":
    sys.exit(main())
