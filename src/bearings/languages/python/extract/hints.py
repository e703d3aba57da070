"""Reads annotations and other types, any part of which may be quoted."""

from __future__ import annotations

from typing import Final

from bearings.facts.operations import APPLY, INSTANCE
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
from bearings.languages.python.syntax.tokens import is_string, unquoted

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
    """The type at a position that has been read as a value, and has its sites."""
    cursor = reader.cursor
    back, mark, was_rereading = cursor.at, reader.sites.mark(), reader.is_rereading
    cursor.at, reader.is_rereading = at, True
    try:
        return type_expression(reader)
    finally:
        cursor.at, reader.is_rereading = back, was_rereading
        reader.sites.drop(mark)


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
        text = unquoted(token)
        return _named(reader, text, at) if text.isidentifier() else strings.quoted_type(reader, text, cursor.lines[at])
    if token < "A":
        return UNKNOWN
    named = _named(reader, token, at)
    return _applied(reader, named, token.rpartition(".")[2]) if cursor.take("[") else named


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
    """The type of the first value in `Literal[...]`."""
    token = reader.cursor.token()
    if is_string(token):
        return STR
    if token in ("True", "False"):
        return BOOL
    return _named(reader, token.rpartition(".")[0], reader.cursor.at) if token >= "A" and "." in token else INT
