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
from bearings.languages.rust.syntax.grammar import (
    children_of,
    first_of,
    name_of,
    name_token,
    parts_of,
    squeezed,
)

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
    pending = [(node.named_children[-1], "")]
    qualifiers: list[tuple[Node, str]] = []
    while pending:
        part, prefix = pending.pop()
        kind = part.type
        if kind == "use_list":
            for inner in reversed(parts_of(part)):
                pending.append((inner, prefix))
        elif kind != "scoped_use_list":
            _import(reader, node, part, prefix, qualifiers)
            qualifiers = []
        elif len(prefix) > grammar.MAX_PATH_BYTES:
            reader.give_up(part)
        elif listed := part.child_by_field_id(grammar.LIST):
            path = part.child_by_field_id(grammar.PATH)
            qualifiers += _segments(path, prefix)
            pending.append((listed, prefix + squeezed(path) + "::"))


def extern_crate(reader: Reader, node: Node, preamble: Preamble) -> None:
    scope, crate = reader.context.scope, name_of(node.child_by_field_id(grammar.NAME))
    name = name_of(node.child_by_field_id(grammar.ALIAS)) or crate
    publish(reader, node, name, Entry("crate", type=crate), scope)
    if name != crate:
        reader.facts.publish(keys.passing_on(keys.glob_ending(crate)), Entry("export", names=(name,)))
    reader.site(kinds.IMPORTS, node, Op(operations.CRATE_FILE, (scope, name)))


def include(reader: Reader, node: Node, relative: str) -> None:
    scope, facts = reader.context.scope, reader.facts
    file = posixpath.normpath(posixpath.join(posixpath.dirname(facts.path), relative))
    facts.publish(keys.item(facts.path, scope, keys.GLOB), Entry("include", type=file, flags=keys.PUBLIC))
    facts.publish(keys.declared(file), Entry("include", flags=keys.EXPLICIT_PATH, origin=scope))
    reader.site(kinds.IMPORTS, node, Op(operations.INCLUDED_FILE, (file,)))


def _inline_module(reader: Reader, node: Node, preamble: Preamble, name: str, body: Node) -> None:
    outer, scope, members = reader.holder, reader.context.scope, body.named_children
    described, inner = Preamble(), inner_preamble(members)
    described.first, described.doc = preamble.first, preamble.doc or inner.doc
    define(reader, node, described, "module", name, body)
    reader.context = Context(f"{scope}{name}::")
    publish(reader, node, name, Entry("module", reader.source, members=reader.context.scope), scope)
    holder = reader.holder = outer.inside(name)
    holder.folder = posixpath.join(outer.folder, preamble.paths[0][0] if preamble.paths else name)
    holder.shares_macros = preamble.shares_macros or inner.shares_macros
    # Modules of one name share a scope, so their items must tell which of them they belong to.
    holder.condition = "" if outer.condition == "test" else outer.condition
    reader.items(members)


def _module_in_file(reader: Reader, node: Node, preamble: Preamble, name: str) -> None:
    holder, scope, facts, source = reader.holder, reader.context.scope, reader.facts, reader.source
    define(reader, node, preamble, "module", name, None, kinds.DECLARATION)
    places, conditions = list(preamble.paths), [condition for _, condition in preamble.paths]
    if all(conditions):
        places.append(("", f"not(any({','.join(conditions)}))" if conditions else ""))
    for explicit, condition in places:
        reader.holder = holder.under(condition)
        for file, flags in _module_files(facts.path, holder.folder, name, explicit):
            publish(reader, node, name, Entry("mod", type=file, flags=flags), scope)
            declaration = Entry(
                "mod", reader.source, flags=flags, condition=reader.holder.condition, origin=scope, name=name
            )
            if preamble.shares_macros:
                declaration.flags |= keys.MACRO_USE
            facts.publish(keys.declared(file), declaration)
    reader.source = source
    reader.site(kinds.IMPORTS, node, Op(operations.MODULE_FILE, (scope, name)))


def _import(reader: Reader, node: Node, leaf: Node, prefix: str, qualifiers: list[tuple[Node, str]]) -> None:
    """One leaf of a `use` tree. `qualifiers` are the names before its list that have no sites yet."""
    scope = reader.context.scope
    name, path = _imported_path(leaf, prefix)
    original, is_public = path.rpartition(":")[2], first_of(node).type == "visibility_modifier"
    publish(reader, node, name, Entry("alias", type=path, origin=scope), scope)
    if name == keys.GLOB:
        if is_public:
            reader.facts.publish(keys.passing_on(keys.glob_ending(path)), Entry("export", origin=scope))
    elif name != original and name != keys.RENAMED_IMPORT:
        publish(reader, node, keys.RENAMED_IMPORT, Entry("alias", type=path, origin=scope), scope)
        note_other_name(reader, original, name, is_shared=is_public)
        reader.facts.publish(keys.passing_on(keys.glob_ending(path)), Entry("export", names=(name,)))
    if path.startswith("std::"):
        return
    used = reader.site(kinds.IMPORTS, leaf, Op(operations.USED_FILE, (scope, name, path)))
    written = first_of(leaf) if leaf.type in ("use_as_clause", "use_wildcard") else leaf
    for token, leading in qualifiers + _segments(written, prefix):
        named = used if leading == path else Op(operations.USED_PREFIX, (scope, name, path, leading))
        reader.site(kinds.IMPORTS_NAME, token, named)


def _segments(path: Node | None, prefix: str) -> list[tuple[Node, str]]:
    """Each name in a path, with the path up to there."""
    found: list[tuple[Node, str]] = []
    while path is not None and not grammar.is_long_path(path):
        token = name_token(path)
        if token.type == "identifier":
            found.append((token, prefix + squeezed(path)))
        path = path.child_by_field_id(grammar.PATH)
    return found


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
