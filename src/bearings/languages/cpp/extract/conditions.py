"""Reads the condition of an `enable_if` or a `requires`: traits, joined by `!`, `&&` and `||`."""

from __future__ import annotations

from bearings.facts.expressions import Expr, Op
from bearings.languages.cpp import operations
from bearings.languages.cpp.extract import names
from bearings.languages.cpp.extract.reader import Reader
from bearings.languages.cpp.syntax.words import is_name


def condition(reader: Reader, i: int, stop: int) -> Expr:
    options: list[Expr] = []
    parts: list[Expr] = []
    start = i
    while i <= stop:
        token = reader.tokens[i]
        if i == stop or token in ("&&", "and", "||", "or"):
            parts.append(_term(reader, start, i))
            start = i + 1
            if i == stop or token in ("||", "or"):
                options.append(parts[0] if len(parts) == 1 else Op(operations.ALL, tuple(parts)))
                parts = []
        i = i + 1 if i == stop else min(reader.cursor.skip_in_type(i), stop)
    return options[0] if len(options) == 1 else Op(operations.ANY, tuple(options))


def _term(reader: Reader, i: int, stop: int) -> Expr:
    tokens = reader.tokens
    is_negated = False
    while i < stop and tokens[i] in ("!", "not"):
        i, is_negated = i + 1, not is_negated
    found: Expr = None
    if tokens[i] == "(" and reader.closers[i] == stop - 1:
        reader.depth.enter()
        found = condition(reader, i + 1, stop - 1)
        reader.depth.leave()
    elif i < stop and (is_name(tokens[i]) or tokens[i] == "::") and _ends_trait(reader, i, stop):
        reader.depth.enter()
        found = names.named(reader, i, reader.cursor.name_end(i))
        reader.depth.leave()
    else:
        names.constant(reader, i, stop)
    return operations.unary(operations.NOT, found) if is_negated and found is not None else found


def _ends_trait(reader: Reader, i: int, stop: int) -> bool:
    """Whether there is only a name up to `stop`, or `trait<T>{}`."""
    end = reader.cursor.name_end(i)
    return end == stop or (reader.tokens[end] == "{" and end + 2 == stop)
