"""What a call gives."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from bearings.facts.entries import Entry
from bearings.facts.expressions import Expr
from bearings.languages.go import operations as ops
from bearings.languages.go.link import members, packages
from bearings.semantics.substitution import bindings_of
from bearings.semantics.values import Functions, Instance, Outside, Value, Variable

if TYPE_CHECKING:
    from bearings.languages.go.link.rules import Rules

MAX_TYPE_DEPTH: Final = 6  # That inference looks into.
MAX_TYPE_SIZE: Final = 200  # `x = pair(x, x)`, over and over, would double it each time.


def result_of_value(rules: Rules, callee: Value) -> Value:
    below = members.underlying(rules, callee)
    if type(below) is not Instance or not isinstance(below.type, str):
        return None
    if below.type == ops.FUNCTION:
        return below.arguments[1]
    return None if below.arguments else members.OPAQUE


def result_outside(rules: Rules, callee: Outside, arguments: tuple[Expr, ...]) -> Value:
    """A dependency cannot name the project's types, so only a generic can give one back."""
    receiver = callee.receiver
    if callee.arguments or (type(receiver) is Instance and receiver.arguments):
        return None
    if type(receiver) is Outside and receiver.receiver is packages.FOREIGN:
        for argument in arguments:
            if _may_be_own(rules.as_value(rules.evaluate(argument))):
                return None
    return members.OPAQUE


def _may_be_own(value: Value) -> bool:
    if type(value) is not Instance:
        return True
    if isinstance(value.type, Entry) and value.type.id:
        return True
    for argument in value.arguments:
        if _may_be_own(argument):
            return True
    return False


def bindings(rules: Rules, callee: Functions, function: Entry, arguments: tuple[Expr, ...]) -> dict[str, Value]:
    found = bindings_of(callee.owner)
    if not function.generics:
        return found
    for position, name in enumerate(function.generics):
        found[name] = callee.arguments[position] if position < len(callee.arguments) else None
    wanted = rules.parameter_types(function)
    for position in range(min(len(wanted), len(arguments))):
        _infer(rules, wanted[position], rules.as_value(rules.evaluate(arguments[position])), found, 0)
    return found


def _infer(rules: Rules, wanted: Value, given: Value, found: dict[str, Value], depth: int) -> None:
    if given is None or depth > MAX_TYPE_DEPTH:
        return
    if type(wanted) is Variable:
        known = found.get(wanted.name)
        if (known is None or known == members.OPAQUE) and _size(given) <= MAX_TYPE_SIZE:
            found[wanted.name] = given
        for bound in wanted.bounds:  # As `S ~[]E`.
            _infer(rules, bound, given, found, depth + 1)
    elif type(wanted) is Instance and wanted.arguments:
        if type(given) is not Instance or given.type != wanted.type:
            wanted, given = members.underlying(rules, wanted), members.underlying(rules, given)
        if type(wanted) is Instance and type(given) is Instance and wanted.type == given.type:
            for position in range(min(len(wanted.arguments), len(given.arguments))):
                _infer(rules, wanted.arguments[position], given.arguments[position], found, depth + 1)


def _size(value: Value) -> int:
    size = 1
    if type(value) is Instance:
        for argument in value.arguments:
            size += _size(argument)
            if size > MAX_TYPE_SIZE:
                break
    return size
