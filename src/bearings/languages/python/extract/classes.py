"""Reads classes."""

from __future__ import annotations

import re
from typing import Final

from bearings.facts import kinds
from bearings.facts.depth import TooDeepError
from bearings.facts.entries import Entry
from bearings.facts.expressions import Expr
from bearings.facts.operations import INSTANCE, led_by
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
from bearings.languages.python.syntax.cursor import BrokenError, Cursor

_ENUM_BASE: Final = re.compile(r"(?:Enum|Flag|Choices) ")
INIT_MAKERS: Final = frozenset({"dataclass", "define", "frozen", "mutable", "attrs", "s"})
PROTOCOL_BASES: Final = frozenset({"Protocol", "typing.Protocol", "typing_extensions.Protocol", "t.Protocol"})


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
    entry.flags = keys.MAKES_INIT if _makes_init(cursor, decorators) else 0
    if _is_protocol(header):
        _publish_protocol(reader, namespace, entry)
    else:
        _ask_for_protocols(reader, namespace, keyword + 1)
    reader.source = source
    names.define(reader, name, entry, keyword, key)
    cursor.at = cursor.ends[keyword]


def _makes_init(cursor: Cursor, decorators: list[int]) -> bool:
    for decorator in decorators:
        if cursor.tokens[decorator + 1].rpartition(".")[2] in INIT_MAKERS:
            return "init" not in cursor.tokens[decorator : cursor.line_end(decorator)]
    return False


def _is_protocol(header: list[str]) -> bool:
    return any(header[at - 1] in ("(", ",") and header[at] in PROTOCOL_BASES for at in range(1, len(header)))


def _methods(namespace: Namespace) -> list[str]:
    return [name for name, entries in namespace.entries.items() if entries[-1].kind in ("method", "property")]


def _publish_protocol(reader: Reader, namespace: Namespace, protocol: Entry) -> None:
    """Its names are all the members that it wants."""
    methods = [name for name in _methods(namespace) if "." not in name]
    protocol.names += tuple(methods)
    entry = Entry("protocol", 0, reader.inliner.inline(namespace.type))
    for name in methods:
        reader.facts.publish(keys.PROTOCOL + name, entry)


def _ask_for_protocols(reader: Reader, namespace: Namespace, at: int) -> None:
    methods = _methods(namespace)
    if methods:
        reader.refer(reader.shared.add(led_by(operations.FITS, namespace.type, tuple(methods))), at)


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
    at = reader.cursor.at
    value = expressions.expression(reader) if reader.cursor.following() == "(" else hints.type_expression(reader)
    if value != UNKNOWN:
        named = reader.operation(operations.AS_TYPE, (value,))
        if reader.sites.drop_last(named, kinds.REFERENCES):  # It needs no second edge, unless it is an alias.
            reader.sites.type_use(reader.source, reader.cursor.lines[at], column(at, 0), named)
        reader.sites.base(reader.source, reader.cursor.lines[at], column(at, 0), value)
    return value
