"""The edges of each kind of site, also where no call is written."""

from __future__ import annotations

from typing import Final

from bearings.facts import kinds
from bearings.facts.entries import Entry
from bearings.facts.expressions import Expr, Member, Op
from bearings.facts.kinds import TYPE_KINDS
from bearings.facts.operations import text_at
from bearings.languages.python import keys, operations
from bearings.languages.python.link import (
    finding,
    hierarchy,
    members,
    modules,
    special_methods,
    standard_types,
    uses,
)
from bearings.semantics.instances import outside_name
from bearings.semantics.linker import NO_TARGETS, Targets, ids_of, named_entries
from bearings.semantics.resolver import Resolver
from bearings.semantics.values import Functions, Instance, Outside, Resolution, Static, Value

RUNNING: Final = frozenset({operations.ELEMENT, operations.ENTER, operations.ITEM, operations.OPERATOR})
"""The operations that may run a special method."""


def of_reference(resolver: Resolver, index: int) -> Targets:
    written = resolver.shared[index]
    if type(written) is Member:
        return of_attribute(resolver, resolver.evaluate(written.base), written.name)
    if type(written) is Op:
        code = written.code
        if code in RUNNING:
            return _of_special_methods(resolver, written)
        if code == operations.STORE:
            return _of_store(resolver, written, text_at(written, 2))
        if code == operations.UPDATE:
            read = of_attribute(resolver, resolver.evaluate(written.operands[0]), text_at(written, 1))
            return [target for target in read if target[0] == kinds.CALLS] + _of_store(resolver, written, "setter")
        if code == operations.AS_TYPE:
            named = written.operands[0]
            assert isinstance(named, int)
            targets = of_reference(resolver, named)
            return [(kinds.USES_TYPE if kind == kinds.READS else kind, id_) for kind, id_ in targets]
        if code == operations.DOTTED:
            return _of_entries(uses.named_by_string(resolver, text_at(written, 0)), runs_getters=False)
    referred = _all(kinds.REFERENCES, tuple(named_entries(resolver.evaluate(index), kinds.REFERENCES)))
    return referred if isinstance(written, int) else referred + of_variables(resolver, index)


def of_variables(resolver: Resolver, name: Expr) -> Targets:
    return _all(kinds.READS, uses.variables(resolver.resolve(name).declarations))


def of_attribute(resolver: Resolver, base: Value, name: str) -> Targets:
    """Reading a property calls it; reading a function or class refers to it."""
    if base is None or type(base) is Outside:
        return NO_TARGETS
    entries = uses.attribute(resolver, base, name)
    if type(base) is Static and entries and entries[0].kind == "variable":  # It may stand for a function or class.
        held = named_entries(members.member(resolver, base, name), kinds.REFERENCES)
        entries += tuple(held)
    return _of_entries(entries, runs_getters=type(base) is not Static and outside_name(base) != "type")


def of_method_call(resolver: Resolver, callee: Member, found: Resolution, targets: Targets) -> Targets:
    """Add to the edges of `base.name()`, where the name is not simply a method's."""
    base = resolver.evaluate(callee.base)
    if targets and targets[0][0] == kinds.UNRESOLVED_MEMBER and _is_module(resolver, callee.base, base):
        targets = [(kinds.UNRESOLVED_NAME, targets[0][1])]
    if type(base) is Functions:  # As in `task.delay()`: a decorator gave the function more ways to be used.
        return _all(kinds.REFERENCES, base.entries) + targets
    if not found.declarations:
        return targets
    return [target for target in of_attribute(resolver, base, callee.name) if target[0] != kinds.REFERENCES] + targets


def of_override(resolver: Resolver, class_: Value, name: str, source: int) -> Targets:
    """The nearest method of that name along each base, or for a field the nearest field or property."""
    inherited: list[Entry] = []
    if type(class_) is Static:
        for base in resolver.bases(class_.entry):
            inherited.extend(resolver.table.remember(_inherited, resolver, base.type, name) or ())
        if inherited:
            own = resolver.table.lookup(class_.entry.members + name)
            is_field = any(entry.id == source and entry.kind == "field" for entry in own)
            wanted = ("field", "property") if is_field else ("method", "property")
            inherited = [entry for entry in inherited if entry.kind in wanted]
    return _all(kinds.OVERRIDES, tuple(inherited))


def of_import(resolver: Resolver, operation: Op) -> Targets:
    """The files of a module and of the submodules imported from it, with their stubs."""
    dotted = text_at(operation, 0)
    names = [text_at(operation, position) for position in range(1, len(operation.operands))]
    module = finding.import_module(resolver, dotted)
    imported = [module]
    if type(module) is Outside and not standard_types.is_standard(dotted):
        imported.extend([members.member(resolver, module, name) for name in names])
    elif type(module) is Static and (not module.entry.id or keys.is_package(module.entry.path)):
        imported.extend([finding.submodule(resolver, module.entry, name) for name in names])
    files: list[Entry] = []
    for found in imported:
        if type(found) is Static and found.entry.id:
            files.extend(resolver.table.lookup(keys.MODULE + found.entry.members[:-1]))
    return [(kinds.IMPORTS, entry.id) for entry in dict.fromkeys(files) if entry.path != resolver.path]


def _all(kind: int, entries: tuple[Entry, ...]) -> Targets:
    return [(kind, id_) for id_ in ids_of(entries)] if entries else NO_TARGETS


def _inherited(resolver: Resolver, base: Entry | str, name: str) -> tuple[Entry, ...]:
    return hierarchy.nearest(resolver, Instance(base), name)


def _is_module(resolver: Resolver, expression: Expr, value: Value) -> bool:
    """What is called on a module that was not found, or lacks the name, may be any function of that name."""
    if value is not None:
        return type(value) is Static and value.entry.kind not in TYPE_KINDS
    written = resolver.written(expression)
    return type(written) is Op and written.code == operations.MODULE


def _of_entries(entries: tuple[Entry, ...], *, runs_getters: bool) -> Targets:
    targets: Targets = []
    for entry in entries:
        kind = kinds.REFERENCES if entry.kind in modules.DEFINITION_KINDS else kinds.READS
        if entry.kind == "property" and (runs_getters or entry.flags & keys.CLASS_METHOD):
            kind = kinds.CALLS
        if entry.id and (kind, entry.id) not in targets:
            targets.append((kind, entry.id))
    return targets


def _of_store(resolver: Resolver, operation: Op, accessor: str) -> Targets:
    """The attribute is written, and a property's accessor is called."""
    base, name = resolver.evaluate(operation.operands[0]), text_at(operation, 1)
    entries = uses.attribute(resolver, base, name)
    run: list[Entry] = []
    if entries and resolver.table.lookup(keys.SETTABLE + name):
        for option in uses.project_options(base):
            if type(option) is Instance:
                run.extend(hierarchy.nearest(resolver, option, f"{name}.{accessor}"))
    return _all(kinds.CALLS, tuple(run)) + _all(kinds.WRITES, entries)


def _of_special_methods(resolver: Resolver, operation: Op) -> Targets:
    base = resolver.evaluate(operation.operands[0])
    if base is None or outside_name(base):
        return NO_TARGETS
    run: list[Entry] = []
    fields: list[Entry] = []
    for option in uses.project_options(base):
        if type(option) is Instance:
            run.extend(_implicit_methods(resolver, operation, option))
            fields.extend(uses.typed_key(resolver, option, operation.operands[-1]))
    kind = kinds.READS if operation.code == operations.ITEM else kinds.WRITES
    return _all(kinds.CALLS, tuple(run)) + _all(kind, tuple(fields))


def _implicit_methods(resolver: Resolver, operation: Op, base: Instance) -> tuple[Entry, ...]:
    code = operation.code
    if code == operations.OPERATOR:
        return _entries(special_methods.operator_method(resolver, base, text_at(operation, 1)))
    if code == operations.ITEM:
        return _entries(special_methods.find(resolver, base, "__getitem__"))
    if code == operations.ELEMENT:
        return _entries(special_methods.find(resolver, base, "__iter__", "__aiter__"))
    entering = _entries(special_methods.find(resolver, base, "__enter__", "__aenter__"))
    return entering + _entries(special_methods.find(resolver, base, "__exit__", "__aexit__"))


def _entries(method: Functions | None) -> tuple[Entry, ...]:
    return () if method is None else method.entries
