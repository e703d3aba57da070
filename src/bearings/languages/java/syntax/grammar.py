"""The parser, and quick access to the parts of its nodes."""

from __future__ import annotations

from typing import Final

import tree_sitter_java
from tree_sitter import Language, Node

GRAMMAR: Final = Language(tree_sitter_java.language())
TYPE_DECLARATIONS: Final = {
    "class_declaration": "class",
    "record_declaration": "class",
    "enum_declaration": "enum",
    "interface_declaration": "interface",
    "annotation_type_declaration": "interface",
}
"""With the kinds of their symbols."""
ANNOTATIONS: Final = frozenset({"annotation", "marker_annotation"})
PRIMITIVE_TYPES: Final = frozenset({"integral_type", "floating_point_type", "boolean_type", "void_type"})
TYPES: Final = PRIMITIVE_TYPES | {"type_identifier", "scoped_type_identifier", "generic_type", "array_type"}


def parts_of(node: Node | None) -> list[Node]:
    """The named children, but for comments and what the parser skipped."""
    return [child for child in node.named_children if not child.is_extra] if node is not None else []


def child_of(node: Node, kind: str) -> Node | None:
    for child in node.children:
        if child.type == kind:
            return child
    return None


def dimensions_of(node: Node) -> int:
    """The pairs of brackets after a type or a declared name."""
    brackets = node.child_by_field_name("dimensions")
    return (brackets.text or b"").count(b"[") if brackets is not None else 0
