"""Parses a file, working around the grammar's gaps and the damage that a syntax error does to its surroundings.

Whatever is rewritten keeps its length, so that every node's offsets and lines are those of the real file.
"""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import Final

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser, Range

from bearings.languages.kit.trees import MAX_UNPARSED_RANGES, unparsed_ranges
from bearings.languages.typescript.syntax.recovery import without_damage

GRAMMARS: Final = {
    "typescript": tree_sitter_typescript.language_typescript,
    "tsx": tree_sitter_typescript.language_tsx,
    "javascript": tree_sitter_javascript.language,
}
CACHED_TYPES: Final = 1024  # JSDoc comments repeat a few types; the trees of so many take about a megabyte.

NON_NULL: Final = re.compile(rb"!(?<=[\w)\]]!)(?=[.\[])")
"""The grammar reads `a - b!.c` as `(a - b)!.c`, and finds no error in that."""
GRAMMAR_GAPS: Final = re.compile(
    rb"(?<=export )type(?= \*)"  # export type * from
    rb"|(?<=import )defer(?= \*)"
    rb"|(?<=\s)accessor(?=[ \t]++(?!in\b|of\b|as\b|instanceof\b|satisfies\b)[\w$#\['\"])"
    rb"|(?:(?<=[<,])|(?<=[ \t]))(?:in out|in|out) (?=[A-Z]\w*(?: extends | = |,|>|\n))(?<![\w\])'\"] in )"  # Variance.
    rb"|(?<=['\"]) (?:with|assert) \{[^{}\n]{1,100}\}"  # Attributes of a re-export.
)
IMPORT_TYPE: Final = re.compile(rb"import\(\s*+[\"'][^()\n]*+\)")
"""The grammar allows neither type arguments nor `[]` after `import("a").B`, so it is shown a name instead."""
APPLIED_IMPORT_TYPE: Final = re.compile(IMPORT_TYPE.pattern + rb"(?=\.[\w.]++[<\[])")
USING_IN_LOOP: Final = re.compile(rb"(?<=\()(?:await\s++)?using(?=[ \t]++[\w$]++\s*+(?:of\b|[=:]))")
NAMED_LIKE_A_TYPE: Final = re.compile(rb"(?<=\()(?:any|string|number|boolean|object)(?=\) =>)")
GENERIC_SIGNATURE: Final = re.compile(rb"[ \t]++<(?:[A-Z]\w*+(?: extends | = |,|>\()|const |$)")
"""After a member that ends with no semicolon, the grammar takes a generic call signature for type arguments."""
TYPE_END: Final = re.compile(rb"(?:[\w)\]}]|(?<!=)>)$")
DEFAULT_REEXPORT: Final = re.compile(rb"^export(?= [\w$]++ from ['\"])", re.MULTILINE)
"""Babel's `export A from "a"`. It is parsed as an import, which the walk tells from a real one by its text."""
KEYWORD_ATTRIBUTE: Final = re.compile(rb"\s(?:in|for|class|default|switch|new|delete|return|continue)(?:=|\s*+/?>|\n)")
"""JavaScript's grammar refuses these in JSX, and TypeScript's does not."""
FLOW: Final = re.compile(rb"@flow\b|^import type ", re.MULTILINE)


@cache
def parser_for(dialect: str) -> Parser:
    return Parser(Language(GRAMMARS[dialect]()))


def parse(source: bytes, dialect: str) -> tuple[list[Node], str, list[tuple[int, int]]]:
    """A file's statements, the dialect that they are in, and the lines that did not parse."""
    if dialect != "javascript":
        source = NON_NULL.sub(b" ", source)
    root = parser_for(dialect).parse(source).root_node
    if root.has_error and dialect == "javascript" and FLOW.search(source):
        return parse(source, "tsx")  # Its grammar knows most of Flow's annotations too.
    if root.has_error and (masked := _mask_gaps(source)) != source:
        source, root = masked, parser_for(dialect).parse(masked).root_node
    if root.has_error and dialect == "javascript" and KEYWORD_ATTRIBUTE.search(source):
        other = parser_for("tsx").parse(source).root_node
        root = root if other.has_error else other
    if not root.has_error:
        return root.named_children, dialect, []
    root, removed = without_damage(parser_for(dialect), source, root)
    return root.named_children, dialect, sorted({*removed, *unparsed_ranges(root)})[:MAX_UNPARSED_RANGES]


def parse_range(source: bytes, dialect: str, part: Range) -> Node:
    parser = parser_for(dialect)
    parser.included_ranges = [part]
    try:
        return parser.parse(source).root_node
    finally:
        del parser.included_ranges


@lru_cache(CACHED_TYPES)
def parse_type(text: bytes) -> tuple[bytes, Node] | None:
    source = b"type T=" + text
    root = parser_for("typescript").parse(IMPORT_TYPE.sub(_as_name, source)).root_node
    node = None if root.has_error else root.children[0].child_by_field_name("value")
    return (source, node) if node else None


def _mask_gaps(source: bytes) -> bytes:
    source = APPLIED_IMPORT_TYPE.sub(_as_name, GRAMMAR_GAPS.sub(lambda match: b" " * len(match[0]), source))
    source = DEFAULT_REEXPORT.sub(b"import", NAMED_LIKE_A_TYPE.sub(_as_name, source))
    source = USING_IN_LOOP.sub(_as_const, source)
    lines, previous = source.split(b"\n"), b""
    for at, line in enumerate(lines):
        text = line.strip()
        if GENERIC_SIGNATURE.match(line) and TYPE_END.search(previous[-2:]):
            lines[at] = b";" + line[1:]
        if text and not text.startswith((b"//", b"/*", b"*")):
            previous = text
    return b"\n".join(lines)


def _as_name(match: re.Match[bytes]) -> bytes:
    return b"_" * len(match[0])


def _as_const(match: re.Match[bytes]) -> bytes:
    return match[0].replace(b"await", b"     ").replace(b"using", b"const")
