"""A file's shared expressions. Each is stored once, and so evaluated once however many sites and locals use it."""

from bearings.facts.expressions import Expr


class Shared:
    def __init__(self) -> None:
        self.items: list[Expr] = []
        self._indexes: dict[Expr, int] = {}

    def share(self, expression: Expr) -> int:
        """The index of an expression, which is added unless an equal one was shared before."""
        if isinstance(expression, int):
            return expression
        count = len(self.items)
        index = self._indexes.setdefault(expression, count)
        if index == count:
            self.items.append(expression)
        return index

    def add(self, expression: Expr) -> int:
        """Add an expression that is known to be new, or that will be replaced."""
        self.items.append(expression)
        return len(self.items) - 1

    def written(self, expression: Expr) -> Expr:
        return self.items[expression] if isinstance(expression, int) else expression
