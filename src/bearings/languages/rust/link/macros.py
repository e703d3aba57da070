"""Finds the `macro_rules!` that a path names."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bearings.facts.entries import Entry
from bearings.languages.rust import keys
from bearings.languages.rust.link import conditions, crates, names, packages

if TYPE_CHECKING:
    from bearings.languages.rust.link.rules import Rules


def find(rules: Rules, module: crates.Module, path: str) -> Entry | None:
    """A macro is in scope after its definition, and further with `macro_use`; the nearest one is taken."""
    return rules.table.remember(_find, rules, module, path)


def _find(rules: Rules, module: crates.Module, path: str) -> Entry | None:
    prefix, _, name = path.rpartition("::")
    namesakes = conditions.active_first(rules, rules.table.lookup(keys.macro(name)))
    file, scope = module
    if not prefix:
        local = [entry for entry in namesakes if entry.path == file and scope.startswith(entry.origin)]
        if local:
            return max(local, key=lambda entry: len(entry.origin))
        if imported := _imported_path(rules, module, name):
            return find(rules, module, imported)
        namesakes = tuple([entry for entry in namesakes if _is_seen(rules, entry, module)])
    if not namesakes:
        return None
    holder = names.resolve(rules, module, prefix, names.TYPES) if prefix else None
    if isinstance(holder, str):
        return None
    return _nearest(rules, holder[0].path if holder else file, namesakes)


def _is_seen(rules: Rules, macro: Entry, module: crates.Module) -> bool:
    """Whether its bare name may reach a module outside the block that defines it."""
    if macro.flags & (keys.PUBLIC | keys.MACRO_USE) or (macro.path, macro.origin) in crates.ancestry(rules, module):
        return True
    declared = None if macro.origin else crates.declaration(rules, macro.path)
    if not macro.origin and (declared is None or declared.kind == "include" or declared.flags & keys.MACRO_USE):
        return True
    return bool(rules.table.lookup(keys.exporters(macro.key.removesuffix("!"))))  # A glob may bring it.


def _imported_path(rules: Rules, module: crates.Module, name: str) -> str:
    file, scope = crates.enclosing_module(rules, module)
    for alias in rules.table.lookup(keys.item(file, scope, name)):
        path = str(alias.type) if alias.kind == "alias" else ""
        if "::" in path and not path.startswith("self::"):
            return path
    return ""


def _nearest(rules: Rules, file: str, namesakes: tuple[Entry, ...]) -> Entry | None:
    around = [outer for outer, _ in crates.ancestry(rules, (file, ""))]
    own = [entry for entry in namesakes if crates.root_of(rules, entry.path) == around[-1]]
    if own:
        return min(own, key=lambda entry: around.index(entry.path) if entry.path in around else len(around))
    for entry in namesakes:
        if entry.flags & keys.PUBLIC and packages.depends_on(rules, file, entry.path):
            return entry
    return None
