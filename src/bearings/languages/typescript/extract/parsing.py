"""Parses a file, working around the grammar's gaps and the damage that a syntax error does to its surroundings."""

from __future__ import annotations

from functools import cache, lru_cache

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from bearings.languages.syntax import unparsed_ranges

GRAMMARS = {
    "typescript": tree_sitter_typescript.language_typescript,
    "tsx": tree_sitter_typescript.language_tsx,
    "javascript": tree_sitter_javascript.language,
}
CACHED_TYPES = 1024  # JSDoc comments repeat a few types; the trees of so many take about a megabyte.


@cache
def parser_for(dialect: str) -> Parser:
    return Parser(Language(GRAMMARS[dialect]()))


def parse(source: bytes, dialect: str) -> tuple[list[Node], str, list[tuple[int, int]]]:
    """A file's statements, the dialect that they are in, and the lines that did not parse."""
    root = parser_for(dialect).parse(source).root_node
    return root.named_children, dialect, unparsed_ranges(root)


@lru_cache(CACHED_TYPES)
def parse_type(text: bytes) -> tuple[bytes, Node] | None:
    source = b"type T=" + text
    root = parser_for("typescript").parse(source).root_node
    node = None if root.has_error else root.children[0].child_by_field_name("value")
    return (source, node) if node else None
