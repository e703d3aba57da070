"""Reads assignments and declarations."""

from __future__ import annotations

from typing import Final

from bearings.languages.python import operations
from bearings.languages.python.extract import (
    expressions,
    hints,
    imports,
    names,
    operators,
    targets,
    type_variables,
)
from bearings.languages.python.extract.reader import Reader
from bearings.languages.python.extract.records import (
    UNKNOWN,
    Span,
)
from bearings.languages.python.syntax import grammar
from bearings.languages.python.syntax.grammar import ENDINGS, RESERVED

NO_TYPES: Final = ("TypeAlias", "Final", "ClassVar")


def simple_statement(reader: Reader) -> None:
    """An expression, or an assignment of any kind."""
    cursor = reader.cursor
    tokens, start = cursor.tokens, cursor.at
    if tokens[start + 1] == "=" and tokens[start] not in RESERVED:
        cursor.at = start + 1
    else:
        mark = reader.sites.mark()
        value = expressions.values(reader)
        token = tokens[cursor.at]
        if token != "=" and token != ":":
            if token in grammar.AUGMENTED_METHODS:
                _augmented(reader, start, value, mark)
            return
        reader.sites.drop(mark)
    is_alias = tokens[cursor.at] == ":" and _annotated(reader, start)
    _assignment(reader, start, is_alias)


def _assignment(reader: Reader, start: int, is_alias: bool) -> None:
    """Read the value, and then the targets before it."""
    cursor = reader.cursor
    starts = [start]
    value = UNKNOWN
    while cursor.take("="):
        right, mark = cursor.at, reader.sites.mark()
        value = hints.type_expression(reader) if is_alias else expressions.values(reader)
        if cursor.tokens[cursor.at] == "=":
            reader.sites.drop(mark)
            starts.append(right)
        elif not reader.namespace.is_function and not is_alias:
            value = _special_value(reader, cursor.tokens[start], right, value)
    end = cursor.at
    span = Span(cursor.lines[start], cursor.lines[end])
    if value in reader.outcomes:
        value = reader.operation(operations.UNION, (value,))  # What it says of types would outlive its names.
    for target in starts:
        cursor.at = target
        targets.assign_all(reader, value, span)
    cursor.at = end


def _augmented(reader: Reader, start: int, left: int, mark: int) -> None:
    cursor = reader.cursor
    at, method = cursor.at, grammar.AUGMENTED_METHODS[cursor.token()]
    targets.update(reader, start, left, mark)
    cursor.at += 1
    value = operators.operated(reader, left, method, expressions.values(reader), at)
    name = cursor.tokens[start]
    if at == start + 1 and "." not in name:
        reader.scope.bind(name, value)


def _annotated(reader: Reader, start: int) -> bool:
    """Read a declaration's annotation, and say whether it makes an alias."""
    cursor, frame = reader.cursor, reader.frame
    is_name = cursor.at == start + 1
    cursor.at += 1
    word = cursor.token().rpartition(".")[2]
    if word in NO_TYPES and cursor.following() in ENDINGS:
        cursor.at += 1
        return word == "TypeAlias"
    declared = hints.annotation(reader)
    head, _, name = cursor.tokens[start].rpartition(".")
    if not is_name or not name.isidentifier():
        return False
    span = Span(cursor.lines[start], cursor.lines[cursor.find(cursor.at, (";",))])
    if head:
        if head == frame.receiver and frame.owner is not None:
            names.variable(reader, frame.owner, name, span).declared = declared
    elif reader.namespace.is_function:
        frame.declared[name] = declared
    else:
        names.variable(reader, reader.namespace, name, span).declared = declared
    return False


def _special_value(reader: Reader, name: str, right: int, value: int) -> int:
    """The value of a module's or class's variable, where its quoted parts are types or names."""
    if name == "__all__" and reader.namespace is reader.module:
        imports.exports(reader, right)
        return value
    return type_variables.defined_type(reader, name, right, value)
