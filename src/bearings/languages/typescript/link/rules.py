"""The resolver's hooks, each of which hands over to the module that knows the rule."""

from __future__ import annotations

from collections.abc import Sequence

from bearings.facts.entries import Entry
from bearings.facts.expressions import Call, Expr, Op
from bearings.languages.typescript import operations
from bearings.languages.typescript.link import calls, evaluation, hierarchy, members, names, types
from bearings.languages.typescript.link.algebra import INTERSECTION, form_of
from bearings.semantics.lookups import Lookups
from bearings.semantics.resolver import Resolver
from bearings.semantics.values import Either, Functions, Instance, Resolution, Static, Value


class Rules(Resolver):
    def __init__(self, table: Lookups) -> None:
        super().__init__(table)
        self._waiting: set[int] = set()
        """The variables that are being worked out, each of which may be defined in terms of itself."""

    def resolve_name(self, scope: str, text: str) -> Resolution:
        return names.resolve_name(self, scope, text)

    def resolve_member(self, base: Value, name: str) -> Resolution:
        return members.resolve_member(self, base, name)

    def operate(self, operation: Op) -> Value:
        slot = operation.operands[0] if operation.code == operations.LATER else None
        if not isinstance(slot, int):
            return evaluation.operate(self, operation)
        if slot in self._waiting:
            return None
        self._waiting.add(slot)
        try:
            return self.evaluate(slot)
        finally:
            self._waiting.discard(slot)

    def value_of(self, entries: Sequence[Entry], receiver: Value = None, owner: Instance | None = None) -> Value:
        return names.value_of(self, tuple(entries), receiver, owner)

    def own_members(self, container: Entry, name: str) -> Sequence[Entry]:
        return members.own_members(self, container, name)

    def bases(self, type_: Entry) -> tuple[Instance, ...]:
        return hierarchy.bases(self, type_)

    def lineage(self, start: Instance) -> list[Instance]:
        return hierarchy.lineage(self, start)

    def callee_of(self, call: Call) -> Value:
        return calls.callee_of(self, call)

    def select(self, callee: Value, arguments: tuple[Expr, ...]) -> Value:
        if type(callee) is Functions and len(callee.entries) == 1:
            return callee
        callee = names.whole_export(self, types.apparent(self, callee))
        if type(callee) is Either or form_of(callee) == INTERSECTION:
            return calls.select_among(self, callee, arguments)
        return super().select(callee, arguments)

    def constructors(self, type_: Static) -> Value:
        return calls.constructors(self, type_)

    def call_operator(self, value: Instance) -> Value:
        return calls.call_operator(self, value)

    def choose_overloads(self, functions: Functions, arguments: tuple[Expr, ...]) -> Sequence[Entry]:
        return calls.choose_overloads(self, functions, arguments)

    def result_of(self, callee: Value, arguments: tuple[Expr, ...]) -> Value:
        return calls.result_of(self, callee, arguments)
