"""What an assignment or a type test leaves of a value's type."""

from __future__ import annotations

from bearings.languages.python.link import (
    special_methods,
    standard_types,
)
from bearings.languages.python.link.standard_types import COLLECTIONS, MAPPINGS, SCALARS
from bearings.languages.python.link.unions import is_nothing, mentions_project, options_of, same_class, union
from bearings.semantics.instances import outside_name
from bearings.semantics.resolver import Resolver
from bearings.semantics.values import Either, Instance, Outside, Static, Value, Variable


def assigned(declared: Value, value: Value) -> Value:
    """A variable holds the type of what was last assigned, but a container's declaration says more."""
    if value is None or is_nothing(value):
        return declared
    if declared is None or is_nothing(declared):
        return value
    if type(value) is Either:
        return union([_assigned_option(declared, option) for option in value.options])
    return _assigned_option(declared, value)


def tested(classes: Value) -> list[Value]:
    """The instances that `isinstance` with these classes accepts."""
    if type(classes) is Either:
        return [accepted for option in classes.options for accepted in tested(option)]
    if type(classes) is Instance and classes.type in ("tuple", "Sequence"):
        return [accepted for item in classes.arguments for accepted in tested(item)]
    return [standard_types.instance_of(classes) if type(classes) is Static or type(classes) is Outside else None]


def is_a(resolver: Resolver, value: Value, class_: Value) -> bool:
    if type(value) is Variable:
        return any(is_a(resolver, bound, class_) for bound in value.bounds)
    if not isinstance(value, Instance) or not isinstance(class_, Instance):
        return False
    wanted = outside_name(class_)
    for ancestor in resolver.lineage(value):
        if same_class(ancestor, class_.type):
            return True
        if wanted in ("Iterable", "Sequence", "Collection") and outside_name(ancestor) in ("list", "tuple", "Sequence"):
            return True
        if wanted in ("Mapping", "MutableMapping") and ancestor.type in MAPPINGS:
            return True
    return False


def narrowed_to(resolver: Resolver, value: Value, classes: list[Value]) -> Value:
    kept: list[Value] = []
    for class_ in classes:
        fitting = [option for option in options_of(value) if is_a(resolver, option, class_)]
        if fitting:
            kept += fitting
        elif outside_name(class_) in COLLECTIONS or outside_name(class_) == "tuple":
            kept.append(Instance("Sequence", (special_methods.element(resolver, value),)))
        else:
            kept.append(class_)
    return value if kept == [None] else union(kept)


def without(resolver: Resolver, value: Value, classes: list[Value]) -> Value:
    kept: list[Value] = []
    for option in options_of(value):
        if not any(is_a(resolver, option, class_) for class_ in classes):
            kept.append(option)
    return union(kept)


def _assigned_option(declared: Value, value: Value) -> Value:
    if type(value) is Outside and value.receiver is not None:
        return declared
    if not isinstance(value, Instance):
        return value
    if not isinstance(value.type, str):
        for option in options_of(declared):
            if type(option) is Instance and same_class(option, value.type):
                return option if option.arguments else value
        return value
    outside = [option for option in options_of(declared) if outside_name(option)]
    if not outside:
        return declared
    says_more = value.type not in SCALARS and any(mentions_project(option) for option in outside)
    return union(outside) if says_more else value
