"""The operations of C and C++, in which the extractor writes types, operators and definitions for the rules."""

from typing import Final

from bearings.facts.expressions import Expr, Op

TYPE: Final = 16
"""A named type and a shape. The shape's letters apply from left to right: `c` const, `*` pointer or array, `&` and `r`
references, `(` a function that returns it, `.` a pack."""
BUILTIN: Final = 17
"""The one spelling of a built-in type, or a number that is a template's argument."""
TEMPLATE: Final = 18
"""The name of a class or alias template, and its arguments."""
CLASS: Final = 19
"""The scope inside a class, which stands for that class."""
PATTERN: Final = 20
"""The arguments of a specialisation."""
LITERAL: Final = 21
"""The name of a literal's type, or `0`, `null`, `string`, `wide`, `{}`, or `...` for any number of arguments."""
THIS: Final = 22
"""A scope in a method."""
AUTO: Final = 23
"""An initialiser, and the shape around `auto`."""
LAMBDA: Final = 24
"""What a lambda returns."""
ARROW: Final = 25
"""What stands before `->`."""
DEREFERENCE: Final = 26
"""What follows `*`."""
ADDRESS: Final = 27
"""What follows `&`."""
ARITHMETIC: Final = 28
"""The two sides of a built-in operator."""
CHOICE: Final = 29
"""The two values of `?:`."""
ELEMENT: Final = 30
"""The range of a `for`."""
PART: Final = 31
"""What a structured binding takes apart, and a position as text."""
OPERATOR: Final = 32
"""An operator's symbol. It is called with the operands."""
CONSTRUCT: Final = 33
"""A type, or a field. It is called with the constructor's arguments."""
INCLUDE: Final = 34
"""What an `#include` names, after its `"` or `<`."""
DEFINED_FUNCTION: Final = 35
"""A definition's scope, key, spelling, `c` if it is const, and then its parameters' types."""
DEFINED_VARIABLE: Final = 36
"""A definition's scope and name."""
TYPE_NAME: Final = 37
"""A scope, and a name that is used there as a type."""
SLOT: Final = 38
"""A struct or an array that braces initialise, and an item's position as text, which is empty if it is not known."""
STORED: Final = 39
"""A field, variable or slot, and a name that is put in it."""
FRAGMENT_TABLE: Final = 40
"""The path of a file that holds the rows of another file's table."""
DESTROY: Final = 41
"""An object that is destroyed, or the `DEREFERENCE` of a pointer that is deleted."""
DESTROY_PARTS: Final = 42
"""The scope of a destructor."""
REQUIRE: Final = 43
"""A condition that a template sets."""
NOT: Final = 44
"""A condition."""
ALL: Final = 45
"""The conditions that `&&` joins."""
ANY: Final = 46
"""The conditions that `||` joins."""
OPAQUE_TYPE: Final = 47
"""The key of a struct that a header names, and does not define."""


def typed(base: Expr, shape: str) -> Op:
    return Op(TYPE, (base, shape))


def builtin(name: str) -> Op:
    return Op(BUILTIN, (name,))


def literal(kind: str) -> Op:
    return Op(LITERAL, (kind,))


def deduced(initialiser: Expr, shape: str) -> Op:
    return Op(AUTO, (initialiser, shape))


def unary(code: int, operand: Expr) -> Op:
    return Op(code, (operand,))


def code_of(expression: Expr) -> int:
    """The code of an operation, or -1 for any other expression."""
    return expression.code if type(expression) is Op else -1
