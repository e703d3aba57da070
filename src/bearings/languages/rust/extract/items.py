"""Reads a file's items: defines their symbols, and publishes what other files may look up."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace
from tree_sitter import Node

from bearings.graph import kinds
from bearings.graph.expressions import Expr, Op, outside
from bearings.graph.facts import Entry, Facts, Parameter
from bearings.languages.rust import keys
from bearings.languages.rust.extract import grammar
from bearings.languages.rust.extract.attributes import (
    PREAMBLE_NODES,
    Preamble,
    both,
    inner_preamble,
    is_test_only,
    read_preamble,
)
from bearings.languages.rust.extract.bodies import ITEMS
from bearings.languages.rust.extract.grammar import name_of, parts_of, source_of, squeezed
from bearings.languages.rust.extract.imports import imported_paths, module_files
from bearings.languages.rust.extract.macros import QUOTING_MACROS, MacroReader, may_call
from bearings.languages.rust.extract.types import UNIT_TYPE, Context, future_of
from bearings.languages.syntax import unparsed_ranges

MAX_SIGNATURE_BYTES = 1000  # More than is shown; a table's whole text need not be decoded.
MAX_ALTERNATIVES = 20  # Of one `cfg_if!`: each branch's condition names all those before it.

_UNWRAPS = re.compile(rb"(?:Ok|Some|Ready)\((\w+)\)\s*=>\s*\1\b")
_HAS_ITEMS = re.compile(rb"\b(?:fn|struct|enum|impl|mod|use|static|const|trait|type|macro_rules|extern)\b")
_STATIC_REF = re.compile(rb"\bstatic ref\b")
_CFG = re.compile(r"\[cfg\((.*)\)\]")


class Holder(Struct, gc=False):
    """What the items being read belong to."""

    qualifier: str = ""
    identity: str = ""
    folder: str = ""
    """The inline modules, as a path."""
    kind: str = "module"
    type_name: str = ""
    """Of an impl."""
    is_trait_impl: bool = False
    condition: str = ""
    flags: int = 0
    wrapper: str = ""
    """The outside type that a macro puts around its statics."""


class ItemReader(MacroReader):
    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self.holder = Holder()
        self._blocks: dict[str, int] = {}
        self._item_readers: dict[str, Callable[[Node, Preamble], None]] = {
            **dict.fromkeys(("function_item", "function_signature_item"), self._function),
            **dict.fromkeys(("struct_item", "union_item", "enum_item"), self._data_type),
            **dict.fromkeys(("const_item", "static_item"), self._constant),
            **dict.fromkeys(("type_item", "associated_type"), self._alias),
            "impl_item": self._impl,
            "trait_item": self._trait,
            "mod_item": self._module,
            "foreign_mod_item": lambda node, _: self._items(_children(node.child_by_field_id(grammar.BODY))),
            "use_declaration": self._use,
            "extern_crate_declaration": self._extern_crate,
            "macro_definition": self._macro_definition,
            "macro_invocation": self._item_macro,
            "expression_statement": self._stray_statement,
            "ERROR": lambda node, _: self._items(node.named_children),
        }

    def read(self, text: bytes) -> None:
        facts = self.facts
        root = self.parser.parse(text).root_node
        facts.unparsed += unparsed_ranges(root)
        facts.publish(keys.file(facts.path), Entry("file", facts.file_id))
        children = root.named_children
        preamble = inner_preamble(children)
        facts.definitions[0].doc = preamble.doc
        self.holder.flags = kinds.TEST if is_test_only(preamble.condition) else 0
        self._items(children)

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
        self._items([node for node in statements if node.type in ITEMS or node.type in PREAMBLE_NODES])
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
                self._template_functions(_children(body))

    def _items(self, nodes: Sequence[Node]) -> None:
        before: list[Node] = []
        holder, context, source = self.holder, self.context, self.source
        for node in nodes:
            kind = node.type
            if kind in PREAMBLE_NODES:
                before.append(node)
                continue
            if reader := self._item_readers.get(kind):
                preamble = read_preamble(before)
                if preamble.condition:
                    flags = holder.flags | (kinds.TEST if is_test_only(preamble.condition) else 0)
                    self.holder = replace(holder, condition=both(holder.condition, preamble.condition), flags=flags)
                reader(node, preamble)
                self.holder, self.context, self.source = holder, context, source
            else:
                self.value(node)
            before = []

    def _identity(self, name: str) -> str:
        holder = self.holder
        return f"{holder.identity}{name}[{holder.condition}]" if holder.condition else holder.identity + name

    def _define(self, node: Node, preamble: Preamble, kind: str, name: str, end: Node | None, flags: int = 0) -> int:
        """Add an item's symbol. Its signature is what precedes `end`."""
        holder, text = self.holder, source_of(node)
        length = min(end.start_byte - node.start_byte if end else len(text), MAX_SIGNATURE_BYTES)
        is_function = kind in kinds.FUNCTION_KINDS or kind == "test"
        return self.facts.define(
            f"{self.facts.path} {'fn' if is_function else kind} {self._identity(name)}",
            kind,
            holder.qualifier,
            name,
            (preamble.first or node).start_point[0] + self.first_line,
            node.end_point[0] + self.first_line,
            text[:length].decode("utf-8", "replace").rstrip(" \n\t=;,"),
            preamble.doc,
            flags | holder.flags,
            text if (is_function or kind == "macro") and not (flags | holder.flags) & kinds.TEST else b"",
        )

    def _publish(self, node: Node, name: str, entry: Entry, scope: str) -> None:
        holder = self.holder
        entry.data = holder.condition or None
        if holder.kind == "impl":
            key = keys.member(holder.type_name, name)
        elif holder.kind == "trait":
            key = keys.trait_member(name)
        else:
            key = keys.item(self.facts.path, scope, name)
            if node.children[0].type == "visibility_modifier":
                entry.flags |= keys.PUBLIC
        self.facts.publish(key, entry)

    def _inside(self, name: str, **changes: object) -> Holder:
        holder = self.holder
        inner = Holder(f"{holder.qualifier}{name}::", f"{self._identity(name)}::", holder.folder, flags=holder.flags)
        return replace(inner, **changes) if changes else inner

    def _function(self, node: Node, preamble: Preamble) -> None:
        holder, outer = self.holder, self.context
        name = name_of(node.child_by_field_id(grammar.NAME))
        body = node.child_by_field_id(grammar.BODY)
        kind = "function" if holder.kind == "module" else "method"
        flags = kinds.TEST if preamble.is_test else 0 if body else kinds.DECLARATION
        self.source = self._define(node, preamble, "test" if preamble.is_test else kind, name, body, flags)
        entry = Entry(kind, self.source)
        children = {child.type: child for child in node.named_children}
        if "type_parameters" in children or "where_clause" in children:
            entry.generics, bounded = self.enter_generics(node, self._identity(name))
            self.publish_owner(Entry("generics", bases=tuple(self.predicates(bounded)), members=outer.owner))
        entry.members = self.context.owner
        mark = len(self.shadowed)
        self._parameters(children.get("parameters"), entry)
        written = node.child_by_field_id(grammar.RETURN_TYPE)
        result = self.result = self.type(written) if written else UNIT_TYPE
        entry.type = future_of(result) if b"async" in source_of(children.get("function_modifiers")) else result
        self._publish(node, name, entry, outer.scope)
        if holder.is_trait_impl:
            self.site(kinds.OVERRIDES, node, Op("member", (outer.owner, name)))
            if name in keys.OVERLOADABLE:
                self.facts.publish(keys.operator(name), Entry("operator"))
        if body is not None:
            self.holder = self._inside(name, flags=holder.flags | flags & kinds.TEST)
            self.expect(self.value(body), result)
        self.leave(mark)

    def _parameters(self, node: Node | None, entry: Entry) -> None:
        """Declare a function's parameters, and list them in its entry, `self` among them."""
        parameters: list[Parameter] = []
        for parameter in _children(node):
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
                    entry.flags |= keys.BOXED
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
            entry.generics, declared = self.enter_generics(node, self._identity(name))
            defaults = [part.child_by_field_id(grammar.DEFAULT_TYPE) for part in declared[: len(entry.generics)]]
            entry.bases = tuple(map(self.type, defaults)) if any(defaults) else ()
        return entry

    def _data_type(self, node: Node, preamble: Preamble) -> None:
        scope, kind = self.context.scope, node.type.removesuffix("_item")
        name, body = name_of(node.child_by_field_id(grammar.NAME)), node.child_by_field_id(grammar.BODY)
        is_tuple = body is not None and body.type == "ordered_field_declaration_list"
        self.source = self._define(node, preamble, kind, name, None if is_tuple else body)
        entry = self._generic_entry(node, kind, self.source, name)
        self_type = entry.type = Op("type", (scope, name, *map(self.variable, entry.generics)))
        self.context = self.context.changed(self_type=self_type)
        self._publish(node, name, entry, scope)
        for derived in preamble.derives:
            trait = Op("type", (scope, derived))
            self.site(kinds.INHERITS, preamble.first or node, trait)
        if preamble.derives:
            derives = Entry(
                "derive", self.source, self_type, bases=tuple([Op("type", (scope, path)) for path in preamble.derives])
            )
            self.facts.publish(keys.trait_impls(name), derives)
        self.holder = self._inside(name)
        if kind != "enum":
            self._fields(body, entry)
            return
        entry.members = f"{scope}{name}::"
        holder = self.holder
        for variant, before in _with_preambles(body, "enum_variant"):
            label = name_of(variant.child_by_field_id(grammar.NAME))
            id_ = self._define(variant, before, "enumerator", label, None)
            published = Entry("enumerator", id_, self_type, flags=keys.PUBLIC, generics=entry.generics)
            self.holder = self._inside(label)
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
                self._define(field, before, "field", name, None)
                fields.append(Parameter(self.type(field.child_by_field_id(grammar.TYPE)), name=name))
            entry.parameters = tuple(fields)

    def _constant(self, node: Node, preamble: Preamble) -> None:
        name, value = name_of(node.child_by_field_id(grammar.NAME)), node.child_by_field_id(grammar.VALUE)
        type_ = self.type(node.child_by_field_id(grammar.TYPE))
        if name != "_":
            self.source = self._define(node, preamble, "variable", name, value, 0 if value else kinds.DECLARATION)
            wrapped = outside(self.holder.wrapper, type_) if self.holder.wrapper else type_
            self._publish(
                node, name, Entry("variable", self.source, wrapped, members=self.context.owner), self.context.scope
            )
        self.holder = self._inside(name)
        self.expect(self.value(value), type_)

    def _alias(self, node: Node, preamble: Preamble) -> None:
        scope, owner = self.context.scope, self.context.owner
        name, written = name_of(node.child_by_field_id(grammar.NAME)), node.child_by_field_id(grammar.TYPE)
        id_ = self._define(node, preamble, "alias", name, None, 0 if written else kinds.DECLARATION)
        entry = self._generic_entry(node, "type", id_, name)
        entry.type, entry.members = self.type(written), owner
        self._publish(node, name, entry, scope)
        if self.holder.kind == "module":
            self._other_name(self.type_name(written), name)

    def _other_name(self, original: str, name: str) -> None:
        if name != original and original[:1].isupper():
            self.facts.publish(keys.other_names(original), Entry("name", members=name))

    def _impl(self, node: Node, preamble: Preamble) -> None:
        written, trait = node.child_by_field_id(grammar.TYPE), node.child_by_field_id(grammar.TRAIT)
        if any(child.type == "!" for child in node.children):
            return
        identity = self._identity(f"<{squeezed(written)} as {squeezed(trait)}>")
        # Two inherent impls for one type may differ in their bounds, which is no part of a method's identity.
        count = self._blocks[identity] = self._blocks.get(identity, 0) + 1
        generics, bounded = self.enter_generics(node, f"{identity}{count}")
        members = _children(node.child_by_field_id(grammar.BODY))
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
            self.facts.publish(keys.trait_impls(type_name), Entry("impl", members=owner))
            self.site(kinds.INHERITS, node, Op("impl", (owner,)))
        self.publish_owner(entry)
        is_named = type_name[:1].isalpha()
        self.holder = replace(
            self.holder,
            qualifier=f"{self.holder.qualifier}{type_name if is_named else f'<{squeezed(written)}>'}::",
            identity=identity,
            kind="impl",
            type_name=type_name,
            is_trait_impl=trait is not None,
        )
        self._items(members)

    def _trait(self, node: Node, preamble: Preamble) -> None:
        scope = self.context.scope
        name, body = name_of(node.child_by_field_id(grammar.NAME)), node.child_by_field_id(grammar.BODY)
        self.source = self._define(node, preamble, "trait", name, body)
        generics, bounded = self.enter_generics(node, self._identity(name))
        owner, self_type = self.context.owner, self.variable("Self")
        self.context = self.context.changed(self_type=self_type, trait_owner=owner)
        self._publish(node, name, Entry("trait", self.source, members=owner, generics=generics), scope)
        itself = Op("type", (scope, name, *map(self.variable, generics)))
        supertraits = node.child_by_field_id(grammar.BOUNDS)
        predicates = [
            Op("where", (self_type, itself)),
            *self.bounded(self_type, supertraits),
            *self.predicates(bounded),
        ]
        members = _children(body)
        for member in members:
            if member.type == "associated_type":
                projection = outside(f"::{name_of(member.child_by_field_id(grammar.NAME))}", self_type, None)
                predicates += self.bounded(projection, member.child_by_field_id(grammar.BOUNDS))
        for predicate in predicates[1:]:
            if isinstance(predicate, Op) and predicate.operands[0] == self_type:
                self.site(kinds.INHERITS, node, predicate.operands[1])
        self.publish_owner(Entry("trait", self.source, self_type, (Parameter(itself),), bases=tuple(predicates)))
        self.holder = self._inside(name, kind="trait")
        self._items(members)

    def _module(self, node: Node, preamble: Preamble) -> None:
        holder, scope = self.holder, self.context.scope
        name, body = name_of(node.child_by_field_id(grammar.NAME)), node.child_by_field_id(grammar.BODY)
        if body is not None:
            members = body.named_children
            preamble = replace(preamble, doc=preamble.doc or inner_preamble(members).doc)
            self.source = self._define(node, preamble, "module", name, body)
            self._publish(node, name, Entry("module", self.source, members=f"{scope}{name}::"), scope)
            folder = posixpath.join(holder.folder, preamble.paths[0][0] if preamble.paths else name)
            self.holder, self.context = self._inside(name, folder=folder), Context(f"{scope}{name}::")
            self._items(members)
            return
        self._define(node, preamble, "module", name, None, kinds.DECLARATION)
        has_default = all(condition for _, condition in preamble.paths)
        for explicit, condition in (*preamble.paths, *([("", "")] if has_default else [])):
            self.holder = replace(holder, condition=both(holder.condition, condition))
            for file, flags in module_files(self.facts, holder.folder, name, explicit):
                self._publish(node, name, Entry("mod", type=file, flags=flags), scope)
                self.facts.publish(keys.declared(file), Entry("mod", flags=flags, members=scope))
        self.site(kinds.IMPORTS, node, Op("mod", (scope, name)))

    def _use(self, node: Node, preamble: Preamble) -> None:
        scope = self.context.scope
        for name, path, leaf in imported_paths(node.named_children[-1]):
            self._publish(node, name, Entry("alias", type=path, members=scope), scope)
            self.site(kinds.IMPORTS, leaf, Op("use", (scope, path)))
            original = path.rpartition(":")[2]
            if name not in (original, keys.GLOB, keys.RENAMED_IMPORT):
                self._publish(node, keys.RENAMED_IMPORT, Entry("alias", type=path, members=scope), scope)
                self._other_name(original, name)

    def _extern_crate(self, node: Node, preamble: Preamble) -> None:
        crate = name_of(node.child_by_field_id(grammar.NAME))
        name = name_of(node.child_by_field_id(grammar.ALIAS)) or crate
        self._publish(node, name, Entry("crate", type=crate), self.context.scope)
        self.site(kinds.IMPORTS, node, Op("use", (self.context.scope, name)))

    def _macro_definition(self, node: Node, preamble: Preamble) -> None:
        token = node.child_by_field_id(grammar.NAME)
        name = name_of(token)
        self.source = self._define(node, preamble, "macro", name, token.next_sibling if token else None)
        flags = (keys.PUBLIC if preamble.is_exported else 0) | (keys.UNWRAPS if _UNWRAPS.search(source_of(node)) else 0)
        entry = Entry("macro", self.source, flags=flags, members=self.context.scope, data=self.holder.condition or None)
        self.facts.publish(keys.macro(name), entry)
        self.holder = self._inside(f"{name}!")
        for rule in node.named_children:
            if (expansion := rule.child_by_field_id(grammar.RIGHT)) and may_call(inner := source_of(expansion)[1:-1]):
                self.read_template(expansion, inner)

    def _stray_statement(self, node: Node, preamble: Preamble) -> None:
        first = node.children[0]
        if first.type == "macro_invocation":
            self._item_macro(first, preamble)
        else:
            self.value(first)

    def _item_macro(self, node: Node, preamble: Preamble) -> None:
        """Many macros only wrap items, to add conditions or impls. Those items are read as if they stood bare."""
        children = node.children
        path, tokens = squeezed(children[0]), children[-1]
        name, inner = path.rpartition(":")[2], source_of(tokens)[1:-1]
        if name == "include" and inner.startswith(b'"'):
            self._include(node, inner.decode("utf-8", "replace").strip('"'))
        elif name == "cfg_if":
            self._conditional_items(tokens)
        elif name not in QUOTING_MACROS and _HAS_ITEMS.search(inner):
            if name == "thread_local":
                self.holder = replace(self.holder, wrapper="LocalKey")
            if self._wrapped_items(tokens, _STATIC_REF.sub(b"static", inner) + b"\n;"):
                self.macro_site(node, path)
            else:
                self.invocation(node)
        else:
            self.invocation(node)

    def _wrapped_items(self, tokens: Node, text: bytes) -> bool:
        with self.parsed(tokens, text) as root:
            if root is None:
                return True
            members = root.named_children
            if root.has_error and not any(member.type in ITEMS for member in members):
                return False
            self._items(members)
        return True

    def _conditional_items(self, tokens: Node) -> None:
        holder, condition = self.holder, ""
        earlier: list[str] = []
        for group in tokens.named_children:
            text = source_of(group)
            if text.startswith(b"[") and (found := _CFG.match(squeezed(group))):
                condition = found[1]
            elif text.startswith(b"{"):
                none_earlier = f"not(any({','.join(earlier[:MAX_ALTERNATIVES])}))" if earlier else ""
                self.holder = replace(holder, condition=both(holder.condition, both(none_earlier, condition)))
                self._wrapped_items(group, text[1:-1])
                earlier.append(condition)
                condition = ""

    def _include(self, node: Node, relative: str) -> None:
        scope, path = self.context.scope, self.facts.path
        file = posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))
        self.facts.publish(keys.item(path, scope, keys.GLOB), Entry("include", type=file, flags=keys.PUBLIC))
        self.facts.publish(keys.declared(file), Entry("include", flags=keys.EXPLICIT_PATH, members=scope))
        self.site(kinds.IMPORTS, node, Op("file", (file,)))


def _children(node: Node | None) -> list[Node]:
    return node.named_children if node is not None else []


def _with_preambles(body: Node | None, kind: str) -> list[tuple[Node, Preamble]]:
    """The fields or variants of a list, each with what precedes it."""
    found: list[tuple[Node, Preamble]] = []
    before: list[Node] = []
    for child in _children(body):
        if child.type == kind:
            found.append((child, read_preamble(before)))
            before = []
        elif child.type in PREAMBLE_NODES:
            before.append(child)
    return found
