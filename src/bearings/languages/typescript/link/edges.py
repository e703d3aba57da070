"""The edges that sites give, where they differ from every language's."""

from __future__ import annotations

from typing import Final

from bearings.facts import kinds
from bearings.facts.entries import Entry
from bearings.facts.expressions import Call, Expr, Member, Name
from bearings.languages.typescript import operations
from bearings.languages.typescript.link import members, names, types
from bearings.languages.typescript.link.algebra import options_of
from bearings.languages.typescript.operations import code_of
from bearings.semantics.linker import Linker, Targets, ids_of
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
        return super().site_targets(kind, index)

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
