"""Reads calls, and the attributes of what is not a name."""

from __future__ import annotations

from typing import Final

from bearings.languages.python import operations
from bearings.languages.python.extract import (
    conditions,
    displays,
    expressions,
    hints,
    names,
)
from bearings.languages.python.extract.reader import Reader
from bearings.languages.python.extract.records import (
    BOOL,
    BYTES,
    DICT,
    FLOAT,
    INT,
    LAST_CONSTANT,
    LIST,
    NONE,
    SET,
    STR,
    UNBOUND,
    UNKNOWN,
)
from bearings.languages.python.syntax.cursor import BrokenError
from bearings.languages.python.syntax.grammar import RESERVED

FIXED_RESULTS: Final[dict[str, int]] = (
    dict.fromkeys(["isinstance", "issubclass", "hasattr", "callable", "bool", "any", "all"], BOOL)
    | dict.fromkeys(["len", "int", "id", "hash", "ord"], INT)
    | dict.fromkeys(["str", "repr", "chr", "format"], STR)
    | {"bytes": BYTES, "float": FLOAT}
)
EMPTY_RESULTS: Final = {"list": LIST, "dict": DICT, "set": SET}


def named_call(reader: Reader, text: str, at: int) -> int:
    """A call of a plain or dotted name. The cursor is at the bracket."""
    head, _, name = text.rpartition(".")
    callee = reader.scope.names.get(text, UNBOUND)
    if callee == UNBOUND:
        if head:
            base = names.receiver(reader, head, at)
            callee = reader.member(base, name)
            if NONE < base <= LAST_CONSTANT:
                return _constant_method(reader, head, base, name, callee)
        else:
            callee = names.global_value(reader, name)
    if name == "cast":
        return hints.cast(reader, callee, at)
    if text == "isinstance" or text == "issubclass":
        return conditions.type_test(reader, callee, at)
    owner = reader.frame.owner
    if text == "super" and owner is not None and reader.cursor.following() == ")":
        reader.cursor.at += 2
        return reader.operation(operations.SUPER, (owner.type,))
    return call(reader, callee, at)


def call(reader: Reader, callee: int, at: int) -> int:
    """The cursor is at the bracket, and `at` is where the callee is named."""
    values = arguments(reader)
    builtin = reader.builtins.get(callee)
    if builtin is None:
        return reader.call(callee, values, at)
    if builtin in FIXED_RESULTS:
        return FIXED_RESULTS[builtin]
    return EMPTY_RESULTS[builtin] if not values and builtin in EMPTY_RESULTS else reader.result(callee, values)


def arguments(reader: Reader) -> tuple[int, ...]:
    """The values of the positional ones."""
    cursor = reader.cursor
    tokens, opener = cursor.tokens, cursor.at
    cursor.at = opener + 1
    if cursor.take(")"):
        return ()
    if opener in cursor.loops:
        return (displays.comprehension(reader),)
    values: list[int] = []
    while True:
        if tokens[cursor.at] == "**":
            cursor.at += 1
            expressions.expression(reader)
        elif tokens[cursor.at + 1] == "=":
            cursor.at += 2
            expressions.expression(reader)
        else:
            values.append(expressions.expression(reader))
        if not cursor.more(")"):
            return tuple(values)


def attributes(reader: Reader, value: int) -> int:
    """`.a.b` or `.a.b()` after anything but a name."""
    cursor = reader.cursor
    if cursor.take("."):
        text = cursor.token()
        if text in RESERVED:
            raise BrokenError
    else:
        text = cursor.token()[1:]
    at = cursor.at
    cursor.at += 1
    parts = text.split(".")
    back = len(parts)
    method = parts.pop() if cursor.token() == "(" else ""
    if value != UNKNOWN:
        for name in parts:
            back -= 1
            value = reader.member(value, name)
            reader.refer(value, at, back)
    if not method:
        return value
    callee = reader.member(value, method)
    return reader.result(callee, arguments(reader)) if value == STR else call(reader, callee, at)


def _constant_method(reader: Reader, receiver: str, base: int, name: str, callee: int) -> int:
    """A list or set that began empty holds what is put into it."""
    values = arguments(reader)
    if base in (LIST, SET) and name in ("append", "add") and values and values[0] != UNKNOWN:
        reader.scope.bind(receiver, reader.holding("list", reader.either([values[0], UNKNOWN])))
    return reader.result(callee, values)
