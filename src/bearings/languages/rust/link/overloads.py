"""Chooses among the impls that a call may run."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Final

from bearings.facts.entries import Entry
from bearings.facts.expressions import Expr
from bearings.languages.rust import keys
from bearings.languages.rust.link import conditions, methods, projections, signatures, standard, traits
from bearings.languages.rust.link.generics import (
    Bindings,
    argument,
    is_a,
    matches,
    name_of,
    referent,
    seen_as,
    substitute,
)
from bearings.semantics.instances import outside_name, project_type
from bearings.semantics.values import Functions, Instance, Outside, Value, Variable

if TYPE_CHECKING:
    from bearings.languages.rust.link.rules import Rules

MANY_IMPLS: Final = 16  # Fewer are quicker tried one by one.
CONVERSIONS: Final = frozenset({"From", "TryFrom", "FromIterator"})


def select(rules: Rules, callee: Value, arguments: tuple[Expr, ...]) -> Value:
    if type(callee) is not Functions or (len(callee.entries) == 1 and not _outside_trait(rules, callee.entries[0])):
        return callee
    return narrowed(rules, callee, rules.values(arguments))


def narrowed(rules: Rules, callee: Functions, values: list[Value]) -> Value:
    """Keep the functions that accept the arguments. Where `cfg` alone tells several apart, the first is meant."""
    self_type, first = argument(callee.owner), callee.entries[0]
    has_rivals = bool(_outside_trait(rules, first))
    if has_rivals and traits.is_outside(rules, self_type) and _has_unknown(values):
        # The impl is one among an outside type's many, as `From<Mine> for String` is.
        return Functions(callee.entries, callee.receiver, callee.owner, callee.arguments, False)
    entries = [entry for entry in _shortlist(rules, callee, values) if _accepts(rules, callee, entry, values)]
    if not entries and has_rivals:
        name = name_of(first)
        return Outside(f"::{name}" if callee.receiver is None else name, seen_as(self_type, standard.ALL_TYPES))
    entries = entries or list(callee.entries)
    active = conditions.most_active(rules, entries)
    # An impl for other arguments does not give way to one with fewer conditions: a build may have both.
    most_active = set(active)
    others = [entry for entry in entries if entry not in most_active]
    inactive = [entry for entry in others if _are_twins(rules, active[0], entry)]
    active += [entry for entry in others if entry not in inactive]
    if len(active) > 1:
        active = _most_specific(rules, callee, active, values)
        entries = active + [entry for entry in inactive if conditions.are_exclusive(rules, active[0], entry)]
    return Functions(tuple(entries), callee.receiver, callee.owner, callee.arguments, len(active) == 1)


def is_trait_path(callee: Value) -> bool:
    """Whether it is `Trait::name`, whose `Self` is left for the call to tell."""
    if type(callee) is Functions:
        return callee.owner is not None and argument(callee.owner) is None
    return type(callee) is Outside and is_a(argument(callee.receiver, 1), "trait")


def through_trait(rules: Rules, callee: Value, values: list[Value], expected: Value) -> Value:
    """For such a path: the function of the type that the arguments, or the result's use, make `Self`."""
    if isinstance(callee, Functions):
        trait, name = argument(callee.owner, 1), name_of(callee.entries[0])
        signature = signatures.of_function(rules, callee, callee.entries[0])
        signatures.infer(rules, signature, values)
        signatures.learn(rules, signature.result, expected, signature.bindings)
        self_type, written = projections.concrete(rules, signature.bindings.get("Self")), callee.arguments
    else:
        assert isinstance(callee, Outside)
        trait, name = argument(callee.receiver), callee.name.removeprefix("::")
        self_type, written = _outside_self(rules, name, values, expected), callee.arguments
    for _ in range(projections.MAX_DEREFS):
        if self_type is None:
            break
        found = methods.associated(rules, self_type, name, None, trait)
        if isinstance(found, Functions):
            return Functions(found.entries, None, found.owner, written)
        if not is_a(self_type, "&"):
            return found if isinstance(callee, Outside) else callee
        self_type = projections.concrete(rules, argument(self_type))
    return callee


def _are_twins(rules: Rules, function: Entry, other: Entry) -> bool:
    """Whether only the build can choose between two functions that a call may run."""
    holder = traits.holder_of(rules, function) if function.kind == "method" else None
    has_overloads = holder is not None and holder.trait is not None and bool(holder.trait.arguments)
    return not has_overloads or conditions.are_exclusive(rules, function, other)


def _outside_self(rules: Rules, name: str, values: list[Value], expected: Value) -> Value:
    if name in ("default", "from", "from_iter"):
        return expected
    if name in ("try_from", "from_str", "deserialize") or not values:
        return None
    first = projections.concrete(rules, values[0])
    return projections.concrete(rules, argument(first)) if is_a(first, "&") else first


def _has_unknown(values: list[Value]) -> bool:
    return any(referent(value) is None for value in values)


def _outside_trait(rules: Rules, function: Entry) -> str:
    """The outside trait with type arguments that it implements. The library or a derive may do so for other ones."""
    return (rules.table.remember(_find_outside_trait, rules, function) or "") if function.kind == "method" else ""


def _find_outside_trait(rules: Rules, function: Entry) -> str:
    holder = traits.holder_of(rules, function)
    trait = holder.trait if holder is not None and holder.kind == "impl" else None
    return outside_name(trait) if trait is not None and trait.arguments else ""


def _shortlist(rules: Rules, callee: Functions, values: list[Value]) -> Sequence[Entry]:
    """A quick first choice among very many impls, as an error type has of `From`."""
    if len(callee.entries) <= MANY_IMPLS or len(values) != 1:
        return callee.entries
    given = project_type(projections.normalised(rules, values[0]))
    if given is None:
        return callee.entries
    sources = rules.table.remember(_converted_types, rules, callee.entries) or []
    return [entry for entry, source in zip(callee.entries, sources, strict=False) if source is None or source is given]


def _converted_types(rules: Rules, entries: tuple[Entry, ...]) -> list[Entry | None]:
    """For each function, the project's type that it converts from, if it is a conversion from one."""
    found: list[Entry | None] = []
    for entry in entries:
        parameters = rules.parameter_types(entry) if _outside_trait(rules, entry) in CONVERSIONS else ()
        found.append(project_type(parameters[0]) if parameters else None)
    return found


def _accepts(rules: Rules, callee: Functions, entry: Entry, values: list[Value]) -> bool:
    signature = signatures.of_function(rules, callee, entry)
    if len(signature.parameters) != len(values):
        return False
    holder, bindings = traits.holder_of(rules, entry), signature.bindings
    pairs = list(zip(signature.parameters, values, strict=True))
    if holder is None or holder.trait is None or not holder.trait.arguments:
        return all(_coerces(rules, wanted, given, bindings) for wanted, given in pairs)
    is_exact = holder.trait.type in CONVERSIONS or not entry.flags & keys.BY_REFERENCE
    for wanted, given in pairs:
        actual = projections.normalised(rules, given)
        if not (matches(wanted, actual, bindings) if is_exact else _coerces(rules, wanted, actual, {})):
            return False
    for subject, bound in holder.predicates:
        if traits.implements(rules, projections.concrete(rules, substitute(subject, bindings)), bound.type) is False:
            return False
    return True


def _coerces(rules: Rules, wanted: Value, given: Value, bindings: Bindings) -> bool:
    wanted, given = referent(wanted), projections.concrete(rules, referent(given))
    if is_a(wanted, "dyn") or not isinstance(given, Instance) or is_a(given, "dyn"):
        return True
    for _ in range(projections.MAX_DEREFS):
        if matches(wanted, given, dict(bindings)) or (is_a(wanted, "[]") and is_a(given, "[]")):
            return True
        given = projections.dereferenced(rules, given)
        if given is None:
            break
    return False


def _most_specific(rules: Rules, callee: Functions, entries: list[Entry], values: list[Value]) -> list[Entry]:
    """Impls cannot overlap: if one names the known types outright, a generic one does not apply after all."""
    if _has_unknown(values):
        return entries
    specific = [entry for entry in entries if not _is_blanket(rules, entry)] or entries
    if len(specific) > 1 and any(is_a(value, "{integer}") for value in values):
        plain: list[Value] = [Instance("i32") if is_a(value, "{integer}") else value for value in values]
        return [entry for entry in specific if _accepts(rules, callee, entry, plain)] or specific
    return specific


def _is_blanket(rules: Rules, function: Entry) -> bool:
    holder = traits.holder_of(rules, function)
    if holder is None:
        return False
    return isinstance(referent(holder.type), Variable) or isinstance(referent(argument(holder.trait)), Variable)
