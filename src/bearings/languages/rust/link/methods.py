"""Finds the function that `value.name` or `Type::name` means, in the order in which the compiler tries them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from msgspec import Struct

from bearings.languages.old.facts import Entry
from bearings.languages.rust import keys
from bearings.languages.rust.link import standard
from bearings.languages.rust.link.generics import (
    MUTABLE,
    Bindings,
    argument,
    is_a,
    is_opaque,
    matches,
    mentions_project,
    name_of,
    referent,
    substitute,
)
from bearings.languages.rust.link.traits import Traits
from bearings.semantics.values import Functions, Instance, Outside, Value

MAX_DEREFS = 8  # `&Arc<Mutex<Box<..>>>` needs five.

NEEDS_PLACE = Outside("the traits in scope decide")
NO_TRAIT = Outside("no trait in scope has the name")

Place: TypeAlias = tuple[str, str, str]
"""A file, a scope in it, and the enclosing trait or trait impl."""


class Candidate(Struct, frozen=True, gc=False):
    entry: Entry
    self_type: Value
    trait: Instance | None
    """None for an inherent member."""
    is_bound: bool = False
    """Whether the type's own bounds name the trait, which then needs no import."""


class Methods(Traits):
    def method(self, receiver: Value, name: str, place: Place) -> Value:
        """A `Functions` whose owner is `as<Self, Trait>`, an `Outside` whose receiver is that, or None."""
        if receiver is None:
            return None
        found = self.remember(self._probe, receiver, name, None)
        return self.remember(self._probe, receiver, name, place) if found is NEEDS_PLACE else found

    def associated(self, type_: Value, name: str, place: Place | None, trait: Value = None) -> Value:
        """The same for a path. Its `Functions` has no receiver."""
        candidates = self.candidates(type_, name)
        if isinstance(trait, Instance):
            candidates = [found for found in candidates if found.trait and matches(found.trait, trait, {})]
        elif place is not None:
            candidates = self._visible(candidates, place)
        own = self._standard(type_, f"::{name}")
        if own and not (candidates and candidates[0].trait is None):
            return own
        if candidates:
            return self.chosen(candidates, None)
        if place is not None and trait is None and not is_opaque(type_) and self.lookup(keys.trait_member(name)):
            found = self._declared_only(type_, name, None, place)
            if found is not NO_TRAIT:
                return found
        common = standard.member_of(standard.ROWS[standard.ALL_TYPES], f"::{name}")
        if common or trait is not None or self._is_outside(type_) or self._standard(type_, name):
            return Outside(f"::{name}", Instance("as", (type_, Instance(standard.ALL_TYPES))))
        return None

    def candidates(self, type_: Value, name: str) -> Sequence[Candidate]:
        """The project's members of that name that a type has, inherent ones first."""
        return self.remember(self._candidates, type_, name) or ()

    def _candidates(self, type_: Value, name: str) -> Sequence[Candidate]:
        declared = self.lookup(keys.trait_member(name))
        found = self._defined(type_, name, self.type_names(type_))
        if not found and isinstance(type_, Instance) and isinstance(type_.type, Entry):
            macros = dict.fromkeys(
                keys.macro(entry.members) for entry in self.lookup(keys.expansions(name_of(type_.type)))
            )
            found = self._defined(type_, name, list(macros))
        if declared:
            holders = {
                holder.trait.type: entry for entry in declared if (holder := self.holder_of(entry)) and holder.trait
            }
            bounds = [bound for bound in self.bounds(type_) if bound.type in holders]
            found = [
                *[candidate for candidate in found if candidate.trait is None],
                *[Candidate(holders[bound.type], type_, bound, True) for bound in bounds],
                *[candidate for candidate in found if candidate.trait is not None],
                *self._defined(type_, name, (keys.ANY_TYPE,)),
            ]
            found += self._provided(type_, holders, {candidate.trait.type for candidate in found if candidate.trait})
        return [candidate for candidate in found if candidate.entry.kind != "type"]

    def _defined(self, type_: Value, name: str, type_names: Sequence[str]) -> list[Candidate]:
        found: list[tuple[bool | None, Candidate]] = []
        for type_name in type_names:
            for entry in self.lookup(keys.member(type_name, name)):
                impl = self.holder_of(entry)
                if impl is None or impl.type is None or not matches(impl.type, type_, {}):
                    continue
                if type_name == keys.ANY_TYPE and (impl.trait is None or referent(type_) is None):
                    continue
                bindings: Bindings = {}
                verdict = self.applies(impl, type_, bindings)
                # An impl that a macro writes is invisible, so an unmet bound rules out only what it must.
                if verdict is not False or not (type_name == keys.ANY_TYPE or self._is_outside(type_)):
                    trait = substitute(impl.trait, bindings)
                    found.append((verdict, Candidate(entry, type_, trait if isinstance(trait, Instance) else None)))
        possible = [candidate for verdict, candidate in found if verdict is not False]
        return sorted(possible or [candidate for _, candidate in found], key=lambda found: found.trait is not None)

    def _provided(self, type_: Value, holders: dict[Entry | str, Entry], taken: set[Entry | str]) -> list[Candidate]:
        """The default methods of the traits that a type has and does not override."""
        found: list[Candidate] = []
        for trait, entry in holders.items():
            if trait not in taken and referent(type_) is not None and self.implements(type_, trait) is not False:
                found.append(Candidate(entry, type_, self.as_implemented(type_, trait)))
        return found

    def as_implemented(self, type_: Value, trait: Entry | str) -> Instance:
        impls = [impl for impl in self.impls(trait, self.type_names(type_)) if matches(impl.type, type_, {})]
        bindings: Bindings = {}
        is_certain = len(impls) == 1 and matches(impls[0].type, type_, bindings)
        if is_certain and isinstance(found := substitute(impls[0].trait, bindings), Instance):
            return found
        return Instance(trait)

    def _probe(self, receiver: Value, name: str, place: Place | None) -> Value:
        """Without a place, gives NEEDS_PLACE where the traits in scope matter. That keeps most results shared."""
        step, last = self.concrete(receiver), None
        for _ in range(MAX_DEREFS):
            if step is None:
                break
            for candidates in self._tiers(step, name):
                if not candidates:
                    continue
                first = candidates[0]
                if first.trait is not None and not first.is_bound:
                    if hiding := self._hiding(first, name):
                        return hiding
                    if place is None:
                        return NEEDS_PLACE
                    candidates = self._visible(candidates, place)
                if candidates:
                    return self.chosen(candidates, receiver)
            inner = self.concrete(argument(step)) if is_a(step, "&") else step
            if found := self._standard(inner, name):
                return found
            if name in standard.ROWS[standard.ALL_TYPES].members and not self._passes_on(inner, name):
                return Outside(name, Instance("as", (inner, Instance(standard.ALL_TYPES))))
            last, step = step, self.dereferenced(step)
            if step is None and is_a(last, "[]") and isinstance(last, Instance) and last.marks:
                step = Instance("[]", last.arguments)
        return self._unlisted(last, name, receiver, place)

    def _hiding(self, candidate: Candidate, name: str) -> Value:
        """The inherent method of an outside type that comes before a trait's."""
        type_ = candidate.self_type
        forwards = candidate.entry.flags & keys.FORWARDS and self._is_outside(type_) and not is_a(type_, "&")
        return self._standard(type_, name, inherent_only=True) or (Outside(name) if forwards else None)

    def _tiers(self, step: Value, name: str) -> list[list[Candidate]]:
        """The methods that take this type as it is, then those that take a reference to it."""
        own = [found for found in self.candidates(step, name) if found.entry.flags & keys.HAS_SELF]
        exact = [found for found in own if found.entry.flags & keys.BY_VALUE]
        if isinstance(step, Instance) and step.type in ("&", "Pin", "Box", "Rc", "Arc") and step.arguments:
            wanted = keys.BY_REFERENCE if step.type == "&" else keys.BOXED
            inner = self.concrete(argument(step))
            inner = self.dereferenced(inner) if step.type == "Pin" else inner
            through = [found for found in self.candidates(inner, name) if found.entry.flags & wanted]
            if step.type == "&" and not through and self._standard(inner, name) and not exact:
                return []
            exact = through or exact
        borrowing = [found for found in own if not found.entry.flags & keys.BY_VALUE]
        if not exact and not borrowing and not is_a(step, "&"):
            by_reference = self.candidates(Instance("&", (step,)), name)
            borrowing = [found for found in by_reference if found.entry.flags & keys.BY_VALUE]
        return [exact, borrowing]

    def _passes_on(self, type_: Value, name: str) -> bool:
        """Whether a method that any type may have is to be looked for behind this one."""
        if is_a(type_, "&") or type_ is None:
            return True
        if self.dereferenced(type_) is None:
            return False
        if isinstance(type_, Instance) and isinstance(type_.type, Entry):
            return name != "clone" or not self.implements(type_, "Clone")
        return name not in ("into", "try_into", "to_owned", "fmt", "hash", "eq", "ne", "cmp") and not is_a(type_, "Vec")

    def _visible(self, candidates: Sequence[Candidate], place: Place) -> list[Candidate]:
        path, scope, owner = place
        around = self.header(path, owner)
        own_traits = [around.trait.type] if around and around.trait else []
        if around and around.entry.kind == "trait":
            own_traits += [bound.type for bound in self.bounds(around.type)]

        def is_visible(found: Candidate) -> bool:
            if found.trait is None or found.is_bound or found.trait.type in own_traits:
                return True
            trait = found.trait.type
            return trait in standard.PRELUDE_TRAITS or self.is_in_scope((path, scope), trait, name_of(trait))

        visible = [found for found in candidates if is_visible(found)]
        # An outside glob may bring an outside trait, unless the name is one that a derive could have supplied.
        return visible or [
            found
            for found in candidates
            if found.trait and isinstance(found.trait.type, str) and found.trait.type not in ("Debug", "Display")
        ]

    def chosen(self, candidates: Sequence[Candidate], receiver: Value) -> Functions:
        first = candidates[0]
        rivals = [
            found
            for found in candidates
            if (found.trait is None, found.is_bound) == (first.trait is None, first.is_bound)
        ]
        if len(rivals) > 1 and isinstance(first.self_type, Instance) and first.self_type.type == "&":
            marks = first.self_type.marks & MUTABLE
            rivals = [found for found in rivals if self._impl_marks(found.entry) == marks] or rivals
        entries = tuple(self.active_first(list(dict.fromkeys(found.entry for found in rivals))))
        trait = first.trait if len(rivals) == 1 else None
        return Functions(entries, receiver, Instance("as", (first.self_type, trait)))

    def _impl_marks(self, entry: Entry) -> int:
        impl = self.holder_of(entry)
        return impl.type.marks if impl and isinstance(impl.type, Instance) else 0

    def _standard(self, type_: Value, name: str, *, inherent_only: bool = False) -> Outside | None:
        """A member that the table lists."""
        holders: list[Instance] = []
        if isinstance(type_, Instance) and isinstance(type_.type, str) and (row := standard.row_of(type_)):
            holders = [type_, *map(Instance, () if inherent_only else row.traits)]
        if not inherent_only:
            holders += filter(None, [self.outside_trait(type_, trait) for trait in standard.TRAITS_WITH.get(name, ())])
        for holder in holders:
            row = standard.row_of(holder)
            if row and name in row.members:
                return Outside(name, Instance("as", (type_, holder)))
        return None

    def _is_outside(self, type_: Value) -> bool:
        type_ = referent(type_)
        if is_opaque(type_):
            return not any(isinstance(bound.type, Entry) for bound in self.bounds(type_))
        return isinstance(type_, Instance) and isinstance(type_.type, str)

    def _declared_only(self, type_: Value, name: str, receiver: Value, place: Place) -> Value:
        """The one trait in scope that can supply a method, where the impl or what it needs may come from a macro."""
        found: list[Candidate] = []
        for entry in self.lookup(keys.trait_member(name)):
            holder = self.holder_of(entry)
            if holder and holder.trait and (receiver is None or entry.flags & keys.HAS_SELF):
                found += self._visible([Candidate(entry, type_, Instance(holder.trait.type))], place)
        if len(found) != 1 or (trait := found[0].trait) is None:
            return None if found else NO_TRAIT
        impls = self.impls(trait.type, (*self.type_names(type_), keys.ANY_TYPE))
        is_likely = self.has_hidden_impls(trait.type) or any(
            isinstance(bound.type, Entry) and self._is_outside(type_) for impl in impls for _, bound in impl.predicates
        )
        return self.chosen(found, receiver) if is_likely and not self._may_be_inherent(type_, name) else None

    def _may_be_inherent(self, type_: Value, name: str) -> bool:
        """Whether an outside type may have a method of its own by this name, as any of another crate may."""
        if not isinstance(type_, Instance) or not isinstance(type_.type, str):
            return False
        is_known = type_.type == "()" or standard.row_of(type_) or self.lookup(keys.expansions(type_.type))
        return name in standard.METHOD_NAMES or not is_known

    def _unlisted(self, last: Value, name: str, receiver: Value, place: Place | None) -> Value:
        """A method that was not found. `last` is the type at which dereferencing ended."""
        if referent(last) is None:
            return None
        if self.lookup(keys.trait_member(name)) and not is_opaque(last):
            if place is None:
                return NEEDS_PLACE
            if (found := self._declared_only(self.concrete(referent(receiver)), name, receiver, place)) is not NO_TRAIT:
                return found
        if not self._is_outside(last) or not isinstance(last, Instance):
            return None
        row = standard.row_of(last)
        may_dereference = "Target" in row.members if row else last.type != "()" and last.type != "dyn"
        return None if may_dereference and any(map(mentions_project, last.arguments)) else Outside(name)
