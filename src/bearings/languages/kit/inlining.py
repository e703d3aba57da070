"""Copies an expression so that it refers to no shared one, as an entry's must. What is too large becomes unknown."""

from __future__ import annotations

from bearings.facts.expressions import Call, Expr, Member, Op
from bearings.facts.shared import Shared


class Inliner:
    """Each shared expression is copied once, so it must not be replaced afterwards."""

    def __init__(self, shared: Shared, max_depth: int, max_size: int, max_argument_size: int) -> None:
        self._shared = shared.items
        self._max_depth = max_depth
        """A chain of locals has no end, and a variable may be defined by itself."""
        self._max_size = max_size
        """Locals that are each used twice would double the size at every step."""
        self._max_argument_size = max_argument_size
        """An argument only matters to a generic function, and every change of it relinks the callers."""
        self._copies: dict[int, tuple[Expr, int]] = {}
        self._size = 0
        """Of what `_copy` gave last."""

    def inline(self, expression: Expr) -> Expr:
        return self._copy(expression, 0)

    def replace(self, index: int, expression: Expr, size: int) -> None:
        """Have a shared expression copied as another."""
        self._copies[index] = expression, size

    def is_closed(self, operation: Op) -> bool:
        """Whether the language knows that an operation refers to no shared expression, and is to be kept whole."""
        return False

    def call(self, callee: Expr, arguments: tuple[Expr, ...]) -> Expr:
        """The copy of a call, which a language may write in another way."""
        return Call(callee, arguments)

    def _copy(self, part: Expr, depth: int) -> Expr:
        if isinstance(part, int):
            return self._copy_shared(part, depth)
        if part is None or isinstance(part, str) or depth > self._max_depth:
            self._size = 0
            return part if isinstance(part, str) else None
        size = 1
        if type(part) is Member:
            base = self._copy(part.base, depth + 1)
            part, size = None if base is None else Member(base, part.name), self._size
        elif type(part) is Call:
            callee = self._copy(part.callee, depth + 1)
            size = self._size
            arguments: list[Expr] = []
            for argument in part.arguments:
                copy = self._copy(argument, depth + 1)
                if self._size <= self._max_argument_size:
                    size += self._size
                    arguments.append(copy)
                else:
                    arguments.append(None)
            part = None if callee is None else self.call(callee, tuple(arguments))
        elif type(part) is Op and not self.is_closed(part):
            operands: list[Expr] = []
            for operand in part.operands:
                operands.append(self._copy(operand, depth + 1))
                size += self._size
            part = Op(part.code, tuple(operands))
        if size >= self._max_size:
            self._size = 0
            return None
        self._size = size + 1
        return part

    def _copy_shared(self, index: int, depth: int) -> Expr:
        known = self._copies.get(index)
        if known is not None:
            self._size = known[1]
            return known[0]
        if depth > self._max_depth:
            self._size = 0
            return None
        shared = self._shared[index]
        copy = self._copy(shared, depth + 1 if isinstance(shared, int) else depth)
        self._copies[index] = copy, self._size
        return copy
