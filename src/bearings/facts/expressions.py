"""The small expressions in which extractors describe types and calls, for the linker to evaluate.

`db->Get(key)`, with `db` a field, is `Call(Member(Op(ARROW, (Name(scope, "db"),)), "Get"), (key,))`. Locals never
appear by name: an extractor puts the expression of their type or value in their place.
"""

from __future__ import annotations

from typing import TypeAlias

from msgspec import Struct


class Name(Struct, frozen=True, array_like=True, gc=False, tag=0):
    """An identifier, to be looked up from `scope` by the language's rules."""

    scope: str
    text: str


class Member(Struct, frozen=True, array_like=True, gc=False, tag=1):
    """A member of a value, class, namespace or module."""

    base: Expr
    name: str


class Call(Struct, frozen=True, array_like=True, gc=False, tag=2):
    callee: Expr
    arguments: tuple[Expr, ...] = ()


class Op(Struct, frozen=True, array_like=True, gc=False, tag=3):
    """Anything else. `code` is one of `facts/operations.py`, or the language's own. Operands come unevaluated."""

    code: int
    operands: tuple[Expr, ...] = ()


Expr: TypeAlias = Name | Member | Call | Op | int | str | None
"""An `int` stands for one of the file's shared expressions, a `str` is an `Op`'s literal data, `None` is unknown."""
