"""Infers type arguments, and tells which values may be passed as a type."""

from __future__ import annotations

from typing import Final

from bearings.facts.entries import Entry
from bearings.facts.expressions import Expr
from bearings.languages.typescript.link import calls, hierarchy, signatures, types
from bearings.languages.typescript.link.algebra import (
    FUNCTION,
    INTERSECTION,
    NOTHING,
    PRIMITIVES,
    RECORD,
    TEXT,
    Bindings,
    built,
    category,
    form_of,
    options_of,
    parts_of,
    properties_of,
    union,
)
from bearings.semantics.resolver import Resolver
from bearings.semantics.substitution import is_generic
from bearings.semantics.values import Either, Instance, Value, Variable

MAX_INFERENCE_DEPTH: Final = 6  # Callable interfaces may take and return themselves.


def infer(resolver: Resolver, wanted: Value, given: Value, bindings: Bindings, depth: int = 0) -> None:
    """Fill in the bindings that are still None, from a value that is passed where a generic type is wanted."""
    if given is None or given == NOTHING or depth > MAX_INFERENCE_DEPTH:
        return
    if isinstance(wanted, Variable):
        if wanted.name in bindings and bindings[wanted.name] is None:
            bindings[wanted.name] = given
            for bound in wanted.bounds:
                infer(resolver, bound, given, bindings, depth + 1)
    elif isinstance(wanted, Either):
        _infer_union(resolver, wanted, given, bindings, depth)
    elif isinstance(wanted, Instance) and is_generic(wanted):
        for option in options_of(given):
            for part, match in _matching_parts(resolver, wanted, option):
                infer(resolver, part, match, bindings, depth + 1)


def fits(resolver: Resolver, wanted: Value, given: Value) -> bool:
    """False only where a value surely cannot be passed as a type."""
    wanted, given = types.apparent(resolver, wanted), types.apparent(resolver, given)
    if wanted is None or given is None or given == NOTHING:
        return True
    if isinstance(given, Either):
        return any(fits(resolver, wanted, option) for option in given.options)
    if isinstance(wanted, Either):
        return any(fits(resolver, option, given) for option in wanted.options)
    wanted_form, given_form = form_of(wanted), form_of(given)
    if wanted_form.startswith(TEXT) and given_form.startswith(TEXT):
        return wanted_form == given_form
    if wanted_form == "tuple":
        return len(parts_of(wanted, "tuple")) == len(parts_of(given, "tuple"))
    if wanted == NOTHING:
        return False
    one, other = _category(resolver, wanted), _category(resolver, given)
    if one == "object" == other and isinstance(wanted, Instance) and isinstance(given, Instance):
        classes = all(isinstance(each.type, Entry) and each.type.kind == "class" for each in (wanted, given))
        return not classes or any(ancestor.type is wanted.type for ancestor in hierarchy.lineage(resolver, given))
    return not one or not other or one == other


def call_bindings(resolver: Resolver, signature: signatures.Signature, arguments: tuple[Expr, ...]) -> Bindings:
    """The type arguments of a call."""
    inferred: Bindings = {name: None for name in signature.generics if name not in signature.known}
    if inferred:
        parameters = [signatures.parameter_at(resolver, signature, position) for position in range(len(arguments))]
        # A callback's parameters say less than the values that will be passed to it, so callbacks come last.
        for callbacks in (False, True):
            for position, wanted in enumerate(parameters):
                if (form_of(wanted) == FUNCTION) == callbacks and None in inferred.values() and is_generic(wanted):
                    infer(resolver, wanted, resolver.evaluate(arguments[position]), inferred)
        rest = signature.parameters[-1] if signature.variadic and signature.parameters else None
        if type(rest) is Variable and len(arguments) >= len(signature.parameters):
            passed = [resolver.evaluate(argument) for argument in arguments[len(signature.parameters) - 1 :]]
            infer(resolver, rest, built("tuple", tuple(passed)), inferred)
    inferred.update(signature.known)
    return inferred


def _category(resolver: Resolver, value: Value) -> str:
    if isinstance(value, Instance) and isinstance(value.type, Entry):
        if calls.call_operator(resolver, value):
            return FUNCTION
        return "" if any(isinstance(base.type, str) for base in hierarchy.lineage(resolver, value)) else "object"
    return category(value)


def _infer_union(resolver: Resolver, wanted: Either, given: Value, bindings: Bindings, depth: int) -> None:
    """In `T | Promise<T>`, the bare parameter takes only what no other option matches."""
    bare = [option for option in wanted.options if isinstance(option, Variable)]
    others = [option for option in wanted.options if isinstance(option, Instance)]
    rest = []
    for each in options_of(given):
        pairs = [pair for option in others if is_generic(option) for pair in _matching_parts(resolver, option, each)]
        for part, match in pairs:
            infer(resolver, part, match, bindings, depth + 1)
        if not pairs and each not in others:
            rest.append(each)
    if bare and rest:
        infer(resolver, bare[0], union(rest), bindings, depth + 1)


def _matching_parts(resolver: Resolver, wanted: Instance, given: Value) -> list[tuple[Value, Value]]:
    form = form_of(wanted)
    if form == INTERSECTION:
        return [(part, given) for part in wanted.arguments]
    given = types.apparent(resolver, given)
    if parts := parts_of(given, INTERSECTION):
        for part in parts:
            if pairs := _matching_parts(resolver, wanted, part):
                return pairs
        return []
    if isinstance(given, Instance) and form != FUNCTION:
        for ancestor in hierarchy.lineage(resolver, given):
            if ancestor.type == wanted.type:
                return list(zip(wanted.arguments, ancestor.arguments, strict=False))
        if form in types.SEQUENCES and form_of(given) not in PRIMITIVES:
            element = types.element(resolver, given)
            return [(wanted.arguments[0], element)] if element or form_of(given) == "Array" else []
        if form == "Record":
            return [(wanted.arguments[-1], types.index(resolver, given, None))]
        if not form and form_of(given).startswith(RECORD):
            return [(resolver.member(wanted, name), value) for name, value in properties_of(given).items()]
        if not form and isinstance(given.type, Entry):
            for ancestor in hierarchy.lineage(resolver, wanted):
                if ancestor.type is given.type:
                    return list(zip(ancestor.arguments, given.arguments, strict=False))
            if given.type.kind == "object":
                return [(resolver.member(wanted, name), resolver.member(given, name)) for name in given.type.names]
    return _matching_signatures(resolver, wanted, given)


def _matching_signatures(resolver: Resolver, wanted: Value, given: Value) -> list[tuple[Value, Value]]:
    ours = signatures.signatures_of(resolver, wanted)
    theirs = signatures.signatures_of(resolver, given) if ours else []
    if not theirs:
        return []
    one, other = ours[-1], theirs[-1]
    known: Bindings = {**dict.fromkeys(other.generics), **other.known}
    pairs = [(signatures.declared_result(resolver, one), signatures.declared_result(resolver, other))]
    pairs.extend(zip(one.parameters, other.parameters, strict=False))
    return [
        (types.instantiate(resolver, left, one.known), types.instantiate(resolver, right, known))
        for left, right in pairs
    ]
