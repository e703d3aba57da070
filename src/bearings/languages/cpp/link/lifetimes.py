"""The destructors that run when an object's life ends."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from bearings.facts import kinds
from bearings.facts.entries import Entry
from bearings.languages.cpp import keys
from bearings.languages.cpp.link import members
from bearings.languages.cpp.link.values import MAPS, REFERENCE, RVALUE_REFERENCE, SEQUENCES
from bearings.languages.cpp.syntax.words import words
from bearings.semantics.linker import NO_TARGETS, Targets
from bearings.semantics.substitution import bindings_of, substitute
from bearings.semantics.values import Instance, Value

if TYPE_CHECKING:
    from bearings.languages.cpp.link.rules import Rules

OWNERS: Final = (SEQUENCES | MAPS | words("unique_ptr auto_ptr optional pair tuple")) - words("span initializer_list")
BOUND_CALL: Final = kinds.CALLS | kinds.BOUND
MAX_DESTRUCTORS: Final = 16  # For one object whose class declares none, and so runs those of all its parts.
MAX_LEVELS: Final = 6  # Of parts of parts. A template may hold an ever larger instance of itself.


def destroy(rules: Rules, object_: Value, is_exact: bool, levels: int = MAX_LEVELS) -> Targets:
    """`is_exact` says that the object cannot be of a derived class."""
    if type(object_) is not Instance or object_.marks & (REFERENCE | RVALUE_REFERENCE) or not levels:
        return NO_TARGETS
    type_ = object_.type
    if isinstance(type_, str):
        if type_ not in OWNERS and type_ != "shared_ptr":
            return NO_TARGETS
        held = _distinct([destroy(rules, part, not type_.endswith("_ptr"), levels - 1) for part in object_.arguments])
        return [(kinds.MAY_CALL, id_) for _, id_ in held] if type_ == "shared_ptr" else held
    own = destructor_of(rules, type_)
    if own is not None:
        return [(BOUND_CALL if is_exact else kinds.CALLS, own.id)]
    return rules.table.remember(destroy_parts, rules, object_, levels - 1) or NO_TARGETS


def destroy_parts(rules: Rules, object_: Instance, levels: int) -> Targets:
    """What runs after a destructor's body: the destructors of the fields and the bases."""
    type_ = object_.type
    if isinstance(type_, str) or type_.kind == "union":
        return NO_TARGETS
    parts: list[Value] = list(rules.bases(type_))
    for name in type_.names:
        parts += [rules.type_of(field) for field in members.own_members(rules.table, type_, name)[:1]]
    if object_.arguments:
        bindings = bindings_of(object_)
        parts = [substitute(part, bindings) for part in parts]
    return _distinct([destroy(rules, part, True, levels) for part in parts])


def destructor_of(rules: Rules, type_: Entry) -> Entry | None:
    found = members.own_members(rules.table, type_, "~" + type_.name)
    return found[0] if found else None


def overridden(rules: Rules, type_: Entry) -> Targets:
    """The nearest destructors among a class's ancestors, if any is virtual."""
    found: dict[int, None] = {}
    for base in rules.bases(type_):
        nearest = 0
        for ancestor in rules.lineage(base):
            destructor = destructor_of(rules, ancestor.type) if not isinstance(ancestor.type, str) else None
            if destructor is not None:
                nearest = nearest or destructor.id
                if destructor.flags & keys.VIRTUAL:
                    found[nearest] = None
                    break
    return [(kinds.OVERRIDES, id_) for id_ in found]


def _distinct(lists: list[Targets]) -> Targets:
    return list({target: None for targets in lists for target in targets})[:MAX_DESTRUCTORS]
