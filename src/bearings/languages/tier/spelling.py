"""The names, signatures and comments of definitions, as text."""

import re

from tree_sitter import Node

from bearings.facts.entries import MAX_DOC, MAX_SIGNATURE

MAX_BODY = 50_000  # Bytes whose words are searched.
MAX_COMMENT = 4 * MAX_DOC

_TYPE_ARGUMENTS = re.compile(r"<[^<>]*>")
_SEPARATOR = re.compile(r"::|[.\\]")
_OPERATOR = re.compile(r"operator\s|[^\w\\`]+$")
_HEADER_MARK = re.compile(rb"[][(){;\n]|=>")
_TAG = re.compile(r"</?(?:summary|remarks|para)>")


def path_of(written: bytes) -> tuple[str, ...]:
    """The parts of a qualified name, without type arguments or quoting."""
    text = written.decode("utf-8", "replace").lstrip(":") or ":"
    if _OPERATOR.match(text) or (text.startswith("`") and text.count("`") == 2):
        return (" ".join(text.strip("`").split()) or text,)
    while (bare := _TYPE_ARGUMENTS.sub("", text)) != text:
        text = bare
    parts = [part.strip().strip("`").lstrip("@") for part in _SEPARATOR.split(text)]
    return tuple(filter(None, parts)) or (text,)


def last_word(node: Node) -> Node:
    """The token that an expression or a type ends with, before any type arguments."""
    while count := node.child_count:
        last = node.child(count - 1)
        if last is not None and last.type.startswith("type_argument") and count > 1:
            last = node.child(count - 2)
        assert last is not None
        node = last
    return node


def signature(text: bytes, definition: Node, name: Node) -> str:
    """From the line of the name, which leaves out the annotations above it, to where the body starts."""
    start = max(definition.start_byte, name.start_byte - min(name.start_point[1], MAX_SIGNATURE))
    end = min(definition.end_byte, name.end_byte + 4 * MAX_SIGNATURE)
    depth = 0
    for mark in _HEADER_MARK.finditer(text, name.end_byte, end):
        if mark[0] in b"([":
            depth += 1
        elif mark[0] in b")]":
            depth -= 1
        elif depth <= 0:
            end = mark.start()
            break
    return " ".join(text[start:end].decode("utf-8", "replace").split())


def comment_above(text: bytes, start: int, marker: bytes) -> str:
    *lines, indentation = text[max(start - MAX_COMMENT, 0) : start].split(b"\n")
    if indentation.strip():
        return ""
    found = []
    for line in reversed(lines):
        comment = re.match(rb"\s*(?:%b)(.*)" % marker, line)
        if comment is None:
            break
        found.append(comment[1].rstrip().removesuffix(b"*/").strip())
    return _TAG.sub("", b"\n".join(reversed(found)).decode("utf-8", "replace")).strip()
