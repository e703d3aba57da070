"""Reads the braces that initialise a struct or an array, for the fields that they fill."""

from __future__ import annotations

from bearings.facts.expressions import Expr, Member, Op
from bearings.facts.kinds import REFERENCES, WRITES
from bearings.languages.cpp import operations
from bearings.languages.cpp.extract import expressions, uses
from bearings.languages.cpp.extract.reader import Reader
from bearings.languages.cpp.syntax.words import ENDS


def braces(reader: Reader, opener: int, whole: Expr) -> tuple[Expr, ...]:
    """Gives the items, as the arguments of a constructor."""
    reader.depth.enter()
    found = items(reader, opener + 1, reader.closers[opener], whole)
    reader.depth.leave()
    return found


def items(reader: Reader, i: int, end: int, whole: Expr) -> tuple[Expr, ...]:
    tokens = reader.tokens
    found: list[Expr] = []
    is_counted = True  # A macro may stand for any number of items, and a designator skips some.
    while i < end:
        slot: Expr = None
        if tokens[i] == "." or (tokens[i] == "[" and tokens[reader.closers[i] + 1] in ("=", ".")):
            i, slot = _designators(reader, i, whole)
            is_counted = False
        is_macro = tokens[i + 1] == "(" and reader.is_macro(tokens[i])
        is_counted = is_counted and not is_macro
        position = str(len(found)) if is_counted else ""
        start, mark = i, reader.sites.mark()
        value: Expr = reader.braces
        if tokens[i] == "{" and not expressions.is_block(reader, i):
            braces(reader, i, slot if slot is not None else Op(operations.SLOT, (whole, position)))
            i = reader.closers[i] + 1
        else:
            i, value = expressions.expression(reader, i)
            if reader.sites.mark() > mark:
                _stored(
                    reader, start, mark, slot if slot is not None else Op(operations.SLOT, (whole, position)), value
                )
        while i < end and tokens[i] != ",":
            value = reader.any_count if tokens[i] == "..." else None
            i = max(expressions.expression(reader, i)[0], i + 1)
        found.append(value)
        i += 1
    return tuple(found)


def _stored(reader: Reader, at: int, mark: int, slot: Expr, value: Expr) -> None:
    """An item that is a function, or a macro with functions among its arguments."""
    tokens = reader.tokens
    if tokens[at + 1] == "(" and reader.is_macro(tokens[at]) and tokens[reader.closers[at + 1] + 1] in ENDS:
        for named in reader.sites.expressions_since(mark, REFERENCES):
            uses.stored_function(reader, at, slot, named)
    else:
        uses.stored(reader, at, slot, value)


def _designators(reader: Reader, i: int, whole: Expr) -> tuple[int, Expr]:
    """`.a.b[2] =`. Gives what is initialised."""
    tokens = reader.tokens
    while True:
        if tokens[i] == "[":
            expressions.arguments(reader, i)
            i, whole = reader.closers[i] + 1, reader.shared.share(Op(operations.SLOT, (whole, "")))
        elif tokens[i] == "." and tokens[i + 1].isidentifier():
            i, whole = i + 2, reader.site(WRITES, i + 1, Member(whole, tokens[i + 1]))
        else:
            return i + 1 if tokens[i] in ("=", ".") else i, whole
