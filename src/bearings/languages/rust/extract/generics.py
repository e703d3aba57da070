"""Reads an item's type parameters and their bounds."""

from __future__ import annotations

from tree_sitter import Node

from bearings.facts.expressions import Expr, Op
from bearings.languages.rust import operations
from bearings.languages.rust.extract.reader import Reader
from bearings.languages.rust.extract.types import read_type, read_types, type_in
from bearings.languages.rust.extract.uses import note_type
from bearings.languages.rust.syntax import grammar
from bearings.languages.rust.syntax.grammar import name_of, parts_of


class Generics:
    """The type parameters and `where` clauses of one item."""

    def __init__(self, item: Node) -> None:
        listed = parts_of(item.child_by_field_id(grammar.TYPE_PARAMETERS))
        self.parameters = [part for part in listed if part.type in ("type_parameter", "const_parameter")]
        self.names = tuple([name_of(part.child_by_field_id(grammar.NAME)) for part in self.parameters])
        self.clauses: list[Node] = []
        for child in item.named_children:
            if child.type == "where_clause":
                self.clauses += parts_of(child)


def enter_generics(reader: Reader, item: Node, owner: str) -> Generics:
    """Bring an item's type parameters into scope."""
    generics = Generics(item)
    context = reader.context = reader.context.copy()
    context.owner = owner
    context.variables = context.variables.union(generics.names)
    context.self_type = _owned_by(context.self_type, owner)
    for node in generics.parameters + generics.clauses:
        note_type(reader, node)
    return generics


def read_predicates(reader: Reader, generics: Generics) -> list[Expr]:
    found: list[Expr] = []
    for node in generics.parameters + generics.clauses:
        subject = node.child_by_field_id(grammar.LEFT) or node.child_by_field_id(grammar.NAME)
        bounds = node.child_by_field_id(grammar.BOUNDS)
        if bounds is not None and subject is not None and subject.type != "lifetime":
            found += read_bounds(reader, read_type(reader, subject), bounds)
    return found


def read_bounds(reader: Reader, subject: Expr, bounds: Node | None) -> list[Expr]:
    return [Op(operations.WHERE, (subject, bound)) for bound in read_types(reader, bounds)]


def read_defaults(reader: Reader, generics: Generics) -> tuple[Expr, ...]:
    defaults = [type_in(reader, parameter, grammar.DEFAULT_TYPE) for parameter in generics.parameters]
    return tuple(defaults) if any(defaults) else ()


def _owned_by(type_: Expr, owner: str) -> Expr:
    """A type whose variables take their bounds from an inner item, which may add some."""
    if not isinstance(type_, Op):
        return type_
    if type_.code == operations.VARIABLE:
        return Op(operations.VARIABLE, (type_.operands[0], owner))
    return operations.listed(type_.code, [_owned_by(operand, owner) for operand in type_.operands])
