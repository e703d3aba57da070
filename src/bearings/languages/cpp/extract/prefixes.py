"""Reads the operands that start with a keyword or a symbol: casts, `new`, unary operators, braces and lambdas."""

from __future__ import annotations

from typing import Final

from bearings.facts.expressions import Expr, Name
from bearings.facts.kinds import READS, WRITES
from bearings.languages.cpp import operations
from bearings.languages.cpp.extract import aggregates, expressions, statements, types, uses
from bearings.languages.cpp.extract.reader import Reader
from bearings.languages.cpp.operations import typed, unary
from bearings.languages.cpp.syntax.words import (
    ATTRIBUTE,
    CASTS,
    CLOSERS,
    DECLTYPE,
    ENDS,
    LOGICAL,
    NAME,
    OTHER,
    POINTERS,
    PREFIX_WORDS,
    ROLES,
    is_name,
)

MAX_LAMBDA_HEAD: Final = 60  # Tokens between a lambda's parameters and its body.


def special(reader: Reader, i: int) -> tuple[int, Expr]:
    tokens = reader.tokens
    token = tokens[i]
    if token == "(":
        return _bracketed(reader, i)
    if token == "&" or token == "*":
        mark = reader.sites.mark()
        i, value = expressions.operand(reader, i + 1)
        if token == "*" and isinstance(value, int) and tokens[i - 1] not in ("++", "--"):
            reader.sites.change_last(mark, value, WRITES, READS)  # What it points to is written.
        return i, unary(operations.ADDRESS if token == "&" else operations.DEREFERENCE, value)
    if token == '"':
        return expressions.string_end(reader, i), reader.string
    if token == "!" or token == "not":
        return expressions.operand(reader, i + 1)[0], reader.boolean
    if token in ("-", "+", "~"):
        return expressions.operand(reader, i + 1)
    if token == "++" or token == "--":
        mark = reader.sites.mark()
        i, value = expressions.operand(reader, i + 1)
        if isinstance(value, int):
            reader.sites.change_last(mark, value, READS, WRITES)
        return i, value
    if token == "'":
        return i + 1, reader.character
    if token == "this":
        return i + 1, unary(operations.THIS, reader.scope)
    if token == "{":
        if expressions.is_block(reader, i):
            statements.block(reader, i)
        else:
            expressions.arguments(reader, i)
        return reader.closers[i] + 1, reader.braces
    if token == "[":
        return _lambda(reader, i)
    if token == "." and tokens[i + 1].isidentifier():
        return i + 2, None  # A designator.
    if token == "::" and tokens[i + 1] in PREFIX_WORDS:
        return special(reader, i + 1)
    if token == "::" or token == "operator":
        return expressions.qualified(reader, i)
    if token in CASTS and tokens[i + 1] == "<":
        end = reader.cursor.template_end(i + 1)
        if end and tokens[end] == "(":
            expressions.arguments(reader, end)
            return reader.closers[end] + 1, types.type_at(reader, i + 2)[1]
    if token in PREFIX_WORDS:
        return _prefixed(reader, i)
    return _keyword(reader, i)


def _keyword(reader: Reader, i: int) -> tuple[int, Expr]:
    """An attribute, a conversion such as `int(x)`, or a token that starts no operand."""
    tokens = reader.tokens
    token = tokens[i]
    role = ROLES.get(token, OTHER)
    if role == OTHER:
        return i if token in ENDS or token == ":" else i + 1, None
    if role == ATTRIBUTE:
        is_qualified = tokens[i + 1] in ("volatile", "__volatile__", "goto")
        return reader.cursor.skip_word(i + 1 if is_qualified else i), None
    found = types.specifiers(reader, i)
    i = max(found.end, i + 1)
    if tokens[i] in ("(", "{"):
        expressions.arguments(reader, i)
        i = reader.closers[i] + 1
    return i, None if role == DECLTYPE else typed(found.base, found.shape)


def _prefixed(reader: Reader, i: int) -> tuple[int, Expr]:
    tokens = reader.tokens
    token, following = tokens[i], tokens[i + 1]
    if token in ("sizeof", "alignof", "typeid", "noexcept"):
        if following == "...":
            i += 1
        size = expressions.number(reader, "0ul")
        if tokens[i + 1] != "(":
            return expressions.operand(reader, i + 1)[0], size
        _measured(reader, i + 1)
        return reader.cursor.skip_word(i), size if token != "typeid" else None
    if reader.is_c or (token == "emit" and not is_name(following)):
        return i + 1, Name(reader.scope, token)
    if token == "new":
        return _new(reader, i + 1)
    end, value = expressions.operand(reader, i + 3 if following == "[" and tokens[i + 2] == "]" else i + 1)
    if token == "delete" and value is not None:
        uses.destroyed(reader, i, unary(operations.DEREFERENCE, value))
    return end, None


def _measured(reader: Reader, opener: int) -> None:
    """The bracket after `sizeof`, which holds a type or a value."""
    first, close = reader.tokens[opener + 1], reader.closers[opener]
    if is_name(first) and first not in reader.locals.names and reader.cursor.name_end(opener + 1) == close:
        types.type_at(reader, opener + 1)
    else:
        expressions.arguments(reader, opener)


def _new(reader: Reader, start: int) -> tuple[int, Expr]:
    tokens = reader.tokens
    if tokens[start] == "(":
        expressions.arguments(reader, start)
        start = reader.closers[start] + 1
    found = types.specifiers(reader, start)
    i, shape = found.end, found.shape
    while tokens[i] == "*":
        i, shape = i + 1, shape + "*"
    given: tuple[Expr, ...] = ()
    while tokens[i] in ("(", "[", "{"):
        given = (
            aggregates.braces(reader, i, typed(found.base, ""))
            if tokens[i] == "{"
            else expressions.arguments(reader, i)
        )
        if tokens[i] == "[":
            given = ()
        i = reader.closers[i] + 1
    if found.spelling and "*" not in shape:
        reader.construct(start, typed(found.base, ""), given)
    return i, typed(found.base, shape + "*")


def _bracketed(reader: Reader, i: int) -> tuple[int, Expr]:
    close = reader.closers[i]
    if _is_cast(reader, i, close):
        end, type_ = types.type_at(reader, i + 1)
        if end == close and reader.tokens[close + 1] == "{" and not expressions.is_block(reader, close + 1):
            aggregates.braces(reader, close + 1, type_)
            return reader.closers[close + 1] + 1, type_
        if end == close:
            return expressions.operand(reader, close + 1)[0], type_
        return close + 1, None
    values = expressions.arguments(reader, i)
    return close + 1, values[-1] if values else None


def _is_cast(reader: Reader, opener: int, close: int) -> bool:
    tokens = reader.tokens
    first, last, following = tokens[opener + 1], tokens[close - 1], tokens[close + 1]
    if first in reader.locals.names or first in PREFIX_WORDS or not (first.isidentifier() or first == "::"):
        return False
    if first in ROLES or last in POINTERS:
        return ROLES.get(first, NAME) != OTHER
    if following in ("(", "{", "&", "*", "-"):
        return last.endswith("_t") or (following == "{" and close == opener + 2)
    starts_operand = following not in ROLES or following in ('"', "'", "~", "!", "sizeof")
    return starts_operand and following not in LOGICAL and reader.cursor.name_end(opener + 1) == close


def _lambda(reader: Reader, captures: int) -> tuple[int, Expr]:
    tokens, cursor = reader.tokens, reader.cursor
    i = reader.closers[captures] + 1
    if tokens[i] == "<":
        i = cursor.template_end(i) or i
    opener = i if tokens[i] == "(" else 0
    arrow, limit = 0, cursor.skip(i) + MAX_LAMBDA_HEAD
    while tokens[i] != "{":
        token = tokens[i]
        if token in CLOSERS or token in (";", "=") or (token == "," and not arrow) or i > limit:
            expressions.arguments(reader, captures)  # An attribute, or the index of a designator.
            return reader.closers[captures] + 1, None
        if token == "->" and not arrow:
            arrow = i
        i = cursor.skip(i)
    mark, outer = reader.locals.enter(), reader.swap_returned(None)
    _captures(reader, captures)
    if opener:
        statements.parameters(reader, opener, True)
    statements.block(reader, i)
    returned = reader.swap_returned(outer)
    result = types.type_at(reader, arrow + 1)[1] if arrow else returned
    reader.locals.leave(mark)
    return reader.closers[i] + 1, unary(operations.LAMBDA, result)


def _captures(reader: Reader, opener: int) -> None:
    tokens = reader.tokens
    i = opener + 1
    while i < reader.closers[opener]:
        name = tokens[i]
        if tokens[i + 1] == "=" and is_name(name):
            i, value = expressions.expression(reader, i + 2)
            reader.bind(name, operations.deduced(value, ""))
        else:
            i = reader.cursor.skip(i)
