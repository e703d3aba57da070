"""The result of a call, and the types that it wants of its arguments."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bearings.facts.expressions import Expr
from bearings.languages.rust.link import conditions, overloads, projections, signatures, standard
from bearings.languages.rust.link.generics import argument, borrowed, has_variables, is_a, is_range, merged, referent
from bearings.semantics.values import Functions, Instance, Outside, Value, Variable

if TYPE_CHECKING:
    from bearings.languages.rust.link.rules import Rules


def result_of(rules: Rules, callee: Value, arguments: tuple[Expr, ...]) -> Value:
    if type(callee) is Functions and len(callee.entries) == 1:
        result = rules.type_of(callee.entries[0])
        if not has_variables(result):
            return projections.concrete(rules, result)
    elif type(callee) is Outside and callee.name in ("get", "get_mut") and arguments:
        sliced = argument(callee.receiver)
        if is_a(sliced, "[]") and is_range(rules.evaluate(arguments[0])):
            return Instance("Option", (borrowed(sliced),))
    signature = signatures.of(rules, callee)
    if signature is None:
        return None
    if signatures.lacks(signature.result, signature.bindings):
        signatures.infer(rules, signature, rules.values(arguments))
    return _result(rules, callee, signature)


def invoked(rules: Rules, callee: Value, values: list[Value]) -> Value:
    """The result of calling a value: a function, a constructor or a closure."""
    if isinstance(callee, Functions) and len(callee.entries) > 1:
        callee = overloads.narrowed(rules, callee, values)
    signature = signatures.of(rules, callee)
    if signature is None:
        return None
    rules.depth.enter()  # A function that is passed to itself is inferred without end.
    signatures.infer(rules, signature, values)
    rules.depth.leave()
    return _result(rules, callee, signature)


def wanted(rules: Rules, callee: Value, earlier: list[Value]) -> Value:
    """The type of the parameter that follows these arguments. For a type parameter, what its bounds say."""
    signature = signatures.of(rules, callee)
    if signature is None or len(earlier) >= len(signature.parameters):
        return None
    if isinstance(callee, Functions) and len(conditions.most_active(rules, callee.entries)) > 1:
        return None
    type_ = signature.parameters[len(earlier)]
    if isinstance(callee, (Instance, Variable)):
        return type_
    signatures.infer(rules, signature, earlier)
    variable = referent(type_)
    if isinstance(variable, Variable) and signature.bindings.get(variable.name) is None:
        bounds: list[Value] = []
        for subject, bound in signature.predicates:
            if isinstance(subject, Variable) and subject.name == variable.name and bound.type == "Fn":
                bounds.append(bound)
        type_ = Instance("dyn", tuple(bounds)) if bounds else None
    return projections.instantiated(rules, type_, signature.bindings)


def collected(rules: Rules, callee: Value, result: Value) -> Value:
    """If the callee is an iterator's `collect`, the gaps in its result are filled with the items."""
    if type(callee) is Outside and callee.name == "collect":
        return _filled_with(result, projections.projection(rules, argument(callee.receiver), "Item"))
    return result


def _filled_with(container: Value, item: Value) -> Value:
    row = standard.row_of(container)
    if row is None or not row.generics or not isinstance(container, Instance):
        return container
    if container.type in ("Result", "Option"):
        inner = [_filled_with(argument(container), argument(item))]
        return Instance(container.type, tuple(inner) + container.arguments[1:])
    if len(row.generics) == 2 and isinstance(item, Instance):
        return merged(container, Instance(container.type, item.arguments))
    return merged(container, Instance(container.type, (item,)))


def _result(rules: Rules, callee: Value, signature: signatures.Signature) -> Value:
    result = projections.instantiated(rules, signature.result, signature.bindings)
    if type(callee) is Functions and not callee.certain:
        for entry in callee.entries[1:]:
            other = signatures.of_function(rules, callee, entry)
            if projections.instantiated(rules, other.result, other.bindings) != result:
                return None
    return collected(rules, callee, result)
