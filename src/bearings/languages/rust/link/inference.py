"""Evaluates the types that follow from how a value is used."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bearings.facts.expressions import Call, Op
from bearings.facts.operations import text_at
from bearings.languages.rust.link import calls, methods, signatures, standard, traits
from bearings.languages.rust.link.generics import argument, is_complete, limited, merged, referent, substitute
from bearings.semantics.values import Functions, Instance, Value

if TYPE_CHECKING:
    from bearings.languages.rust.link.rules import Rules


class Inferences:
    """Of the file being linked, by the slot of each `INFERRED`."""

    def __init__(self) -> None:
        self.values: dict[str, Value] = {}
        self.unfinished: dict[str, bool] = {}
        """Those under way, and whether each was asked for meanwhile."""


def inferred(rules: Rules, operation: Op) -> Value:
    """A value whose gaps its later uses fill. Those may depend on it, and then see it as far as it has got."""
    slot, known = text_at(operation, 0), rules.inferences
    if slot in known.values:
        if slot in known.unfinished:
            known.unfinished[slot] = True
        return known.values[slot]
    known.values[slot], known.unfinished[slot] = None, False
    mark, initial = rules.mark(), operation.operands[1]
    value = known.values[slot] = rules.evaluate(initial)
    for hint in operation.operands[2:]:
        if is_complete(value) and not _lacks_arguments(value):
            break
        value = known.values[slot] = merged(value, referent(rules.evaluate(hint)))
    call = rules.written(initial)
    if isinstance(initial, int) and isinstance(call, Call) and not call.arguments:
        value = calls.collected(rules, rules.shared_callee(initial, call), value)
    if known.unfinished.pop(slot):
        rules.forget_since(mark)
    value = known.values[slot] = limited(value)
    return value


def merge(rules: Rules, operation: Op) -> Value:
    value: Value = None
    for option in operation.operands:
        value = merged(value, rules.evaluate(option))
        if is_complete(value):
            break
    return value


def parameter(rules: Rules, operation: Op) -> Value:
    return calls.wanted(rules, rules.evaluate(operation.operands[0]), rules.values(operation.operands[1:]))


def closure_input(rules: Rules, operation: Op) -> Value:
    bound = signatures.function_bound(rules, rules.evaluate(operation.operands[0]))
    return argument(argument(bound), int(text_at(operation, 1)))


def filled(rules: Rules, operation: Op) -> Value:
    """A container's type, as told by what is put into it."""
    container = referent(rules.evaluate(operation.operands[0]))
    callee = methods.method(rules, container, text_at(operation, 1), (rules.path, "", ""))
    signature = signatures.of(rules, callee)
    if signature is None or not isinstance(container, Instance):
        return None
    signatures.infer(rules, signature, rules.values(operation.operands[2:]))
    if isinstance(callee, Functions) and (holder := traits.holder_of(rules, callee.entries[0])):
        return substitute(holder.type, signature.bindings)
    row = standard.row_of(container)
    if row is None:
        return None
    return Instance(container.type, tuple([signature.bindings.get(name) for name in row.generics]))


def _lacks_arguments(value: Value) -> bool:
    if not isinstance(value, Instance) or value.arguments:
        return False
    row = standard.row_of(value)
    return row is not None and bool(row.generics)
