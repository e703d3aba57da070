"""Finds the function that `value.name` or `Type::name` means, in the order in which the compiler tries them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from bearings.facts.entries import Entry
from bearings.languages.rust import keys
from bearings.languages.rust.link import candidates, projections, standard, traits
from bearings.languages.rust.link.generics import (
    argument,
    is_a,
    is_opaque,
    matches,
    mentions_project,
    referent,
    seen_as,
)
from bearings.semantics.instances import outside_name, project_type
from bearings.semantics.values import Instance, Outside, Value

if TYPE_CHECKING:
    from bearings.languages.rust.link.rules import Rules

NEEDS_PLACE: Final = Outside("the traits in scope decide")
NO_TRAIT: Final = Outside("no trait in scope has the name")
RECEIVER_TYPES: Final = frozenset({"&", "Pin", "Box", "Rc", "Arc"})
NOT_PASSED_ON: Final = frozenset({"into", "try_into", "to_owned", "fmt", "hash", "eq", "ne", "cmp"})


def method(rules: Rules, receiver: Value, name: str, place: candidates.Place) -> Value:
    """A `Functions` whose owner is `as<Self, Trait>`, an `Outside` whose receiver is that, or None."""
    if receiver is None:
        return None
    found = rules.table.remember(_probe, rules, receiver, name, None)
    return rules.table.remember(_probe, rules, receiver, name, place) if found is NEEDS_PLACE else found


def associated(rules: Rules, type_: Value, name: str, place: candidates.Place | None, trait: Value) -> Value:
    """The same for a path. Its `Functions` has no receiver."""
    options = candidates.of(rules, type_, name)
    if isinstance(trait, Instance):
        options = [found for found in options if found.trait is not None and matches(found.trait, trait, {})]
    elif place is not None and options and options[-1].trait is not None:
        options = candidates.visible(rules, options, place)
    if options and options[0].trait is None:
        return candidates.chosen(rules, options, None)
    if own := _standard(rules, type_, f"::{name}"):
        return own
    if options:
        return candidates.chosen(rules, options, None)
    if place is not None and trait is None and not is_opaque(type_) and rules.table.lookup(keys.trait_member(name)):
        declared = _declared_only(rules, type_, name, None, place)
        if declared is not NO_TRAIT:
            return declared
    is_common = f"::{name}" in standard.COMMON_MEMBERS
    if is_common or trait is not None or traits.is_outside(rules, type_) or _standard(rules, type_, name):
        return Outside(f"::{name}", seen_as(type_, standard.ALL_TYPES))
    return None


def _probe(rules: Rules, receiver: Value, name: str, place: candidates.Place | None) -> Value:
    """Without a place, gives NEEDS_PLACE where the traits in scope matter. That keeps most results shared."""
    step = projections.concrete(rules, receiver)
    last: Value = None
    for _ in range(projections.MAX_DEREFS):
        if step is None:
            break
        for options in _tiers(rules, step, name):
            if options and (found := _pick(rules, options, receiver, name, place)):
                return found
        inner = projections.concrete(rules, argument(step)) if is_a(step, "&") else step
        if listed := _standard(rules, inner, name):
            return listed
        if name in standard.COMMON_MEMBERS and not _passes_on(rules, inner, name):
            return Outside(name, seen_as(inner, standard.ALL_TYPES))
        last, step = step, projections.dereferenced(rules, step)
        if step is None and isinstance(last, Instance) and last.type == "[]" and last.marks:
            step = Instance("[]", last.arguments)
    return _unlisted(rules, last, name, receiver, place)


def _pick(
    rules: Rules, options: list[candidates.Candidate], receiver: Value, name: str, place: candidates.Place | None
) -> Value:
    first = options[0]
    if first.trait is not None and not first.is_bound:
        if hiding := _hiding(rules, first, name):
            return hiding
        if place is None:
            return NEEDS_PLACE
        options = candidates.visible(rules, options, place)
    return candidates.chosen(rules, options, receiver) if options else None


def _hiding(rules: Rules, candidate: candidates.Candidate, name: str) -> Value:
    """The inherent method of an outside type that comes before a trait's."""
    type_ = candidate.self_type
    row = standard.row_of(type_)
    if row is not None and name in row.members:
        return Outside(name, seen_as(type_, type_))
    forwards = candidate.flags & keys.FORWARDS and traits.is_outside(rules, type_) and not is_a(type_, "&")
    return Outside(name) if forwards else None


def _tiers(rules: Rules, step: Value, name: str) -> list[list[candidates.Candidate]]:
    """The methods that take this type as it is, then those that take a reference to it."""
    exact = _taking(rules, step, name, keys.BY_VALUE)
    borrowing = _taking(rules, step, name, keys.BY_REFERENCE | keys.BOXED)
    pointer = outside_name(step)
    if pointer in RECEIVER_TYPES and isinstance(step, Instance) and step.arguments:
        inner = projections.concrete(rules, argument(step))
        if pointer == "Pin":
            inner = projections.dereferenced(rules, inner)
        through = _taking(rules, inner, name, keys.BY_REFERENCE if pointer == "&" else keys.BOXED)
        if pointer == "&" and not through and not exact and _standard(rules, inner, name):
            return []
        if pointer == "&" and borrowing and not step.marks:  # `impl Read for &File` beside `impl Read for File`.
            through = [found for found in through if not found.flags & keys.MUTATES]
        exact = through or exact
    if not exact and not borrowing and pointer != "&":
        borrowing = _taking(rules, Instance("&", (step,)), name, keys.BY_VALUE)
    return [exact, borrowing]


def _taking(rules: Rules, type_: Value, name: str, receivers: int) -> list[candidates.Candidate]:
    return [found for found in candidates.of(rules, type_, name) if found.flags & receivers]


def _passes_on(rules: Rules, type_: Value, name: str) -> bool:
    """Whether a method that any type may have is to be looked for behind this one."""
    if is_a(type_, "&") or type_ is None:
        return True
    if projections.dereferenced(rules, type_) is None:
        return False
    if project_type(type_) is not None:
        return name != "clone" or not traits.implements(rules, type_, "Clone")
    return name not in NOT_PASSED_ON and not is_a(type_, "Vec")


def _standard(rules: Rules, type_: Value, name: str) -> Outside | None:
    """A member that the stubs list."""
    row = standard.row_of(type_)
    if row is not None:
        if name in row.members:
            return Outside(name, seen_as(type_, type_))
        for trait in row.traits:
            if name in standard.ROWS[trait].members:
                return Outside(name, seen_as(type_, Instance(trait)))
    for trait in standard.TRAITS_WITH.get(name, []):
        if holder := traits.outside_trait(rules, type_, trait):
            return Outside(name, seen_as(type_, holder))
    return None


def _declared_only(rules: Rules, type_: Value, name: str, receiver: Value, place: candidates.Place) -> Value:
    """The one trait in scope that can supply a method, where the impl or what it needs may come from a macro."""
    found: list[candidates.Candidate] = []
    for entry in rules.table.lookup(keys.trait_member(name)):
        holder = traits.holder_of(rules, entry)
        if holder is not None and holder.trait is not None and (receiver is None or entry.flags & keys.HAS_SELF):
            found += candidates.visible(rules, [candidates.Candidate(entry, type_, Instance(holder.trait.type))], place)
    if not found:
        return NO_TRAIT
    trait = found[0].trait
    if len(found) > 1 or trait is None or not _may_implement_unseen(rules, type_, trait.type):
        return None
    return None if _may_be_inherent(rules, type_, name) else candidates.chosen(rules, found, receiver)


def _may_implement_unseen(rules: Rules, type_: Value, trait: Entry | str) -> bool:
    if traits.has_hidden_impls(rules, trait):
        return True
    if traits.is_outside(rules, type_):
        for impl in traits.impls_and_blankets(rules, trait, type_):
            if any(isinstance(bound.type, Entry) for _, bound in impl.predicates):
                return True
    return False


def _may_be_inherent(rules: Rules, type_: Value, name: str) -> bool:
    """Whether an outside type may have a method of its own by this name, as any of another crate may."""
    own = outside_name(type_)
    if not own:
        return False
    is_known = own == "()" or standard.row_of(type_) is not None or bool(rules.table.lookup(keys.expansions(own)))
    return name in standard.METHOD_NAMES or not is_known


def _unlisted(rules: Rules, last: Value, name: str, receiver: Value, place: candidates.Place | None) -> Value:
    """A method that was not found. `last` is the type at which dereferencing ended."""
    if referent(last) is None:
        return None
    if rules.table.lookup(keys.trait_member(name)) and not is_opaque(last):
        if place is None:
            return NEEDS_PLACE
        found = _declared_only(rules, projections.concrete(rules, referent(receiver)), name, receiver, place)
        if found is not NO_TRAIT:
            return found
    if not traits.is_outside(rules, last) or not isinstance(last, Instance):
        return None
    row = standard.row_of(last)
    may_dereference = last.type not in ("()", "dyn") if row is None else "Target" in row.members
    return None if may_dereference and any(mentions_project(part) for part in last.arguments) else Outside(name)
