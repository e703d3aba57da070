"""Reads `use`, `extern crate`, `mod name;` and `include!`."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from tree_sitter import Node

from bearings.graph.facts import Facts
from bearings.languages.rust import keys
from bearings.languages.rust.extract import grammar
from bearings.languages.rust.extract.grammar import name_of, parts_of, squeezed

FOLDER_OWNERS = ("mod.rs", "lib.rs", "main.rs")


def imported_paths(node: Node, prefix: str = "") -> Iterator[tuple[str, str, Node]]:
    """The leaves of a `use` tree: the name that each binds, its whole path, and its node."""
    kind = node.type
    if kind == "use_list":
        for part in parts_of(node):
            yield from imported_paths(part, prefix)
    elif kind == "scoped_use_list":
        if listed := node.child_by_field_id(grammar.LIST):
            yield from imported_paths(listed, prefix + squeezed(node.child_by_field_id(grammar.PATH)) + "::")
    elif kind == "use_wildcard":
        yield keys.GLOB, (prefix + squeezed(node)).removesuffix("*").removesuffix("::"), node
    else:
        path = prefix + squeezed(node.child_by_field_id(grammar.PATH) if kind == "use_as_clause" else node)
        path = path.removesuffix("::self")
        yield name_of(node.child_by_field_id(grammar.ALIAS)) or path.rpartition(":")[2], path, node


def module_files(facts: Facts, folder: str, name: str, explicit: str) -> list[tuple[str, int]]:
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
