"""Reads the declarations of a file, a namespace or a class, and hands each to the module for its kind."""

from __future__ import annotations

from typing import Final

from bearings.facts.depth import TooDeepError
from bearings.languages.cpp.extract import (
    classes,
    conditions,
    functions,
    macro_uses,
    namespaces,
    statements,
    tails,
    templates,
    types,
    variables,
)
from bearings.languages.cpp.extract.reader import Context, Reader
from bearings.languages.cpp.operations import typed
from bearings.languages.cpp.syntax import words
from bearings.languages.cpp.syntax.words import ACCESS, CLOSERS, DECLARATION_WORDS, POINTERS, ROLES, is_name

MODULE_WORDS: Final = words.words("export import module")


def in_braces(reader: Reader, opener: int) -> int:
    reader.depth.enter()
    declarations(reader, opener + 1, reader.closers[opener])
    reader.depth.leave()
    return reader.closers[opener] + 1


def declarations(reader: Reader, i: int, end: int) -> None:
    tokens = reader.tokens
    outer, outer_start, outer_lead = Context(reader), reader.start, reader.lead
    lead = -1  # The first of the macros that were just read.
    while i < end:
        token = tokens[i]
        if token == ";" or token == ",":
            i, lead = i + 1, -1
            continue
        if tokens[i + 1] == ":" and token not in ROLES and _is_label(reader, i + 1):
            i, lead = i + 2, -1  # `public:`, or `signals:`
            continue
        reader.start = i
        reader.lead = lead if lead >= 0 and _continues(reader, i) else i
        scope = reader.scope
        try:
            after = declaration(reader, i)
            lead = reader.lead if tokens[after - 1] == ")" else -1
            i = after if after > i else _recover(reader, i, end)
        except TooDeepError:
            reader.restore(outer)
            reader.enter(scope)
            i = _skip_faulty(reader, i, end)
    reader.start, reader.lead = outer_start, outer_lead
    reader.enter(outer.scope)


def _is_label(reader: Reader, colon: int) -> bool:
    """Otherwise a bit-field's width follows."""
    following = reader.tokens[colon + 1]
    return not following[0].isdigit() and following != "("


def _continues(reader: Reader, i: int) -> bool:
    """Whether a declaration directly follows a macro, such as `UCLASS()`, whose comment is then its own."""
    line = reader.cursor.line(i)
    return line - reader.cursor.line(i - 1) < 2 and line - 2 not in reader.text.comments


def _recover(reader: Reader, start: int, end: int) -> int:
    """Skip what is no declaration, keeping any calls in it."""
    after = _skip_faulty(reader, start, end)
    statements.statements(reader, start, after)
    return after


def _skip_faulty(reader: Reader, start: int, end: int) -> int:
    tokens, i = reader.tokens, start
    while i < end and tokens[i] != ";" and tokens[i] != "{" and (i == start or tokens[i] not in DECLARATION_WORDS):
        i = reader.cursor.skip(i)
    if i < end and tokens[i] == "{":
        i = reader.cursor.skip(i)
    reader.fault(start, i - 1)
    return i


def declaration(reader: Reader, i: int) -> int:
    """Any one declaration. Gives `i` if there is none."""
    tokens = reader.tokens
    token, following = tokens[i], tokens[i + 1]
    if token in DECLARATION_WORDS:
        if token == "template":
            return templates.template(reader, i)
        if token == "namespace":
            return namespaces.namespace(reader, i, False)
        if token == "using":
            return namespaces.using(reader, i)
        if token in ACCESS:
            return i + 3 if tokens[i + 2] == ":" else i + 1
        return macro_uses.call(reader, i) if following == "(" else i
    if token == "inline" and following == "namespace":
        return namespaces.namespace(reader, i + 1, True)
    if token == "extern" and following == '"' and tokens[i + 2] == "{":
        return in_braces(reader, i + 2)
    if token == "extern" and following == "template":
        return statement_end(reader, i)
    if token in MODULE_WORDS and not reader.is_c:
        if token == "export":
            return in_braces(reader, i + 1) if following == "{" else i + 1
        if following not in POINTERS and tokens[i - 1] in (";", "export") and not reader.owner.members:
            return statement_end(reader, i)
    if token == "concept" and tokens[i + 2] == "=":
        end = statement_end(reader, i)
        mark = reader.sites.mark()
        namespaces.alias(reader, following, conditions.condition(reader, i + 3, end), end, mark)
        return end
    return _simple(reader, i)


def statement_end(reader: Reader, start: int) -> int:
    tokens, i = reader.tokens, start
    while tokens[i] != ";" and tokens[i] not in CLOSERS:
        i = reader.cursor.skip(i)
        if follows_body(reader, i):
            reader.fault(start, i - 1)
            break
    return i


def follows_body(reader: Reader, i: int) -> bool:
    """Whether a new declaration starts after a brace. What was misread before it must not swallow it."""
    tokens = reader.tokens
    if tokens[i - 1] != "}":
        return False
    return tokens[i].isidentifier() and tokens[i] not in ("and", "or") and reader.cursor.starts_line(i)


def _simple(reader: Reader, start: int) -> int:
    """Specifiers and declarators, or a macro in their place."""
    tokens = reader.tokens
    specifiers = types.specifiers(reader, start, True)
    i = specifiers.end
    token = tokens[i]
    if token == ";" or token == "}":
        return i
    if token in DECLARATION_WORDS:
        is_field_of_c = tokens[i + 1] in (";", ",", "[") and i > start
        if not is_field_of_c:
            return i
    if tokens[i + 1] == "(" and is_name(token) and token != reader.owner.name and token != "operator":
        spelling = specifiers.spelling
        only_macros = not spelling or ((spelling + token).isupper() and reader.cursor.starts_line(i))
        if only_macros and (after := macro_uses.declaration(reader, i, specifiers)):
            return after
    if not specifiers.flags and tokens[start].isupper() and (after := _lone_macros(reader, start, specifiers)):
        return after
    return _declarators(reader, start, specifiers)


def _lone_macros(reader: Reader, start: int, specifiers: types.Specifiers) -> int:
    """Past macros that stand for a label, a block's head or whole declarations. Gives 0 if declarators follow."""
    tokens, i = reader.tokens, specifiers.end
    if tokens[i] == ":" and _is_label(reader, i):
        return i + 1
    if tokens[i] == "{" and i == start + 1:
        return in_braces(reader, i)
    after = types.decorations_end(reader, start)
    if after > start and (tokens[after] == "}" or after >= reader.cursor.count):
        return after
    if reader.start == start and specifiers.spelling != tokens[start] and reader.cursor.starts_line(start + 1):
        reader.start += 1
    return 0


def _declarators(reader: Reader, start: int, specifiers: types.Specifiers) -> int:
    tokens, i = reader.tokens, specifiers.end
    while True:
        declarator = types.declarator(reader, i)
        if declarator.name_end == declarator.name:
            if tokens[declarator.end] == ":":
                return statement_end(reader, declarator.end)  # A bit-field that only pads.
            return max(declarator.end, start + 1) if specifiers.flags & words.IS_ELABORATED else start
        is_typedef = bool(specifiers.flags & words.IS_TYPEDEF)
        if declarator.parameters and not is_typedef and not variables.holds_values(reader, declarator):
            tail = tails.tail_at(reader, declarator.end)
            i = functions.function(reader, specifiers, declarator, tail)
            if tail.body:
                return i
        else:
            i = typedef_or_variable(reader, specifiers, declarator)
        if tokens[i] != ",":
            if tokens[i] != ";" and tokens[i - 1] != ")":
                reader.fault(start, i - 1 if follows_body(reader, i) else i)
            return i
        i += 1


def typedef_or_variable(reader: Reader, specifiers: types.Specifiers, declarator: types.Declarator) -> int:
    if not specifiers.flags & words.IS_TYPEDEF:
        return variables.variable(reader, specifiers, declarator)
    name = reader.tokens[declarator.name]
    end = types.decorations_end(reader, declarator.end)
    shape = types.whole_shape(specifiers, declarator)
    types.parameter_types(reader, declarator.parameters)
    if shape or name != specifiers.spelling:
        namespaces.alias(reader, name, typed(specifiers.base, shape), end, specifiers.mark)
        specifiers.mark = reader.sites.mark()
    elif reader.tokens[declarator.name - 2] in ("struct", "union") and not (reader.in_source or reader.owner.members):
        classes.opaque(reader, reader.tokens[declarator.name - 2], declarator.name, end)
    return end
