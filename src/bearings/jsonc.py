"""Reads JSON with comments and trailing commas, as editors, compilers and agent hosts write their settings."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

MAX_DEPTH = 100  # Settings nest about six deep; this keeps the parser far from Python's recursion limit.

COMMENT = r"//[^\n]*+|/\*.*?\*/"
_BLANK = re.compile(rf"(?:[ \t\r\n]++|{COMMENT})*+", re.DOTALL)
_DECODER = json.JSONDecoder()


@dataclass(slots=True)
class Node:
    """A value in the text. `head` is where its key starts, if it has one, and `comma` is the comma after it."""

    head: int
    start: int
    end: int = 0
    comma: int | None = None
    key: str | int = 0
    value: Any = None
    children: list["Node"] = field(default_factory=list)


def parse(text: str) -> Any:
    """A blank text is an empty object. Raises `json.JSONDecodeError`."""
    try:
        return json.loads(text)  # Most files are plain JSON, and a large one is read fifty times sooner this way.
    except (json.JSONDecodeError, RecursionError):
        return {} if skip_blanks(text, 0) == len(text) else tree(text).value


def tree(text: str) -> Node:
    """Every value with its place in the text."""
    start = skip_blanks(text, 0)
    root = _read(text, start, start, 0)
    if (rest := skip_blanks(text, root.end)) < len(text):
        raise json.JSONDecodeError("Extra data", text, rest)
    return root


def skip_blanks(text: str, at: int) -> int:
    return match.end() if (match := _BLANK.match(text, at)) else at


def _read(text: str, head: int, start: int, depth: int) -> Node:
    node = Node(head, start)
    closer = {"{": "}", "[": "]"}.get(text[start : start + 1])
    if closer is None:
        node.value, node.end = _DECODER.raw_decode(text, start)
        return node
    if depth == MAX_DEPTH:
        raise json.JSONDecodeError(f"Nested more than {MAX_DEPTH} deep", text, start)
    at = skip_blanks(text, start + 1)
    while not text.startswith(closer, at):
        if node.children and node.children[-1].comma is None:
            raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, at)
        key, value_start = _read_key(text, at) if closer == "}" else (len(node.children), at)
        child = _read(text, at, value_start, depth + 1)
        child.key = key
        node.children.append(child)
        at = skip_blanks(text, child.end)
        if text.startswith(",", at):
            child.comma, at = at, skip_blanks(text, at + 1)
    node.end = at + 1
    values = [child.value for child in node.children]
    node.value = dict(zip((child.key for child in node.children), values, strict=True)) if closer == "}" else values
    return node


def _read_key(text: str, at: int) -> tuple[str | int, int]:
    if not text.startswith('"', at):
        raise json.JSONDecodeError("Expecting a key in double quotes", text, at)
    key, end = _DECODER.raw_decode(text, at)
    colon = skip_blanks(text, end)
    if not text.startswith(":", colon):
        raise json.JSONDecodeError("Expecting ':'", text, colon)
    return key, skip_blanks(text, colon + 1)
