"""Reads the path aliases in a bundler's configuration, as far as they are written out."""

from __future__ import annotations

import posixpath
import re
from typing import Final

from tree_sitter import Node

from bearings.facts.entries import Entry
from bearings.facts.file_facts import Facts
from bearings.languages.kit.trees import text_of
from bearings.languages.typescript.keys import ALIASES_NAME, MANIFEST_KEY
from bearings.languages.typescript.manifests import Config, packed
from bearings.languages.typescript.syntax.nodes import parts_of, unquoted

CONFIG_NAME: Final = re.compile(
    r"(?:(?:electron\.)?vite|vitest|webpack|rspack|rsbuild|rollup|svelte|nuxt|astro|craco|vue)\.config\.[cm]?[jt]s"
)
STRING: Final = re.compile(r"""'([^'\\]*)'|"([^"\\]*)"|`([^`\\]*)`""")
PLUMBING: Final = re.compile(
    r"(?:[\s(),.+]|new\b|(?:path|posix|url|resolve|join|fileURLToPath|URL|pathname|__dirname|import|meta|dirname)\b"
    r"|process\.cwd)*+"
)
"""All that may stand around the strings of a path. Anything else, such as a variable, could lead anywhere."""


def publish_aliases(facts: Facts, statements: list[Node]) -> None:
    folder, _, name = facts.path.rpartition("/")
    if not CONFIG_NAME.fullmatch(name):
        return
    paths: dict[str, list[str]] = {}
    pending = list(statements)
    while pending:
        node = pending.pop()
        if node.type != "pair" or unquoted(node.child_by_field_name("key")) != "alias":
            pending += node.named_children
            continue
        for alias, target in _listed(node.child_by_field_name("value")):
            path = _path_in(text_of(target))
            if path is not None and alias:
                _add(paths, alias, path)
    if paths:
        key = MANIFEST_KEY + posixpath.join(folder, ALIASES_NAME)
        facts.publish(key, Entry("aliases", manifest=packed(Config(paths=paths))))


def _listed(table: Node | None) -> list[tuple[str, Node | None]]:
    """From `{"@": path}`, or from `[{find: "@", replacement: path}]`."""
    found = list(_properties(table).items())
    for item in parts_of(table):
        properties = _properties(item)
        if (alias := properties.get("find")) and alias.type == "string":
            found.append((unquoted(alias), properties.get("replacement")))
    return found


def _properties(node: Node | None) -> dict[str, Node | None]:
    pairs = [part for part in parts_of(node) if part.type == "pair"]
    return {unquoted(pair.child_by_field_name("key")): pair.child_by_field_name("value") for pair in pairs}


def _path_in(expression: str) -> str | None:
    parts = ["".join(groups).removeprefix("${__dirname}") for groups in STRING.findall(expression)]
    if not parts or not PLUMBING.fullmatch(STRING.sub("", expression)):
        return None
    return posixpath.normpath("./" + "/".join(parts))


def _add(paths: dict[str, list[str]], alias: str, path: str) -> None:
    """An alias that is given several paths depends on the build, and so leads nowhere."""
    name, path = alias.removesuffix("$").removesuffix("/*").rstrip("/"), path.removesuffix("/*")
    paths[name] = [path] if paths.get(name, [path]) == [path] else []
    if not alias.endswith("$"):
        paths[name + "/*"] = [path + "/*"] if paths[name] else []
