"""The edges that the sites of C and C++ give."""

from __future__ import annotations

from collections.abc import Sequence

from bearings.facts import kinds
from bearings.facts.entries import Entry
from bearings.facts.expressions import Call, Member, Name
from bearings.languages.cpp import keys
from bearings.languages.cpp.link import calls, definitions, includes
from bearings.languages.cpp.link.rules import Rules
from bearings.languages.cpp.link.values import outside_name
from bearings.semantics.linker import NO_TARGETS, Linker, Targets
from bearings.semantics.lookups import Lookups
from bearings.semantics.values import Functions, Instance, Outside, Static, Value


class CppLinker(Linker):
    def __init__(self, table: Lookups) -> None:
        self.rules = Rules(table)
        super().__init__(self.rules)

    def callee_targets(self, callee: Value) -> Targets:
        if type(callee) is Functions and callee.certain:
            chosen = callee.entries[0]
            if chosen.kind != "constructor":
                return [(kinds.CALLS, definitions.declaration_of(self.rules, chosen).id)]
        return super().callee_targets(callee)

    def site_targets(self, kind: int, index: int) -> Targets:
        if kind == kinds.REFERENCES:
            return _references(self.rules, self.rules.evaluate(index))
        return super().site_targets(kind, index)

    def overrides(self, method: Entry, inherited: Entry) -> bool:
        return definitions.overrides(self.rules, method, inherited)

    def is_bound(self, call: Call, methods: Functions) -> bool:
        """`Base::f()` and `object.Base::f()` are no virtual calls."""
        callee = self.rules.written(call.callee)
        is_qualified = "::" in callee.text if type(callee) is Name else type(methods.receiver) is Static
        return is_qualified and methods.entries[0].kind == "method"

    def may_be_own(self, call: Call, callee: Outside) -> bool:
        """A class that was not found may be one that a macro declares. The standard library's are in lower case."""
        receiver = callee.receiver
        if type(receiver) is not Instance or receiver.arguments or not outside_name(receiver)[:1].isupper():
            return False
        return type(self.rules.written(call.callee)) is Member


def _references(rules: Rules, value: Value) -> Targets:
    """The functions, or the class, that a name which stands alone may mean."""
    if type(value) is Static and value.entry.id:
        return [(kinds.REFERENCES, value.entry.id)]
    if type(value) is not Functions:
        return NO_TARGETS
    entries: Sequence[Entry] = [entry for entry in value.entries if _is_function_or_constant(entry)]
    if value.owner is None:
        entries = [entry for entry in entries if entry.path == rules.path or not definitions.is_private(entry)]
        entries = includes.closest(rules.table, rules.path, entries) if entries else entries
        entries = [definitions.declaration_of(rules, entry) for entry in entries]
    ids = dict.fromkeys([entry.id for entry in entries])
    if len(ids) > calls.MAX_POSSIBLE and value.owner is None:
        return NO_TARGETS
    return [(kinds.REFERENCES, id_) for id_ in ids]


def _is_function_or_constant(entry: Entry) -> bool:
    return entry.kind in kinds.FUNCTION_KINDS or (entry.kind == "macro" and not entry.flags & keys.TAKES_ARGUMENTS)
