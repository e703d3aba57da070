"""TOML, edited through tomlkit and parsed by the standard library, so that one checks the other."""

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
    if isinstance(parent, list) and path[-1] == len(parent):
        parent.append(value)
    elif isinstance(parent, InlineTable) and isinstance(value, dict):
        parent[str(path[-1])] = tomlkit.item(value, _parent=parent)
    else:
        parent[path[-1]] = value
    return tomlkit.dumps(document)


def remove(text: str, path: Path) -> str:
    document, parent = _open(text, path)
    removed = parent[path[-1]]
    # To tomlkit, the comments above the next table are the end of this one. They are not ours to remove.
    tail = _trailing_comments(tomlkit.dumps({"table": removed})) if isinstance(removed, dict) else ""
    del parent[path[-1]]
    edited = tomlkit.dumps(document)
    if tail and (at := text.find(tail)) >= 0 and edited.endswith(following := text[at + len(tail) :]):
        return edited[: len(edited) - len(following)] + tail + following
    return edited.rstrip("\n") + "\n" if edited.endswith("\n\n") and not text.endswith("\n\n") else edited


def _open(text: str, path: Path) -> tuple[tomlkit.TOMLDocument, Any]:
    try:
        document = tomlkit.parse(text)
    except TOMLKitError as error:
        raise ValueError(str(error)) from error
    parent: Any = document
    for key in path[:-1]:
        parent = parent[key]
    return document, parent


def _trailing_comments(table: str) -> str:
    lines = table.splitlines(keepends=True)
    start = len(lines)
    while start and lines[start - 1].strip()[:1] in ("", "#"):
        start -= 1
    return "".join(lines[start:]).lstrip("\n")
