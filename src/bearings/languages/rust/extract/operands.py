"""Reads names, literals and operators."""

from __future__ import annotations

import re
from typing import Final

from tree_sitter import Node

from bearings.facts.expressions import Call, Expr, Op
from bearings.facts.kinds import CALLS, INSTANTIATES, READS, REFERENCES, WRITES
from bearings.facts.operations import outside
from bearings.languages.rust import keys, operations
from bearings.languages.rust.extract.calls import assigned
from bearings.languages.rust.extract.reader import Reader
from bearings.languages.rust.extract.statements import last_value
from bearings.languages.rust.extract.uses import note_path, used_type
from bearings.languages.rust.syntax import grammar
from bearings.languages.rust.syntax.grammar import first_of, has_child, name_of, parts_of, source_of

MIN_TABLE_BYTES: Final = 200  # A shorter array is read sooner than it is checked for being plain data.
COMPARISONS: Final = frozenset({"eq", "partial_cmp"})

_PLAIN_DATA: Final = re.compile(
    rb"""(?:0x[0-9a-fA-F_]++|[^a-zA-Z"']|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)++')*+""", re.DOTALL
)
_NUMBER_SUFFIX: Final = re.compile(rb"[ui](?:8|16|32|64|128|size)$|(?<![a-fA-Fx])f(?:32|64)$")


def identifier(reader: Reader, node: Node) -> Expr:
    name, known = name_of(node), reader.locals.names
    if name in known:
        return known[name]
    return reader.inference.opened(outside("Option", (None,))) if name == "None" else path(reader, node)


def self_value(reader: Reader, node: Node) -> Expr:
    return reader.locals.names.get("self")


def path(reader: Reader, node: Node) -> Expr:
    is_constant = source_of(node)[-2:].isupper() and node.type != "generic_function"
    return note_path(reader, READS if is_constant else REFERENCES, node)


def string(reader: Reader, node: Node) -> Expr:
    return reader.literals.byte_text if source_of(node).startswith(b"b") else reader.literals.text


def number(reader: Reader, node: Node) -> Expr:
    text = source_of(node)
    if text.isdigit():
        return reader.literals.integer
    if suffix := _NUMBER_SUFFIX.search(text):
        return reader.shared.share(outside(suffix[0].decode()))
    return reader.literals.fraction if node.type == "float_literal" else reader.literals.integer


def boolean(reader: Reader, node: Node) -> Expr:
    return reader.literals.boolean


def character(reader: Reader, node: Node) -> Expr:
    return reader.literals.character if source_of(node).startswith(b"'") else reader.shared.share(outside("u8"))


def binary(reader: Reader, node: Node) -> Expr:
    links = [node]
    is_assignment = node.type == "compound_assignment_expr"
    node = first_of(node)
    while node.type == "binary_expression":
        links.append(node)
        node = first_of(node)
    value = assigned(reader, node) if is_assignment else reader.value(node)
    for link in reversed(links):
        right = reader.value(link.child_by_field_id(grammar.RIGHT))
        token = link.child_by_field_id(grammar.OPERATOR) or link
        method = keys.OPERATOR_METHODS.get(token.type)
        if method is not None and not (reader.literals.is_plain(value) and reader.literals.is_plain(right)):
            value = _operator(reader, token, method, value, (right,))
        if method is None or method in COMPARISONS:
            value = reader.literals.boolean
    return value


def unary(reader: Reader, node: Node) -> Expr:
    children = node.children
    sign, value = children[0].type, reader.value(children[-1])
    if sign == "*":
        return None if value is None else reader.shared.share(Op(operations.DEREFERENCE, (value,)))
    if reader.literals.is_plain(value):
        return value
    return _operator(reader, node, "neg" if sign == "-" else "not", value, ())


def reference(reader: Reader, node: Node) -> Expr:
    children = node.children
    value = reader.value(children[-1])
    if value is None:
        return None
    borrowed = reader.shared.share(operations.borrow(value, is_mutable=len(children) > 2))
    reader.inference.borrowed(value, borrowed)
    return borrowed


def indexed(reader: Reader, node: Node) -> Expr:
    values = reader.values(node)
    if not values or values[0] is None:
        return None
    if reader.literals.is_plain(values[0]) and reader.literals.is_plain(values[-1]):
        return values[0]
    return _operator(reader, node, "index", values[0], (values[-1],))


def range_of(reader: Reader, node: Node) -> Expr:
    name = "Range"
    if has_child(node, "..="):
        name = "RangeInclusive"
    elif node.children[-1].type == "..":
        name = "RangeFrom"
    return reader.shared.share(outside(name, (reader.inference.any_of(reader.values(node)),)))


def cast(reader: Reader, node: Node) -> Expr:
    reader.value(node.child_by_field_id(grammar.VALUE))
    return reader.shared.share(used_type(reader, node.child_by_field_id(grammar.TYPE)))


def tuple_of(reader: Reader, node: Node) -> Expr:
    return reader.shared.share(operations.listed(operations.TUPLE, reader.values(node)))


def array(reader: Reader, node: Node) -> Expr:
    if node.end_byte - node.start_byte > MIN_TABLE_BYTES and _PLAIN_DATA.fullmatch(source_of(node)):
        values = [reader.value(node.named_child(0))] if node.named_child_count else []
    else:
        values = reader.values(node)
    return reader.shared.share(Op(operations.ARRAY, (values[0] if values else None,)))


def struct(reader: Reader, node: Node) -> Expr:
    named, inference = first_of(node), reader.inference
    constructor = note_path(reader, INSTANTIATES, named)
    operands: list[Expr] = [constructor]
    for initializer in parts_of(node.child_by_field_id(grammar.BODY)):
        if initializer.type == "base_field_initializer":
            inference.expect(last_value(reader, initializer), Op(operations.STRUCT, (constructor,)))
            continue
        written = initializer.child_by_field_id(grammar.VALUE)
        value = last_value(reader, initializer) if written is None else reader.value(written)
        token = initializer.child_by_field_id(grammar.FIELD) or initializer
        if written is None and initializer.named_child_count:
            token = initializer.named_children[-1]  # Attributes may precede it.
        name = name_of(token)
        reader.site(WRITES, token, Op(operations.FIELD, (constructor, name)))
        if value in inference.open:
            inference.expect(value, Op(operations.PART, (None, constructor, name)))
        elif value is not None:
            operands += (name, value)
    return reader.shared.share(operations.listed(operations.STRUCT, operands))


def _operator(reader: Reader, token: Node, method: str, left: Expr, others: tuple[Expr, ...]) -> Expr:
    call = reader.site(CALLS, token, Call(Op(operations.OPERATOR, (left, method)), others))
    return None if method in COMPARISONS else reader.shared.share(Op(operations.OPERATION, (call,)))
