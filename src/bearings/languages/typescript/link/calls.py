"""Evaluates calls: picks the overload, and tells callbacks the types of their parameters."""

from __future__ import annotations

from typing import Final

from bearings.facts.entries import Entry
from bearings.facts.expressions import Call, Expr, Member, Name
from bearings.facts.operations import APPLY
from bearings.languages.typescript import operations
from bearings.languages.typescript.keys import (
    BODILESS,
    CALL_SIGNATURE,
    CONSTRUCT_SIGNATURE,
    PASSED_IN,
)
from bearings.languages.typescript.link import hierarchy, inference, members, names, signatures, types
from bearings.languages.typescript.link.algebra import (
    FUNCTION,
    IMPLEMENTED,
    INTERSECTION,
    Bindings,
    Entries,
    options_of,
    parts_of,
    union,
)
from bearings.languages.typescript.operations import code_of, operand_of
from bearings.semantics.resolver import Resolver
from bearings.semantics.substitution import is_generic
from bearings.semantics.values import Either, Functions, Instance, Static, Value, Variable

HOLDER_KINDS: Final = ("variable", "field", "property", "method")
"""A method only holds another function where a mapped type was made from it."""


def callee_of(resolver: Resolver, call: Call) -> Value:
    """Calling a variable or field that holds no named function is a call of that variable or field."""
    callee = resolver.select(resolver.evaluate(call.callee), call.arguments)
    for option in options_of(callee):
        if type(option) is Static or (type(option) is Functions and option.entries[0].id):
            return callee
    holder = _holder(resolver, call.callee)
    return callee if holder is None else Functions((holder,), callee, signatures.HELD)


def select_among(resolver: Resolver, callee: Value, arguments: tuple[Expr, ...]) -> Value:
    """What a call of a union or an intersection runs."""
    if type(callee) is Either:
        return union([resolver.select(option, arguments) for option in callee.options])
    for part in parts_of(callee, INTERSECTION):
        if signatures.signatures_of(resolver, part):
            return resolver.select(part, arguments)
    return None


def constructors(resolver: Resolver, type_: Static) -> Value:
    if type_.entry.kind != "class":
        return None
    own = Instance(type_.entry, tuple([Variable(name) for name in type_.entry.generics]))
    for owner in hierarchy.lineage(resolver, own):
        if not isinstance(owner.type, str) and not owner.marks & IMPLEMENTED:
            found = [
                entry
                for entry in members.own_members(resolver, owner.type, "constructor")
                if entry.kind == "constructor"
            ]
            if found:
                return Functions(tuple(found), type_, owner)
    return None


def call_operator(resolver: Resolver, value: Instance) -> Value:
    for name in (CALL_SIGNATURE, CONSTRUCT_SIGNATURE):
        entries, owner = members.declared_member(resolver, value, name)
        if entries:
            return names.value_of(resolver, entries, value, owner)
    for base in hierarchy.lineage(resolver, value):
        if base.type == FUNCTION:
            return base
    return None


def choose_overloads(resolver: Resolver, functions: Functions, arguments: tuple[Expr, ...]) -> Entries:
    """Overloads are one symbol, so they only need choosing where declarations from several places merge."""
    entries = functions.entries
    if all(entry.id == entries[0].id for entry in entries) or not all(entry.flags & BODILESS for entry in entries):
        return entries
    for entry, signature in zip(entries, signatures.signatures_of(resolver, functions), strict=False):
        if _accepts(resolver, signature, arguments):
            return (entry,)
    return entries


def result_of(resolver: Resolver, callee: Value, arguments: tuple[Expr, ...]) -> Value:
    if isinstance(callee, Either):
        return union([result_of(resolver, option, arguments) for option in callee.options])
    if isinstance(callee, Static):
        return types.prototype(resolver, callee) if callee.entry.kind == "class" else None
    signature = _choose(resolver, callee, arguments)
    if signature is None:
        return None
    result = signatures.declared_result(resolver, signature)
    return (
        types.instantiate(resolver, result, inference.call_bindings(resolver, signature, arguments))
        if is_generic(result)
        else result
    )


def expected_argument(resolver: Resolver, call: Expr, position: int, expected: Expr) -> Value:
    if not isinstance(call, Call):
        return None
    callee = resolver.select(resolver.evaluate(call.callee), call.arguments)
    signature = _choose(resolver, callee, call.arguments)
    wanted = signatures.parameter_at(resolver, signature, position) if signature else None
    if signature is None or not is_generic(wanted):
        return wanted
    others = list(call.arguments)
    others[position] = None  # It only stands in for the argument that is being asked about.
    bindings = inference.call_bindings(resolver, signature, tuple(others))
    if expected is not None and any(bindings[name] is None for name in signature.generics):
        implied: Bindings = dict.fromkeys(signature.generics)
        inference.infer(resolver, signatures.declared_result(resolver, signature), resolver.evaluate(expected), implied)
        bindings.update({name: value for name, value in implied.items() if bindings[name] is None})
    return types.instantiate(resolver, wanted, bindings)


def expected_parameter(resolver: Resolver, function: Value, position: int) -> Value:
    for signature in signatures.signatures_of(resolver, function)[-1:]:
        return types.instantiate(resolver, signatures.parameter_at(resolver, signature, position), signature.known)
    return None


def expected_result(resolver: Resolver, function: Value) -> Value:
    for signature in signatures.signatures_of(resolver, function)[-1:]:
        return types.instantiate(resolver, signatures.declared_result(resolver, signature), signature.known)
    return None


def _holder(resolver: Resolver, callee: Expr) -> Entry | None:
    while isinstance(callee, int) or code_of(callee) == APPLY:
        callee = resolver.shared[callee] if isinstance(callee, int) else operand_of(callee, 0)
    entries: Entries = ()
    if type(callee) is Member:
        entries = _holding_members(resolver, resolver.evaluate(callee.base), callee.name)
    elif type(callee) is Name:
        entries = names.declarations(resolver, callee)
    for entry in entries:
        if entry.id and entry.kind in HOLDER_KINDS and not entry.flags & PASSED_IN:
            return entry
    return None


def _choose(resolver: Resolver, callee: Value, arguments: tuple[Expr, ...]) -> signatures.Signature | None:
    """The first overload that accepts the arguments, or else the last."""
    found = signatures.signatures_of(resolver, callee)
    for signature in found[:-1]:
        if _accepts(resolver, signature, arguments):
            return signature
    return found[-1] if found else None


def _accepts(resolver: Resolver, signature: signatures.Signature, arguments: tuple[Expr, ...]) -> bool:
    for argument in arguments:
        if code_of(argument) == operations.SPREAD:
            return signature.variadic
    count = len(arguments)
    if count < signature.required or (count > len(signature.parameters) and not signature.variadic):
        return False
    for position in range(count):
        if not inference.fits(
            resolver, signatures.parameter_at(resolver, signature, position), resolver.evaluate(arguments[position])
        ):
            return False
    return True


def _holding_members(resolver: Resolver, base: Value, name: str) -> Entries:
    """A union has none, since each option would be called."""
    return () if type(types.apparent(resolver, base)) is Either else resolver.resolve_member(base, name).declarations
