#!/usr/bin/env python3
"""Grade the tests that `changes` names against the tests that really fail.

Usage: tests_to_run.py [--show] PROJECT...

Functions are drawn by seed and broken one at a time, by a first statement that raises or aborts, and the project's
whole suite is run. A break that no test notices is drawn again. The outcomes are kept beside the corpora, so a second
run only asks Bearings.
"""

import argparse
import ast
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from corpus import CACHE, corpus

import bearings
from bearings.answers.export import export_lines
from bearings.index.live import Index

BREAKS = 30
SEED = 1
SUITE_SECONDS = 1800
HOME = CACHE / "tests-to-run"


def run(folder: Path, *command: str | Path, check: bool = True) -> subprocess.CompletedProcess[str]:
    variables = os.environ | {"PYTHONPATH": str(folder), "PYTHONDONTWRITEBYTECODE": ""}
    return subprocess.run(
        command, cwd=folder, env=variables, check=check, capture_output=True, text=True, timeout=SUITE_SECONDS
    )


class Break(NamedTuple):
    name: str
    path: str
    after: int
    """The line that the statement follows."""
    statement: str
    number: int


class Suite:
    """A copy of a project in `root`, under git. What runs its tests is kept outside, in `tools`."""

    corpus: str
    sources: str
    """Matches the files that may be broken."""
    tests: str
    statement: str

    def __init__(self, name: str) -> None:
        self.tools = HOME / name
        self.root = self.tools / "project"
        if not (self.root / ".git").exists():
            shutil.rmtree(self.tools, ignore_errors=True)
            shutil.copytree(corpus(self.corpus), self.root)
            self.prepare()
            run(self.root, "git", "init", "-q")
            run(self.root, "git", "add", "-A")
            run(self.root, "git", "-c", "user.name=bench", "-c", "user.email=", "commit", "-qm", "Start")
        self.test_files = sorted(str(path.relative_to(self.root)) for path in self.root.glob(self.tests))

    def prepare(self) -> None:
        raise NotImplementedError

    def failing(self) -> list[str]:
        raise NotImplementedError

    def arm(self, breaks: list[Break]) -> None:
        """Is told all the breaks that may follow."""

    def failing_with(self, break_: Break) -> list[str]:
        with broken(self.root / break_.path, break_.after, break_.statement):
            return self.failing()

    def place_for(self, text: str, first: int, last: int) -> tuple[int, str] | None:
        """After which line a function's first statement goes, and its indentation."""
        depth = 0
        for number, line in enumerate(text.split("\n")[first - 1 : last - 1], first):
            depth += line.count("(") - line.count(")")
            if not depth and line.rstrip().endswith("{"):
                return number, "  "
        return None


class Django(Suite):
    corpus, sources, tests = "django-comments", r"django_comments/(?!migrations)", "tests/testapp/tests/test_*.py"
    statement = "raise RuntimeError('broken')"

    def prepare(self) -> None:
        run(self.root, sys.executable, "-m", "pip", "install", "-q", "--target", self.tools / "lib", "django==4.0.10")

    def failing(self) -> list[str]:
        start = (  # The project's own script stops at the first failure, and spends its time on hashing passwords.
            f"import sys; sys.path[:0] = [{str(self.tools / 'lib')!r}, 'tests']; import django, runtests; "
            "runtests.settings.PASSWORD_HASHERS = ['django.contrib.auth.hashers.MD5PasswordHasher']; "
            "django.setup(); runtests.DiscoverRunner().run_tests(['testapp'])"
        )
        output = run(self.root, sys.executable, "-X", f"pycache_prefix={self.tools}/pyc", "-c", start, check=False)
        if not re.search(r"^Ran \d+ test", output.stderr, re.MULTILINE):
            return self.test_files
        failures = "\n".join(re.findall(r"^(?:ERROR|FAIL): .*", output.stderr, re.MULTILINE))
        return [path for path in self.test_files if re.search(rf"\.{Path(path).stem}\b", failures)]

    def place_for(self, text: str, first: int, last: int) -> tuple[int, str] | None:
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.FunctionDef) and node.lineno >= first and node.end_lineno == last:
                return node.body[0].lineno - 1, " " * node.body[0].col_offset
        return None


class Zod(Suite):
    corpus, sources, tests = "zod", r"src/v3/(?!tests|benchmarks)", "src/v3/tests/*.test.ts"
    statement = "throw new Error('broken');"

    def prepare(self) -> None:
        for entry in [*self.root.iterdir(), *(self.root / "src").iterdir()]:
            if entry.name not in ("src", "v3") or entry == self.root / "v3":  # Other versions, and compiled copies.
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        shutil.rmtree(self.root / "src/v3/benchmarks")
        paths = {"zod/v3": ["src/v3/index.ts"]}
        (self.root / "tsconfig.json").write_text(json.dumps({"compilerOptions": {"baseUrl": ".", "paths": paths}}))
        alias = {"zod/v3": str(self.root / "src/v3/index.ts")}
        settings = {"root": str(self.root), "cacheDir": str(self.tools / "vite"), "resolve": {"alias": alias}}
        (self.tools / "vitest.config.mjs").write_text(f"export default {json.dumps(settings)}")
        (self.tools / "package.json").write_text("{}")
        run(self.tools, "npm", "install", "-s", "vitest@2.1.9")

    def failing(self) -> list[str]:
        report = self.tools / "report.json"
        report.unlink(missing_ok=True)
        options = ["--no-isolate", "--pool=threads", "--no-file-parallelism", "--testTimeout=60000", "--reporter=json"]
        command = ["node_modules/.bin/vitest", "run", "--config", self.tools / "vitest.config.mjs", *options]
        run(self.tools, *command, f"--outputFile={report}", check=False)
        results = json.loads(report.read_text())["testResults"]
        return sorted(os.path.relpath(each["name"], self.root) for each in results if each["status"] == "failed")


class Ninja(Suite):
    corpus, sources, tests = "ninja", r"src/(?!ninja\.cc|.*(test|win32|bench|\.in\.|browse)).*\.cc$", "src/*_test.cc"
    statement = "__builtin_trap();"

    def prepare(self) -> None:
        run(self.root, "cmake", "-B", self.tools / "build", "-DCMAKE_BUILD_TYPE=None")

    def arm(self, breaks: list[Break]) -> None:
        """One build holds every break, each behind a switch, which saves compiling for each."""
        originals = {path: (self.root / path).read_text() for path in {each.path for each in breaks}}
        for path, text in originals.items():
            lines = text.split("\n")
            for each in breaks:
                if each.path == path:
                    switch = f'static const bool on = getenv("BREAK_{each.number}");'
                    lines[each.after - 1] += f" {{ {switch} if (on) {self.statement} }}"
            (self.root / path).write_text("\n".join(["#include <stdlib.h>", *lines]))
        try:
            run(self.tools / "build", "cmake", "--build", ".", "--target", "ninja_test")
        finally:
            for path, text in originals.items():
                (self.root / path).write_text(text)

    def failing_with(self, break_: Break) -> list[str]:
        return self.failing(f"BREAK_{break_.number}=1")

    def failing(self, *switch: str) -> list[str]:
        def fails(suite: str) -> bool:
            command = ["env", *switch, "./ninja_test", f"--gtest_filter={suite}.*"]
            return run(self.tools / "build", *command, check=False).returncode != 0

        failed = []
        for path in self.test_files if fails("*") else ():  # A break ends the process, so each suite gets its own.
            suites = set(re.findall(r"^TEST(?:_F)?\((\w+),", (self.root / path).read_text(), re.MULTILINE))
            if any(fails(suite) for suite in suites):
                failed.append(path)
        return failed


SUITES = {"django-comments": Django, "zod": Zod, "ninja": Ninja}


@contextmanager
def broken(file: Path, after: int, statement: str) -> Iterator[None]:
    original = file.read_text()
    lines = original.split("\n")
    file.write_text("\n".join([*lines[:after], statement, *lines[after:]]))
    try:
        yield
    finally:
        file.write_text(original)


def functions_of(suite: Suite) -> list[dict]:
    index = Index(str(suite.root))
    try:
        rows = [json.loads(line) for part in export_lines(index.current()) for line in part.splitlines()]
    finally:
        index.close()
    kinds = ("function", "method", "constructor", "property")
    return [row for row in rows if row.get("type") in kinds and re.match(suite.sources, row["path"])]


def outcomes_of(suite: Suite) -> list[dict]:
    kept = suite.tools / "outcomes.json"
    if kept.exists():
        return json.loads(kept.read_text())
    functions = functions_of(suite)
    random.Random(SEED).shuffle(functions)
    breaks = []
    for number, function in enumerate(functions):
        text = (suite.root / function["path"]).read_text()
        if place := suite.place_for(text, function["line"], function["end_line"]):
            breaks.append(Break(function["name"], function["path"], place[0], place[1] + suite.statement, number))
    suite.arm(breaks)
    assert not suite.failing(), "the suite must pass with no break"
    outcomes = []
    for break_ in breaks:
        failing = suite.failing_with(break_)
        print(f"{break_.name}: {len(failing)} fail", file=sys.stderr)
        if failing:
            outcomes.append({**break_._asdict(), "failing": failing})
        if len(outcomes) == BREAKS:
            break
    kept.write_text(json.dumps(outcomes))
    return outcomes


def grade(name: str, show: bool) -> None:
    suite = SUITES[name](name)
    outcomes = outcomes_of(suite)
    caught, shares = 0, []
    with bearings.open(suite.root) as codebase:
        for outcome in outcomes:
            with broken(suite.root / outcome["path"], outcome["after"], outcome["statement"]):
                named = {test.path for test in codebase.changes().tests}
            missed = sorted(set(outcome["failing"]) - named)
            caught += len(outcome["failing"]) - len(missed)
            shares.append(len(named.intersection(suite.test_files)) / len(suite.test_files))
            if show:
                print(f"  {outcome['name']}: {len(outcome['failing'])} fail, {len(named)} named", *missed[:4])
    failing = sum(len(outcome["failing"]) for outcome in outcomes)
    least = failing / len(outcomes) / len(suite.test_files)
    print(
        f"{name}: {len(outcomes)} breaks, {len(suite.test_files)} test files. Failing files named: {caught} of"
        f" {failing} ({caught / failing:.1%}). Share named: {mean(shares):.1%}; share that fails: {least:.1%}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("projects", nargs="+", choices=SUITES)
    parser.add_argument("--show", action="store_true", help="list each break, with the files that were missed")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as state:
        os.environ["BEARINGS_HOME"] = state
        for name in arguments.projects:
            grade(name, arguments.show)


if __name__ == "__main__":
    main()
