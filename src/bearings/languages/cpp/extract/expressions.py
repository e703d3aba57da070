"""Reads expressions for their calls and their types. No function here passes a closing bracket that it did not open."""

from __future__ import annotations

from typing import Final

from bearings.facts.expressions import Call, Expr, Member, Name, Op
from bearings.facts.kinds import CALLS, READS, REFERENCES
from bearings.facts.operations import APPLY, led_by
from bearings.languages.cpp import operations
from bearings.languages.cpp.extract import aggregates, names, operators, prefixes, types, uses
from bearings.languages.cpp.extract.reader import UNKNOWN, Reader
from bearings.languages.cpp.operations import typed, unary
from bearings.languages.cpp.syntax.words import (
    CASTS,
    CLOSERS,
    ENDS,
    PRECEDENCE,
    PREFIX_WORDS,
    ROLES,
    STATEMENT_WORDS,
    is_name,
    words,
)

POSTFIX: Final = words('( . -> [ ++ -- " <<<')
SPECIAL: Final = frozenset(ROLES) | CASTS | PREFIX_WORDS | words(":: this operator")
FACTORIES: Final = words("make_unique make_shared make_optional")
EXPECTATIONS: Final = words("EXPECT_CALL ON_CALL")
SUBSCRIPT: Final = unary(operations.OPERATOR, "[]")
WIDE_STRING: Final = operations.literal("wide")
MAX_UNSHARED: Final = (
    8  # Members in a row, or brackets around them. Sharing the next keeps a chain from nesting deeply.
)


def expression(reader: Reader, i: int) -> tuple[int, Expr]:
    i, value = operand(reader, i)
    if reader.tokens[i] in PRECEDENCE:
        return operators.chain(reader, i, value)
    return i, value


def arguments(reader: Reader, opener: int) -> tuple[Expr, ...]:
    """Read any bracketed list. A macro's arguments need not be expressions, so nothing here is an error."""
    tokens, end = reader.tokens, reader.closers[opener]
    i = opener + 1
    if i >= end:
        return ()
    locals_, literals, depth = reader.locals.names, reader.literals, reader.depth
    found: list[Expr] = []
    depth.enter()
    while i < end:
        if tokens[i + 1] in ENDS:
            known = locals_.get(tokens[i], UNKNOWN) or literals.get(tokens[i], UNKNOWN)
            if known != UNKNOWN:
                found.append(known)
                i += 2
                continue
        i, value = operand(reader, i)
        while i < end and tokens[i] != ",":
            if tokens[i] in PRECEDENCE:
                i, value = operators.chain(reader, i, value)
            else:
                value = reader.any_count if tokens[i] == "..." else None
                i = max(operand(reader, i)[0], i + 1)
        found.append(value)
        i += 1
    depth.level -= 1
    return tuple(found)


def operand(reader: Reader, i: int) -> tuple[int, Expr]:
    tokens = reader.tokens
    token, following = tokens[i], tokens[i + 1]
    start = i
    value: Expr = reader.locals.names.get(token)
    if value is not None and following != "::":
        i += 1
        if following not in POSTFIX:
            return i, value
        if following == "." and tokens[i + 2] == "(" and value in reader.standard:
            # A method of the standard library has no edge, so it needs no site.
            arguments(reader, i + 2)
            i, value = reader.closers[i + 2] + 1, Call(Member(value, tokens[i + 1]))
    elif token in SPECIAL:
        if token == '"' and following in ENDS:
            return i + 1, reader.string
        reader.depth.enter()
        i, value = prefixes.special(reader, i)
        reader.depth.level -= 1
        if i == start:
            return i, None
    elif token in reader.literals:
        i, value = i + 1, reader.literals[token]
    elif token[0].isdigit():
        i, value = i + 1, number(reader, token)
    elif following == "::" or following == "<" or following == "{" or token in reader.types:
        i, value = qualified(reader, i)
    else:
        name = reader.name(token)
        i, value = i + 1, name
        if following == "(":
            if token == "offsetof":
                return _offset_of(reader, i)
            if token == "assert" or (token.isupper() and "_" in token):
                if token not in EXPECTATIONS or not _expectation(reader, i):
                    arguments(reader, i)
                i, value = reader.closers[i] + 1, reader.macro_call(start)
            return _postfix(reader, i, value, start) if tokens[i] in POSTFIX else (i, value)
        if following != "<<<":
            uses.value(reader, start, i, name)
    if tokens[i] not in POSTFIX:
        return i, value
    return _postfix(reader, i, value, i - 1 if tokens[i - 1] != ">" else start)


def _postfix(reader: Reader, i: int, value: Expr, name: int) -> tuple[int, Expr]:
    """`name` is the token whose place a call gets."""
    tokens = reader.tokens
    unshared = reader.depth.level // MAX_UNSHARED * MAX_UNSHARED
    while True:
        token = tokens[i]
        if token == "(":
            given = arguments(reader, i)
            value = reader.site(CALLS, name, Call(value, (reader.any_count,) if reader.is_c else given))
            i = reader.closers[i] + 1
        elif token == "." or token == "->":
            if token == "->":
                value = Op(operations.ARROW, (value,))
            name = i + 1
            if tokens[i + 2] in POSTFIX and tokens[name] not in SPECIAL:
                i, value = i + 2, Member(value, tokens[name])
            else:
                i, value = _member(reader, name, value)
            if tokens[i] != "(":
                value = uses.member(reader, name, i, value)
        elif token == "[":
            value = _subscript(reader, i, value)
            i = reader.closers[i] + 1
        elif token == "<<<":
            i = _launch_end(reader, i + 1)
        elif token == "++" or token == "--":
            i += 1
        elif token == '"':
            value = WIDE_STRING if tokens[i - 1] == "L" else reader.string
            i = string_end(reader, i)
        else:
            return i, value
        unshared += 1
        if unshared > MAX_UNSHARED and not isinstance(value, int):
            value, unshared = reader.shared.share(value), 0


def _launch_end(reader: Reader, i: int) -> int:
    """Past the `>>>` of a CUDA kernel's launch."""
    tokens = reader.tokens
    reader.depth.enter()
    while tokens[i] != ";" and tokens[i] not in CLOSERS and tokens[i : i + 3] != [">", ">", ">"]:
        i = max(operand(reader, i)[0], i + 1) if tokens[i] == "(" or tokens[i] not in ROLES else reader.cursor.skip(i)
    reader.depth.leave()
    return i + 3 if tokens[i] == ">" else i


def _expectation(reader: Reader, opener: int) -> bool:
    """`EXPECT_CALL(mock, Method(matchers))` names a method of the mock, and calls none."""
    tokens, close = reader.tokens, reader.closers[opener]
    name = reader.cursor.next_comma(opener + 1, close) + 1
    if name >= close or not is_name(tokens[name]) or reader.cursor.skip_word(name) != close:
        return False
    reader.depth.enter()
    reader.site(REFERENCES, name, Member(expression(reader, opener + 1)[1], tokens[name]))
    reader.depth.leave()
    if tokens[name + 1] == "(":
        arguments(reader, name + 1)
    return True


def _offset_of(reader: Reader, opener: int) -> tuple[int, Expr]:
    i, value = types.type_at(reader, opener + 1)
    while reader.tokens[i] in (",", ".") and is_name(reader.tokens[i + 1]):
        i, value = i + 2, reader.site(READS, i + 1, Member(value, reader.tokens[i + 1]))
    return reader.closers[opener] + 1, number(reader, "0ul")


def _subscript(reader: Reader, opener: int, value: Expr) -> Expr:
    index = arguments(reader, opener)
    if reader.is_c or (isinstance(value, int) and (value in reader.plain or value in reader.standard)):
        return Call(SUBSCRIPT, (value,))
    return reader.site(CALLS, opener, Call(SUBSCRIPT, (value, index[0]) if index else (value,)))


def _member(reader: Reader, i: int, base: Expr) -> tuple[int, Expr]:
    token = reader.tokens[i]
    if token == "*":
        reader.depth.enter()
        end = operand(reader, i + 1)[0]
        reader.depth.leave()
        return end, None
    if not token.isidentifier() and token != "~":
        return i, None
    end = reader.cursor.name_end(i, True)
    if end == i + 1:
        return end, Member(base, token)
    parts = reader.cursor.name_parts(i, end)
    last = parts.pop()
    if parts:
        uses.qualifiers(reader, i, end)
        base = Name(reader.scope, "::".join([part.name for part in parts]))
    member = Member(base, last.name)
    return end, led_by(APPLY, member, names.template_arguments(reader, last.angle)) if last.angle else member


def qualified(reader: Reader, start: int) -> tuple[int, Expr]:
    """An operand that starts with a name which may be more than one word, or a type's."""
    tokens = reader.tokens
    i = max(reader.cursor.name_end(start, True), start + 1)
    value = reader.shared.share(names.named(reader, start, i, APPLY))
    following = tokens[i]
    in_std = tokens[start] == "std"
    if following == "{" and not is_block(reader, i):
        if not in_std:
            reader.site(READS, i - 1 if tokens[i - 1] != ">" else start, value)
        reader.construct(start, value, aggregates.braces(reader, i, typed(value, "")))
        return reader.closers[i] + 1, typed(value, "")
    if following == "(":
        made = start + 2 if tokens[start + 1] == "::" else start
        if in_std or tokens[made] in FACTORIES:
            given = arguments(reader, i)
            factory = reader.shared.items[value]
            if tokens[made] in FACTORIES and type(factory) is Op and factory.code == APPLY and factory.operands[1:]:
                reader.construct(made, factory.operands[1], given)
            call = Call(value, given)
            return reader.closers[i] + 1, call if in_std else reader.site(CALLS, made, call)
    elif not in_std and following != "<<<" and (i > start + 1 or tokens[start] not in reader.types):
        uses.value(reader, start, i, value)
    return i, value


def number(reader: Reader, token: str) -> int:
    text = token.lower()
    if not text.startswith("0x") and ("." in text or "e" in text):
        kind = "float" if text.endswith("f") else "double"
    elif text == "0":
        kind = "0"
    else:
        size = "long long" if text.count("l") > 1 else "long" if "l" in text else "int"
        kind = f"unsigned {size}" if "u" in text else size
    value = reader.literals[token] = reader.shared.share(operations.literal(kind))
    reader.plain.add(value)
    return value


def string_end(reader: Reader, i: int) -> int:
    """Past adjacent strings, and the macros and suffixes among them."""
    tokens = reader.tokens
    while tokens[i] == '"' or (is_name(tokens[i]) and (tokens[i + 1] == '"' or tokens[i + 1] in ENDS)):
        i += 1
    return i


def is_block(reader: Reader, opener: int) -> bool:
    """Whether braces hold statements, and not an initialiser."""
    return reader.tokens[reader.closers[opener] - 1] == ";" or reader.tokens[opener + 1] in STATEMENT_WORDS
