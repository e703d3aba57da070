"""The signatures of whatever can be called."""

from __future__ import annotations

from typing import Final

from bearings.facts.entries import Entry
from bearings.facts.kinds import FUNCTION_KINDS
from bearings.languages.typescript.keys import (
    SIGNATURE_VARIABLE,
)
from bearings.languages.typescript.link import calls, members, names, types
from bearings.languages.typescript.link.algebra import (
    FUNCTION,
    INTERSECTION,
    VARIADIC,
    WITH_THIS,
    Bindings,
    form_of,
    options_of,
    parts_of,
    variable_names,
)
from bearings.languages.typescript.link.library import library_entries
from bearings.semantics.resolver import Resolver
from bearings.semantics.values import Either, Functions, Instance, Outside, Static, Value, Variable

HELD: Final = Instance("held")
"""The owner of a callee that only holds a function, which is its receiver."""


class Signature:
    def __init__(
        self,
        parameters: tuple[Value, ...],
        variadic: bool,
        generics: tuple[str, ...],
        known: Bindings,
        result: Value | Entry,
        required: int = 0,
    ) -> None:
        self.parameters = parameters
        self.variadic = variadic
        self.generics = generics
        self.known = known
        """The type arguments of the receiver, and those written in the call."""
        self.result = result
        """A function's entry until the result is needed, as inferring it may take a while."""
        self.required = required


def signatures_of(resolver: Resolver, callee: Value) -> list[Signature]:
    if callee is None:
        return []
    resolver.depth.enter()
    found = _signatures(resolver, names.whole_export(resolver, types.apparent(resolver, callee)))
    resolver.depth.leave()
    return found


def parameter_at(resolver: Resolver, signature: Signature, position: int) -> Value:
    parameters = signature.parameters
    if signature.variadic and position >= len(parameters) - 1:
        rest = parameters[-1]
        if type(rest) is Variable:
            rest = types.instantiate(resolver, rest, signature.known)
        return types.item(resolver, rest, str(position - len(parameters) + 1))
    return parameters[position] if position < len(parameters) else None


def declared_result(resolver: Resolver, signature: Signature) -> Value:
    return resolver.type_of(signature.result) if isinstance(signature.result, Entry) else signature.result


def _signatures(resolver: Resolver, callee: Value) -> list[Signature]:
    if type(callee) is Functions:
        if callee.owner is HELD or callee.entries[0].kind not in FUNCTION_KINDS:
            return _with_written(signatures_of(resolver, callee.receiver), callee.arguments)
        return _with_written([_signature(resolver, callee, entry) for entry in callee.entries], callee.arguments)
    if type(callee) is Outside:
        return _with_written(_library_signatures(resolver, callee), callee.arguments)
    if type(callee) is Static:
        if callee.entry.kind != "class":
            return []
        return signatures_of(resolver, calls.constructors(resolver, callee)) or [
            Signature((), False, (), {}, types.prototype(resolver, callee))
        ]
    if type(callee) is Either or form_of(callee) == INTERSECTION:
        for part in parts_of(callee, INTERSECTION) or options_of(callee):
            if found := signatures_of(resolver, part):
                return found
        return []
    if type(callee) is not Instance:
        return []
    if callee.type == FUNCTION:
        parts = callee.arguments[:-1] if callee.marks & WITH_THIS else callee.arguments
        own = [name for name in variable_names(callee) if name.endswith(SIGNATURE_VARIABLE)]
        return [Signature(parts[1:], bool(callee.marks & VARIADIC), tuple(dict.fromkeys(own)), {}, parts[0])]
    return [] if isinstance(callee.type, str) else signatures_of(resolver, calls.call_operator(resolver, callee))


def _signature(resolver: Resolver, callee: Functions, entry: Entry) -> Signature:
    parameters = resolver.parameter_types(entry)
    variadic = bool(parameters) and entry.parameters[-1].variadic
    required = len([each for each in entry.parameters if not (each.optional or each.variadic)])
    known = members.receiver_bindings(callee.receiver, callee.owner)
    if callee.receiver is members.INDIRECT:
        return Signature((), False, entry.generics, {}, entry)
    if entry.kind != "constructor" or not isinstance(callee.receiver, Static):
        for name in entry.generics:
            known.pop(name, None)
        return Signature(parameters, variadic, entry.generics, known, entry, required)
    class_, written = callee.receiver.entry, callee.receiver.arguments
    parameters = tuple([types.instantiate(resolver, parameter, known) for parameter in parameters])
    result = types.declared_type(resolver, class_, written or tuple([Variable(name) for name in class_.generics]))
    known = dict(zip(class_.generics, written, strict=False))
    return Signature(parameters, variadic, class_.generics, known, result, required)


def _library_signatures(resolver: Resolver, callee: Outside) -> list[Signature]:
    if callee.receiver is not None:
        return signatures_of(resolver, callee.receiver)
    entries = library_entries(callee.name)
    return signatures_of(resolver, names.value_of(resolver, entries)) if entries else []


def _with_written(found: list[Signature], written: tuple[Value, ...]) -> list[Signature]:
    if not written:
        return found
    for signature in found:
        signature.known.update(zip(signature.generics, written, strict=False))
    return [signature for signature in found if len(signature.generics) >= len(written)] or found
