"""Finds what follows a function's parameters: qualifiers, a result, member initialisers and the body."""

from __future__ import annotations

from typing import Final

from bearings.languages.cpp import keys
from bearings.languages.cpp.extract.reader import Reader
from bearings.languages.cpp.syntax.words import (
    ATTRIBUTES,
    CLOSERS,
    DECLARATION_WORDS,
    ENDS,
    FUNCTION_SUFFIXES,
    ROLES,
    is_name,
    words,
)

MAX_OLD_PARAMETERS: Final = 100  # Tokens between the brackets and the body of a function from before C89.
AFTER_CONSTRAINT: Final = CLOSERS | words("{ ; = : , override final")
QUALIFIERS: Final = {"const": keys.CONST, "&": keys.LVALUE_ONLY, "&&": keys.RVALUE_ONLY}


class Tail:
    """A place is a token's index, or 0 if the function has no such part."""

    def __init__(self, end: int) -> None:
        self.end = end
        self.flags = 0
        self.qualifiers = ""
        self.arrow = 0
        self.initialisers = 0
        self.body = 0
        self.defaulted = False
        self.has_requirement = False


def tail_at(reader: Reader, start: int) -> Tail:
    tokens = reader.tokens
    tail = Tail(start)
    i = start
    while True:
        token = tokens[i]
        if token == "{":
            tail.body = i
            break
        if token in ENDS or token in DECLARATION_WORDS:
            break
        if token in QUALIFIERS:
            tail.qualifiers += token
            tail.flags |= QUALIFIERS[token]
            i += 1
        elif token == "override" or token == "final":
            tail.flags |= keys.VIRTUAL
            i += 1
        elif token == "=":
            tail.defaulted = tokens[i + 1] == "default"
            if tokens[i + 1] == "delete":
                tail.flags |= keys.DELETED
            i += 2 if tail.defaulted or tokens[i + 1] not in ROLES else 1
        elif token == ":":
            tail.initialisers = i
            i = member_initialisers(reader, i)[0]
        elif token == "->" or token == "requires":
            if token == "->":
                tail.arrow = i
            else:
                tail.has_requirement = True
            i = _constraint_end(reader, i + 1)
        elif token == "[" or token == "volatile":
            i = reader.cursor.skip(i)
        elif token in FUNCTION_SUFFIXES or token in ATTRIBUTES or reader.is_macro(token):
            i = reader.cursor.skip_word(i)
        else:
            tail.body = old_style_body(reader, start)
            i = tail.body or i
            break
    tail.end = i
    return tail


def _constraint_end(reader: Reader, i: int) -> int:
    tokens, cursor = reader.tokens, reader.cursor
    while tokens[i] not in AFTER_CONSTRAINT:
        if tokens[i] == "requires" and tokens[cursor.skip_word(i)] == "{":
            i = cursor.skip_word(i)
        i = cursor.skip_in_type(i)
    return i


def old_style_body(reader: Reader, i: int) -> int:
    """`int f(a) char *a; {`"""
    tokens = reader.tokens
    for _ in range(MAX_OLD_PARAMETERS):
        if tokens[i] == "{":
            return i if tokens[i - 1] == ";" else 0
        if tokens[i] in CLOSERS or tokens[i] == "=" or i >= reader.cursor.count:
            break
        i = reader.cursor.skip(i)
    return 0


def member_initialisers(reader: Reader, i: int) -> tuple[int, list[tuple[int, int]]]:
    """The end of a constructor's list, and where each of its names and brackets starts."""
    tokens = reader.tokens
    found: list[tuple[int, int]] = []
    while tokens[i] in (":", ",", "...", "::") or is_name(tokens[i]):
        if tokens[i] in ROLES:
            i += 1
            continue
        start, i = i, max(reader.cursor.name_end(i), i + 1)
        if tokens[i] == "(" or tokens[i] == "{":
            found.append((start, i))
            i = reader.closers[i] + 1
    return i, found


def last_token(reader: Reader, tail: Tail) -> int:
    """Of the whole function, with the handlers of a `try` that is its body."""
    tokens = reader.tokens
    if not tail.body:
        return tail.end if tokens[tail.end] == ";" and tail.end < reader.cursor.count else tail.end - 1
    last = reader.closers[tail.body]
    while tokens[last + 1] == "catch":
        handler = reader.cursor.skip_word(last + 1)
        if tokens[handler] != "{":
            break
        last = reader.closers[handler]
    return last
