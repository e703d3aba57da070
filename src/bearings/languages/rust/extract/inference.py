"""The values that start without a full type, and what their later uses say of them."""

from __future__ import annotations

from typing import Final

from bearings.facts.expressions import Expr, Op
from bearings.facts.shared import Shared
from bearings.languages.rust import operations

MAX_HINTS: Final = 4  # The first uses of a value nearly always tell its type.
MAX_BRANCHES: Final = 4  # All branches have one type; several are kept only since each may tell a part of it.


class Inference:
    def __init__(self, shared: Shared) -> None:
        self._shared = shared
        self.open: dict[Expr, list[int]] = {}
        """The values whose type may be left to inference, each with the shared expressions that collect the hints."""
        self.closures: dict[Expr, list[Expr]] = {}
        """The parameters of those among them that are closures."""

    def opened(self, value: Expr) -> int:
        """A value that `expect` can say more about."""
        index = self._shared.add(None)
        self.start_as(index, value)
        self.open[index] = [index]
        return index

    def start_as(self, index: int, value: Expr) -> None:
        """Give an opened value its first form."""
        self._shared.items[index] = Op(operations.INFERRED, (str(index), value))

    def expect(self, value: Expr, type_: Expr) -> None:
        """Note that a value is used where this type is wanted."""
        if type_ is None or not isinstance(value, int) or value not in self.open:
            return
        for position, parameter in enumerate(self.closures.get(value, [])):
            self.expect(parameter, Op(operations.INPUT, (type_, str(position))))
        items = self._shared.items
        for index in self.open[value]:
            inferred = items[index]
            if isinstance(inferred, Op) and len(inferred.operands) - 2 < MAX_HINTS:
                operands = list(inferred.operands)
                operands.append(type_)
                items[index] = operations.listed(operations.INFERRED, operands)

    def borrowed(self, value: Expr, reference: int) -> None:
        """What is wanted of a reference tells of the value behind it."""
        if value in self.open:
            self.open[reference] = self.open[value]
            self.closures[reference] = self.closures.get(value, [])

    def any_of(self, options: list[Expr]) -> Expr:
        """The value of one of several branches."""
        known: list[Expr] = []
        for option in options:
            if option is not None and option not in known and len(known) < MAX_BRANCHES:
                known.append(option)
        if len(known) < 2:
            return known[0] if known else None
        merged = self._shared.share(operations.listed(operations.MERGE, known))
        inferred: list[int] = []
        for option in known:
            inferred += self.open.get(option, [])
        if inferred:
            self.open[merged] = inferred[:MAX_BRANCHES]
        return merged
