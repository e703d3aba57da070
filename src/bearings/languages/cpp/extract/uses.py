"""Makes the sites of names that are read, written or used as types. The linker puts right what only it can tell."""

from __future__ import annotations

from typing import Final

from bearings.facts.expressions import Expr, Member, Name, Op
from bearings.facts.kinds import MAY_CALL, READS, REFERENCES, USES_TYPE, WRITES
from bearings.languages.cpp import operations
from bearings.languages.cpp.extract import expressions
from bearings.languages.cpp.extract.reader import UNKNOWN, Reader
from bearings.languages.cpp.syntax.words import ROLES, words

ASSIGNMENTS: Final = words("= += -= *= /= %= ^= &= |= <<= ++ --")
BEFORE_VALUE: Final = words("( , = { & return ? : )")
AFTER_VALUE: Final = words(", ) ; } :")


def value(reader: Reader, start: int, end: int, named: int) -> None:
    """A name that is not called. One that stands alone may be a function, unless it is spelt like data."""
    tokens = reader.tokens
    if tokens[end] in AFTER_VALUE:
        before, name = tokens[start - 1], tokens[end - 1]
        if tokens[end] == ":" and before in (";", "{", "}"):
            return  # A label.
        is_data = name.endswith("_") or name.isupper() or (name.startswith("k") and name[1:2].isupper())
        reader.site(REFERENCES if before in BEFORE_VALUE and not is_data else READS, end - 1, named)
    else:
        reader.site(_access(reader, end), end - 1 if tokens[end - 1] != ">" else start, named)


def member(reader: Reader, at: int, end: int, named: Expr) -> Expr:
    """A member that is not called."""
    if type(named) is not Member or named.base is None or named.base == UNKNOWN:
        return named
    return reader.site(_access(reader, end), at, named)


def _access(reader: Reader, i: int) -> int:
    """Assigning to an element counts as a write too."""
    tokens = reader.tokens
    while tokens[i] == "[":
        i = reader.closers[i] + 1
    return WRITES if tokens[i] in ASSIGNMENTS or (tokens[i] == ">" and tokens[i + 1] == ">=") else READS


def type_name(reader: Reader, at: int, text: str) -> None:
    """A name that should be a type's. It may be qualified."""
    index = reader.type_names.get(text)
    if index is None:
        index = reader.type_names[text] = reader.shared.share(Op(operations.TYPE_NAME, (reader.scope, text)))
    reader.site(USES_TYPE, at, index)


def type_(reader: Reader, at: int, named: Expr) -> None:
    """Any part of a type's name."""
    if type(named) is Name:
        if named.scope == reader.scope and not named.text.startswith(("std::", "::std::")):
            type_name(reader, at, named.text)
    elif type(named) is Member:
        reader.site(USES_TYPE, at, operations.typed(named, ""))
    elif operations.code_of(named) == operations.CLASS:
        reader.site(USES_TYPE, at, named)


def qualifiers(reader: Reader, start: int, end: int) -> None:
    """The classes before the last part of a name that is declared."""
    path = ""
    for part in reader.cursor.name_parts(start, end)[:-1]:
        path += part.name
        if part.name:
            type_name(reader, part.at, path)
        path += "::"


def trailing_macros(reader: Reader, i: int, end: int) -> None:
    """The macros after a declarator, such as `GUARDED_BY(mutex_)`."""
    tokens = reader.tokens
    while i < end and tokens[i] not in ("=", "{", "->"):
        if tokens[i] not in ROLES and reader.is_macro(tokens[i]):
            reader.site(READS, i, reader.name(tokens[i]))
            if tokens[i + 1] == "(":
                expressions.arguments(reader, i + 1)
        i = reader.cursor.skip(i)


def stored(reader: Reader, at: int, slot: Expr, given: Expr) -> None:
    """A function that is put in a field or a variable may be run by each call through that."""
    if type(given) is Op and given.code == operations.ADDRESS:
        given = given.operands[0]
    if isinstance(given, int) and slot is not None and reader.sites.is_last(given, REFERENCES):
        stored_function(reader, at, slot, given)


def stored_function(reader: Reader, at: int, slot: Expr, named: int) -> None:
    reader.site(MAY_CALL, at, Op(operations.STORED, (slot, named)))


def destroyed(reader: Reader, at: int, object_: Expr) -> None:
    """An object whose life ends here, or with the block of this line."""
    if not reader.is_c:
        reader.site(REFERENCES, at, operations.unary(operations.DESTROY, object_))
