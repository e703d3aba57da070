"""Which of a function's `cfg` twins a call leads to, given the condition that the call itself is under."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bearings.facts.entries import Entry
from bearings.languages.rust.link import conditions, crates, traits
from bearings.semantics.values import Functions, Value

if TYPE_CHECKING:
    from bearings.languages.rust.link.rules import Rules


def as_called(rules: Rules, callee: Functions, condition: str) -> Functions:
    """If it is certain, its first entry is the one in the default build, and the others are those of other builds."""
    entries = list(callee.entries)
    first = entries[0]
    if first.kind == "method" and callee.certain and conditions.is_conditional(rules, first):
        entries += [twin for twin in rules.table.remember(_of_twin_types, rules, first) or [] if twin not in entries]
    if len(entries) == 1:
        return callee
    build = conditions.build_of(rules, rules.path, condition)
    entries = conditions.possible_in(rules, entries, build)
    best = conditions.most_active(rules, entries, build)
    is_settled = len(entries) == 1 and len(callee.entries) > 1
    is_certain = callee.certain or is_settled
    ordered = best[:1] + [entry for entry in entries if entry is not best[0]]
    return Functions(tuple(ordered), callee.receiver, callee.owner, callee.arguments, is_certain)


def _of_twin_types(rules: Rules, method: Entry) -> list[Entry]:
    """A value has the type of the default build. Its namesake in the same crate may take its place in another."""
    holder, root = traits.holder_of(rules, method), crates.root_of(rules, method.path)
    found: list[Entry] = []
    for other in rules.table.lookup(method.key) if holder is not None and holder.kind == "impl" else ():
        if other.kind != "method" or other is method or crates.root_of(rules, other.path) != root:
            continue
        if conditions.are_exclusive(rules, method, other) and _trait_of(rules, other) == _trait_of(rules, method):
            found.append(other)
    return found


def _trait_of(rules: Rules, method: Entry) -> Value:
    holder = traits.holder_of(rules, method)
    return None if holder is None else holder.trait
