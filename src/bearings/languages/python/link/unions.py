"""Small questions about values, which need no look-up."""

from __future__ import annotations

from typing import Final

from bearings.facts.entries import Entry
from bearings.semantics.instances import outside_name
from bearings.semantics.substitution import one_of
from bearings.semantics.values import Either, Functions, Instance, Outside, Static, Value, Variable

NOTHING: Final = Instance("None")
SUPER: Final = 1
"""The mark of what `super()` gives."""
MAX_PARTS: Final = 200  # Of one value. Real types have a few dozen, and `x = x, x` doubles them at each line.


def is_nothing(value: Value) -> bool:
    return outside_name(value) == "None"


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


def bounded(value: Value) -> Value:
    """A value without its type arguments, if they are so many that going through them would never end."""
    if type(value) is Instance and value.arguments and _room_after(value, MAX_PARTS) < 0:
        return Instance(value.type, (), value.marks)
    if (type(value) is Static or type(value) is Outside) and value.arguments and _room_after(value, MAX_PARTS) < 0:
        return None
    return value


def _room_after(value: Value, room: int) -> int:
    room -= 1
    if value is None or room < 0:
        return room
    if type(value) is Outside or type(value) is Functions:
        room = _room_after(value.receiver, room)
    if isinstance(value, Either):
        parts = value.options
    else:
        parts = value.bounds if isinstance(value, Variable) else value.arguments
    for part in parts:
        room = _room_after(part, room)
    return room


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
