"""JSON with comments and trailing commas. Removing what was just added gives back the same text."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from bearings.hosts.documents.editor import Path

MAX_DEPTH = 100  # Settings nest about six deep; this keeps the parser far from Python's recursion limit.

_COMMENT = r"//[^\n]*+|/\*.*?\*/"
_BLANK = re.compile(rf"(?:[ \t\r\n]++|{_COMMENT})*+", re.DOTALL)
_REST_OF_LINE = re.compile(rf"(?:[ \t]*+(?:{_COMMENT}))*+(?:[ \t]*+(?=\n))?", re.DOTALL)
_DECODER = json.JSONDecoder()


@dataclass(slots=True)
class _Node:
    """A value in the text. `head` is where its key starts, if it has one, and `comma` is the comma after it."""

    head: int
    start: int
    end: int = 0
    comma: int | None = None
    key: str | int = 0
    value: Any = None
    children: list["_Node"] = field(default_factory=list)


def parse(text: str) -> Any:
    return {} if _skip(text, 0) == len(text) else _tree(text).value


def put(text: str, path: Path, value: Any) -> str:
    if _skip(text, 0) == len(text):
        text += "{}\n" if text.endswith("\n") or not text else "\n{}\n"
    parent = _find(_tree(text), path[:-1])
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
    parent = _find(_tree(text), path[:-1])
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


def _tree(text: str) -> _Node:
    start = _skip(text, 0)
    root = _read(text, start, start, 0)
    if (rest := _skip(text, root.end)) < len(text):
        raise json.JSONDecodeError("Extra data", text, rest)
    return root


def _read(text: str, head: int, start: int, depth: int) -> _Node:
    node = _Node(head, start)
    closer = {"{": "}", "[": "]"}.get(text[start : start + 1])
    if closer is None:
        node.value, node.end = _DECODER.raw_decode(text, start)
        return node
    if depth == MAX_DEPTH:
        raise json.JSONDecodeError(f"Nested more than {MAX_DEPTH} deep", text, start)
    at = _skip(text, start + 1)
    while not text.startswith(closer, at):
        if node.children and node.children[-1].comma is None:
            raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, at)
        key, value_start = _read_key(text, at) if closer == "}" else (len(node.children), at)
        child = _read(text, at, value_start, depth + 1)
        child.key = key
        node.children.append(child)
        at = _skip(text, child.end)
        if text.startswith(",", at):
            child.comma, at = at, _skip(text, at + 1)
    node.end = at + 1
    values = [child.value for child in node.children]
    node.value = dict(zip((child.key for child in node.children), values, strict=True)) if closer == "}" else values
    return node


def _read_key(text: str, at: int) -> tuple[str | int, int]:
    if not text.startswith('"', at):
        raise json.JSONDecodeError("Expecting a key in double quotes", text, at)
    key, end = _DECODER.raw_decode(text, at)
    colon = _skip(text, end)
    if not text.startswith(":", colon):
        raise json.JSONDecodeError("Expecting ':'", text, colon)
    return key, _skip(text, colon + 1)


def _find(node: _Node, path: Path) -> _Node:
    for key in path:
        child = _child(node, key)
        assert child, f"{path} is not in the document"
        node = child
    return node


def _child(node: _Node, key: str | int) -> _Node | None:
    """Of two equal keys the last counts, as in the hosts."""
    return next((child for child in reversed(node.children) if child.key == key), None)


def _skip(text: str, at: int) -> int:
    return match.end() if (match := _BLANK.match(text, at)) else at


def _line_end(text: str, at: int) -> int:
    """Past the comments that follow on the same line, which belong to what stands before them."""
    return match.end() if (match := _REST_OF_LINE.match(text, at)) else at


def _indent(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]
