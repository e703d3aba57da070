"""Which impls apply to a type, and which bounds a type parameter has."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from bearings.facts.entries import Entry
from bearings.facts.expressions import Expr, Op
from bearings.facts.operations import text_at
from bearings.languages.rust import keys, operations
from bearings.languages.rust.link import projections, standard
from bearings.languages.rust.link.generics import (
    Bindings,
    argument,
    associated_bindings,
    bindings_for,
    has_variables,
    is_opaque,
    is_projection,
    limited,
    matches,
    name_of,
    referent,
    spelling,
    substitute,
)
from bearings.semantics.instances import outside_name, project_type
from bearings.semantics.values import Instance, Static, Value, Variable

if TYPE_CHECKING:
    from bearings.languages.rust.link.rules import Rules

MAX_PROOF_DEPTH: Final = 4  # Impls that need impls that need impls: beyond this, the bound is taken as possibly met.
MAX_BOUNDS: Final = 64  # With all supertraits; numeric traits reach about 40.
IMPLIED_TRAITS: Final = {
    "DoubleEndedIterator": "Iterator",
    "ExactSizeIterator": "Iterator",
    "FusedIterator": "Iterator",
    "Iterator": "IntoIterator",
    "DerefMut": "Deref",
    "BufRead": "Read",
    "Copy": "Clone",
}
IMPL_NAMES: Final = {"{integer}": "i32", "{float}": "f64", "*": "*const"}

Predicate = tuple[Value, Instance]
"""A type, and a trait that it must have."""


class Header:
    """An impl, trait or generic function, evaluated."""

    def __init__(self, entry: Entry, type_: Value, trait: Instance | None, predicates: list[Predicate]) -> None:
        self.entry = entry
        self.kind = entry.kind
        self.type = type_
        self.trait = trait
        self.predicates = predicates
        """With those of the items around it."""


def header(rules: Rules, path: str, owner: str) -> Header | None:
    found = rules.table.lookup(keys.owner(path, owner)) if owner else ()
    return rules.table.remember(_header, rules, found[0]) if found else None


def holder_of(rules: Rules, member: Entry) -> Header | None:
    """The impl or trait around a function, constant or type."""
    found = header(rules, member.path, member.origin)
    return header(rules, member.path, found.entry.origin) if found is not None and found.kind == "generics" else found


def type_names(rules: Rules, type_: Value) -> list[str]:
    """The names under which the impls for a type may be published."""
    type_ = referent(type_)
    if type(type_) is not Instance or is_projection(type_):
        return []
    if type_.type == "dyn":
        return type_names(rules, argument(type_))
    return rules.table.remember(_type_names, rules, type_.type) or []


def bounds(rules: Rules, value: Value) -> list[Instance]:
    """The traits that an opaque type is known to have, supertraits included."""
    return (rules.table.remember(_bounds, rules, value) or []) if is_opaque(value) else []


def bound_of(rules: Rules, value: Value, trait: Entry | str) -> Instance | None:
    for bound in bounds(rules, value):
        if bound.type == trait:
            return bound
    return None


def is_outside(rules: Rules, type_: Value) -> bool:
    """Whether a type, or all that is known of it, is from outside the project."""
    type_ = referent(type_)
    if is_opaque(type_):
        return all(isinstance(bound.type, str) for bound in bounds(rules, type_))
    return type(type_) is Instance and isinstance(type_.type, str)


def applies(rules: Rules, impl: Header, type_: Value, bindings: Bindings, depth: int = 0) -> bool | None:
    """Whether an impl is for a type: None if only its bounds are in doubt. Learns the impl's type arguments."""
    if not matches(impl.type, type_, bindings):
        return False
    verdict: bool | None = True
    for subject, bound in impl.predicates:
        actual = projections.concrete(rules, substitute(subject, bindings))
        met = implements(rules, actual, bound.type, depth + 1)
        if met is False:
            return False
        if met is None:
            verdict = None
        for name, wanted in associated_bindings(bound):
            if has_variables(wanted):
                matches(wanted, projections.projection(rules, actual, name), bindings)
    return verdict


def implements(rules: Rules, type_: Value, trait: Entry | str, depth: int = 0) -> bool | None:
    if type_ is None or depth > MAX_PROOF_DEPTH:
        return None
    return rules.table.remember(_implements, rules, type_, trait, depth)


def impls(rules: Rules, trait: Entry | str, for_names: list[str]) -> list[Header]:
    """A trait's impls for types of these names, which need not apply."""
    found: list[Header] = []
    for trait_name in rules.table.remember(_type_names, rules, trait) or []:
        for type_name in for_names:
            for entry in rules.table.lookup(keys.impls(trait_name, type_name)):
                impl = header(rules, entry.path, entry.members)
                if impl is not None and impl.type is not None and impl.trait is not None and impl.trait.type == trait:
                    found.append(impl)
    return found


def impls_and_blankets(rules: Rules, trait: Entry | str, type_: Value) -> list[Header]:
    return impls(rules, trait, [*type_names(rules, type_), keys.ANY_TYPE])


def has_hidden_impls(rules: Rules, trait: Entry | str) -> bool:
    return bool(rules.table.lookup(keys.impls(name_of(trait), keys.MACRO_TYPE)))


def outside_trait(rules: Rules, type_: Value, trait: str) -> Instance | None:
    """An outside trait with its arguments, if the project says that a type has it."""
    stated = bound_of(rules, type_, trait)
    if stated is not None:
        return stated
    for impl in impls(rules, trait, type_names(rules, type_)):
        if matches(impl.type, type_, {}):
            return impl.trait
    return None


def as_implemented(rules: Rules, type_: Value, trait: Entry | str) -> Instance:
    """A trait, with its arguments if a type has only one impl of it."""
    own = [impl for impl in impls(rules, trait, type_names(rules, type_)) if matches(impl.type, type_, {})]
    bindings: Bindings = {}
    if len(own) == 1 and matches(own[0].type, type_, bindings):
        found = substitute(own[0].trait, bindings)
        if isinstance(found, Instance):
            return found
    return Instance(trait)


def _header(rules: Rules, entry: Entry) -> Header:
    outer = header(rules, entry.path, entry.origin) if entry.kind == "generics" else None
    predicates = [] if outer is None else list(outer.predicates)
    for predicate in entry.bounds:
        assert isinstance(predicate, Op)
        subject = rules.evaluate_in(entry.path, predicate.operands[0])
        bound = rules.evaluate_in(entry.path, predicate.operands[1])
        if isinstance(bound, Instance):
            predicates.append((subject, bound))
    trait = _implemented_trait(rules, entry.path, entry.bases[0]) if entry.bases else None
    return Header(entry, rules.type_of(entry), trait, predicates)


def _implemented_trait(rules: Rules, path: str, written: Expr) -> Instance:
    trait = rules.evaluate_in(path, written)
    if isinstance(trait, Instance):
        return trait
    if isinstance(written, Op) and written.code == operations.TYPE:  # From an outside glob, most likely.
        return Instance(text_at(written, 1).rpartition(":")[2])
    return Instance("")


def _type_names(rules: Rules, type_: Entry | str) -> list[str]:
    own = name_of(type_)
    found = [IMPL_NAMES.get(own, own)]
    for name in found:
        shared = () if isinstance(type_, str) else rules.table.lookup(keys.other_names(name))
        for other in shared + rules.table.lookup(keys.implemented_names(name)):
            if other.names[0] not in found:
                found.append(other.names[0])
    return found


def _bounds(rules: Rules, value: Value) -> list[Instance]:
    found: list[Instance] = []
    for stated in _stated_bounds(rules, value):
        if isinstance(stated, Instance) and stated not in found:
            found.append(stated)
    for bound in found:
        implied = IMPLIED_TRAITS.get(outside_name(bound))
        required: list[Value] = [Instance(implied)] if implied else _required(rules, bound, value, "Self")
        for further in required:
            if isinstance(further, Instance) and further not in found and len(found) < MAX_BOUNDS:
                found.append(further)
    return found


def _stated_bounds(rules: Rules, value: Value) -> list[Value]:
    if isinstance(value, Instance) and value.type == "dyn":
        return list(value.arguments)
    found: list[Value] = []
    name, root = spelling(value), value
    while is_projection(root):
        root = argument(root)
    if isinstance(root, Variable) and root.bounds and isinstance(owner := root.bounds[0], Static):
        around = rules.table.remember(_header, rules, owner.entry)
        for subject, bound in [] if around is None else around.predicates:
            if spelling(subject) == name:
                found.append(_seen_from(bound, root))
    if is_projection(value):
        base = argument(value)
        for bound in bounds(rules, base):
            found += _required(rules, bound, base, "Self" + outside_name(value))
    return found


def _seen_from(bound: Value, root: Variable) -> Value:
    """A bound of an outer item, whose variables take their bounds from the same inner item as `root`."""
    if isinstance(bound, Variable):
        return Variable(bound.name, root.bounds)
    if isinstance(bound, Instance) and bound.arguments:
        return Instance(bound.type, tuple([_seen_from(part, root) for part in bound.arguments]), bound.marks)
    return bound


def _required(rules: Rules, trait: Instance, self_type: Value, subject: str) -> list[Value]:
    """What a trait's definition asks of `Self` or of one of its associated types."""
    entry = project_type(trait)
    definition = None if entry is None else header(rules, entry.path, entry.members)
    if entry is None or definition is None:
        return []
    bindings = bindings_for(entry.generics, trait.arguments)
    bindings["Self"] = self_type
    found: list[Value] = []
    for written, bound in definition.predicates:
        if spelling(written) == subject and (subject != "Self" or bound.type is not entry):
            found.append(limited(substitute(bound, bindings)))
    return found


def _implements(rules: Rules, type_: Value, trait: Entry | str, depth: int) -> bool | None:
    if bound_of(rules, type_, trait) is not None or _derives(rules, type_, trait):
        return True
    verdict: bool | None = False
    for impl in impls_and_blankets(rules, trait, type_):
        met = applies(rules, impl, type_, {}, depth)
        if met:
            return True
        if met is None:
            verdict = None
    if not isinstance(trait, str):
        return verdict
    name = outside_name(type_)
    if trait == "IntoIterator" and verdict is False:
        return None if name else implements(rules, type_, "Iterator", depth)
    if trait in standard.COMMON_TRAITS or trait not in standard.TRAITS:
        return None
    if name in ("&", "Box", "Pin"):
        if implements(rules, projections.concrete(rules, argument(type_)), trait, depth):
            return True
        return False if trait in ("Iterator", "Future") and argument(type_) is not None else None
    if name and not bounds(rules, type_):
        row = standard.row_of(type_)
        return trait in row.traits if row is not None and trait in ("Iterator", "Fn", "Future") else None
    return verdict


def _derives(rules: Rules, type_: Value, trait: Entry | str) -> bool:
    own = project_type(type_)
    if own is not None:
        for entry in rules.table.lookup(keys.derives(name_of(own))):
            if entry.id == own.id:
                return name_of(trait) in entry.names
    return False
