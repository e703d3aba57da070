"""Java's rules for evaluating expressions."""

from __future__ import annotations

from collections.abc import Sequence

from bearings.facts.entries import Entry
from bearings.facts.expressions import Call, Expr, Name, Op
from bearings.facts.operations import text_at
from bearings.languages.java import keys
from bearings.languages.java import operations as ops
from bearings.languages.java.link import calls, conversions, functions, library, members, names
from bearings.semantics.resolver import Resolver, resolution_of_value
from bearings.semantics.values import UNKNOWN, Functions, Instance, Outside, Resolution, Static, Value, Variable


class Rules(Resolver):
    def resolve_name(self, scope: str, text: str) -> Resolution:
        return self.table.remember(names.resolve, self, self.path, scope, text) or UNKNOWN

    def own_members(self, container: Entry, name: str) -> Sequence[Entry]:
        return members.lookup(self, container.path, container.members + name)

    def own_entries(self, key: str) -> list[Entry]:
        return members.published_by(self, self.path, key)

    def order_ancestors(self, type_: Entry) -> tuple[Instance, ...]:
        return members.ancestors(self, type_)

    def resolve_member(self, base: Value, name: str) -> Resolution:
        if type(base) is Variable:
            found = [self.resolve_member(bound, name) for bound in members.upper_bounds(base)]
            return next((each for each in found if each.declarations), found[0] if found else UNKNOWN)
        if type(base) is Outside and base.name.islower():  # A package, or a field that a foreign base declares.
            is_method = not name.startswith((keys.FIELD, keys.TYPE))
            return UNKNOWN if is_method else resolution_of_value(names.qualified(self, f"{base.name}.{name[1:]}"))
        return super().resolve_member(base, name)

    def project_member(self, base: Instance | Static, name: str) -> Resolution:
        found = members.find(self, base, name)
        if found is None and name.startswith(keys.FIELD):
            found = members.find(self, base, keys.TYPE + name[1:])
        if found is not None:
            return found
        type_ = base.entry if isinstance(base, Static) else base.type
        if name == keys.CONSTRUCTOR or isinstance(type_, str) or members.has_foreign_base(self, type_):
            return Resolution((), self.outside_member(Outside(""), name))
        return UNKNOWN

    def outside_member(self, base: Instance | Outside, name: str) -> Value:
        if name.startswith(keys.FIELD):
            if isinstance(base, Instance) and base.type == ops.ARRAY:
                return Instance("int")
            return Outside(name[1:]) if isinstance(base, Outside) and name[1:2].isupper() else None
        return Outside(name.removeprefix(keys.TYPE), base)

    def call_outside(self, callee: Outside, arguments: tuple[Expr, ...]) -> Value:
        receiver = callee.receiver
        if callee.name == "clone" and type(receiver) is Instance and receiver.type == ops.ARRAY:
            return receiver
        if callee.name == "toString":
            return library.value("String")
        return self.instance_of(callee) if callee.name[:1].isupper() else None

    def select(self, callee: Value, arguments: tuple[Expr, ...]) -> Value:
        if type(callee) is Static:
            found = self.member(callee, keys.CONSTRUCTOR)
            return (calls.choose(self, found, self._given(arguments)) if type(found) is Functions else None) or callee
        if type(callee) is Functions:
            given: list[Value] = [None] * len(arguments)
            return calls.choose(self, callee, self._given(arguments) if calls.needs_types(self, callee) else given)
        return callee

    def result_of(self, callee: Value, arguments: tuple[Expr, ...]) -> Value:
        if type(callee) is Functions and callee.entries[0].kind == "constructor":
            created = callee.receiver
            if type(created) is Static and created.entry.generics and not created.arguments and callee.certain:
                generics = created.entry.generics
                found = calls.bindings(self, callee, callee.entries[0], self._given(arguments), generics)
                return Instance(created.entry, tuple([found[name] for name in generics]))
        return super().result_of(callee, arguments)

    def function_result(self, callee: Functions, function: Entry, arguments: tuple[Expr, ...]) -> Value:
        return calls.result(self, callee, function, self._given(arguments) if function.generics else [])

    def resolve_operation(self, operation: Op) -> Resolution:
        if operation.code != ops.CASE:
            return super().resolve_operation(operation)
        subject, label = self.evaluate(operation.operands[0]), operation.operands[1]
        assert isinstance(label, Name)
        if type(subject) is Instance and not isinstance(subject.type, str) and subject.type.kind == "enum":
            return self.resolve_member(subject, label.text)
        return self.resolve(label)

    def operate(self, operation: Op) -> Value:
        code, operands = operation.code, operation.operands
        if code < ops.THIS:
            return super().operate(operation)
        if code == ops.QUALIFIED:
            return names.qualified(self, text_at(operation, 0))
        if code == ops.LAMBDA:
            return Instance(functions.FUNCTION, (self.evaluate(operands[1]),), int(text_at(operation, 0)))
        if code == ops.WANTED:
            call = operands[1]
            assert isinstance(call, Call)
            callee = self.callee_of(call)
            if type(callee) is not Functions:
                return None
            return calls.wanted_at(self, callee, self._given(call.arguments), int(text_at(operation, 0)))
        return self._operate_on(operation, self.evaluate(operands[0]))

    def _operate_on(self, operation: Op, first: Value) -> Value:
        code = operation.code
        if code == ops.THIS:
            return members.this(self, first.entry) if type(first) is Static else None
        if code == ops.SUPER:
            return self._super(first)
        if code == ops.ELEMENT:
            return members.element(self, first)
        if code == ops.ARITHMETIC:
            return conversions.arithmetic(first, self.evaluate(operation.operands[1]))
        if code == ops.CHOICE:
            return conversions.common_type(self, first, self.evaluate(operation.operands[1]))
        if code == ops.LAMBDA_PART:
            return functions.part(self, first, int(text_at(operation, 1)))
        if code == ops.REFERENCE:
            return Instance(functions.FUNCTION, (first, Outside(text_at(operation, 1))), -1)
        if code == ops.COMPONENT and type(first) is Instance and not isinstance(first.type, str):
            position, listed = int(text_at(operation, 1)), first.type.names
            return self.member(first, keys.FIELD + listed[position]) if position < len(listed) else None
        return None

    def _super(self, of: Value) -> Value:
        own = members.this(self, of.entry) if type(of) is Static else of
        if type(own) is not Instance or members.is_interface(own):
            return own
        bases = self.lineage(own)[1:2]
        return bases[0] if bases and not members.is_interface(bases[0]) else library.value("Object")

    def _given(self, arguments: tuple[Expr, ...]) -> list[Value]:
        values = [self.evaluate(argument) for argument in arguments]
        return [value if type(value) is Instance or type(value) is Variable else None for value in values]
