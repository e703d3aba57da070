"""The tree of modules: which file declares which, up to the root of each crate."""

from __future__ import annotations

import posixpath
from typing import TYPE_CHECKING, Final

from bearings.facts.entries import Entry
from bearings.languages.rust import keys
from bearings.languages.rust.link import packages

if TYPE_CHECKING:
    from bearings.languages.rust.link.rules import Rules

MAX_DECLARATIONS: Final = 16  # Of one file. A module that a hundred tests share seldom names what they define.

Module = tuple[str, str]
"""A file, and a scope in it."""


def file_entry(rules: Rules, path: str) -> Entry | None:
    found = rules.table.lookup(keys.file(rules.table.join("", path)))
    return found[0] if found else None


def module_file(rules: Rules, declared: Entry) -> Entry | None:
    """The file that one of the places for a `mod name;` holds."""
    if declared.flags & keys.BESIDE and not _owns_folder(rules, declared.path):
        return None
    return file_entry(rules, str(declared.type))


def declaration(rules: Rules, path: str) -> Entry | None:
    """What makes a file part of another: a `mod`, or an `include!`."""
    return rules.table.remember(_declaration, rules, path)


def parent(rules: Rules, module: Module) -> Module | None:
    path, scope = enclosing_module(rules, module)
    if scope:
        return enclosing_module(rules, (path, outer_scope(scope)))
    declared = declaration(rules, path)
    if declared is not None:
        return enclosing_module(rules, (declared.path, declared.origin))
    return rules.table.remember(_conventional_parent, rules, path)


def parents(rules: Rules, modules: list[Module]) -> list[Module]:
    """A file that several crates declare has a parent in each."""
    found: dict[Module, None] = {}
    for module in modules:
        first = parent(rules, module)
        if first is not None:
            found[first] = None
        path, scope = enclosing_module(rules, module)
        for declared in () if scope else rules.table.lookup(keys.declared(path))[:MAX_DECLARATIONS]:
            if _declares(rules, declared, path):
                found[enclosing_module(rules, (declared.path, declared.origin))] = None
    return list(found)[:MAX_DECLARATIONS]


def roots_of(rules: Rules, path: str) -> list[Module]:
    return rules.table.remember(_roots_of, rules, path) or []


def enclosing_module(rules: Rules, module: Module) -> Module:
    """What `self` means in a scope."""
    path, scope = module
    while scope.endswith("/"):
        scope = outer_scope(scope)
    declared = None if scope else declaration(rules, path)
    if declared is not None and declared.kind == "include":
        including = rules.table.remember(enclosing_module, rules, (declared.path, declared.origin))
        if including is not None:
            return including
    return path, scope


def ancestry(rules: Rules, module: Module) -> list[Module]:
    """A module and those around it, out to the crate's root."""
    return rules.table.remember(_ancestry, rules, module) or [module]


def root_of(rules: Rules, path: str) -> str:
    return ancestry(rules, (path, ""))[-1][0]


def outer_scope(scope: str) -> str:
    inner = scope[:-2] if scope.endswith("::") else scope[:-1]
    return inner[: max(inner.rfind("/"), inner.rfind(":")) + 1]


def _owns_folder(rules: Rules, path: str) -> bool:
    """Whether a file's modules lie beside it, as a crate root's do, rather than in a folder of its name."""
    return all(entry.flags & (keys.EXPLICIT_PATH | keys.BESIDE) for entry in rules.table.lookup(keys.declared(path)))


def _declaration(rules: Rules, path: str) -> Entry | None:
    for entry in rules.table.lookup(keys.declared(path)):
        if _declares(rules, entry, path):
            return entry
    return None


def _declares(rules: Rules, entry: Entry, path: str) -> bool:
    return entry.path != path and (not entry.flags & keys.BESIDE or _owns_folder(rules, entry.path))


def _roots_of(rules: Rules, path: str) -> list[Module]:
    found = {(root_of(rules, path), ""): None}
    for other in parents(rules, ancestry(rules, (path, ""))):
        found[root_of(rules, other[0]), ""] = None
    return list(found)


def _conventional_parent(rules: Rules, path: str) -> Module | None:
    """For a file that nothing visible declares: a macro may, or the `mod` line is yet to be written."""
    folder, name = posixpath.split(path)
    if name in ("lib.rs", "main.rs") or packages.is_target(rules, path):
        return None
    for above in packages.folders_upward(posixpath.dirname(folder) if name == "mod.rs" else folder):
        owners = [f"{above}.rs"] + [posixpath.join(above, file) for file in ("mod.rs", "lib.rs", "main.rs")]
        for owner in owners:
            if owner != path and rules.table.lookup(keys.file(owner)):
                return owner, ""
        if rules.table.lookup(keys.manifest(above)):
            break
    return None


def _ancestry(rules: Rules, module: Module) -> list[Module]:
    found: dict[Module, None] = {}
    current: Module | None = enclosing_module(rules, module)
    while current is not None and current not in found:
        found[current] = None
        current = parent(rules, current)
    return list(found)
