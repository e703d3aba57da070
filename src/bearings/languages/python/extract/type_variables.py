"""Reads type parameters, and the variables that stand for types."""

from __future__ import annotations

import re
from typing import Final

from bearings.facts.expressions import Op
from bearings.facts.operations import TYPE_PARAMETER
from bearings.languages.python import operations
from bearings.languages.python.extract import (
    assignments,
    hints,
    names,
    targets,
)
from bearings.languages.python.extract.reader import Reader
from bearings.languages.python.extract.records import (
    UNKNOWN,
    Bindings,
    Span,
)
from bearings.languages.python.syntax.cursor import KEYWORDS

_LIKE_GENERIC: Final = re.compile(r"(?:\w+\.)*(?:_?[A-Z]\w*[a-z]\w*|list|dict|set|frozenset|tuple|type)")
_LIKE_TYPE_VARIABLE: Final = re.compile(r"_?[A-Z]{1,2}(?:_\w+)?|\w+[a-z]T(?:_co|_contra)?")


def type_parameters(reader: Reader) -> Bindings:
    """Bind the parameters of `def name[T: Bound]` or `class Name[T]`."""
    cursor = reader.cursor
    bindings: Bindings = {}
    more = cursor.take("[")
    while more:
        if cursor.token() in ("*", "**"):
            cursor.at += 1
        name = cursor.identifier()
        bound = hints.type_expression(reader) if cursor.take(":") else UNKNOWN
        bindings[name] = reader.operation(TYPE_PARAMETER, (name, bound))
        reader.scope.bind(name, bindings[name])
        if cursor.take("="):
            hints.type_expression(reader)
        more = cursor.more("]")
    return bindings


def type_statement(reader: Reader) -> None:
    """`type` is only a keyword before a name."""
    cursor = reader.cursor
    start, name = cursor.at, cursor.following()
    if cursor.tokens[start + 2] not in ("=", "[") or not name.isidentifier() or name in KEYWORDS:
        assignments.simple_statement(reader)
        return
    cursor.at = cursor.find(start, ("=",))
    cursor.expect("=")
    value = hints.type_expression(reader)
    targets.assign_name(reader, start + 1, value, Span(cursor.lines[start], cursor.lines[cursor.at]))


def defined_type(reader: Reader, name: str, right: int, value: int) -> int:
    """Given the value that starts at `right`: the type variable or generic alias that it may define."""
    first, second = reader.cursor.tokens[right], reader.cursor.tokens[right + 1]
    if second == "(" and first.rpartition(".")[2] == "TypeVar":
        return reader.operation(TYPE_PARAMETER, (name, _bound(reader, right + 2)))
    if second == "[" and _LIKE_GENERIC.fullmatch(first):
        mark = reader.sites.mark()
        generic = names.use_as_type(reader, first, right)
        reader.sites.drop(mark)
        return reader.operation(operations.GENERIC, (generic, hints.reread_type(reader, right), value))
    return value


def _bound(reader: Reader, at: int) -> int:
    """Of a `TypeVar`, from its arguments."""
    cursor = reader.cursor
    tokens = cursor.tokens
    options: list[int] = []
    while cursor.is_ahead(at, ","):
        at = cursor.find(at, (",",)) + 1
        if tokens[at] == "bound" and tokens[at + 1] == "=":
            at += 2
        if tokens[at] != ")" and tokens[at + 1] != "=":
            options.append(hints.reread_type(reader, at))
    return reader.either(options)


def generics_of(reader: Reader, header: list[str]) -> list[str]:
    """A class's type parameters. Whether an imported name is one can only be told from how it looks."""
    if "[" not in header:
        return []
    for at in range(len(header) - 1):
        if header[at + 1] == "[" and header[at].rpartition(".")[2] in ("Generic", "Protocol"):
            return [word for word in header[at + 2 : header.index("]", at)] if word.isidentifier()]
    return [word for word in dict.fromkeys(header[header.index("[") :]) if _is_type_variable(reader, word)]


def _is_type_variable(reader: Reader, name: str) -> bool:
    variable = reader.module.variables.get(name)
    if variable is not None:
        values = [reader.shared.items[value] for value in variable.values]
        return any(type(value) is Op and value.code == TYPE_PARAMETER for value in values)
    is_imported = any(entry.kind == "alias" for entry in reader.module.entries.get(name, []))
    return is_imported and _LIKE_TYPE_VARIABLE.fullmatch(name) is not None
