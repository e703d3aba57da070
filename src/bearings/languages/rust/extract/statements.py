"""Reads blocks, statements and control flow."""

from __future__ import annotations

from tree_sitter import Node

from bearings.facts.expressions import Expr, Op
from bearings.languages.rust import operations
from bearings.languages.rust.extract.calls import assigned
from bearings.languages.rust.extract.functions import defines_statics, local_items
from bearings.languages.rust.extract.patterns import bind
from bearings.languages.rust.extract.reader import Reader
from bearings.languages.rust.extract.uses import used_type
from bearings.languages.rust.syntax import grammar
from bearings.languages.rust.syntax.grammar import first_of, name_of, parts_of, source_of


def block(reader: Reader, node: Node) -> Expr:
    statements = node.named_children
    kinds = [statement.type for statement in statements]
    mark, context = reader.locals.enter(), reader.context
    if reader.has_static_macros and not reader.in_template:
        for position, statement in enumerate(statements):
            if defines_statics(statement):
                kinds[position] = "static_item"
    if not grammar.ITEMS.isdisjoint(kinds):
        local_items(reader, statements)
    value: Expr = None
    holder = reader.holder
    for position, statement in enumerate(statements):
        kind = kinds[position]
        if kind == "expression_statement":
            value = reader.value(first_of(statement))
            if statement.child_count > 1:
                value = None
        elif kind not in grammar.IGNORED:
            value = None if kind == "static_item" else reader.value(statement)
        else:
            if kind == "attribute_item":
                reader.enter_attribute(statement)
            continue
        reader.holder = holder
    reader.holder = holder
    reader.locals.leave(mark)
    reader.context = context
    return value


def async_block(reader: Reader, node: Node) -> Expr:
    return reader.shared.share(operations.future(last_value(reader, node)))


def last_value(reader: Reader, node: Node) -> Expr:
    values = reader.values(node)
    return values[-1] if values else None


def let(reader: Reader, node: Node) -> Expr:
    initial, written = node.child_by_field_id(grammar.VALUE), node.child_by_field_id(grammar.TYPE)
    value = reader.value(initial)
    if written is not None:
        declared = reader.shared.share(used_type(reader, written))
        reader.inference.expect(value, declared)
        has_gaps = b"_" in source_of(written)
        value = reader.shared.share(Op(operations.MERGE, (declared, value))) if has_gaps else declared
    elif initial is None:
        value = reader.inference.opened(None)
    reader.value(node.child_by_field_id(grammar.ALTERNATIVE))
    bind(reader, node.child_by_field_id(grammar.PATTERN), value)
    return None


def if_else(reader: Reader, node: Node) -> Expr:
    options: list[Expr] = []
    while node.type == "if_expression":
        mark = reader.locals.enter()
        reader.value(node.child_by_field_id(grammar.CONDITION))
        options.append(reader.value(node.child_by_field_id(grammar.CONSEQUENCE)))
        reader.locals.leave(mark)
        otherwise = node.child_by_field_id(grammar.ALTERNATIVE)
        if otherwise is None:
            return None
        node = otherwise.children[-1]
    options.append(reader.value(node))
    return reader.inference.any_of(options)


def match(reader: Reader, node: Node) -> Expr:
    subject = reader.value(node.child_by_field_id(grammar.VALUE))
    options: list[Expr] = []
    holder = reader.holder
    for arm in parts_of(node.child_by_field_id(grammar.BODY)):
        mark = reader.locals.enter()
        first = arm.child(0) if arm.child_count else None
        if first is not None and first.type == "attribute_item":
            reader.enter_attribute(first)
        pattern = arm.child_by_field_id(grammar.PATTERN)
        if pattern is None:
            reader.value(arm)
        else:
            bind(reader, pattern.child(0) if pattern.child_count else None, subject)
            reader.value(pattern.child_by_field_id(grammar.CONDITION))
            options.append(reader.value(arm.child_by_field_id(grammar.VALUE)))
        reader.locals.leave(mark)
        reader.holder = holder
    return reader.inference.any_of(options)


def while_loop(reader: Reader, node: Node) -> Expr:
    mark = reader.locals.enter()
    reader.values(node)
    reader.locals.leave(mark)
    return None


def for_loop(reader: Reader, node: Node) -> Expr:
    mark = reader.locals.enter()
    items = reader.value(node.child_by_field_id(grammar.VALUE))
    bind(reader, node.child_by_field_id(grammar.PATTERN), Op(operations.ITEM, (items,)))
    reader.value(node.child_by_field_id(grammar.BODY))
    reader.locals.leave(mark)
    return None


def returned(reader: Reader, node: Node) -> Expr:
    reader.inference.expect(last_value(reader, node), reader.result)
    return None


def assignment(reader: Reader, node: Node) -> Expr:
    left = node.child_by_field_id(grammar.LEFT)
    target = None if _is_label(reader, left) else assigned(reader, left)
    value = reader.value(node.child_by_field_id(grammar.RIGHT))
    reader.inference.expect(value, target)
    reader.inference.expect(target, value)
    return None


def _is_label(reader: Reader, left: Node | None) -> bool:
    """In a macro's arguments, `name = value` only names the value."""
    if left is None or left.type != "identifier":
        return False
    name = name_of(left)
    return name not in reader.locals.names and name.islower()
