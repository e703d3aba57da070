"""The values of the operations that extraction uses."""

from __future__ import annotations

from bearings.facts import operations as common
from bearings.facts.expressions import Call, Expr, Name, Op
from bearings.facts.operations import text_at
from bearings.languages.typescript import operations
from bearings.languages.typescript.link import calls, library, members, modules, names, narrowing, signatures, types
from bearings.languages.typescript.link.algebra import (
    FUNCTION,
    GUARD,
    IMPLEMENTED,
    INTERSECTION,
    NOTHING,
    RECORD,
    STRING,
    TEXT,
    VARIADIC,
    WITH_THIS,
    bounded,
    built,
    intersection,
    options_of,
    parts_of,
    union,
    widened,
)
from bearings.semantics.resolver import Resolver
from bearings.semantics.values import Functions, Instance, Outside, Static, Value, Variable


def operate(resolver: Resolver, operation: Op) -> Value:
    code = operation.code
    if code < common.FIRST_OF_LANGUAGE:
        return _common(resolver, code, operation)
    if code < operations.MODULE:
        return _type(resolver, code, operation)
    if code < operations.STATED:
        return _expression(resolver, code, operation)
    if code < operations.GUARDED:
        return _expectation(resolver, code, operation)
    return _narrowed(resolver, code, operation)


def values_of(resolver: Resolver, operands: tuple[Expr, ...], start: int) -> tuple[Value, ...]:
    if len(operands) <= start:
        return ()
    return tuple([resolver.evaluate(operands[position]) for position in range(start, len(operands))])


def _common(resolver: Resolver, code: int, operation: Op) -> Value:
    arguments = values_of(resolver, operation.operands, 1)
    if code == common.OUTSIDE:
        return Instance(text_at(operation, 0), arguments)
    if code == common.TYPE_PARAMETER:
        return Variable(text_at(operation, 0), arguments)
    assert code == common.APPLY
    return _applied(resolver, resolver.evaluate(operation.operands[0]), arguments)


def _type(resolver: Resolver, code: int, operation: Op) -> Value:
    operands = operation.operands
    if code == operations.TYPE:
        return types.named_type(resolver, operands[0], values_of(resolver, operands, 1))
    if code == operations.TEXT:
        return Instance(TEXT + text_at(operation, 0))
    if code == operations.SHAPE:
        return _shape(resolver, operands)
    if code == operations.COMPUTED:
        return types.computed(resolver, text_at(operation, 0), values_of(resolver, operands, 1))
    if code == operations.ARRAY:
        return built("Array", (resolver.evaluate(operands[0]),))
    if code == operations.BUILT:
        return built(text_at(operation, 0), values_of(resolver, operands, 1))
    if code == operations.RECORD:
        return built(RECORD + text_at(operation, 0), values_of(resolver, operands, 1))
    if code == operations.FUNCTION:
        return built(FUNCTION, values_of(resolver, operands, 1), VARIADIC if operands[0] else 0)
    if code == operations.WITH_THIS:
        return _with_this(resolver, operands[0], operands[1])
    if code == operations.UNION:
        return union(values_of(resolver, operands, 0))
    if code == operations.INTERSECTION:
        return intersection(values_of(resolver, operands, 0))
    if code == operations.PROTOTYPE:
        return types.prototype(resolver, resolver.evaluate(operands[0]), values_of(resolver, operands, 1))
    assert code == operations.IMPLEMENTED
    base = resolver.evaluate(operands[0])
    return Instance(base.type, base.arguments, IMPLEMENTED) if type(base) is Instance else None


def _expression(resolver: Resolver, code: int, operation: Op) -> Value:
    operands = operation.operands
    if code == operations.MODULE:
        return modules.module(resolver, text_at(operation, 0))
    if code == operations.NEW:
        return _new(resolver, operands[0])
    if code == operations.ANY_OF:
        return narrowing.common(resolver, list(values_of(resolver, operands, 0)))
    if code == operations.TYPEOF:
        return STRING
    value = resolver.evaluate(operands[0])
    if code == operations.LATER:
        return value
    if code == operations.AWAIT:
        return types.awaited(resolver, value)
    if code == operations.FIRST:
        return widened(resolver.evaluate(operands[1])) if value is None or value == NOTHING else value
    if code == operations.UNWRAPPED:
        reference = (parts_of(value, INTERSECTION) or (value,))[0]
        return (parts_of(reference, "RefObject") or (value,))[0]
    if code == operations.WIDEN:
        return widened(value)
    if code == operations.ELEMENT or code == operations.SPREAD:
        return types.element(resolver, value)
    if code == operations.ITEM:
        return types.item(resolver, value, text_at(operation, 1))
    if code == operations.INDEX:
        return _index(resolver, value, operands[1], text_at(operation, 2))
    if code == operations.SUPER:
        return _super(resolver, value)
    if code == operations.REASSIGNED:
        # A parameter of unknown type stays unknown, whatever it is given in some branch.
        return None if value is None else widened(narrowing.common(resolver, list(values_of(resolver, operands, 0))))
    assert code == operations.DESCRIBED
    return resolver.member(value, "value") or calls.result_of(resolver, resolver.member(value, "get"), ())


def _expectation(resolver: Resolver, code: int, operation: Op) -> Value:
    operands = operation.operands
    if code == operations.ARGUMENT:
        return calls.expected_argument(resolver, operands[0], int(text_at(operation, 1)), operands[2])
    expected = resolver.evaluate(operands[0])
    if code == operations.PARAMETER:
        return calls.expected_parameter(resolver, expected, int(text_at(operation, 1)))
    if code == operations.RETURNED:
        return calls.expected_result(resolver, expected)
    if code == operations.STATED:
        return expected
    assert code == operations.THIS_OF
    for option in options_of(types.apparent(resolver, expected)):
        if type(option) is Instance and option.marks & WITH_THIS:
            return option.arguments[-1]
    return None


def _narrowed(resolver: Resolver, code: int, operation: Op) -> Value:
    operands = operation.operands
    subject = resolver.evaluate(operands[0])
    if code == operations.GUARDED:
        guarded = parts_of(subject, GUARD)
        return guarded[0] if guarded else None
    holds = operands[1] == operations.HOLDS
    if code == operations.NARROW:
        return narrowing.narrowed(resolver, subject, holds, resolver.evaluate(operands[2]))
    if code == operations.HAVING:
        return narrowing.having(resolver, subject, holds, text_at(operation, 2))
    assert code == operations.TAGGED
    return narrowing.tagged(resolver, subject, holds, text_at(operation, 2), values_of(resolver, operands, 3))


def _applied(resolver: Resolver, generic: Value, arguments: tuple[Value, ...]) -> Value:
    if type(generic) is not Instance:
        return resolver.apply(names.whole_export(resolver, generic), arguments)
    if generic.type != FUNCTION:
        return resolver.apply(resolver.call_operator(generic), arguments)
    parameters = signatures.signatures_of(resolver, generic)[0].generics
    return types.instantiate(resolver, generic, dict(zip(parameters, arguments, strict=False)))


def _shape(resolver: Resolver, operands: tuple[Expr, ...]) -> Value:
    place = operands[0]
    assert type(place) is Name
    for entry in library.lookup(resolver, resolver.path + place.scope + place.text):
        if entry.kind in ("shape", "object"):
            return bounded(Instance(entry, values_of(resolver, operands, 1)))
    return None


def _with_this(resolver: Resolver, function: Expr, this: Expr) -> Value:
    value = resolver.evaluate(function) or Instance(FUNCTION, (None,))
    if type(value) is not Instance or value.type != FUNCTION or value.marks & WITH_THIS:
        return value
    parts = list(value.arguments)
    parts.append(resolver.evaluate(this))
    return built(FUNCTION, tuple(parts), value.marks | WITH_THIS)


def _new(resolver: Resolver, call: Expr) -> Value:
    written = resolver.written(call)
    if type(written) is not Call:
        return None
    callee = names.whole_export(resolver, resolver.evaluate(written.callee))
    if type(callee) is Functions and callee.entries[0].kind in ("function", "method"):
        return types.prototype(resolver, callee)
    if type(callee) is Outside and callee.name == "Proxy":
        return resolver.evaluate(written.arguments[0]) if written.arguments else None
    result = resolver.evaluate(call)
    return types.prototype(resolver, callee) if result is None and type(callee) is Outside else result


def _super(resolver: Resolver, base: Value) -> Value:
    base = names.whole_export(resolver, base)
    if type(base) is not Static:
        return base
    found = resolver.constructors(base)
    return Functions(found.entries) if type(found) is Functions else Outside("super")


def _index(resolver: Resolver, base: Value, key: Expr, spelled: str) -> Value:
    if spelled and members.declared_member(resolver, base, spelled)[0]:
        return resolver.member(base, spelled)
    return types.index(resolver, base, resolver.evaluate(key))
