"""TOML, edited through tomlkit and parsed by the standard library, so that one checks the other.

To tomlkit, the comments above a table are the end of the one before, so it would part them from their table or delete
them. Whole tables are therefore added and removed as lines, wherever that gives the same data.
"""

import contextlib
import itertools
import re
import tomllib
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from bearings.hosts.documents.editor import Path


def parse(text: str) -> Any:
    return tomllib.loads(text)


def put(text: str, path: Path, value: Any) -> str:
    document, parent = _open(text, path)
    is_new_top_key = len(path) == 1 and path[0] not in document
    if isinstance(parent, list) and path[-1] == len(parent):
        parent.append(value)
    elif isinstance(parent, InlineTable) and isinstance(value, dict):
        parent[str(path[-1])] = tomlkit.item(value, _parent=parent)
    else:
        parent[path[-1]] = value
    edited = tomlkit.dumps(document)
    if not isinstance(value, dict):
        at = _end_of_top_keys(text) if is_new_top_key else None
        return edited if at is None else _same_or(text[:at] + tomlkit.dumps({str(path[0]): value}) + text[at:], edited)
    for key in reversed(path):
        value = {str(key): value}
    gap = "\n" if text else ""
    return _same_or(text + gap + tomlkit.dumps(value), edited)


def remove(text: str, path: Path) -> str:
    document, parent = _open(text, path)
    del parent[path[-1]]
    kept = ""
    for section in re.split(r"^(?=[ \t]*\[)", text, flags=re.MULTILINE):
        lines = section.splitlines(keepends=True)
        if lines and _table_path(lines[0])[: len(path)] == path:
            below = list(itertools.takewhile(lambda line: line.strip()[:1] in ("", "#"), reversed(lines)))
            kept = kept[:-1] if kept.endswith("\n\n") else kept
            section = "".join(reversed(below)) if kept else "".join(reversed(below)).lstrip("\n")
        kept += section
    return _same_or(kept, tomlkit.dumps(document))


def _end_of_top_keys(text: str) -> int:
    """Before the first table, the comment on top of it, and the empty lines above that."""
    lines = list(itertools.takewhile(lambda line: not _table_path(line), text.splitlines(keepends=True)))
    # `#:` starts a directive for editors, which must stay at the top.
    while lines and lines[-1].lstrip().startswith("#") and not lines[-1].startswith("#:"):
        lines.pop()
    while lines and not lines[-1].strip():
        lines.pop()
    return sum(map(len, lines))


def _open(text: str, path: Path) -> tuple[tomlkit.TOMLDocument, Any]:
    try:
        document = tomlkit.parse(text)
    except TOMLKitError as error:
        raise ValueError(str(error)) from error
    parent: Any = document
    for key in path[:-1]:
        parent = parent[key]
    return document, parent


def _same_or(preferred: str, edited: str) -> str:
    with contextlib.suppress(ValueError):
        if parse(preferred) == parse(edited):
            return preferred
    return edited


def _table_path(line: str) -> Path:
    """The keys in a table's header; none for any other line."""
    keys: list[str] = []
    with contextlib.suppress(ValueError):
        table = parse(line) if line.lstrip().startswith("[") else {}
        while isinstance(table, dict) and table:
            key, table = table.popitem()
            keys.append(key)
    return tuple(keys)
