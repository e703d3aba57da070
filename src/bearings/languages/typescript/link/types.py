"""Evaluates types: references, generics, computed types, and what iterating, indexing and awaiting give."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping

from bearings.languages.old.expressions import Expr, Member, Name
from bearings.languages.old.facts import Entry
from bearings.languages.typescript.link.algebra import (
    COMPUTED,
    INTERSECTION,
    RECORD,
    STRING,
    TEXT,
    bounded,
    built,
    form_of,
    intersection,
    options_of,
    parts_of,
    union,
)
from bearings.languages.typescript.link.library import LIBRARY_PATH, SAME_AS, library_entries
from bearings.languages.typescript.link.members import Members
from bearings.languages.typescript.link.names import TYPE_RANKS
from bearings.languages.typescript.vocabulary import ASYNC_ITERATOR, GLOBAL, INDEX_SIGNATURE, ITERATOR
from bearings.semantics.substitution import is_generic
from bearings.semantics.values import Either, Functions, Instance, Outside, Static, Value, Variable

SEQUENCES = frozenset({"Array", "Set", "Iterable"})


class Types(Members):
    @abstractmethod
    def conditional(self, checked: Value, pattern: Value, then: Value, otherwise: Value) -> Value:
        """`checked extends pattern ? then : otherwise`."""

    def named_type(self, name: Expr, *written: Expr) -> Value:
        arguments = tuple([self.evaluate(argument) for argument in written])
        entries = self.declarations(name)
        types = [entry for entry in entries if entry.kind in TYPE_RANKS]
        if types:
            return self.declared_type(min(types, key=lambda entry: TYPE_RANKS[entry.kind]), arguments)
        if isinstance(name, Name) and name.scope[0] == GLOBAL:
            return self.outside_type(name.text, arguments)
        if isinstance(name, Member) and isinstance(self.evaluate(name.base), Outside):
            return self.outside_type(name.name, arguments)
        return self.prototype(self.evaluate(name), arguments)

    def declared_type(self, entry: Entry, arguments: tuple[Value, ...]) -> Value:
        if entry.path == LIBRARY_PATH and entry.kind != "alias":
            return built(entry.key.rpartition(":")[2], arguments)
        if entry.kind == "enum":
            return Instance("enum")
        if entry.kind == "namespace":
            return None
        for position in range(len(arguments), len(entry.generics)):
            default = self.parameter_types(entry)[position : position + 1] if entry.kind != "function" else ()
            known = dict(zip(entry.generics, arguments, strict=False))
            arguments += (self.instantiate(default[0], known) if default else None,)
        if entry.kind in ("alias", "enumerator"):
            return self.remember(self._expand, entry, arguments)
        return bounded(Instance(entry, arguments)) if arguments else Instance(entry)

    def outside_type(self, name: str, arguments: tuple[Value, ...]) -> Value:
        name = SAME_AS.get(name, name)
        declared = library_entries(name)
        if declared and declared[0].kind == "alias":
            return self.declared_type(declared[0], arguments)
        if name == "Awaited":
            return self.computed(name, arguments[:1] or (None,))
        return None if name in ("Object", "Parameters") else built(name, arguments)

    def prototype(self, constructor: Value, arguments: tuple[Value, ...] = ()) -> Value:
        """The type of the instances of a class, given as a value."""
        constructor = self.whole_export(self.apparent(constructor))
        if isinstance(constructor, Static):
            is_class = constructor.entry.kind == "class"
            return self.declared_type(constructor.entry, arguments or constructor.arguments) if is_class else None
        if isinstance(constructor, Outside):
            return self.outside_type(constructor.name, arguments or constructor.arguments)
        if isinstance(constructor, Functions) and constructor.entries[0].kind in ("function", "method"):
            return Instance(constructor.entries[0])
        if isinstance(constructor, Either):
            return union([self.prototype(option, arguments) for option in constructor.options])
        if parts := parts_of(constructor, INTERSECTION):
            return intersection([self.prototype(part, arguments) for part in parts])
        return self.result_of(self.select(constructor, ()), ())

    def instantiate(self, value: Value, bindings: Mapping[str, Value]) -> Value:
        if not bindings or value is None:
            return value
        result = self._instantiate(value, bindings)
        return result if result is value else bounded(result)

    def apparent(self, value: Value) -> Value:
        while isinstance(value, Variable):
            value = value.bounds[0] if value.bounds else None
        if isinstance(value, Instance) and value.type in COMPUTED:
            first, *rest = value.arguments
            if value.type == "conditional":
                checked = self.apparent(first)
                branches = [self.conditional(each, *rest) for each in options_of(checked)] if checked else rest[1:]
                return union([self.apparent(branch) for branch in branches])
            parts = (self.apparent(first), *map(self.apparent, rest))
            return self.apparent(self.index(*parts) if value.type == "lookup" else self.awaited(parts[0]))
        return value

    def computed(self, form: str, parts: tuple[Value, ...]) -> Value:
        """A lookup, conditional or awaited type. It waits for as long as it depends on a type parameter."""
        waits = parts[:2] if form == "lookup" else parts[:1]
        if any(_is_open(part) for part in waits):
            return built(form, parts)
        if form == "conditional":
            return self.conditional(*parts)
        return self.index(*parts[:2]) if form == "lookup" and len(parts) > 1 else self.awaited(parts[0])

    def index(self, base: Value, key: Value) -> Value:
        """`base[key]`."""
        key, base = self.apparent(key), self.apparent(base)
        if isinstance(base, Either):
            return union([self.index(option, key) for option in base.options])
        keys = [form_of(option) for option in options_of(key)]
        if all(each.startswith(TEXT) for each in keys):
            found = union([self.member(base, each[1:]) for each in keys])
            if found is not None and not isinstance(found, Outside):
                return found
        form = form_of(base)
        if form in ("Array", "tuple", "string"):
            return self.element(base)
        if form == "Record" or form.startswith(RECORD):
            assert isinstance(base, Instance)
            return union(base.arguments[-1:] if form == "Record" else base.arguments)
        if isinstance(base, Instance) and (isinstance(base.type, Entry) or form == INTERSECTION):
            found = self.member(base, INDEX_SIGNATURE)
            if found is None or isinstance(found, Outside):
                return self.element(base) if self._outside_base(base, "Array") else None
            return found
        return None

    def item(self, base: Value, position: str) -> Value:
        """An element whose position is written out."""
        base = self.apparent(base)
        if isinstance(base, Either):
            return union([self.item(option, position) for option in base.options])
        if (items := parts_of(base, "tuple")) and position.isdecimal() and len(position) < 3:
            return items[int(position)] if int(position) < len(items) else None
        return self.element(base) or self.index(base, None)

    def element(self, iterable: Value) -> Value:
        """What iterating over a value gives."""
        iterable = self.apparent(iterable)
        if isinstance(iterable, Either):
            return union([self.element(option) for option in iterable.options])
        if not isinstance(iterable, Instance):
            return None
        form, arguments = form_of(iterable), iterable.arguments
        if not form:
            return self.remember(self._iterated, iterable)
        if form in ("tuple", INTERSECTION):
            return union(arguments if form == "tuple" else map(self.element, arguments))
        if form == "Map":
            return Instance("tuple", arguments)
        if form == "string":
            return STRING
        return arguments[0] if arguments and SAME_AS.get(form, form) in SEQUENCES else None

    def awaited(self, value: Value) -> Value:
        if isinstance(value, Either):
            return union([self.awaited(option) for option in value.options])
        if isinstance(value, Instance) and (promise := self._outside_base(value, "Promise")):
            return self.awaited(promise.arguments[0]) if promise.arguments and promise.arguments[0] != value else None
        return value

    def _outside_base(self, value: Instance, name: str) -> Instance | None:
        return next((ancestor for ancestor in self.lineage(value) if ancestor.type == name), None)

    def _iterated(self, iterable: Instance) -> Value:
        for name in (ITERATOR, ASYNC_ITERATOR):
            if isinstance(method := self.member(iterable, name), Functions):
                return self.element(self.result_of(method, ()))
        outside = [self.element(base) for base in self.lineage(iterable) if isinstance(base.type, str)]
        return next(filter(None, outside), None)

    def _expand(self, alias: Entry, arguments: tuple[Value, ...]) -> Value:
        return self.instantiate(self.type_of(alias), dict(zip(alias.generics, arguments, strict=False)))

    def _instantiate(self, value: Value, bindings: Mapping[str, Value]) -> Value:
        if isinstance(value, Variable):
            if value.name not in bindings and not value.bounds:
                return value
            given = bindings.get(value.name, value)
            if given is not None and given is not value:
                return given
            bounds = tuple([self._instantiate(bound, bindings) for bound in value.bounds])
            return Variable(value.name, bounds) if given is value else bounds[0] if bounds else None
        if isinstance(value, Either):
            return (
                union([self._instantiate(option, bindings) for option in value.options]) if is_generic(value) else value
            )
        if not isinstance(value, Instance | Static) or not value.arguments:
            return value
        if isinstance(value, Instance) and value.type == "conditional":
            checked = value.arguments[0]
            if isinstance(checked, Variable) and isinstance(given := bindings.get(checked.name), Either):
                return union([self._instantiate(value, {**bindings, checked.name: each}) for each in given.options])
        parts = tuple([self._instantiate(argument, bindings) for argument in value.arguments])
        if isinstance(value, Static):
            return Static(value.entry, parts)
        if value.type in COMPUTED:
            return self.computed(str(value.type), parts)
        return intersection(parts) if value.type == INTERSECTION else Instance(value.type, parts, value.marks)


def _is_open(value: Value) -> bool:
    """Whether a type is, or may be, a type parameter."""
    return any(isinstance(option, Variable) or form_of(option) in COMPUTED for option in options_of(value))
