"""Reads tuples, lists, sets, dictionaries and comprehensions. The cursor is past the opening bracket."""

from __future__ import annotations

from typing import Final

from bearings.languages.python import operations
from bearings.languages.python.extract import (
    conditions,
    expressions,
    flow,
    targets,
)
from bearings.languages.python.extract.reader import Reader
from bearings.languages.python.extract.records import (
    DICT,
    LIST,
    UNKNOWN,
)
from bearings.languages.python.syntax import grammar
from bearings.languages.python.syntax.cursor import BrokenError
from bearings.languages.python.syntax.tokens import CLOSERS

COMPREHENSION_TYPES: Final = {"(": "Iterator", "[": "list", "{": "set"}


def parentheses(reader: Reader) -> int:
    cursor = reader.cursor
    if cursor.take(")"):
        return reader.operation(operations.OF, ("tuple",))
    if cursor.at - 1 in cursor.loops:
        return comprehension(reader)
    value = expressions.values(reader)
    cursor.expect(")")
    return value


def square(reader: Reader) -> int:
    cursor = reader.cursor
    if cursor.take("]"):
        return LIST
    if cursor.at - 1 in cursor.loops:
        return comprehension(reader)
    items = [expressions.expression(reader)]
    while cursor.more("]"):
        items.append(expressions.expression(reader))
    return reader.holding("list", reader.either(items))


def braces(reader: Reader) -> int:
    cursor = reader.cursor
    if cursor.take("}"):
        return DICT
    if cursor.at - 1 in cursor.loops:
        return comprehension(reader)
    items: list[int] = []
    values: list[int] = []
    more = True
    while more:
        if cursor.take("**"):
            expressions.expression(reader)
            values.append(UNKNOWN)
        else:
            items.append(expressions.expression(reader))
            if cursor.take(":"):
                values.append(expressions.expression(reader))
        more = cursor.more("}")
    if not values:
        return reader.holding("set", reader.either(items))
    return reader.operation(operations.OF, ("dict", reader.either(items), reader.either(values)))


def comprehension(reader: Reader) -> int:
    """Its clauses are read first, since they bind the names of what stands before them."""
    cursor = reader.cursor
    start, mark, shadowed = cursor.at, reader.scope.enter(), len(reader.shadowing)
    opener = cursor.tokens[start - 1]
    cursor.at = cursor.loops[start - 1]
    while not cursor.take(CLOSERS[opener]):
        if cursor.take("if"):
            flow.bind_all(reader, conditions.test(reader, grammar.CONDITIONAL).holds)
        else:
            cursor.take("async")
            cursor.expect("for")
            targets.loop_header(reader, in_brackets=True)
    end = cursor.at
    cursor.at = start
    value = expressions.expression(reader)
    if cursor.take(":"):
        value = reader.operation(operations.OF, ("dict", value, expressions.expression(reader)))
    else:
        value = reader.holding(COMPREHENSION_TYPES[opener], value)
    if cursor.token() not in ("for", "async"):
        raise BrokenError
    cursor.at = end
    del reader.shadowing[shadowed:]
    reader.scope.leave(mark)
    return value
