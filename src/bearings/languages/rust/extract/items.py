"""Reads structs, unions, enums, constants and aliases."""

from __future__ import annotations

from typing import Final

from tree_sitter import Node

from bearings.facts import kinds
from bearings.facts.entries import Entry, Parameter
from bearings.facts.operations import outside
from bearings.languages.rust import keys, operations
from bearings.languages.rust.extract.attributes import Preamble, read_preamble
from bearings.languages.rust.extract.generics import enter_generics, read_defaults
from bearings.languages.rust.extract.reader import Reader
from bearings.languages.rust.extract.symbols import define, note_other_name, publish
from bearings.languages.rust.extract.types import read_type, type_in, type_name, variable
from bearings.languages.rust.syntax import grammar
from bearings.languages.rust.syntax.grammar import children_of, name_of

BUILT_IN_DERIVES: Final = frozenset(
    {"Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"}
)


def data_type(reader: Reader, node: Node, preamble: Preamble) -> None:
    scope, kind = reader.context.scope, node.type.removesuffix("_item")
    name, body = name_of(node.child_by_field_id(grammar.NAME)), node.child_by_field_id(grammar.BODY)
    is_tuple = body is not None and body.type == "ordered_field_declaration_list"
    reader.source = define(reader, node, preamble, kind, name, None if is_tuple else body)
    entry = _generic_entry(reader, node, Entry(kind, reader.source), name)
    entry.type = operations.named_type(scope, name, [variable(reader, generic) for generic in entry.generics])
    reader.context = reader.context.copy()
    reader.context.self_type = entry.type
    publish(reader, node, name, entry, scope)
    if preamble.derives:
        _derives(reader, preamble.first or node, name, preamble.derives)
    reader.holder = reader.holder.inside(name)
    if kind == "enum":
        entry.members = f"{scope}{name}::"
        _variants(reader, body, entry)
    else:
        _fields(reader, body, entry)


def constant(reader: Reader, node: Node, preamble: Preamble) -> None:
    holder, context = reader.holder, reader.context
    name, value = name_of(node.child_by_field_id(grammar.NAME)), node.child_by_field_id(grammar.VALUE)
    type_ = type_in(reader, node, grammar.TYPE)
    if name != "_":
        flags = kinds.DECLARATION if value is None else 0
        reader.source = define(reader, node, preamble, "variable", name, value, flags)
        wrapped = outside(holder.wrapper, (type_,)) if holder.wrapper else type_
        publish(reader, node, name, Entry("variable", reader.source, wrapped, origin=context.owner), context.scope)
    reader.holder = holder.inside(name)
    reader.inference.expect(reader.value(value), type_)


def alias(reader: Reader, node: Node, preamble: Preamble) -> None:
    scope, owner = reader.context.scope, reader.context.owner
    name, written = name_of(node.child_by_field_id(grammar.NAME)), node.child_by_field_id(grammar.TYPE)
    reader.source = define(reader, node, preamble, "alias", name, None, kinds.DECLARATION if written is None else 0)
    entry = _generic_entry(reader, node, Entry("type", reader.source, origin=owner), name)
    entry.type = read_type(reader, written)
    publish(reader, node, name, entry, scope)
    if reader.holder.kind == "module":
        note_other_name(reader, type_name(reader, written), name, is_shared=True)


def _generic_entry(reader: Reader, node: Node, entry: Entry, name: str) -> Entry:
    if node.child_by_field_id(grammar.TYPE_PARAMETERS):
        generics = enter_generics(reader, node, reader.holder.identity_of(name))
        entry.generics, entry.defaults = generics.names, read_defaults(reader, generics)
    return entry


def _derives(reader: Reader, start: Node, name: str, paths: list[str]) -> None:
    traits = tuple([path.rpartition(":")[2] for path in paths])
    reader.facts.publish(keys.derives(name), Entry("derive", reader.source, names=traits))
    for path in paths:
        if path not in BUILT_IN_DERIVES:
            reader.site(kinds.INHERITS, start, operations.named_type(reader.context.scope, path, []))


def _variants(reader: Reader, body: Node | None, enum: Entry) -> None:
    holder = reader.holder
    for variant, preamble in _with_preambles(body, "enum_variant"):
        name = name_of(variant.child_by_field_id(grammar.NAME))
        id_ = define(reader, variant, preamble, "enumerator", name, None)
        entry = Entry("enumerator", id_, enum.type, flags=keys.PUBLIC, generics=enum.generics)
        reader.holder = holder.inside(name)
        _fields(reader, variant.child_by_field_id(grammar.BODY), entry)
        reader.holder = holder
        reader.value(variant.child_by_field_id(grammar.VALUE))
        reader.facts.publish(keys.item(reader.facts.path, enum.members, name), entry)


def _fields(reader: Reader, body: Node | None, entry: Entry) -> None:
    fields: list[Parameter] = []
    if body is None:
        entry.flags |= keys.UNIT
    elif body.type == "ordered_field_declaration_list":
        for position, written in enumerate(body.children_by_field_id(grammar.TYPE)):
            fields.append(Parameter(read_type(reader, written), name=str(position)))
    else:
        entry.flags |= keys.BRACED
        for field, preamble in _with_preambles(body, "field_declaration"):
            name = name_of(field.child_by_field_id(grammar.NAME))
            define(reader, field, preamble, "field", name, None)
            fields.append(Parameter(type_in(reader, field, grammar.TYPE), name=name))
    entry.parameters = tuple(fields)


def _with_preambles(body: Node | None, kind: str) -> list[tuple[Node, Preamble]]:
    """The fields or variants of a list, each with what precedes it."""
    found: list[tuple[Node, Preamble]] = []
    before: list[Node] = []
    for child in children_of(body):
        if child.type == kind:
            found.append((child, read_preamble(before)))
            before = []
        elif child.type in grammar.PREAMBLES:
            before.append(child)
    return found
