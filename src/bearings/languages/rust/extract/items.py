"""Reads a file, and its functions, types, traits and impls."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Sequence

from msgspec.structs import replace
from tree_sitter import Node

from bearings.facts import kinds
from bearings.languages.kit.trees import MAX_UNPARSED_RANGES, unparsed_ranges
from bearings.languages.old.expressions import Op, outside
from bearings.languages.old.facts import Entry, Facts, Parameter
from bearings.languages.rust import keys
from bearings.languages.rust.extract import grammar
from bearings.languages.rust.extract.attributes import (
    PREAMBLE_NODES,
    Preamble,
    inner_preamble,
    is_test_only,
    read_preamble,
)
from bearings.languages.rust.extract.bodies import ITEMS
from bearings.languages.rust.extract.grammar import children_of, name_of, source_of, squeezed
from bearings.languages.rust.extract.item_macros import ItemMacroReader
from bearings.languages.rust.extract.recovery import without_broken_bodies
from bearings.languages.rust.extract.symbols import Holder
from bearings.languages.rust.extract.types import UNIT_TYPE, Context, future_of
from bearings.languages.rust.extract.unfinished import Unfinished

BUILT_IN_DERIVES = frozenset({"Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"})


class ItemReader(ItemMacroReader):
    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self._blocks: dict[str, int] = {}
        self._implemented: set[str] = set()
        self._broken_bodies: dict[int, bytes] = {}
        self.item_readers |= {
            **dict.fromkeys(("function_item", "function_signature_item"), self._function),
            **dict.fromkeys(("struct_item", "union_item", "enum_item"), self._data_type),
            **dict.fromkeys(("const_item", "static_item"), self._constant),
            **dict.fromkeys(("type_item", "associated_type"), self._alias),
            "impl_item": self._impl,
            "trait_item": self._trait,
        }

    def read(self, text: bytes) -> None:
        """Fill in the facts. A reader is good for one file."""
        try:
            self._read_file(text)
        finally:
            vars(self).clear()  # Its tables of methods are cycles, and workers run without the garbage collector.

    def _without_unfinished_items(self, text: bytes, root: Node) -> Node:
        unfinished = Unfinished(text)
        if not unfinished.lines:
            return root
        repaired = self.parser.parse(unfinished.repaired()).root_node
        lost = sum(last - first + 1 for first, last in unfinished.lines + unparsed_ranges(repaired))
        # The parser understates its losses: an unclosed bracket is one missing token to it.
        if lost > max(text.count(b"\n") // 2, sum(last - first + 1 for first, last in unparsed_ranges(root))):
            return root
        self.facts.unparsed += unfinished.lines[:MAX_UNPARSED_RANGES]
        self._broken_bodies = {at + bisect(unfinished.closed, at): body for at, body in self._broken_bodies.items()}
        return repaired

    def _read_file(self, text: bytes) -> None:
        facts = self.facts
        root = self.parser.parse(text).root_node
        if root.has_error:
            repaired, self._broken_bodies = without_broken_bodies(self.parser, text)
            root = self.parser.parse(repaired).root_node if self._broken_bodies else root
            for start, body in self._broken_bodies.items():
                above = text.count(b"\n", 0, start)
                ranges = unparsed_ranges(self.parser.parse(body).root_node)
                facts.unparsed += [(above + first, above + last) for first, last in ranges]
            if root.has_error:
                root = self._without_unfinished_items(repaired, root)
            facts.unparsed += unparsed_ranges(root)
            facts.unparsed.sort()
        facts.publish(keys.file(facts.path), Entry("file", facts.file_id))
        children = root.named_children
        preamble = inner_preamble(children)
        facts.definitions[0].doc = preamble.doc
        self.holder.flags = kinds.TEST if is_test_only(preamble.condition) else 0
        self.read_items(children)
        for original, name in self.renamed:
            if name in self._implemented:
                facts.publish(keys.implemented_names(original), Entry("name", members=name))

    def read_local_items(self, statements: Sequence[Node]) -> None:
        if self.in_template:
            self._template_functions(statements)
            return
        holder, context = self.holder, self.context
        count = self._blocks[holder.identity] = self._blocks.get(holder.identity, 0) + 1
        scope = f"{context.scope}{holder.identity.replace('/', '').replace(':', '')}{count}/"
        outer = self.locals, self.shadowed, self.result
        self.locals, self.shadowed, self.context = {}, [], Context(scope)
        self.holder = Holder(holder.qualifier, f"{holder.identity}{count}/", holder.folder, flags=holder.flags)
        self.read_items([node for node in statements if node.type in ITEMS or node.type in PREAMBLE_NODES])
        self.locals, self.shadowed, self.result = outer
        self.holder, self.context = holder, context.changed(scope=scope)

    def _template_functions(self, nodes: Sequence[Node]) -> None:
        """The calls in the functions that a macro would define count as the macro's own."""
        for node in nodes:
            body = node.child_by_field_id(grammar.BODY)
            if node.type == "function_item":
                mark = len(self.shadowed)
                self._parameters(node.child_by_field_id(grammar.PARAMETERS), Entry("function"))
                self.value(body)
                self.leave(mark)
            elif node.type in ITEMS:
                self._template_functions(children_of(body))

    def _function(self, node: Node, preamble: Preamble) -> None:
        holder, outer = self.holder, self.context
        name = name_of(node.child_by_field_id(grammar.NAME))
        body = node.child_by_field_id(grammar.BODY)
        kind = "function" if holder.kind == "module" else "method"
        flags = kinds.TEST if preamble.is_test else 0 if body else kinds.DECLARATION
        self.source = self.define(node, preamble, "test" if preamble.is_test else kind, name, body, flags)
        entry = Entry(kind, self.source)
        children = {child.type: child for child in node.named_children}
        if "type_parameters" in children or "where_clause" in children:
            entry.generics, bounded = self.enter_generics(node, self.identity(name))
            self.publish_owner(Entry("generics", bases=tuple(self.predicates(bounded)), members=outer.owner))
        entry.members = self.context.owner
        mark = len(self.shadowed)
        self._parameters(children.get("parameters"), entry)
        written = node.child_by_field_id(grammar.RETURN_TYPE)
        result = self.result = self.type(written) if written else UNIT_TYPE
        entry.type = future_of(result) if b"async" in source_of(children.get("function_modifiers")) else result
        self.publish(node, name, entry, outer.scope)
        if holder.is_trait_impl:
            if f"self.{name}(".encode() in source_of(body):
                entry.flags |= keys.FORWARDS
            self.site(kinds.OVERRIDES, node, Op("member", (outer.owner, name)))
            if name in keys.OVERLOADABLE:
                self.facts.publish(keys.operator(name), Entry("operator"))
        if body is not None:
            self.holder = self.inside(name, flags=holder.flags | flags & kinds.TEST)
            self.expect(self.value(body), result)
            if self._broken_bodies and not self.depth and (broken := self._broken_bodies.get(body.start_byte)):
                with self.parsed(body, broken) as root:
                    self.value(root)
        self.leave(mark)

    def _parameters(self, node: Node | None, entry: Entry) -> None:
        """Declare a function's parameters, and list them in its entry, `self` among them."""
        parameters: list[Parameter] = []
        for parameter in children_of(node):
            kind = parameter.type
            if kind == "self_parameter":
                text, type_ = source_of(parameter), self.context.self_type
                is_borrowed = text.startswith(b"&")
                entry.flags |= keys.BY_REFERENCE if is_borrowed else keys.BY_VALUE
                if is_borrowed:
                    type_ = Op("&mut" if b"mut " in text else "&", (type_,))
                self.declare(b"self", type_)
            elif kind == "parameter":
                pattern = parameter.child_by_field_id(grammar.PATTERN)
                type_ = self.type(parameter.child_by_field_id(grammar.TYPE))
                if not parameters and source_of(pattern) == b"self":
                    is_borrowed = isinstance(type_, Op) and type_.name in ("&", "&mut")
                    is_plain = type_ == self.context.self_type
                    entry.flags |= keys.BY_REFERENCE if is_borrowed else keys.BY_VALUE if is_plain else keys.BOXED
                self.bind(pattern, type_)
            elif kind in PREAMBLE_NODES:
                continue
            else:
                type_ = self.type(parameter)
            parameters.append(Parameter(type_))
        entry.parameters = tuple(parameters)

    def _generic_entry(self, node: Node, kind: str, id_: int, name: str) -> Entry:
        """The entry of a type or alias. `bases` holds the defaults of its parameters."""
        entry = Entry(kind, id_)
        if node.child_by_field_id(grammar.TYPE_PARAMETERS):
            entry.generics, declared = self.enter_generics(node, self.identity(name))
            defaults = [part.child_by_field_id(grammar.DEFAULT_TYPE) for part in declared[: len(entry.generics)]]
            entry.bases = tuple(map(self.type, defaults)) if any(defaults) else ()
        return entry

    def _data_type(self, node: Node, preamble: Preamble) -> None:
        scope, kind = self.context.scope, node.type.removesuffix("_item")
        name, body = name_of(node.child_by_field_id(grammar.NAME)), node.child_by_field_id(grammar.BODY)
        is_tuple = body is not None and body.type == "ordered_field_declaration_list"
        self.source = self.define(node, preamble, kind, name, None if is_tuple else body)
        entry = self._generic_entry(node, kind, self.source, name)
        self_type = entry.type = Op("type", (scope, name, *map(self.variable, entry.generics)))
        self.context = self.context.changed(self_type=self_type)
        self.publish(node, name, entry, scope)
        if preamble.derives:
            traits = " ".join([path.rpartition(":")[2] for path in preamble.derives])
            self.facts.publish(keys.derives(name), Entry("derive", self.source, members=traits))
        for path in preamble.derives:
            if path not in BUILT_IN_DERIVES:
                self.site(kinds.INHERITS, preamble.first or node, Op("type", (scope, path)))
        self.holder = self.inside(name)
        if kind != "enum":
            self._fields(body, entry)
            return
        entry.members = f"{scope}{name}::"
        holder = self.holder
        for variant, before in _with_preambles(body, "enum_variant"):
            label = name_of(variant.child_by_field_id(grammar.NAME))
            id_ = self.define(variant, before, "enumerator", label, None)
            published = Entry("enumerator", id_, self_type, flags=keys.PUBLIC, generics=entry.generics)
            self.holder = self.inside(label)
            self._fields(variant.child_by_field_id(grammar.BODY), published)
            self.holder = holder
            self.value(variant.child_by_field_id(grammar.VALUE))
            self.facts.publish(keys.item(self.facts.path, entry.members, label), published)

    def _fields(self, body: Node | None, entry: Entry) -> None:
        if body is None:
            entry.flags |= keys.UNIT
        elif body.type == "ordered_field_declaration_list":
            written = body.children_by_field_id(grammar.TYPE)
            entry.parameters = tuple([Parameter(self.type(part), name=str(n)) for n, part in enumerate(written)])
        else:
            entry.flags |= keys.BRACED
            fields = []
            for field, before in _with_preambles(body, "field_declaration"):
                name = name_of(field.child_by_field_id(grammar.NAME))
                self.define(field, before, "field", name, None)
                fields.append(Parameter(self.type(field.child_by_field_id(grammar.TYPE)), name=name))
            entry.parameters = tuple(fields)

    def _constant(self, node: Node, preamble: Preamble) -> None:
        name, value = name_of(node.child_by_field_id(grammar.NAME)), node.child_by_field_id(grammar.VALUE)
        type_ = self.type(node.child_by_field_id(grammar.TYPE))
        if name != "_":
            self.source = self.define(node, preamble, "variable", name, value, 0 if value else kinds.DECLARATION)
            wrapped = outside(self.holder.wrapper, type_) if self.holder.wrapper else type_
            self.publish(
                node, name, Entry("variable", self.source, wrapped, members=self.context.owner), self.context.scope
            )
        self.holder = self.inside(name)
        self.expect(self.value(value), type_)

    def _alias(self, node: Node, preamble: Preamble) -> None:
        scope, owner = self.context.scope, self.context.owner
        name, written = name_of(node.child_by_field_id(grammar.NAME)), node.child_by_field_id(grammar.TYPE)
        id_ = self.define(node, preamble, "alias", name, None, 0 if written else kinds.DECLARATION)
        entry = self._generic_entry(node, "type", id_, name)
        entry.type, entry.members = self.type(written), owner
        self.publish(node, name, entry, scope)
        if self.holder.kind == "module":
            self.other_name(self.type_name(written), name, is_shared=True)

    def _impl(self, node: Node, preamble: Preamble) -> None:
        written, trait = node.child_by_field_id(grammar.TYPE), node.child_by_field_id(grammar.TRAIT)
        if any(child.type == "!" for child in node.children):
            return
        identity = self.identity(f"<{squeezed(written)} as {squeezed(trait)}>")
        # Two inherent impls for one type may differ in their bounds, which is no part of a method's identity.
        count = self._blocks[identity] = self._blocks.get(identity, 0) + 1
        generics, bounded = self.enter_generics(node, f"{identity}{count}")
        members = children_of(node.child_by_field_id(grammar.BODY))
        associated = {
            name_of(member.child_by_field_id(grammar.NAME)): defined
            for member in members
            if member.type == "type_item" and (defined := member.child_by_field_id(grammar.TYPE))
        }
        owner, type_name = self.context.owner, self.type_name(written)
        self.context = self.context.changed(
            self_type=self.type(written), associated=associated, trait_owner=owner if trait else ""
        )
        entry = Entry("impl", type=self.context.self_type, bases=tuple(self.predicates(bounded)), generics=generics)
        if trait is not None:
            entry.parameters = (Parameter(self.type(trait)),)
            self.facts.publish(keys.impls(self.type_name(trait), type_name), Entry("impl", members=owner))
            self.site(kinds.INHERITS, node, Op("impl", (owner,)))
        self.publish_owner(entry)
        self._implemented |= {type_name, self.type_name(trait)}
        is_named = type_name[:1].isalpha()
        self.holder = replace(
            self.holder,
            qualifier=f"{self.holder.qualifier}{type_name if is_named else f'<{squeezed(written)}>'}::",
            identity=identity,
            kind="impl",
            type_name=type_name,
            is_trait_impl=trait is not None,
        )
        self.read_items(members)

    def _trait(self, node: Node, preamble: Preamble) -> None:
        scope = self.context.scope
        name, body = name_of(node.child_by_field_id(grammar.NAME)), node.child_by_field_id(grammar.BODY)
        self.source = self.define(node, preamble, "trait", name, body)
        generics, bounded = self.enter_generics(node, self.identity(name))
        owner, self_type = self.context.owner, self.variable("Self")
        self.context = self.context.changed(self_type=self_type, trait_owner=owner)
        self.publish(node, name, Entry("trait", self.source, members=owner, generics=generics), scope)
        itself = Op("type", (scope, name, *map(self.variable, generics)))
        supertraits = node.child_by_field_id(grammar.BOUNDS)
        predicates = [
            Op("where", (self_type, itself)),
            *self.bounded(self_type, supertraits),
            *self.predicates(bounded),
        ]
        members = children_of(body)
        for member in members:
            if member.type == "associated_type":
                projection = outside(f"::{name_of(member.child_by_field_id(grammar.NAME))}", self_type, None)
                predicates += self.bounded(projection, member.child_by_field_id(grammar.BOUNDS))
        for predicate in predicates[1:]:
            if isinstance(predicate, Op) and predicate.operands[0] == self_type:
                self.site(kinds.INHERITS, node, predicate.operands[1])
        self.publish_owner(Entry("trait", self.source, self_type, (Parameter(itself),), bases=tuple(predicates)))
        self.holder = self.inside(name, kind="trait")
        self.read_items(members)


def _with_preambles(body: Node | None, kind: str) -> list[tuple[Node, Preamble]]:
    """The fields or variants of a list, each with what precedes it."""
    found: list[tuple[Node, Preamble]] = []
    before: list[Node] = []
    for child in children_of(body):
        if child.type == kind:
            found.append((child, read_preamble(before)))
            before = []
        elif child.type in PREAMBLE_NODES:
            before.append(child)
    return found
