"""Small questions about values, which need no look-up."""

from __future__ import annotations

from typing import Final

from bearings.facts.entries import Entry
from bearings.semantics.substitution import one_of
from bearings.semantics.values import Either, Instance, Outside, Static, Value, Variable

NOTHING: Final = Instance("None")
SUPER: Final = 1
"""The mark of what `super()` gives."""


def is_nothing(value: Value) -> bool:
    return outside_name(value) == "None"


def outside_name(value: Value) -> str:
    """The type of an instance of an outside type. It is empty for any other value."""
    if type(value) is Instance:
        type_ = value.type
        if isinstance(type_, str):
            return type_
    return ""


def argument(value: Instance, position: int) -> Value:
    return value.arguments[position] if len(value.arguments) > position else None


def union(values: list[Value]) -> Value:
    """Like `one_of`, but `None` objects do not count, and what is partly unknown never passes for outside."""
    known: list[Value] = []
    is_partial = False
    for value in values:
        if value is None:
            is_partial = True
        elif not is_nothing(value):
            known.append(value)
    if not known:
        return NOTHING if values and not is_partial else None
    united = known[0] if len(known) == 1 else one_of(known)
    return None if is_partial and not mentions_project(united) else united


def mentions_project(value: Value) -> bool:
    if type(value) is Either:
        return any(mentions_project(option) for option in value.options)
    if type(value) is Outside or (type(value) is Instance and isinstance(value.type, str)):
        return any(mentions_project(inner) for inner in value.arguments)
    return value is not None


def options_of(value: Value) -> tuple[Value, ...]:
    return value.options if type(value) is Either else (value,)


def class_of(value: Value) -> Value:
    if type(value) is Instance:
        if isinstance(value.type, str):
            return Outside(value.type, None, value.arguments)
        return Static(value.type, value.arguments)
    if type(value) is Either:
        return union([class_of(option) for option in value.options])
    return Instance("type", (value,)) if type(value) is Variable else None


def same_class(value: Instance, type_: Entry | str) -> bool:
    """A class and its stub are two entries of one symbol."""
    if isinstance(value.type, str) or isinstance(type_, str):
        return value.type == type_
    return value.type.id == type_.id
