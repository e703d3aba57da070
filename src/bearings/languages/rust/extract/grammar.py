"""The parser, and quick access to the parts of its nodes."""

from __future__ import annotations

from collections.abc import Callable
from operator import methodcaller
from typing import cast

import tree_sitter_rust
from tree_sitter import Language, Node, Parser

GRAMMAR = Language(tree_sitter_rust.language())


def _field(name: str) -> int:
    found = GRAMMAR.field_id_for_name(name)
    assert found is not None
    return found


ALIAS = _field("alias")
ALTERNATIVE = _field("alternative")
ARGUMENTS = _field("arguments")
BODY = _field("body")
BOUNDS = _field("bounds")
CONDITION = _field("condition")
CONSEQUENCE = _field("consequence")
DEFAULT_TYPE = _field("default_type")
ELEMENT = _field("element")
FIELD = _field("field")
LEFT = _field("left")
LENGTH = _field("length")
LIST = _field("list")
NAME = _field("name")
OPERATOR = _field("operator")
PARAMETERS = _field("parameters")
PATH = _field("path")
PATTERN = _field("pattern")
RETURN_TYPE = _field("return_type")
RIGHT = _field("right")
TRAIT = _field("trait")
TYPE = _field("type")
TYPE_ARGUMENTS = _field("type_arguments")
TYPE_PARAMETERS = _field("type_parameters")
VALUE = _field("value")

first_of = cast("Callable[[Node], Node]", methodcaller("child", 0))
"""For the kinds of node that always have a child. It spares making an object of each bracket and comma."""


def new_parser() -> Parser:
    return Parser(GRAMMAR)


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
