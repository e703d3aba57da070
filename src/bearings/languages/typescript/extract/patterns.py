"""Destructuring patterns."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from bearings.languages.kit.trees import text_of
from bearings.languages.old.expressions import Expr, Member, Op
from bearings.languages.typescript.extract.walker import Walker, first_part, unquoted

NAMES = frozenset({"identifier", "shorthand_property_identifier_pattern"})
DEFAULTED = frozenset({"assignment_pattern", "object_assignment_pattern"})


def bind_pattern(walker: Walker, pattern: Node | None, value: Expr) -> None:
    for name, part in destructure(walker, pattern, value):
        walker.bind(text_of(name), walker.share(part))


def destructure(walker: Walker, pattern: Node | None, value: Expr) -> Iterator[tuple[Node, Expr]]:
    """The names in a pattern, each with its part of the value. Default values are visited on the way."""
    if pattern is None:
        return
    kind = pattern.type
    if kind in NAMES:
        yield pattern, value
    elif kind in DEFAULTED:
        default = walker.value(pattern.child_by_field_name("right"), value)
        yield from destructure(walker, pattern.child_by_field_name("left"), Op("first", (value, default)))
    elif kind == "rest_pattern":
        yield from destructure(walker, first_part(pattern), value)
    elif kind == "object_pattern":
        value = walker.share(value)
        for part in pattern.named_children:
            field = part.child_by_field_name
            if part.type == "pair_pattern":
                yield from destructure(walker, field("value"), Member(value, unquoted(field("key"))))
            elif part.type == "rest_pattern":
                yield from destructure(walker, part, value)
            else:
                yield from destructure(walker, part, Member(value, text_of(field("left") or part)))
    elif kind == "array_pattern":
        value, position = walker.share(value), 0
        for part in pattern.children:
            if part.type == ",":
                position += 1
            elif part.is_named:
                item = value if part.type == "rest_pattern" else Op("item", (value, str(position)))
                yield from destructure(walker, part, item)


def names_in(pattern: Node | None) -> Iterator[Node]:
    if pattern is None:
        return
    kind = pattern.type
    if kind in NAMES:
        yield pattern
    elif kind in DEFAULTED or kind == "pair_pattern":
        yield from names_in(pattern.child_by_field_name("value" if kind == "pair_pattern" else "left"))
    elif kind in ("object_pattern", "array_pattern", "rest_pattern"):
        for part in pattern.named_children:
            yield from names_in(part)
