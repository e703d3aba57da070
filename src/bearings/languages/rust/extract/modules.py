"""Reads what shapes the tree of modules: `mod`, `use`, `extern crate`, and the macros that stand among items."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from bearings.graph import kinds
from bearings.graph.expressions import Op
from bearings.graph.facts import Entry, Facts
from bearings.languages.rust import keys
from bearings.languages.rust.extract import grammar
from bearings.languages.rust.extract.attributes import (
    Preamble,
    both,
    inner_preamble,
)
from bearings.languages.rust.extract.bodies import ITEMS
from bearings.languages.rust.extract.grammar import children_of, name_of, parts_of, source_of, squeezed
from bearings.languages.rust.extract.macros import QUOTING_MACROS, may_call
from bearings.languages.rust.extract.symbols import SymbolReader
from bearings.languages.rust.extract.types import Context

MAX_ALTERNATIVES = 20  # Of one `cfg_if!`: each branch's condition names all those before it.

_UNWRAPS = re.compile(rb"(?:Ok|Some|Ready)\((\w+)\)\s*=>\s*\1\b")
_HAS_ITEMS = re.compile(rb"\b(?:fn|struct|enum|impl|mod|use|static|const|trait|type|macro_rules|extern)\b")
_STATIC_REF = re.compile(rb"\bstatic ref\b")
_CFG = re.compile(r"\[cfg\((.*)\)\]")
FOLDER_OWNERS = ("mod.rs", "lib.rs", "main.rs")


class ModuleReader(SymbolReader):
    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self.item_readers |= {
            "mod_item": self._module,
            "foreign_mod_item": lambda node, _: self.read_items(children_of(node.child_by_field_id(grammar.BODY))),
            "use_declaration": self._use,
            "extern_crate_declaration": self._extern_crate,
            "macro_definition": self._macro_definition,
            "macro_invocation": self._item_macro,
            "expression_statement": self._stray_statement,
            "ERROR": lambda node, _: self.read_items(node.named_children),
        }

    def _module(self, node: Node, preamble: Preamble) -> None:
        holder, scope = self.holder, self.context.scope
        name, body = name_of(node.child_by_field_id(grammar.NAME)), node.child_by_field_id(grammar.BODY)
        if body is not None:
            members = body.named_children
            preamble = replace(preamble, doc=preamble.doc or inner_preamble(members).doc)
            self.source = self.define(node, preamble, "module", name, body)
            self.publish(node, name, Entry("module", self.source, members=f"{scope}{name}::"), scope)
            folder = posixpath.join(holder.folder, preamble.paths[0][0] if preamble.paths else name)
            self.holder, self.context = self.inside(name, folder=folder), Context(f"{scope}{name}::")
            self.read_items(members)
            return
        self.define(node, preamble, "module", name, None, kinds.DECLARATION)
        places, conditions = list(preamble.paths), [condition for _, condition in preamble.paths]
        if all(conditions):
            places.append(("", f"not(any({','.join(conditions)}))" if conditions else ""))
        for explicit, condition in places:
            self.holder = replace(holder, condition=both(holder.condition, condition))
            for file, flags in _module_files(self.facts, holder.folder, name, explicit):
                self.publish(node, name, Entry("mod", type=file, flags=flags), scope)
                declaration = Entry("mod", flags=flags, members=scope, data=self.holder.condition or None)
                self.facts.publish(keys.declared(file), declaration)
        self.site(kinds.IMPORTS, node, Op("mod", (scope, name)))

    def _use(self, node: Node, preamble: Preamble) -> None:
        scope = self.context.scope
        for name, path, leaf in _imported_paths(node.named_children[-1]):
            self.publish(node, name, Entry("alias", type=path, members=scope), scope)
            self.site(kinds.IMPORTS, leaf, Op("use", (scope, path)))
            original = path.rpartition(":")[2]
            if name not in (original, keys.GLOB, keys.RENAMED_IMPORT):
                self.publish(node, keys.RENAMED_IMPORT, Entry("alias", type=path, members=scope), scope)
                self.other_name(original, name)

    def _extern_crate(self, node: Node, preamble: Preamble) -> None:
        crate = name_of(node.child_by_field_id(grammar.NAME))
        name = name_of(node.child_by_field_id(grammar.ALIAS)) or crate
        self.publish(node, name, Entry("crate", type=crate), self.context.scope)
        self.site(kinds.IMPORTS, node, Op("use", (self.context.scope, name)))

    def _macro_definition(self, node: Node, preamble: Preamble) -> None:
        token = node.child_by_field_id(grammar.NAME)
        name = name_of(token)
        self.source = self.define(node, preamble, "macro", name, token.next_sibling if token else None)
        flags = (keys.PUBLIC if preamble.is_exported else 0) | (keys.UNWRAPS if _UNWRAPS.search(source_of(node)) else 0)
        entry = Entry("macro", self.source, flags=flags, members=self.context.scope, data=self.holder.condition or None)
        self.facts.publish(keys.macro(name), entry)
        self.holder = self.inside(f"{name}!")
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
            self.read_items(members)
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


def _imported_paths(node: Node, prefix: str = "") -> Iterator[tuple[str, str, Node]]:
    """The leaves of a `use` tree: the name that each binds, its whole path, and its node."""
    kind = node.type
    if kind == "use_list":
        for part in parts_of(node):
            yield from _imported_paths(part, prefix)
    elif kind == "scoped_use_list":
        if listed := node.child_by_field_id(grammar.LIST):
            yield from _imported_paths(listed, prefix + squeezed(node.child_by_field_id(grammar.PATH)) + "::")
    elif kind == "use_wildcard":
        yield keys.GLOB, (prefix + squeezed(node)).removesuffix("*").removesuffix("::"), node
    else:
        path = prefix + squeezed(node.child_by_field_id(grammar.PATH) if kind == "use_as_clause" else node)
        path = path.removesuffix("::self")
        yield name_of(node.child_by_field_id(grammar.ALIAS)) or path.rpartition(":")[2], path, node


def _module_files(facts: Facts, folder: str, name: str, explicit: str) -> list[tuple[str, int]]:
    """Where the file of `mod name;` may be, with the flags of each place. `folder` stands for inline modules."""
    beside, file_name = posixpath.split(facts.path)
    below = posixpath.join(beside, posixpath.splitext(file_name)[0])
    if file_name in FOLDER_OWNERS or (explicit and not folder):
        bases = [(beside, 0)]
    else:
        bases = [(below, 0), (beside, keys.BESIDE)]
    names = [explicit.replace("\\\\", "/")] if explicit else [f"{name}.rs", f"{name}/mod.rs"]
    return [
        (posixpath.normpath(posixpath.join(base, folder, file)), flags | (keys.EXPLICIT_PATH if explicit else 0))
        for base, flags in bases
        for file in names
    ]
