"""Java's operations."""

from typing import Final

from bearings.facts.expressions import Expr, Op
from bearings.facts.operations import outside

THIS: Final = 16  # A class, which gets its own type parameters as arguments.
SUPER: Final = 17  # A value of a class, or the interface of `I.super`.
ELEMENT: Final = 18  # An array or an iterable.
ARITHMETIC: Final = 19  # Two operands.
CHOICE: Final = 20  # The two results of a conditional.
LAMBDA: Final = 21  # The number of parameters, as text, and the result.
REFERENCE: Final = 22  # What stands before `::`, the method's name, and the type that is wanted there.
WANTED: Final = 23  # An argument's position, as text, and the call. Gives the parameter's type.
LAMBDA_PART: Final = 24  # A functional interface, and the position of a parameter as text: `-1` for the result.
CASE: Final = 25  # The subject of a switch, and the `Name` of a label.
QUALIFIED: Final = 26  # The full name of a type.
COMPONENT: Final = 27  # A record, and a position as text.

ARRAY: Final = "[]"
BOOLEAN: Final = outside("boolean")
INT: Final = outside("int")
STRING: Final = Op(QUALIFIED, ("java.lang.String",))


def array_of(element: Expr, dimensions: int = 1) -> Expr:
    for _ in range(min(dimensions, 8)):  # Real arrays have fewer, and packing recurses.
        element = outside(ARRAY, (element,))
    return element


def library_type(name: str) -> Op:
    return Op(QUALIFIED, ("java.lang." + name,))
