"""Parses a file so that a mistake costs only the body or item that holds it."""

from __future__ import annotations

import re
from bisect import bisect
from typing import Final

from tree_sitter import Node, Parser

from bearings.languages.kit.trees import MAX_UNPARSED_RANGES, unparsed_ranges
from bearings.languages.rust.syntax.recovery import without_broken_bodies
from bearings.languages.rust.syntax.unfinished import Unfinished

# The grammar does not know these qualifiers of the items in an `extern` block.
_SAFETY: Final = re.compile(
    rb"(?:^|[{;\]])[ \t]*+(?:pub(?:\([^()]*+\))?[ \t]++)?(safe(?=\s++(?:fn|static)\b)|unsafe(?=\s++static\b))",
    re.MULTILINE,
)
_LAST_FOR: Final = re.compile(rb"for[ \t]*+(?:\n|//|\Z)")
# An impl that still lacks its type may parse, by taking the next item for one.
_IMPL_WITHOUT_TYPE: Final = re.compile(
    rb"""^[ \t]*+(?:unsafe\ )?impl\b[^\n{;/]{0,500}\bfor
    (?=(?:\s|//[^\n]*+)++
    (?:[\#}]|\Z|(?:pub|use|fn\ \w+|impl|struct|enum|trait|mod|type|const|static|async|macro_rules)\b))""",
    re.MULTILINE | re.VERBOSE,
)


class ParsedFile:
    def __init__(self, root: Node) -> None:
        self.root = root
        self.broken_bodies: dict[int, bytes] = {}
        """The bodies of functions that the tree has empty, by their offsets in it."""
        self.unparsed: list[tuple[int, int]] = []


def parse_file(parser: Parser, text: bytes) -> ParsedFile:
    unparsed: list[tuple[int, int]] = []
    if _LAST_FOR.search(text):
        text = _without_typeless_impls(text, unparsed)
    parsed = ParsedFile(parser.parse(text).root_node)
    parsed.unparsed = unparsed
    if parsed.root.has_error and _SAFETY.search(text):
        text = _SAFETY.sub(_without_qualifier, text)
        parsed.root = parser.parse(text).root_node
    if not parsed.root.has_error:
        return parsed
    repaired, parsed.broken_bodies = without_broken_bodies(parser, text)
    if parsed.broken_bodies:
        parsed.root = parser.parse(repaired).root_node
    counted, above = 0, 0
    for start, body in parsed.broken_bodies.items():
        above += text.count(b"\n", counted, start)
        counted = start
        for first, last in unparsed_ranges(parser.parse(body).root_node):
            parsed.unparsed.append((above + first, above + last))
    if parsed.root.has_error:
        _drop_unfinished_items(parser, repaired, parsed)
    parsed.unparsed += unparsed_ranges(parsed.root)
    parsed.unparsed.sort()
    return parsed


def _without_qualifier(item: re.Match[bytes]) -> bytes:
    return item[0].removesuffix(item[1]) + b" " * len(item[1])


def _without_typeless_impls(text: bytes, unparsed: list[tuple[int, int]]) -> bytes:
    repaired, counted, line = bytearray(text), 0, 1
    for header in _IMPL_WITHOUT_TYPE.finditer(text):
        start, end = header.span()
        line += text.count(b"\n", counted, start)
        counted = start
        repaired[start:end] = b" " * (end - start)
        unparsed.append((line, line))
    return bytes(repaired)


def _drop_unfinished_items(parser: Parser, text: bytes, parsed: ParsedFile) -> None:
    unfinished = Unfinished(text)
    if not unfinished.lines:
        return
    root = parser.parse(unfinished.repaired()).root_node
    lost = _line_count(unfinished.lines + unparsed_ranges(root))
    # The parser understates its losses: an unclosed bracket is one missing token to it.
    if lost > max(text.count(b"\n") // 2, _line_count(unparsed_ranges(parsed.root))):
        return
    parsed.root = root
    parsed.unparsed += unfinished.lines[:MAX_UNPARSED_RANGES]
    parsed.broken_bodies = {at + bisect(unfinished.closed, at): body for at, body in parsed.broken_bodies.items()}


def _line_count(ranges: list[tuple[int, int]]) -> int:
    return sum([last - first + 1 for first, last in ranges])
