"""Resolves paths through scopes and imports, to entries."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from bearings.facts.entries import Entry
from bearings.languages.rust import keys
from bearings.languages.rust.link import conditions, crates, globs, macros, packages, standard
from bearings.languages.rust.link.generics import name_of

if TYPE_CHECKING:
    from bearings.languages.rust.link.rules import Rules

Found = tuple[Entry, ...] | str | None
"""A project's definitions, of which several exclude each other by `cfg`; or the last name of an outside path."""

TYPES: Final = frozenset({"struct", "union", "enum", "enumerator", "trait", "type", "module", "mod", "crate"})
VALUES: Final = frozenset({"function", "variable", "struct", "enumerator"})
HAS_ITEMS: Final = frozenset({"file", "module", "enum"})
ALL_GLOBS: Final = 2
"""How many globs deep a look-up may go. A glob's own path may need another glob, and must not go round in circles."""


def resolve(rules: Rules, module: crates.Module, path: str, kinds: frozenset[str]) -> Found:
    """What a path that is written in a scope names."""
    return rules.table.remember(_resolve, rules, module, path, kinds, None, ALL_GLOBS)


def variant(rules: Rules, enum: Entry, name: str) -> tuple[Entry, ...]:
    return rules.table.lookup(keys.item(enum.path, enum.members, name))


def imported(rules: Rules, alias: Entry, kinds: frozenset[str], reach: int = ALL_GLOBS) -> Found:
    path = str(alias.type)
    if path.startswith("std::") and not rules.table.lookup(keys.item(alias.path, alias.origin, "std")):
        return path.rpartition(":")[2]  # Half of all imports, and so worth a short cut.
    rules.depth.enter()  # A step along a chain of imports takes the frames of two levels.
    found = rules.table.remember(_resolve, rules, (alias.path, alias.origin), path, kinds, alias, reach)
    rules.depth.leave()
    return found


def prefix_of(rules: Rules, alias: Entry, prefix: str) -> Found:
    """What a leading part of an import's path names."""
    is_absolute = prefix.startswith("crate::")  # So it is the same for all imports.
    return rules.table.remember(
        _resolve, rules, (alias.path, alias.origin), prefix, TYPES, None if is_absolute else alias, ALL_GLOBS
    )


def imported_file(rules: Rules, alias: Entry) -> Entry | None:
    """The file that defines what a `use` names, or else the nearest module on its path."""
    found = imported(rules, alias, TYPES) or imported(rules, alias, VALUES)
    path = str(alias.type).rpartition("::")[0]
    while path and not found:
        found = resolve(rules, (alias.path, alias.origin), path, TYPES)
        path = path.rpartition("::")[0]
    files = rules.table.lookup(keys.file(found[0].path)) if found and isinstance(found, tuple) else ()
    return files[0] if files else None


def is_in_scope(rules: Rules, module: crates.Module, trait: Entry | str) -> bool:
    """Whether a trait's methods can be called in a scope."""
    return bool(rules.table.remember(_is_in_scope, rules, module, trait))


def declared_in(
    rules: Rules,
    module: crates.Module,
    name: str,
    kinds: frozenset[str],
    alias: Entry | None,
    private: bool,
    reach: int,
) -> Found:
    """What a scope itself defines or imports under a name, apart from `alias` and, unless asked, what is private."""
    entries = rules.table.lookup(keys.item(module[0], module[1], name))
    if not entries:
        return None
    if len(entries) > 1:
        written = tuple([entry for entry in entries if not entry.flags & keys.GENERATES])
        entries = conditions.active_first(rules, written or entries)
    found: list[Entry] = []
    for entry in entries:
        if entry is alias or not (private or entry.flags & keys.PUBLIC):
            continue
        meaning = (
            imported(rules, entry, kinds, reach) if entry.kind == "alias" else _defined(rules, module, entry, kinds)
        )
        if isinstance(meaning, tuple):
            found.extend(meaning)
        elif meaning and not found and not _yields_to_item(rules, entry, kinds):
            return meaning
    return tuple(dict.fromkeys(found)) or None


def _defined(rules: Rules, module: crates.Module, entry: Entry, kinds: frozenset[str]) -> Found:
    if entry.kind not in kinds or (kinds is VALUES and entry.flags & keys.BRACED):
        return None
    if entry.flags & keys.GENERATES:
        macro = macros.find(rules, module, entry.names[0])
        return (entry,) if macro is not None and macro.flags & keys.GENERATES else None
    if entry.kind == "mod":
        file = crates.module_file(rules, entry)
        return None if file is None else (file,)
    return _extern_crate(rules, entry) if entry.kind == "crate" else (entry,)


def _yields_to_item(rules: Rules, alias: Entry, kinds: frozenset[str]) -> bool:
    """An outside import is of unknown kind, so a definition of the same name wins: `use std::env; fn env()`."""
    if alias.kind != "alias" or (alias.condition and not conditions.unmet(rules, alias)):
        return False
    return any(entry.kind in kinds and entry.id for entry in rules.table.lookup(alias.key))


def _resolve(
    rules: Rules, module: crates.Module, path: str, kinds: frozenset[str], alias: Entry | None, reach: int
) -> Found:
    """`alias` is the `use` that holds the path, and must not find itself. `reach` is as `ALL_GLOBS`."""
    rest = path.split("::")
    first = rest.pop(0)
    if not first and rest:
        first = rest.pop(0)
        found = _crate(rules, module[0], first) or _in_root(rules, module[0], first, TYPES if rest else kinds, alias)
    elif first in ("crate", "self", "super"):
        starts = (
            [module]
            if first == "self"
            else crates.roots_of(rules, module[0])
            if first == "crate"
            else crates.parents(rules, [module])
        )
        while rest and rest[0] == "super":
            starts = crates.parents(rules, starts)
            rest.pop(0)
        found = (
            tuple([entry for start in starts for entry in _module_entry(rules, start)])
            if rest or kinds is TYPES
            else None
        )
    else:
        found = _first_name(rules, module, first, TYPES if rest else kinds, alias, reach)
    for position, name in enumerate(rest):
        if isinstance(found, str):
            return rest[-1]
        if not found or found[0].kind not in HAS_ITEMS:
            return None
        found = _member_of_any(rules, found, name, kinds if position == len(rest) - 1 else TYPES, alias, reach)
    return found


def _member_of_any(
    rules: Rules, holders: tuple[Entry, ...], name: str, kinds: frozenset[str], alias: Entry | None, reach: int
) -> Found:
    found: Found = None
    for holder in holders:
        is_own = alias is not None and holder.path == alias.path and holder.members == alias.origin
        module = holder.path, holder.members
        inner = rules.table.remember(_member, rules, module, name, kinds, alias if is_own else None, reach)
        if isinstance(found, tuple) and isinstance(inner, tuple):
            found = tuple(dict.fromkeys(found + inner))
        else:
            found = found or inner
    return found


def _first_name(
    rules: Rules, module: crates.Module, name: str, kinds: frozenset[str], alias: Entry | None, reach: int
) -> Found:
    path = module[0]
    package = None if alias is None else packages.package_of(rules, path)
    if (
        package is not None
        and package.manifest.is_2015_edition
        and (found := _in_root(rules, path, name, kinds, alias))
    ):
        return found
    scopes = _scopes(rules, module)
    for scope in scopes:
        if found := _member(rules, scope, name, kinds, alias, reach if alias is None else 0):
            return found
    if kinds is TYPES and (found := _crate(rules, path, name)):
        return found
    if alias is not None and reach:  # Tried last, since the glob's own path would come back here.
        for scope in scopes:
            if found := _member(rules, scope, name, kinds, alias, reach):
                return found
    return name if name in standard.PRELUDE else None


def _scopes(rules: Rules, module: crates.Module) -> list[crates.Module]:
    path, scope = module
    found = [module]
    while scope.endswith("/"):
        scope = crates.outer_scope(scope)
        found.append((path, scope))
    enclosing = crates.enclosing_module(rules, module)
    if enclosing != found[-1]:
        found.append(enclosing)
    return found


def _in_root(rules: Rules, path: str, name: str, kinds: frozenset[str], alias: Entry | None) -> Found:
    return _member(rules, (crates.root_of(rules, path), ""), name, kinds, alias, 0)


def _crate(rules: Rules, path: str, name: str) -> Found:
    for entry in rules.table.lookup(keys.item(crates.root_of(rules, path), "", name)):
        if entry.kind == "crate":
            return _extern_crate(rules, entry)
    found = packages.dependency(rules, path, name)
    return (found,) if isinstance(found, Entry) else found


def _extern_crate(rules: Rules, entry: Entry) -> Found:
    name = str(entry.type)
    found = crates.file_entry(rules, entry.path) if name == "self" else packages.dependency(rules, entry.path, name)
    return (found,) if isinstance(found, Entry) else name


def _module_entry(rules: Rules, inner: crates.Module) -> tuple[Entry, ...]:
    path, scope = crates.enclosing_module(rules, inner)
    if not scope:
        return rules.table.lookup(keys.file(path))
    named = rules.table.lookup(keys.item(path, "", scope.removesuffix("::")))
    return tuple([entry for entry in named if entry.kind == "module"][:1])


def _member(
    rules: Rules, module: crates.Module, name: str, kinds: frozenset[str], alias: Entry | None, reach: int
) -> Found:
    found = declared_in(rules, module, name, kinds, alias, True, reach)
    return found if found or not reach else globs.brought(rules, module, name, kinds, reach)


def _is_in_scope(rules: Rules, module: crates.Module, trait: Entry | str) -> bool:
    name = name_of(trait)
    for scope in _scopes(rules, module):
        for reached, private in globs.reachable(rules, scope, True, ALL_GLOBS, name):
            if _includes(declared_in(rules, reached, name, TYPES, None, private, ALL_GLOBS), trait):
                return True
        for reached, private in globs.reachable(rules, scope, True, ALL_GLOBS, keys.RENAMED_IMPORT):
            for alias in rules.table.lookup(keys.item(reached[0], reached[1], keys.RENAMED_IMPORT)):
                if (private or alias.flags & keys.PUBLIC) and _includes(imported(rules, alias, TYPES), trait):
                    return True
    return False


def _includes(found: Found, trait: Entry | str) -> bool:
    return trait in found if isinstance(found, tuple) else found == trait
