"""Narrows a type by what a condition has shown, and decides conditional types."""

from __future__ import annotations

from bearings.facts.entries import Entry
from bearings.languages.typescript.keys import (
    INFERRED,
)
from bearings.languages.typescript.link import calls, hierarchy, inference, members, signatures, types
from bearings.languages.typescript.link.algebra import (
    FUNCTION,
    INTERSECTION,
    NOTHING,
    TEXT,
    Bindings,
    category,
    form_of,
    intersection,
    options_of,
    parts_of,
    union,
    variable_names,
)
from bearings.semantics.resolver import Resolver
from bearings.semantics.values import Either, Instance, Value, Variable


def conditional(resolver: Resolver, checked: Value, pattern: Value, then: Value, otherwise: Value) -> Value:
    """`checked extends pattern ? then : otherwise`."""
    if checked is None or checked == NOTHING:
        return checked
    inferred: Bindings = {name: None for name in variable_names(pattern) if name.startswith(INFERRED)}
    _infer_parameters(resolver, pattern, checked, inferred)
    inference.infer(resolver, pattern, checked, inferred)
    holds = pattern is None or is_subtype(resolver, checked, pattern) or any(inferred.values())
    if holds:
        return types.instantiate(resolver, then, inferred)
    if not inference.fits(resolver, pattern, checked) or _is_nominal(resolver, pattern):
        return otherwise
    return union([types.instantiate(resolver, then, inferred), otherwise])


def is_subtype(resolver: Resolver, value: Value, target: Value) -> bool:
    """True only where it is sure. Interfaces count as nominal: members are not compared."""
    value, target = types.apparent(resolver, value), types.apparent(resolver, target)
    if value is None or target is None:
        return False
    if isinstance(value, Either):
        return all(is_subtype(resolver, option, target) for option in value.options)
    if isinstance(target, Either):
        return any(is_subtype(resolver, value, option) for option in target.options)
    if parts := parts_of(target, INTERSECTION):
        return all(is_subtype(resolver, value, part) for part in parts)
    if parts := parts_of(value, INTERSECTION):
        return any(is_subtype(resolver, part, target) for part in parts)
    kind = category(target)
    if kind == FUNCTION:
        return bool(signatures.signatures_of(resolver, value))
    if kind and kind != "object" and kind == category(value):
        return not form_of(target).startswith(TEXT) or value == target
    if isinstance(value, Instance) and isinstance(target, Instance):
        return any(ancestor.type == target.type for ancestor in hierarchy.lineage(resolver, value))
    return value == target


def common(resolver: Resolver, values: list[Value]) -> Value:
    """The type of an expression that is one of these. As in the compiler, a base absorbs its subclasses."""
    found = union(values)
    if None in values and all(map(_is_filler, options_of(found))):
        return None
    if not isinstance(found, Either):
        return found
    present = {option.type for option in found.options if isinstance(option, Instance)}
    kept = [
        option
        for option in found.options
        if not isinstance(option, Instance)
        or not any(base.type in present for base in hierarchy.lineage(resolver, option)[1:])
    ]
    return union(kept or found.options)


def narrowed(resolver: Resolver, value: Value, holds: bool, target: Value) -> Value:
    """By `instanceof`, `typeof` or a type guard."""
    if target is None:
        return value
    seen = types.apparent(resolver, value)
    options = options_of(seen)
    kept = [option for option in options if is_subtype(resolver, option, target) == holds]
    if len(kept) == len(options) or (not holds and not kept):
        return value
    if not holds:
        return union(kept)
    below = [each for each in options_of(target) if any(is_subtype(resolver, each, option) for option in options)]
    if kept or below:
        return common(resolver, kept + [each for each in below if not any(is_subtype(resolver, k, each) for k in kept)])
    return target if seen is None or isinstance(seen, Either) else intersection([target, value])


def tagged(resolver: Resolver, value: Value, holds: bool, name: str, tags: tuple[Value, ...]) -> Value:
    """By comparing a property with literals, as in `node.kind === "call"`."""
    seen = types.apparent(resolver, value)
    if not isinstance(seen, Either) or not all(form_of(tag).startswith(TEXT) for tag in tags):
        return value
    kept = []
    for option in seen.options:
        own = options_of(types.apparent(resolver, resolver.member(option, name)))
        if not all(form_of(tag).startswith(TEXT) for tag in own) or any((tag in tags) == holds for tag in own):
            kept.append(option)
    return union(kept) if kept else value


def having(resolver: Resolver, value: Value, holds: bool, name: str) -> Value:
    """By `"name" in value`."""
    seen = types.apparent(resolver, value)
    if not isinstance(seen, Either):
        return value
    kept = [option for option in seen.options if bool(members.declared_member(resolver, option, name)[0]) == holds]
    return union(kept) if kept else value


def _infer_parameters(resolver: Resolver, pattern: Value, checked: Value, inferred: Bindings) -> None:
    """What can be passed to each of several functions is the intersection of what they take."""
    if type(checked) is not Either:
        return
    for position, parameter in enumerate(parts_of(pattern, FUNCTION)):
        if position and type(parameter) is Variable and parameter.name in inferred:
            taken = [calls.expected_parameter(resolver, option, position - 1) for option in checked.options]
            inferred[parameter.name] = intersection(taken)


def _is_nominal(resolver: Resolver, pattern: Value) -> bool:
    """Whether failing to match a pattern by name is failing to match it."""
    if not isinstance(pattern, Instance):
        return False
    return pattern.type.kind != "shape" if isinstance(pattern.type, Entry) else pattern.type != INTERSECTION


def _is_filler(value: Value) -> bool:
    """A fallback such as `""` or `[]` says nothing of the unknown value that it stands in for."""
    return isinstance(value, Instance) and isinstance(value.type, str) and not any(value.arguments)
