"""Rust's types as values, and what can be done with them without looking anything up.

A type is an `Instance`, a `Variable`, or None where it is unknown. Besides names, an outside `Instance` may be:
`&` and `*` (one argument), `()` and `[]`, `dyn` (its arguments are the bounds), `::Name` (an associated type of its
first argument, and of the trait in its second), and, among a bound's arguments, `=Name` (`Name = its argument`).
"""

from __future__ import annotations

from typing import Final

from bearings.facts.entries import Entry
from bearings.semantics.instances import outside_name
from bearings.semantics.values import Instance, Outside, Value, Variable

MUTABLE: Final = 1
"""The mark of `&mut`."""
ARRAY: Final = 1
"""The mark that tells an array from a slice."""
MAX_TYPE_SIZE: Final = 64  # Larger than any type worth following; nested tuples would else double with each `let`.

INTEGERS: Final = frozenset([f"{sign}{size}" for sign in "iu" for size in ("8", "16", "32", "64", "128", "size")])
LITERALS: Final = {"{integer}": INTEGERS, "{float}": frozenset({"f32", "f64"})}
NO_EDGE: Final = Outside("")

Bindings = dict[str, Value]


def is_a(value: Value, name: str) -> bool:
    return type(value) is Instance and value.type == name


def is_range(value: Value) -> bool:
    return outside_name(value) in ("Range", "RangeInclusive", "RangeFrom")


def argument(value: Value, position: int = 0) -> Value:
    if type(value) is Instance:
        arguments = value.arguments
        if position < len(arguments):
            return arguments[position]
    return None


def arguments_of(value: Value) -> tuple[Value, ...]:
    return value.arguments if type(value) is Instance else ()


def seen_as(type_: Value, holder: Value) -> Instance:
    """`<type as holder>`: the owner of a project's function, and the receiver of an outside one."""
    return Instance("as", (type_, holder))


def borrowed(value: Value, marks: int = 0) -> Value:
    if is_a(value, "&") and is_a(argument(value), "&"):
        return value
    return Instance("&", (value,), marks)


def referent(value: Value) -> Value:
    while type(value) is Instance and value.type == "&":
        value = value.arguments[0]
    return value


def name_of(type_: Entry | str) -> str:
    """The name under which a type, trait or function was defined."""
    if isinstance(type_, str):
        return type_
    key = type_.key
    return key[max(key.rfind("#"), key.rfind(":"), key.rfind("/"), key.rfind(".")) + 1 :]


def is_projection(value: Value) -> bool:
    return outside_name(value).startswith("::")


def is_opaque(value: Value) -> bool:
    """Whether all that is known of a type is its bounds."""
    name = outside_name(value)
    while name.startswith("::"):
        value = argument(value)
        name = outside_name(value)
    return name == "dyn" or type(value) is Variable


def spelling(value: Value) -> str:
    """`T` or `T::Item`: what tells the subjects of bounds apart. Empty for any other type."""
    if type(value) is Variable:
        return value.name
    base = spelling(argument(value)) if is_projection(value) else ""
    return base + outside_name(value) if base else ""


def associated_bindings(bound: Instance) -> list[tuple[str, Value]]:
    """Each `Name = Type` among a bound's arguments."""
    found: list[tuple[str, Value]] = []
    for part in bound.arguments:
        name = outside_name(part)
        if name.startswith("="):
            found.append((name[1:], argument(part)))
    return found


def bindings_for(generics: tuple[str, ...], arguments: tuple[Value, ...]) -> Bindings:
    bindings: Bindings = {}
    for position in range(min(len(generics), len(arguments))):
        bindings[generics[position]] = arguments[position]
    return bindings


def substitute(value: Value, bindings: Bindings) -> Value:
    """Put type arguments in the place of type parameters. One that has none becomes unknown."""
    if type(value) is Variable:
        return bindings.get(value.name)
    if type(value) is Instance and value.arguments:
        return Instance(value.type, tuple([substitute(part, bindings) for part in value.arguments]), value.marks)
    return value


def has_variables(value: Value) -> bool:
    if type(value) is not Instance:
        return type(value) is Variable
    for part in value.arguments:
        if has_variables(part):
            return True
    return False


def is_complete(value: Value) -> bool:
    if type(value) is not Instance:
        return value is not None
    if is_projection(value):
        return is_complete(value.arguments[0])
    for part in value.arguments:
        if not is_complete(part):
            return False
    return True


def mentions_project(value: Value) -> bool:
    """Also where it is unknown."""
    if type(value) is Instance and isinstance(value.type, str):
        return any(mentions_project(part) for part in value.arguments)
    return True


def limited(value: Value) -> Value:
    pending, size = [value], 0
    while pending:
        part = pending.pop()
        if type(part) is Instance:
            pending.extend(part.arguments)
            size += 1
            if size > MAX_TYPE_SIZE:
                return None
    return value


def merged(first: Value, second: Value) -> Value:
    """One type, from two views of it that may each have gaps."""
    if first is None:
        return second
    if type(first) is not Instance or type(second) is not Instance:
        return first
    if first.type != second.type:
        return second if _may_become(first, second) else first
    count = max(len(first.arguments), len(second.arguments))
    parts = [merged(argument(first, position), argument(second, position)) for position in range(count)]
    return Instance(first.type, tuple(parts), first.marks)


def matches(pattern: Value, given: Value, bindings: Bindings) -> bool:
    """Whether a type may be one that a generic type stands for, and then with what arguments."""
    if pattern is None or given is None:
        return True
    if type(pattern) is Variable:
        known = bindings.get(pattern.name)
        bindings[pattern.name] = merged(known, given)
        return _may_equal(known, given)
    name = outside_name(pattern)
    if name.startswith("::"):
        return True
    if type(pattern) is not Instance or type(given) is not Instance:
        return False
    if pattern.type != given.type:
        return _may_become(given, pattern)
    if name == "dyn":
        return matches(argument(pattern), argument(given), bindings)
    wanted, actual = pattern.arguments, given.arguments
    if (name == "()" and len(wanted) != len(actual)) or (name == "[]" and pattern.marks != given.marks):
        return False
    for position in range(min(len(wanted), len(actual))):
        if not matches(wanted[position], actual[position], bindings):
            return False
    return True


def _may_become(literal: Value, type_: Value) -> bool:
    options = LITERALS.get(outside_name(literal))
    return options is not None and outside_name(type_) in options


def _may_equal(first: Value, second: Value) -> bool:
    if first is None or second is None or is_projection(first) or is_projection(second):
        return True
    if type(first) is Instance and type(second) is Instance:
        if first.type != second.type:
            return outside_name(first) in LITERALS or outside_name(second) in LITERALS
        return all(_may_equal(left, right) for left, right in zip(first.arguments, second.arguments, strict=False))
    return spelling(first) == spelling(second)
