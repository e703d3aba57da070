"""Reads structs, unions, enums, constants and aliases."""

from __future__ import annotations

from tree_sitter import Node

from bearings.facts import kinds
from bearings.facts.entries import Entry, Parameter
from bearings.facts.expressions import Expr, Op
from bearings.facts.operations import outside
from bearings.languages.rust import keys, operations
from bearings.languages.rust.extract.attribute_uses import note_derives, note_settings
from bearings.languages.rust.extract.attributes import Preamble, read_preamble
from bearings.languages.rust.extract.generics import enter_generics, read_defaults, read_predicates
from bearings.languages.rust.extract.reader import Reader
from bearings.languages.rust.extract.symbols import define, note_other_name, publish, publish_export, publish_owner
from bearings.languages.rust.extract.types import read_type, type_name, variable
from bearings.languages.rust.extract.uses import note_type, used_type
from bearings.languages.rust.syntax import grammar
from bearings.languages.rust.syntax.grammar import children_of, name_of


def data_type(reader: Reader, node: Node, preamble: Preamble) -> None:
    scope, kind = reader.context.scope, node.type.removesuffix("_item")
    name, body = name_of(node.child_by_field_id(grammar.NAME)), node.child_by_field_id(grammar.BODY)
    is_tuple = body is not None and body.type == "ordered_field_declaration_list"
    define(reader, node, preamble, kind, name, None if is_tuple else body)
    entry = _generic_entry(reader, node, Entry(kind, reader.source), name)
    entry.type = operations.named_type(scope, name, [variable(reader, generic) for generic in entry.generics])
    reader.context = reader.context.copy()
    reader.context.self_type = entry.type
    publish(reader, node, name, entry, scope)
    if preamble.derives:
        _derives(reader, name, preamble)
    reader.holder = reader.holder.inside(name)
    if kind == "enum":
        entry.members = f"{scope}{name}::"
        _variants(reader, body, entry)
    else:
        _fields(reader, body, entry)


def constant(reader: Reader, node: Node, preamble: Preamble) -> None:
    holder, context = reader.holder, reader.context
    name, value = name_of(node.child_by_field_id(grammar.NAME)), node.child_by_field_id(grammar.VALUE)
    written = node.child_by_field_id(grammar.TYPE)
    type_ = read_type(reader, written)
    if name != "_":
        flags = kinds.DECLARATION if value is None else 0
        define(reader, node, preamble, "variable", name, value, flags)
        wrapped = _wrapped(reader, type_) if node.type == "static_item" else type_
        publish(reader, node, name, Entry("variable", reader.source, wrapped, origin=context.owner), context.scope)
    note_type(reader, written)
    reader.holder = holder.inside(name)
    reader.inference.expect(reader.value(value), type_)


def alias(reader: Reader, node: Node, preamble: Preamble) -> None:
    scope, owner = reader.context.scope, reader.context.owner
    name, written = name_of(node.child_by_field_id(grammar.NAME)), node.child_by_field_id(grammar.TYPE)
    define(reader, node, preamble, "alias", name, None, kinds.DECLARATION if written is None else 0)
    entry = _generic_entry(reader, node, Entry("type", reader.source, origin=owner), name)
    entry.type = used_type(reader, written)
    note_type(reader, node.child_by_field_id(grammar.BOUNDS))
    publish(reader, node, name, entry, scope)
    if reader.holder.kind == "module":
        note_other_name(reader, type_name(reader, written), name, is_shared=True)


def _generic_entry(reader: Reader, node: Node, entry: Entry, name: str) -> Entry:
    if node.child_by_field_id(grammar.TYPE_PARAMETERS):
        generics = enter_generics(reader, node, reader.holder.identity_of(name))
        entry.generics, entry.defaults = generics.names, read_defaults(reader, generics)
        if predicates := read_predicates(reader, generics):
            publish_owner(reader, Entry("generics", origin=entry.origin, bounds=tuple(predicates)))
    return entry


def _derives(reader: Reader, name: str, preamble: Preamble) -> None:
    traits = tuple([path.rpartition(":")[2] for path in preamble.derives])
    reader.facts.publish(keys.derives(name), Entry("derive", reader.source, names=traits))
    for attribute in preamble.deriving:
        note_derives(reader, attribute)


def _wrapped(reader: Reader, type_: Expr) -> Expr:
    """The type of a static that a macro defines, from the type that is written for it."""
    wrapper = reader.holder.wrapper
    if wrapper.rpartition(":")[2] == "thread_local":
        return outside("LocalKey", (type_,))
    return Op(operations.STATIC_IN_MACRO, (reader.context.scope, wrapper, type_)) if wrapper else type_


def _variants(reader: Reader, body: Node | None, enum: Entry) -> None:
    holder = reader.holder
    for variant, preamble in _with_preambles(body, "enum_variant"):
        name = name_of(variant.child_by_field_id(grammar.NAME))
        id_ = define(reader, variant, preamble, "enumerator", name, None)
        entry = Entry("enumerator", id_, enum.type, flags=keys.PUBLIC, generics=enum.generics)
        reader.value(variant.child_by_field_id(grammar.VALUE))
        reader.holder = holder.inside(name)
        _fields(reader, variant.child_by_field_id(grammar.BODY), entry)
        reader.holder = holder
        publish_export(reader, name, enum.members)
        reader.facts.publish(keys.item(reader.facts.path, enum.members, name), entry)


def _fields(reader: Reader, body: Node | None, entry: Entry) -> None:
    fields: list[Parameter] = []
    if body is None:
        entry.flags |= keys.UNIT
    elif body.type == "ordered_field_declaration_list":
        for position, written in enumerate(body.children_by_field_id(grammar.TYPE)):
            fields.append(Parameter(used_type(reader, written), name=str(position)))
        for attribute in read_preamble(
            [part for part in body.named_children if part.type == "attribute_item"]
        ).settings:
            note_settings(reader, attribute)
    else:
        entry.flags |= keys.BRACED
        for field, preamble in _with_preambles(body, "field_declaration"):
            name = name_of(field.child_by_field_id(grammar.NAME))
            id_ = define(reader, field, preamble, "field", name, None)
            reader.facts.publish(keys.field(entry.id, name), Entry("field", id_))
            fields.append(Parameter(used_type(reader, field.child_by_field_id(grammar.TYPE)), name=name))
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
