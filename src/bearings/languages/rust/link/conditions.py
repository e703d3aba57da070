"""Under which `cfg` conditions entries exist, only ever to choose among definitions that exclude each other."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Final

from bearings.facts.entries import Entry
from bearings.languages.rust import keys
from bearings.languages.rust.link import cfg, crates, packages

if TYPE_CHECKING:
    from bearings.languages.rust.link.rules import Rules

_WRAPPER: Final = re.compile(r"\w+!")
_ANY_BUILD: Final = cfg.Build([], {})


def active_first(rules: Rules, entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    if len(entries) < 2:
        return entries
    ranked = sorted([(unmet(rules, entry), position) for position, entry in enumerate(entries)])
    return tuple([entries[position] for _, position in ranked])


def most_active(rules: Rules, entries: Sequence[Entry], build: cfg.Build = _ANY_BUILD) -> list[Entry]:
    """Those that exist in the default build, or else are nearest to it. `build` has what that must enable besides."""
    if len(entries) < 2:
        return list(entries)
    counts = [unmet(rules, entry, build) for entry in entries]
    fewest = min(counts)
    return [entry for entry, count in zip(entries, counts, strict=True) if count == fewest]


def unmet(rules: Rules, entry: Entry, build: cfg.Build = _ANY_BUILD) -> int:
    """How many `cfg`s, of an item and of the modules around it, keep it out of the default build."""
    return rules.table.remember(_unmet, rules, entry.path, entry.condition, build) or 0


def build_of(rules: Rules, path: str, condition: str) -> cfg.Build:
    """The builds that hold the code under a condition in a file."""
    return rules.table.remember(_build_of, rules, path, condition) or _ANY_BUILD


def is_conditional(rules: Rules, entry: Entry) -> bool:
    return bool(build_of(rules, entry.path, entry.condition).conditions)


def are_exclusive(rules: Rules, first: Entry, second: Entry) -> bool:
    return build_of(rules, first.path, first.condition).excludes(build_of(rules, second.path, second.condition))


def possible_in(rules: Rules, entries: Sequence[Entry], build: cfg.Build) -> list[Entry]:
    """Those that can be built together with some code. All, if none can."""
    return [entry for entry in entries if not build.excludes(build_of(rules, entry.path, entry.condition))] or list(
        entries
    )


def _unmet(rules: Rules, path: str, condition: str, build: cfg.Build) -> int:
    conditions = build_of(rules, path, condition).conditions
    package = packages.nearest(rules, posixpath.dirname(path)) if conditions else None
    features = [] if package is None else package.manifest.default_features
    return len([each for each in conditions if not build.holds(each, features)])


def _build_of(rules: Rules, path: str, condition: str) -> cfg.Build:
    if condition:
        return _narrowed(rules, build_of(rules, path, ""), path, condition)
    declaration, files = crates.declaration(rules, path), rules.table.lookup(keys.file(path))
    outer = _ANY_BUILD if declaration is None else build_of(rules, declaration.path, declaration.condition)
    return _narrowed(rules, outer, path, files[0].condition) if files and files[0].condition else outer


def _narrowed(rules: Rules, outer: cfg.Build, path: str, condition: str) -> cfg.Build:
    expanded = _WRAPPER.sub(lambda macro: f"all({_wrapper_condition(rules, path, macro[0])})", condition)
    package = packages.nearest(rules, posixpath.dirname(path))
    return cfg.Build([*outer.conditions, cfg.parse(expanded)], {} if package is None else package.manifest.features)


def _wrapper_condition(rules: Rules, path: str, key: str) -> str:
    root = crates.root_of(rules, path)
    for macro in rules.table.lookup(key):
        if crates.root_of(rules, macro.path) == root:
            return str(macro.type or "")
    return ""
