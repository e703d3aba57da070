"""The edges that a Rust file's sites give."""

from __future__ import annotations

from collections.abc import Sequence

from bearings.facts import kinds
from bearings.languages.old.expressions import Call, Expr, Member, Op
from bearings.languages.old.facts import Body, Entry
from bearings.languages.old.linker import Linked, Targets
from bearings.languages.old.lookups import Table
from bearings.languages.rust import keys
from bearings.languages.rust.link.generics import (
    argument,
    is_a,
    name_of,
    referent,
)
from bearings.languages.rust.link.names import TYPES
from bearings.languages.rust.link.operands import Operands
from bearings.languages.rust.link.traits import Header
from bearings.semantics.values import Functions, Instance, Outside, Static, Value

MAX_POSSIBLE_TARGETS = 16  # Beyond this, the call is kept by its name alone, which says as much with one edge.


class Rules(Operands):
    def __init__(self, table: Table, seed: int, roots: Sequence[str]) -> None:
        super().__init__(table, seed, roots)
        self._impl_edges: list[int] = []

    def link(self, path: str, body: Body) -> Linked:
        self._impl_edges = []
        linked = super().link(path, body)
        # An impl's edge starts at its type, which is known only now.
        sources = iter(self._impl_edges)
        edges = linked.edges
        for position in range(0, len(edges), 3) if self._impl_edges else ():
            if edges[position + 2] % (1 << kinds.LINE_SHIFT) == kinds.INHERITS:
                edges[position] = next(sources)
        return linked

    def shared_callee(self, index: int, call: Call) -> Value:
        if index not in self._callees:
            callee = self.evaluate(call.callee)
            if _is_trait_path(callee):
                written = call.callee
                expected = self.evaluate(written.operands[1]) if isinstance(written, Op) else None
                callee = self.through_trait(callee, self.values(call.arguments), expected)
            self._callees[index] = self.select(callee, call.arguments)
        return self._callees[index]

    def callee_targets(self, callee: Value) -> Targets:
        if isinstance(callee, Functions):
            first, *others = callee.entries
            kind = kinds.CALLS if callee.certain else kinds.MAY_CALL
            declared = [] if callee.certain else self._shared_declaration(callee.entries)
            if not callee.certain and len(others) >= MAX_POSSIBLE_TARGETS:
                return declared
            return [
                *declared,
                (kind, first.id),
                *[(kinds.MAY_CALL, entry.id) for entry in others if entry.id != first.id],
            ]
        if isinstance(callee, Static) and callee.entry.kind in ("struct", "enumerator", "macro") and callee.entry.id:
            return [(kinds.CALLS, callee.entry.id)]
        return ()

    def site_targets(self, kind: int, source: int, expression: Expr) -> Targets:
        if kind == kinds.REFERENCES or kind == kinds.INSTANTIATES:
            return [(kind, entry.id) for entry in self._named(self.evaluate(expression)) if entry.id]
        if not isinstance(expression, Op):
            return ()
        if kind == kinds.IMPORTS:
            files = dict.fromkeys(self._imported_files(expression))
            return [(kind, file.id) for file in files if file and file.path != self.path]
        if kind == kinds.OVERRIDES:
            owner, name = map(str, expression.operands)
            return [(kind, entry.id) for entry in self._declarations(self.header(self.path, owner), name)]
        if expression.name == "impl":
            impl = self.header(self.path, str(expression.operands[0]))
            type_, base = (referent(impl.type), impl.trait) if impl else (None, None)
            source = type_.type.id if isinstance(type_, Instance) and isinstance(type_.type, Entry) else 0
        else:
            base = found if isinstance(found := self.evaluate(expression), Instance) else None
        if not source or base is None or isinstance(base.type, str) or base.type.kind != "trait":
            return ()
        self._impl_edges.append(source)
        return [(kind, base.type.id)]

    def _unresolved(self, call: Expr) -> Targets:
        callee = call.callee if isinstance(call, Call) else None
        while isinstance(callee, int) or (isinstance(callee, Op) and callee.name in ("apply", "returning")):
            callee = self.shared[callee] if isinstance(callee, int) else callee.operands[0]
        if isinstance(callee, Op) and callee.name in ("method", "associated"):
            return super()._unresolved(Call(Member(None, str(callee.operands[1]))))
        return super()._unresolved(Call(callee))

    def _declarations(self, impl: Header | None, name: str) -> list[Entry]:
        """What the trait of an impl declares under a name."""
        trait = impl.trait.type if impl and impl.trait else None
        if not isinstance(trait, Entry):
            return []
        return [
            entry
            for entry in self.lookup(keys.trait_member(name))
            if (holder := self.holder_of(entry)) and holder.entry.id == trait.id
        ]

    def _shared_declaration(self, functions: Sequence[Entry]) -> Targets:
        """Where the impl is in doubt and the trait is not, the trait's function is certainly called."""
        found = {tuple(self._declarations(self.holder_of(entry), name_of(entry))) for entry in functions}
        return [(kinds.CALLS, entry.id) for entry in found.pop()[:1]] if len(found) == 1 else ()

    def _named(self, value: Value) -> Sequence[Entry]:
        """The functions and types that a path names, when it is not called."""
        if isinstance(value, Functions):
            return value.entries
        named = value.entry if isinstance(value, Static) else value.type if isinstance(value, Instance) else None
        return (named,) if isinstance(named, Entry) and named.kind in ("struct", "union", "enum", "enumerator") else ()

    def _imported_files(self, site: Op) -> list[Entry | None]:
        if site.name == "file":
            return [self.file_entry(str(site.operands[0]))]
        scope, name, *path = map(str, site.operands)
        declared = self.lookup(keys.item(self.path, scope, name))
        if site.name == "mod":
            return [self.module_file(entry) for entry in declared if entry.kind == "mod"]
        if site.name == "use":
            return [self.imported_file(entry) for entry in declared if entry.kind == "alias" and entry.type == path[0]]
        found = self.resolve((self.path, scope), name, TYPES)
        return list(found) if isinstance(found, tuple) else []


def _is_trait_path(callee: Value) -> bool:
    if isinstance(callee, Functions):
        return callee.owner is not None and callee.owner.arguments[0] is None
    return isinstance(callee, Outside) and is_a(argument(callee.receiver, 1), "trait")
