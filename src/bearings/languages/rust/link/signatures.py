"""The signature of whatever is called, and the type arguments that a call's arguments imply."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from bearings.facts.entries import Entry
from bearings.languages.rust.link import calls, projections, standard, traits
from bearings.languages.rust.link.generics import (
    Bindings,
    argument,
    arguments_of,
    associated_bindings,
    bindings_for,
    has_variables,
    is_projection,
    matches,
    merged,
    substitute,
)
from bearings.semantics.instances import outside_name
from bearings.semantics.values import Functions, Instance, Outside, Static, Value, Variable

if TYPE_CHECKING:
    from bearings.languages.rust.link.rules import Rules

POINTERS: Final = frozenset({"Box", "Rc", "Arc"})
"""The stubs name one of them where any will do."""
CONSTRUCTORS: Final = {"Some": "Option", "None": "Option", "Ok": "Result", "Err": "Result"}


class Signature:
    def __init__(self, parameters: tuple[Value, ...], result: Value, bindings: Bindings) -> None:
        self.parameters = parameters
        """As the call's arguments see them: without the receiver of a method call."""
        self.result = result
        self.bindings = bindings
        self.predicates: list[traits.Predicate] = []


def of(rules: Rules, callee: Value) -> Signature | None:
    if type(callee) is Functions:
        return of_function(rules, callee, callee.entries[0])
    if type(callee) is Outside:
        return _of_standard(callee)
    if type(callee) is Static:
        entry = callee.entry
        return Signature(
            rules.parameter_types(entry), rules.type_of(entry), bindings_for(entry.generics, callee.arguments)
        )
    bound = function_bound(rules, callee)
    if bound is None:
        return None
    # The variables in its result are the caller's own, and must stay.
    return Signature(arguments_of(argument(bound)), Variable(""), {"": argument(argument(bound, 1))})


def of_function(rules: Rules, callee: Functions, entry: Entry) -> Signature:
    bindings: Bindings = {}
    holder = None if callee.owner is None else traits.holder_of(rules, entry)
    if holder is not None:
        if holder.kind == "trait":
            bindings["Self"] = argument(callee.owner)
        else:
            traits.applies(rules, holder, argument(callee.owner), bindings)
        matches(holder.trait, argument(callee.owner, 1), bindings)
    bindings.update(bindings_for(entry.generics, callee.arguments))
    parameters = rules.parameter_types(entry)
    signature = Signature(parameters if callee.receiver is None else parameters[1:], rules.type_of(entry), bindings)
    header = traits.header(rules, entry.path, entry.origin)
    if header is not None:
        signature.predicates = header.predicates
    return signature


def function_bound(rules: Rules, value: Value) -> Instance | None:
    """The `Fn(..)` that a value can be called as."""
    for _ in range(projections.MAX_DEREFS):
        value = projections.concrete(rules, value)
        if value is None:
            break
        if found := traits.bound_of(rules, value, "Fn"):
            return found
        value = projections.dereferenced(rules, value)
    return None


def infer(rules: Rules, signature: Signature, values: list[Value]) -> None:
    bindings, parameters = signature.bindings, signature.parameters
    for position in range(min(len(parameters), len(values))):
        learn(rules, parameters[position], values[position], bindings)
    for subject, bound in signature.predicates:
        if bound.arguments:
            _learn_from_bound(rules, bound, projections.concrete(rules, substitute(subject, bindings)), bindings)


def learn(rules: Rules, wanted: Value, given: Value, bindings: Bindings) -> None:
    """Bind type parameters from a value that is passed for a generic type, allowing for coercions."""
    if given is None or not has_variables(wanted) or is_projection(wanted):
        return
    if type(wanted) is Variable:
        bindings[wanted.name] = merged(bindings.get(wanted.name), given)
        return
    name, given = outside_name(wanted), projections.concrete(rules, given)
    if name == "dyn":
        for bound in arguments_of(wanted):
            if isinstance(bound, Instance):
                _learn_from_bound(rules, bound, given, bindings)
    elif name == "Items":
        learn(rules, argument(wanted), projections.projection(rules, given, "Item"), bindings)
    elif name == "&" or name == "*":
        learn(rules, argument(wanted), argument(given) if outside_name(given) in ("&", "*") else given, bindings)
    else:
        for inner, actual in zip(arguments_of(wanted), arguments_of(_coerced(rules, given, wanted)), strict=False):
            learn(rules, inner, actual, bindings)


def lacks(type_: Value, bindings: Bindings) -> bool:
    """Whether the arguments have anything left to tell about a type."""
    if type(type_) is Variable:
        known = bindings.get(type_.name)
        return known is None or None in arguments_of(known)
    for part in arguments_of(type_):
        if lacks(part, bindings):
            return True
    return False


def _coerced(rules: Rules, given: Value, wanted: Value) -> Value:
    """A value, dereferenced until it is of the wanted type, whatever its arguments."""
    for _ in range(projections.MAX_DEREFS):
        if isinstance(given, Instance) and isinstance(wanted, Instance) and given.type == wanted.type:
            return given
        if outside_name(given) in POINTERS and outside_name(wanted) in POINTERS:
            return given
        given = projections.dereferenced(rules, given)
        if given is None:
            break
    return None


def _learn_from_bound(rules: Rules, bound: Instance, given: Value, bindings: Bindings) -> None:
    if given is None:
        return
    first = argument(bound)
    if bound.type == "Fn":
        output = argument(argument(bound, 1))
        if has_variables(output):
            inputs = projections.normalised(rules, substitute(first, bindings))
            learn(rules, output, calls.invoked(rules, given, list(arguments_of(inputs))), bindings)
        return
    named = associated_bindings(bound)
    for name, wanted in named:
        learn(rules, wanted, projections.projection(rules, given, name), bindings)
    if has_variables(first) and not named:
        known = traits.bound_of(rules, given, bound.type)
        if known is None and isinstance(bound.type, Entry):
            known = traits.as_implemented(rules, given, bound.type)
        learn(rules, first, argument(known), bindings)


def _of_standard(callee: Outside) -> Signature | None:
    holder, name = argument(callee.receiver, 1), callee.name
    if holder is None and name in CONSTRUCTORS:
        holder, name = Instance(CONSTRUCTORS[name]), f"::{name}"
    row = standard.row_of(holder)
    if row is None or name not in row.members:
        return None
    member = row.members[name]
    bindings = bindings_for(row.generics, arguments_of(holder))
    bindings.update(bindings_for(member.generics, callee.arguments))
    if name.startswith("::") and row.generics:  # The arguments may tell the type's own parameters.
        own: Bindings = {generic: Variable(generic) for generic in row.generics + member.generics}
        own["Self"] = Instance(outside_name(holder), tuple([own[generic] for generic in row.generics]))
        parameters = tuple([substitute(parameter, own) for parameter in member.parameters])
        return Signature(parameters, substitute(member.result, own), bindings)
    bindings["Self"] = argument(callee.receiver)
    return Signature(member.parameters, member.result, bindings)
