"""Turns one file's sites into edges. A language's rules are a subclass of `Linker`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from bearings.facts import kinds
from bearings.facts.entries import Linked as Linked
from bearings.facts.hashing import unresolved_id
from bearings.facts.kinds import CALLS, DEFINES, LINE_SHIFT
from bearings.languages.old.adapter import Adapter as Adapter
from bearings.languages.old.expressions import Call, Expr, Member, Name, Op
from bearings.languages.old.facts import Body, Entry
from bearings.languages.old.resolver import Resolver
from bearings.semantics.values import Either, Functions, Instance, Outside, Static, Value

Targets = Sequence[tuple[int, int]]
"""Pairs of edge kind and target id."""


class Linker(Resolver):
    def link(self, path: str, body: Body) -> Linked:
        used = self._begin_file()
        self.path, self.shared = path, body.shared
        self._values, self._callees = {}, {}
        edges: list[int] = []
        declared_as: dict[int, int] = {}
        calls: dict[int, Targets] = {}
        sites = iter(body.sites)
        for kind, source, line, index in zip(sites, sites, sites, sites, strict=True):
            if source in declared_as:
                source = declared_as[source]
            if kind != CALLS or (targets := calls.get(index)) is None:
                try:
                    if kind != CALLS:
                        targets = self.site_targets(kind, source, body.shared[index])
                    else:
                        targets = calls[index] = self.call_targets(index)
                except RecursionError:
                    targets = () if kind != CALLS else self._unresolved(body.shared[index])
                if kind == DEFINES and targets:
                    declared_as[source] = targets[0][1]
            for edge_kind, target in targets:
                edges += (source, target, line << LINE_SHIFT | edge_kind)
        return Linked(edges, used)

    # The rules of a language.

    def overrides(self, method: Entry, inherited: Entry) -> bool:
        """Whether a method overrides a base's member of the same name."""
        return inherited.kind == method.kind

    def is_bound(self, call: Call, methods: Functions) -> bool:
        """Whether a call runs the very method that it names, whatever the receiver's class overrides."""
        return False

    def may_be_own(self, call: Call, callee: Outside) -> bool:
        """Whether what passes for another library's function may be the project's after all."""
        return False

    def written(self, expression: Expr) -> Expr:
        return self.shared[expression] if type(expression) is int else expression

    def site_targets(self, kind: int, source: int, expression: Expr) -> Targets:
        """The edges of a site that is not a call."""
        if kind == kinds.OVERRIDES:
            assert isinstance(expression, Member)
            return [(kind, target) for target in self._overridden(source, expression)]
        targets = [entry.id for entry in named_entries(self.evaluate(expression), kind) if entry.id]
        if kind == DEFINES:
            return [(kind, targets[0])] if targets and source not in targets else ()
        return [(kind, target) for target in dict.fromkeys(targets)]

    def callee_targets(self, callee: Value) -> Targets:
        """The edges of a call, given what `select` chose."""
        if isinstance(callee, Functions):
            kind = CALLS if callee.certain else kinds.MAY_CALL
            targets = [(kind, entry.id) for entry in callee.entries if entry.id]
            if callee.entries[0].kind == "constructor" and isinstance(callee.receiver, Static):
                targets.append((kinds.INSTANTIATES, callee.receiver.entry.id))
            return targets if len(targets) < 2 else list(dict.fromkeys(targets))
        if isinstance(callee, Static) and callee.entry.kind in kinds.TYPE_KINDS and callee.entry.id:
            return [(CALLS, callee.entry.id)]
        if isinstance(callee, Either):
            return list(dict.fromkeys(target for option in callee.options for target in self.callee_targets(option)))
        return ()

    def call_targets(self, index: int) -> Targets:
        """The edges of the call that is one of the file's shared expressions."""
        call = self.shared[index]
        assert isinstance(call, Call)
        callee = self.shared_callee(index, call)
        if isinstance(callee, Outside):
            doubted = self.may_be_own(call, callee)
            return [(kinds.FOREIGN_MEMBER, unresolved_id(self._seed, callee.name))] if doubted else ()
        if isinstance(callee, Either) and all(isinstance(option, Outside) for option in callee.options):
            return ()
        targets = self.callee_targets(callee)
        if type(callee) is Functions and callee.owner is not None and self.is_bound(call, callee):
            return [(kind | kinds.BOUND, target) for kind, target in targets] or self._unresolved(call)
        return targets or self._unresolved(call)

    def _unresolved(self, call: Expr) -> Targets:
        """Keep the name of a call that led nowhere: whatever has that name may be its target."""
        callee = call.callee if isinstance(call, Call) else None
        while isinstance(callee, int) or (isinstance(callee, Op) and callee.name == "apply"):
            callee = self.shared[callee] if isinstance(callee, int) else callee.operands[0]
        if isinstance(callee, Member):
            return [(kinds.UNRESOLVED_MEMBER, unresolved_id(self._seed, callee.name))]
        return [(kinds.UNRESOLVED_NAME, unresolved_id(self._seed, callee.text if isinstance(callee, Name) else ""))]

    def _overridden(self, source: int, site: Member) -> list[int]:
        """The nearest overridden method along each base."""
        owner = self.instance_of(self.evaluate(site.base))
        if not isinstance(owner, Instance) or isinstance(owner.type, str):
            return []
        method = next((entry for entry in self.own_members(owner.type, site.name) if entry.id == source), None)
        found: dict[int, None] = {}
        pending, seen = [owner.type], {owner.type}
        while method is not None and pending:
            for base in self.bases(pending.pop()):
                if isinstance(base.type, str) or base.type in seen:
                    continue
                seen.add(base.type)
                members = self.own_members(base.type, site.name)
                matches = [entry.id for entry in members if entry.id and self.overrides(method, entry)]
                found.update(dict.fromkeys(matches))
                if not matches:
                    pending.append(base.type)
        return [target for target in found if target != source]


def named_entries(value: Value, kind: int) -> Iterator[Entry]:
    if isinstance(value, Functions):
        yield from value.entries
    elif isinstance(value, Static):
        if kind != kinds.REFERENCES or value.entry.kind in kinds.TYPE_KINDS:
            yield value.entry
    elif isinstance(value, Instance) and kind == kinds.INHERITS and not isinstance(value.type, str):
        yield value.type
    elif isinstance(value, Either):
        for option in value.options:
            yield from named_entries(option, kind)
