"""Where Python's rules differ from the shared ones."""

from __future__ import annotations

from collections.abc import Sequence

from bearings.facts import kinds
from bearings.facts.entries import Body, Entry, Linked
from bearings.facts.expressions import Call, Expr, Member, Name, Op
from bearings.facts.kinds import FUNCTION_KINDS
from bearings.facts.operations import FIRST_OF_LANGUAGE, text_at
from bearings.languages.python import operations
from bearings.languages.python.link import arguments as passed
from bearings.languages.python.link import (
    calls,
    edges,
    evaluation,
    fixtures,
    hierarchy,
    members,
    modules,
    protocols,
    special_methods,
    standard_types,
    uses,
)
from bearings.languages.python.link.unions import (
    SUPER,
    bounded,
)
from bearings.semantics.linker import NO_TARGETS, Linker, Targets
from bearings.semantics.resolver import Resolver
from bearings.semantics.values import Functions, Instance, Outside, Resolution, Static, Value


class Rules(Resolver):
    def resolve_name(self, scope: str, text: str) -> Resolution:
        return modules.resolve_name(self, scope, text)

    def resolve_member(self, base: Value, name: str) -> Resolution:
        return members.resolve_member(self, base, name)

    def operate(self, operation: Op) -> Value:
        if operation.code < FIRST_OF_LANGUAGE:
            return bounded(super().operate(operation))
        return bounded(evaluation.operate(self, operation))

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
        return passed.choose_overloads(self, functions, arguments)

    def result_of(self, callee: Value, arguments: tuple[Expr, ...]) -> Value:
        return bounded(calls.result_of(self, callee, arguments))


class Edges(Linker):
    def __init__(self, resolver: Resolver) -> None:
        super().__init__(resolver)
        self._references: list[Targets | None] = []
        """For each shared expression of the file being linked."""

    def link(self, path: str, body: Body) -> Linked:
        self._references = [None] * len(body.shared)
        return super().link(path, body)

    def site_targets(self, kind: int, index: int) -> Targets:
        resolver = self.resolver
        if kind == kinds.REFERENCES:
            known = self._references[index]
            return self._reference_targets(index) if known is None else known
        written = resolver.shared[index]
        if kind == kinds.OVERRIDES and type(written) is Member:
            return edges.of_override(resolver, resolver.evaluate(written.base), written.name, self.source)
        if kind == kinds.IMPORTS and type(written) is Op:
            return edges.of_import(resolver, written)
        return super().site_targets(kind, index)

    def _reference_targets(self, index: int) -> Targets:
        written = self.resolver.shared[index]
        if type(written) is Op and written.code == operations.FITS:
            for method, wanted in protocols.overrides(self.resolver, written):
                self.add_edge(method, kinds.OVERRIDES, wanted)
            return NO_TARGETS
        if type(written) is Op and written.code == operations.FIXTURE:
            fixture = fixtures.find(self.resolver, text_at(written, 0), self.source)
            return NO_TARGETS if fixture is None else [(kinds.REFERENCES, fixture.id)]
        targets = self._references[index] = edges.of_reference(self.resolver, index)
        return targets

    def call_targets(self, index: int) -> Targets:
        resolver = self.resolver
        targets = super().call_targets(index)
        call = resolver.shared[index]
        assert type(call) is Call
        callee = resolver.written(call.callee)
        if type(callee) is not Member and type(callee) is not Name:
            return targets
        found = resolver.resolve(call.callee)
        if type(found.value) is Functions and found.declarations and found.declarations[0].kind in FUNCTION_KINDS:
            return targets
        if type(callee) is Member:
            return edges.of_method_call(resolver, callee, found, targets)
        return edges.of_variables(resolver, call.callee) + targets

    def used_symbols(self, index: int) -> list[int]:
        return uses.symbols(self.resolver, index)

    def is_bound(self, call: Call, methods: Functions) -> bool:
        callee = self.resolver.written(self.resolver.written(call.callee))
        base = self.resolver.evaluate(callee.base) if type(callee) is Member else None
        return type(base) is Instance and base.marks & SUPER != 0
