#!/usr/bin/env python3
"""Make seeded edits in real trees through Claude Code's hooks, and compare what the agent is told with the compiler.

Usage: compilers.py [SUBJECT...] [--edits N] [--seed N] [--only N...]     (after .ci/install-servers; needs clang-19)

Each edit starts from the untouched tree, in a new conversation. The agent then tries to stop, and again for as long as
something is still being checked. `compilers_subjects.py` describes the languages and trees.
The subject `redis` takes far longer than the others, and is run only when named.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import measure
from compilers_subjects import SUBJECTS, Error, Subject, corpus

from bearings.client.connection import Client

MAX_STOPS = 100
HARMLESS_EVERY = 5

_ROW = re.compile(r"^(\S+):(\d+):\d+  error  ", re.MULTILINE)
_ALSO_BROKEN = re.compile(r"^Also newly broken[^:]*: (.*)\.$", re.MULTILINE)
_MACRO = re.compile(r"^#\s*define (\w+)((?:.*\\\n)*.*)", re.MULTILINE)
_ADMISSION = re.compile(r"Could not check|Not checked|not checked|more, whose names will follow")


class Edit(NamedTuple):
    kind: str
    path: str
    name: str
    """The name whose declaration changes, if any."""
    text: str
    shift: int = 0
    """How far the file's lines have moved down."""


class Agent:
    def __init__(self, root: Path, environment: dict[str, str]) -> None:
        self.root, self.environment = root, environment
        self.client = Client(str(root))

    def edit(self, conversation: str, path: str, text: str) -> str:
        """All that the agent is told of an edit."""
        call = {"tool_name": "Write", "tool_use_id": "1", "tool_input": {"file_path": str(self.root / path)}}
        self._hook(conversation, "SessionStart", source="startup")
        self._hook(conversation, "PreToolUse", **call)
        (self.root / path).write_text(text)
        told = [self._hook(conversation, "PostToolUse", **call, tool_response={})]
        for _ in range(MAX_STOPS):
            was_busy = self._is_busy()
            told.append(self._hook(conversation, "Stop", stop_hook_active=False))
            if not was_busy and "Still checking" not in told[-1]:
                break
        if any("whose names will follow" in text for text in told):
            told.append(self._hook(conversation, "UserPromptSubmit", prompt="Go on."))
        return "\n".join(filter(None, told))

    def _is_busy(self) -> bool:
        """A stop says only once that a check goes on."""
        servers = self.client.ask("status", {}).data["servers"] or ()
        return any(server["state"] in ("starting", "checking") for server in servers)

    def _hook(self, conversation: str, name: str, **more: object) -> str:
        event = {"session_id": conversation, "cwd": str(self.root), "hook_event_name": name, **more}
        argv = [measure.BEARINGS, "hook", "claude"]
        printed = subprocess.check_output(argv, input=json.dumps(event), cwd=self.root, env=self.environment, text=True)
        reply = json.loads(printed)
        return reply.get("reason") or reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "subjects", nargs="*", default=[name for name in SUBJECTS if name != "redis"], help=", ".join(SUBJECTS)
    )
    parser.add_argument("--edits", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", type=int, nargs="+", help="the numbers of the edits to make, to look into a fault")
    options = parser.parse_args()
    totals = {name: run(name, options) for name in options.subjects}
    columns = ("files", "edits", "breaking", "silent", "broken files", "named", "uncounted", "errors told", "invented")
    measure.print_table(
        ("Subject", *columns), [(name, *map(each.__getitem__, columns)) for name, each in totals.items()]
    )
    total = sum(totals.values(), Counter())
    named = total["named"] / max(total["broken files"], 1)
    invented = total["invented"] / max(total["errors told"], 1)
    return measure.report(
        [
            ("Breaking edits that end in silence", str(total["silent"]), "0", not total["silent"]),
            ("Newly broken files that are named", f"{named:.1%}", "95%", named >= 0.95),
            ("Files missed with no word of it", str(total["uncounted"]), "0", not total["uncounted"]),
            ("Errors told that the compiler does not give", f"{invented:.2%}", "1%", invented <= 0.01),
        ]
    )


def run(name: str, options: argparse.Namespace) -> Counter[str]:
    subject = SUBJECTS[name]
    with measure.scratch_home() as home, measure.scratch_copy(corpus(subject.corpus) / subject.folder) as root:
        subject.prepare(root)
        (home / "config.toml").write_text(f"[diagnostics]\nserver_path.{subject.server[0]} = '{subject.server[1]}'\n")
        agent = Agent(root, {"PATH": os.environ["PATH"], "HOME": str(root.parent / "home"), "BEARINGS_HOME": str(home)})
        (root.parent / "home").mkdir()
        subprocess.run([measure.BEARINGS, "index", root], env=agent.environment, check=True, capture_output=True)
        paths = sorted(path for pattern in subject.sources for path in root.glob(pattern))
        texts = {str(path.relative_to(root)): path.read_text() for path in paths}
        compiler = subject.compiler(root)
        before = [] if subject.compiles_cleanly else compiler.errors(list(texts))
        total = Counter(files=len(texts))
        for number, edit in enumerate(edits(subject, texts, options.edits, random.Random(options.seed))):
            if options.only and number not in options.only:
                continue
            told = agent.edit(f"edit-{number}", edit.path, edit.text)
            holders = holders_of(edit.name, texts)
            named = [path for path, _ in _ROW.findall(told) if path in texts]
            after = compiler.errors(list(dict.fromkeys([edit.path, *holders, *named])))
            (root / edit.path).write_text(texts[edit.path])
            counts, faults = grade(edit, told, before, after)
            total += counts
            print(f"{name} {number}: {edit.kind} {edit.name} in {edit.path}: {dict(counts)}", file=sys.stderr)
            if faults or options.only:
                print(*faults, told, sep="\n", file=sys.stderr)
        measure.bearings("stop", root)
    return total


def holders_of(name: str, texts: dict[str, str]) -> list[str]:
    """The files that a change of a name can break: those that hold it, or a C macro that leads to it."""
    macros = [found for text in texts.values() for found in _MACRO.findall(text)]
    names = [name] if name else []
    for each in names:
        names += [macro for macro, body in macros if macro not in names and each in re.findall(r"\w+", body)]
    return [path for path, text in texts.items() if not set(re.findall(r"\w+", text)).isdisjoint(names)]


def grade(edit: Edit, told: str, before: list[Error], after: list[Error]) -> tuple[Counter[str], list[str]]:
    """A file is newly broken if it has an error on a line that had none."""
    old = {(each.path, each.line + (edit.shift if each.path == edit.path else 0)) for each in before}
    broken = {each.path for each in after if (each.path, each.line) not in old}
    given = {place for each in after for place in ((each.path, each.line), *each.also_at)}
    rows = [(path, int(line)) for path, line in _ROW.findall(told)]
    named = {path for path, _ in rows}
    for listed in _ALSO_BROKEN.findall(told):
        for folder, grouped, single in re.findall(r"([^\s{]*)\{(.*?)\}|([^\s,]+)", listed):
            named.update([single] if single else (folder + name for name in grouped.split(", ")))
    invented = [row for row in rows if row not in given]
    missed = broken - named
    is_admitted = bool(_ADMISSION.search(told))
    counts = Counter(
        {
            "edits": 1,
            "breaking": int(bool(broken)),
            "silent": int(bool(broken) and not named and not is_admitted),
            "broken files": len(broken),
            "named": len(broken & named),
            "uncounted": 0 if is_admitted else len(missed),
            "errors told": len(rows),
            "invented": len(invented),
        }
    )
    faults = [f"  MISSED {sorted(missed)}"] * bool(missed) + [f"  INVENTED {invented}"] * bool(invented)
    return +counts, faults


def edits(subject: Subject, texts: dict[str, str], count: int, chance: random.Random) -> Iterator[Edit]:
    """The kinds take turns. A declaration is chosen among those whose name is in some other file too."""
    language = subject.language
    holders = Counter(word for text in texts.values() for word in set(re.findall(r"\w+", text)))
    candidates = {}
    for kind, change in language.changes.items():
        found = [
            (path, match)
            for path, text in texts.items()
            if path.endswith(change.suffixes)
            for match in re.finditer(change.pattern, text, re.MULTILINE)
            if holders[match["name"]] > 1
        ]
        candidates[kind] = chance.sample(found, len(found))
    kinds = [kind for kind, found in candidates.items() if found]
    turn = 0
    for number in range(count):
        if number % HARMLESS_EVERY == HARMLESS_EVERY - 1:
            path = chance.choice(sorted(texts))
            if number // HARMLESS_EVERY % 2:
                yield Edit("add a declaration", path, "", texts[path] + language.addition)
            else:
                yield Edit("add a comment", path, "", language.comment + texts[path], language.comment.count("\n"))
            continue
        kind = kinds[turn % len(kinds)]
        path, match = candidates[kind][turn // len(kinds) % len(candidates[kind])]
        turn += 1
        text, name, replacement = texts[path], match["name"], language.changes[kind].replacement
        if replacement is None:
            yield Edit(kind, path, name, re.sub(rf"\b{name}\b", f"{name}_renamed", text))
        else:
            kept_lines = "\n" * (match[0].count("\n") - match.expand(replacement).count("\n"))
            yield Edit(
                kind, path, name, text[: match.start()] + match.expand(replacement) + kept_lines + text[match.end() :]
            )


if __name__ == "__main__":
    sys.exit(main())
