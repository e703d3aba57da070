"""The resolver of C and C++. Its hooks hand the work to the other modules of this package."""

from __future__ import annotations

from collections.abc import Sequence

from bearings.facts.entries import Entry
from bearings.facts.expressions import Call, Expr, Op
from bearings.facts.operations import FIRST_OF_LANGUAGE, text_at
from bearings.languages.cpp import operations
from bearings.languages.cpp.link import (
    calls,
    definitions,
    includes,
    members,
    names,
    operators,
    scopes,
    slots,
    standard,
    types,
)
from bearings.languages.cpp.link.values import FUNCTION, LITERALS, POINTER, as_type, shaped
from bearings.semantics.lookups import Lookups
from bearings.semantics.resolver import Resolver
from bearings.semantics.values import Functions, Instance, Outside, Resolution, Static, Value


class Rules(Resolver):
    def __init__(self, table: Lookups) -> None:
        super().__init__(table)
        self.linked_path = ""
        self.own_scopes: dict[str, scopes.Scope] = {}
        """The scopes of the file being linked, with the types that were found in each."""

    def begin_file(self, path: str, shared: list[Expr]) -> None:
        super().begin_file(path, shared)
        self.linked_path, self.own_scopes = path, {}

    def resolve_name(self, scope: str, text: str) -> Resolution:
        return names.find(self, scopes.scope_at(self, scope), text, False)

    def operate(self, operation: Op) -> Value:
        code: int = operation.code
        first = operation.operands[0]
        if code == operations.TYPE:
            return shaped(types.instance_named(self, first), text_at(operation, 1))
        if code == operations.ARROW:
            return operators.arrow(self, self.evaluate(first))
        if code == operations.BUILTIN:
            return Outside(text_at(operation, 0))
        if code == operations.OPERATOR:
            return Outside(text_at(operation, 0), operators.OPERATOR)
        if code == operations.TEMPLATE:
            return self.apply(types.type_named(self, first), self.instances(operation.operands[1:]))
        if code == operations.CONSTRUCT:
            return calls.constructed(self.evaluate(first))
        if code == operations.CLASS:
            return as_type(types.this(self, text_at(operation, 0)))
        if code == operations.THIS:
            return Instance(POINTER, (types.this(self, text_at(operation, 0)),))
        if code == operations.AUTO:
            return types.deduced(self.evaluate(first), text_at(operation, 1))
        if code == operations.LITERAL:
            return LITERALS.get(text_at(operation, 0)) or Instance(text_at(operation, 0))
        if code == operations.LAMBDA:
            return Instance(FUNCTION, (self.evaluate(first),))
        if code == operations.DEREFERENCE:
            return operators.dereference(self, self.evaluate(first))
        if code == operations.ADDRESS:
            return operators.address(self.evaluate(first))
        if code == operations.ARITHMETIC:
            return operators.arithmetic(self.evaluate(first), self.evaluate(operation.operands[1]))
        if code == operations.CHOICE:
            return operators.choice(self, first, operation.operands[1])
        if code == operations.ELEMENT:
            return operators.element(self, self.evaluate(first))
        if code == operations.PART:
            return operators.part(self.evaluate(first), int(text_at(operation, 1)))
        if code == operations.SLOT:
            return slots.slot_value(self, self.evaluate(first), text_at(operation, 1))
        if code == operations.FRAGMENT_TABLE:
            return slots.fragment_table(self)
        if code == operations.OPAQUE_TYPE:
            struct = names.definition_of_opaque(self, self.path, text_at(operation, 0))
            return Static(struct) if struct is not None else None
        if code == operations.INCLUDE:
            file = includes.included_file(self.table, self.path, text_at(operation, 0))
            return Static(file) if file is not None else None
        if code == operations.DEFINED_FUNCTION:
            return definitions.defined_function(self, operation)
        if code == operations.DEFINED_VARIABLE:
            return definitions.defined_variable(self, text_at(operation, 0), text_at(operation, 1))
        return super().operate(operation) if code < FIRST_OF_LANGUAGE else None  # The rest have no value.

    def apply(self, generic: Value, arguments: tuple[Value, ...]) -> Value:
        if type(generic) is Outside:
            return types.apply_outside(generic, arguments)
        if type(generic) is Static:
            return types.apply_own(self, generic.entry, arguments)
        return super().apply(generic, arguments)

    def own_members(self, container: Entry, name: str) -> Sequence[Entry]:
        return members.own_members(self.table, container, name)

    def order_ancestors(self, type_: Entry) -> tuple[Instance, ...]:
        return tuple(members.ancestors(self, type_))

    def project_member(self, base: Instance | Static, name: str) -> Resolution:
        return members.member(self, base, name)

    def outside_member(self, base: Instance | Outside, name: str) -> Value:
        if isinstance(base, Instance):
            return standard.outside_member(base, name)
        if base.receiver is None:
            return standard.outside_member(Instance(base.name, base.arguments), name)
        return None if operators.holds_anything(base) else Outside(name, base)

    def callee_of(self, call: Call) -> Value:
        return calls.callee_of(self, call)

    def select(self, callee: Value, arguments: tuple[Expr, ...]) -> Value:
        return calls.select(self, callee, arguments)

    def function_result(self, callee: Functions, function: Entry, arguments: tuple[Expr, ...]) -> Value:
        return calls.function_result(self, callee, function, arguments)

    def call_outside(self, callee: Outside, arguments: tuple[Expr, ...]) -> Value:
        return calls.outside_result(self, callee, arguments)
