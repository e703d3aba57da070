"""Compares two builds of Bearings: what they export, and the CPU time of a cold index.

A build is a git revision, `.` for the working tree, or either with `+compiled`. Exits with 1 if an export differs.
Examples: revisions.py db82354 . leveldb rich
          revisions.py db82354 .+compiled rocksdb django --time 3
"""

import argparse
import ctypes
import io
import os
import resource
import statistics
import subprocess
import sys
import tarfile
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

from corpus import CACHE, corpus
from environments import environment
from measure import HERE, print_table, scratch_home

REPOSITORY = HERE.parent
PR_SET_CHILD_SUBREAPER = 36


def git(*arguments: str) -> bytes:
    return subprocess.check_output(["git", "-C", REPOSITORY, *arguments])


class Build:
    def __init__(self, name: str, scratch: Path, *, rebuild: bool) -> None:
        revision, _, compiled = name.partition("+")
        self.commit = "" if revision == "." else git("rev-parse", f"{revision}^{{commit}}").decode().strip()
        self.is_compiled = bool(compiled)
        folder = Path(tempfile.mkdtemp(dir=scratch))
        checkout = REPOSITORY
        if self.commit:
            checkout = folder / "checkout"
            with tarfile.open(fileobj=io.BytesIO(git("archive", self.commit))) as archive:
                archive.extractall(checkout, filter="data")
        source = checkout / "src"
        if compiled:
            source = checkout / "build/compiled/src"
            if rebuild or not source.exists():
                source.mkdir(parents=True, exist_ok=True)
                subprocess.run([sys.executable, checkout / "building/compiling.py", source], check=True, stdout=2)
        self.python = environment(folder / "environment", source)
        subprocess.run([self.python, "-m", "compileall", "-q", source / "bearings"], check=True)

    def run(self, *arguments: object) -> bytes:
        return subprocess.check_output([self.python, "-m", "bearings", *map(str, arguments)], cwd="/")

    def export(self, root: Path) -> Counter[bytes]:
        """A commit's export cannot change, so it is kept."""
        kept = CACHE / ".exports" / f"{self.commit}{'+' * self.is_compiled}{str(root).replace('/', '_')}"
        if self.commit and kept.exists():
            return Counter(kept.read_bytes().splitlines())
        with scratch_home():
            rows = self.run("export", root)
            self.run("stop", root)
        wait_for_descendants()
        if self.commit:
            kept.parent.mkdir(exist_ok=True)
            kept.write_bytes(rows)
        return Counter(rows.splitlines())

    def cold_seconds(self, root: Path) -> float:
        """Of CPU time, in the command, the daemon and its workers."""
        with scratch_home():
            before = children_seconds()
            self.run("index", root)
            self.run("stop", root)
            wait_for_descendants()
            return children_seconds() - before


def wait_for_descendants() -> None:
    with suppress(ChildProcessError):
        while True:
            os.wait()


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compare_exports(old: Build, new: Build, roots: dict[str, Path], show: int) -> bool:
    rows = []
    for name, root in roots.items():
        before, after = old.export(root), new.export(root)
        gone, added = list(before - after), list(after - before)
        for mark, lines in (("-", gone), ("+", added)):
            for line in lines[:show]:
                print(mark, line.decode())
        rows.append((name, before.total(), len(gone), len(added)))
    print_table(("Tree", "Rows", "Gone", "Added"), rows)
    return any(row[2] or row[3] for row in rows)


def compare_times(old: Build, new: Build, roots: dict[str, Path], runs: int) -> None:
    rows = []
    for name, root in roots.items():
        pairs = [(old.cold_seconds(root), new.cold_seconds(root)) for _ in range(runs)]
        before, after = (statistics.median(times) for times in zip(*pairs, strict=True))
        ratio = statistics.median(second / first for first, second in pairs)
        rows.append((name, f"{before:.2f} s", f"{after:.2f} s", f"{ratio:.2f} ×"))
    print_table(("Tree", "Old", "New", "Ratio"), rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("old")
    parser.add_argument("new")
    parser.add_argument("trees", nargs="+", help="names in corpora.json, or folders")
    parser.add_argument("--time", type=int, metavar="RUNS", help="compare CPU time, and not the exports")
    parser.add_argument("--show", type=int, default=5, help="how many differing rows to print")
    parser.add_argument("--no-build", action="store_true", help="take what scripts/compile built last")
    asked = parser.parse_args()
    roots = {tree: Path(tree).resolve() if os.sep in tree else corpus(tree) for tree in asked.trees}
    # The daemon detaches itself. Only as our child is its time counted.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with tempfile.TemporaryDirectory(prefix="bearings-builds-") as scratch:
        old, new = (Build(name, Path(scratch), rebuild=not asked.no_build) for name in (asked.old, asked.new))
        if not asked.time:
            return compare_exports(old, new, roots, asked.show)
        compare_times(old, new, roots, asked.time)
    return 0


if __name__ == "__main__":
    sys.exit(main())
