"""Evaluates calls: picks the overload, infers type arguments, and tells callbacks the types of their parameters."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from bearings.facts.kinds import FUNCTION_KINDS
from bearings.languages.old.expressions import Call, Expr, Op
from bearings.languages.old.facts import Entry
from bearings.languages.typescript.link.algebra import (
    FUNCTION,
    IMPLEMENTED,
    INTERSECTION,
    NOTHING,
    PRIMITIVES,
    RECORD,
    TEXT,
    VARIADIC,
    WITH_THIS,
    category,
    form_of,
    options_of,
    parts_of,
    properties_of,
    union,
)
from bearings.languages.typescript.link.library import library_entries
from bearings.languages.typescript.link.members import INDIRECT
from bearings.languages.typescript.link.types import SEQUENCES, Types
from bearings.languages.typescript.vocabulary import CALL_SIGNATURE, CONSTRUCT_SIGNATURE, SIGNATURE_VARIABLE
from bearings.semantics.substitution import is_generic
from bearings.semantics.values import Either, Functions, Instance, Outside, Static, Value, Variable

MAX_INFERENCE_DEPTH = 6  # Callable interfaces may take and return themselves.

Bindings = dict[str, Value]


class Signature(Struct, gc=False):
    parameters: tuple[Value, ...]
    variadic: bool
    generics: tuple[str, ...]
    known: Bindings
    """The type arguments of the receiver, and those written in the call."""
    result: Value | Entry
    """A function's entry until the result is needed, as inferring it may take a while."""
    required: int = 0


class Calls(Types):
    def select(self, callee: Value, arguments: tuple[Expr, ...]) -> Value:
        if isinstance(callee, Functions) and len(callee.entries) == 1:
            return callee
        callee = self.whole_export(self.apparent(callee))
        if isinstance(callee, Either):
            return union([self.select(option, arguments) for option in callee.options])
        if parts := parts_of(callee, INTERSECTION):
            return next((self.select(part, arguments) for part in parts if self.signatures(part)), None)
        return super().select(callee, arguments)

    def constructors(self, type_: Static) -> Value:
        if type_.entry.kind != "class":
            return None
        own = Instance(type_.entry, tuple([Variable(name) for name in type_.entry.generics]))
        for owner in self.lineage(own):
            if not isinstance(owner.type, str) and not owner.marks & IMPLEMENTED:
                found = [entry for entry in self.own_members(owner.type, "constructor") if entry.kind == "constructor"]
                if found:
                    return Functions(tuple(found), type_, owner)
        return None

    def call_operator(self, value: Instance) -> Value:
        for name in (CALL_SIGNATURE, CONSTRUCT_SIGNATURE):
            entries, owner = self.declared_member(value, name)
            if entries:
                return self.value_of(entries, value, owner)
        return next((base for base in self.lineage(value) if base.type == FUNCTION), None)

    def choose_overloads(self, functions: Functions, arguments: tuple[Expr, ...]) -> Sequence[Entry]:
        """Overloads are one symbol, so they only need choosing where declarations from several places merge."""
        entries = functions.entries
        if all(entry.id == entries[0].id for entry in entries) or not all(entry.data for entry in entries):
            return entries
        pairs = zip(entries, self.signatures(functions), strict=False)
        return [entry for entry, signature in pairs if self._accepts(signature, arguments)][:1] or entries

    def result_of(self, callee: Value, arguments: tuple[Expr, ...]) -> Value:
        if isinstance(callee, Either):
            return union([self.result_of(option, arguments) for option in callee.options])
        if isinstance(callee, Static):
            return self.prototype(callee) if callee.entry.kind == "class" else None
        signature = self._choose(callee, arguments)
        if signature is None:
            return None
        result = self._result(signature)
        return self.instantiate(result, self._bindings(signature, arguments)) if is_generic(result) else result

    def signatures(self, callee: Value) -> list[Signature]:
        callee = self.apparent(callee)
        if isinstance(callee, Functions):
            if callee.entries[0].kind not in FUNCTION_KINDS:
                return self._with_written(self.signatures(callee.receiver), callee.arguments)
            return self._with_written([self._signature(callee, entry) for entry in callee.entries], callee.arguments)
        if isinstance(callee, Outside):
            return self._with_written(self._library_signatures(callee), callee.arguments)
        if isinstance(callee, Static):
            callee = self.whole_export(callee)
            if isinstance(callee, Static):
                found = self.signatures(self.constructors(callee))
                return found or (
                    [Signature((), False, (), {}, self.prototype(callee))] if callee.entry.kind == "class" else []
                )
            return self.signatures(callee)
        if isinstance(callee, Either) or form_of(callee) == INTERSECTION:
            parts = callee.options if isinstance(callee, Either) else parts_of(callee, INTERSECTION)
            return next(filter(None, map(self.signatures, parts)), [])
        if not isinstance(callee, Instance):
            return []
        if callee.type == FUNCTION:
            result, *parameters = callee.arguments[: -1 if callee.marks & WITH_THIS else None]
            own = tuple(dict.fromkeys(_own_variables(callee)))
            return [Signature(tuple(parameters), bool(callee.marks & VARIADIC), own, {}, result)]
        return [] if isinstance(callee.type, str) else self.signatures(self.call_operator(callee))

    # What a context expects.

    def expected_argument(self, call: Expr, position: str, expected: Expr) -> Value:
        if not isinstance(call, Call):
            return None
        callee = self.select(self.evaluate(call.callee), call.arguments)
        signature = self._choose(callee, call.arguments)
        wanted = self._parameter(signature, int(position)) if signature else None
        if signature is None or not is_generic(wanted):
            return wanted
        bindings = self._bindings(signature, call.arguments)
        if expected is not None and any(bindings[name] is None for name in signature.generics):
            implied: Bindings = dict.fromkeys(signature.generics)
            self.infer(self._result(signature), self.evaluate(expected), implied)
            bindings.update({name: value for name, value in implied.items() if bindings[name] is None})
        return self.instantiate(wanted, bindings)

    def expected_parameter(self, function: Value, position: int) -> Value:
        for signature in self.signatures(function)[-1:]:
            return self.instantiate(self._parameter(signature, position), signature.known)
        return None

    def expected_result(self, function: Value) -> Value:
        for signature in self.signatures(function)[-1:]:
            return self.instantiate(self._result(signature), signature.known)
        return None

    # Inference.

    def infer(self, wanted: Value, given: Value, bindings: Bindings, depth: int = 0) -> None:
        """Fill in the bindings that are still None, from a value that is passed where a generic type is wanted."""
        if given is None or given == NOTHING or depth > MAX_INFERENCE_DEPTH:
            return
        if isinstance(wanted, Variable):
            if wanted.name in bindings and bindings[wanted.name] is None:
                bindings[wanted.name] = given
                for bound in wanted.bounds:
                    self.infer(bound, given, bindings, depth + 1)
        elif isinstance(wanted, Either):
            self._infer_union(wanted, given, bindings, depth)
        elif isinstance(wanted, Instance) and is_generic(wanted):
            for option in options_of(given):
                for pair in self._matching_parts(wanted, option):
                    self.infer(*pair, bindings, depth + 1)

    def fits(self, wanted: Value, given: Value) -> bool:
        """False only where a value surely cannot be passed as a type."""
        wanted, given = self.apparent(wanted), self.apparent(given)
        if wanted is None or given is None or given == NOTHING:
            return True
        if isinstance(given, Either):
            return any(self.fits(wanted, option) for option in given.options)
        if isinstance(wanted, Either):
            return any(self.fits(option, given) for option in wanted.options)
        wanted_form, given_form = form_of(wanted), form_of(given)
        if wanted_form.startswith(TEXT) and given_form.startswith(TEXT):
            return wanted_form == given_form
        if wanted_form == "tuple":
            return len(parts_of(wanted, "tuple")) == len(parts_of(given, "tuple"))
        if wanted == NOTHING:
            return False
        one, other = self._category(wanted), self._category(given)
        if one == "object" == other and isinstance(wanted, Instance) and isinstance(given, Instance):
            classes = all(isinstance(each.type, Entry) and each.type.kind == "class" for each in (wanted, given))
            return not classes or any(ancestor.type is wanted.type for ancestor in self.lineage(given))
        return not one or not other or one == other

    def _category(self, value: Value) -> str:
        if isinstance(value, Instance) and isinstance(value.type, Entry):
            if self.call_operator(value):
                return FUNCTION
            return "" if any(isinstance(base.type, str) for base in self.lineage(value)) else "object"
        return category(value)

    def _infer_union(self, wanted: Either, given: Value, bindings: Bindings, depth: int) -> None:
        """In `T | Promise<T>`, the bare parameter takes only what no other option matches."""
        bare = [option for option in wanted.options if isinstance(option, Variable)]
        others = [option for option in wanted.options if isinstance(option, Instance)]
        rest = []
        for each in options_of(given):
            pairs = [pair for option in others if is_generic(option) for pair in self._matching_parts(option, each)]
            for pair in pairs:
                self.infer(*pair, bindings, depth + 1)
            if not pairs and each not in others:
                rest.append(each)
        if bare and rest:
            self.infer(bare[0], union(rest), bindings, depth + 1)

    def _matching_parts(self, wanted: Instance, given: Value) -> list[tuple[Value, Value]]:
        form = form_of(wanted)
        if form == INTERSECTION:
            return [(part, given) for part in wanted.arguments]
        given = self.apparent(given)
        if parts := parts_of(given, INTERSECTION):
            return next(filter(None, (self._matching_parts(wanted, part) for part in parts)), [])
        if isinstance(given, Instance) and form != FUNCTION:
            for ancestor in self.lineage(given):
                if ancestor.type == wanted.type:
                    return list(zip(wanted.arguments, ancestor.arguments, strict=False))
            if form in SEQUENCES and form_of(given) not in PRIMITIVES:
                element = self.element(given)
                return [(wanted.arguments[0], element)] if element or form_of(given) == "Array" else []
            if form == "Record":
                return [(wanted.arguments[-1], self.index(given, None))]
            if not form and form_of(given).startswith(RECORD):
                return [(self.member(wanted, name), value) for name, value in properties_of(given).items()]
            if not form and isinstance(given.type, Entry):
                for ancestor in self.lineage(wanted):
                    if ancestor.type is given.type:
                        return list(zip(ancestor.arguments, given.arguments, strict=False))
                if given.type.kind == "object":
                    return [(self.member(wanted, name), self.member(given, name)) for name in given.type.data or ()]
        return self._matching_signatures(wanted, given)

    def _matching_signatures(self, wanted: Value, given: Value) -> list[tuple[Value, Value]]:
        ours = self.signatures(wanted)
        theirs = self.signatures(given) if ours else []
        if not theirs:
            return []
        one, other = ours[-1], theirs[-1]
        known = {**dict.fromkeys(other.generics), **other.known}
        pairs = zip((self._result(one), *one.parameters), (self._result(other), *other.parameters), strict=False)
        return [(self.instantiate(left, one.known), self.instantiate(right, known)) for left, right in pairs]

    def _bindings(self, signature: Signature, arguments: tuple[Expr, ...]) -> Bindings:
        inferred: Bindings = dict.fromkeys([name for name in signature.generics if name not in signature.known])
        pairs = [(self._parameter(signature, at), argument) for at, argument in enumerate(arguments) if inferred]
        # A callback's parameters say less than the values that will be passed to it.
        for wanted, argument in sorted(pairs, key=lambda pair: form_of(pair[0]) == FUNCTION):
            if None in inferred.values() and is_generic(wanted):
                self.infer(wanted, self.evaluate(argument), inferred)
        return {**inferred, **signature.known}

    def _choose(self, callee: Value, arguments: tuple[Expr, ...]) -> Signature | None:
        signatures = self.signatures(callee)
        if len(signatures) < 2:
            return signatures[0] if signatures else None
        return next((each for each in signatures if self._accepts(each, arguments)), signatures[-1])

    def _accepts(self, signature: Signature, arguments: tuple[Expr, ...]) -> bool:
        if any(type(argument) is Op and argument.name == "spread" for argument in arguments):
            return signature.variadic
        if len(arguments) < signature.required or (
            len(arguments) > len(signature.parameters) and not signature.variadic
        ):
            return False
        return all(self.fits(self._parameter(signature, at), self.evaluate(each)) for at, each in enumerate(arguments))

    def _parameter(self, signature: Signature, position: int) -> Value:
        parameters = signature.parameters
        if signature.variadic and position >= len(parameters) - 1:
            rest = (
                self.instantiate(parameters[-1], signature.known)
                if isinstance(parameters[-1], Variable)
                else parameters[-1]
            )
            return self.item(rest, str(position - len(parameters) + 1))
        return parameters[position] if position < len(parameters) else None

    def _result(self, signature: Signature) -> Value:
        return self.type_of(signature.result) if isinstance(signature.result, Entry) else signature.result

    def _signature(self, callee: Functions, entry: Entry) -> Signature:
        parameters = self.parameter_types(entry)
        variadic = bool(parameters) and entry.parameters[-1].variadic
        required = sum(not (parameter.optional or parameter.variadic) for parameter in entry.parameters)
        known = self.receiver_bindings(callee.receiver, callee.owner)
        if callee.receiver is INDIRECT:
            return Signature((), False, entry.generics, {}, entry)
        if entry.kind != "constructor" or not isinstance(callee.receiver, Static):
            for name in entry.generics:
                known.pop(name, None)
            return Signature(parameters, variadic, entry.generics, known, entry, required)
        class_, written = callee.receiver.entry, callee.receiver.arguments
        parameters = tuple([self.instantiate(parameter, known) for parameter in parameters])
        result = self.declared_type(class_, written or tuple([Variable(name) for name in class_.generics]))
        known = dict(zip(class_.generics, written, strict=False))
        return Signature(parameters, variadic, class_.generics, known, result, required)

    def _library_signatures(self, callee: Outside) -> list[Signature]:
        if callee.receiver is not None:
            return self.signatures(callee.receiver)
        entries = library_entries(callee.name)
        return self.signatures(self.value_of(entries)) if entries else []

    def _with_written(self, signatures: list[Signature], written: tuple[Value, ...]) -> list[Signature]:
        if not written:
            return signatures
        for signature in signatures:
            signature.known.update(zip(signature.generics, written, strict=False))
        return [signature for signature in signatures if len(signature.generics) >= len(written)] or signatures


def _own_variables(value: Value) -> list[str]:
    """The type parameters that a function type declares itself."""
    if isinstance(value, Variable):
        return [value.name] if value.name.endswith(SIGNATURE_VARIABLE) else []
    parts = value.arguments if isinstance(value, Instance) else value.options if isinstance(value, Either) else ()
    return [name for part in parts for name in _own_variables(part)]
