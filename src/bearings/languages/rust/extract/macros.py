"""Finds the code in a macro's arguments. The grammar leaves those as tokens, so they are parsed again."""

from __future__ import annotations

import re
from typing import Final

from tree_sitter import Node

from bearings.facts.expressions import Call, Expr, Name, Op
from bearings.facts.kinds import CALLS, READS
from bearings.facts.operations import outside
from bearings.languages.rust import operations
from bearings.languages.rust.extract.reader import MAX_MACRO_DEPTH, Reader, new_locals
from bearings.languages.rust.extract.uses import note_qualifiers
from bearings.languages.rust.syntax.grammar import first_of, name_token, source_of, squeezed

# Their arguments are not code that runs here.
QUOTING_MACROS: Final = frozenset(
    {"quote", "quote_spanned", "parse_quote", "parse_quote_spanned", "stringify", "cfg", "Token", "include_str"}
)
# Their result has the type of an argument, or is made of it.
TRANSPARENT_MACROS: Final = frozenset({"vec", "dbg", "pin", "try", "ready"})
SEPARATORS: Final = frozenset({",", ";", "=>", ":", "=", "%", "#", "@", "->"})
GROUPS: Final = frozenset({"token_tree", "token_repetition"})

_STRINGS: Final = re.compile(rb'"(?:[^"\\]|\\.)*+"', re.DOTALL)
_REPETITION: Final = re.compile(rb"\$\(((?:[^()]|\([^()]*+\))*+)\)[,;]?[*+?]")
_MAY_NAME: Final = re.compile(rb"[\w>]\s*\(|\w!|::|\w\s*\{|\.[a-z_]|\b[A-Z]")
_CAPTURED_CONSTANT: Final = re.compile(rb"\{\{|\{([A-Z][A-Z0-9_]*+)[:}]")
_FORMATS: Final = re.compile(
    r"format(_args)?|e?print(ln)?|write(ln)?|panic|unreachable|todo|(debug_)?assert(_eq|_ne)?|trace|debug|info|warn|error|bail|anyhow|ensure"
)


def invocation(reader: Reader, node: Node) -> Expr:
    children, shared = node.children, reader.shared
    path, tokens = squeezed(children[0]).replace("$crate", "crate"), children[-1]
    name = path.rpartition(":")[2]
    callee = macro_site(reader, node, path)
    if name in QUOTING_MACROS:
        return None
    inner = source_of(tokens)[1:-1]
    first: Expr = None
    if b"{" in inner and _CAPTURED_CONSTANT.search(inner) and _FORMATS.fullmatch(name):
        _captured_constants(reader, tokens)
    if name not in TRANSPARENT_MACROS and not may_name(inner):
        first = reader.locals.names.get(inner.decode("utf-8", "replace"))
    elif name == "matches":
        _matches(reader, tokens)
    else:
        first = _read_tokens(reader, tokens, inner)
    if name == "vec":
        vector = outside("Vec", (first,))
        return shared.share(vector) if inner.strip() else reader.inference.opened(vector)
    if name == "format":
        return shared.share(outside("String"))
    if name in TRANSPARENT_MACROS:
        return first if name in ("dbg", "pin") else shared.share(Op(operations.TRY, (first,)))
    return None if first is None else shared.share(Op(operations.EXPANSION, (callee, first)))


def macro_site(reader: Reader, node: Node, path: str) -> int:
    callee = reader.shared.share(Op(operations.MACRO, (reader.context.scope, path)))
    reader.site(CALLS, name_token(first_of(node)), Call(callee))
    note_qualifiers(reader, first_of(node))
    return callee


def read_template(reader: Reader, tokens: Node, inner: bytes) -> None:
    """Read what a macro expands to, for its calls. The items in it exist only where it is used."""
    outer_locals, context, in_template = reader.locals, reader.context, reader.in_template
    reader.locals, reader.context, reader.in_template = new_locals(), context.copy(), True
    reader.context.self_type = None
    _read_tokens(reader, tokens, without_repetitions(inner))
    reader.locals, reader.context, reader.in_template = outer_locals, context, in_template


def without_repetitions(template: bytes) -> bytes:
    """`$(..),*` as if it were written once."""
    return _REPETITION.sub(rb"\1", template)


def may_name(code: bytes) -> bool:
    """Whether it may hold more than literals and locals, and so is worth parsing."""
    if _MAY_NAME.search(code) is None:
        return False
    # A quote within a character or raw string would be taken for the start of a string.
    if b'"' not in code or b"'\"" in code or b"\"'" in code or b'r"' in code or b'#"' in code:
        return True
    return _MAY_NAME.search(_STRINGS.sub(b"", code)) is not None


def _captured_constants(reader: Reader, tokens: Node) -> None:
    """`{LIMIT}` in a format string."""
    strings = [token for token in tokens.named_children if token.type in ("string_literal", "raw_string_literal")]
    for string in strings[-1:]:
        for captured in _CAPTURED_CONSTANT.finditer(source_of(string)):
            if captured[1]:
                reader.site_within(READS, string, captured.start(1), Name(reader.context.scope, captured[1].decode()))


def _read_tokens(reader: Reader, tokens: Node, inner: bytes) -> Expr:
    """Read a group of tokens as a list of expressions, as statements, or piece by piece. Gives the first value."""
    as_list, as_block = b"[" + inner + b"];", b"{" + inner + b"}"
    # The likelier one goes first, since the parser is slow on mistakes.
    for text in [as_block, as_list] if b";\n" in inner else [as_list, as_block]:
        root = reader.enter_text(tokens, text)
        if root is None or not root.has_error:
            first = None if root is None else _first_value(reader, first_of(first_of(root)))
            reader.leave_text()
            return first
        reader.leave_text()
    _read_pieces(reader, tokens, 0)
    return None


def _first_value(reader: Reader, code: Node) -> Expr:
    values = reader.values(code) if code.type == "array_expression" else [reader.value(code)]
    return values[0] if values else None


def _matches(reader: Reader, tokens: Node) -> None:
    """The second argument of `matches!` is a pattern, in which `Some(x)` is no call."""
    commas = [token for token in tokens.children if token.type == ","]
    if commas:
        text, split = source_of(tokens), commas[0].start_byte - tokens.start_byte
        subject, pattern = text[1:split], text[split + 1 : -1].rstrip().removesuffix(b",")
        reader.value(reader.enter_text(tokens, b"match (" + subject + b") {" + pattern + b"\n=> ()}"))
        reader.leave_text()


def _read_pieces(reader: Reader, group: Node, level: int) -> None:
    """For a macro with a syntax of its own: each run of tokens between separators may be an expression."""
    if level >= MAX_MACRO_DEPTH:
        reader.give_up(group)
        return
    if not reader.descend(group):
        return
    text, offset = source_of(group), group.start_byte
    for run in _runs(group):
        piece = text[run[0].start_byte - offset : run[-1].end_byte - offset]
        if may_name(piece) and not _read_piece(reader, run[0], piece):
            for token in run:
                if token.type in GROUPS:
                    _read_pieces(reader, token, level + 1)
    reader.depth.leave()


def _read_piece(reader: Reader, start: Node, piece: bytes) -> bool:
    """False if it does not parse."""
    root = reader.enter_text(start, b"{" + piece + b"\n}")
    is_code = root is None or not root.has_error
    if is_code:
        reader.value(root)
    reader.leave_text()
    return is_code


def _runs(group: Node) -> list[list[Node]]:
    runs: list[list[Node]] = [[]]
    children = group.children
    for token in children[1:-1] if group.type == "token_tree" else children[2:-2]:
        kind = token.type
        if kind in SEPARATORS:
            runs.append([])
        elif runs[-1] or kind not in ("?", ")", "let", "mut"):
            runs[-1].append(token)
    return [run for run in runs if run]
