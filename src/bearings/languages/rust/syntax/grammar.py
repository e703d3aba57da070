"""The parser, and quick access to the parts of its nodes."""

from __future__ import annotations

from typing import Final

import tree_sitter_rust
from tree_sitter import Language, Node, Parser

MAX_PATH_BYTES: Final = 1000  # Generated code has paths of 200.
GRAMMAR: Final = Language(tree_sitter_rust.language())


def _field(name: str) -> int:
    found = GRAMMAR.field_id_for_name(name)
    assert found is not None
    return found


ALIAS: Final = _field("alias")
ALTERNATIVE: Final = _field("alternative")
ARGUMENTS: Final = _field("arguments")
BODY: Final = _field("body")
BOUNDS: Final = _field("bounds")
CONDITION: Final = _field("condition")
CONSEQUENCE: Final = _field("consequence")
DEFAULT_TYPE: Final = _field("default_type")
ELEMENT: Final = _field("element")
FIELD: Final = _field("field")
LEFT: Final = _field("left")
LENGTH: Final = _field("length")
LIST: Final = _field("list")
NAME: Final = _field("name")
OPERATOR: Final = _field("operator")
PARAMETERS: Final = _field("parameters")
PATH: Final = _field("path")
PATTERN: Final = _field("pattern")
RETURN_TYPE: Final = _field("return_type")
RIGHT: Final = _field("right")
TRAIT: Final = _field("trait")
TYPE: Final = _field("type")
TYPE_ARGUMENTS: Final = _field("type_arguments")
TYPE_PARAMETERS: Final = _field("type_parameters")
VALUE: Final = _field("value")

COMMENTS: Final = frozenset({"line_comment", "block_comment"})
PREAMBLES: Final = COMMENTS | {"attribute_item"}
IGNORED: Final = PREAMBLES | {"inner_attribute_item", "label", "metavariable"}
"""What may stand among statements and arguments, and is no code."""
ITEMS: Final = frozenset(
    {
        "const_item",
        "enum_item",
        "extern_crate_declaration",
        "foreign_mod_item",
        "function_item",
        "function_signature_item",
        "impl_item",
        "macro_definition",
        "mod_item",
        "static_item",
        "struct_item",
        "trait_item",
        "type_item",
        "union_item",
        "use_declaration",
    }
)
NAMES: Final = frozenset({"type_identifier", "identifier", "self", "super", "crate", "metavariable"})
PATHS: Final = frozenset({"scoped_type_identifier", "scoped_identifier"})
GENERIC_TYPES: Final = frozenset({"generic_type", "generic_type_with_turbofish"})


def new_parser() -> Parser:
    return Parser(GRAMMAR)


def first_of(node: Node) -> Node:
    """For the kinds of node that always have a child. It spares making an object of each bracket and comma."""
    child = node.child(0)
    assert child is not None
    return child


def has_child(node: Node, kind: str) -> bool:
    return kind in [child.type for child in node.children]


def source_of(node: Node | None) -> bytes:
    return (node.text or b"") if node is not None else b""


def name_of(node: Node | None) -> str:
    """An identifier or a path of them, without the `r#` of raw identifiers."""
    if node is None:
        return ""
    name = (node.text or b"").decode("utf-8", "replace")
    return name.replace("r#", "") if "#" in name else name


def squeezed(node: Node | None) -> str:
    """A node's text without white space, so that formatting changes no identity."""
    return "".join(name_of(node).split())


def parts_of(node: Node | None) -> list[Node]:
    """The named children that are not comments."""
    return [child for child in node.named_children if not child.is_extra] if node is not None else []


def children_of(node: Node | None) -> list[Node]:
    return node.named_children if node is not None else []


def name_token(node: Node) -> Node:
    """The last name of a path, with or without type arguments."""
    while True:
        kind = node.type
        if kind in PATHS:
            return node.child_by_field_id(NAME) or node
        if kind != "generic_function" and kind != "generic_pattern" and kind not in GENERIC_TYPES:
            return node
        node = first_of(node)


def is_long_path(path: Node) -> bool:
    """Resolving each leading part of such a path would take time that grows with the square of its length."""
    return path.end_byte - path.start_byte > MAX_PATH_BYTES
