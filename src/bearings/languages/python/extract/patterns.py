"""Reads `match` statements."""

from __future__ import annotations

from bearings.languages.python import operations
from bearings.languages.python.extract import (
    conditions,
    expressions,
    flow,
    names,
    statements,
)
from bearings.languages.python.extract.reader import Reader
from bearings.languages.python.extract.records import (
    NO_BINDINGS,
    UNKNOWN,
)
from bearings.languages.python.syntax import grammar
from bearings.languages.python.syntax.cursor import BrokenError
from bearings.languages.python.syntax.grammar import RESERVED
from bearings.languages.python.syntax.tokens import CLOSERS, END, is_string


def match_statement(reader: Reader, indent: int) -> bool:
    """`match` is only a keyword in a line that ends with a colon."""
    cursor = reader.cursor
    if cursor.tokens[cursor.line_end(cursor.at) - 1] != ":":
        return statements.simple_line(reader)
    cursor.at += 1
    name = cursor.token() if cursor.following() == ":" else ""
    value = expressions.values(reader)
    cursor.expect(":")
    cursor.expect(END)
    mark, case_indent = reader.scope.enter(), cursor.indents[cursor.at]
    branches = [NO_BINDINGS]
    while case_indent > indent and cursor.clause("case", case_indent):
        if cursor.tokens[cursor.find(cursor.at, (",", ":", "if"))] == ",":
            _sequence(reader, value, (":", "if"))
        else:
            matched = _pattern(reader, value)
            if name and matched != value:
                reader.scope.bind(name, flow.narrowed(reader, operations.UNION, name, matched, matched))
        if cursor.take("if"):
            flow.bind_all(reader, conditions.test(reader).holds)
        statements.branch(reader, case_indent, mark, branches)
    flow.merge(reader, branches)
    return False


def _pattern(reader: Reader, value: int) -> int:
    """Bind a pattern's captures, and give what the value is if it matches."""
    cursor = reader.cursor
    reader.depth.enter()
    options = [_alternative(reader, value)]
    while cursor.take("|"):
        options.append(_alternative(reader, value))
    reader.depth.leave()
    value = reader.either(options)
    if cursor.take("as"):
        reader.scope.bind(cursor.identifier(), value)
    return value


def _alternative(reader: Reader, value: int) -> int:
    cursor = reader.cursor
    at, token = cursor.at, cursor.token()
    if token in CLOSERS:
        cursor.at += 1
        if token == "(" and cursor.token() != ")" and not cursor.is_ahead(cursor.at, ","):
            value = _pattern(reader, value)
        else:
            _sequence(reader, UNKNOWN if token == "{" else value, (CLOSERS[token],))
        cursor.expect(CLOSERS[token])
    elif token in RESERVED or token < "A" or is_string(token):
        expressions.expression(reader, grammar.BIT_OR)
    elif cursor.following() == "(":
        cursor.at += 2
        value = reader.operation(operations.ONLY, (value, names.use_as_type(reader, token, at)))
        _class_arguments(reader, value)
    elif "." in token:
        expressions.expression(reader, grammar.BIT_OR)
    else:
        reader.scope.bind(cursor.identifier(), value)
    return value


def _sequence(reader: Reader, value: int, endings: tuple[str, ...]) -> None:
    """The items of a sequence pattern, or the keys and values of a mapping pattern."""
    cursor = reader.cursor
    position = 0
    while cursor.token() not in endings:
        if cursor.take("*") or cursor.take("**"):
            value = UNKNOWN
            reader.scope.bind(cursor.identifier(), UNKNOWN)
        elif value == UNKNOWN:
            _pattern(reader, UNKNOWN)
        else:
            _pattern(reader, reader.operation(operations.UNPACK, (value, str(position))))
        position += 1
        if cursor.token() not in endings and not cursor.take(",") and not cursor.take(":"):
            raise BrokenError


def _class_arguments(reader: Reader, value: int) -> None:
    cursor = reader.cursor
    position = 0
    more = not cursor.take(")")
    while more:
        if cursor.following() == "=":
            field = reader.member(value, cursor.identifier())
            reader.refer(field, cursor.at - 1)
            cursor.at += 1
        else:
            field = reader.operation(operations.FIELD, (value, str(position)))
        _pattern(reader, field)
        position += 1
        more = cursor.more(")")
