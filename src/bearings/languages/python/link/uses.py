"""The symbols that a name reads or writes, beside those that it calls or refers to."""

from __future__ import annotations

from typing import Final

from bearings.facts.entries import Entry
from bearings.facts.expressions import Call, Expr, Member, Op
from bearings.facts.kinds import TYPE_KINDS
from bearings.facts.operations import text_at
from bearings.languages.python import keys, operations
from bearings.languages.python.link import (
    finding,
    hierarchy,
    members,
    modules,
)
from bearings.semantics.instances import outside_name
from bearings.semantics.linker import ids_of
from bearings.semantics.resolver import Resolver, resolution_of_value
from bearings.semantics.values import Either, Instance, Outside, Resolution, Static, Value, Variable

VARIABLE_KINDS: Final = frozenset({"variable", "field", "enumerator"})
COPIERS: Final = frozenset({"dataclasses.replace", "copy.replace", "attr.evolve", "attrs.evolve"})
"""Their keywords are fields of their first argument."""


def symbols(resolver: Resolver, index: int) -> list[int]:
    """Of the site of a use."""
    written = resolver.shared[index]
    if type(written) is Member:
        return ids_of(attribute(resolver, resolver.evaluate(written.base), written.name))
    if type(written) is Op and written.code == operations.KEYWORD:
        return _keyword_fields(resolver, written)
    if type(written) is Op and written.code == operations.AS_TYPE:  # Of a base, which has its own edge.
        return ids_of(variables(resolver.resolve(written.operands[0]).declarations))
    return ids_of(resolver.resolve(index).declarations)


def variables(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    """Those that hold something, and modules."""
    return tuple([entry for entry in entries if entry.kind in VARIABLE_KINDS or entry.kind == "file"])


def attribute(resolver: Resolver, base: Value, name: str) -> tuple[Entry, ...]:
    """What declares an attribute. It needs no type worked out."""
    if base is None or type(base) is Outside or (outside_name(base) and outside_name(base) != "type"):
        return ()
    return resolver.table.remember(_attribute, resolver, base, name) or ()


def project_options(value: Value) -> list[Instance | Static]:
    if type(value) is Static or (type(value) is Instance and not isinstance(value.type, str)):
        return [value]
    if type(value) is Instance and value.type == "type":
        return project_options(members.class_bound(value))
    parts = value.options if type(value) is Either else value.bounds if type(value) is Variable else ()
    return [option for part in parts for option in project_options(part)]


def typed_key(resolver: Resolver, base: Instance, index: Expr) -> tuple[Entry, ...]:
    """The field that `base["index"]` is, in a `TypedDict`."""
    if isinstance(index, str) and index.isidentifier():
        outside = hierarchy.outside_base(resolver, base)
        if outside is not None and outside.type == "TypedDict":
            return variables(attribute(resolver, base, index))
    return ()


def named_by_string(resolver: Resolver, text: str) -> tuple[Entry, ...]:
    """What `"package.module.name"` leads to. A module is not enough: much else is written with dots."""
    parts = text.replace(":", ".").split(".")
    if not resolver.table.lookup(keys.IMPORTABLE + parts[0]):
        return ()
    found = Resolution((), finding.import_module(resolver, parts[0]))
    for position in range(1, len(parts)):
        part = parts[position]
        if not isinstance(found.value, Static):
            return ()
        # A package may hold a function of its submodule's name.
        inner = finding.submodule(resolver, found.value.entry, part) if position < len(parts) - 1 else None
        if inner is not None and inner.entry.id:
            found = resolution_of_value(inner)
        else:
            found = members.resolve_member(resolver, found.value, part)
    may_be_file_name = len(parts) == 2 and ":" not in text
    wanted = modules.DEFINITION_KINDS if may_be_file_name else modules.DEFINITION_KINDS | VARIABLE_KINDS
    return tuple([entry for entry in found.declarations if entry.kind in wanted])


def _attribute(resolver: Resolver, base: Value, name: str) -> tuple[Entry, ...]:
    found: list[Entry] = []
    for option in project_options(base):
        if type(option) is Static and option.entry.kind not in TYPE_KINDS:
            found.extend(members.resolve_member(resolver, option, name).declarations)
            continue
        start = members.as_instance(option)
        found.extend(modules.declarations(resolver, hierarchy.nearest(resolver, start, name)))
    return tuple(dict.fromkeys(found))


def _keyword_fields(resolver: Resolver, keyword: Op) -> list[int]:
    call = resolver.written(keyword.operands[0])
    assert type(call) is Call
    callee = resolver.evaluate(call.callee)
    record: Value = None
    if type(callee) is Static and type(resolver.select(callee, call.arguments)) is Static:  # No `__init__` is written.
        record = callee
    elif type(callee) is Outside and callee.name in COPIERS:
        record = resolver.evaluate(call.arguments[0])
    elif type(callee) is Outside and callee.name == "_replace":
        method = resolver.written(call.callee)
        record = resolver.evaluate(method.base) if type(method) is Member else None
    return ids_of(variables(attribute(resolver, record, text_at(keyword, 1))))
