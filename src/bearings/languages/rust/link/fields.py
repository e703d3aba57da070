"""Evaluates fields, and what patterns take out of a value."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from bearings.facts.entries import Entry
from bearings.facts.expressions import Op
from bearings.facts.operations import text_at
from bearings.languages.rust import keys
from bearings.languages.rust.link import projections, standard
from bearings.languages.rust.link.generics import argument, bindings_for, borrowed, is_a, referent, substitute
from bearings.semantics.values import UNKNOWN, Instance, Outside, Resolution, Static, Value

if TYPE_CHECKING:
    from bearings.languages.rust.link.rules import Rules

WRAPPING_VARIANTS: Final = frozenset({"Some", "None", "Ok", "Included", "Excluded", "Reverse", "Wrapping", "Left"})


def resolve_field(rules: Rules, value: Value, name: str) -> Resolution:
    return UNKNOWN if value is None else rules.table.remember(_field, rules, value, name) or UNKNOWN


def declared(rules: Rules, holder: Entry, name: str) -> tuple[Entry, ...]:
    """The field of a struct, union or variant."""
    return rules.table.lookup(keys.field(holder.id, name))[:1]


def part(rules: Rules, operation: Op) -> Value:
    """Matching through a reference gives references."""
    constructor, name = operation.operands[1], text_at(operation, 2)
    whole = projections.concrete(rules, rules.evaluate(operation.operands[0]))
    value = projections.concrete(rules, referent(whole))
    pattern = rules.evaluate(constructor)
    found: Value = None
    if constructor is None and isinstance(value, Instance) and value.type == "()":
        position, count = int(name), len(value.arguments)
        found = value.arguments[position] if -count <= position < count else None
    elif isinstance(pattern, Static):
        arguments = value.arguments if isinstance(value, Instance) and isinstance(value.type, Entry) else ()
        found = _declared_type(rules, pattern.entry, arguments or pattern.arguments, name)
    elif isinstance(pattern, Outside) and isinstance(value, Instance) and isinstance(value.type, str):
        found = _standard_part(value, pattern.name.removeprefix("::"))
    is_borrowed = found is not None and is_a(whole, "&")
    return borrowed(found, whole.marks) if is_borrowed and isinstance(whole, Instance) else found


def element(rules: Rules, operation: Op) -> Value:
    whole = projections.concrete(rules, rules.evaluate(operation.operands[0]))
    found = argument(referent(whole)) if is_a(referent(whole), "[]") else None
    return borrowed(found) if is_a(whole, "&") else found


def item(rules: Rules, operation: Op) -> Value:
    return projections.projection(rules, rules.evaluate(operation.operands[0]), "Item")


def _field(rules: Rules, value: Value, name: str) -> Resolution:
    for _ in range(projections.MAX_DEREFS):
        value = projections.concrete(rules, value)
        if value is None:
            break
        if isinstance(value, Instance):
            holder = value.type
            if not isinstance(holder, str):
                if any(field.name == name for field in holder.parameters):
                    return Resolution(
                        declared(rules, holder, name), _declared_type(rules, holder, value.arguments, name)
                    )
            elif holder in ("()", "Wrapping", "Reverse") and name.isdecimal():
                return Resolution((), argument(value, int(name)))
            elif holder == "Range":
                return Resolution((), argument(value))
        value = projections.dereferenced(rules, value)
    return UNKNOWN


def _declared_type(rules: Rules, holder: Entry, arguments: tuple[Value, ...], name: str) -> Value:
    if name.startswith("-"):
        name = str(len(holder.parameters) + int(name))
    for field, type_ in zip(holder.parameters, rules.parameter_types(holder), strict=False):
        if field.name == name:
            if not holder.generics:
                return type_
            return projections.instantiated(rules, type_, bindings_for(holder.generics, arguments))
    return None


def _standard_part(value: Instance, variant: str) -> Value:
    if value.type == "Guard":
        return value if variant == "Ok" else None
    row = standard.row_of(value)
    member = None if row is None else row.members.get(f"::{variant}")
    if row is not None and member is not None and member.parameters:
        return substitute(member.parameters[0], bindings_for(row.generics, value.arguments))
    return argument(value) if variant in WRAPPING_VARIANTS else None
