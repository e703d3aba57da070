"""Which impls apply to a type, which bounds a type parameter has, and what associated types stand for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec import Struct

from bearings.languages.old.expressions import Op
from bearings.languages.old.facts import Entry
from bearings.languages.rust import keys
from bearings.languages.rust.link import standard
from bearings.languages.rust.link.generics import (
    Bindings,
    argument,
    associated_bindings,
    borrowed,
    has_variables,
    is_a,
    is_opaque,
    is_projection,
    limited,
    matches,
    name_of,
    referent,
    spelling,
    substitute,
)
from bearings.languages.rust.link.names import Names
from bearings.semantics.values import Instance, Static, Value, Variable

MAX_PROOF_DEPTH = 4  # Impls that need impls that need impls: beyond this, the bound is taken as possibly met.
MAX_BOUNDS = 64  # With all supertraits; numeric traits reach about 40.
IMPLIED_TRAITS = {
    "DoubleEndedIterator": "Iterator",
    "ExactSizeIterator": "Iterator",
    "FusedIterator": "Iterator",
    "Iterator": "IntoIterator",
    "DerefMut": "Deref",
    "BufRead": "Read",
    "Copy": "Clone",
}


class Header(Struct, eq=False, gc=False):
    """An impl, trait or generic function, evaluated."""

    entry: Entry
    type: Value
    trait: Instance | None
    predicates: tuple[tuple[Value, Instance], ...]
    """With those of the items around it."""


class Traits(Names):
    def header(self, path: str, owner: str) -> Header | None:
        found = self.lookup(keys.owner(path, owner)) if owner else ()
        return self.remember(self._header, found[0]) if found else None

    def holder_of(self, member: Entry) -> Header | None:
        """The impl or trait around a function, constant or type."""
        header = self.header(member.path, member.members)
        return self.header(member.path, header.entry.members) if header and header.entry.kind == "generics" else header

    def type_names(self, type_: Value) -> Sequence[str]:
        """The names under which the impls for a type may be published."""
        type_ = referent(type_)
        if not isinstance(type_, Instance) or is_projection(type_):
            return ()
        if type_.type == "dyn":
            return self.type_names(argument(type_))
        return self.remember(self._type_names, type_.type) or ()

    def bounds(self, value: Value) -> tuple[Instance, ...]:
        """The traits that an opaque type is known to have, supertraits included."""
        if is_opaque(value):
            return self.remember(self._bounds, value) or ()
        return ()

    def applies(self, impl: Header, type_: Value, bindings: Bindings, depth: int = 0) -> bool | None:
        """Whether an impl is for a type: None if only its bounds are in doubt. Learns the impl's type arguments."""
        if not matches(impl.type, type_, bindings):
            return False
        verdict: bool | None = True
        for subject, bound in impl.predicates:
            actual = self.concrete(substitute(subject, bindings))
            met = self.implements(actual, bound.type, depth + 1)
            if met is False:
                return False
            verdict = verdict and met
            for name, wanted in associated_bindings(bound):
                if has_variables(wanted):
                    matches(wanted, self.projection(actual, name), bindings)
        return verdict

    def implements(self, type_: Value, trait: Entry | str, depth: int = 0) -> bool | None:
        if type_ is None or depth > MAX_PROOF_DEPTH:
            return None
        return self.remember(self._implements, type_, trait, depth)

    def impls(self, trait: Entry | str, type_names: Sequence[str]) -> Iterator[Header]:
        """A trait's impls for types of these names, which need not apply."""
        for trait_name in self.remember(self._type_names, trait) or ():
            for type_name in type_names:
                for entry in self.lookup(keys.impls(trait_name, type_name)):
                    impl = self.header(entry.path, entry.members)
                    if impl and impl.type is not None and impl.trait and impl.trait.type == trait:
                        yield impl

    def has_hidden_impls(self, trait: Entry | str) -> bool:
        return bool(self.lookup(keys.impls(name_of(trait), keys.MACRO_TYPE)))

    def outside_trait(self, type_: Value, trait: str) -> Instance | None:
        """An outside trait with its arguments, if the project says that a type has it."""
        stated = [bound for bound in self.bounds(type_) if bound.type == trait]
        impls = (impl.trait for impl in self.impls(trait, self.type_names(type_)) if matches(impl.type, type_, {}))
        return stated[0] if stated else next(impls, None)

    def concrete(self, value: Value) -> Value:
        """A type, or what it stands for if it is an associated one."""
        if type(value) is Instance and type(value.type) is str and value.type.startswith("::"):
            return self.projection(value.arguments[0], value.type[2:], argument(value, 1))
        return value

    def normalised(self, value: Value) -> Value:
        """The same throughout a type's arguments."""
        if type(value) is not Instance or not value.arguments:
            return value
        if is_projection(value):
            return self.concrete(value)
        return Instance(value.type, tuple(map(self.normalised, value.arguments)), value.marks)

    def projection(self, base: Value, name: str, trait: Value = None) -> Value:
        """`<base as trait>::name`. Where that is opaque, it stays as written."""
        return None if base is None else self.remember(self._projection, self.concrete(base), name, trait)

    def dereferenced(self, value: Value) -> Value:
        """What `*value` is, or None if the type has no `Deref`."""
        if is_a(value, "&"):
            return self.concrete(argument(value))
        if is_opaque(value) and not any(bound.type == "Deref" for bound in self.bounds(value)):
            return None
        return self.projection(value, "Target", Instance("Deref"))

    def _header(self, entry: Entry) -> Header:
        outer = self.header(entry.path, entry.members) if entry.kind == "generics" else None
        predicates = list(outer.predicates if outer else ())
        for predicate in entry.bases:
            assert isinstance(predicate, Op)
            subject, bound = (self.evaluate_in(entry.path, part) for part in predicate.operands)
            if isinstance(bound, Instance):
                predicates.append((subject, bound))
        trait = self.parameter_types(entry)[0] if entry.parameters else None
        if entry.parameters and not isinstance(trait, Instance):
            written = entry.parameters[0].type  # From an outside glob, most likely.
            trait = Instance(str(written.operands[1]).rpartition(":")[2] if isinstance(written, Op) else "")
        return Header(entry, self.type_of(entry), trait if isinstance(trait, Instance) else None, tuple(predicates))

    def _type_names(self, type_: Entry | str) -> Sequence[str]:
        names = [{"{integer}": "i32", "{float}": "f64", "*": "*const"}.get(name_of(type_), name_of(type_))]
        for name in names:
            shared = self.lookup(keys.other_names(name)) if isinstance(type_, Entry) else ()
            for other in (*shared, *self.lookup(keys.implemented_names(name))):
                if other.members not in names:
                    names.append(other.members)
        return names

    def _bounds(self, value: Value) -> tuple[Instance, ...]:
        found: list[Value] = list(value.arguments) if isinstance(value, Instance) and value.type == "dyn" else []
        name, root = spelling(value), value
        while is_projection(root):
            root = argument(root)
        if isinstance(root, Variable) and root.bounds and isinstance(owner := root.bounds[0], Static):
            header = self.remember(self._header, owner.entry)
            predicates = header.predicates if header else ()
            found += [_seen_from(bound, root) for subject, bound in predicates if spelling(subject) == name]
        if isinstance(value, Instance) and is_projection(value):
            base = value.arguments[0]
            for bound in self.bounds(base):
                found += self._required(bound, base, f"Self{value.type}")
        bounds = list(dict.fromkeys(bound for bound in found if isinstance(bound, Instance)))
        for bound in bounds:
            implied = IMPLIED_TRAITS.get(bound.type) if isinstance(bound.type, str) else None
            for further in [Instance(implied)] if implied else self._required(bound, value, "Self"):
                if isinstance(further, Instance) and further not in bounds and len(bounds) < MAX_BOUNDS:
                    bounds.append(further)
        return tuple(bounds)

    def _required(self, trait: Instance, self_type: Value, subject: str) -> list[Value]:
        """What a trait's definition asks of `Self` or of one of its associated types."""
        if isinstance(trait.type, str) or not (header := self.header(trait.type.path, trait.type.members)):
            return []
        bindings = dict(zip(trait.type.generics, trait.arguments, strict=False), Self=self_type)
        return [
            limited(substitute(bound, bindings))
            for written, bound in header.predicates
            if spelling(written) == subject and (subject != "Self" or bound.type is not trait.type)
        ]

    def _implements(self, type_: Value, trait: Entry | str, depth: int) -> bool | None:
        if any(bound.type == trait for bound in self.bounds(type_)):
            return True
        if isinstance(type_, Instance) and isinstance(own := type_.type, Entry):
            derives = [entry for entry in self.lookup(keys.derives(name_of(own))) if entry.id == own.id]
            if derives and name_of(trait) in derives[0].members.split():
                return True
        verdict: bool | None = False
        for impl in self.impls(trait, (*self.type_names(type_), keys.ANY_TYPE)):
            met = self.applies(impl, type_, {}, depth)
            if met:
                return True
            verdict = None if met is None else verdict
        if trait == "IntoIterator" and verdict is False:
            is_outside = isinstance(type_, Instance) and isinstance(type_.type, str)
            return None if is_outside else self.implements(type_, "Iterator", depth)
        if not isinstance(trait, str):
            return verdict
        if trait in standard.COMMON_TRAITS or trait not in standard.TRAITS:
            return None
        if is_a(type_, "&") or is_a(type_, "Box") or is_a(type_, "Pin"):
            return self.implements(self.concrete(argument(type_)), trait, depth) or (
                False if trait in ("Iterator", "Future") and argument(type_) is not None else None
            )
        if isinstance(type_, Instance) and isinstance(type_.type, str) and not self.bounds(type_):
            row = standard.row_of(type_)
            return trait in row.traits if row and trait in ("Iterator", "Fn", "Future") else None
        return verdict

    def _projection(self, base: Value, name: str, trait: Value) -> Value:
        if base is None:
            return None
        bounds = self.bounds(base)
        for bound in bounds:
            for bound_name, value in associated_bindings(bound):
                if bound_name == name:
                    return self.concrete(value)
        declares = name[:1].isupper() and is_opaque(base)
        own = self._defined_type(base, name, trait, self.type_names(base))
        if own is None and not (declares and bounds):
            own = self._standard_type(base, name) or self._defined_type(base, name, trait, (keys.ANY_TYPE,))
        if (
            own is None
            and name == "Item"
            and (iterator := self._defined_type(base, "IntoIter", None, self.type_names(base)))
        ):
            return self.projection(iterator, name)
        return own or (limited(Instance(f"::{name}", (base, None))) if declares else None)

    def _defined_type(self, base: Value, name: str, trait: Value, type_names: Sequence[str]) -> Value:
        found: dict[Entry, Value] = {}
        for type_name in type_names:
            for entry in self.lookup(keys.member(type_name, name)):
                impl = self.holder_of(entry) if entry.kind == "type" else None
                bindings: Bindings = {}
                if impl is None or impl.type is None or not matches(impl.trait, trait, bindings):
                    continue
                if self.applies(impl, base, bindings) is not False:
                    found[entry] = limited(self.normalised(substitute(self.type_of(entry), bindings)))
        types = {found[entry] for entry in self.most_active(list(found))}
        return types.pop() if len(types) == 1 else None

    def _standard_type(self, base: Value, name: str) -> Value:
        if not isinstance(base, Instance) or not isinstance(base.type, str):
            return None
        if base.type == "&" and name == "Target":
            return self.concrete(argument(base))
        row = standard.row_of(base)
        if row and (member := standard.member_of(row, name)):
            return self.normalised(substitute(member.result, dict(zip(row.generics, base.arguments, strict=False))))
        if base.type not in ("&", "Box", "Pin") or name == "Target":
            return None
        inner = self.concrete(argument(base))
        found = self.projection(inner, name)
        if base.type == "&" and name == "Item" and isinstance(inner, Instance) and isinstance(inner.type, str):
            row = standard.row_of(inner)
            if row and "Iterator" not in row.traits and len(row.generics) == 2 and isinstance(found, Instance):
                return Instance("()", tuple(map(borrowed, found.arguments)))
            return borrowed(found) if row and "Iterator" not in row.traits else found
        return found


def _seen_from(bound: Value, root: Variable) -> Value:
    """A bound of an outer item, whose variables take their bounds from the same inner item as `root`."""
    if isinstance(bound, Variable):
        return Variable(bound.name, root.bounds)
    if isinstance(bound, Instance) and bound.arguments:
        return Instance(bound.type, tuple([_seen_from(part, root) for part in bound.arguments]), bound.marks)
    return bound
