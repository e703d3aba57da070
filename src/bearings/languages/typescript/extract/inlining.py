"""Makes an entry's expressions self-contained.

`Facts.inline` suits declared types. Here most results are inferred, from expressions several times as deep.
"""

from __future__ import annotations

from typing import Any

from bearings.languages.old.expressions import Call, Expr, Member, Name, Op

MAX_NODES = 80  # Room for a builder chain of twenty calls. It also ends a variable that is defined by itself.
CLOSED = frozenset({"type", "outside", "text", "variable", "shape", "computed", "module"})
"""Operations that only annotations and literals make, which never refer to a shared expression."""


class Inliner:
    def __init__(self, shared: list[Expr]) -> None:
        self._shared = shared
        self._budget = 0

    def inline(self, expression: Expr) -> Expr:
        if expression is None or (type(expression) is Op and expression.name in CLOSED):
            return expression
        self._budget = MAX_NODES
        return self._copy(expression)

    def _copy(self, part: Any) -> Expr:
        while type(part) is int:
            part = self._shared[part]
        kind = type(part)
        if part is None or kind is Name or kind is str or (kind is Op and part.name in CLOSED):
            return part  # type: ignore[no-any-return]
        self._budget -= 1
        if self._budget < 0:
            return None
        if kind is Op:
            return Op(part.name, tuple(map(self._copy, part.operands)))
        if kind is Member:
            return Member(self._copy(part.base), part.name)
        return Call(self._copy(part.callee), tuple(map(self._copy, part.arguments))) if kind is Call else None
