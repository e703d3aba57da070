"""Checks a graph against the answers marked in a project's own source.

A comment `@calls NAME` (or any other kind of edge, such as `@may_call`, `@inherits`, `@reads` or `@uses_type`) says
that its line has such an edge. Several names are separated by commas, and `none` stands for no edge. For each kind that
a line marks, the marks must be all its edges. A name matches the end of a qualified name; `NAME#TAG` also asks that
the target's first line, or its declaration's, holds `#TAG`, which tells overloads and namesakes apart.
"""

import json
import re
from pathlib import Path

from bearings.answers.export import export_lines
from bearings.facts.kinds import EDGE_NAMES
from bearings.index.live import Index
from support import write_project

MARK = re.compile(rf"@({'|'.join(EDGE_NAMES.values())}) ([^@\n]+)")


def export(root):
    """The rows of a fresh build's export. It parses in this process, which is quicker and shows tracebacks."""
    index = Index(str(Path(root).resolve()), watch=False, save=False, isolate=False)
    try:
        return rows_of(index.current())
    finally:
        index.close()


def rows_of(view):
    return [json.loads(line) for chunk in export_lines(view, with_uses=True) for line in chunk.splitlines()]


def symbols(root, project):
    """A project's symbols, as rows with `name`, `type`, `path`, `line`, `end_line`, `signature` and `doc`."""
    return [row for row in export(write_project(root, project)) if row["kind"] == "symbol" and row["type"] != "file"]


def check(root, project):
    root = write_project(root, project)
    rows = export(root)
    marks = [
        (str(file.relative_to(root)), number, kind, names)
        for file in sorted(root.rglob("*"))
        if file.is_file()
        for number, line in enumerate(file.read_text(errors="replace").split("\n"), 1)
        for kind, names in MARK.findall(line)
    ]
    assert marks, "the project marks nothing"
    faults = []
    for path, line, kind, names in marks:
        found = [row["target"] for row in rows if (row["kind"], row.get("path"), row.get("line")) == (kind, path, line)]
        wanted = [name.strip() for name in names.strip().removesuffix("*/").split(",") if name.strip() != "none"]
        missing = [name for name in wanted if not any(_is_named(root, target, name) for target in found)]
        extra = [target for target in found if not any(_is_named(root, target, name) for name in wanted)]
        if missing or extra:
            got = [f"{target['name']} at {target['path']}:{target['line']}" for target in found]
            faults.append(f"{path}:{line} {kind}: wanted {wanted}, got {got}")
    assert not faults, "\n".join(faults)
    return rows


def _is_named(root, target, mark):
    name, _, tag = mark.partition("#")
    if not re.search(rf"(^|::|\.|/){re.escape(name)}$", target["name"]):
        return False
    places = [target, target.get("declared") or target]
    lines = [(root / place["path"]).read_text(errors="replace").split("\n")[place["line"] - 1] for place in places]
    return not tag or any(re.search(rf"#{re.escape(tag)}\b", MARK.sub("", line)) for line in lines)
