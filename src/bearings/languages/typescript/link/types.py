"""Evaluates types: references, generics, computed types, and what iterating, indexing and awaiting give."""

from __future__ import annotations

from typing import Final

from bearings.facts.entries import Entry
from bearings.facts.expressions import Expr, Member, Name
from bearings.languages.typescript.keys import (
    ASYNC_ITERATOR,
    GLOBAL,
    INDEX_SIGNATURE,
    ITERATOR,
)
from bearings.languages.typescript.link import calls, hierarchy, names, narrowing
from bearings.languages.typescript.link.algebra import (
    COMPUTED,
    INTERSECTION,
    RECORD,
    STRING,
    TEXT,
    Bindings,
    Entries,
    bounded,
    built,
    form_of,
    intersection,
    options_of,
    parts_of,
    union,
)
from bearings.languages.typescript.link.library import SAME_AS, is_library, library_entries
from bearings.semantics.resolver import Resolver
from bearings.semantics.substitution import is_generic
from bearings.semantics.values import Either, Functions, Instance, Outside, Static, Value, Variable

SEQUENCES: Final = frozenset({"Array", "Set", "Iterable"})


def named_type(resolver: Resolver, name: Expr, arguments: tuple[Value, ...]) -> Value:
    if entry := type_among(names.declarations(resolver, name)):
        return declared_type(resolver, entry, arguments)
    if isinstance(name, Name) and name.scope[0] == GLOBAL:
        return outside_type(resolver, name.text, arguments)
    if isinstance(name, Member) and isinstance(resolver.evaluate(name.base), Outside):
        return outside_type(resolver, name.name, arguments)
    return prototype(resolver, resolver.evaluate(name), arguments)


def declared_type(resolver: Resolver, entry: Entry, arguments: tuple[Value, ...]) -> Value:
    if is_library(entry.path) and entry.kind != "alias":
        return built(entry.key.rpartition(":")[2], arguments)
    if entry.kind == "enum":
        return Instance("enum")
    if entry.kind == "namespace":
        return None
    for position in range(len(arguments), len(entry.generics)):
        default = (resolver.table.remember(_defaults, resolver, entry) or ())[position : position + 1]
        known = dict(zip(entry.generics, arguments, strict=False))
        arguments += (instantiate(resolver, default[0], known) if default else None,)
    if entry.kind in ("alias", "enumerator"):
        return resolver.table.remember(_expand, resolver, entry, arguments)
    return bounded(Instance(entry, arguments)) if arguments else Instance(entry)


def outside_type(resolver: Resolver, name: str, arguments: tuple[Value, ...]) -> Value:
    name = SAME_AS.get(name, name)
    declared = library_entries(name)
    if declared and declared[0].kind == "alias":
        return declared_type(resolver, declared[0], arguments)
    if name == "Awaited":
        return computed(resolver, name, arguments[:1] or (None,))
    return None if name in ("Object", "Parameters") else built(name, arguments)


def prototype(resolver: Resolver, constructor: Value, arguments: tuple[Value, ...] = ()) -> Value:
    """The type of the instances of a class, given as a value."""
    constructor = names.whole_export(resolver, apparent(resolver, constructor))
    if isinstance(constructor, Static):
        is_class = constructor.entry.kind == "class"
        return declared_type(resolver, constructor.entry, arguments or constructor.arguments) if is_class else None
    if isinstance(constructor, Outside):
        return outside_type(resolver, constructor.name, arguments or constructor.arguments)
    if isinstance(constructor, Functions) and constructor.entries[0].kind in ("function", "method"):
        return Instance(constructor.entries[0])
    if isinstance(constructor, Either):
        return union([prototype(resolver, option, arguments) for option in constructor.options])
    if parts := parts_of(constructor, INTERSECTION):
        return intersection([prototype(resolver, part, arguments) for part in parts])
    return calls.result_of(resolver, resolver.select(constructor, ()), ())


def instantiate(resolver: Resolver, value: Value, bindings: Bindings) -> Value:
    """Put type arguments in the place of type parameters."""
    if not bindings or value is None:
        return value
    result = _instantiate(resolver, value, bindings)
    return result if result is value else bounded(result)


def apparent(resolver: Resolver, value: Value) -> Value:
    """What is known of a value whose type is a type parameter, or is computed from one."""
    while type(value) is Variable:
        value = value.bounds[0] if value.bounds else None
    if type(value) is not Instance or not value.arguments or value.type not in COMPUTED:
        return value
    resolver.depth.enter()
    parts = value.arguments
    first = apparent(resolver, parts[0])
    if value.type == "lookup":
        value = apparent(resolver, index(resolver, first, parts[1]))
    elif value.type == "Awaited":
        value = apparent(resolver, awaited(resolver, first))
    elif first is None:
        value = union([apparent(resolver, parts[2]), apparent(resolver, parts[3])])
    else:
        branches = [narrowing.conditional(resolver, each, parts[1], parts[2], parts[3]) for each in options_of(first)]
        value = union([apparent(resolver, branch) for branch in branches])
    resolver.depth.leave()
    return value


def computed(resolver: Resolver, form: str, parts: tuple[Value, ...]) -> Value:
    """A lookup, conditional or awaited type. It waits for as long as it depends on a type parameter."""
    if _is_open(parts[0]) or (form == "lookup" and _is_open(parts[1])):
        return built(form, parts)
    if form == "conditional":
        resolver.depth.enter()
        decided = narrowing.conditional(resolver, parts[0], parts[1], parts[2], parts[3])
        resolver.depth.leave()
        return decided
    return index(resolver, parts[0], parts[1]) if form == "lookup" else awaited(resolver, parts[0])


def index(resolver: Resolver, base: Value, key: Value) -> Value:
    """`base[key]`."""
    key, base = apparent(resolver, key), apparent(resolver, base)
    if isinstance(base, Either):
        return union([index(resolver, option, key) for option in base.options])
    keys = [form_of(option) for option in options_of(key)]
    if all(each.startswith(TEXT) for each in keys):
        found = union([resolver.member(base, each[1:]) for each in keys])
        if found is not None and not isinstance(found, Outside):
            return found
    form = form_of(base)
    if form in ("Array", "tuple", "string"):
        return element(resolver, base)
    if form == "Record" or form.startswith(RECORD):
        assert isinstance(base, Instance)
        return union(base.arguments[-1:] if form == "Record" else base.arguments)
    if isinstance(base, Instance) and (isinstance(base.type, Entry) or form == INTERSECTION):
        found = resolver.member(base, INDEX_SIGNATURE)
        if found is None or isinstance(found, Outside):
            return element(resolver, base) if _outside_base(resolver, base, "Array") else None
        return found
    return None


def item(resolver: Resolver, base: Value, position: str) -> Value:
    """An element whose position is written out."""
    base = apparent(resolver, base)
    if isinstance(base, Either):
        return union([item(resolver, option, position) for option in base.options])
    if (items := parts_of(base, "tuple")) and position.isdecimal() and len(position) < 3:
        return items[int(position)] if int(position) < len(items) else None
    return element(resolver, base) or index(resolver, base, None)


def element(resolver: Resolver, iterable: Value) -> Value:
    """What iterating over a value gives."""
    iterable = apparent(resolver, iterable)
    if isinstance(iterable, Either):
        return union([element(resolver, option) for option in iterable.options])
    if not isinstance(iterable, Instance):
        return None
    form, arguments = form_of(iterable), iterable.arguments
    if not form:
        return resolver.table.remember(_iterated, resolver, iterable)
    if form in ("tuple", INTERSECTION):
        return union(arguments if form == "tuple" else [element(resolver, part) for part in arguments])
    if form == "Map":
        return Instance("tuple", arguments)
    if form == "string":
        return STRING
    return arguments[0] if arguments and SAME_AS.get(form, form) in SEQUENCES else None


def awaited(resolver: Resolver, value: Value) -> Value:
    if isinstance(value, Either):
        return union([awaited(resolver, option) for option in value.options])
    promise = _outside_base(resolver, value, "Promise") if isinstance(value, Instance) else None
    if promise is None:
        return value
    if not promise.arguments or promise.arguments[0] == value:
        return None
    resolver.depth.enter()  # Two types may promise each other.
    result = awaited(resolver, promise.arguments[0])
    resolver.depth.leave()
    return result


def type_among(entries: Entries) -> Entry | None:
    """The declaration that a name means as a type."""
    best: Entry | None = None
    for entry in entries:
        if entry.kind in names.TYPE_RANKS and (
            best is None or names.TYPE_RANKS[entry.kind] < names.TYPE_RANKS[best.kind]
        ):
            best = entry
    return best


def _defaults(resolver: Resolver, generic: Entry) -> tuple[Value, ...]:
    return tuple([resolver.evaluate_in(generic.path, default) for default in generic.defaults])


def _outside_base(resolver: Resolver, value: Instance, name: str) -> Instance | None:
    for ancestor in hierarchy.lineage(resolver, value):
        if ancestor.type == name:
            return ancestor
    return None


def _iterated(resolver: Resolver, iterable: Instance) -> Value:
    for name in (ITERATOR, ASYNC_ITERATOR):
        if isinstance(method := resolver.member(iterable, name), Functions):
            return element(resolver, calls.result_of(resolver, method, ()))
    for base in hierarchy.lineage(resolver, iterable):
        if isinstance(base.type, str) and (found := element(resolver, base)):
            return found
    return None


def _expand(resolver: Resolver, alias: Entry, arguments: tuple[Value, ...]) -> Value:
    return instantiate(resolver, resolver.type_of(alias), dict(zip(alias.generics, arguments, strict=False)))


def _instantiate(resolver: Resolver, value: Value, bindings: Bindings) -> Value:
    if isinstance(value, Variable):
        if value.name not in bindings and not value.bounds:
            return value
        given = bindings.get(value.name, value)
        if given is not None and given is not value:
            return given
        bounds = tuple([_instantiate(resolver, bound, bindings) for bound in value.bounds])
        if given is value:
            return Variable(value.name, bounds)
        return bounds[0] if bounds else None
    if isinstance(value, Either):
        if not is_generic(value):
            return value
        return union([_instantiate(resolver, option, bindings) for option in value.options])
    if not isinstance(value, (Instance, Static)) or not value.arguments:
        return value
    if isinstance(value, Instance) and value.type == "conditional":
        checked = value.arguments[0]
        if isinstance(checked, Variable) and isinstance(given := bindings.get(checked.name), Either):
            return union([_instantiate(resolver, value, {**bindings, checked.name: each}) for each in given.options])
    parts = tuple([_instantiate(resolver, argument, bindings) for argument in value.arguments])
    if isinstance(value, Static):
        return Static(value.entry, parts)
    if value.type in COMPUTED:
        return computed(resolver, str(value.type), parts)
    return intersection(parts) if value.type == INTERSECTION else Instance(value.type, parts, value.marks)


def _is_open(value: Value) -> bool:
    """Whether a type is, or may be, a type parameter."""
    return any(isinstance(option, Variable) or form_of(option) in COMPUTED for option in options_of(value))
