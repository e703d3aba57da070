"""The names in scope at one point of a file."""

from __future__ import annotations

from typing import Generic, TypeVar

Held = TypeVar("Held")


class ScopeStack(Generic[Held]):
    """One dictionary and a journal of its changes, so that neither a look-up nor a block costs more when nested."""

    def __init__(self, unbound: Held) -> None:
        self.names: dict[str, Held] = {}
        """To be read directly, and changed through the methods."""
        self._unbound = unbound
        """Stands in the journal for a name that had no value, so it is never bound itself."""
        self._changed: list[str] = []
        self._before: list[Held] = []

    def bind(self, name: str, value: Held) -> None:
        self._changed.append(name)
        self._before.append(self.names.get(name, self._unbound))
        self.names[name] = value

    def hide(self, name: str, hidden: Held) -> None:
        """Have the next `leave` put a value back, for a name that was bound outside the journal."""
        self._changed.append(name)
        self._before.append(hidden)

    def enter(self) -> int:
        """Open a block, and give the mark that closes it."""
        return len(self._changed)

    def leave(self, mark: int) -> None:
        changed, names = self._changed, self.names
        while len(changed) > mark:
            name, before = changed.pop(), self._before.pop()
            if before is self._unbound:
                names.pop(name, None)
            else:
                names[name] = before

    def leave_branch(self, mark: int) -> dict[str, Held]:
        """Close a block, and give what it had bound by its end, the latest first."""
        bound: dict[str, Held] = {}
        for at in range(len(self._changed) - 1, mark - 1, -1):
            name = self._changed[at]
            bound[name] = self.names[name]
        self.leave(mark)
        return bound
