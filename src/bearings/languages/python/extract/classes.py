"""Reads classes."""

from __future__ import annotations

import re
from typing import Final

from bearings.facts import kinds
from bearings.facts.depth import TooDeepError
from bearings.facts.entries import Entry
from bearings.facts.expressions import Expr
from bearings.facts.operations import INSTANCE
from bearings.languages.python import keys, operations
from bearings.languages.python.extract import (
    definitions,
    expressions,
    flow,
    hints,
    names,
    type_variables,
)
from bearings.languages.python.extract.reader import Reader, column
from bearings.languages.python.extract.records import (
    NO_BINDINGS,
    UNBOUND,
    UNKNOWN,
    Bindings,
    Namespace,
)
from bearings.languages.python.syntax.cursor import BrokenError

_ENUM_BASE: Final = re.compile(r"(?:Enum|Flag|Choices) ")


def class_(reader: Reader, indent: int, decorators: list[int]) -> None:
    """The cursor is at `class`."""
    cursor, outer = reader.cursor, reader.namespace
    keyword = cursor.at
    cursor.at += 1
    name = cursor.identifier()
    colon = cursor.find(cursor.at, (":",))
    header = cursor.tokens[cursor.at : colon]
    written = " ".join(header)
    kind = "enum" if _ENUM_BASE.search(written) and "[" not in header else "class"
    key = definitions.identity(outer, name, reader.flags != 0)
    namespace = _namespace(reader, kind, key, name)
    namespace.is_test = "TestCase " in written and not name.endswith("TestCase")
    flags = reader.flags | kinds.TEST if namespace.is_test else reader.flags
    entry = Entry(kind, definitions.symbol(reader, key, kind, keyword, colon, decorators, flags))
    entry.members = namespace.members

    source, mark, level = reader.source, reader.scope.enter(), reader.depth.level
    reader.source = entry.id
    parameters: Bindings = {}
    try:
        definitions.decorate(reader, decorators)
        cursor.at = keyword + 2
        parameters = type_variables.type_parameters(reader)
        if cursor.take("("):
            entry.bases = _bases(reader, namespace)
        cursor.expect(":")
    except (BrokenError, TooDeepError):
        reader.depth.level = level
        reader.mark_broken(keyword, colon)
    entry.generics = tuple(parameters) if parameters else tuple(type_variables.generics_of(reader, header))
    namespace.has_bases, namespace.is_generic = bool(entry.bases), bool(entry.generics)
    reader.scope.leave(mark)
    _body(reader, namespace, parameters, colon, indent)
    entry.names = tuple([field for field, variable in namespace.variables.items() if variable.declared != UNBOUND])
    reader.source = source
    names.define(reader, name, entry, keyword, key)
    cursor.at = cursor.ends[keyword]


def _namespace(reader: Reader, kind: str, key: str, name: str) -> Namespace:
    outer = reader.namespace
    namespace = Namespace(kind, key + ".", f"{outer.qualifier}{name}.")
    published = key if outer.is_function else outer.members + name
    namespace.type = reader.operation(operations.CLASS, (published, namespace.members))
    namespace.instance = reader.operation(INSTANCE, (namespace.type,))
    reader.inliner.add_class(reader.shared.items[namespace.type], namespace.instance)
    reader.namespaces.append(namespace)
    return namespace


def _body(reader: Reader, namespace: Namespace, parameters: Bindings, colon: int, indent: int) -> None:
    outer, scope, closure = reader.namespace, reader.scope, reader.closure
    if outer.is_function:
        reader.closure = flow.closure(reader)
    if parameters:
        reader.closure = (reader.closure or NO_BINDINGS) | parameters
    reader.namespace, reader.scope = namespace, flow.new_scope(reader.closure or NO_BINDINGS)
    definitions.body(reader, colon, indent)
    reader.namespace, reader.scope, reader.closure = outer, scope, closure


def _bases(reader: Reader, namespace: Namespace) -> tuple[Expr, ...]:
    cursor = reader.cursor
    bases: list[Expr] = []
    more = not cursor.take(")")
    while more:
        token = cursor.token()
        if token == "**" or cursor.following() == "=":
            cursor.at += 1 if token == "**" else 2
            value = expressions.expression(reader)
            if token == "metaclass":
                namespace.entries[keys.METACLASS] = [Entry("alias", 0, reader.inliner.inline(value))]
        else:
            bases.append(reader.inliner.inline(_base(reader)))
        more = cursor.more(")")
    return tuple(bases)


def _base(reader: Reader) -> int:
    at, mark = reader.cursor.at, reader.sites.mark()
    value = expressions.expression(reader) if reader.cursor.following() == "(" else hints.type_expression(reader)
    if value != UNKNOWN and not reader.sites.change_last(mark, value, kinds.REFERENCES, kinds.INHERITS):
        reader.sites.base(reader.source, reader.cursor.lines[at], column(at, 0), value)
    return value
