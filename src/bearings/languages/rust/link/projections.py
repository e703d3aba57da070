"""What associated types stand for, the target of `Deref` among them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from bearings.facts.entries import Entry
from bearings.languages.rust import keys
from bearings.languages.rust.link import conditions, standard, traits
from bearings.languages.rust.link.generics import (
    Bindings,
    argument,
    associated_bindings,
    bindings_for,
    borrowed,
    is_a,
    is_opaque,
    is_projection,
    limited,
    matches,
    substitute,
)
from bearings.semantics.values import Instance, Value

if TYPE_CHECKING:
    from bearings.languages.rust.link.rules import Rules

MAX_DEREFS: Final = 8  # `&Arc<Mutex<Box<..>>>` needs five.
_DEREF: Final = Instance("Deref")


def concrete(rules: Rules, value: Value) -> Value:
    """A type, or what it stands for if it is an associated one."""
    if type(value) is Instance:
        name = value.type
        if isinstance(name, str) and name.startswith("::"):
            return projection(rules, value.arguments[0], name[2:], argument(value, 1))
    return value


def normalised(rules: Rules, value: Value) -> Value:
    """The same throughout a type's arguments."""
    if type(value) is not Instance or not value.arguments:
        return value
    if is_projection(value):
        return concrete(rules, value)
    return Instance(value.type, tuple([normalised(rules, part) for part in value.arguments]), value.marks)


def instantiated(rules: Rules, generic: Value, bindings: Bindings) -> Value:
    return limited(normalised(rules, substitute(generic, bindings)))


def projection(rules: Rules, base: Value, name: str, trait: Value = None) -> Value:
    """`<base as trait>::name`. Where that is opaque, it stays as written."""
    return None if base is None else rules.table.remember(_projection, rules, concrete(rules, base), name, trait)


def dereferenced(rules: Rules, value: Value) -> Value:
    """What `*value` is, or None if the type has no `Deref`."""
    if is_a(value, "&"):
        return concrete(rules, argument(value))
    if is_opaque(value) and traits.bound_of(rules, value, "Deref") is None:
        return None
    return projection(rules, value, "Target", _DEREF)


def _projection(rules: Rules, base: Value, name: str, trait: Value) -> Value:
    if base is None:
        return None
    bounds = traits.bounds(rules, base)
    for bound in bounds:
        for bound_name, value in associated_bindings(bound):
            if bound_name == name:
                return concrete(rules, value)
    may_stay = name[:1].isupper() and is_opaque(base)
    type_names = traits.type_names(rules, base)
    own = _defined_type(rules, base, name, trait, type_names)
    if own is None and not (may_stay and bounds):
        own = _standard_type(rules, base, name) or _defined_type(rules, base, name, trait, [keys.ANY_TYPE])
    if own is None and name == "Item" and (iterator := _defined_type(rules, base, "IntoIter", None, type_names)):
        return projection(rules, iterator, name)
    return limited(Instance(f"::{name}", (base, None))) if own is None and may_stay else own


def _defined_type(rules: Rules, base: Value, name: str, trait: Value, type_names: list[str]) -> Value:
    found: dict[Entry, Value] = {}
    for type_name in type_names:
        for entry in rules.table.lookup(keys.member(type_name, name)):
            impl = traits.holder_of(rules, entry) if entry.kind == "type" else None
            bindings: Bindings = {}
            if impl is None or impl.type is None or not matches(impl.trait, trait, bindings):
                continue
            if traits.applies(rules, impl, base, bindings) is not False:
                found[entry] = instantiated(rules, rules.type_of(entry), bindings)
    types = {found[entry] for entry in conditions.most_active(rules, list(found))}
    return types.pop() if len(types) == 1 else None


def _standard_type(rules: Rules, base: Value, name: str) -> Value:
    if type(base) is not Instance or not isinstance(base.type, str):
        return None
    if base.type == "&" and name == "Target":
        return concrete(rules, argument(base))
    row = standard.row_of(base)
    if row is not None and name in row.members:
        return normalised(rules, substitute(row.members[name].result, bindings_for(row.generics, base.arguments)))
    if base.type not in ("&", "Box", "Pin") or name == "Target":
        return None
    inner = concrete(rules, argument(base))
    found = projection(rules, inner, name)
    row = standard.row_of(inner) if base.type == "&" and name == "Item" else None
    if row is None or "Iterator" in row.traits:
        return found
    # A borrowed container lends its items, and a borrowed map both key and value.
    if len(row.generics) == 2 and isinstance(found, Instance):
        return Instance("()", tuple([borrowed(part) for part in found.arguments]))
    return borrowed(found)
