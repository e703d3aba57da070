#!/usr/bin/env python3
"""Print the share of another tool's definitions that the symbol tier finds, in one real tree for each language.

Usage: symbol_tier.py [--misses] [--all-tags] [LANGUAGE[=FOLDER] ...]

The other tool is Universal Ctags. It has no reader for Swift, so there it is each name that follows a declaring keyword
in Pygments' tokens. A definition is found if a symbol of its name spans its line.
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from corpus import corpus
from pygments.lexers import SwiftLexer
from pygments.token import Comment, String

from bearings.answers.export import export_lines
from bearings.index.live import Index
from bearings.languages.tier import SYMBOL_TIER

TREES = {"csharp": "pythonnet", "kotlin": "expo-android", "php": "twig", "ruby": "rack", "swift": "expo-ios"}
# Not definitions, or local ones. Ctags does not tell the local variables of Kotlin and PHP from their fields.
LEFT_OUT = {
    "csharp": {"local", "macro"},
    "kotlin": {"variable", "constant"},
    "php": {"variable", "local", "alias"},
    "ruby": {"library"},
}
# Ctags takes some uses for definitions. A tag of these kinds counts only if its line fits, with its name for NAME.
MUST_FIT = {
    ("csharp", "field"): r"\bNAME\b(?!\))",  # Not the last parameter of a member written with `=>`.
    ("kotlin", "method"): r"\bfun\b.*NAME`?\s*\(",  # Not the variable of a lambda or a loop.
    ("ruby", "constant"): r"NAME\s*(\|\|)?=(?![=>~])",  # Not `KEY => 1` or `KEY == other`.
}
SWIFT_DEFINITION = re.compile(
    r"(?<![.\w])(?:(?:func|class|struct|enum|protocol|actor|typealias|associatedtype) +(?!func\b|var\b|let\b)`?(\w+)"
    r"|(init|deinit|subscript)\b(?=\s*[?!(<{]))"
)


def ctags_definitions(language, root, paths):
    command = ["ctags", "--options=NONE", "--output-format=json", "--fields=+nK", "--extras=-{anonymous}", "-f-", "-L-"]
    listed = subprocess.run(command, input="\n".join(paths), cwd=root, capture_output=True, text=True, check=True)
    for tag in map(json.loads, listed.stdout.splitlines()):
        if tag["_type"] == "tag" and tag["kind"] not in LEFT_OUT[language] and tag["name"] != "<lambda>":
            line = (root / tag["path"]).read_text(errors="replace").split("\n")[tag["line"] - 1]
            shape = MUST_FIT.get((language, tag["kind"]), "").replace("NAME", re.escape(tag["name"]))
            if "--all-tags" in sys.argv or re.search(shape, line):
                yield tag["path"], tag["line"], tag["name"]


def swift_definitions(root, paths):
    for path in paths:
        code = ""
        for _, kind, text in SwiftLexer().get_tokens_unprocessed((root / path).read_text()):
            code += "\n" * text.count("\n") if kind in Comment or kind in String else text
        for number, line in enumerate(code.split("\n"), 1):
            for match in SWIFT_DEFINITION.finditer(line):
                yield path, number, match[1] or match[2]


def plain(name):
    """The tools spell scopes, operators and Ruby's attribute writers differently."""
    return re.split(r"::|[.\\]", name)[-1].replace(" ", "").strip("`").removesuffix("=")


def measure(language, root, show_misses):
    index = Index(str(root), watch=False, save=False, isolate=False)
    try:
        view = index.current()
        rows = [json.loads(line) for chunk in export_lines(view) for line in chunk.splitlines()]
        partly_parsed = {problem.path for problem in view.partly_parsed}
    finally:
        index.close()
    spans = defaultdict(list)
    for row in rows:
        if row["kind"] == "symbol":
            spans[row["path"], plain(row["name"])].append(range(row["line"], row["end_line"] + 1))
    (suffix,) = SYMBOL_TIER[language].dialects
    paths = sorted(str(path.relative_to(root)) for path in root.rglob(f"*{suffix}") if path.is_file())
    wanted = set(swift_definitions(root, paths) if language == "swift" else ctags_definitions(language, root, paths))
    misses = [each for each in wanted if not any(each[1] in span for span in spans[each[0], plain(each[2])])]
    found = len(wanted) - len(misses)
    print(
        f"{language}: {found:,} of {len(wanted):,} = {found / len(wanted):.3f} in {root.name};"
        f" {len(paths)} files, {len(partly_parsed.intersection(paths))} partly parsed"
    )
    for path, line, name in sorted(misses) if show_misses else ():
        print(f"  {path}:{line} {name}")


if __name__ == "__main__":
    for argument in [each for each in sys.argv[1:] if not each.startswith("--")] or TREES:
        language, _, folder = argument.partition("=")
        measure(language, Path(folder or corpus(TREES[language])).resolve(), "--misses" in sys.argv)
