"""The operations in which extraction describes values and types. A type is represented by a value of that type."""

from __future__ import annotations

from typing import Final

from bearings.facts.expressions import Expr, Op
from bearings.facts.operations import OUTSIDE, TYPE_PARAMETER, led_by

# Types and literals.
TYPE: Final = 16  # A type's name, then its arguments.
TEXT: Final = 17  # The text of a string literal.
SHAPE: Final = 18  # The place of an object type or literal, then the type parameters in scope.
COMPUTED: Final = 19  # `lookup` or `conditional`, then the parts of that type.
ARRAY: Final = 20  # The element.
BUILT: Final = 21  # The name of a library or structural type, then its arguments.
RECORD: Final = 22  # The names of a small literal's properties with commas between, then their values.
FUNCTION: Final = 23  # `...` if the last parameter is a rest, the result, then the parameters.
WITH_THIS: Final = 24  # A function, and what `this` is in it.
UNION: Final = 25  # The options.
INTERSECTION: Final = 26  # The parts.
PROTOTYPE: Final = 27  # A class as a value, then type arguments. It gives the instances.
IMPLEMENTED: Final = 28  # A base that is only implemented.

# Expressions.
MODULE: Final = 40  # A specifier, which is empty for the file itself.
LATER: Final = 41  # A variable's value, which may rest on the variable itself.
ANY_OF: Final = 42  # The values that an expression may have.
REASSIGNED: Final = 43  # A variable's first value, then those that it is given.
FIRST: Final = 44  # A value, and the one to take if that is unknown.
WIDEN: Final = 45  # The first value of a variable.
NEW: Final = 46  # The call of a constructor.
SUPER: Final = 47  # The base class whose constructor is called.
AWAIT: Final = 48  # What is awaited.
ELEMENT: Final = 49  # What is iterated over.
SPREAD: Final = 50  # What is spread into the arguments of a call.
ITEM: Final = 51  # An array or tuple, and a position as text.
INDEX: Final = 52  # An object, a key, and the name of the member that the key would declare.
DESCRIBED: Final = 53  # The descriptor that is passed to `Object.defineProperty`.
TYPEOF: Final = 54  # The subject.
UNWRAPPED: Final = 55  # A variable in a Vue template, where a `ref` stands for its value.

# What a context expects.
STATED: Final = 64  # The type that an object literal is given as.
ARGUMENT: Final = 65  # A call, a position as text, and what is expected of the call's result.
PARAMETER: Final = 66  # An expected function, and a position as text.
RETURNED: Final = 67  # An expected function.
THIS_OF: Final = 68  # An expected function.

# What conditions show. The last three start with the subject, and `HOLDS` or `FAILS`.
GUARDED: Final = 80  # A call that may be of a type guard.
NARROW: Final = 81  # Then the type that is tested for.
HAVING: Final = 82  # Then the name that `in` tests for.
TAGGED: Final = 83  # Then a property's name, and the values that it is compared with.
HOLDS: Final = "holds"
FAILS: Final = ""

# What only sites hold. They are never evaluated.
DECLARED: Final = 96  # A name that stands for all its declarations, types and values alike.
KEY: Final = 97  # The type that is expected of a literal or a tag, and the name of a property that it sets.


def code_of(expression: Expr) -> int:
    """An operation's code, or -1 for any other expression."""
    return expression.code if type(expression) is Op else -1


def operand_of(expression: Expr, position: int) -> Expr:
    assert type(expression) is Op
    return expression.operands[position]


def is_closed(code: int) -> bool:
    """Whether only annotations and literals make an operation, so that it never refers to a shared expression."""
    return TYPE <= code <= COMPUTED or code in (OUTSIDE, TYPE_PARAMETER, MODULE)


def named_type(name: Expr, arguments: tuple[Expr, ...] = ()) -> Op:
    return led_by(TYPE, name, arguments)


def text(literal: str) -> Op:
    return Op(TEXT, (literal,))


def shape(place: Expr, generics: tuple[Expr, ...] = ()) -> Op:
    return led_by(SHAPE, place, generics)


def computed(form: str, parts: tuple[Expr, ...]) -> Op:
    return led_by(COMPUTED, form, parts)


def built(form: str, parts: tuple[Expr, ...]) -> Op:
    return led_by(BUILT, form, parts)


def record(names: str, values: tuple[Expr, ...] = ()) -> Op:
    return led_by(RECORD, names, values)


def function(result: Expr, parameters: list[Expr], is_variadic: bool = False) -> Op:
    operands: list[Expr] = ["..." if is_variadic else "", result]
    operands.extend(parameters)
    return Op(FUNCTION, tuple(operands))


def prototype(class_: Expr, arguments: tuple[Expr, ...] = ()) -> Op:
    return led_by(PROTOTYPE, class_, arguments)


def module(specifier: str) -> Op:
    return Op(MODULE, (specifier,))


def argument(call: Expr, position: int, expected: Expr = None) -> Op:
    return Op(ARGUMENT, (call, str(position), expected))


def narrowing(code: int, subject: Expr, outcome: str, test: tuple[Expr, ...]) -> Op:
    operands: list[Expr] = [subject, outcome]
    operands.extend(test)
    return Op(code, tuple(operands))
