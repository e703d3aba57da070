"""Reads calls, the chains that they form with fields, `?` and `.await`, and the closures passed to them."""

from __future__ import annotations

from typing import Final

from tree_sitter import Node

from bearings.facts.expressions import Call, Expr, Member, Op
from bearings.facts.kinds import CALLS, READS, WRITES
from bearings.facts.operations import apply, led_by
from bearings.languages.rust import operations
from bearings.languages.rust.extract.patterns import bind
from bearings.languages.rust.extract.reader import Reader
from bearings.languages.rust.extract.types import read_types, value_path
from bearings.languages.rust.extract.uses import note_path, note_qualifiers, note_type, used_type
from bearings.languages.rust.syntax import grammar
from bearings.languages.rust.syntax.grammar import IGNORED, children_of, first_of, name_of, parts_of

# Functions whose result has the type, or the type arguments, that its use asks for.
INFERRED_METHODS: Final = frozenset({"into", "collect", "parse", "sum", "product", "try_into", "unzip"})
INFERRED_FUNCTIONS: Final = frozenset({"default", "from", "from_iter", "with_capacity"})
CONVERSIONS: Final = {"into": "from", "try_into": "try_from", "parse": "from_str"}
FILLING_METHODS: Final = frozenset({"push", "push_back", "push_front", "insert", "extend"})

Link = tuple[str, Node, Node | None, Node | None]
"""One step of a chain: its kind and node, and for a method its arguments and type arguments."""


def chain(reader: Reader, node: Node) -> Expr:
    return _chain(reader, node, READS)


def assigned(reader: Reader, node: Node | None) -> Expr:
    """Read what an assignment stores into."""
    kind = "" if node is None else node.type
    if node is None or not reader.descend(node):
        return None
    if kind == "field_expression":
        value = _chain(reader, node, WRITES)
    elif kind == "tuple_expression":
        value = reader.shared.share(
            operations.listed(operations.TUPLE, [assigned(reader, part) for part in parts_of(node)])
        )
    elif kind == "scoped_identifier" or (kind == "identifier" and name_of(node) not in reader.locals.names):
        value = note_path(reader, WRITES, node)
    else:
        value = reader.value(node)
    reader.depth.leave()
    return value


def _chain(reader: Reader, node: Node, access: int) -> Expr:
    """`a.b().c?.await`, without recursion, since builder chains can be very long. `access` is its last field's."""
    links: list[Link] = []
    while True:
        kind = node.type
        if kind == "call_expression":
            callee = function = first_of(node)
            arguments = node.child_by_field_id(grammar.ARGUMENTS)
            type_arguments: Node | None = None
            form = function.type
            if form == "generic_function":
                function, type_arguments = first_of(callee), callee.child_by_field_id(grammar.TYPE_ARGUMENTS)
                form = function.type
            if form != "field_expression":
                value = _call(reader, callee, function, form, arguments)
                break
            links.append((kind, function, arguments, type_arguments))
            node = first_of(function)
        elif kind == "field_expression" or kind == "try_expression" or kind == "await_expression":
            links.append((kind, node, None, None))
            node = first_of(node)
        else:
            value = reader.value(node)
            break
    while links:
        kind, link, arguments, type_arguments = links.pop()
        if kind == "call_expression":
            value = _method_call(reader, value, link, arguments, type_arguments)
        elif value is None:
            continue
        elif kind == "field_expression":
            value = _field(reader, value, link, READS if links else access)
        else:
            value = reader.shared.share(Op(operations.TRY if kind == "try_expression" else operations.AWAIT, (value,)))
    return value


def lone_closure(reader: Reader, node: Node) -> Expr:
    """One that is not an argument, so that only its later uses tell the types of its parameters."""
    return _closure(reader, node, None)


def _field(reader: Reader, base: Expr, node: Node, access: int) -> int:
    token = node.child_by_field_id(grammar.FIELD) or node
    name = name_of(token)
    return reader.shared.share(Member(base, name)) if name.isdigit() else reader.site(access, token, Member(base, name))


def _method_call(reader: Reader, receiver: Expr, function: Node, arguments: Node | None, types: Node | None) -> Expr:
    token = function.child_by_field_id(grammar.FIELD) or function
    name, inference = name_of(token), reader.inference
    method = Op(operations.METHOD, (receiver, name, reader.place()))
    callee = reader.shared.share(method if types is None else apply(method, tuple(read_types(reader, types))))
    note_type(reader, types)
    values = _arguments(reader, callee, arguments)
    if name in FILLING_METHODS and receiver in inference.open:
        filled: list[Expr] = [receiver, name]
        filled.extend(values)
        inference.expect(receiver, operations.listed(operations.FILLED, filled))
    call = reader.site(CALLS, token, Call(callee, values))
    if name not in INFERRED_METHODS:
        return call
    result = inference.opened(call)
    if name in CONVERSIONS:
        reader.site(CALLS, token, Call(Op(operations.CONVERSION, (result, CONVERSIONS[name])), (receiver,)))
    return result


def _call(reader: Reader, callee: Node, function: Node, form: str, arguments: Node | None) -> Expr:
    """`function` is the callee without its type arguments, and `form` its kind of node."""
    is_name = form == "identifier" and name_of(function) not in reader.locals.names
    if not is_name and form != "scoped_identifier" and form != "generic_function":
        return _call_of_value(reader, reader.value(callee), arguments)
    path = value_path(reader, callee)
    if not is_name or callee is not function:
        note_qualifiers(reader, callee)
    values = _arguments(reader, path, arguments)
    token = None if is_name else function.child_by_field_id(grammar.NAME)
    if token is None:
        return reader.site(CALLS, function, Call(path, values))
    name = name_of(token)
    if name not in INFERRED_FUNCTIONS and (name != "new" or values):
        return reader.site(CALLS, token, Call(path, values))
    # Which `default` or `from` is meant follows from where its result goes.
    result = reader.inference.opened(None)
    call = reader.site(CALLS, token, Call(Op(operations.RETURNING, (path, result)), values))
    reader.inference.start_as(result, call)
    return result


def _call_of_value(reader: Reader, function: Expr, arguments: Node | None) -> Expr:
    values = _arguments(reader, function, arguments)
    for parameter, value in zip(reader.inference.closures.get(function, []), values, strict=False):
        reader.inference.expect(parameter, value)
    return reader.shared.share(led_by(operations.INVOKE, function, values))


def _arguments(reader: Reader, callee: Expr, node: Node | None) -> tuple[Expr, ...]:
    values: list[Expr] = []
    for argument in children_of(node):
        kind = argument.type
        if kind == "closure_expression":
            expected = reader.shared.share(led_by(operations.PARAMETER, callee, tuple(values)))
            values.append(_closure(reader, argument, expected))
        elif kind not in IGNORED or kind == "metavariable":
            value = reader.value(argument)
            if value in reader.inference.open:
                reader.inference.expect(value, led_by(operations.PARAMETER, callee, (None,) * len(values)))
            values.append(value)
    return tuple(values)


def _closure(reader: Reader, node: Node, expected: Expr) -> Expr:
    mark, outer_result = reader.locals.enter(), reader.result
    parameters = _closure_parameters(reader, node.child_by_field_id(grammar.PARAMETERS), expected)
    declared = reader.result = used_type(reader, node.child_by_field_id(grammar.RETURN_TYPE))
    result = reader.value(node.child_by_field_id(grammar.BODY))
    reader.result = outer_result
    reader.locals.leave(mark)
    closure = reader.shared.share(Op(operations.CLOSURE, (result if declared is None else declared,)))
    if expected is None and parameters:
        closure = reader.inference.opened(closure)
        reader.inference.closures[closure] = parameters
    return closure


def _closure_parameters(reader: Reader, listed: Node | None, expected: Expr) -> list[Expr]:
    parameters: list[Expr] = []
    for parameter in listed.children if listed is not None else []:
        kind = parameter.type
        pattern: Node | None = parameter
        if kind == "parameter":
            pattern = parameter.child_by_field_id(grammar.PATTERN)
            value = reader.shared.share(used_type(reader, parameter.child_by_field_id(grammar.TYPE)))
        elif kind == "|" or kind == "," or kind in IGNORED:
            continue
        elif expected is None:
            value = reader.inference.opened(None)
        else:
            value = reader.shared.share(Op(operations.INPUT, (expected, str(len(parameters)))))
        bind(reader, pattern, value)
        parameters.append(value)
    return parameters
