"""The values of Python's own operations."""

from __future__ import annotations

from typing import Final

from bearings.facts.expressions import Op
from bearings.facts.operations import text_at
from bearings.languages.python import keys, operations
from bearings.languages.python.link import (
    finding,
    fixtures,
    library,
    narrowing,
    special_methods,
    standard_types,
)
from bearings.languages.python.link.unions import class_of, union
from bearings.semantics.instances import outside_name
from bearings.semantics.resolver import Resolver
from bearings.semantics.values import Instance, Outside, Static, Value

ASYNC_GENERATORS: Final = ("AsyncIterator", "AsyncGenerator", "AsyncIterable")


def operate(resolver: Resolver, operation: Op) -> Value:
    code, operands = operation.code, operation.operands
    if code == operations.OF:
        return Instance(text_at(operation, 0), tuple([resolver.evaluate(held) for held in operands[1:]]))
    if code == operations.CLASS:
        return resolver.table.remember(_class, resolver, resolver.path, text_at(operation, 0), text_at(operation, 1))
    if code == operations.LITERAL:
        texts = [Outside(text_at(operation, position)) for position in range(1, len(operands))]
        return Instance(text_at(operation, 0), tuple(texts))
    if code == operations.BUILTIN:
        return Outside(text_at(operation, 0))
    if code == operations.MODULE:
        return finding.import_module(resolver, text_at(operation, 0))
    if code == operations.UNION:
        return union([resolver.evaluate(option) for option in operands])
    if code == operations.FIXTURE:
        return fixtures.value_of(resolver, text_at(operation, 0))
    return _derived(resolver, operation, resolver.evaluate(operands[0]))


def _derived(resolver: Resolver, operation: Op, value: Value) -> Value:
    """An operation that starts from the value of its first operand."""
    code, operands = operation.code, operation.operands
    if code == operations.ITEM:
        return special_methods.item(resolver, value, text_at(operation, 1))
    if code == operations.ASSIGNED:
        return narrowing.assigned(value, resolver.evaluate(operands[1]))
    if code == operations.OPERATOR:
        return special_methods.operated(resolver, value, text_at(operation, 1), operands[2])
    if code == operations.ELEMENT:
        return special_methods.element(resolver, value)
    if code == operations.UNPACK:
        return special_methods.unpacked(resolver, value, int(text_at(operation, 1)))
    if code == operations.SUPER:
        return library.super_of(value)
    if code == operations.ENTER:
        return special_methods.entered(resolver, value)
    if code == operations.AWAIT:
        return special_methods.awaited(resolver, value)
    if code == operations.FIELD:
        return special_methods.field(resolver, value, int(text_at(operation, 1)))
    if code == operations.DEFAULT:
        return union([value, None])
    if code == operations.COROUTINE:
        return value if outside_name(value) in ASYNC_GENERATORS else Instance("Coroutine", (value,))
    if code == operations.CAST:
        if type(value) is Outside and value.name in ("typing.cast", "typing_extensions.cast"):
            return standard_types.instance_of(resolver.evaluate(operands[1]))
        return resolver.evaluate(operands[2])
    if code == operations.GENERIC:
        is_type = type(value) is Outside or (type(value) is Static and value.entry.kind == "class")
        return resolver.evaluate(operands[1] if is_type else operands[2])
    classes = narrowing.tested(resolver.evaluate(operands[1]))
    if code == operations.ONLY:
        return narrowing.narrowed_to(resolver, value, classes)
    if code == operations.EXCEPT:
        return narrowing.without(resolver, value, classes)
    assert code == operations.SUBCLASS
    return class_of(union(classes))


def _class(resolver: Resolver, path: str, key: str, prefix: str) -> Value:
    for suffix in ("", keys.REPLACED):
        for entry in resolver.table.lookup(key + suffix):
            if entry.members == prefix and entry.path == path:
                return Static(entry)
    return None
