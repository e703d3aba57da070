"""The operations that every language has. Codes are plain constants, since compiled code then folds them."""

from typing import Final

from bearings.facts.expressions import Expr, Op

INSTANCE: Final = 0
APPLY: Final = 1
OUTSIDE: Final = 2
TYPE_PARAMETER: Final = 3
EITHER: Final = 4
OWN: Final = 5
FIRST_OF_LANGUAGE: Final = 16
"""A language numbers its own operations from here, and stays below 128 so that a code packs into one byte."""


def instance(type_: Expr) -> Op:
    """A value of a type."""
    return Op(INSTANCE, (type_,))


def apply(generic: Expr, arguments: tuple[Expr, ...]) -> Op:
    """A generic type or function with its type arguments."""
    return led_by(APPLY, generic, arguments)


def outside(name: str, arguments: tuple[Expr, ...] = ()) -> Op:
    """A value of a type that the project does not define, such as `int`."""
    return led_by(OUTSIDE, name, arguments)


def type_parameter(name: str, bounds: tuple[Expr, ...] = ()) -> Op:
    """A value whose type is a type parameter."""
    return led_by(TYPE_PARAMETER, name, bounds)


def either(options: tuple[Expr, ...]) -> Op:
    return Op(EITHER, options)


def own(key: str) -> Op:
    """What this very file publishes under a key."""
    return Op(OWN, (key,))


def led_by(code: int, first: Expr, others: tuple[Expr, ...]) -> Op:
    """An operation with one operand and then any number. mypyc cannot compile a starred item in a tuple."""
    operands: list[Expr] = [first]
    operands.extend(others)
    return Op(code, tuple(operands))


def text_at(operation: Op, position: int) -> str:
    """An operand that is literal data."""
    operand = operation.operands[position]
    assert isinstance(operand, str)
    return operand
