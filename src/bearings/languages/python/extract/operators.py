"""Reads operators and subscripts, which may run special methods. The cursor is at the operator."""

from __future__ import annotations

from bearings.languages.python import operations
from bearings.languages.python.extract import (
    expressions,
)
from bearings.languages.python.extract.reader import Reader
from bearings.languages.python.extract.records import (
    BOOL,
    LAST_CONSTANT,
    STR,
    UNKNOWN,
)
from bearings.languages.python.syntax import grammar
from bearings.languages.python.syntax.cursor import BrokenError
from bearings.languages.python.syntax.tokens import is_string, unquoted


def subscript(reader: Reader, base: int) -> int:
    start = reader.cursor.at
    is_slice = indexes(reader)
    if base == UNKNOWN:
        return UNKNOWN
    index = ":" if is_slice else ""
    tokens, count = reader.cursor.tokens, reader.cursor.at - start - 2
    first = tokens[start + 1]
    if count == 1 and is_string(first):
        index = unquoted(first)
    elif count == 1 and first.isdecimal():
        index = first
    elif count == 2 and first == "-" and tokens[start + 2] == "1":
        index = "-1"
    return reader.implicit(operations.ITEM, base, (base, index), start)


def indexes(reader: Reader) -> bool:
    """Read what is in square brackets, and say whether it is a slice."""
    cursor = reader.cursor
    is_slice = False
    cursor.at += 1
    while not cursor.take("]"):
        if cursor.take(":"):
            is_slice = True
        elif not cursor.take(","):
            expressions.expression(reader)
            if cursor.token() not in ("]", ",", ":"):
                raise BrokenError
    return is_slice


def arithmetic(reader: Reader, left: int, tightness: int) -> int:
    at = reader.cursor.at
    method = grammar.BINARY_METHODS[reader.cursor.token()]
    reader.cursor.at += 1
    return operated(reader, left, method, expressions.expression(reader, tightness), at)


def operated(reader: Reader, left: int, method: str, right: int, at: int) -> int:
    if left == STR or (left == right and left <= LAST_CONSTANT):
        return left
    return reader.implicit(operations.OPERATOR, left, (left, method, right), at)


def comparison(reader: Reader) -> int:
    cursor = reader.cursor
    at, token = cursor.at, cursor.token()
    if token == "not" and cursor.following() != "in":
        raise BrokenError
    cursor.at += 2 if token == "not" or (token == "is" and cursor.following() == "not") else 1
    right = expressions.expression(reader, grammar.COMPARISON)
    if token in ("in", "not") and right > LAST_CONSTANT:
        reader.implicit(operations.OPERATOR, right, (right, "__contains__", None), at)
    return BOOL


def unary(reader: Reader) -> int:
    """The cursor is past the operator."""
    at = reader.cursor.at - 1
    value = expressions.expression(reader, grammar.UNARY)
    if value <= LAST_CONSTANT:
        return value
    method = grammar.UNARY_METHODS[reader.cursor.tokens[at]]
    return reader.implicit(operations.OPERATOR, value, (value, method, None), at)
