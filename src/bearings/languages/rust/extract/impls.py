"""Reads traits and impls."""

from __future__ import annotations

from tree_sitter import Node

from bearings.facts import kinds
from bearings.facts.entries import Entry
from bearings.facts.expressions import Expr, Op
from bearings.languages.rust import keys, operations
from bearings.languages.rust.extract.attributes import Preamble
from bearings.languages.rust.extract.generics import enter_generics, read_bounds, read_predicates
from bearings.languages.rust.extract.reader import Reader
from bearings.languages.rust.extract.symbols import define, publish, publish_owner
from bearings.languages.rust.extract.types import read_type, type_name, variable
from bearings.languages.rust.extract.uses import note_type, used_type
from bearings.languages.rust.syntax import grammar
from bearings.languages.rust.syntax.grammar import children_of, has_child, name_of, name_token, parts_of, squeezed


def impl(reader: Reader, node: Node, preamble: Preamble) -> None:
    written, written_trait = node.child_by_field_id(grammar.TYPE), node.child_by_field_id(grammar.TRAIT)
    if has_child(node, "!"):
        note_type(reader, written)
        note_type(reader, written_trait)
        return
    members = children_of(node.child_by_field_id(grammar.BODY))
    identity = reader.holder.identity_of(f"<{squeezed(written)} as {squeezed(written_trait)}>")
    # Two inherent impls for one type may differ in their bounds, which is no part of a method's identity.
    owner = f"{identity}{reader.ordinal(identity)}"
    generics = enter_generics(reader, node, owner)
    name, trait_name = type_name(reader, written), type_name(reader, written_trait)
    self_type = used_type(reader, written)
    context = reader.context = reader.context.copy()
    context.self_type, context.associated = self_type, _associated_types(members)
    context.trait_owner = "" if written_trait is None else owner

    entry = Entry("impl", type=self_type, generics=generics.names, bounds=tuple(read_predicates(reader, generics)))
    if written_trait is not None:
        entry.bases = (read_type(reader, written_trait),)
        reader.facts.publish(keys.impls(trait_name, name), Entry("impl", members=owner))
        token = name_token(written_trait)
        reader.site(kinds.INHERITS, token, Op(operations.IMPL, (owner,)))
        note_type(reader, written_trait, token)
    publish_owner(reader, entry)
    reader.implemented.update((name, trait_name))

    holder = reader.holder = reader.holder.copy()
    holder.qualifier += f"{name}::" if name[:1].isalpha() else f"<{squeezed(written)}>::"
    holder.identity, holder.kind, holder.type_name = identity, "impl", name
    holder.is_trait_impl = written_trait is not None
    reader.items(members)


def trait(reader: Reader, node: Node, preamble: Preamble) -> None:
    scope = reader.context.scope
    name, body = name_of(node.child_by_field_id(grammar.NAME)), node.child_by_field_id(grammar.BODY)
    members = children_of(body)
    define(reader, node, preamble, "trait", name, body)
    owner = reader.holder.identity_of(name)
    generics = enter_generics(reader, node, owner)
    self_type = reader.context.self_type = variable(reader, "Self")
    reader.context.trait_owner = owner
    publish(reader, node, name, Entry("trait", reader.source, members=owner, generics=generics.names), scope)

    supertraits = node.child_by_field_id(grammar.BOUNDS)
    required = read_bounds(reader, self_type, supertraits) + read_predicates(reader, generics)
    for bound in parts_of(supertraits):
        note_type(reader, bound, _supertrait(reader, bound))
    for clause in generics.clauses:
        if name_of(clause.child_by_field_id(grammar.LEFT)) == "Self":
            for bound in parts_of(clause.child_by_field_id(grammar.BOUNDS)):
                _supertrait(reader, bound)
    itself = operations.named_type(scope, name, [variable(reader, generic) for generic in generics.names])
    bounds: list[Expr] = [Op(operations.WHERE, (self_type, itself))]
    bounds += required + _associated_bounds(reader, members)
    publish_owner(reader, Entry("trait", reader.source, self_type, bases=(itself,), bounds=tuple(bounds)))

    reader.holder = reader.holder.inside(name)
    reader.holder.kind = "trait"
    reader.items(members)


def _supertrait(reader: Reader, bound: Node) -> Node:
    """Gives the name that got the site."""
    token = name_token(bound)
    reader.site(kinds.INHERITS, token, read_type(reader, bound))
    return token


def _associated_types(members: list[Node]) -> dict[str, Node]:
    found: dict[str, Node] = {}
    for member in members:
        if member.type == "type_item" and (defined := member.child_by_field_id(grammar.TYPE)):
            found[name_of(member.child_by_field_id(grammar.NAME))] = defined
    return found


def _associated_bounds(reader: Reader, members: list[Node]) -> list[Expr]:
    found: list[Expr] = []
    for member in members:
        if member.type == "associated_type":
            name = name_of(member.child_by_field_id(grammar.NAME))
            subject = operations.projection(reader.context.self_type, name, None)
            found += read_bounds(reader, subject, member.child_by_field_id(grammar.BOUNDS))
    return found
