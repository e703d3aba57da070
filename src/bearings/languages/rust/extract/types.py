"""Turns written types and paths into expressions."""

from __future__ import annotations

from typing import Final

from tree_sitter import Node

from bearings.facts.expressions import Expr, Name, Op
from bearings.facts.operations import OUTSIDE, apply, outside
from bearings.languages.rust import keys, operations
from bearings.languages.rust.extract.reader import Reader
from bearings.languages.rust.syntax import grammar
from bearings.languages.rust.syntax.grammar import (
    GENERIC_TYPES,
    NAMES,
    PATHS,
    has_child,
    name_of,
    parts_of,
    source_of,
    squeezed,
)

MAX_ASSOCIATED_SIZE: Final = 64  # Associated types that each name the last one twice would double at every step.
UNIT_TYPE: Final = outside("()")
NOT_TYPES: Final = grammar.COMMENTS | {"lifetime", "removed_trait_bound", "use_bounds"}
UNNAMED_TYPES: Final = {
    "array_type": "[]",
    "tuple_type": "()",
    "unit_type": "()",
    "pointer_type": "*const",
    "function_type": "Fn",
}


def read_type(reader: Reader, node: Node | None) -> Expr:
    if node is None:
        return None
    known, text = reader.context.types, node.text or b""
    if text in known:
        return known[text]
    if not reader.descend(node):
        return None
    known[text] = None  # `type Item = Self::Item` must end.
    found = _new_type(reader, node)
    known[text] = found
    reader.depth.leave()
    return found


def read_types(reader: Reader, node: Node | None) -> list[Expr]:
    if node is None:
        return []
    return [read_type(reader, part) for part in node.named_children if part.type not in NOT_TYPES]


def type_in(reader: Reader, node: Node, field: int) -> Expr:
    return read_type(reader, node.child_by_field_id(field))


def value_path(reader: Reader, node: Node) -> int:
    """A function, constant, variant or struct that a path names."""
    known, text = reader.context.paths, node.text or b""
    found = known.get(text)
    if found is None:
        found = known[text] = reader.shared.share(_new_value_path(reader, node))
    return found


def variable(reader: Reader, name: str) -> Op:
    return Op(operations.VARIABLE, (name, reader.context.owner))


def type_name(reader: Reader, node: Node | None) -> str:
    """The name under which the impls for a written type are published."""
    while node is not None:
        kind = node.type
        if kind in UNNAMED_TYPES:
            return UNNAMED_TYPES[kind]
        if kind in NAMES or kind == "primitive_type":
            name = name_of(node)
            return keys.ANY_TYPE if name in reader.context.variables else name
        inner = node.child_by_field_id(grammar.NAME if kind in PATHS else grammar.TYPE)
        inner = inner or node.child_by_field_id(grammar.TRAIT)
        if inner is None and (parts := parts_of(node)):
            inner = parts[0]
        node = inner
    return ""


def _new_type(reader: Reader, node: Node) -> Expr:
    kind = node.type
    if kind in NAMES or kind in PATHS:
        return _named_type(reader, node, [])
    if kind in GENERIC_TYPES:
        generic = node.child_by_field_id(grammar.TYPE)
        arguments = read_types(reader, node.child_by_field_id(grammar.TYPE_ARGUMENTS))
        return None if generic is None else _named_type(reader, generic, arguments)
    if kind == "reference_type":
        return operations.borrow(type_in(reader, node, grammar.TYPE), is_mutable=has_child(node, "mutable_specifier"))
    if kind == "primitive_type":
        return outside(name_of(node))
    if kind == "unit_type":
        return UNIT_TYPE
    if kind in ("dynamic_type", "abstract_type", "bounded_type"):
        return _opaque_type(reader, node)
    if kind == "pointer_type":
        return outside("*", (type_in(reader, node, grammar.TYPE),))
    if kind == "array_type":
        element = (type_in(reader, node, grammar.ELEMENT),)
        return Op(operations.ARRAY, element) if node.child_by_field_id(grammar.LENGTH) else outside("[]", element)
    if kind == "tuple_type":
        return _tuple_type(reader, node)
    if kind == "function_type":
        return _function_type(reader, node)
    if kind == "bracketed_type":
        return read_type(reader, node.named_child(0))
    if kind in ("qualified_type", "higher_ranked_trait_bound"):
        return type_in(reader, node, grammar.TYPE)
    if kind == "type_binding":
        return outside("=" + name_of(node.child_by_field_id(grammar.NAME)), (type_in(reader, node, grammar.TYPE),))
    return None


def _new_value_path(reader: Reader, node: Node) -> Expr:
    kind, context = node.type, reader.context
    if kind == "generic_function" or kind == "generic_pattern" or kind in GENERIC_TYPES:
        generic = node.child(0)
        arguments = read_types(reader, node.child_by_field_id(grammar.TYPE_ARGUMENTS))
        return None if generic is None else apply(value_path(reader, generic), tuple(arguments))
    if kind not in PATHS:
        name = name_of(node)
        return Op(operations.CONSTRUCTOR, (context.self_type,)) if name == "Self" else Name(context.scope, name)
    base = node.child_by_field_id(grammar.PATH)
    holder = operations.named_type(context.scope, "", []) if base is None else read_type(reader, base)
    name = name_of(node.child_by_field_id(grammar.NAME))
    return Op(operations.ASSOCIATED, (holder, name, reader.place(), qualifying_trait(reader, base)))


def qualifying_trait(reader: Reader, base: Node | None) -> Expr:
    """The trait in `<Type as Trait>`."""
    inner = base.named_child(0) if base is not None and base.type == "bracketed_type" else None
    return None if inner is None else type_in(reader, inner, grammar.ALIAS)


def _named_type(reader: Reader, node: Node, arguments: list[Expr]) -> Expr:
    context = reader.context
    text = squeezed(node).replace("$crate", "crate")
    head, _, rest = text.partition("::")
    if head != "Self" and head not in context.variables and "<" not in text:
        return None if text == "_" or "$" in text else operations.named_type(context.scope, text, arguments)
    if not rest:
        return context.self_type if head == "Self" else variable(reader, head)
    if head == "Self" and rest in context.associated:
        defined = read_type(reader, context.associated[rest])
        return None if _is_too_large(defined) else defined
    base = node.child_by_field_id(grammar.PATH)
    name = name_of(node.child_by_field_id(grammar.NAME))
    return operations.projection(read_type(reader, base), name, qualifying_trait(reader, base))


def _is_too_large(type_: Expr) -> bool:
    pending, size = [type_], 0
    while pending and size <= MAX_ASSOCIATED_SIZE:
        part = pending.pop()
        if isinstance(part, Op):
            pending.extend(part.operands)
            size += 1
    return size > MAX_ASSOCIATED_SIZE


def _tuple_type(reader: Reader, node: Node) -> Expr:
    parts = read_types(reader, node)
    is_bracketed = len(parts) == 1 and not source_of(node)[:-1].rstrip().endswith(b",")
    return parts[0] if is_bracketed else outside("()", tuple(parts))


def _function_type(reader: Reader, node: Node) -> Expr:
    parameters: list[Expr] = []
    for part in parts_of(node.child_by_field_id(grammar.PARAMETERS)):
        parameters.append(type_in(reader, part, grammar.TYPE) if part.type == "parameter" else read_type(reader, part))
    result = type_in(reader, node, grammar.RETURN_TYPE)
    trait = node.child_by_field_id(grammar.TRAIT)
    if name_of(trait).startswith("Async"):
        result = operations.future(result)
    bound = outside("Fn", (outside("()", tuple(parameters)), outside("=Output", (result,))))
    return outside("dyn", (bound,)) if trait is None else bound


def _opaque_type(reader: Reader, node: Node) -> Expr:
    """`dyn A + B` and `impl A + B` alike: all that is known of them is their bounds."""
    bounds: list[Expr] = []
    for part in read_types(reader, node):
        if isinstance(part, Op) and part.code == OUTSIDE and part.operands[0] == "dyn":
            bounds.extend(part.operands[1:])
        else:
            bounds.append(part)
    return outside("dyn", tuple(bounds))
