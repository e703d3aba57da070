"""Makes the self-contained expressions of entries."""

from __future__ import annotations

from typing import Final

from bearings.facts.expressions import Call, Expr, Member, Op
from bearings.facts.operations import TYPE_PARAMETER, type_parameter
from bearings.facts.shared import Shared
from bearings.languages.kit.inlining import Inliner
from bearings.languages.python import operations

MAX_DEPTH: Final = 14  # What is inferred through this many steps is seldom known.
MAX_SIZE: Final = 150
MAX_ARGUMENT_SIZE: Final = 12
_TYPE: Final = Op(operations.BUILTIN, ("type",))


class SelfInliner(Inliner):
    """Writes `self` as the receiver's own class, so that what an inherited method returns is of the subclass."""

    def __init__(self, shared: Shared) -> None:
        super().__init__(shared, MAX_DEPTH, MAX_SIZE, MAX_ARGUMENT_SIZE)
        self._selves: dict[Expr, Expr] = {}

    def add_class(self, class_: Expr, instance: int) -> None:
        self._selves[class_] = type_parameter("Self", (class_,))
        self.replace(instance, self._selves[class_], 2)

    def call(self, callee: Expr, arguments: tuple[Expr, ...]) -> Expr:
        return self._new_self(callee) or Call(callee, arguments)

    def _new_self(self, callee: Expr) -> Expr:
        """The result of `cls()`, `self.__class__()` or `type(self)()`."""
        if type(callee) is Op:
            return self._selves.get(callee) if callee.code == operations.CLASS else None
        given: Expr = None
        if type(callee) is Member and callee.name == "__class__":
            given = callee.base
        elif type(callee) is Call and len(callee.arguments) == 1 and callee.callee == _TYPE:
            given = callee.arguments[0]
        return given if type(given) is Op and given.code == TYPE_PARAMETER else None
