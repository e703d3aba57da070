from typing import Any

from bearings.facts.entries import Body, Linked
from bearings.semantics import linker, lookups, resolver


class Adapter(linker.Linker):
    def __init__(self, table: lookups.Lookups, rules: Any) -> None:
        super().__init__(resolver.Resolver(table))
        self._rules = rules(table._table, table.seed, table._roots)

    def link(self, path: str, body: Body) -> Linked:
        if self._rules.size() > 600_000:
            self._rules.forget()
        linked: Linked = self._rules.link(path, body)
        return linked
