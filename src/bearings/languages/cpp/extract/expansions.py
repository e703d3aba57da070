"""Reads what a macro declares, by expanding it where a declaration would stand."""

from __future__ import annotations

import re
from typing import Final

from bearings.languages.cpp.extract import declarations, expressions
from bearings.languages.cpp.extract.reader import Reader
from bearings.languages.cpp.syntax.generators import generated, mocked
from bearings.languages.cpp.syntax.tokens import Tokens

MOCK: Final = re.compile(r"MOCK_(?:CONST_)?METHOD\d*(?:_T)?$")


def expanded(reader: Reader, i: int, is_static: bool) -> int:
    """Gives the index after the macro and what completes it, or 0 if the macro is not known to declare anything."""
    tokens, cursor = reader.tokens, reader.cursor
    name, close = tokens[i], reader.closers[i + 1]
    generator = reader.generators.get(name)
    if reader.is_expanding or (generator is None and not MOCK.match(name)):
        return 0
    if generator is not None and "##" in generator and tokens[close + 1] == "{":
        return 0  # Such a function is known by the name that was typed.
    arguments = _arguments(reader, i + 1)
    head = mocked(name, arguments) if generator is None else generated(generator, arguments)
    if not head:
        return 0
    end = close + 1 if head[-1] == ";" else _completion_end(reader, close + 1)
    line = cursor.line(i)
    rows = _rows(reader, line, close + 1, end)
    rows[0][:0] = ["static", *head] if is_static else head
    rows[-1].append(";")
    expansion = Tokens(rows, line - 1)
    if not expansion.balanced:
        return 0
    reader.macro_call(i)
    if cursor.line(close) > line and generator is not None:
        expressions.arguments(reader, i + 1)  # In the expansion they are all on the first line.
    _read(reader, expansion)
    return end


def _arguments(reader: Reader, opener: int) -> list[list[str]]:
    tokens, close = reader.tokens, reader.closers[opener]
    arguments: list[list[str]] = []
    start = i = opener + 1
    while i <= close:
        if i == close or tokens[i] == ",":
            arguments.append(tokens[start:i])
            start = i + 1
        i = reader.cursor.skip(i)
    return arguments


def _completion_end(reader: Reader, i: int) -> int:
    """Past the body, the initialiser or the names that follow a macro."""
    token = reader.tokens[i]
    if token == "{":
        return reader.cursor.skip(i)
    goes_on = token == "=" or not reader.cursor.starts_line(i)
    return declarations.statement_end(reader, i) if goes_on else i


def _rows(reader: Reader, first_line: int, start: int, end: int) -> list[list[str]]:
    """Some tokens, each on the row that it has from `first_line` on."""
    rows: list[list[str]] = [[]]
    for at in range(start, end):
        while len(rows) <= reader.cursor.line(at) - first_line:
            rows.append([])
        rows[-1].append(reader.tokens[at])
    return rows


def _read(reader: Reader, expansion: Tokens) -> None:
    """What cannot be read in an expansion is no fault of this file's."""
    cursor, constants_read, unparsed = reader.cursor, reader.constants_read, len(reader.facts.unparsed)
    reader.load(expansion)
    reader.is_expanding = True
    try:
        declarations.declarations(reader, 0, expansion.count)
    finally:
        reader.is_expanding = False
        reader.cursor, reader.tokens, reader.closers = cursor, cursor.tokens, cursor.closers
        reader.constants_read = constants_read
    del reader.facts.unparsed[unparsed:]
