"""Lambdas, method references, and the functional interfaces that give them their types."""

from __future__ import annotations

from typing import Final

from bearings.facts.entries import Entry
from bearings.languages.java import keys
from bearings.languages.java.link import calls, conversions, members
from bearings.languages.java.operations import ARRAY
from bearings.semantics.resolver import Resolver
from bearings.semantics.substitution import bindings_of, substitute
from bearings.semantics.values import Functions, Instance, Outside, Static, Value

FUNCTION: Final = "->"
"""The type of both. A lambda's argument is its result, and its marks count its parameters. A reference has -1 there,
and its arguments are what stands before `::` and an `Outside` with the method's name."""


def shape(resolver: Resolver, interface: Value) -> list[Value]:
    """The parameters and then the result of a functional interface's method. Empty for any other type."""
    for owner in resolver.lineage(interface) if type(interface) is Instance and members.is_interface(interface) else []:
        if not isinstance(owner.type, str) and owner.type.names:
            for method in resolver.own_members(owner.type, owner.type.names[0]):
                if method.flags & keys.ABSTRACT:
                    return _shape_of(resolver, method, owner, owner.type)
    return []


def _shape_of(resolver: Resolver, method: Entry, owner: Instance, interface: Entry) -> list[Value]:
    bindings = bindings_of(owner)
    for name in interface.generics:
        bindings.setdefault(name, None)
    declared = list(resolver.parameter_types(method))
    declared.append(resolver.type_of(method))
    return [substitute(each, bindings) for each in declared]


def part(resolver: Resolver, interface: Value, position: int) -> Value:
    parts = shape(resolver, interface)
    return parts[position] if parts and position < len(parts) - 1 else None


def fit(resolver: Resolver, function: Instance, wanted: Instance) -> int:
    if isinstance(wanted.type, str):
        return conversions.NEVER if conversions.is_primitive(wanted) or wanted.type == ARRAY else conversions.PERHAPS
    parts = shape(resolver, wanted)
    if not parts:
        is_open = members.is_interface(wanted) and members.has_foreign_base(resolver, wanted.type) and wanted.type.id
        return conversions.PERHAPS if is_open else conversions.NEVER
    return conversions.SUBTYPE if function.marks in (-1, len(parts) - 1) else conversions.NEVER


def result(resolver: Resolver, function: Instance, wanted: Value) -> Value:
    base = function.arguments[0]
    if function.marks >= 0 or len(function.arguments) < 2:
        return base
    name = function.arguments[1]
    assert isinstance(name, Outside)
    if name.name == keys.CONSTRUCTOR:
        return resolver.instance_of(base)
    found = referred(resolver, base, name.name, wanted)
    if type(found) is not Functions or not found.certain:
        return None
    return calls.result(resolver, found, found.entries[0], [])


def referred(resolver: Resolver, base: Value, name: str, wanted: Value) -> Value:
    """The methods that a reference may mean."""
    parts = shape(resolver, wanted)
    given = parts[:-1]
    found = resolver.member(base, name)
    if type(found) is not Functions:
        return found
    best: list[Entry] = []
    if parts and len(found.entries) > 1:
        direct = calls.choose(resolver, found, given)
        is_unbound = type(base) is Static and name != keys.CONSTRUCTOR
        if direct is not None:
            best += [each for each in direct.entries if not is_unbound or each.flags & keys.STATIC]
        on_first = calls.choose(resolver, found, given[1:]) if is_unbound and given else None
        if on_first is not None:
            best += [each for each in on_first.entries if not each.flags & keys.STATIC]
    entries = tuple(best) or found.entries
    receiver = found.receiver
    if type(base) is Static and given and not entries[0].flags & keys.STATIC:
        receiver = members.seen_as(resolver, given[0], base.entry) or receiver
    return Functions(entries, receiver, members.owner_of(resolver, entries[0], receiver), (), len(entries) == 1)
