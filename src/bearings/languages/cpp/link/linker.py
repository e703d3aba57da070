"""The edges that the sites of C and C++ give."""

from __future__ import annotations

from collections.abc import Sequence

from bearings.facts import kinds
from bearings.facts.entries import Body, Entry, Linked
from bearings.facts.expressions import Call, Member, Name, Op
from bearings.facts.operations import text_at
from bearings.languages.cpp import keys, operations
from bearings.languages.cpp.link import calls, definitions, includes, lifetimes, slots, types, usage
from bearings.languages.cpp.link.rules import Rules
from bearings.languages.cpp.link.values import marked
from bearings.semantics.instances import outside_name
from bearings.semantics.linker import NO_IDS, NO_TARGETS, Linker, Targets, ids_of
from bearings.semantics.lookups import Lookups
from bearings.semantics.values import Functions, Instance, Outside, Static, Value


class CppLinker(Linker):
    def __init__(self, table: Lookups) -> None:
        self.rules = Rules(table)
        super().__init__(self.rules)
        self._references: dict[int, Targets] = {}

    def link(self, path: str, body: Body) -> Linked:
        self._references = {}
        return super().link(path, body)

    def callee_targets(self, callee: Value) -> Targets:
        if type(callee) is Functions and callee.certain:
            chosen = callee.entries[0]
            targets = [(kinds.CALLS, definitions.declaration_of(self.rules, chosen).id)]
            if len(callee.entries) > 1:
                targets += [(kinds.MAY_CALL, id_) for id_ in ids_of(callee.entries[1:])]
            if chosen.kind == "constructor" and type(callee.receiver) is Static:
                targets.append((kinds.INSTANTIATES, callee.receiver.entry.id))
            return targets
        return super().callee_targets(callee)

    def site_targets(self, kind: int, index: int) -> Targets:
        rules = self.rules
        written = rules.shared[index]
        code = operations.code_of(written)
        if type(written) is Op and code == operations.STORED:
            return self._stored(written)
        if type(written) is Op and code == operations.DESTROY_PARTS:
            own = types.this(rules, text_at(written, 0))
            if type(own) is not Instance or isinstance(own.type, str):
                return NO_TARGETS
            if kind == kinds.OVERRIDES:
                return lifetimes.overridden(rules, own.type)
            return lifetimes.destroy_parts(rules, own, lifetimes.MAX_LEVELS)
        if kind != kinds.REFERENCES:
            return super().site_targets(kind, index)
        targets = self._references.get(index)
        if targets is None:
            if type(written) is Op and code == operations.DESTROY:
                is_deleted = operations.code_of(written.operands[0]) == operations.DEREFERENCE
                object_ = rules.evaluate(written.operands[0])
                targets = lifetimes.destroy(rules, marked(object_, 0) if is_deleted else object_, not is_deleted)
            else:
                targets = _references(rules, index)
            self._references[index] = targets
        return targets

    def _stored(self, operation: Op) -> Targets:
        """The edge starts at the field or variable."""
        rules = self.rules
        value = rules.evaluate(operation.operands[1])
        functions = [entry for entry in _named_functions(rules, value) if entry.kind != "macro"]
        holders = slots.holders(rules, operation.operands[0], functions[0]) if functions else []
        for holder in holders if len(holders) <= calls.MAX_POSSIBLE else []:
            for function in functions:
                self.add_edge(definitions.declaration_of(rules, holder).id, kinds.MAY_CALL, function.id)
        return NO_TARGETS

    def used_symbols(self, index: int) -> list[int]:
        entry = usage.used(self.rules, index)
        if entry is None:
            return NO_IDS
        self.use_kind = usage.kind_of_use(entry)
        if not self.use_kind and operations.code_of(self.rules.shared[index]) in (
            operations.TYPE_NAME,
            operations.TYPE,
        ):
            self.use_kind = kinds.READS
        return [entry.id]

    def call_targets(self, index: int) -> Targets:
        targets = super().call_targets(index)
        entry = usage.called_data(self.rules, index)
        if entry is None:
            return targets
        return [*targets, (kinds.USES_TYPE if entry.kind == "alias" else kinds.READS, entry.id)]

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


def _references(rules: Rules, index: int) -> Targets:
    """A name that stands alone: the functions or the class that it may mean, or else a use."""
    value = rules.evaluate(index)
    functions = _named_functions(rules, value)
    if functions:
        return [(kinds.REFERENCES, id_) for id_ in dict.fromkeys([entry.id for entry in functions])]
    targets = [(kinds.REFERENCES, value.entry.id)] if type(value) is Static and value.entry.id else []
    entry = usage.used(rules, index)
    if entry is not None and entry.kind not in kinds.FUNCTION_KINDS and (kinds.REFERENCES, entry.id) not in targets:
        targets.append((usage.kind_of_use(entry) or kinds.READS, entry.id))
    return targets


def _named_functions(rules: Rules, value: Value) -> Sequence[Entry]:
    if type(value) is not Functions:
        return ()
    entries: Sequence[Entry] = [entry for entry in value.entries if _is_function_or_constant(entry)]
    if value.owner is not None:
        return entries
    entries = [entry for entry in entries if not definitions.is_hidden(rules, entry)]
    entries = includes.closest(rules.table, rules.path, entries) if entries else entries
    entries = [definitions.declaration_of(rules, entry) for entry in entries]
    return entries if len({entry.id for entry in entries}) <= calls.MAX_POSSIBLE else ()


def _is_function_or_constant(entry: Entry) -> bool:
    return entry.kind in kinds.FUNCTION_KINDS or (entry.kind == "macro" and not entry.flags & keys.TAKES_ARGUMENTS)
