"""Rust's rules for the resolver, and the function that evaluates each operation."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from bearings.facts.expressions import Call, Expr, Op
from bearings.facts.operations import APPLY, OUTSIDE
from bearings.languages.rust import operations
from bearings.languages.rust.link import calls, fields, inference, operands, overloads, paths
from bearings.semantics.lookups import Lookups
from bearings.semantics.resolver import Resolver
from bearings.semantics.values import Resolution, Value


class Rules(Resolver):
    def __init__(self, table: Lookups) -> None:
        super().__init__(table)
        self.inferences = inference.Inferences()

    def begin_file(self, path: str, shared: list[Expr]) -> None:
        super().begin_file(path, shared)
        self.inferences = inference.Inferences()

    def resolve_name(self, scope: str, text: str) -> Resolution:
        return paths.resolve_name(self, scope, text)

    def resolve_member(self, base: Value, name: str) -> Resolution:
        return fields.resolve_field(self, base, name)

    def operate(self, operation: Op) -> Value:
        return EVALUATORS[operation.code](self, operation)

    def resolve_operation(self, operation: Op) -> Resolution:
        if operation.code == operations.ASSOCIATED:
            return paths.resolve_associated(self, operation)
        return super().resolve_operation(operation)

    def callee_of(self, call: Call) -> Value:
        written = call.callee
        callee = self.evaluate(written)
        if overloads.is_trait_path(callee):
            expected = self.evaluate(written.operands[1]) if isinstance(written, Op) else None
            callee = overloads.through_trait(self, callee, self.values(call.arguments), expected)
        return overloads.select(self, callee, call.arguments)

    def select(self, callee: Value, arguments: tuple[Expr, ...]) -> Value:
        return overloads.select(self, callee, arguments)

    def result_of(self, callee: Value, arguments: tuple[Expr, ...]) -> Value:
        return calls.result_of(self, callee, arguments)

    def values(self, expressions: tuple[Expr, ...]) -> list[Value]:
        return [self.evaluate(expression) for expression in expressions]


EVALUATORS: Final[dict[int, Callable[[Rules, Op], Value]]] = {
    OUTSIDE: paths.outside_type,
    APPLY: paths.applied,
    operations.TYPE: paths.named_type,
    operations.STATIC_IN_MACRO: paths.static_in_macro,
    operations.VARIABLE: paths.variable,
    operations.ASSOCIATED: paths.associated,
    operations.METHOD: paths.method,
    operations.CONSTRUCTOR: paths.constructor,
    operations.RETURNING: paths.returning,
    operations.MACRO: paths.macro,
    operations.BORROW: operands.borrow,
    operations.BORROW_MUTABLY: operands.borrow,
    operations.ARRAY: operands.array,
    operations.OPERATOR: operands.operator,
    operations.CONVERSION: operands.conversion,
    operations.OPERATION: operands.operator_result,
    operations.EXPANSION: operands.expansion,
    operations.DEREFERENCE: operands.dereference,
    operations.TRY: operands.tried,
    operations.AWAIT: operands.awaited,
    operations.TUPLE: operands.tuple_of,
    operations.STRUCT: operands.struct,
    operations.CLOSURE: operands.closure,
    operations.INVOKE: operands.invocation,
    operations.PART: fields.part,
    operations.ELEMENT: fields.element,
    operations.ITEM: fields.item,
    operations.MERGE: inference.merge,
    operations.INFERRED: inference.inferred,
    operations.PARAMETER: inference.parameter,
    operations.INPUT: inference.closure_input,
    operations.FILLED: inference.filled,
}
