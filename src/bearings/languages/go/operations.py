"""Go's own operations, and the outside types that stand for its composite types. A pointer is what it points at."""

from typing import Final

from bearings.facts.expressions import Expr, Op
from bearings.facts.operations import outside

PART: Final = 16
"""One of the values of a call or of a comma-ok form: the expression, and the position as text."""
INDEX: Final = 17
"""What is in brackets after a value or a generic: that, and then the indexes or type arguments."""
RANGED: Final = 18
"""A variable of a `range` clause: the operand, and the position as text."""
ELEMENT: Final = 19
"""What a slice, map or channel holds: the container."""
KEY: Final = 20
"""A name before a colon in a literal: the literal's type, the name as text, and what it means if that is no struct."""
ARITHMETIC: Final = 21
"""The result of an operator: both operands."""
RECEIVER_PARAMETER: Final = 22
"""A type parameter as a method's receiver names it: the type, and the position as text."""
IMPORT: Final = 23
"""A package: its path as text."""
SATISFIED: Final = 24
"""Only in a site, for the interfaces that a type satisfies: the type."""

SLICE: Final = "[]"
"""Or array. Its argument is the element."""
MAP: Final = "map"
CHANNEL: Final = "chan"
FUNCTION: Final = "func"
"""Its arguments are the parameters, as a tuple, and the result."""
TUPLE: Final = "()"
OPAQUE: Final = "?"
"""Some type that the project does not define."""


def at_position(code: int, operand: Expr, position: int) -> Op:
    return Op(code, (operand, str(position)))


def function_type(parameters: tuple[Expr, ...], result: Expr) -> Op:
    return outside(FUNCTION, (outside(TUPLE, parameters), result))
