"""Reads what shapes the tree of modules: `mod`, `use`, `extern crate` and `include!`."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from bearings.facts import kinds
from bearings.languages.old.expressions import Op
from bearings.languages.old.facts import Entry, Facts
from bearings.languages.rust import keys
from bearings.languages.rust.extract import grammar
from bearings.languages.rust.extract.attributes import (
    Preamble,
    both,
    inner_preamble,
)
from bearings.languages.rust.extract.grammar import children_of, name_of, parts_of, source_of, squeezed
from bearings.languages.rust.extract.symbols import SymbolReader
from bearings.languages.rust.extract.types import Context

FOLDER_OWNERS = ("mod.rs", "lib.rs", "main.rs")


class ModuleReader(SymbolReader):
    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self.item_readers |= {
            "mod_item": self._module,
            "foreign_mod_item": lambda node, _: self.read_items(children_of(node.child_by_field_id(grammar.BODY))),
            "use_declaration": self._use,
            "extern_crate_declaration": self._extern_crate,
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
            # Modules of one name share a scope, so their items must tell which of them they belong to.
            condition = "" if holder.condition == "test" else holder.condition
            folder = posixpath.join(holder.folder, preamble.paths[0][0] if preamble.paths else name)
            self.holder, self.context = (
                self.inside(name, folder=folder, condition=condition),
                Context(f"{scope}{name}::"),
            )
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
            if not path.startswith("std::"):
                self.site(kinds.IMPORTS, leaf, Op("use", (scope, name, path)))
            original = path.rpartition(":")[2]
            if name not in (original, keys.GLOB, keys.RENAMED_IMPORT):
                self.publish(node, keys.RENAMED_IMPORT, Entry("alias", type=path, members=scope), scope)
                self.other_name(original, name, is_shared=source_of(node).startswith(b"pub"))

    def _extern_crate(self, node: Node, preamble: Preamble) -> None:
        crate = name_of(node.child_by_field_id(grammar.NAME))
        name = name_of(node.child_by_field_id(grammar.ALIAS)) or crate
        self.publish(node, name, Entry("crate", type=crate), self.context.scope)
        self.site(kinds.IMPORTS, node, Op("crate", (self.context.scope, name)))

    def include(self, node: Node, relative: str) -> None:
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
