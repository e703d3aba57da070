"""Reads annotations and other types, any part of which may be quoted."""

from __future__ import annotations

from typing import Final

from bearings.facts.expressions import Expr
from bearings.facts.operations import APPLY, INSTANCE
from bearings.facts.sites import Site
from bearings.languages.python import operations
from bearings.languages.python.extract import (
    calls,
    expressions,
    names,
    operators,
    strings,
)
from bearings.languages.python.extract.reader import Reader
from bearings.languages.python.extract.records import (
    BOOL,
    BYTES,
    FLOAT,
    INT,
    NONE,
    STR,
    UNKNOWN,
)
from bearings.languages.python.syntax.grammar import ENDINGS, RESERVED
from bearings.languages.python.syntax.tokens import QUOTES, is_string, unquoted

MAX_LITERAL: Final = 40  # Characters.
PLAIN_TYPES: Final = {"None": NONE, "str": STR, "bytes": BYTES, "int": INT, "float": FLOAT, "bool": BOOL}


def annotation(reader: Reader) -> int:
    """A value of the type that stands here."""
    cursor = reader.cursor
    token = cursor.token()
    if token in PLAIN_TYPES and cursor.following() in ENDINGS:
        cursor.at += 1
        return PLAIN_TYPES[token]
    type_ = type_expression(reader)
    return UNKNOWN if type_ == UNKNOWN else reader.operation(INSTANCE, (type_,))


def type_expression(reader: Reader) -> int:
    """The type itself. Any other expression is allowed in its place, and says nothing."""
    cursor = reader.cursor
    start, mark = cursor.at, reader.sites.mark()
    reader.depth.enter()
    options = [_option(reader)]
    while cursor.take("|"):
        options.append(_option(reader))
    reader.depth.leave()
    if cursor.at > start and cursor.token() in ENDINGS:
        return reader.either(options)
    reader.sites.drop(mark)
    cursor.at = start
    expressions.expression(reader)
    return UNKNOWN


def reread_type(reader: Reader, at: int) -> int:
    """The type at a position that has been read as a value, and so lacks only the sites in its strings."""
    cursor = reader.cursor
    back, mark, was_rereading = cursor.at, reader.sites.mark(), reader.is_rereading
    quoted: list[Site] = []
    cursor.at, reader.is_rereading, reader.quoted_sites = at, True, quoted
    try:
        return type_expression(reader)
    finally:
        cursor.at, reader.is_rereading, reader.quoted_sites = back, was_rereading, None
        reader.sites.drop(mark)
        for site in quoted:
            reader.sites.put_back(site)


def literal_text(token: str) -> str:
    """How a literal is compared with others. It is empty for one that would hardly choose an overload."""
    if token[0] in QUOTES:
        return f'"{unquoted(token)}"' if len(token) <= MAX_LITERAL and " " not in token else ""
    return token if token == "True" or token == "False" or (len(token) <= MAX_LITERAL and token.isdecimal()) else ""


def cast(reader: Reader, callee: int, at: int) -> int:
    """A call of something named `cast`. The cursor is at the bracket."""
    cursor = reader.cursor
    first = cursor.at + 1
    value = calls.call(reader, callee, at)
    if callee == UNKNOWN or reader.is_rereading or cursor.tokens[cursor.find(first, (",", "=", "for"))] != ",":
        return value
    type_ = UNKNOWN if cursor.tokens[first] == "**" else reread_type(reader, first)
    return reader.operation(operations.CAST, (callee, type_, value))


def _option(reader: Reader) -> int:
    cursor = reader.cursor
    at, token = cursor.at, cursor.token()
    if cursor.take("["):
        _types(reader, "]")
        return UNKNOWN
    if cursor.take("("):
        return reader.either(_types(reader, ")"))
    if token in RESERVED and token != "None":
        return UNKNOWN
    cursor.at += 1
    if is_string(token):
        return _quoted(reader, unquoted(token), at)
    if token < "A":
        return UNKNOWN
    named = _named(reader, token, at)
    return _applied(reader, named, token.rpartition(".")[2]) if cursor.take("[") else named


def _quoted(reader: Reader, text: str, at: int) -> int:
    mark = reader.sites.mark()
    value = (
        _named(reader, text, at) if text.isidentifier() else strings.quoted_type(reader, text, reader.cursor.lines[at])
    )
    if reader.quoted_sites is not None:
        reader.quoted_sites.extend(reader.sites.take(mark))
    return value


def _named(reader: Reader, text: str, at: int) -> int:
    return NONE if text == "None" else names.use_as_type(reader, text, at)


def _types(reader: Reader, closer: str) -> list[int]:
    types: list[int] = []
    more = not reader.cursor.take(closer)
    while more:
        types.append(type_expression(reader))
        more = reader.cursor.more(closer)
    return types


def _applied(reader: Reader, generic: int, name: str) -> int:
    """The cursor is past the bracket."""
    cursor = reader.cursor
    opener = cursor.at - 1
    if name == "Annotated":
        value = type_expression(reader)
        if not cursor.take("]"):
            operators.indexes(reader)
        return value
    if name == "Literal" or cursor.is_ahead(cursor.at, ":"):
        value = _literal(reader) if name == "Literal" else UNKNOWN
        cursor.at = opener
        operators.indexes(reader)
        return value
    arguments = _types(reader, "]")
    if name in ("tuple", "Tuple") and cursor.tokens[cursor.at - 2] == "...":
        return reader.operation(APPLY, (reader.operation(operations.BUILTIN, ("typing.Sequence",)), arguments[0]))
    return reader.operation(APPLY, tuple([generic] + arguments))  # noqa: RUF005


def _literal(reader: Reader) -> int:
    """The type `Literal[...]`, which is the union of its parts."""
    cursor = reader.cursor
    texts: dict[str, list[Expr]] = {}
    options: list[int] = []
    mark, at = reader.sites.mark(), cursor.at
    while cursor.tokens[at - 1] != "]" and cursor.tokens[at] != "]":
        token = cursor.tokens[at]
        if is_string(token) or token < "A" or token in ("True", "False"):
            type_ = "str" if is_string(token) else "int" if token < "A" else "bool"
            texts.setdefault(type_, [type_]).append(literal_text(token) or token)
        elif "." in token:
            enum, _, name = token.rpartition(".")
            enumerator = reader.operation(operations.LITERAL, ("str", name))
            options.append(reader.operation(APPLY, (_named(reader, enum, at), enumerator)))
        else:
            options.append(NONE if token == "None" else UNKNOWN)
        at = cursor.find(at, (",",)) + 1
    reader.sites.drop(mark)
    for operands in texts.values():
        options.append(reader.operation(operations.LITERAL, tuple(operands)))
    return reader.either(options)
