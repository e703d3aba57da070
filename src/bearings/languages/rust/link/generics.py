"""Rust's types as values, and what can be done with them without looking anything up.

A type is an `Instance`, a `Variable`, or None where it is unknown. Besides names, an outside `Instance` may be:
`&` and `*` (one argument), `()` and `[]`, `dyn` (its arguments are the bounds), `::Name` (an associated type of its
first argument, and of the trait in its second), and, among a bound's arguments, `=Name` (`Name = its argument`).
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from bearings.languages.old.facts import Entry
from bearings.semantics.values import Instance, Value, Variable

MUTABLE = 1
"""The mark of `&mut`."""
ARRAY = 1
"""The mark that tells an array from a slice."""
MAX_TYPE_SIZE = 64  # Larger than any type worth following; nested tuples would else double with each `let`.

INTEGERS = frozenset(f"{sign}{size}" for sign in "iu" for size in (8, 16, 32, 64, 128, "size"))
LITERALS = {"{integer}": INTEGERS, "{float}": frozenset({"f32", "f64"})}

Bindings = dict[str, Value]


def is_a(value: Value, name: str) -> bool:
    return type(value) is Instance and value.type == name


def is_range(value: Value) -> bool:
    return type(value) is Instance and value.type in ("Range", "RangeInclusive", "RangeFrom")


def argument(value: Value, position: int = 0) -> Value:
    return value.arguments[position] if type(value) is Instance and position < len(value.arguments) else None


def borrowed(value: Value, marks: int = 0) -> Value:
    if is_a(value, "&") and is_a(argument(value), "&"):
        return value
    return Instance("&", (value,), marks)


def referent(value: Value) -> Value:
    while type(value) is Instance and value.type == "&":
        value = value.arguments[0]
    return value


def name_of(type_: Entry | str) -> str:
    """The name under which a type or trait was defined."""
    return type_ if isinstance(type_, str) else type_.key[max(map(type_.key.rfind, "#:/.")) + 1 :]


def is_projection(value: Value) -> bool:
    return type(value) is Instance and type(value.type) is str and value.type.startswith("::")


def is_opaque(value: Value) -> bool:
    """Whether all that is known of a type is its bounds."""
    while is_projection(value):
        value = argument(value)
    return type(value) is Variable or is_a(value, "dyn")


def spelling(value: Value) -> str:
    """`T` or `T::Item`: what tells the subjects of bounds apart. Empty for any other type."""
    if isinstance(value, Variable):
        return value.name
    if isinstance(value, Instance) and is_projection(value) and (base := spelling(value.arguments[0])):
        return f"{base}{value.type}"
    return ""


def associated_bindings(bound: Instance) -> Iterator[tuple[str, Value]]:
    for part in bound.arguments:
        if type(part) is Instance and type(part.type) is str and part.type.startswith("="):
            yield part.type[1:], argument(part)


def substitute(value: Value, bindings: Mapping[str, Value]) -> Value:
    """Put type arguments in the place of type parameters. One that has none becomes unknown."""
    if type(value) is Variable:
        return bindings.get(value.name)
    if type(value) is Instance and value.arguments:
        return Instance(value.type, tuple([substitute(part, bindings) for part in value.arguments]), value.marks)
    return value


def has_variables(value: Value) -> bool:
    return any(map(has_variables, value.arguments)) if type(value) is Instance else type(value) is Variable


def is_complete(value: Value) -> bool:
    if type(value) is Instance and is_projection(value):
        return is_complete(value.arguments[0])
    return all(map(is_complete, value.arguments)) if type(value) is Instance else value is not None


def mentions_project(value: Value) -> bool:
    if type(value) is Instance:
        return type(value.type) is not str or any(map(mentions_project, value.arguments))
    return True


def limited(value: Value) -> Value:
    pending, size = [value], 0
    while pending:
        if type(part := pending.pop()) is Instance:
            pending += part.arguments
            if (size := size + 1) > MAX_TYPE_SIZE:
                return None
    return value


def merged(first: Value, second: Value) -> Value:
    """One type, from two views of it that may each have gaps."""
    if first is None:
        return second
    if type(first) is not Instance or type(second) is not Instance:
        return first
    if first.type != second.type:
        return second if second.type in LITERALS.get(name_of(first.type), ()) else first
    if len(first.arguments) < len(second.arguments):
        return Instance(first.type, tuple(map(merged, padded(first, second), second.arguments)), first.marks)
    return Instance(first.type, tuple(map(merged, first.arguments, padded(second, first))), first.marks)


def padded(short: Instance, long: Instance) -> tuple[Value, ...]:
    return short.arguments + (None,) * (len(long.arguments) - len(short.arguments))


def matches(pattern: Value, given: Value, bindings: Bindings) -> bool:
    """Whether a type may be one that a generic type stands for, and then with what arguments."""
    if pattern is None or given is None:
        return True
    if type(pattern) is Variable:
        known = bindings.get(pattern.name)
        bindings[pattern.name] = merged(known, given)
        return may_equal(known, given)
    if is_projection(pattern):
        return True
    if type(pattern) is not Instance or type(given) is not Instance:
        return False
    if pattern.type != given.type:
        return pattern.type in LITERALS.get(name_of(given.type), ())
    if pattern.type == "dyn":
        return matches(argument(pattern), argument(given), bindings)
    if pattern.type == "()" and len(pattern.arguments) != len(given.arguments):
        return False
    if pattern.type == "[]" and pattern.marks != given.marks:
        return False
    return all(matches(left, right, bindings) for left, right in zip(pattern.arguments, given.arguments, strict=False))


def may_equal(first: Value, second: Value) -> bool:
    if first is None or second is None or is_projection(first) or is_projection(second):
        return True
    if type(first) is Instance and type(second) is Instance:
        if first.type != second.type:
            return name_of(first.type) in LITERALS or name_of(second.type) in LITERALS
        return all(map(may_equal, first.arguments, second.arguments))
    return spelling(first) == spelling(second)
