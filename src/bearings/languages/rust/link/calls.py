"""Chooses among the impls that a call may run, and infers its type arguments and its result."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from bearings.languages.old.expressions import Expr
from bearings.languages.old.facts import Entry
from bearings.languages.rust import keys
from bearings.languages.rust.link import standard
from bearings.languages.rust.link.generics import (
    Bindings,
    argument,
    associated_bindings,
    borrowed,
    has_variables,
    is_a,
    is_projection,
    is_range,
    limited,
    matches,
    merged,
    name_of,
    referent,
    substitute,
)
from bearings.languages.rust.link.methods import MAX_DEREFS, Methods
from bearings.semantics.values import Functions, Instance, Outside, Static, Value, Variable

MANY_IMPLS = 16  # Fewer are quicker tried one by one.
POINTERS = frozenset({"Box", "Rc", "Arc"})
"""The table names one of them where any will do."""
CONVERSIONS = frozenset({"From", "TryFrom", "FromIterator"})
SLICING = frozenset({"get", "get_mut"})
CONSTRUCTORS = {"Some": "Option", "None": "Option", "Ok": "Result", "Err": "Result"}


class Signature(Struct, gc=False):
    parameters: Sequence[Value]
    """As the call's arguments see them: without the receiver of a method call."""
    result: Value
    bindings: Bindings
    predicates: Sequence[tuple[Value, Instance]] = ()


class Calls(Methods):
    def select(self, callee: Value, arguments: tuple[Expr, ...]) -> Value:
        if not isinstance(callee, Functions):
            return callee
        first = callee.entries[0]
        if len(callee.entries) == 1 and not self._has_outside_rivals(first):
            return callee
        return self.narrowed(callee, [self.evaluate(part) for part in arguments])

    def narrowed(self, callee: Functions, values: Sequence[Value]) -> Value:
        """Keep the functions that accept the arguments. Where `cfg` alone tells several apart, the first is meant."""
        self_type = argument(callee.owner)
        if self_type is not None and self._is_open(callee.entries[0], self_type) and None in map(referent, values):
            return Functions(callee.entries, callee.receiver, callee.owner, callee.arguments, certain=False)
        entries = [entry for entry in self._shortlist(callee, values) if self._accepts(callee, entry, values)]
        if not entries and self._has_outside_rivals(callee.entries[0]):
            name = name_of(callee.entries[0])
            return Outside(name if callee.receiver else f"::{name}", Instance("as", (self_type, Instance("_"))))
        entries = entries or list(callee.entries)
        active = self.most_active(entries)
        if len(active) > 1:
            active = self._most_specific(callee, active, values)
            entries = active
        certain = len(active) == 1 or len(entries) == 1
        return Functions(tuple(entries), callee.receiver, callee.owner, callee.arguments, certain)

    def through_trait(self, callee: Value, values: Sequence[Value], expected: Value) -> Value:
        """For `Trait::name(..)`: the function of the type that the arguments, or the result's use, make `Self`."""
        if isinstance(callee, Functions) and callee.owner and argument(callee.owner) is None:
            trait, name = argument(callee.owner, 1), name_of(callee.entries[0])
            signature = self.signature(callee)
            assert signature is not None
            self.infer(signature, values)
            self.learn(signature.result, expected, signature.bindings)
            self_type = self.concrete(signature.bindings.get("Self"))
        elif isinstance(callee, Outside) and is_a(argument(callee.receiver, 1), "trait"):
            trait, name = argument(callee.receiver), callee.name.removeprefix("::")
            self_type = self._outside_self(name, values, expected)
        else:
            return callee
        for _ in range(MAX_DEREFS):
            if self_type is None:
                break
            found = self.associated(self_type, name, None, trait)
            if isinstance(found, Functions):
                return Functions(found.entries, None, found.owner, callee.arguments)
            if not is_a(self_type, "&"):
                return found if isinstance(callee, Outside) else callee
            self_type = self.concrete(argument(self_type))
        return callee

    def result_of(self, callee: Value, arguments: tuple[Expr, ...]) -> Value:
        if isinstance(callee, Functions) and len(callee.entries) == 1:
            result = self.type_of(callee.entries[0])
            if not has_variables(result):
                return self.concrete(result)
        sliced = argument(callee.receiver) if isinstance(callee, Outside) and callee.name in SLICING else None
        if is_a(sliced, "[]") and arguments and is_range(self.evaluate(arguments[0])):
            return Instance("Option", (borrowed(sliced),))
        signature = self.signature(callee)
        if signature is None:
            return None
        if _lacks(signature.result, signature.bindings):
            self.infer(signature, [self.evaluate(part) for part in arguments])
        return self._result(callee, signature)

    def invoked(self, callee: Value, values: Sequence[Value]) -> Value:
        """The result of calling a value: a function, a constructor or a closure."""
        if isinstance(callee, Functions) and len(callee.entries) > 1:
            callee = self.narrowed(callee, values)
        signature = self.signature(callee)
        if signature is None:
            return None
        self.infer(signature, values)
        return self._result(callee, signature)

    def signature(self, callee: Value) -> Signature | None:
        if isinstance(callee, Functions):
            return self._project_signature(callee, callee.entries[0])
        if isinstance(callee, Outside):
            return self._standard_signature(callee)
        if isinstance(callee, Static):
            entry = callee.entry
            bindings = dict(zip(entry.generics, callee.arguments, strict=False))
            return Signature(self.parameter_types(entry), self.type_of(entry), bindings)
        if bound := self.function_bound(callee):
            inputs, output = argument(bound), argument(argument(bound, 1))
            bindings = {"": output}  # Its variables are the caller's own, and must stay.
            return Signature(inputs.arguments if isinstance(inputs, Instance) else (), Variable(""), bindings)
        return None

    def function_bound(self, value: Value) -> Instance | None:
        """The `Fn(..)` that a value can be called as."""
        for _ in range(MAX_DEREFS):
            value = self.concrete(value)
            if value is None:
                break
            if found := next((bound for bound in self.bounds(value) if bound.type == "Fn"), None):
                return found
            value = self.dereferenced(value)
        return None

    def wanted(self, callee: Value, earlier: Sequence[Value]) -> Value:
        """The type of the parameter that follows these arguments. For a type parameter, what its bounds say."""
        signature = self.signature(callee)
        if signature is None or len(earlier) >= len(signature.parameters):
            return None
        if isinstance(callee, Functions) and len(self.most_active(callee.entries)) > 1:
            return None
        type_ = signature.parameters[len(earlier)]
        if not isinstance(callee, Functions | Outside | Static):
            return type_
        self.infer(signature, earlier)
        if isinstance(variable := referent(type_), Variable) and signature.bindings.get(variable.name) is None:
            bounds = [
                bound
                for subject, bound in signature.predicates
                if isinstance(subject, Variable) and subject.name == variable.name and bound.type == "Fn"
            ]
            type_ = Instance("dyn", tuple(bounds)) if bounds else None
        return limited(self.normalised(substitute(type_, signature.bindings)))

    def infer(self, signature: Signature, values: Sequence[Value]) -> None:
        bindings = signature.bindings
        for wanted, given in zip(signature.parameters, values, strict=False):
            self.learn(wanted, given, bindings)
        for subject, bound in signature.predicates:
            if bound.arguments:
                self._learn_from_bound(bound, self.concrete(substitute(subject, bindings)), bindings)

    def learn(self, wanted: Value, given: Value, bindings: Bindings) -> None:
        """Bind type parameters from a value that is passed for a generic type, allowing for coercions."""
        if given is None or not has_variables(wanted) or is_projection(wanted):
            return
        if isinstance(wanted, Variable):
            bindings[wanted.name] = merged(bindings.get(wanted.name), given)
            return
        assert isinstance(wanted, Instance)
        given = self.concrete(given)
        if wanted.type == "dyn":
            for bound in wanted.arguments:
                if isinstance(bound, Instance):
                    self._learn_from_bound(bound, given, bindings)
        elif wanted.type == "Items":
            self.learn(argument(wanted), self.projection(given, "Item"), bindings)
        elif wanted.type in ("&", "*"):
            self.learn(argument(wanted), argument(given) if is_a(given, "&") or is_a(given, "*") else given, bindings)
        else:
            for _ in range(MAX_DEREFS):
                if isinstance(given, Instance) and (given.type == wanted.type or {given.type, wanted.type} <= POINTERS):
                    for inner, actual in zip(wanted.arguments, given.arguments, strict=False):
                        self.learn(inner, actual, bindings)
                    return
                if (given := self.dereferenced(given)) is None:
                    return

    def _learn_from_bound(self, bound: Instance, given: Value, bindings: Bindings) -> None:
        if given is None:
            return
        if bound.type == "Fn":
            inputs = self.normalised(substitute(argument(bound), bindings))
            if has_variables(output := argument(argument(bound, 1))):
                self.learn(
                    output, self.invoked(given, inputs.arguments if isinstance(inputs, Instance) else ()), bindings
                )
            return
        for name, wanted in associated_bindings(bound):
            self.learn(wanted, self.projection(given, name), bindings)
        if has_variables(first := argument(bound)) and not any(associated_bindings(bound)):
            known = [other for other in self.bounds(given) if other.type == bound.type]
            if not known and isinstance(bound.type, Entry):
                known = [self.as_implemented(given, bound.type)]
            for other in known[:1]:
                self.learn(first, argument(other), bindings)

    def _result(self, callee: Value, signature: Signature) -> Value:
        result = limited(self.normalised(substitute(signature.result, signature.bindings)))
        if isinstance(callee, Functions) and not callee.certain:
            others = [self._project_signature(callee, entry) for entry in callee.entries[1:]]
            if any(self.normalised(substitute(other.result, other.bindings)) != result for other in others):
                return None
        if isinstance(callee, Outside) and callee.name == "collect":
            return self.collected(result, self.projection(argument(callee.receiver), "Item"))
        return result

    def collected(self, container: Value, item: Value) -> Value:
        """A container whose written type has gaps, filled with what is collected into it."""
        if not isinstance(container, Instance) or not isinstance(container.type, str):
            return container
        if container.type in ("Result", "Option"):
            inner = self.collected(argument(container), argument(item))
            return Instance(container.type, (inner, *container.arguments[1:]))
        row = standard.row_of(container)
        if row and len(row.generics) == 2 and isinstance(item, Instance):
            return merged(container, Instance(container.type, item.arguments))
        return merged(container, Instance(container.type, (item,))) if row and row.generics else container

    def _project_signature(self, callee: Functions, entry: Entry) -> Signature:
        bindings: Bindings = {}
        if callee.owner is not None and (holder := self.holder_of(entry)):
            self_type, trait = callee.owner.arguments
            if holder.entry.kind == "trait":
                bindings["Self"] = self_type
            else:
                self.applies(holder, self_type, bindings)
            matches(holder.trait, trait, bindings)
        bindings.update(zip(entry.generics, callee.arguments, strict=False))
        header = self.header(entry.path, entry.members)
        parameters = self.parameter_types(entry)[0 if callee.receiver is None else 1 :]
        return Signature(parameters, self.type_of(entry), bindings, header.predicates if header else ())

    def _standard_signature(self, callee: Outside) -> Signature | None:
        self_type, holder, name = argument(callee.receiver), argument(callee.receiver, 1), callee.name
        if name in CONSTRUCTORS and holder is None:
            holder, name = Instance(CONSTRUCTORS[name]), f"::{name}"
        if not isinstance(holder, Instance) or not (row := standard.row_of(holder)):
            return None
        member = standard.member_of(row, name)
        if member is None:
            return None
        bindings: Bindings = dict(zip(row.generics, holder.arguments, strict=False))
        bindings.update(zip("AB", callee.arguments, strict=False))
        if name.startswith("::") and row.generics:  # The arguments may tell the type's own parameters.
            own = {name: Variable(name) for name in (*row.generics, "A", "B")}
            own_type: Bindings = {**own, "Self": Instance(holder.type, tuple([own[name] for name in row.generics]))}
            parameters = [substitute(parameter, own_type) for parameter in member.parameters]
            return Signature(parameters, substitute(member.result, own_type), bindings)
        bindings["Self"] = self_type
        return Signature(member.parameters, member.result, bindings)

    def _outside_self(self, name: str, values: Sequence[Value], expected: Value) -> Value:
        if name in ("default", "from", "from_iter"):
            return expected
        if name in ("try_from", "from_str", "deserialize") or not values:
            return None
        first = self.concrete(values[0])
        return self.concrete(argument(first)) if is_a(first, "&") else first

    def _trait_name(self, entry: Entry) -> str:
        """Of the outside trait with type arguments that a function implements."""
        holder = self.holder_of(entry) if entry.kind == "method" else None
        trait = holder.trait if holder and holder.entry.kind == "impl" else None
        return trait.type if trait and trait.arguments and isinstance(trait.type, str) else ""

    def _has_outside_rivals(self, entry: Entry) -> bool:
        """Whether the library or a derive may implement the same trait for other arguments."""
        return bool(self.remember(self._trait_name, entry))

    def _is_open(self, entry: Entry, self_type: Value) -> bool:
        """Whether an impl is one among an outside type's many, as `From<Mine> for String` is."""
        return self._has_outside_rivals(entry) and self._is_outside(self_type)

    def _shortlist(self, callee: Functions, values: Sequence[Value]) -> Sequence[Entry]:
        """A quick first choice among very many impls, as an error type has of `From`."""
        given = self.normalised(values[0]) if len(callee.entries) > MANY_IMPLS and len(values) == 1 else None
        if type(given) is not Instance or isinstance(given.type, str):
            return callee.entries
        sources = self.remember(self._converted_types, callee.entries) or ()
        return [entry for entry, type_ in zip(callee.entries, sources, strict=False) if type_ in (None, given.type)]

    def _converted_types(self, entries: Sequence[Entry]) -> Sequence[Entry | None]:
        """For each function, the project's type that it converts from, if it is a conversion from one."""
        types = [self.parameter_types(entry) if self._trait_name(entry) in CONVERSIONS else () for entry in entries]
        named = [each[0].type if each and isinstance(each[0], Instance) else None for each in types]
        return [type_ if isinstance(type_, Entry) else None for type_ in named]

    def _accepts(self, callee: Functions, entry: Entry, values: Sequence[Value]) -> bool:
        signature = self._project_signature(callee, entry)
        if len(signature.parameters) != len(values):
            return False
        holder = self.holder_of(entry)
        if holder is None or holder.trait is None or not holder.trait.arguments:
            return all(
                self._coerces(wanted, given, signature.bindings)
                for wanted, given in zip(signature.parameters, values, strict=True)
            )
        for wanted, given in zip(signature.parameters, values, strict=True):
            given = self.normalised(given)
            is_exact = holder.trait.type in CONVERSIONS or not entry.flags & keys.BY_REFERENCE
            if not (matches(wanted, given, signature.bindings) if is_exact else self._coerces(wanted, given, {})):
                return False
        return all(
            self.implements(self.concrete(substitute(subject, signature.bindings)), bound.type) is not False
            for subject, bound in holder.predicates
        )

    def _coerces(self, wanted: Value, given: Value, bindings: Bindings) -> bool:
        wanted, given = referent(wanted), self.concrete(referent(given))
        if is_a(wanted, "dyn") or not isinstance(given, Instance) or is_a(given, "dyn"):
            return True
        for _ in range(MAX_DEREFS):
            if matches(wanted, given, dict(bindings)) or (is_a(wanted, "[]") and is_a(given, "[]")):
                return True
            if (given := self.dereferenced(given)) is None:
                break
        return False

    def _most_specific(self, callee: Functions, entries: list[Entry], values: Sequence[Value]) -> list[Entry]:
        """Impls cannot overlap: if one names the known types outright, a generic one does not apply after all."""
        if None in map(referent, values):
            return entries

        def is_blanket(entry: Entry) -> bool:
            holder = self.holder_of(entry)
            written = (holder.type, argument(holder.trait)) if holder else ()
            return any(isinstance(referent(part), Variable) for part in written)

        specific = [entry for entry in entries if not is_blanket(entry)] or entries
        if len(specific) > 1 and any(is_a(value, "{integer}") for value in values):
            plain = [Instance("i32") if is_a(value, "{integer}") else value for value in values]
            return [entry for entry in specific if self._accepts(callee, entry, plain)] or specific
        return specific


def _lacks(type_: Value, bindings: Bindings) -> bool:
    """Whether the arguments have anything left to tell about a type."""
    if isinstance(type_, Variable):
        known = bindings.get(type_.name)
        return known is None or (isinstance(known, Instance) and None in known.arguments)
    return isinstance(type_, Instance) and any(_lacks(part, bindings) for part in type_.arguments)
