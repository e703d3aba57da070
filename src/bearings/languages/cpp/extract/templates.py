"""Reads a template's header, and then the declaration that it belongs to."""

from __future__ import annotations

from typing import Final

from bearings.facts.entries import Parameter
from bearings.facts.expressions import Expr, Name, Op
from bearings.facts.operations import type_parameter
from bearings.languages.cpp import operations
from bearings.languages.cpp.extract import conditions, declarations, names, types
from bearings.languages.cpp.extract.reader import Reader, Template
from bearings.languages.cpp.operations import unary
from bearings.languages.cpp.syntax.words import is_name

MAX_HEADER_GAP: Final = 4  # Lines. Further from its template header, a declaration follows another `#if` branch's.


def template(reader: Reader, i: int) -> int:
    tokens, cursor = reader.tokens, reader.cursor
    if tokens[i + 1] != "<":
        return declarations.statement_end(reader, i)  # An explicit instantiation.
    end = cursor.template_end(i + 1)
    if not end:
        return i
    outer_types, outer_template = reader.types, reader.template
    reader.types = outer_types.copy()
    bounds: list[Expr] = []
    reader.template = Template(_parameters(reader, i + 2, end - 1, bounds), "".join(tokens[i + 1 : end]), bounds)
    if tokens[end] == "requires":
        start, end = end + 1, _requirement_end(reader, end + 1)
        bounds.append(unary(operations.REQUIRE, conditions.condition(reader, start, end)))
    if end < cursor.count and cursor.line(end) - cursor.line(end - 1) > MAX_HEADER_GAP:
        reader.start = end
    reader.depth.enter()
    after = declarations.declaration(reader, end)
    while end < after < cursor.count and tokens[after - 1] == ")" and tokens[after] != ";":
        end = after  # A macro stood between the header and its declaration.
        after = declarations.declaration(reader, end)
    reader.depth.leave()
    reader.types, reader.template = outer_types, outer_template
    return after


def _parameters(reader: Reader, i: int, end: int, bounds: list[Expr]) -> tuple[Parameter, ...]:
    tokens = reader.tokens
    parameters: list[Parameter] = []
    while i < end:
        stop = reader.cursor.next_comma(i, end)
        equals = i
        while equals < stop and tokens[equals] != "=":
            equals += 1
        name = tokens[equals - 1] if equals > i + 1 and is_name(tokens[equals - 1]) else ""
        if tokens[i] not in ("class", "template") and (tokens[i] != "typename" or equals > i + 3):
            bounds.append(_bound(reader, i, name))
        default = names.template_argument(reader, equals + 1, stop) if equals < stop else None
        parameters.append(Parameter(default, equals < stop, tokens[equals - 2] == "...", name))
        if name:
            reader.types[name] = type_parameter(name)
        i = stop + 1
    return tuple(parameters)


def _bound(reader: Reader, i: int, name: str) -> Expr:
    """What stands before a parameter's name: the type of a value, a concept, or a macro for an `enable_if`."""
    if reader.tokens[i + 1] == "(" and reader.is_macro(reader.tokens[i]):
        reader.macro_call(i)
        condition = conditions.condition(reader, i + 2, reader.closers[i + 1])
        return unary(operations.REQUIRE, condition if "ENABLE_IF" in reader.tokens[i] else None)
    base = types.specifiers(reader, i).base
    if type(base) is Name and name:
        return unary(operations.REQUIRE, Op(operations.TEMPLATE, (base, type_parameter(name))))
    return base


def _requirement_end(reader: Reader, i: int) -> int:
    tokens, cursor = reader.tokens, reader.cursor
    while True:
        if tokens[i] == "!":
            i += 1
        if tokens[i] == "requires":
            i = cursor.skip_word(i)
        i = cursor.skip(i) if tokens[i] in ("(", "{") else cursor.name_end(i)
        if tokens[i] not in ("&&", "||", "and", "or"):
            return i
        i += 1
