"""What loops, subscripts, operators, `await` and `with` give, of the project's classes and of the standard ones."""

from __future__ import annotations

from typing import Final

from bearings.facts.expressions import Expr
from bearings.languages.python.link import (
    calls,
    hierarchy,
    members,
)
from bearings.languages.python.link.standard_types import AWAITABLES, COLLECTIONS, MAPPINGS, OPAQUE, SCALARS, short_name
from bearings.languages.python.link.unions import argument, is_nothing, union
from bearings.semantics.instances import outside_name
from bearings.semantics.resolver import Resolver
from bearings.semantics.values import Either, Functions, Instance, Outside, Static, Value, Variable

CONCATENATIONS: Final = ("__add__", "__iadd__", "__or__", "__ior__")


def find(resolver: Resolver, value: Value, name: str, other_name: str = "") -> Functions | None:
    """The first of one or two methods that the project defines for a value."""
    if type(value) is Variable or (type(value) is Instance and not isinstance(value.type, str)):
        found = members.member(resolver, value, name)
        if type(found) is Functions:
            return found
        if other_name:
            return find(resolver, value, other_name)
    return None


def operator_method(resolver: Resolver, left: Value, name: str) -> Functions | None:
    is_in_place = name.startswith("__i") and name != "__invert__"
    return find(resolver, left, name, "__" + name[3:] if is_in_place else "")


def element(resolver: Resolver, value: Value) -> Value:
    """What iterating over a value gives."""
    if type(value) is Either:
        return union([element(resolver, option) for option in value.options])
    if type(value) is Static:
        return Instance(value.entry) if value.entry.kind == "enum" else None
    iterator = _run(resolver, value, "__iter__", "__aiter__")
    if iterator is not None:
        if find(resolver, iterator, "__next__", "__anext__") is not None:
            return awaited(resolver, _run(resolver, iterator, "__anext__")) or _run(resolver, iterator, "__next__")
        value = iterator
    base = hierarchy.outside_base(resolver, value)
    if base is None:
        return None
    if base.type == "tuple":
        return union(list(base.arguments))
    if base.type == "ItemsView":
        return Instance("tuple", (argument(base, 0), argument(base, 1)))
    if base.type in SCALARS:
        return base
    return argument(base, 0) if base.type in COLLECTIONS or base.type in MAPPINGS else None


def item(resolver: Resolver, value: Value, index: str) -> Value:
    """`value[index]`, where the index is a literal's text, `:` for a slice, or else empty."""
    if type(value) is Either:
        return union([item(resolver, option, index) for option in value.options])
    if type(value) is Static:
        return Instance(value.entry) if value.entry.kind == "enum" else value
    if type(value) is Outside:
        return value if value.receiver is None and short_name(value.name) != value.name else None
    method = find(resolver, value, "__getitem__")
    if method is not None:
        return _indexed(resolver, method, index == ":")
    base = hierarchy.outside_base(resolver, value)
    if base is None:
        return None
    if base.type == "TypedDict":
        return members.member(resolver, value, index) if index.isidentifier() else None
    if base.type in MAPPINGS:
        return argument(base, 1)
    if index == ":":
        return Instance("Sequence", (element(resolver, base),)) if base.type == "tuple" else base
    is_position = len(index) < 4 and index.removeprefix("-").isdecimal()
    return unpacked(resolver, value, int(index)) if is_position else element(resolver, base)


def unpacked(resolver: Resolver, value: Value, position: int) -> Value:
    if type(value) is Either:
        return union([unpacked(resolver, option, position) for option in value.options])
    base = hierarchy.outside_base(resolver, value)
    if base is not None and base.type == "NamedTuple":
        return field(resolver, value, position)
    if base is not None and base.type == "tuple":
        return base.arguments[position] if -len(base.arguments) <= position < len(base.arguments) else None
    return element(resolver, value)


def field(resolver: Resolver, value: Value, position: int) -> Value:
    """A named tuple's or data class's field."""
    if type(value) is Instance and not isinstance(value.type, str):
        fields = value.type.names
        if -len(fields) <= position < len(fields):
            return members.member(resolver, value, fields[position])
    return None


def awaited(resolver: Resolver, value: Value) -> Value:
    if type(value) is Either:
        return union([awaited(resolver, option) for option in value.options])
    generator = _run(resolver, value, "__await__")
    if type(generator) is Instance:
        return argument(generator, 2)
    base = hierarchy.outside_base(resolver, value)
    return argument(base, 0) if base is not None and base.type in AWAITABLES else None


def entered(resolver: Resolver, value: Value) -> Value:
    """What `with value as name` binds."""
    if type(value) is Either:
        return union([entered(resolver, option) for option in value.options])
    if find(resolver, value, "__enter__", "__aenter__") is not None:
        return _run(resolver, value, "__enter__") or awaited(resolver, _run(resolver, value, "__aenter__"))
    base = hierarchy.outside_base(resolver, value)
    if base is None:
        return None
    is_subclass = value != base
    if base.type == "ContextManager":
        return argument(base, 0) or (value if is_subclass else None)
    return value if is_subclass or base == OPAQUE else None


def operated(resolver: Resolver, left: Value, name: str, right: Expr) -> Value:
    """The result of the operator that has this special method."""
    if type(left) is Either:
        return union([operated(resolver, option, name, right) for option in left.options])
    method = operator_method(resolver, left, name)
    if method is not None:
        return calls.called(resolver, method, (right,))
    if name == "__or__" and (is_nothing(left) or type(left) is Static or type(left) is Outside):
        return union([left, resolver.evaluate(right)])
    type_ = outside_name(left)
    if not type_:
        return None
    other = resolver.evaluate(right)
    if type_ in COLLECTIONS or type_ == "tuple":
        if name not in CONCATENATIONS:
            return left
        elements = union([element(resolver, left), element(resolver, other)])
        return Instance("Sequence" if type_ == "tuple" else type_, (elements,))
    reflected = find(resolver, other, "__r" + name[2:])
    if reflected is not None:
        return calls.called(resolver, reflected, (None,))
    return left if type_ not in SCALARS or type_ == "str" or other is not None else None


def _run(resolver: Resolver, value: Value, name: str, other_name: str = "") -> Value:
    method = find(resolver, value, name, other_name)
    return None if method is None else calls.called(resolver, method, ())


def _indexed(resolver: Resolver, method: Functions, is_slice: bool) -> Value:
    for overload in method.entries:
        if len(overload.parameters) > 1:
            wanted = resolver.parameter_types(overload)
            takes_slice = len(wanted) > 1 and outside_name(wanted[1]) == "slice"
            if takes_slice == is_slice:
                return calls.function_result(resolver, method, overload, ())
    return calls.function_result(resolver, method, method.entries[0], ())
