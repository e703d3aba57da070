"""Small questions about nodes."""

from __future__ import annotations

from tree_sitter import Node

from bearings.languages.kit.trees import text_of


def parts_of(node: Node | None) -> list[Node]:
    """A node's named children, but for comments."""
    return [] if node is None else [child for child in node.named_children if not child.is_extra]


def first_part(node: Node) -> Node | None:
    for child in node.named_children:
        if not child.is_extra:
            return child
    return None


def unquoted(node: Node | None) -> str:
    """The text of a name, which may be written as a string."""
    text = text_of(node)
    return text[1:-1] if text[:1] in ("'", '"', "`") else text


def start_of(node: Node) -> tuple[int, int]:
    """The line and column."""
    point = node.start_point
    return point[0] + 1, point[1]


def last_name_of(node: Node) -> tuple[int, int]:
    """The line and column of the name that an expression ends with, or else of its last token."""
    return start_of(last_token(node))


def last_token(node: Node) -> Node:
    count = node.child_count
    while count:
        last = node.child(count - 1)
        if last is None:
            break
        node, count = last, last.child_count
    return node
