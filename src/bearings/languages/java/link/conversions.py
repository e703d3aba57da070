"""Which values fit which types, and the types of operators' results."""

from __future__ import annotations

from typing import Final

from bearings.languages.java import keys
from bearings.languages.java.link import functions, library, members
from bearings.languages.java.operations import ARRAY
from bearings.semantics.resolver import Resolver
from bearings.semantics.values import Instance, Value, Variable

# How a value fits. The first two are phases of overload resolution.
SUBTYPE: Final = 1
BOXED: Final = 2
PERHAPS: Final = 0
NEVER: Final = -1

_RANKS: Final = {"byte": 1, "short": 2, "char": 2, "int": 3, "long": 4, "float": 5, "double": 6}
_BOXES: Final = {name: name.capitalize() for name in ("byte", "short", "long", "float", "double", "boolean")} | {
    "char": "Character",
    "int": "Integer",
}
_UNBOXED: Final = {box: name for name, box in _BOXES.items()}


def fit(resolver: Resolver, given: Value, wanted: Value) -> int:
    if type(wanted) is Variable:
        wanted = wanted.bounds[0] if wanted.bounds else library.value("Object")
    if type(given) is Variable and given.name:
        fits = [fit(resolver, bound, wanted) for bound in given.bounds or (library.value("Object"),)]
        return max(fits)
    if type(wanted) is not Instance or type(given) is not Instance:
        return PERHAPS
    source, target = library.name_of(given), library.name_of(wanted)
    if source == functions.FUNCTION:
        return functions.fit(resolver, given, wanted)
    if target in _BOXES:
        if _widens(source, target):
            return SUBTYPE
        return BOXED if _widens(_UNBOXED.get(source, ""), target) else NEVER
    if source in _BOXES:
        return BOXED if fit(resolver, boxed(given), wanted) == SUBTYPE else NEVER
    if source == "null" or target == "Object":
        return SUBTYPE
    if source == ARRAY and target == ARRAY:
        inner, wanted_inner = given.arguments[0], wanted.arguments[0]
        if inner is not None and (is_primitive(inner) or is_primitive(wanted_inner)):
            return SUBTYPE if inner == wanted_inner else NEVER
        return fit(resolver, inner, wanted_inner)
    if members.seen_as(resolver, given, wanted.type) is not None:
        return SUBTYPE
    return _fit_unrelated(resolver, given, wanted)


def _fit_unrelated(resolver: Resolver, given: Instance, wanted: Instance) -> int:
    """Another library's class may have bases that are not known here, but none of the project's."""
    source, target = library.name_of(given), library.name_of(wanted)
    if not target or target == ARRAY or _is_final(wanted):
        return NEVER
    if source == ARRAY or (source and _is_final(given)):
        return SUBTYPE if target == "Serializable" else NEVER
    for ancestor in resolver.lineage(given):
        name = library.name_of(ancestor)
        if isinstance(ancestor.type, str) or (name and name != "Object" and isinstance(wanted.type, str)):
            return PERHAPS
    return NEVER


def _is_final(type_: Instance) -> bool:
    return not isinstance(type_.type, str) and bool(type_.type.flags & keys.FINAL)


def _widens(source: str, target: str) -> bool:
    return source == target or (target != "char" and _RANKS.get(source, 9) < _RANKS.get(target, 0))


def is_primitive(value: Value) -> bool:
    return type(value) is Instance and value.type in _BOXES


def boxed(value: Value) -> Value:
    return library.value(_BOXES[library.name_of(value)]) if type(value) is Instance and is_primitive(value) else value


def _unboxed_name(value: Value) -> str:
    name = library.name_of(value) if type(value) is Instance else ""
    return _UNBOXED.get(name, name)


def arithmetic(left: Value, right: Value) -> Value:
    first, second = _unboxed_name(left), _unboxed_name(right)
    for decisive in ("String", "boolean"):
        if decisive in (first, second):
            return left if first == decisive else right
    if first not in _RANKS or second not in _RANKS:
        return None
    wider = first if _RANKS[first] > _RANKS[second] else second
    return Instance(wider if _RANKS[wider] > _RANKS["int"] else "int")


def common_type(resolver: Resolver, first: Value, second: Value) -> Value:
    if first == second or _unboxed_name(second) == "null":
        return first if first == second else boxed(first)
    if _unboxed_name(first) == "null":
        return boxed(second)
    if fit(resolver, first, second) > PERHAPS:
        return second
    if fit(resolver, second, first) > PERHAPS:
        return first
    for ancestor in resolver.lineage(first) if type(first) is Instance else []:
        if members.seen_as(resolver, second, ancestor.type) is not None:
            return ancestor
    return None
