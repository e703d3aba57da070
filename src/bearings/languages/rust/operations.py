"""Rust's own operations, each with its operands. A scope, an owner, a name, a path and a position are text."""

from typing import Final

from bearings.facts.expressions import Expr, Op
from bearings.facts.operations import outside

# Types.
TYPE: Final = 16
"""A scope, a path, then type arguments. The empty path is what precedes a leading `::`."""
VARIABLE: Final = 17
"""A type parameter's name, and the owner whose bounds apply to it."""
BORROW: Final = 18
"""A type or value."""
BORROW_MUTABLY: Final = 19
"""A type or value."""
ARRAY: Final = 20
"""An element."""
STATIC_IN_MACRO: Final = 57
"""A scope, a macro's path, and the type that is written for a static among that macro's arguments."""
WHERE: Final = 21
"""A type and a trait that it must have. It has no value."""

# What can be called.
PLACE: Final = 22
"""A scope, and the trait or trait impl around it, which decide the traits in scope. It has no value."""
ASSOCIATED: Final = 23
"""`<Type as Trait>::name`: the type or module, the name, a shared place, and the trait if one is written."""
METHOD: Final = 24
"""A receiver, a name and a shared place."""
CONSTRUCTOR: Final = 25
"""The type that `Self` stands for."""
RETURNING: Final = 26
"""A function, and the type that is wanted of its result."""
MACRO: Final = 27
"""A scope and a path."""
OPERATOR: Final = 28
"""The left operand, and the name of the operator's method."""
CONVERSION: Final = 29
"""The result of `into` or its like, and the name of the function behind that."""

# Values.
OPERATION: Final = 30
"""The shared call of an operator."""
EXPANSION: Final = 31
"""A macro and its first argument."""
DEREFERENCE: Final = 32
"""A value."""
TRY: Final = 33
"""The value before a `?`."""
AWAIT: Final = 34
"""A future."""
TUPLE: Final = 35
"""Its parts."""
STRUCT: Final = 36
"""A constructor, then the name and the value of each field."""
CLOSURE: Final = 37
"""Its result."""
INVOKE: Final = 38
"""A closure or a local function, then its arguments."""
MERGE: Final = 39
"""Several views of one type."""

# What patterns take out of a value.
PART: Final = 40
"""A value, the pattern's constructor, and a field's name or position, which counts from the end if negative."""
ELEMENT: Final = 41
"""A slice or array."""
ITEM: Final = 42
"""What a `for` loop goes over."""

# Types that follow from use.
INFERRED: Final = 43
"""Its own shared index as text, its first value, then the types that are wanted of it."""
PARAMETER: Final = 44
"""A function, then the arguments before the one whose type is wanted."""
INPUT: Final = 45
"""A closure's type, and the position of one of its parameters."""
FILLED: Final = 46
"""A container, the name of the method that fills it, then that method's arguments."""

# What the sites of declarations name. These have no value.
IMPL: Final = 47
"""The owner that is a trait's impl."""
IMPLEMENTED: Final = 48
"""The owner that is a trait's impl, and the name of a function in it."""
MODULE_FILE: Final = 49
"""The scope and the name of a `mod name;`."""
USED_FILE: Final = 50
"""The scope of a `use`, the name that it binds, and its path."""
CRATE_FILE: Final = 51
"""The scope of an `extern crate`, and the name that it binds."""
INCLUDED_FILE: Final = 52
"""A file's path."""

# What uses name. These have no value either.
USED_PREFIX: Final = 53
"""As for `USED_FILE`, then a leading part of that path."""
FIELD: Final = 54
"""The constructor in a literal or a pattern, and a field's name."""
ASSOCIATED_TYPE: Final = 55
"""`<Type as Trait>::Name`: the type, the name and the trait. One of the two may be missing."""
CONDITIONAL: Final = 56
"""A site's shared expression, and the `cfg` condition that the site is under."""


def listed(code: int, operands: list[Expr]) -> Op:
    return Op(code, tuple(operands))


def named_type(scope: str, path: str, arguments: list[Expr]) -> Op:
    operands: list[Expr] = [scope, path]
    return Op(TYPE, tuple(operands + arguments))


def borrow(value: Expr, *, is_mutable: bool = False) -> Op:
    return Op(BORROW_MUTABLY if is_mutable else BORROW, (value,))


def projection(base: Expr, name: str, trait: Expr) -> Op:
    """`<base as trait>::name`, as a type."""
    return outside(f"::{name}", (base, trait))


def future(result: Expr) -> Op:
    return outside("dyn", (outside("Future", (outside("=Output", (result,)),)),))
