"""Reads patterns, and declares the locals that they bind."""

from __future__ import annotations

from typing import Final

from tree_sitter import Node

from bearings.facts.expressions import Expr, Op
from bearings.facts.kinds import READS, USES_TYPE
from bearings.languages.rust import operations
from bearings.languages.rust.extract.reader import Reader
from bearings.languages.rust.extract.uses import note_path
from bearings.languages.rust.syntax import grammar
from bearings.languages.rust.syntax.grammar import name_of, source_of

PUNCTUATION: Final = grammar.COMMENTS | {"(", ")", "[", "]", ","}


def bind(reader: Reader, pattern: Node | None, value: Expr) -> None:
    """Declare the locals of a pattern that matches a value."""
    if pattern is None:
        return
    kind = pattern.type
    if kind == "identifier" or kind == "self":
        name = name_of(pattern)
        if name[:1].isupper():  # A constant or a variant.
            note_path(reader, READS, pattern)
        else:
            reader.declare(name, value)
    elif reader.descend(pattern):
        _bind_parts(reader, kind, pattern, value)
        reader.depth.leave()


def _bind_parts(reader: Reader, kind: str, pattern: Node, value: Expr) -> None:
    if kind == "tuple_struct_pattern":
        children = pattern.children
        _bind_positions(reader, children[1:], value, note_path(reader, USES_TYPE, children[0]))
    elif kind == "tuple_pattern":
        _bind_positions(reader, pattern.children, value, None)
    elif kind == "struct_pattern":
        _bind_fields(reader, pattern, value)
    elif kind == "reference_pattern":
        bind(reader, pattern.children[-1], Op(operations.DEREFERENCE, (value,)))
    elif kind == "ref_pattern":
        bind(reader, pattern.children[-1], operations.borrow(value))
    elif kind == "slice_pattern":
        element = reader.shared.share(Op(operations.ELEMENT, (value,)))
        for part in pattern.named_children:
            bind(reader, part, value if source_of(part).endswith(b"..") else element)
    elif kind == "or_pattern":
        for part in _alternatives(pattern):
            bind(reader, part, value)
    elif kind == "scoped_identifier" or kind == "generic_pattern":
        note_path(reader, READS, pattern)
    elif kind == "range_pattern":
        reader.values(pattern)
    elif kind == "macro_invocation" or kind == "const_block":
        reader.value(pattern)
    elif kind == "mut_pattern" or kind == "captured_pattern":
        for part in pattern.named_children:
            bind(reader, part, value)


def _alternatives(pattern: Node) -> list[Node]:
    """Without recursion, since the tree is as deep as the list is long."""
    found: list[Node] = []
    pending = [pattern]
    while pending:
        part = pending.pop()
        if part.type == "or_pattern":
            pending.extend(reversed(part.named_children))
        else:
            found.append(part)
    return found


def _bind_positions(reader: Reader, children: list[Node], value: Expr, constructor: Expr) -> None:
    parts = [child for child in children if child.type not in PUNCTUATION]
    if constructor is None and len(parts) == 1 and children[-2].type != ",":
        bind(reader, parts[0], value)
        return
    whole = reader.shared.share(value)
    offset = 0
    for position, part in enumerate(parts):
        kind = part.type
        if kind == "remaining_field_pattern":
            offset = -len(parts)
        elif kind != "_":
            bind(reader, part, Op(operations.PART, (whole, constructor, str(position + offset))))


def _bind_fields(reader: Reader, pattern: Node, value: Expr) -> None:
    children = pattern.named_children
    constructor, whole = note_path(reader, USES_TYPE, children[0]), reader.shared.share(value)
    for field in children[1:]:
        token = field.child_by_field_id(grammar.NAME)
        if token is None:
            continue
        name = name_of(token)
        reader.site(READS, token, Op(operations.FIELD, (constructor, name)))
        part = Op(operations.PART, (whole, constructor, name))
        inner = field.child_by_field_id(grammar.PATTERN)
        if inner is not None:
            bind(reader, inner, part)
        else:
            reader.declare(name, operations.borrow(part) if source_of(field).startswith(b"ref ") else part)
