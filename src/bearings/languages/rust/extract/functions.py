"""Reads functions, and the items inside their bodies."""

from __future__ import annotations

import re
from typing import Final

from tree_sitter import Node

from bearings.facts import kinds
from bearings.facts.entries import Entry, Parameter
from bearings.facts.expressions import Expr, Op
from bearings.languages.rust import keys, operations
from bearings.languages.rust.extract.attributes import Preamble
from bearings.languages.rust.extract.context import Context
from bearings.languages.rust.extract.generics import enter_generics, read_predicates
from bearings.languages.rust.extract.patterns import bind
from bearings.languages.rust.extract.reader import Reader, new_locals
from bearings.languages.rust.extract.symbols import define, publish, publish_owner
from bearings.languages.rust.extract.types import UNIT_TYPE
from bearings.languages.rust.extract.uses import note_type, used_type
from bearings.languages.rust.syntax import grammar
from bearings.languages.rust.syntax.grammar import ITEMS, PREAMBLES, children_of, name_of, source_of

_STATICS: Final = re.compile(rb"[\w:]++!\s*+[({](?:\s|//.*|#\[[^\]]*+\]|pub(?:\(\w+\))?)*+static\s")
TEMPLATE_ITEMS: Final = ITEMS | {"field_declaration"}


def function(reader: Reader, node: Node, preamble: Preamble) -> None:
    holder, outer = reader.holder, reader.context
    token, body = node.child_by_field_id(grammar.NAME), node.child_by_field_id(grammar.BODY)
    name = name_of(token)
    kind = "function" if holder.kind == "module" else "method"
    if preamble.is_test:
        define(reader, node, preamble, "test", name, body, kinds.TEST)
    else:
        define(reader, node, preamble, kind, name, body, kinds.DECLARATION if body is None else 0)
    entry = Entry(kind, reader.source)
    mark = reader.locals.enter()
    _signature(reader, node, name, entry)
    publish(reader, node, name, entry, outer.scope)
    if holder.is_trait_impl:
        if f"self.{name}(".encode() in source_of(body):
            entry.flags |= keys.FORWARDS
        reader.site(kinds.OVERRIDES, node, Op(operations.IMPLEMENTED, (outer.owner, name)))
        if name in keys.OVERLOADABLE:
            reader.facts.publish(keys.operator(name), Entry("operator"))
    if body is not None:
        reader.holder = holder.inside(name)
        if preamble.is_test:
            reader.holder.flags |= kinds.TEST
        _body(reader, body)
    reader.locals.leave(mark)


def local_items(reader: Reader, statements: list[Node]) -> None:
    """Read the items among a block's statements, and make their scope the current one."""
    if reader.in_template:
        _template_functions(reader, statements)
        return
    holder, context, outer_locals, result = reader.holder, reader.context, reader.locals, reader.result
    count = reader.ordinal(holder.identity)
    scope = f"{context.scope}{holder.identity.replace('/', '').replace(':', '')}{count}/"
    reader.locals, reader.context = new_locals(), Context(scope)
    reader.holder = holder.nested(holder.qualifier, f"{holder.identity}{count}/")
    reader.items([node for node in statements if node.type in ITEMS or node.type in PREAMBLES or defines_statics(node)])
    reader.holder, reader.context, reader.locals, reader.result = holder, context.copy(), outer_locals, result
    reader.context.scope = scope


def defines_statics(statement: Node) -> bool:
    """Whether it is a macro such as `thread_local!`, whose items are in scope in the block around it."""
    kind = statement.type
    return (kind == "macro_invocation" or kind == "expression_statement") and bool(_STATICS.match(source_of(statement)))


def _signature(reader: Reader, node: Node, name: str, entry: Entry) -> None:
    """Fill in a function's entry, and bring its parameters into scope."""
    children = {child.type: child for child in node.named_children}
    if "type_parameters" in children or "where_clause" in children:
        around = reader.context.owner
        generics = enter_generics(reader, node, reader.holder.identity_of(name))
        entry.generics = generics.names
        publish_owner(reader, Entry("generics", origin=around, bounds=tuple(read_predicates(reader, generics))))
    entry.origin = reader.context.owner
    _parameters(reader, children.get("parameters"), entry)
    written = node.child_by_field_id(grammar.RETURN_TYPE)
    result = reader.result = UNIT_TYPE if written is None else used_type(reader, written)
    entry.type = operations.future(result) if b"async" in source_of(children.get("function_modifiers")) else result


def _parameters(reader: Reader, node: Node | None, entry: Entry) -> None:
    """Declare a function's parameters, and list them in its entry, `self` among them."""
    parameters: list[Parameter] = []
    for parameter in children_of(node):
        kind = parameter.type
        if kind == "self_parameter":
            text, type_ = source_of(parameter), reader.context.self_type
            if text.startswith(b"&"):
                is_mutable = b"mut " in text
                type_ = operations.borrow(type_, is_mutable=is_mutable)
                entry.flags |= keys.BY_REFERENCE | keys.MUTATES if is_mutable else keys.BY_REFERENCE
            else:
                entry.flags |= keys.BY_VALUE
            reader.declare("self", type_)
        elif kind == "parameter":
            pattern = parameter.child_by_field_id(grammar.PATTERN)
            type_ = used_type(reader, parameter.child_by_field_id(grammar.TYPE))
            if not parameters and source_of(pattern) == b"self":
                entry.flags |= _receiver_flag(type_, reader.context.self_type)
            bind(reader, pattern, type_)
        elif kind in PREAMBLES:
            continue
        else:
            type_ = used_type(reader, parameter)
        parameters.append(Parameter(type_))
    entry.parameters = tuple(parameters)


def _receiver_flag(written: Expr, self_type: Expr) -> int:
    if isinstance(written, Op) and written.code in (operations.BORROW, operations.BORROW_MUTABLY):
        return keys.BY_REFERENCE
    return keys.BY_VALUE if written == self_type else keys.BOXED


def _body(reader: Reader, body: Node) -> None:
    result = reader.result
    reader.inference.expect(reader.value(body), result)
    if reader.broken_bodies and reader.is_in_file_tree() and body.start_byte in reader.broken_bodies:
        reader.value(reader.enter_text(body, reader.broken_bodies[body.start_byte]))
        reader.leave_text()


def _template_functions(reader: Reader, nodes: list[Node]) -> None:
    """The calls in the functions that a macro would define count as the macro's own."""
    for node in nodes:
        body = node.child_by_field_id(grammar.BODY)
        if node.type == "function_item":
            mark = reader.locals.enter()
            _parameters(reader, node.child_by_field_id(grammar.PARAMETERS), Entry("function"))
            note_type(reader, node.child_by_field_id(grammar.RETURN_TYPE))
            reader.value(body)
            reader.locals.leave(mark)
        elif node.type in TEMPLATE_ITEMS and reader.descend(node):
            note_type(reader, node.child_by_field_id(grammar.TRAIT))
            note_type(reader, node.child_by_field_id(grammar.TYPE))
            reader.value(node.child_by_field_id(grammar.VALUE))
            _template_functions(reader, children_of(body))
            reader.depth.leave()
