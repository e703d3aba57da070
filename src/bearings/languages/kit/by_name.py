"""Links calls and bases by their names alone. Every edge that it makes is a guess.

A call's site is `Name(the sorts that it may mean, the name)`. A base's is `Name(the type's own dotted name, the base as
written)`, inside a `Member` where the type is defined elsewhere. A type's entry has its dotted name as its origin.
"""

from __future__ import annotations

from typing import Final

from bearings.facts import kinds
from bearings.facts.entries import Entry
from bearings.facts.expressions import Member, Name
from bearings.facts.hashing import unresolved_id
from bearings.semantics.linker import Linker, Targets, ids_of

# A key is one of these, followed by a name. A constructor is under the name of its type.
TYPE: Final = "type "
CONSTRUCTOR: Final = "constructor "
FUNCTION: Final = "function "
METHOD: Final = "method "
PROPERTY: Final = "property "

MAX_CALLEES: Final = 3  # A commoner name is kept as a name, and matched when its callers are asked for.
MAX_TYPES: Final = 20


class NameLinker(Linker):
    def call_targets(self, index: int) -> Targets:
        called = self.resolver.shared[index]
        assert isinstance(called, Name)
        table, name = self.resolver.table, called.text
        stand_in = unresolved_id(table.seed, name)
        targets: Targets = []
        for sort in called.scope.split():
            key = sort + " "
            entries = table.lookup(key + name)
            if key == METHOD and len(entries) <= MAX_CALLEES:
                entries = entries + table.lookup(PROPERTY + name)
            if len(entries) > MAX_CALLEES:
                targets.append((kinds.UNRESOLVED_MEMBER if key == METHOD else kinds.UNRESOLVED_NAME, stand_in))
                continue
            if key == TYPE:
                entries = entries + table.lookup(CONSTRUCTOR + name)
            for id_ in ids_of(entries):
                targets.append((kinds.MAY_CALL, id_))
        return targets or [(kinds.UNRESOLVED_NAME, stand_in)]

    def site_targets(self, kind: int, index: int) -> Targets:
        site = self.resolver.shared[index]
        base = site.base if isinstance(site, Member) else site
        assert isinstance(base, Name)
        heirs = self._types(base.scope, "", 0) if isinstance(site, Member) else []
        for heir in heirs or [self.source]:
            for id_ in self._types(base.text, base.scope, heir):
                self.add_edge(heir, kinds.MAY_INHERIT, id_)
        return []

    def _types(self, written: str, scope: str, heir: int) -> list[int]:
        """Those of that name in the nearest scope around that has any, or else all."""
        namesakes = self.resolver.table.lookup(TYPE + written.rpartition(".")[2])
        fitting: list[Entry] = []
        for entry in namesakes:
            if entry.id != heir and ("." + entry.origin).endswith("." + written):
                fitting.append(entry)
        while scope:
            scope = scope.rpartition(".")[0]
            full_name = scope + "." + written if scope else written
            near = [entry for entry in fitting if entry.origin == full_name]
            if near:
                fitting = near
                break
        ids = ids_of(tuple(fitting))
        return ids if len(ids) <= MAX_TYPES else []
