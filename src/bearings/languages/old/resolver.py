"""The type-directed evaluation of expressions that all languages share. A language overrides the rules that differ."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from bearings.facts.kinds import CONTAINER_KINDS, FUNCTION_KINDS, TYPE_KINDS
from bearings.languages.old.expressions import Call, Expr, Member, Name, Op
from bearings.languages.old.facts import Entry
from bearings.languages.old.lookups import Lookups, Table
from bearings.semantics.substitution import bindings_of, is_generic, one_of, substitute, unify
from bearings.semantics.values import Either, Functions, Instance, Outside, Static, Value, Variable

MAX_ANCESTORS = 100  # Real hierarchies stay below 30; a template that inherits from itself never ends.


class Resolver(Lookups, ABC):
    def __init__(self, table: Table, seed: int, roots: Sequence[str]) -> None:
        super().__init__(table, seed, roots)
        self.path = ""
        """The file in which the expression being evaluated was written."""
        self.operations: dict[str, Callable[..., Value]] = {
            "instance": lambda type_: self.instance_of(self.evaluate(type_)),
            "apply": lambda generic, *arguments: self.apply(self.evaluate(generic), self.instances(arguments)),
            "outside": lambda name, *arguments: Instance(name, self.instances(arguments)),
            "variable": lambda name, *bounds: Variable(name, self.instances(bounds)),
            "either": lambda *options: one_of([self.evaluate(option) for option in options]),
            "own": lambda key: self.value_of([entry for entry in self.lookup(key) if entry.path == self.path]),
        }
        self.shared: list[Expr] = []
        self._values: dict[int, Value] = {}
        self._callees: dict[int, Value] = {}

    # The rules of a language.

    @abstractmethod
    def resolve_name(self, scope: str, text: str) -> Value:
        """What an identifier means in a scope of the file `self.path`."""

    def own_members(self, container: Entry, name: str) -> Sequence[Entry]:
        """The members of that name that a container declares itself."""
        return self.lookup(container.members + name)

    def outside_member(self, base: Instance | Outside, name: str) -> Value:
        return Outside(name, base)

    def call_outside(self, callee: Outside, arguments: tuple[Expr, ...]) -> Value:
        """The result of a function that the project does not define; a language knows its standard library's."""
        return None

    def missing_member(self, base: Instance | Static, name: str) -> Value:
        """A member that no project type declares may be an outside base's."""
        if (type_ := self.instance_of(base)) and isinstance(type_, Instance):
            for ancestor in self.lineage(type_):
                if isinstance(ancestor.type, str):
                    return self.outside_member(ancestor, name)
        return None

    def constructors(self, type_: Static) -> Value:
        """The functions that calling a type runs, if it declares any."""
        return None

    def call_operator(self, value: Instance) -> Value:
        """The functions that calling a value runs."""
        return None

    def choose_overloads(self, functions: Functions, arguments: tuple[Expr, ...]) -> Sequence[Entry]:
        """Narrow several functions of one name to the best. If several symbols remain, the call is a possible one."""
        return [entry for entry in functions.entries if accepts_count(entry, len(arguments))] or functions.entries

    def order_ancestors(self, type_: Entry) -> tuple[Instance, ...]:
        """A type's bases and theirs, in the order in which members are looked for."""
        found: dict[Entry | str, Instance] = {}
        for base in self.bases(type_):
            for ancestor in self.lineage(base):
                found.setdefault(ancestor.type, ancestor)
        return tuple(found.values())[:MAX_ANCESTORS]

    def instance_of(self, type_: Value) -> Value:
        if isinstance(type_, Static):
            return Instance(type_.entry, type_.arguments) if type_.entry.kind in TYPE_KINDS else None
        if isinstance(type_, Outside):
            return Instance(type_.name, type_.arguments)
        if isinstance(type_, Either):
            return one_of([self.instance_of(option) for option in type_.options])
        return None if isinstance(type_, Functions) else type_

    def apply(self, generic: Value, arguments: tuple[Value, ...]) -> Value:
        if isinstance(generic, Static):
            return Static(generic.entry, arguments)
        if isinstance(generic, Outside):
            return Outside(generic.name, generic.receiver, arguments)
        if isinstance(generic, Functions):
            return Functions(generic.entries, generic.receiver, generic.owner, arguments, generic.certain)
        return generic

    def value_of(self, entries: Sequence[Entry], receiver: Value = None, owner: Instance | None = None) -> Value:
        """What the entries that a name led to mean."""
        if not entries:
            return None
        first = entries[0]
        if first.kind in FUNCTION_KINDS:
            return Functions(tuple([entry for entry in entries if entry.kind in FUNCTION_KINDS]), receiver, owner)
        if first.kind in CONTAINER_KINDS:
            return Static(first)
        value = self.type_of(first)
        return substitute(value, bindings_of(owner)) if owner is not None and owner.arguments else value

    def member(self, base: Value, name: str) -> Value:
        if isinstance(base, Instance):
            if isinstance(base.type, str):
                return self.outside_member(base, name)
            return self.remember(self.project_member, base, name)
        if isinstance(base, Static):
            return self.remember(self.project_member, base, name)
        if isinstance(base, Outside):
            return self.outside_member(base, name)
        if isinstance(base, Variable):
            return next(filter(None, [self.member(bound, name) for bound in base.bounds]), None)
        if isinstance(base, Either):
            return one_of([self.member(option, name) for option in base.options])
        return None

    def project_member(self, base: Instance | Static, name: str) -> Value:
        start = base if isinstance(base, Instance) else Instance(base.entry, base.arguments)
        assert not isinstance(start.type, str)
        if entries := self.own_members(start.type, name):
            return self.value_of(entries, base, start)
        for owner in self.lineage(start)[1:]:
            if not isinstance(owner.type, str) and (entries := self.own_members(owner.type, name)):
                return self.value_of(entries, base, owner)
        return self.missing_member(base, name)

    def select(self, callee: Value, arguments: tuple[Expr, ...]) -> Value:
        """What a call of this value with these arguments runs. A constructor's receiver is its type."""
        if isinstance(callee, Either):
            return one_of([self.select(option, arguments) for option in callee.options])
        if isinstance(callee, Static):
            found = self.constructors(callee)
            if not isinstance(found, Functions):
                return callee
            callee = Functions(found.entries, callee, found.owner, certain=found.certain)
        elif isinstance(callee, Instance):
            callee = self.call_operator(callee) or callee
        if isinstance(callee, Functions) and len(callee.entries) > 1:
            best = tuple(self.choose_overloads(callee, arguments))
            certain = callee.certain and len({entry.id for entry in best}) == 1
            return Functions(best, callee.receiver, callee.owner, callee.arguments, certain) if best else None
        return callee

    def result_of(self, callee: Value, arguments: tuple[Expr, ...]) -> Value:
        """The value of a call, given what `select` chose."""
        if isinstance(callee, Functions):
            if callee.entries[0].kind == "constructor" and isinstance(callee.receiver, Static):
                return self.instance_of(callee.receiver)
            if callee.certain:
                return self.function_result(callee, callee.entries[0], arguments)
            results = {self.function_result(callee, entry, arguments) for entry in callee.entries}
            return results.pop() if len(results) == 1 else None
        if isinstance(callee, Outside):
            return self.call_outside(callee, arguments)
        if isinstance(callee, Either):
            return one_of([self.result_of(option, arguments) for option in callee.options])
        return self.instance_of(callee) if isinstance(callee, Static) else None

    def function_result(self, callee: Functions, function: Entry, arguments: tuple[Expr, ...]) -> Value:
        result = self.type_of(function)
        return substitute(result, self.call_bindings(callee, function, arguments)) if is_generic(result) else result

    def call_bindings(self, callee: Functions, function: Entry, arguments: tuple[Expr, ...]) -> dict[str, Value]:
        """The type arguments of a call: the owner's, those written out, and those that the arguments imply."""
        bindings = bindings_of(callee.owner)
        bindings.update(dict.fromkeys(function.generics))
        bindings.update(zip(function.generics, callee.arguments, strict=False))
        if len(callee.arguments) < len(function.generics):
            for wanted, argument in zip(self.parameter_types(function), arguments, strict=False):
                if is_generic(wanted):
                    unify(wanted, self.evaluate(argument), bindings)
        return bindings

    # What the rules build on.

    def evaluate(self, expression: Expr) -> Value:
        part: Any = expression  # The checker cannot follow a dispatch on `type`, which is the fastest.
        kind = type(part)
        if kind is int:
            values = self._values
            if part not in values:
                shared = self.shared[part]
                if type(shared) is Call:
                    values[part] = self.result_of(self.shared_callee(part, shared), shared.arguments)
                else:
                    values[part] = self.evaluate(shared)
            return values[part]
        if kind is Name:
            return self.resolve_name(part.scope, part.text)
        if kind is Member:
            return self.member(self.evaluate(part.base), part.name)
        if kind is Op:
            return self.operations[part.name](*part.operands)
        if kind is Call:
            return self.result_of(self.select(self.evaluate(part.callee), part.arguments), part.arguments)
        return None

    def shared_callee(self, index: int, call: Call) -> Value:
        callees = self._callees
        if index not in callees:
            callees[index] = self.select(self.evaluate(call.callee), call.arguments)
        return callees[index]

    def evaluate_in(self, path: str, expression: Expr) -> Value:
        """Evaluate an expression of an entry, as the file that published it would."""
        outer, self.path = self.path, path
        try:
            return self.evaluate(expression)
        finally:
            self.path = outer

    def instances(self, types: Sequence[Expr]) -> tuple[Value, ...]:
        return tuple([self.instance_of(self.evaluate(type_)) for type_ in types])

    def type_of(self, entry: Entry) -> Value:
        return self.remember(self._type_of, entry)

    def parameter_types(self, function: Entry) -> tuple[Value, ...]:
        return self.remember(self._parameter_types, function) or ()

    def bases(self, type_: Entry) -> tuple[Instance, ...]:
        return (self.remember(self._bases, type_) or ()) if type_.bases else ()

    def lineage(self, start: Instance) -> tuple[Instance, ...]:
        """A type and its ancestors in look-up order, each with the type arguments that `start` gives it."""
        if isinstance(start.type, str):
            return (start,)
        ancestors = self.remember(self.order_ancestors, start.type) or ()
        if start.arguments and ancestors:
            bindings = bindings_of(start)
            bound = [substitute(ancestor, bindings) for ancestor in ancestors]
            return (start, *[ancestor for ancestor in bound if isinstance(ancestor, Instance)])
        return (start, *ancestors)

    def _type_of(self, entry: Entry) -> Value:
        return self.evaluate_in(entry.path, entry.type)

    def _parameter_types(self, function: Entry) -> tuple[Value, ...]:
        return tuple([self.evaluate_in(function.path, parameter.type) for parameter in function.parameters])

    def _bases(self, type_: Entry) -> tuple[Instance, ...]:
        found = [self.instance_of(self.evaluate_in(type_.path, base)) for base in type_.bases]
        return tuple([base for base in found if isinstance(base, Instance) and base.type is not type_])


def accepts_count(function: Entry, count: int) -> bool:
    parameters = function.parameters
    if count > len(parameters):
        return any(parameter.variadic for parameter in parameters)
    return all(parameter.optional or parameter.variadic for parameter in parameters[count:])
