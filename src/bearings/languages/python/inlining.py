"""Makes the self-contained expressions of entries."""

from __future__ import annotations

from typing import Any

from bearings.languages.old.expressions import Call, Expr, Member, Name, Op

MAX_DEPTH = 14  # A chain of locals has no end, and what is inferred through this many steps is seldom known.
MAX_SIZE = 150  # Locals that are each used twice would double the size at every step.
MAX_ARGUMENT_SIZE = 12  # An argument only matters to a generic function, and every change of it relinks callers.


class Inliner:
    """Unlike `Facts.inline` it copies each expression once, and writes `self` as the receiver's own class."""

    def __init__(self, shared: list[Expr]) -> None:
        self._shared = shared
        self._copies: dict[int, tuple[Expr, int]] = {}
        self._selves: dict[Expr, Expr] = {}

    def add_class(self, type_: int, instance: int) -> None:
        self._copies[instance] = Op("variable", ("Self", self._shared[type_])), 2
        self._selves[self._shared[type_]] = self._copies[instance][0]

    def inline(self, value: int | None) -> Expr:
        return None if value is None else (self._copies.get(value) or self._copy(value, 0))[0]

    def _copy(self, index: Any, depth: int) -> tuple[Expr, int]:
        if type(index) is not int:
            return index, 0
        copy = self._copies.get(index)
        if copy is not None:
            return copy
        if depth > MAX_DEPTH:
            return None, 0
        part: Any = self._shared[index]
        kind, size = type(part), 1
        if kind is Member:
            base, size = self._copy(part.base, depth + 1)
            part = None if base is None else Member(base, part.name)
        elif kind is Call:
            callee, size = self._copy(part.callee, depth + 1)
            arguments = []
            for argument in part.arguments:
                argument, added = self._copy(argument, depth + 1)
                arguments.append(argument if added <= MAX_ARGUMENT_SIZE else None)
                size += added if added <= MAX_ARGUMENT_SIZE else 0
            part = callee and (self._new_self(callee) or Call(callee, tuple(arguments)))
        elif kind is not Name:
            operands = []
            for operand in part.operands:
                if type(operand) is int:
                    operand, added = self._copy(operand, depth + 1)
                    size += added
                operands.append(operand)
            part = Op(part.name, tuple(operands))
        copy = self._copies[index] = (part, size + 1) if size < MAX_SIZE else (None, 0)
        return copy

    def _new_self(self, callee: Expr) -> Expr:
        """The result of `cls()`, `self.__class__()` or `type(self)()`."""
        if type(callee) is Op:
            return self._selves.get(callee) if callee.name == "class" else None
        given: Expr = None
        if type(callee) is Member and callee.name == "__class__":
            given = callee.base
        elif type(callee) is Call and len(callee.arguments) == 1 and callee.callee == Op("builtin", ("type",)):
            given = callee.arguments[0]
        return given if type(given) is Op and given.name == "variable" else None
