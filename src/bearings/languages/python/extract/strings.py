"""Reads strings, and the code that stands in them."""

from __future__ import annotations

import re
from typing import Final

from bearings.languages.python import operations
from bearings.languages.python.extract import (
    expressions,
    hints,
)
from bearings.languages.python.extract.reader import Reader
from bearings.languages.python.extract.records import (
    BYTES,
    STR,
    UNKNOWN,
)
from bearings.languages.python.syntax.cursor import BrokenError, Cursor
from bearings.languages.python.syntax.tokens import FIELD, QUOTES, is_string, tokenize

_FIELDS: Final = re.compile(r"\{\{|" + FIELD)
_DOTTED: Final = re.compile(r"""["']((?!\d)\w+(?:[.:]\w+)+)["']""")
MAX_DOTTED: Final = 150  # Characters.


def literal(reader: Reader, at: int) -> int:
    """Strings side by side."""
    cursor = reader.cursor
    value = STR
    token = cursor.tokens[at]
    if len(token) < MAX_DOTTED and ("." in token or ":" in token) and " " not in token:
        _dotted(reader, token, at)
    while token[-1] in QUOTES:
        if token[0] not in QUOTES:
            prefix = (token[0] if token[1] in QUOTES else token[:2]).lower()
            if "b" in prefix:
                value = BYTES
            elif "f" in prefix or "t" in prefix:
                _fields(reader, token, cursor.lines[at])
        at += 1
        token = cursor.tokens[at]
    cursor.at = at
    return value


def quoted_type(reader: Reader, text: str, line: int) -> int:
    """A string in an annotation. It may be a remark, in which nothing is called."""
    mark = reader.sites.mark()
    value = _read_inside(reader, text, line, True)
    if value == UNKNOWN:
        reader.sites.drop(mark)
    return value


def _dotted(reader: Reader, token: str, at: int) -> None:
    found = _DOTTED.fullmatch(token)
    if found is not None and not is_string(reader.cursor.tokens[at + 1]):
        reader.refer(reader.operation(operations.DOTTED, (found.group(1),)), at)


def _fields(reader: Reader, text: str, line: int) -> None:
    reader.depth.enter()
    passed = 0
    for field in _FIELDS.finditer(text):
        code: str = field.group()[1:-1]
        if not _is_local(reader, code):
            line += text.count("\n", passed, field.start())
            passed = field.start()
            _read_inside(reader, code, line, False)
            _, colon, format_ = code.rpartition(":")
            if colon and "{" in format_:
                _fields(reader, format_, line)
    reader.depth.leave()


def _is_local(reader: Reader, code: str) -> bool:
    """Most fields are, and need not be read."""
    value = reader.scope.names.get(code)
    if value is None or "." in code or value in reader.referable:
        return False
    return reader.namespace.is_function and code not in reader.frame.globals


def _read_inside(reader: Reader, code: str, line: int, is_type: bool) -> int:
    """What does not parse in a string is no error of the file."""
    outer, level = reader.cursor, reader.depth.level
    reader.cursor = Cursor(tokenize(f"({code}\n)", line))
    reader.cursor.at = 1
    try:
        reader.depth.enter()
        return hints.type_expression(reader) if is_type else expressions.expression(reader)
    except BrokenError:
        return UNKNOWN
    finally:
        reader.cursor, reader.depth.level = outer, level
