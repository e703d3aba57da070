"""Type annotations. A type is represented by a value of that type."""

from __future__ import annotations

from tree_sitter import Node

from bearings.languages.kit.trees import line_of, text_of
from bearings.languages.old.expressions import Expr, Member, Name, Op, outside
from bearings.languages.old.facts import Parameter
from bearings.languages.typescript.extract.parsing import IMPORT_TYPE
from bearings.languages.typescript.extract.walker import (
    BOOLEAN,
    NOTHING,
    NUMBER,
    STRING,
    Handler,
    Walker,
    constant,
    first_part,
    parts_of,
)
from bearings.languages.typescript.vocabulary import INFERRED, SIGNATURE_VARIABLE

MAX_LITERAL_BYTES = 48  # Longer strings are messages, not the keys and tags that select a type.
MAX_UNION = 64  # Syntax trees have unions of dozens of node types, which conditions then narrow.
PREDEFINED: dict[bytes | None, Expr] = {
    b"string": STRING,
    b"number": NUMBER,
    b"boolean": BOOLEAN,
    b"symbol": outside("symbol"),
    **dict.fromkeys((b"void", b"never", b"undefined", b"null"), NOTHING),
}


def bind_type_parameters(walker: Walker, declaration: Node) -> tuple[tuple[str, ...], tuple[Parameter, ...]]:
    """Bring a declaration's type parameters into scope. Gives their names and their defaults."""
    listed = declaration.child_by_field_name("type_parameters")
    if listed is None:
        return (), ()
    suffix = SIGNATURE_VARIABLE if walker.in_signature else ""
    nodes = [(text_of(node.child_by_field_name("name")), node) for node in parts_of(listed)]
    for name, _ in nodes:
        walker.bind_type(name, Op("variable", (name + suffix,)))
    defaults = []
    for name, node in nodes:
        bound = walker.type(node.child_by_field_name("constraint"))
        variable = walker.types[name] = Op("variable", (name + suffix, bound) if bound else (name + suffix,))
        walker.frame.generics += (variable,)
        defaults.append(Parameter(walker.type(node.child_by_field_name("value"))))
    return tuple([name + suffix for name, _ in nodes]), tuple(defaults)


def type_arguments(walker: Walker, node: Node) -> tuple[Expr, ...]:
    listed = node.child_by_field_name("type_arguments")
    return tuple([walker.type(argument) for argument in parts_of(listed)]) if listed else ()


def type_name(walker: Walker, node: Node | None) -> Expr:
    """A possibly qualified name, which may start with `import("...")`."""
    if node is None:
        return None
    if node.type == "call_expression" or not node.named_child_count:
        if found := IMPORT_TYPE.match(walker.source, node.start_byte):
            return walker.import_module(found[0][7:-1].strip()[1:-1].decode("utf-8", "replace"), line_of(node))
        text = text_of(node)
        return _first_name(walker, text)
    parts = parts_of(node)
    return Member(type_name(walker, parts[0]), text_of(parts[-1]))


def string_literal(walker: Walker, node: Node, expected: Expr) -> Expr:
    start, end = node.start_byte, node.end_byte
    if end - start > MAX_LITERAL_BYTES:
        return STRING
    return Op("text", (walker.source[start + 1 : end - 1].decode("utf-8", "replace"),))


def _first_name(walker: Walker, text: str) -> Expr:
    if found := walker.types.get(text):
        return found
    value = walker.names.get(text)  # In plain JavaScript, a class that `require` gave is a type.
    return value if isinstance(value, Name) and not walker.typed else Name(walker.global_scope, text)


def _reference(walker: Walker, node: Node, expected: Expr) -> Expr:
    name = walker.types.get(text_of(node)) or type_name(walker, node)
    return name if type(name) is Op and name.name == "variable" else Op("type", (name,))


def _generic(walker: Walker, node: Node, expected: Expr) -> Expr:
    return Op("type", (type_name(walker, node.child_by_field_name("name")), *type_arguments(walker, node)))


def _inner(walker: Walker, node: Node, expected: Expr) -> Expr:
    return walker.type(first_part(node))


def _combination(walker: Walker, node: Node, expected: Expr) -> Expr:
    kind, pending = node.type, [node]
    options: list[Expr] = []
    while pending:
        part = pending.pop()
        if part.type == kind:
            pending += reversed(parts_of(part))
        elif (option := walker.type(part)) is not NOTHING:
            options.append(option)
    if len(options) > MAX_UNION:
        return STRING if all(type(option) is Op and option.name == "text" for option in options) else None
    if len(options) < 2:
        return options[0] if options else NOTHING
    return Op("union" if kind == "union_type" else "intersection", tuple(options))


def _literal(walker: Walker, node: Node, expected: Expr) -> Expr:
    inner = first_part(node) or node
    if inner.type == "string":
        return string_literal(walker, inner, None)
    return NOTHING if inner.type in ("null", "undefined") else BOOLEAN if inner.type in ("true", "false") else NUMBER


def _tuple(walker: Walker, node: Node, expected: Expr) -> Expr:
    parts = parts_of(node)
    items = [walker.type(part.child_by_field_name("type") or part) for part in parts]
    if any(walker.source.startswith(b"...", part.start_byte) for part in parts):
        return Op("array", (Op("element", (items[0],)) if len(items) == 1 else None,))
    return Op("built", ("tuple", *items))


def _query(walker: Walker, node: Node, expected: Expr) -> Expr:
    inner = first_part(node)
    if inner is None or walker.source.startswith(b"import(", inner.start_byte):
        return type_name(walker, inner)
    return walker.inline(walker.visit(inner))


def _conditional(walker: Walker, node: Node, expected: Expr) -> Expr:
    field = node.child_by_field_name
    mark = walker.enter()
    count = len(walker.inferred)
    parts = [walker.type(field("left")), walker.type(field("right"))]
    while len(walker.inferred) > count:
        name = walker.inferred.pop()
        walker.bind_type(name, Op("variable", (INFERRED + name,)))
    parts.append(walker.type(field("consequence")))
    walker.leave(mark)
    return Op("computed", ("conditional", *parts, walker.type(field("alternative"))))


def _infer(walker: Walker, node: Node, expected: Expr) -> Expr:
    name = text_of(first_part(node))
    walker.inferred.append(name)
    return Op("variable", (INFERRED + name,))


def _computed(name: str) -> Handler:
    return lambda walker, node, expected: Op("computed", (name, *[walker.type(part) for part in parts_of(node)]))


def _predicate(walker: Walker, node: Node, expected: Expr) -> Expr:
    return Op("built", ("is", walker.type(node.child_by_field_name("type"))))


def _this(walker: Walker, node: Node, expected: Expr) -> Expr:
    return walker.inline(walker.frame.this)


TYPE_HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("type_identifier", "nested_type_identifier", "member_expression"), _reference),
    **dict.fromkeys(("opting_type_annotation", "omitting_type_annotation"), _inner),
    **dict.fromkeys(("adding_type_annotation", "type_predicate_annotation", "constraint", "default_type"), _inner),
    **dict.fromkeys(("parenthesized_type", "readonly_type", "optional_type", "rest_type", "flow_maybe_type"), _inner),
    "generic_type": _generic,
    "predefined_type": lambda walker, node, expected: PREDEFINED.get(node.text),
    "array_type": lambda walker, node, expected: Op("array", (_inner(walker, node, None),)),
    "union_type": _combination,
    "intersection_type": _combination,
    "literal_type": _literal,
    "template_literal_type": constant(STRING),
    "tuple_type": _tuple,
    "type_query": _query,
    "conditional_type": _conditional,
    "infer_type": _infer,
    "lookup_type": _computed("lookup"),
    "index_type_query": constant(STRING),
    "type_predicate": _predicate,
    "asserts_annotation": constant(NOTHING),
    "this_type": _this,
}
