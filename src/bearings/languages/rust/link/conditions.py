"""Evaluates `cfg` conditions, only ever to choose among definitions that exclude each other."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Final

from bearings.facts.entries import Entry
from bearings.languages.rust.link import crates, packages

if TYPE_CHECKING:
    from bearings.languages.rust.link.rules import Rules

# One fixed build, so that a tree gives the same graph on every machine.
ASSUMED: Final = frozenset(
    {
        "test",
        "unix",
        "debug_assertions",
        'target_os="linux"',
        'target_family="unix"',
        'target_env="gnu"',
        'target_arch="x86_64"',
        'target_endian="little"',
        'target_pointer_width="64"',
        'panic="unwind"',
    }
)

_WRAPPER: Final = re.compile(r"\w+!")
_TOKEN: Final = re.compile(r'\w+\(|\w+(?:="[^"]*")?|\)')


def active_first(rules: Rules, entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    if len(entries) < 2:
        return entries
    ranked = sorted([(unmet(rules, entry), position) for position, entry in enumerate(entries)])
    return tuple([entries[position] for _, position in ranked])


def most_active(rules: Rules, entries: Sequence[Entry]) -> list[Entry]:
    """Those that exist in the default build, or else are nearest to it."""
    if len(entries) < 2:
        return list(entries)
    counts = [unmet(rules, entry) for entry in entries]
    fewest = min(counts)
    return [entry for entry, count in zip(entries, counts, strict=True) if count == fewest]


def unmet(rules: Rules, entry: Entry) -> int:
    """How many `cfg`s, of an item and of the modules around it, keep it out of the default build."""
    return rules.table.remember(_unmet, rules, entry.path, entry.condition) or 0


def _unmet(rules: Rules, path: str, condition: str) -> int:
    if not condition:
        declaration = crates.declaration(rules, path)
        return 0 if declaration is None else unmet(rules, declaration)
    package = packages.nearest(rules, posixpath.dirname(path))
    is_met = _holds(_expanded(rules, path, condition), package.manifest.default_features if package else [])
    of_file = rules.table.remember(_unmet, rules, path, "") or 0
    return of_file if is_met else of_file + 1


def _expanded(rules: Rules, path: str, condition: str) -> str:
    """With what each of the crate's macros in it stands for."""
    return _WRAPPER.sub(lambda macro: f"all({_wrapper_condition(rules, path, macro[0])})", condition)


def _wrapper_condition(rules: Rules, path: str, key: str) -> str:
    root = crates.root_of(rules, path)
    for macro in rules.table.lookup(key):
        if crates.root_of(rules, macro.path) == root:
            return str(macro.type or "")
    return ""


def _holds(condition: str, features: list[str]) -> bool:
    """Whether a condition, written without spaces, holds in a test build with these features."""
    groups: list[tuple[str, list[bool]]] = [("all(", [])]
    for token in _TOKEN.findall(condition):
        if token.endswith("("):
            groups.append((token, []))
        elif token != ")":
            is_enabled = token.startswith('feature="') and token[9:-1] in features
            groups[-1][1].append(is_enabled or token in ASSUMED or token.startswith("target_has_atomic"))
        elif len(groups) > 1:
            operator, results = groups.pop()
            groups[-1][1].append(all(results) if operator == "all(" else any(results) != (operator == "not("))
    return all(groups[0][1])
