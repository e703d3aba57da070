"""The standard library's type traits, in a logic of three values where `min` is "and" and `max` is "or"."""

from __future__ import annotations

from typing import Final

from bearings.languages.cpp.link.values import (
    ANY_COUNT,
    BRACES,
    FLOATS,
    INT,
    INTEGERS,
    KNOWN_TYPES,
    NUMBERS,
    POINTER,
    ZERO,
    marked,
)
from bearings.semantics.instances import outside_name, project_type
from bearings.semantics.values import Instance, Value, Variable

NO: Final = 0
MAYBE: Final = 1
YES: Final = 2
CONSTANTS: Final = {"true": YES, "true_type": YES, "false": NO, "false_type": NO}
UNSIGNED: Final = frozenset({name for name in INTEGERS if name.startswith("unsigned") or name == "bool"})
SIGNED: Final = FLOATS | frozenset({"signed char", "short", "int", "long", "long long"})
MEMBERS: Final = {
    "is_integral": INTEGERS,
    "integral": INTEGERS,
    "is_floating_point": FLOATS,
    "floating_point": FLOATS,
    "is_arithmetic": NUMBERS,
    "is_signed": SIGNED,
    "is_unsigned": UNSIGNED,
    "signed_integral": SIGNED - FLOATS,
    "unsigned_integral": UNSIGNED,
    "is_void": frozenset({"void"}),
}
"""The types for which each trait holds."""


def standard(trait: str, arguments: tuple[Value, ...]) -> int:
    if trait in ("is_same", "same_as") and len(arguments) == 2:
        return is_same(arguments[0], arguments[1])
    own, name = project_type(arguments[0]), outside_name(arguments[0])
    if own is None and name not in KNOWN_TYPES:
        return MAYBE
    if trait in MEMBERS:
        return MAYBE if "signed" in trait and name.startswith(("char", "wchar")) else _told(name in MEMBERS[trait])
    if trait == "is_enum":
        return _told(own is not None and own.kind == "enum")
    if trait == "is_pointer":
        return MAYBE if name == POINTER else NO  # An array is written as a pointer too.
    if trait == "is_class":
        return _told(own.kind in ("class", "struct")) if own is not None else NO if name in NUMBERS else MAYBE
    return MAYBE


def is_same(first: Value, second: Value) -> int:
    """A type parameter in `first` stands for any type."""
    if type(first) is Variable:
        return MAYBE if first.marks else YES
    if type(first) is not Instance or type(second) is not Instance:
        return MAYBE
    if first.type != second.type:
        are_known = all(not isinstance(side.type, str) or side.type in KNOWN_TYPES for side in (first, second))
        return NO if are_known else MAYBE
    return min(YES if first.marks == second.marks else MAYBE, all_match(first.arguments, second.arguments))


def all_match(patterns: tuple[Value, ...], given: tuple[Value, ...]) -> int:
    found = YES if len(patterns) == len(given) else MAYBE
    for pattern, value in zip(patterns, given, strict=False):
        found = min(found, is_same(pattern, value))
    return found


def is_real(value: Value) -> bool:
    """Whether a value has a type that a template could be given."""
    return value is not BRACES and value is not ANY_COUNT


def plain(value: Value) -> Value:
    return INT if value is ZERO else marked(value, 0)


def leave_unknown(wanted: Value, bindings: dict[str, Value]) -> None:
    """Enter the type parameters in a type as unknown, unless they are bound."""
    if type(wanted) is Variable:
        bindings.setdefault(wanted.name, None)
    elif type(wanted) is Instance:
        for argument in wanted.arguments:
            leave_unknown(argument, bindings)


def _told(holds: bool) -> int:
    return YES if holds else NO
