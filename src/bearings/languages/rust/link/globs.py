"""Follows `use path::*` and `include!`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bearings.languages.rust import keys
from bearings.languages.rust.link import conditions, crates, names

if TYPE_CHECKING:
    from bearings.languages.rust.link.rules import Rules


class Glob:
    def __init__(self, module: crates.Module, is_public: bool, sees_private: bool) -> None:
        self.module = module
        self.is_public = is_public
        self.sees_private = sees_private


def brought(rules: Rules, module: crates.Module, name: str, kinds: frozenset[str], reach: int) -> names.Found:
    """What the globs of a scope bring under a name."""
    for glob in rules.table.remember(_globs, rules, module, reach) or []:
        if found := rules.table.remember(_exported, rules, glob.module, name, kinds, glob.sees_private, reach):
            return found
    return None


def reachable(rules: Rules, start: crates.Module, private: bool, reach: int) -> list[tuple[crates.Module, bool]]:
    """The modules whose items a glob of this one brings, each with whether private items come too."""
    return rules.table.remember(_reachable, rules, start, private, reach) or []


def _globs(rules: Rules, module: crates.Module, reach: int) -> list[Glob]:
    found: list[Glob] = []
    for entry in conditions.active_first(rules, rules.table.lookup(keys.item(module[0], module[1], keys.GLOB))):
        if entry.kind == "include":
            found.append(Glob((str(entry.type), ""), True, True))
            continue
        targets = names.imported(rules, entry, names.TYPES, reach - 1)
        for target in targets if isinstance(targets, tuple) else ():
            if target.kind in names.HAS_ITEMS:
                place = target.path, target.members
                found.append(Glob(place, bool(entry.flags & keys.PUBLIC), place in crates.ancestry(rules, module)))
    return found


def _exported(
    rules: Rules, start: crates.Module, name: str, kinds: frozenset[str], private: bool, reach: int
) -> names.Found:
    for module, sees_private in reachable(rules, start, private, reach):
        if found := names.declared_in(rules, module, name, kinds, None, sees_private, reach):
            return found
    return None


def _reachable(rules: Rules, start: crates.Module, private: bool, reach: int) -> list[tuple[crates.Module, bool]]:
    found, seen = [(start, private)], {start}
    for module, sees_private in found:
        for glob in rules.table.remember(_globs, rules, module, reach) or []:
            if (glob.is_public or sees_private) and glob.module not in seen:
                seen.add(glob.module)
                found.append((glob.module, sees_private and glob.sees_private))
    return found
