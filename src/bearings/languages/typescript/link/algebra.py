"""Structural types, and the operations on them that need no look-up.

They are `Instance`s of made-up outside types, whose arguments are their parts: substitution then reaches every part.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final

from bearings.facts.entries import Entry
from bearings.semantics.values import Either, Functions, Instance, Outside, Static, Value, Variable

FUNCTION: Final = "=>"
"""Its arguments are its result, then its parameters."""
VARIADIC: Final = 1
"""Marks a function whose last parameter is a rest."""
IMPLEMENTED: Final = 2
"""Marks a base that a class only implements."""
WITH_THIS: Final = 4
"""Marks a function whose last argument is not a parameter, but what `this` is in it."""
INTERSECTION: Final = "&"
GUARD: Final = "is"
TEXT: Final = '"'
"""Followed by the text of a string literal."""
RECORD: Final = "{"
"""Followed by the names of an object literal's properties, with commas between. Its arguments are their values."""
COMPUTED: Final = frozenset({"lookup", "conditional", "Awaited"})
"""Types that wait for their type arguments."""

STRING: Final = Instance("string")
NOTHING: Final = Instance("undefined")
PRIMITIVES: Final = frozenset({"string", "number", "boolean", "symbol"})

MAX_UNION: Final = 64  # Syntax trees have unions of dozens of node types, which conditions then narrow.
MAX_NESTING: Final = 40  # Rules recurse into the parts of a type.
KEPT_LEVELS: Final = 2  # Of a type that is too large. More would only make it too large again at the next step.
MAX_PARTS: Final = 300  # Types that double at each step are real, and hashing one visits every part.

Entries = tuple[Entry, ...]
Bindings = dict[str, Value]
"""Type parameters with their arguments, which are None while unknown."""


def union(values: Iterable[Value]) -> Value:
    """The union of the values that are known. Nothing is called on `undefined`, so it only counts when alone."""
    options: dict[Value, None] = {}
    for value in values:
        if isinstance(value, Either):
            options.update(dict.fromkeys(value.options))
        else:
            options[value] = None
    if len(options) > 1:
        options.pop(NOTHING, None)
    if len(options) > 1:
        options.pop(None, None)
    if len(options) > MAX_UNION:
        return None
    return Either(tuple(options)) if len(options) > 1 else next(iter(options), NOTHING)


def options_of(value: Value) -> tuple[Value, ...]:
    return value.options if isinstance(value, Either) else (value,)


def intersection(values: Iterable[Value]) -> Value:
    """An unknown part stays, as it may hold any member that the others lack."""
    parts: dict[Value, None] = {}
    for value in values:
        if value != NOTHING:
            parts.update(dict.fromkeys(parts_of(value, INTERSECTION) or (value,)))
    return built(INTERSECTION, tuple(parts)) if len(parts) > 1 else next(iter(parts), None)


def parts_of(value: Value, form: str) -> tuple[Value, ...]:
    """A structural type's parts, if it is of that form."""
    return value.arguments if isinstance(value, Instance) and value.type == form else ()


def form_of(value: Value) -> str:
    """The name of an outside or structural type, or nothing."""
    return value.type if isinstance(value, Instance) and isinstance(value.type, str) else ""


def built(form: str, parts: tuple[Value, ...], marks: int = 0) -> Value:
    return bounded(Instance(form, parts, marks)) if parts else Instance(form)


def bounded(value: Value) -> Value:
    """The value, without what makes it too large: first the details of its type parameters' bounds, then deep parts."""
    if _is_small(value):
        return value
    if _is_small(value, with_bounds=False):
        return _cut(value, MAX_NESTING)
    return _cut(value, KEPT_LEVELS)


def _is_small(value: Value, with_bounds: bool = True) -> bool:
    level, count = [value], 1
    for _ in range(MAX_NESTING):
        below: list[Value] = []
        for part in level:
            if type(part) is Instance or type(part) is Static:
                below.extend(part.arguments)
            elif type(part) is Either:
                below.extend(part.options)
            elif type(part) is Variable and with_bounds:
                below.extend(part.bounds)
            elif type(part) is Functions or type(part) is Outside:
                below.append(part.receiver)
        count += len(below)
        if not below or count > MAX_PARTS:
            return not below
        level = below
    return False


def _cut(value: Value, levels: int) -> Value:
    """The value with so many levels of parts. Those below are unknown."""
    if type(value) is Instance:
        parts = [_cut(part, levels - 1) if levels else None for part in value.arguments]
        return Instance(value.type, tuple(parts), value.marks) if parts else value
    if type(value) is Either and levels:
        options = [_cut(option, levels - 1) for option in value.options]
        return None if None in options else union(options)
    if type(value) is Variable:
        return Variable(value.name, tuple([_cut(bound, 0) for bound in value.bounds]))
    return value if levels > KEPT_LEVELS else None


def widened(value: Value) -> Value:
    """The type of a variable that starts with this value."""
    if isinstance(value, Either):
        return union([widened(option) for option in value.options])
    if value == NOTHING:
        return None
    return STRING if form_of(value).startswith(TEXT) else value


def properties_of(record: Instance) -> dict[str, Value]:
    assert isinstance(record.type, str)
    return dict(zip(record.type[1:].split(","), record.arguments, strict=False))


def category(value: Value) -> str:
    """What `typeof` would give, with arrays apart; nothing where it is not sure."""
    if isinstance(value, Functions):
        return FUNCTION
    form = form_of(value)
    if form in PRIMITIVES or form == FUNCTION:
        return form
    if form in ("Array", "tuple"):
        return "Array"
    if form in ("Function", GUARD):
        return "boolean" if form == GUARD else FUNCTION
    if form.startswith(TEXT):
        return "string"
    return "object" if form.startswith(RECORD) or form in ("Promise", "Map", "Set", "RegExp", "Date") else ""


def variable_names(value: Value) -> list[str]:
    """The type parameters that occur in a type, in order."""
    found: list[str] = []
    pending = [value]
    while pending:
        part = pending.pop()
        if type(part) is Variable:
            found.append(part.name)
        elif type(part) is Instance:
            pending.extend(reversed(part.arguments))
        elif type(part) is Either:
            pending.extend(reversed(part.options))
    return found
