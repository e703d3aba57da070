"""What the entries that a name led to mean: which of them count, and what value they give."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Final

from bearings.facts.entries import Entry
from bearings.facts.expressions import Name
from bearings.facts.kinds import FUNCTION_KINDS, TYPE_KINDS
from bearings.languages.cpp import keys
from bearings.languages.cpp.link import includes, instantiation, names
from bearings.languages.cpp.link.values import CONST, FUNCTION, REFERENCE, as_type, marked, marks_of
from bearings.semantics.lookups import Lookups
from bearings.semantics.substitution import bindings_of, substitute
from bearings.semantics.values import UNKNOWN, Functions, Instance, Outside, Resolution, Static, Value

if TYPE_CHECKING:
    from bearings.languages.cpp.link.rules import Rules

CALLABLE_KINDS: Final = FUNCTION_KINDS | {"macro"}


def meaning(rules: Rules, entries: tuple[Entry, ...], receiver: Value, owner: Instance | None) -> Resolution:
    first = entries[0]
    if len(entries) > 1:
        entries = _without_unseen_renames(rules, entries)
        likely = likeliest(entries)
        is_standard = len(likely) == 1 and _uses_standard(likely[0])  # The others stand in for it where it is missing.
        if any(entry.kind in CALLABLE_KINDS for entry in entries):
            functions = _overload_set(rules, entries, receiver, owner, not is_standard)
            return Resolution(functions.entries, functions)
        if is_standard:
            return Resolution((), rules.type_of(likely[0]))
        defined = [entry for entry in entries if entry.kind not in ("forward", "opaque")] or entries
        likely = likeliest(includes.closest(rules.table, rules.path, defined))
        entries = tuple([entry for entry in likely if entry.kind not in ("alias", "using")] or likely)
        first = entries[0]
    kind = first.kind
    if kind in CALLABLE_KINDS:
        return Resolution(entries, Functions(entries, receiver, owner))
    if kind in TYPE_KINDS:
        if owner is not None and first.generics and not first.parameters:
            return Resolution(entries, Static(first, owner.arguments))  # It is nested in a template.
        return Resolution(entries, Static(first))
    if first.generics:
        return Resolution(entries, Static(first))  # An alias, or a class that is only declared.
    if kind == "opaque":
        struct = rules.table.remember(names.definition_of_opaque, rules, first.path, first.key)
        return Resolution(entries, Outside(first.key)) if struct is None else Resolution((struct,), Static(struct))
    if kind == "forward":
        return rules.table.remember(_nested_class, rules.table, first) or UNKNOWN
    value = rules.type_of(first)
    if owner is not None and owner.arguments:
        bindings = bindings_of(owner)
        value = substitute(value, bindings) or instantiation.dependent_type(rules, first, first.type, bindings)
    if kind == "alias":
        return Resolution(entries, as_type(value))
    if kind == "using":
        return Resolution(
            entries, Functions(value.entries, receiver, value.owner) if type(value) is Functions else value
        )
    if type(value) is Instance and kind != "enumerator":
        if value.type == FUNCTION:
            return Resolution(entries, Functions((first,), receiver, owner))
        if marks_of(receiver) & CONST and not value.marks & REFERENCE:
            return Resolution(entries, marked(value, value.marks | CONST))
    return Resolution(entries, value)


def likeliest(entries: Sequence[Entry]) -> Sequence[Entry]:
    """Those that an ordinary build has, if it has any."""
    return [entry for entry in entries if not entry.flags & keys.UNLIKELY] or entries


def _uses_standard(entry: Entry) -> bool:
    return entry.kind == "using" and type(entry.type) is Name and entry.type.text.startswith(("std::", "::std::"))


def _without_unseen_renames(rules: Rules, entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    """`#define name other` only counts where no declaration of the name takes fewer includes to reach."""
    if not any(entry.kind == "using" and entry.id for entry in entries):
        return entries
    nearest = includes.closest(rules.table, rules.path, entries)
    return tuple([entry for entry in entries if entry.kind != "using" or not entry.id or entry in nearest])


def _overload_set(
    rules: Rules, entries: tuple[Entry, ...], receiver: Value, owner: Instance | None, certain: bool
) -> Functions:
    found = [entry for entry in entries if entry.kind in CALLABLE_KINDS]
    if len(found) == len(entries):
        return Functions(entries, receiver, owner)
    hiding = {entry.spelling for entry in found} if owner is not None else set()
    for entry in entries:
        used = rules.type_of(entry) if entry.kind == "using" else None
        if type(used) is Functions:
            found += [other for other in used.entries if other.spelling not in hiding]
    return Functions(tuple(found), receiver, owner, (), certain)


def _nested_class(table: Lookups, declaration: Entry) -> Resolution:
    """`struct Rep;` in a class is defined by a `struct Table::Rep {` whose file includes that class."""
    entries = table.lookup(f"{keys.NESTED}{declaration.origin}::{declaration.name}")
    if len(entries) > 1:
        entries = tuple([entry for entry in entries if declaration.path in includes.visible(table, entry.path)])
    return Resolution(entries, Static(entries[0])) if entries else UNKNOWN
