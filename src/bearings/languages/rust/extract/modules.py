"""Reads what shapes the tree of modules: `mod`, `use`, `extern crate` and `include!`."""

from __future__ import annotations

import posixpath
from typing import Final

from tree_sitter import Node

from bearings.facts import kinds
from bearings.facts.entries import Entry
from bearings.facts.expressions import Op
from bearings.languages.rust import keys, operations
from bearings.languages.rust.extract.attributes import Preamble, inner_preamble
from bearings.languages.rust.extract.context import Context
from bearings.languages.rust.extract.reader import Reader
from bearings.languages.rust.extract.symbols import define, note_other_name, publish
from bearings.languages.rust.syntax import grammar
from bearings.languages.rust.syntax.grammar import children_of, name_of, parts_of, source_of, squeezed

FOLDER_OWNERS: Final = ("mod.rs", "lib.rs", "main.rs")


def module(reader: Reader, node: Node, preamble: Preamble) -> None:
    name, body = name_of(node.child_by_field_id(grammar.NAME)), node.child_by_field_id(grammar.BODY)
    if body is None:
        _module_in_file(reader, node, preamble, name)
    else:
        _inline_module(reader, node, preamble, name, body)


def foreign_items(reader: Reader, node: Node, preamble: Preamble) -> None:
    reader.items(children_of(node.child_by_field_id(grammar.BODY)))


def use(reader: Reader, node: Node, preamble: Preamble) -> None:
    scope = reader.context.scope
    pending = [(node.named_children[-1], "")]
    while pending:
        part, prefix = pending.pop()
        kind = part.type
        if kind == "use_list":
            for inner in reversed(parts_of(part)):
                pending.append((inner, prefix))
        elif kind == "scoped_use_list":
            if listed := part.child_by_field_id(grammar.LIST):
                pending.append((listed, prefix + squeezed(part.child_by_field_id(grammar.PATH)) + "::"))
        else:
            name, path = _imported_path(part, prefix)
            publish(reader, node, name, Entry("alias", type=path, origin=scope), scope)
            if not path.startswith("std::"):
                reader.site(kinds.IMPORTS, part, Op(operations.USED_FILE, (scope, name, path)))
            original = path.rpartition(":")[2]
            if name not in (original, keys.GLOB, keys.RENAMED_IMPORT):
                publish(reader, node, keys.RENAMED_IMPORT, Entry("alias", type=path, origin=scope), scope)
                note_other_name(reader, original, name, is_shared=source_of(node).startswith(b"pub"))


def extern_crate(reader: Reader, node: Node, preamble: Preamble) -> None:
    scope, crate = reader.context.scope, name_of(node.child_by_field_id(grammar.NAME))
    name = name_of(node.child_by_field_id(grammar.ALIAS)) or crate
    publish(reader, node, name, Entry("crate", type=crate), scope)
    reader.site(kinds.IMPORTS, node, Op(operations.CRATE_FILE, (scope, name)))


def include(reader: Reader, node: Node, relative: str) -> None:
    scope, facts = reader.context.scope, reader.facts
    file = posixpath.normpath(posixpath.join(posixpath.dirname(facts.path), relative))
    facts.publish(keys.item(facts.path, scope, keys.GLOB), Entry("include", type=file, flags=keys.PUBLIC))
    facts.publish(keys.declared(file), Entry("include", flags=keys.EXPLICIT_PATH, origin=scope))
    reader.site(kinds.IMPORTS, node, Op(operations.INCLUDED_FILE, (file,)))


def _inline_module(reader: Reader, node: Node, preamble: Preamble, name: str, body: Node) -> None:
    outer, scope, members = reader.holder, reader.context.scope, body.named_children
    described = Preamble()
    described.first, described.doc = preamble.first, preamble.doc or inner_preamble(members).doc
    reader.source = define(reader, node, described, "module", name, body)
    reader.context = Context(f"{scope}{name}::")
    publish(reader, node, name, Entry("module", reader.source, members=reader.context.scope), scope)
    holder = reader.holder = outer.inside(name)
    holder.folder = posixpath.join(outer.folder, preamble.paths[0][0] if preamble.paths else name)
    # Modules of one name share a scope, so their items must tell which of them they belong to.
    holder.condition = "" if outer.condition == "test" else outer.condition
    reader.items(members)


def _module_in_file(reader: Reader, node: Node, preamble: Preamble, name: str) -> None:
    holder, scope, facts = reader.holder, reader.context.scope, reader.facts
    define(reader, node, preamble, "module", name, None, kinds.DECLARATION)
    places, conditions = list(preamble.paths), [condition for _, condition in preamble.paths]
    if all(conditions):
        places.append(("", f"not(any({','.join(conditions)}))" if conditions else ""))
    for explicit, condition in places:
        reader.holder = holder.under(condition)
        for file, flags in _module_files(facts.path, holder.folder, name, explicit):
            publish(reader, node, name, Entry("mod", type=file, flags=flags), scope)
            declaration = Entry("mod", flags=flags, condition=reader.holder.condition, origin=scope)
            facts.publish(keys.declared(file), declaration)
    reader.site(kinds.IMPORTS, node, Op(operations.MODULE_FILE, (scope, name)))


def _imported_path(leaf: Node, prefix: str) -> tuple[str, str]:
    """The name that a leaf of a `use` tree binds, and its whole path."""
    kind = leaf.type
    if kind == "use_wildcard":
        return keys.GLOB, (prefix + squeezed(leaf)).removesuffix("*").removesuffix("::")
    path = prefix + squeezed(leaf.child_by_field_id(grammar.PATH) if kind == "use_as_clause" else leaf)
    path = path.removesuffix("::self")
    return name_of(leaf.child_by_field_id(grammar.ALIAS)) or path.rpartition(":")[2], path


def _module_files(path: str, folder: str, name: str, explicit: str) -> list[tuple[str, int]]:
    """Where the file of `mod name;` may be, with the flags of each place. `folder` stands for inline modules."""
    beside, file_name = posixpath.split(path)
    bases = [(beside, 0)]
    if file_name not in FOLDER_OWNERS and (folder or not explicit):
        bases = [(posixpath.join(beside, posixpath.splitext(file_name)[0]), 0), (beside, keys.BESIDE)]
    names = [explicit.replace("\\\\", "/")] if explicit else [f"{name}.rs", f"{name}/mod.rs"]
    places: list[tuple[str, int]] = []
    for base, flags in bases:
        for file in names:
            place = posixpath.normpath(posixpath.join(base, folder, file))
            places.append((place, flags | keys.EXPLICIT_PATH if explicit else flags))
    return places
