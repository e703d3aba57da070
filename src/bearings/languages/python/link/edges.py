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
    fixtures,
    hierarchy,
    members,
    modules,
    special_methods,
    standard_types,
)
from bearings.languages.python.link.unions import (
    outside_name,
)
from bearings.semantics.linker import NO_TARGETS, Targets, ids_of, named_entries
from bearings.semantics.resolver import Resolver
from bearings.semantics.values import Either, Functions, Instance, Outside, Static, Value, Variable

IMPLICIT: Final = frozenset(
    {operations.ELEMENT, operations.ENTER, operations.ITEM, operations.OPERATOR, operations.STORE}
)


def of_attribute(resolver: Resolver, base: Value, name: str) -> Targets:
    """Reading a property calls it; reading a function or class refers to it."""
    if base is None or type(base) is Outside or outside_name(base):
        return NO_TARGETS
    return resolver.table.remember(_attribute_targets, resolver, base, name) or NO_TARGETS


def of_method_call(resolver: Resolver, callee: Member, targets: Targets) -> Targets:
    """Add to the edges of `base.name()`, where the name is not simply a method's."""
    base = resolver.evaluate(callee.base)
    if targets and targets[0][0] == kinds.UNRESOLVED_MEMBER and _is_module(resolver, callee.base, base):
        return [(kinds.UNRESOLVED_NAME, targets[0][1])]
    if type(base) is Functions:  # As in `task.delay()`: a decorator gave the function more ways to be used.
        return [(kinds.REFERENCES, id_) for id_ in ids_of(base.entries)] + targets
    getters = [target for target in of_attribute(resolver, base, callee.name) if target[0] == kinds.CALLS]
    return getters + targets if getters else targets


def of_fixture(resolver: Resolver, name: str, source: int) -> Targets:
    fixture = fixtures.find(resolver, name, source)
    return NO_TARGETS if fixture is None else [(kinds.REFERENCES, fixture.id)]


def of_implicit_call(resolver: Resolver, operation: Op) -> Targets:
    if operation.code == operations.STORE and not resolver.table.lookup(keys.SETTABLE + text_at(operation, 1)):
        return NO_TARGETS
    base = resolver.evaluate(operation.operands[0])
    if base is None or outside_name(base):
        return NO_TARGETS
    run: list[Entry] = []
    for option in _project_options(base):
        if type(option) is Instance:
            run.extend(_implicit_methods(resolver, operation, option))
    return [(kinds.CALLS, id_) for id_ in ids_of(tuple(run))]


def of_override(resolver: Resolver, class_: Value, name: str) -> Targets:
    """The nearest method of that name along each base."""
    inherited: list[Entry] = []
    if type(class_) is Static:
        for base in resolver.bases(class_.entry):
            inherited.extend(resolver.table.remember(_inherited, resolver, base.type, name) or ())
    return [(kinds.OVERRIDES, id_) for id_ in ids_of(tuple(inherited))] if inherited else NO_TARGETS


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


def _inherited(resolver: Resolver, base: Entry | str, name: str) -> tuple[Entry, ...]:
    entries = hierarchy.nearest(resolver, Instance(base), name)
    return tuple([entry for entry in entries if entry.kind in ("method", "property")])


def _is_module(resolver: Resolver, expression: Expr, value: Value) -> bool:
    """What is called on a module that was not found, or lacks the name, may be any function of that name."""
    if value is not None:
        return type(value) is Static and value.entry.kind not in TYPE_KINDS
    written = resolver.written(expression)
    return type(written) is Op and written.code == operations.MODULE


def _attribute_targets(resolver: Resolver, base: Value, name: str) -> Targets:
    targets: Targets = []
    for option in _project_options(base):
        if type(option) is Static and option.entry.kind not in TYPE_KINDS:
            named = named_entries(members.member(resolver, option, name), kinds.REFERENCES)
            targets += [(kinds.REFERENCES, entry.id) for entry in named]
            continue
        for entry in hierarchy.nearest(resolver, members.as_instance(option), name):
            if entry.kind == "property" and (type(option) is Instance or entry.flags & keys.CLASS_METHOD):
                targets.append((kinds.CALLS, entry.id))
            elif entry.kind in modules.DEFINITION_KINDS:
                targets.append((kinds.REFERENCES, entry.id))
    return targets if len(targets) < 2 else list(dict.fromkeys(targets))


def _project_options(value: Value) -> list[Instance | Static]:
    if type(value) is Static or (type(value) is Instance and not isinstance(value.type, str)):
        return [value]
    parts = value.options if type(value) is Either else value.bounds if type(value) is Variable else ()
    return [option for part in parts for option in _project_options(part)]


def _implicit_methods(resolver: Resolver, operation: Op, base: Instance) -> tuple[Entry, ...]:
    code = operation.code
    if code == operations.STORE:
        return hierarchy.nearest(resolver, base, text_at(operation, 1) + keys.SETTER)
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
