"""Edits JSON with comments and trailing commas. Removing what was just added gives back the same text."""

import json
import re
from typing import Any

from bearings import jsonc
from bearings.hosts.documents.editor import Path
from bearings.jsonc import COMMENT, Node, skip_blanks, tree

_REST_OF_LINE = re.compile(rf"(?:[ \t]*+(?:{COMMENT}))*+(?:[ \t]*+(?=\n))?", re.DOTALL)

parse = jsonc.parse


def put(text: str, path: Path, value: Any) -> str:
    if skip_blanks(text, 0) == len(text):
        text += "{}\n" if text.endswith("\n") or not text else "\n{}\n"
    parent = _find(tree(text), path[:-1])
    old = _child(parent, path[-1])
    step = match[1] if (match := re.search(r'\n([ \t]+)"', text)) else "  "
    inline = bool(parent.children) and "\n" not in text[parent.start : parent.end]
    sibling = old or (parent.children[-1] if parent.children else None)
    indent = _indent(text, sibling.head) if sibling else _indent(text, parent.start) + step
    written = json.dumps(value, indent=None if inline else step, ensure_ascii=False).replace("\n", "\n" + indent)
    if old:
        return text[: old.start] + written + text[old.end :]
    if isinstance(parent.value, dict):
        written = f"{json.dumps(path[-1], ensure_ascii=False)}: {written}"
    if not sibling:
        inside = text[parent.start + 1 : parent.end - 1]
        closing = "" if "\n" in inside else "\n" + _indent(text, parent.start)
        at = _line_end(text, parent.start + 1)
        return f"{text[:at]}\n{indent}{written}{closing}{text[at:]}"
    written = (" " if inline else "\n" + indent) + written
    if sibling.comma is not None:
        at = _line_end(text, sibling.comma + 1)
        return f"{text[:at]}{written},{text[at:]}"
    at = _line_end(text, sibling.end)
    return f"{text[: sibling.end]},{text[sibling.end : at]}{written}{text[at:]}"


def remove(text: str, path: Path) -> str:
    parent = _find(tree(text), path[:-1])
    node = _find(parent, path[-1:])
    start = len(text[: node.head].rstrip(" \t"))
    after = text[node.end :] if node.comma is None else text[node.end : node.comma] + text[node.comma + 1 :]
    if text[start - 1] == "\n":
        if after.startswith(("\n", "\r\n")):
            start -= 1
        else:
            start, after = node.head, after.lstrip(" ")
    before = text[:start]
    if len(parent.children) == 1:
        inside_after = len(after) - (len(text) - parent.end + 1)
        if not (before[parent.start + 1 :] + after[:inside_after]).strip():
            return text[: parent.start + 1] + text[parent.end - 1 :]
    elif node.comma is None and (comma := parent.children[-2].comma) is not None:
        before = before[:comma] + before[comma + 1 :]
    return before + after


def _find(node: Node, path: Path) -> Node:
    for key in path:
        child = _child(node, key)
        assert child, f"{path} is not in the document"
        node = child
    return node


def _child(node: Node, key: str | int) -> Node | None:
    """Of two equal keys the last counts, as in the hosts."""
    return next((child for child in reversed(node.children) if child.key == key), None)


def _line_end(text: str, at: int) -> int:
    """Past the comments that follow on the same line, which belong to what stands before them."""
    return match.end() if (match := _REST_OF_LINE.match(text, at)) else at


def _indent(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]
