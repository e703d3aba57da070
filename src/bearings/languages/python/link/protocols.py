"""A class that fits a `Protocol` overrides its methods, although it does not derive from it."""

from __future__ import annotations

from bearings.facts.entries import Entry
from bearings.facts.expressions import Op
from bearings.facts.operations import text_at
from bearings.languages.python import keys
from bearings.languages.python.link import (
    hierarchy,
    members,
    standard_types,
)
from bearings.languages.python.link.unions import (
    same_class,
)
from bearings.semantics.resolver import Resolver
from bearings.semantics.values import Instance


def overrides(resolver: Resolver, operation: Op) -> list[tuple[int, int]]:
    """Pairs of a class's method, which it may have inherited, and the protocol's."""
    candidates: list[Entry] = []
    for position in range(1, len(operation.operands)):
        candidates.extend(resolver.table.lookup(keys.PROTOCOL + text_at(operation, position)))
    class_ = standard_types.instance_of(resolver.evaluate(operation.operands[0])) if candidates else None
    pairs: list[tuple[int, int]] = []
    if type(class_) is Instance:
        ancestors = resolver.lineage(class_)
        for protocol in dict.fromkeys([standard_types.instance_of(resolver.type_of(each)) for each in candidates]):
            if type(protocol) is Instance and not any(same_class(base, protocol.type) for base in ancestors):
                pairs += _matching(resolver, class_, protocol)
    return list(dict.fromkeys(pairs))


def _matching(resolver: Resolver, class_: Instance, protocol: Instance) -> list[tuple[int, int]]:
    """Nothing, unless the class has all that the protocol and its bases want."""
    pairs: list[tuple[int, int]] = []
    for owner in resolver.lineage(protocol):
        for name in () if isinstance(owner.type, str) else owner.type.names:
            wanted, found = hierarchy.nearest(resolver, protocol, name), hierarchy.nearest(resolver, class_, name)
            if not found and members.member(resolver, class_, name) is None:
                return []
            if not wanted or not found or wanted[-1].kind == "field":
                continue
            if not _can_stand_for(found[-1], wanted[-1]):
                return []
            if found[-1].id and found[-1].id != wanted[-1].id:
                pairs.append((found[-1].id, wanted[-1].id))
    return pairs


def _can_stand_for(member: Entry, wanted: Entry) -> bool:
    """By the number of parameters, which only annotated functions publish."""
    if not member.parameters or not wanted.parameters or member.flags & keys.STATIC_METHOD:
        return True
    if _is_variadic(wanted):
        return True
    return _required(member) <= _required(wanted) and (_is_variadic(member) or _count(member) >= _required(wanted))


def _is_variadic(function: Entry) -> bool:
    return any(parameter.variadic for parameter in function.parameters)


def _count(function: Entry) -> int:
    return len([parameter for parameter in function.parameters if parameter.name != "*"])


def _required(function: Entry) -> int:
    return len([parameter for parameter in function.parameters if not parameter.optional and not parameter.variadic])
