"""C++ name look-up: through classes, namespaces, using-directives and what is local to a file."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from bearings.facts.entries import Entry
from bearings.facts.kinds import TYPE_KINDS
from bearings.languages.cpp import keys
from bearings.languages.cpp.link import includes, meanings, members, scopes, standard
from bearings.languages.cpp.link.values import outside_type
from bearings.semantics.lookups import Lookups
from bearings.semantics.values import UNKNOWN, Functions, Outside, Resolution, Static, Variable

if TYPE_CHECKING:
    from bearings.languages.cpp.link.rules import Rules

TYPE_NAMES: Final = TYPE_KINDS | {"alias", "using", "forward", "opaque"}


def find(rules: Rules, scope: scopes.Scope, text: str, types_only: bool) -> Resolution:
    """What a name means. One that nothing declares is outside the project if it names a type or a macro."""
    known = scope.types
    if known is None or not types_only:
        return _find(rules, scope, text, types_only)
    found = known.get(text)
    if found is None:
        found = known[text] = _find(rules, scope, text, True)
    return found


def _find(rules: Rules, scope: scopes.Scope, text: str, types_only: bool) -> Resolution:
    if "::" in text:
        return _find_qualified(rules, scope, text, types_only)
    for own in scope.classes:
        found = members.declared_in(rules, own.type, text, types_only)
        if found is not None:
            return members.meaning_in(rules, own, found)
    table = rules.table
    entries: tuple[Entry, ...] = ()
    for namespace in scope.namespaces:
        entries = in_namespace(table, scope, namespace + text, types_only)
        if entries:
            break
    if scope.used and (not entries or entries[0].kind == "function"):
        entries += _in_any(table, scope, scope.used, text, types_only)
    if not entries:
        if text in standard.NAMES:
            return Resolution((), outside_type(text))
        entries = _in_any(table, scope, scopes.directed(table, scope.namespaces), text, types_only)
        if not entries and types_only:
            entries = _opaque(rules, scope, text)
    if entries:
        return meanings.meaning(rules, entries, None, None)
    return Resolution((), outside_type(text)) if text.isupper() != types_only else UNKNOWN


def in_namespace(table: Lookups, scope: scopes.Scope, key: str, types_only: bool) -> tuple[Entry, ...]:
    entries = table.lookup(key)
    paths = scope.locals.get(key)
    if paths is None:
        return only_types(entries) if types_only else entries
    own: tuple[Entry, ...] = ()
    for path in paths:
        own += table.lookup(keys.local_key(path, key))
    if types_only:
        return only_types(own) or only_types(entries)
    if own and own[0].kind in ("function", "using") and not paths[0].endswith(".c"):
        return own + tuple([entry for entry in entries if entry.kind == "function"])
    return own


def only_types(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    if not entries or (len(entries) == 1 and entries[0].kind in TYPE_NAMES):
        return entries
    return tuple([entry for entry in entries if entry.kind in TYPE_NAMES])


def _in_any(
    table: Lookups, scope: scopes.Scope, namespaces: tuple[str, ...], text: str, types_only: bool
) -> tuple[Entry, ...]:
    entries: tuple[Entry, ...] = ()
    for namespace in namespaces:
        entries += in_namespace(table, scope, namespace + text, types_only)
    return entries


def _opaque(rules: Rules, scope: scopes.Scope, text: str) -> tuple[Entry, ...]:
    """A class that this header only declares, and that a source file which includes it defines."""
    if keys.is_source(rules.path):
        return ()
    for namespace in scope.namespaces:
        entries = rules.table.lookup(keys.OPAQUE + namespace + text)
        found = [entry for entry in entries if rules.path in includes.visible(rules.table, entry.path)]
        if found:
            return tuple(found)
    return ()


def definition_of_opaque(rules: Rules, path: str, key: str) -> Entry | None:
    """The one struct that a header's `typedef struct Handle Handle;` stands for."""
    table = rules.table
    found = [entry for entry in table.lookup(key) if entry.kind in TYPE_KINDS]
    if not found:
        found = [entry for entry in table.lookup(keys.OPAQUE + key) if path in includes.visible(table, entry.path)]
    nearest = includes.closest(table, path, found) if found else found
    return nearest[0] if len({entry.id for entry in nearest}) == 1 else None


def _find_qualified(rules: Rules, scope: scopes.Scope, text: str, types_only: bool) -> Resolution:
    if text.startswith("::"):
        text, scope = text[2:], scopes.scope_at(rules, "")
        if "::" not in text:
            found = find(rules, scope, text, types_only)
            return found if found.value is not None else Resolution(found.declarations, Outside(text))
    head, _, last = text.rpartition("::")
    if text.startswith("std::") and "std::" not in scope.namespaces:
        return Resolution((), outside_type(last))
    owner = find(rules, scope, head, True).value
    found = UNKNOWN
    if type(owner) is Static:
        found = members.type_member(rules, owner, last) if types_only else rules.resolve_member(owner, last)
        value = found.value
        if type(value) is Functions and scope.classes:
            return Resolution(found.declarations, Functions(value.entries, scope.classes[0], value.owner))
        if value is not None:
            return found
    elif type(owner) is Outside and owner.arguments:
        return rules.resolve_member(rules.instance_of(owner), last)
    table = rules.table
    for namespace in scopes.namespaces_named(table, scope, head):
        entries = in_namespace(table, scope, namespace + last, types_only)
        entries = entries or _in_any(table, scope, scopes.directed(table, (namespace,)), last, types_only)
        if entries:
            return meanings.meaning(rules, entries, None, None)
    if type(owner) is Static or type(owner) is Variable:
        return found
    entries = _opaque(rules, scope, text) if types_only else ()
    return meanings.meaning(rules, entries, None, None) if entries else Resolution((), outside_type(last))
