"""Reads chains of binary operators, each of which may be a call of an overloaded one."""

from __future__ import annotations

from bearings.facts.expressions import Call, Expr, Op
from bearings.facts.kinds import CALLS
from bearings.languages.cpp import operations
from bearings.languages.cpp.extract import expressions, uses
from bearings.languages.cpp.extract.reader import Reader
from bearings.languages.cpp.syntax.words import COMPARISONS, LOGICAL, PRECEDENCE


def chain(reader: Reader, i: int, value: Expr) -> tuple[int, Expr]:
    """The rest of an expression, from its first binary operator. A long chain costs no recursion."""
    tokens = reader.tokens
    waiting: list[tuple[int, str, Expr]] = []  # An operator's token, its symbol and its left side.
    levels: list[int] = []
    while True:
        symbol = tokens[i]
        if symbol == ">" and tokens[i + 1] in (">", ">="):
            i, symbol = i + 1, ">>"
        level = PRECEDENCE.get(symbol, -1)
        while levels and (levels[-1] > level or (levels[-1] == level and level != 0)):
            levels.pop()
            at, operator, left = waiting.pop()
            value = _operation(reader, at, operator, left, value)
        if level < 0:
            return i, value
        if symbol == "?":
            reader.depth.enter()
            i, value = expressions.expression(reader, i + 1)
            reader.depth.leave()
            if tokens[i] != ":":
                continue
        levels.append(level)
        waiting.append((i, symbol, value))
        i, value = expressions.operand(reader, i + 1)


def _operation(reader: Reader, at: int, symbol: str, left: Expr, right: Expr) -> Expr:
    if symbol == "=":
        if isinstance(left, int) and type(reader.shared.items[left]) is not Op:
            uses.stored(reader, at, left, right)
        return left
    if symbol in LOGICAL:
        return reader.boolean
    if symbol == "?":
        return left if reader.is_c or left == right else reader.shared.share(Op(operations.CHOICE, (left, right)))
    compares = symbol in COMPARISONS
    if reader.is_c or left is None:
        return reader.boolean if compares else left
    is_left_plain = isinstance(left, int) and left in reader.plain
    is_right_plain = isinstance(right, int) and right in reader.plain
    if compares and (is_left_plain or is_right_plain):
        return reader.boolean
    if is_left_plain:
        return left if is_right_plain else Op(operations.ARITHMETIC, (left, right))
    return reader.site(CALLS, at, Call(Op(operations.OPERATOR, (symbol,)), (left, right)))
