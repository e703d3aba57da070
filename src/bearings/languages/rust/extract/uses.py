"""Makes the sites of the names in written types and paths. Unlike reading a type, this is done at each occurrence."""

from __future__ import annotations

from typing import Final

from tree_sitter import Node

from bearings.facts.expressions import Expr, Op
from bearings.facts.kinds import READS, USES_TYPE
from bearings.languages.rust import operations
from bearings.languages.rust.extract.reader import Reader
from bearings.languages.rust.extract.types import qualifying_trait, read_type, value_path
from bearings.languages.rust.syntax import grammar
from bearings.languages.rust.syntax.grammar import GENERIC_TYPES, PATHS, first_of, name_of, name_token

NAMELESS: Final = grammar.IGNORED | {
    "primitive_type",
    "lifetime",
    "unit_type",
    "mutable_specifier",
    "self",
    "super",
    "crate",
}
EXPRESSIONS: Final = frozenset({"block", "macro_invocation"})


def used_type(reader: Reader, node: Node | None) -> Expr:
    """Read a type, and note the names in it."""
    note_type(reader, node)
    return read_type(reader, node)


def note_type(reader: Reader, node: Node | None, linked: Node | None = None) -> None:
    """Also takes any list of types, bounds or type parameters. `linked` is a name in it that has a site already."""
    if node is None:
        return
    pending = [node]
    while pending:
        part = pending.pop()
        kind = part.type
        if kind == "type_identifier" or kind == "identifier":
            name = name_of(part)
            if name != "Self" and name != "_" and name not in reader.context.variables and part != linked:
                reader.site(USES_TYPE, part, Op(operations.TYPE, (reader.context.scope, name)))
        elif kind in NAMELESS:
            continue
        elif kind in PATHS:
            token, base = name_token(part), part.child_by_field_id(grammar.PATH)
            if token != linked and (named := _scoped_type(reader, part, base, token)) is not None:
                reader.site(USES_TYPE, token, named)
            if base is not None and not grammar.is_long_path(base):
                pending.append(base)
        elif kind in EXPRESSIONS:
            reader.value(part)
        else:
            pending += _inner_types(reader, part, kind)


def note_qualifiers(reader: Reader, path: Node) -> None:
    """What precedes and follows the last name of a value's path: modules, types and type arguments."""
    kind = path.type
    if kind == "generic_function" or kind == "generic_pattern" or kind in GENERIC_TYPES:
        note_type(reader, path.child_by_field_id(grammar.TYPE_ARGUMENTS))
        path = first_of(path)
        kind = path.type
    if kind in PATHS:
        note_type(reader, path.child_by_field_id(grammar.PATH))


def note_path(reader: Reader, kind: int, path: Node) -> int:
    """Gives the value's shared expression."""
    named = value_path(reader, path)
    if path.child_count:
        note_qualifiers(reader, path)
        return reader.site(kind, name_token(path), named)
    name = name_of(path)
    is_own = name in reader.context.variables or (name in ("Some", "Ok", "Err", "None") and kind in (READS, USES_TYPE))
    return named if is_own else reader.site(kind, path, named)


def _scoped_type(reader: Reader, path: Node, base: Node | None, token: Node) -> Expr:
    context = reader.context
    text = grammar.squeezed(path).replace("$crate", "crate")
    head = text.partition("::")[0]
    if head == "Self" or head in context.variables or "<" in text:
        return Op(operations.ASSOCIATED_TYPE, (read_type(reader, base), name_of(token), qualifying_trait(reader, base)))
    return None if head == "std" or "$" in text else Op(operations.TYPE, (context.scope, text))


def _inner_types(reader: Reader, node: Node, kind: str) -> list[Node]:
    """The children that are types. The others declare a name, or are read here."""
    children = node.named_children
    if kind in GENERIC_TYPES:
        _note_bindings(reader, node)
    elif kind == "array_type":
        reader.value(node.child_by_field_id(grammar.LENGTH))
        return children[:1]
    elif kind == "type_binding" or kind == "parameter":
        written = node.child_by_field_id(grammar.TYPE)
        return [] if written is None else [written]
    elif kind == "const_parameter":
        reader.value(node.child_by_field_id(grammar.VALUE))
        return children[1:2]
    elif kind == "type_parameter":
        return children[1:]
    return children


def _note_bindings(reader: Reader, generic: Node) -> None:
    """The `Item` of `Trait<Item = ..>`."""
    if b"=" not in grammar.source_of(generic):
        return
    for argument in grammar.children_of(generic.child_by_field_id(grammar.TYPE_ARGUMENTS)):
        if argument.type == "type_binding":
            token, trait = first_of(argument), read_type(reader, first_of(generic))
            reader.site(USES_TYPE, token, Op(operations.ASSOCIATED_TYPE, (None, name_of(token), trait)))
