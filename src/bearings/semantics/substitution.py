"""Unions of values, and type parameters: learning their arguments, and putting those in their place."""

from __future__ import annotations

from collections.abc import Iterable

from bearings.semantics.values import MAX_OPTIONS, Either, Instance, Outside, Static, Value, Variable


def one_of(values: Iterable[Value]) -> Value:
    """The union of the values that are known."""
    options: dict[Value, None] = {}
    for value in values:
        if isinstance(value, Either):
            options.update(dict.fromkeys(value.options))
        elif value is not None:
            options[value] = None
    if len(options) > MAX_OPTIONS:
        return None
    return Either(tuple(options)) if len(options) > 1 else next(iter(options), None)


def substitute(value: Value, bindings: dict[str, Value]) -> Value:
    """Put type arguments in the place of type parameters."""
    if isinstance(value, Variable):
        bound = bindings.get(value.name, value)
        if bound is None:
            return Variable("", value.bounds) if value.bounds else None
        if value.marks and isinstance(bound, Instance):
            return Instance(bound.type, bound.arguments, bound.marks | value.marks)
        return bound
    if isinstance(value, Either):
        return one_of([substitute(option, bindings) for option in value.options])
    if isinstance(value, (Instance, Static, Outside)) and value.arguments:
        arguments = tuple([substitute(argument, bindings) for argument in value.arguments])
        if isinstance(value, Instance):
            return Instance(value.type, arguments, value.marks)
        return Static(value.entry, arguments) if isinstance(value, Static) else Outside(value.name, None, arguments)
    return value


def bindings_of(value: Instance | None) -> dict[str, Value]:
    """A generic type's parameters, with this instance's arguments."""
    if value is None or not value.arguments or isinstance(value.type, str):
        return {}
    return dict(zip(value.type.generics, value.arguments, strict=False))


def is_generic(value: Value) -> bool:
    if isinstance(value, (Instance, Static, Outside)):
        return any(map(is_generic, value.arguments))
    return any(map(is_generic, value.options)) if isinstance(value, Either) else isinstance(value, Variable)


def unify(wanted: Value, given: Value, bindings: dict[str, Value]) -> None:
    """Learn type arguments from a value that is passed where a generic type is wanted."""
    if given is None:
        return
    if isinstance(wanted, Variable):
        if bindings.get(wanted.name) is None:
            bindings[wanted.name] = given
    elif isinstance(wanted, Either):
        for option in wanted.options:
            unify(option, given, bindings)
    elif isinstance(wanted, Instance) and isinstance(given, Instance) and wanted.type == given.type:
        for wanted_argument, given_argument in zip(wanted.arguments, given.arguments, strict=False):
            unify(wanted_argument, given_argument, bindings)
