"""What a call runs and gives: overloads, constructors and type variables."""

from __future__ import annotations

from collections.abc import Sequence

from bearings.languages.old.expressions import Expr
from bearings.languages.old.facts import Entry
from bearings.languages.python import keys
from bearings.languages.python.library import COLLECTIONS, MAPPINGS, SCALARS
from bearings.languages.python.members import class_of, same_class
from bearings.languages.python.modules import NOTHING, options_of, union
from bearings.languages.python.narrowing import Narrowing
from bearings.semantics.substitution import is_generic, substitute, unify
from bearings.semantics.values import Either, Functions, Instance, Outside, Static, Value, Variable


class Calls(Narrowing):
    def select(self, callee: Value, arguments: tuple[Expr, ...]) -> Value:
        if type(callee) is Functions and len(callee.entries) == 1:
            return callee
        if isinstance(callee, Instance) and isinstance(callee.type, str) and callee.type != "Callable":
            return self.select(class_of(self._bound_of(callee)), arguments) if callee.type == "type" else callee
        return super().select(callee, arguments)

    def _bound_of(self, type_: Instance) -> Value:
        """The bound of the `T` in `type[T]`."""
        variable = type_.arguments[0] if type_.arguments else None
        return next(iter(variable.bounds), None) if isinstance(variable, Variable) else variable

    def outside_member(self, base: Instance | Outside, name: str) -> Value:
        if isinstance(base, Instance) and base.type == "type":
            return self.member(class_of(self._bound_of(base)), name)
        return super().outside_member(base, name)

    def choose_overloads(self, functions: Functions, arguments: tuple[Expr, ...]) -> Sequence[Entry]:
        """Overloads are one symbol, so this only decides the result. Keyword arguments are not known here."""
        overloads = [entry for entry in functions.entries if entry.flags & keys.OVERLOAD] or functions.entries
        values = [self.evaluate(argument) for argument in arguments]
        fitting = [entry for entry in overloads if self._accepts(functions, entry, values)]
        if not fitting:
            return functions.entries[-1:]
        skipped = self._bound_parameters(functions, fitting[0])
        exact = [e for e in fitting if all(p.optional or p.variadic for p in e.parameters[len(values) + skipped :])]
        return fitting[:1] if len(fitting) == 1 else exact[:1] if exact and None not in values else fitting

    def _bound_parameters(self, functions: Functions, function: Entry) -> int:
        if function.kind == "function" or function.flags & keys.STATIC_METHOD:
            return 0
        is_unbound = not isinstance(functions.receiver, Instance | Variable) and function.kind != "constructor"
        return 0 if is_unbound and not function.flags & keys.CLASS_METHOD else 1

    def _accepts(self, functions: Functions, function: Entry, values: list[Value]) -> bool:
        wanted = self.parameter_types(function)[self._bound_parameters(functions, function) :]
        if len(values) > len(wanted) and not any(parameter.variadic for parameter in function.parameters):
            return False
        return all(
            any(self._fits(option, type_) for option in options_of(value) for type_ in options_of(types))
            for value, types in zip(values, wanted, strict=False)
        )

    def _fits(self, value: Value, type_: Value) -> bool:
        if not isinstance(value, Instance) or not isinstance(type_, Instance) or self.is_a(value, type_):
            return True
        if (value.type, type_.type) == ("int", "float") or value == NOTHING:
            return True
        return (
            isinstance(type_.type, str) and type_.type not in SCALARS | {"None", "slice"} and value.type not in SCALARS
        )

    def result_of(self, callee: Value, arguments: tuple[Expr, ...]) -> Value:
        if isinstance(callee, Functions):
            first, receiver = callee.entries[0], callee.receiver
            if first.kind == "constructor" or (isinstance(receiver, Static) and first.key.endswith(".__new__")):
                return self._constructed(callee, arguments)
            if len(callee.entries) > 1:
                return union([self.function_result(callee, entry, arguments) for entry in callee.entries])
            return self.function_result(callee, first, arguments)
        if isinstance(callee, Instance):
            return callee.arguments[0] if callee.type == "Callable" and callee.arguments else None
        if isinstance(callee, Either):
            return union([self.result_of(option, arguments) for option in callee.options])
        return super().result_of(callee, arguments)

    def _constructed(self, callee: Functions, arguments: tuple[Expr, ...]) -> Value:
        class_ = callee.receiver
        if not isinstance(class_, Static):
            return None
        if class_.arguments or not class_.entry.generics:
            return Instance(class_.entry, class_.arguments)
        bindings = self.call_bindings(callee, callee.entries[0], arguments)
        return Instance(class_.entry, tuple([bindings.get(name) for name in class_.entry.generics]))

    def function_result(self, callee: Functions, function: Entry, arguments: tuple[Expr, ...]) -> Value:
        result = self.type_of(function)
        if result is None or not is_generic(result):
            return result
        return self._substituted(result, self.call_bindings(callee, function, arguments))

    def _substituted(self, value: Value, bindings: dict[str, Value]) -> Value:
        value = substitute(value, bindings)
        if isinstance(value, Instance) and value.type == "type" and value.arguments:
            return class_of(value.arguments[0])
        return value

    def call_bindings(self, callee: Functions, function: Entry, arguments: tuple[Expr, ...]) -> dict[str, Value]:
        bindings = self.receiver_bindings(callee.receiver, callee.owner)
        if function.parameters:
            values = [callee.receiver] * self._bound_parameters(callee, function)
            wanted = self.parameter_types(function)
            for position, type_ in enumerate(wanted[: len(values) + len(arguments)]):
                if is_generic(type_):
                    given = values[0] if position < len(values) else self.evaluate(arguments[position - len(values)])
                    self._unify(type_, given, bindings)
        return bindings

    def _unify(self, wanted: Value, given: Value, bindings: dict[str, Value]) -> None:
        if not is_generic(wanted):
            return
        if isinstance(wanted, Either):
            for option in sorted(wanted.options, key=lambda option: isinstance(option, Variable)):
                self._unify(option, given, bindings)
        elif not isinstance(wanted, Instance):
            unify(wanted, None if given == NOTHING else given, bindings)
        elif wanted.type == "type":
            unify(wanted.arguments[0], self.instance_of(given) if isinstance(given, Static) else None, bindings)
        elif wanted.type == "Callable":
            self._unify(wanted.arguments[0], self.result_of(self.select(given, ()), ()), bindings)
        elif wanted.type in COLLECTIONS:
            self._unify(wanted.arguments[0], self.element(given), bindings)
        elif isinstance(given, Instance):
            for ancestor in self.lineage(given):
                if same_class(ancestor, wanted.type) or (ancestor.type in MAPPINGS and wanted.type in MAPPINGS):
                    for inner, argument in zip(wanted.arguments, ancestor.arguments, strict=False):
                        self._unify(inner, argument, bindings)
