"""Evaluates the expressions and patterns that are not calls."""

from __future__ import annotations

from collections.abc import Sequence

from bearings.languages.old.expressions import Call, Expr, Op
from bearings.languages.old.facts import Body, Entry
from bearings.languages.old.linker import Linked
from bearings.languages.old.lookups import Table
from bearings.languages.rust import keys
from bearings.languages.rust.link import standard
from bearings.languages.rust.link.calls import CONSTRUCTORS
from bearings.languages.rust.link.generics import (
    ARRAY,
    MUTABLE,
    argument,
    borrowed,
    is_a,
    is_complete,
    is_range,
    limited,
    merged,
    name_of,
    referent,
    substitute,
)
from bearings.languages.rust.link.methods import MAX_DEREFS
from bearings.languages.rust.link.names import HAS_ITEMS
from bearings.languages.rust.link.paths import NO_EDGE, Paths
from bearings.semantics.values import Functions, Instance, Outside, Static, Value


class Operands(Paths):
    def __init__(self, table: Table, seed: int, roots: Sequence[str]) -> None:
        super().__init__(table, seed, roots)
        evaluate = self.evaluate
        self.operations |= {
            "operator": self._operator,
            "conversion": self._conversion,
            "operation": self._operation,
            "expansion": self._expansion,
            "&": lambda value: borrowed(evaluate(value)),
            "&mut": lambda value: borrowed(evaluate(value), MUTABLE),
            "*": self._star,
            "?": lambda value: self._unwrapped(evaluate(value)),
            "await": lambda value: self.projection(referent(evaluate(value)), "Output"),
            "array": lambda element: limited(Instance("[]", (evaluate(element),), ARRAY)),
            "tuple": lambda *parts: limited(Instance("()", self.values(parts))),
            "struct": self._struct,
            "field": self._field,
            "part": self._part,
            "element": self._element,
            "item": lambda items: self.projection(evaluate(items), "Item"),
            "closure": self._closure,
            "invoke": lambda callee, *parts: self.invoked(evaluate(callee), self.values(parts)),
            "parameter": lambda callee, *earlier: self.wanted(evaluate(callee), self.values(earlier)),
            "input": lambda wanted, position: argument(argument(self.function_bound(evaluate(wanted))), int(position)),
            "merge": self._merge,
            "inferred": self._inferred,
            "filled": self._filled,
        }
        self._inferences: dict[str, Value] = {}
        self._unfinished: dict[str, bool] = {}
        """The inferences under way, and whether each was asked for meanwhile."""

    def link(self, path: str, body: Body) -> Linked:
        self._inferences, self._unfinished = {}, {}
        return super().link(path, body)

    def _operator(self, operand: Expr, method: str) -> Value:
        """The project's function that an operator runs, if it runs one."""
        value = self.concrete(self.evaluate(operand)) if self.lookup(keys.operator(method)) else None
        for _ in range(MAX_DEREFS):
            if value is None:
                break
            if overloads := [found for found in self.candidates(value, method) if found.trait]:
                return self.chosen(overloads, value)
            value = self.dereferenced(value) if method == "index" or is_a(value, "&") else None
        return NO_EDGE

    def _conversion(self, result: Expr, function: str) -> Value:
        """The project's `from` behind the library's `into`, and the like."""
        type_ = self.concrete(self.evaluate(result))
        if function != "from":
            type_ = argument(type_) if is_a(type_, "Result") else None
        impls = [found for found in self.candidates(type_, function) if found.trait] if type_ else []
        return self.chosen(impls, None) if impls else NO_EDGE

    def _operation(self, index: int) -> Value:
        call = self.shared[index]
        assert isinstance(call, Call) and isinstance(call.callee, Op)
        operand, method = call.callee.operands
        if isinstance(self.shared_callee(index, call), Functions):
            return argument(self.evaluate(index)) if method == "index" else self.evaluate(index)
        value = self.concrete(referent(self.evaluate(operand)))
        if method == "index":
            return self._indexed(value, call.arguments[0])
        if call.arguments and (is_a(value, "{integer}") or is_a(value, "{float}")):
            return merged(value, referent(self.evaluate(call.arguments[0])))
        return value

    def _indexed(self, value: Value, position: Expr) -> Value:
        for _ in range(MAX_DEREFS):
            if value is None:
                break
            if isinstance(value, Instance) and (row := standard.row_of(value)) and "index" in row.members:
                if value.type == "str" or (value.type == "[]" and is_range(self.evaluate(position))):
                    return Instance(value.type, value.arguments)
                return self.projection(value, "index")
            value = self.dereferenced(value)
        return None

    def _expansion(self, macro: Expr, first: Expr) -> Value:
        found = self.evaluate(macro)
        is_try = isinstance(found, Static) and found.entry.flags & keys.UNWRAPS
        return self._unwrapped(self.evaluate(first)) if is_try else None

    def _star(self, operand: Expr) -> Value:
        value = self.concrete(self.evaluate(operand))
        return argument(value) if is_a(value, "&") or is_a(value, "*") else self.dereferenced(value) or value

    def _unwrapped(self, value: Value) -> Value:
        value = self.concrete(value)
        if is_a(value, "Guard"):
            return value
        is_standard = isinstance(value, Instance) and isinstance(value.type, str)
        return self.concrete(argument(value)) if is_standard else None

    def _struct(self, constructor: Expr, *fields: Expr) -> Value:
        found = self.evaluate(constructor)
        if not isinstance(found, Static) or found.entry.kind in HAS_ITEMS:
            return found if isinstance(found, Instance) else None
        given = dict(zip(fields[::2], fields[1::2], strict=True)) if found.entry.generics else {}
        return self.invoked(found, [self.evaluate(given.get(field.name)) for field in found.entry.parameters if given])

    def _field(self, base: Expr, name: str) -> Value:
        value = self.evaluate(base)
        return None if value is None else self.remember(self._field_of, value, name)

    def _field_of(self, value: Value, name: str) -> Value:
        for _ in range(MAX_DEREFS):
            value = self.concrete(value)
            if value is None:
                break
            if isinstance(value, Instance):
                if isinstance(value.type, Entry):
                    if any(field.name == name for field in value.type.parameters):
                        return self._declared_field(value.type, value.arguments, name)
                elif value.type in ("()", "Wrapping", "Reverse") and name.isdigit():
                    return argument(value, int(name))
                elif value.type == "Range":
                    return argument(value)
            value = self.dereferenced(value)
        return None

    def _declared_field(self, holder: Entry, arguments: tuple[Value, ...], name: str) -> Value:
        name = str(len(holder.parameters) + int(name)) if name.startswith("-") else name
        for field, type_ in zip(holder.parameters, self.parameter_types(holder), strict=False):
            if field.name == name:
                bindings = dict(zip(holder.generics, arguments, strict=False))
                return limited(self.normalised(substitute(type_, bindings))) if holder.generics else type_
        return None

    def _part(self, subject: Expr, constructor: Expr, name: str) -> Value:
        """What a pattern takes out of a value. Matching through a reference gives references."""
        whole = self.concrete(self.evaluate(subject))
        value = self.concrete(referent(whole))
        pattern = self.evaluate(constructor)
        part: Value = None
        if constructor is None and isinstance(value, Instance) and value.type == "()":
            part = value.arguments[int(name)] if -len(value.arguments) <= int(name) < len(value.arguments) else None
        elif isinstance(pattern, Static):
            arguments = value.arguments if isinstance(value, Instance) and isinstance(value.type, Entry) else ()
            part = self._declared_field(pattern.entry, arguments or pattern.arguments, name)
        elif isinstance(pattern, Outside) and isinstance(value, Instance) and isinstance(value.type, str):
            variant = pattern.name.removeprefix("::")
            row = standard.row_of(value)
            if value.type == "Guard":
                part = value if variant == "Ok" else None
            elif row and (member := standard.member_of(row, f"::{variant}")) and member.parameters:
                part = substitute(member.parameters[0], dict(zip(row.generics, value.arguments, strict=False)))
            elif variant in CONSTRUCTORS or variant in ("Included", "Excluded", "Reverse", "Wrapping", "Left"):
                part = None if variant == "Err" else argument(value)
        return borrowed(part, whole.marks) if isinstance(whole, Instance) and whole.type == "&" and part else part

    def _element(self, subject: Expr) -> Value:
        whole = self.concrete(self.evaluate(subject))
        element = argument(referent(whole)) if is_a(referent(whole), "[]") else None
        return borrowed(element) if is_a(whole, "&") else element

    def _closure(self, result: Expr) -> Value:
        bound = Instance("Fn", (Instance("()"), Instance("=Output", (self.evaluate(result),))))
        return limited(Instance("dyn", (bound,)))

    def _merge(self, *options: Expr) -> Value:
        value: Value = None
        for option in options:
            value = merged(value, self.evaluate(option))
            if is_complete(value):
                break
        return value

    def _inferred(self, slot: str, initial: Expr, *hints: Expr) -> Value:
        """A value whose gaps its later uses fill. Those may depend on it, and then see it as far as it has got."""
        if slot in self._inferences:
            if slot in self._unfinished:
                self._unfinished[slot] = True
            return self._inferences[slot]
        self._inferences[slot], self._unfinished[slot] = None, False
        marks = len(self._values), len(self._callees)
        value = self._inferences[slot] = self.evaluate(initial)
        for hint in hints:
            if is_complete(value) and not _lacks_arguments(value):
                break
            value = self._inferences[slot] = merged(value, referent(self.evaluate(hint)))
        if type(initial) is int and isinstance(call := self.shared[initial], Call):
            callee = self._callees.get(initial)
            if isinstance(callee, Outside) and callee.name == "collect" and not call.arguments:
                value = self.collected(value, self.projection(argument(callee.receiver), "Item"))
        if self._unfinished.pop(slot):
            for memory, length in zip((self._values, self._callees), marks, strict=True):
                while len(memory) > length:
                    memory.popitem()
        self._inferences[slot] = value
        return value

    def _filled(self, receiver: Expr, name: str, *arguments: Expr) -> Value:
        """A container's type, as told by what is put into it."""
        container = referent(self.evaluate(receiver))
        callee = self.method(container, name, (self.path, "", ""))
        signature = self.signature(callee)
        if signature is None or not isinstance(container, Instance):
            return None
        self.infer(signature, self.values(arguments))
        if isinstance(callee, Functions) and (holder := self.holder_of(callee.entries[0])):
            return substitute(holder.type, signature.bindings)
        row = standard.row_of(container)
        return Instance(container.type, tuple(map(signature.bindings.get, row.generics))) if row else None


def _lacks_arguments(value: Value) -> bool:
    if not isinstance(value, Instance) or value.arguments:
        return False
    row = standard.ROWS.get(name_of(value.type))
    return bool(row and row.generics)
