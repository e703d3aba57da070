"""The edges that sites give, where they differ from every language's."""

from __future__ import annotations

from typing import Final

from bearings.facts import kinds
from bearings.facts.entries import Entry
from bearings.facts.expressions import Call, Expr, Member, Name, Op
from bearings.facts.operations import text_at
from bearings.languages.typescript import operations
from bearings.languages.typescript.keys import last_name
from bearings.languages.typescript.link import members, modules, names, types, uses
from bearings.languages.typescript.link.algebra import Entries, options_of
from bearings.languages.typescript.link.library import is_library
from bearings.languages.typescript.operations import code_of
from bearings.semantics.linker import NO_TARGETS, Linker, Targets, ids_of
from bearings.semantics.resolver import Resolver
from bearings.semantics.values import Either, Functions, Value

MAX_CERTAIN_TARGETS: Final = 4  # A wider union has probably been narrowed in a way that was not understood.


class Edges(Linker):
    def callee_targets(self, callee: Value) -> Targets:
        targets = super().callee_targets(callee)
        if type(callee) is Either and len(targets) > MAX_CERTAIN_TARGETS:
            return [(kinds.MAY_CALL if kind == kinds.CALLS else kind, target) for kind, target in targets]
        return targets

    def site_targets(self, kind: int, index: int) -> Targets:
        site = self.resolver.shared[index]
        if kind == kinds.OVERRIDES and type(site) is Member and code_of(site.base) == operations.STATED:
            return [(kind, id_) for id_ in _implemented(self.resolver, site) if id_ != self.source]
        targets = super().site_targets(kind, index)
        if kind == kinds.IMPORTS and not targets and type(site) is Op:
            folder = self.resolver.path.rpartition("/")[0]
            files = modules.conditional_files(self.resolver.table, folder, text_at(site, 0), False)
            return [(kind, file.id) for file in files]
        if kind == kinds.REFERENCES:
            return _with_uses(targets, kinds.READS, uses.stand_ins(self.resolver, site))
        if kind == kinds.INHERITS:
            return _with_uses(targets, kinds.USES_TYPE, uses.stand_ins(self.resolver, site))
        return targets

    def call_targets(self, index: int) -> Targets:
        call = self.resolver.shared[index]
        assert type(call) is Call
        callee = self.resolver.shared_callee(index, call)
        is_stub = type(callee) is Functions and is_library(callee.entries[0].path)
        targets = NO_TARGETS if is_stub else super().call_targets(index)
        named = uses.stand_ins(self.resolver, call.callee)
        if len(named) == 1 and type(callee) is Functions and _is_made_from(named[0], callee.entries[0]):
            return _with_uses(targets, kinds.CALLS, named)
        return _with_uses(targets, kinds.READS, named)

    def used_symbols(self, index: int) -> list[int]:
        return uses.used_symbols(self.resolver, index)

    def is_bound(self, call: Call, methods: Functions) -> bool:
        callee = self.resolver.written(call.callee)
        # A prototype is what `super` stands for.
        return type(callee) is Member and code_of(self.resolver.written(callee.base)) == operations.PROTOTYPE

    def overrides(self, method: Entry, inherited: Entry) -> bool:
        return True

    def unresolved(self, call: Expr) -> Targets:
        """The member of a module that cannot be found is a function, not a method."""
        if type(call) is Call and type(call.callee) is Member and _is_module(self.resolver, call.callee.base):
            call = Call(Name("", call.callee.name))
        return super().unresolved(call)


def _with_uses(targets: Targets, kind: int, used: Entries) -> Targets:
    """Add edges to the symbols that have none yet."""
    if not used:
        return targets
    reached = [target for _, target in targets]
    return targets + [(kind, id_) for id_ in ids_of(used) if id_ not in reached]


def _is_made_from(variable: Entry, function: Entry) -> bool:
    """Whether a call gave a function a second name, as `backoff = Object.assign(wait, {})` does. Both are called."""
    if variable.kind != "variable" or type(variable.type) is not Call:
        return False
    return last_name(variable.key) != last_name(function.key)


def _implemented(resolver: Resolver, method: Member) -> list[int]:
    """A method of an object literal implements the member of the type that the literal is given as."""
    found: list[Entry] = []
    for option in options_of(types.apparent(resolver, resolver.evaluate(method.base))):
        found.extend(members.declared_member(resolver, option, method.name)[0])
    return ids_of(tuple(found))


def _is_module(resolver: Resolver, expression: Expr) -> bool:
    expression = resolver.written(expression)
    if type(expression) is Name and (entries := names.declarations(resolver, expression)):
        expression = entries[0].type
    return code_of(expression) == operations.MODULE
