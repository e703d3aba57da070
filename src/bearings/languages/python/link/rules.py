"""Where Python's rules differ from the shared ones."""

from __future__ import annotations

from collections.abc import Sequence

from bearings.facts import kinds
from bearings.facts.entries import Entry
from bearings.facts.expressions import Call, Expr, Member, Op
from bearings.facts.operations import FIRST_OF_LANGUAGE, text_at
from bearings.languages.python import operations
from bearings.languages.python.link import (
    calls,
    edges,
    evaluation,
    hierarchy,
    members,
    modules,
    special_methods,
    standard_types,
)
from bearings.languages.python.link.unions import (
    SUPER,
)
from bearings.semantics.linker import Linker, Targets
from bearings.semantics.resolver import Resolver
from bearings.semantics.values import Functions, Instance, Outside, Resolution, Static, Value


class Rules(Resolver):
    def resolve_name(self, scope: str, text: str) -> Resolution:
        return modules.resolve_name(self, scope, text)

    def resolve_member(self, base: Value, name: str) -> Resolution:
        return members.resolve_member(self, base, name)

    def operate(self, operation: Op) -> Value:
        if operation.code < FIRST_OF_LANGUAGE:
            return super().operate(operation)
        return evaluation.operate(self, operation)

    def value_of(self, entries: Sequence[Entry], receiver: Value = None, owner: Instance | None = None) -> Value:
        return modules.value_of(self, tuple(entries), receiver, owner)

    def instance_of(self, type_: Value) -> Value:
        return standard_types.instance_of(type_)

    def resolve_bases(self, type_: Entry) -> tuple[Instance, ...]:
        return hierarchy.known_bases(self, type_)

    def order_ancestors(self, type_: Entry) -> tuple[Instance, ...]:
        return hierarchy.method_order(self, type_)

    def select(self, callee: Value, arguments: tuple[Expr, ...]) -> Value:
        if callee is None or type(callee) is Outside or (type(callee) is Functions and len(callee.entries) == 1):
            return callee
        if type(callee) is Instance and callee.type == "type":
            return self.select(members.class_bound(callee), arguments)
        return super().select(callee, arguments)

    def constructors(self, type_: Static) -> Value:
        return self.table.remember(calls.constructors, self, type_.entry)

    def call_operator(self, value: Instance) -> Value:
        return special_methods.find(self, value, "__call__")

    def choose_overloads(self, functions: Functions, arguments: tuple[Expr, ...]) -> Sequence[Entry]:
        return calls.choose_overloads(self, functions, arguments)

    def result_of(self, callee: Value, arguments: tuple[Expr, ...]) -> Value:
        return calls.result_of(self, callee, arguments)


class Edges(Linker):
    def site_targets(self, kind: int, index: int) -> Targets:
        resolver = self.resolver
        written = resolver.shared[index]
        if type(written) is Member:
            if kind == kinds.REFERENCES:
                return edges.of_attribute(resolver, resolver.evaluate(written.base), written.name)
            if kind == kinds.OVERRIDES:
                return edges.of_override(resolver, resolver.evaluate(written.base), written.name)
        elif type(written) is Op:
            if kind == kinds.IMPORTS:
                return edges.of_import(resolver, written)
            if kind == kinds.REFERENCES and written.code in edges.IMPLICIT:
                return edges.of_implicit_call(resolver, written)
            if kind == kinds.REFERENCES and written.code == operations.FIXTURE:
                return edges.of_fixture(resolver, text_at(written, 0), self.source)
        return super().site_targets(kind, index)

    def call_targets(self, index: int) -> Targets:
        resolver = self.resolver
        targets = super().call_targets(index)
        call = resolver.shared[index]
        assert type(call) is Call
        callee = resolver.written(call.callee)
        if type(callee) is Member and type(resolver.evaluate(call.callee)) is not Functions:
            return edges.of_method_call(resolver, callee, targets)
        return targets

    def is_bound(self, call: Call, methods: Functions) -> bool:
        callee = self.resolver.written(call.callee)
        base = self.resolver.evaluate(callee.base) if type(callee) is Member else None
        return type(base) is Instance and base.marks & SUPER != 0
