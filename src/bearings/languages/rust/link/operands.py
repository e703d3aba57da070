"""Evaluates operators, and the expressions that build a value out of others."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bearings.facts.expressions import Call, Expr, Op
from bearings.facts.operations import text_at
from bearings.languages.rust import keys, operations
from bearings.languages.rust.link import calls, candidates, names, projections, standard
from bearings.languages.rust.link.generics import (
    ARRAY,
    MUTABLE,
    NO_EDGE,
    argument,
    borrowed,
    is_a,
    is_range,
    limited,
    merged,
    referent,
)
from bearings.semantics.instances import outside_name
from bearings.semantics.values import Functions, Instance, Static, Value

if TYPE_CHECKING:
    from bearings.languages.rust.link.rules import Rules


def operator(rules: Rules, operation: Op) -> Value:
    """The project's function that an operator runs, if it runs one."""
    method = text_at(operation, 1)
    if not rules.table.lookup(keys.operator(method)):
        return NO_EDGE
    value = projections.concrete(rules, rules.evaluate(operation.operands[0]))
    for _ in range(projections.MAX_DEREFS):
        if value is None:
            break
        if options := candidates.of_traits(rules, value, method):
            return candidates.chosen(rules, options, value)
        value = projections.dereferenced(rules, value) if method == "index" or is_a(value, "&") else None
    return NO_EDGE


def conversion(rules: Rules, operation: Op) -> Value:
    """The project's `from` behind the library's `into`, and the like."""
    type_, function = projections.concrete(rules, rules.evaluate(operation.operands[0])), text_at(operation, 1)
    if function != "from":
        type_ = argument(type_) if is_a(type_, "Result") else None
    options = [] if type_ is None else candidates.of_traits(rules, type_, function)
    return candidates.chosen(rules, options, None) if options else NO_EDGE


def operator_result(rules: Rules, operation: Op) -> Value:
    index = operation.operands[0]
    call = rules.written(index)
    assert isinstance(index, int) and isinstance(call, Call) and isinstance(call.callee, Op)
    is_indexing = call.callee.operands[1] == "index"
    if isinstance(rules.shared_callee(index, call), Functions):
        return argument(rules.evaluate(index)) if is_indexing else rules.evaluate(index)
    value = projections.concrete(rules, referent(rules.evaluate(call.callee.operands[0])))
    if is_indexing:
        return _indexed(rules, value, call.arguments[0])
    if call.arguments and outside_name(value) in ("{integer}", "{float}"):
        return merged(value, referent(rules.evaluate(call.arguments[0])))
    return value


def expansion(rules: Rules, operation: Op) -> Value:
    macro = rules.evaluate(operation.operands[0])
    is_try = isinstance(macro, Static) and macro.entry.flags & keys.UNWRAPS
    return _unwrapped(rules, rules.evaluate(operation.operands[1])) if is_try else None


def borrow(rules: Rules, operation: Op) -> Value:
    marks = MUTABLE if operation.code == operations.BORROW_MUTABLY else 0
    return borrowed(rules.evaluate(operation.operands[0]), marks)


def dereference(rules: Rules, operation: Op) -> Value:
    value = projections.concrete(rules, rules.evaluate(operation.operands[0]))
    return argument(value) if outside_name(value) in ("&", "*") else projections.dereferenced(rules, value) or value


def tried(rules: Rules, operation: Op) -> Value:
    return _unwrapped(rules, rules.evaluate(operation.operands[0]))


def awaited(rules: Rules, operation: Op) -> Value:
    return projections.projection(rules, referent(rules.evaluate(operation.operands[0])), "Output")


def array(rules: Rules, operation: Op) -> Value:
    return limited(Instance("[]", (rules.evaluate(operation.operands[0]),), ARRAY))


def tuple_of(rules: Rules, operation: Op) -> Value:
    return limited(Instance("()", tuple(rules.values(operation.operands))))


def struct(rules: Rules, operation: Op) -> Value:
    operands = operation.operands
    found = rules.evaluate(operands[0])
    if not isinstance(found, Static) or found.entry.kind in names.HAS_ITEMS:
        return found if isinstance(found, Instance) else None
    values: list[Value] = []
    if found.entry.generics:
        given = dict(zip(operands[1::2], operands[2::2], strict=True))
        values = [rules.evaluate(given.get(field.name)) for field in found.entry.parameters]
    return calls.invoked(rules, found, values)


def closure(rules: Rules, operation: Op) -> Value:
    bound = Instance("Fn", (Instance("()"), Instance("=Output", (rules.evaluate(operation.operands[0]),))))
    return limited(Instance("dyn", (bound,)))


def invocation(rules: Rules, operation: Op) -> Value:
    return calls.invoked(rules, rules.evaluate(operation.operands[0]), rules.values(operation.operands[1:]))


def _indexed(rules: Rules, value: Value, position: Expr) -> Value:
    for _ in range(projections.MAX_DEREFS):
        if value is None:
            break
        row = standard.row_of(value)
        if row is not None and "index" in row.members and isinstance(value, Instance):
            if value.type == "str" or (value.type == "[]" and is_range(rules.evaluate(position))):
                return Instance(value.type, value.arguments)
            return projections.projection(rules, value, "index")
        value = projections.dereferenced(rules, value)
    return None


def _unwrapped(rules: Rules, value: Value) -> Value:
    value = projections.concrete(rules, value)
    if is_a(value, "Guard"):
        return value
    return projections.concrete(rules, argument(value)) if outside_name(value) else None
