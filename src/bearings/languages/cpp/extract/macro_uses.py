"""Reads a macro that stands where a declaration would: `TEST(Suite, Name) {`, `DECLARE(x);`, `LIST(int) items;`."""

from __future__ import annotations

import re
from typing import Final

from bearings.facts import kinds
from bearings.facts.entries import Entry, Parameter
from bearings.languages.cpp import keys, operations
from bearings.languages.cpp.extract import (
    declarations,
    expansions,
    expressions,
    functions,
    statements,
    symbols,
    tails,
    types,
    uses,
)
from bearings.languages.cpp.extract.reader import Context, Reader
from bearings.languages.cpp.syntax.words import DECLARATION_WORDS, IS_STATIC, POINTERS, ROLES, is_name

TEST_MACRO: Final = re.compile(r"(?:(?<!LA)TEST|SCENARIO)(?:_|$)")
QUOTED: Final = re.compile(r'"((?:[^"\\]|\\.)*)"')
NAMES_FUNCTION: Final = re.compile(r"(?:MATCHER|ACTION)(?:_P\d*|_TEMPLATE)?$")
"""GoogleMock's macros, whose first argument can be called."""


def declaration(reader: Reader, i: int, specifiers: types.Specifiers) -> int:
    """`NAME(...)` with no type before it. Gives 0 if it is a function all the same."""
    tokens = reader.tokens
    after = reader.closers[i + 1] + 1
    if not specifiers.spelling and not TEST_MACRO.search(tokens[i]):
        end = expansions.expanded(reader, i, bool(specifiers.flags & IS_STATIC))
        if end:
            return end
    if not reader.is_macro(tokens[i]) and _is_function(reader, i, after, bool(specifiers.spelling)):
        return 0
    opener = after + 1 if tokens[after] == "const" else after
    if tokens[opener] == "{":
        return _with_body(reader, i, opener)
    if tokens[after] == "(" and (end := _wrapped_head(reader, i + 1, specifiers.flags)):
        return end
    if tokens[after] in POINTERS or (is_name(tokens[after]) and tokens[after + 1] in (";", "=", ",", "[")):
        return _as_type(reader, i, after, specifiers.flags)
    if tokens[after] in ("=", "->", ".", "[", "(", "<<") and tokens[after + 1] != "[":
        end = declarations.statement_end(reader, after)
        statements.statements(reader, i, end)
        return end
    return call(reader, i)


def call(reader: Reader, i: int) -> int:
    """A macro with arguments that declares nothing which can be told, or a `static_assert`."""
    name = reader.tokens[i]
    if name in DECLARATION_WORDS:
        expressions.arguments(reader, i + 1)
    elif name not in reader.decorations:
        reader.macro_call(i)
        expressions.arguments(reader, i + 1)
    return reader.closers[i + 1] + 1


def _is_function(reader: Reader, i: int, after: int, has_type: bool) -> bool:
    tokens = reader.tokens
    if tokens[after] == "{" and tokens[i].islower() and not reader.owner.members:
        return True
    follows_macro = tokens[reader.start - 1] == ")"
    if has_type or (follows_macro and (not reader.cursor.starts_line(i) or tokens[after] != ";")):
        return True
    return tokens[after] == ":" or tails.old_style_body(reader, after) != 0


def _as_type(reader: Reader, i: int, after: int, flags: int) -> int:
    call(reader, i)
    specifiers = types.Specifiers(after, None, reader.tokens[i], "", flags, reader.sites.mark())
    declarator = types.declarator(reader, after)
    if declarator.name_end == declarator.name:
        return after
    if declarator.parameters:
        return functions.function(reader, specifiers, declarator, tails.tail_at(reader, declarator.end))
    return declarations.typedef_or_variable(reader, specifiers, declarator)


def _wrapped_head(reader: Reader, opener: int, flags: int) -> int:
    """`MACRO(Type, name)(parameters) {`. Gives 0 for anything else."""
    close = reader.closers[opener]
    tail = tails.tail_at(reader, reader.closers[close + 1] + 1)
    name = reader.cursor.next_comma(opener + 1, close) + 1
    if not tail.body or name >= close or reader.cursor.name_end(name) != close:
        return 0
    specifiers = types.specifiers(reader, opener + 1)
    specifiers.flags |= flags
    shape = types.declarator(reader, specifiers.end).shape
    return functions.function(reader, specifiers, types.Declarator(tail.end, shape, name, close, close + 1), tail)


def _with_body(reader: Reader, i: int, opener: int) -> int:
    """`MACRO(arguments) {`: a test, or a function that is known by the first argument."""
    tokens, cursor = reader.tokens, reader.cursor
    close, last = reader.closers[i + 1], reader.closers[opener]
    macro = tokens[i]
    is_test = TEST_MACRO.search(macro) is not None
    is_boost = macro.startswith("BOOST_")  # Its tests name their fixture last.
    first = i + 3 if tokens[i + 2] == "::" else i + 2
    comma = cursor.next_comma(first, close)
    name = tokens[first] if is_name(tokens[first]) else macro
    suite, outer = "", Context(reader)
    if is_test and '"' in tokens[first:close]:
        quoted = QUOTED.search(reader.text.written(cursor.line(i) - 1, cursor.line(close) - 1))
        name = quoted[1] if quoted else name
    elif is_test and not is_boost and name != macro and comma < close and tokens[comma + 1] not in ROLES:
        suite, name = f"{name}.", tokens[comma + 1]
    if comma < close and is_name(tokens[first]):
        fixture = "testing::Test" if macro == "TEST" else tokens[comma + 1 if is_boost else first]
        reader.enter(f"{reader.scope}\n{keys.IN_FIXTURE}{fixture}")  # If that is a class, the body is its method.
    qualifier = reader.owner.qualifier
    identity = f"{reader.path} {qualifier}{name} {' '.join(tokens[i:close])}"
    kind = "test" if is_test else "function"
    reader.begin_body(symbols.define(reader, kind, name, opener, last, 0, identity, qualifier + suite))
    reader.site(kinds.READS, i, reader.name(macro))
    if comma < close and is_name(tokens[first]) and macro != "TEST":
        uses.type_name(reader, first, tokens[comma + 1 if is_boost else first])
    if NAMES_FUNCTION.match(macro):
        symbols.publish(reader, name, Entry("function", reader.source, None, (Parameter(None, False, True),)))
    if not is_test:
        symbols.attach_body(reader, opener, last)
        _bind_parameters(reader, comma, close)
    functions.body(reader, f"{qualifier}{suite}{name}", opener, last)
    reader.restore(outer)
    return last + 1


def _bind_parameters(reader: Reader, i: int, close: int) -> None:
    """Arguments may declare parameters, as `int fd` or as `int, fd`."""
    tokens = reader.tokens
    while i < close:
        specifiers = types.specifiers(reader, i + 1)
        declarator = types.declarator(reader, specifiers.end)
        name = declarator.name if declarator.name_end > declarator.name else 0
        i = reader.cursor.next_comma(declarator.end, close)
        if not name and i < close and is_name(tokens[i + 1]) and tokens[i + 2] in (",", ")"):
            name, i = i + 1, i + 2
        if name:
            reader.bind(tokens[name], operations.typed(specifiers.base, specifiers.shape + declarator.shape))
