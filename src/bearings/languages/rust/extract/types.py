"""Turns written types, bounds and paths into expressions."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct, field
from msgspec.structs import replace
from tree_sitter import Node

from bearings.languages.old.expressions import Expr, Name, Op, outside
from bearings.languages.old.facts import Entry, Facts
from bearings.languages.rust import keys
from bearings.languages.rust.extract import grammar
from bearings.languages.rust.extract.grammar import name_of, parts_of, source_of, squeezed

UNIT_TYPE = outside("()")
NAMES = frozenset({"type_identifier", "identifier", "self", "super", "crate", "metavariable"})
PATHS = frozenset({"scoped_type_identifier", "scoped_identifier"})
GENERIC_TYPES = frozenset({"generic_type", "generic_type_with_turbofish"})
NOT_TYPES = frozenset({"lifetime", "removed_trait_bound", "use_bounds", "line_comment", "block_comment"})


class Context(Struct, gc=False):
    """All that the meaning of a written type depends on."""

    scope: str = ""
    owner: str = ""
    """The innermost item that has type parameters or bounds, for `keys.owner`."""
    trait_owner: str = ""
    """The enclosing trait or impl, whose trait is in scope without an import."""
    variables: frozenset[str] = frozenset()
    self_type: Expr = None
    associated: Mapping[str, Node] = {}
    """The types that the enclosing impl defines."""
    types: dict[bytes, Expr] = field(default_factory=dict)
    paths: dict[bytes, int] = field(default_factory=dict)
    place: int | None = None

    def changed(self, **changes: object) -> Context:
        return replace(self, types={}, paths={}, place=None, **changes)


class TypeReader:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.share = facts.share
        self.context = Context()
        self._type_readers: dict[str, Callable[[Node], Expr]] = {
            **dict.fromkeys(NAMES | PATHS, self._named_type),
            **dict.fromkeys(GENERIC_TYPES, self._generic_type),
            **dict.fromkeys(("dynamic_type", "abstract_type", "bounded_type"), self._opaque_type),
            "primitive_type": lambda node: outside(name_of(node)),
            "unit_type": lambda node: UNIT_TYPE,
            "reference_type": self._reference_type,
            "pointer_type": lambda node: outside("*", self.type(node.child_by_field_id(grammar.TYPE))),
            "array_type": self._array_type,
            "tuple_type": self._tuple_type,
            "function_type": self._function_type,
            "bracketed_type": lambda node: self.type(node.named_child(0)),
            "qualified_type": lambda node: self.type(node.child_by_field_id(grammar.TYPE)),
            "higher_ranked_trait_bound": lambda node: self.type(node.child_by_field_id(grammar.TYPE)),
            "type_binding": self._type_binding,
        }

    def type(self, node: Node | None) -> Expr:
        if node is None:
            return None
        known, text = self.context.types, node.text or b""
        if text in known:
            return known[text]
        known[text] = None  # `type Item = Self::Item` must end.
        reader = self._type_readers.get(node.type)
        found = known[text] = reader(node) if reader else None
        return found

    def types(self, node: Node | None) -> list[Expr]:
        return [self.type(part) for part in node.named_children if part.type not in NOT_TYPES] if node else []

    def place(self) -> int:
        """Where a member is looked up from, which decides the traits in scope."""
        context = self.context
        if context.place is None:
            context.place = self.share(Op("place", (context.scope, context.trait_owner)))
        return context.place

    def value_path(self, node: Node) -> int:
        """A function, constant, variant or struct that a path names."""
        known, text = self.context.paths, node.text or b""
        found = known.get(text)
        if found is None:
            found = known[text] = self.share(self._value_path(node))
        return found

    def enter_generics(self, node: Node, identity: str) -> tuple[tuple[str, ...], list[Node]]:
        """Bring an item's type parameters into scope. Gives their names, and the nodes that bound them."""
        parameters = parts_of(node.child_by_field_id(grammar.TYPE_PARAMETERS))
        named = [part for part in parameters if part.type in ("type_parameter", "const_parameter")]
        names = tuple([name_of(part.child_by_field_id(grammar.NAME)) for part in named])
        clauses = [part for child in node.named_children if child.type == "where_clause" for part in parts_of(child)]
        outer = self.context
        self.context = outer.changed(
            owner=identity, variables=outer.variables.union(names), self_type=_owned_by(outer.self_type, identity)
        )
        return names, named + clauses

    def predicates(self, nodes: Sequence[Node]) -> list[Expr]:
        found: list[Expr] = []
        for node in nodes:
            subject = node.child_by_field_id(grammar.LEFT) or node.child_by_field_id(grammar.NAME)
            if (bounds := node.child_by_field_id(grammar.BOUNDS)) and subject and subject.type != "lifetime":
                found += self.bounded(self.type(subject), bounds)
        return found

    def bounded(self, subject: Expr, bounds: Node | None) -> list[Expr]:
        return [Op("where", (subject, bound)) for bound in self.types(bounds)]

    def variable(self, name: str) -> Op:
        return Op("variable", (name, self.context.owner))

    def publish_owner(self, entry: Entry) -> None:
        self.facts.publish(keys.owner(self.facts.path, self.context.owner), entry)

    def type_name(self, node: Node | None) -> str:
        """The name under which the impls for a written type are published."""
        while node is not None:
            kind = node.type
            if kind == "array_type":
                return "[]"
            if kind in ("tuple_type", "unit_type"):
                return "()"
            if kind == "pointer_type":
                return "*const"
            if kind == "function_type":
                return "Fn"
            if kind in NAMES or kind == "primitive_type":
                return keys.ANY_TYPE if (name := name_of(node)) in self.context.variables else name
            node = (
                node.child_by_field_id(grammar.NAME if kind in PATHS else grammar.TYPE)
                or node.child_by_field_id(grammar.TRAIT)
                or next(iter(parts_of(node)), None)
            )
        return ""

    def _value_path(self, node: Node) -> Expr:
        kind = node.type
        if kind == "generic_function" or kind in GENERIC_TYPES:
            generic = node.child(0)
            arguments = self.types(node.child_by_field_id(grammar.TYPE_ARGUMENTS))
            return Op("apply", (self.value_path(generic), *arguments)) if generic else None
        if kind not in PATHS:
            name = name_of(node)
            return Op("constructor", (self.context.self_type,)) if name == "Self" else Name(self.context.scope, name)
        base = node.child_by_field_id(grammar.PATH)
        holder = self.type(base) if base else Op("type", (self.context.scope, ""))
        name = name_of(node.child_by_field_id(grammar.NAME))
        return Op("associated", (holder, name, self.place(), self._qualifying_trait(base)))

    def _qualifying_trait(self, base: Node | None) -> Expr:
        """The trait in `<Type as Trait>`."""
        inner = base.named_child(0) if base is not None and base.type == "bracketed_type" else None
        return self.type(inner.child_by_field_id(grammar.ALIAS)) if inner is not None else None

    def _named_type(self, node: Node, arguments: Sequence[Expr] = ()) -> Expr:
        context = self.context
        text = squeezed(node).replace("$crate", "crate")
        head, _, rest = text.partition("::")
        if head != "Self" and head not in context.variables and "<" not in text:
            return None if text == "_" or "$" in text else Op("type", (context.scope, text, *arguments))
        if not rest:
            return context.self_type if head == "Self" else self.variable(head)
        if head == "Self" and rest in context.associated:
            return self.type(context.associated[rest])
        base = node.child_by_field_id(grammar.PATH)
        name = name_of(node.child_by_field_id(grammar.NAME))
        return outside(f"::{name}", self.type(base), self._qualifying_trait(base))

    def _generic_type(self, node: Node) -> Expr:
        generic = node.child_by_field_id(grammar.TYPE)
        arguments = self.types(node.child_by_field_id(grammar.TYPE_ARGUMENTS))
        return self._named_type(generic, arguments) if generic else None

    def _type_binding(self, node: Node) -> Expr:
        name = name_of(node.child_by_field_id(grammar.NAME))
        return outside(f"={name}", self.type(node.child_by_field_id(grammar.TYPE)))

    def _reference_type(self, node: Node) -> Expr:
        is_mutable = any(child.type == "mutable_specifier" for child in node.named_children)
        return Op("&mut" if is_mutable else "&", (self.type(node.child_by_field_id(grammar.TYPE)),))

    def _array_type(self, node: Node) -> Expr:
        element = self.type(node.child_by_field_id(grammar.ELEMENT))
        return Op("array", (element,)) if node.child_by_field_id(grammar.LENGTH) else outside("[]", element)

    def _tuple_type(self, node: Node) -> Expr:
        parts = self.types(node)
        is_bracketed = len(parts) == 1 and not source_of(node)[:-1].rstrip().endswith(b",")
        return parts[0] if is_bracketed else outside("()", *parts)

    def _function_type(self, node: Node) -> Expr:
        parameters = [
            self.type(part.child_by_field_id(grammar.TYPE) if part.type == "parameter" else part)
            for part in parts_of(node.child_by_field_id(grammar.PARAMETERS))
        ]
        result = self.type(node.child_by_field_id(grammar.RETURN_TYPE))
        trait = node.child_by_field_id(grammar.TRAIT)
        if name_of(trait).startswith("Async"):
            result = future_of(result)
        bound = outside("Fn", outside("()", *parameters), outside("=Output", result))
        return bound if trait else outside("dyn", bound)

    def _opaque_type(self, node: Node) -> Expr:
        """`dyn A + B` and `impl A + B` alike: all that is known of them is their bounds."""
        bounds: list[Expr] = []
        for part in self.types(node):
            is_nested = isinstance(part, Op) and part.name == "outside" and part.operands[0] == "dyn"
            bounds += part.operands[1:] if isinstance(part, Op) and is_nested else (part,)
        return outside("dyn", *bounds)


def future_of(result: Expr) -> Expr:
    return outside("dyn", outside("Future", outside("=Output", result)))


def _owned_by(type_: Expr, owner: str) -> Expr:
    """A type whose variables take their bounds from an inner item, which may add some."""
    if not isinstance(type_, Op):
        return type_
    if type_.name == "variable":
        return Op("variable", (type_.operands[0], owner))
    return Op(type_.name, tuple([_owned_by(operand, owner) for operand in type_.operands]))
