"""What expressions evaluate to. `None` is "unknown", which is never the same as "outside the project"."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from msgspec import Struct

from bearings.graph.facts import Entry

MAX_OPTIONS = 8  # A wider union says too little about a receiver to call anything a fact.


class Instance(Struct, frozen=True, gc=False):
    """A value of a project's type, or of an outside type, which is known by name: `int`, `list`, a pointer's `*`."""

    type: Entry | str
    arguments: tuple[Value, ...] = ()
    marks: int = 0
    """The language's own, such as constness."""


class Static(Struct, frozen=True, gc=False):
    """A project's type, namespace, module or file, itself."""

    entry: Entry
    arguments: tuple[Value, ...] = ()


class Functions(Struct, frozen=True, gc=False):
    """The project's functions of one name. `owner` is the type that declares them, with the receiver's arguments."""

    entries: tuple[Entry, ...]
    receiver: Value = None
    owner: Instance | None = None
    arguments: tuple[Value, ...] = ()
    certain: bool = True


class Outside(Struct, frozen=True, gc=False):
    """A function, type or module that the project does not define. Calling it gives no edge."""

    name: str
    receiver: Value = None
    arguments: tuple[Value, ...] = ()


class Variable(Struct, frozen=True, gc=False):
    """A value whose type is a type parameter."""

    name: str
    bounds: tuple[Value, ...] = ()
    marks: int = 0


class Either(Struct, frozen=True, gc=False):
    options: tuple[Value, ...]


Value: TypeAlias = Instance | Static | Functions | Outside | Variable | Either | None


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


def substitute(value: Value, bindings: Mapping[str, Value]) -> Value:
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
    if isinstance(value, Instance | Static | Outside) and value.arguments:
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
    if isinstance(value, Instance | Static | Outside):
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
