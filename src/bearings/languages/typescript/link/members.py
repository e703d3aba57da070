"""Finds members: of classes and their bases, of object literals, and of structural and library types."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence

from bearings.languages.old.facts import Entry
from bearings.languages.old.resolver import MAX_ANCESTORS
from bearings.languages.typescript.link.algebra import (
    FUNCTION,
    IMPLEMENTED,
    INTERSECTION,
    NOTHING,
    RECORD,
    TEXT,
    category,
    form_of,
    intersection,
    options_of,
    parts_of,
    properties_of,
    union,
)
from bearings.languages.typescript.link.library import LIBRARY_PATH, library_entries
from bearings.languages.typescript.link.names import Entries, Names
from bearings.languages.typescript.vocabulary import ASSIGNED, BASES, GLOBAL_OBJECTS, HOLDS_FUNCTION, INDEX_SIGNATURE
from bearings.semantics.substitution import bindings_of
from bearings.semantics.values import Either, Functions, Instance, Outside, Static, Value

OPAQUE = Instance("?")
"""The receiver of an outside member whose type is not known. It may hold a project's value."""
INDIRECT = Instance("call")
"""The receiver of a function that is reached through `call` or `apply`, which shift its arguments."""
OBJECT_MEMBERS = frozenset({"toString", "valueOf", "hasOwnProperty", "isPrototypeOf", "toLocaleString"})


class Members(Names):
    @abstractmethod
    def instantiate(self, value: Value, bindings: Mapping[str, Value]) -> Value:
        """Put type arguments in the place of type parameters."""

    @abstractmethod
    def apparent(self, value: Value) -> Value:
        """What is known of a value whose type is a type parameter, or is computed from one."""

    def member(self, base: Value, name: str) -> Value:
        if base is None:
            return None
        if isinstance(base, Outside):
            return self._outside_static(base, name)
        return self.remember(self._member, base, name)

    def own_members(self, container: Entry, name: str) -> Sequence[Entry]:
        if container.kind == "object":
            return self.lookup(f"{container.key}.{name}")
        keys = dict.fromkeys([part.key for part in self.merged(container)])
        return [entry for key in keys for entry in self.lookup(f"{key}#{name}")]

    def declared_member(self, base: Value, name: str) -> tuple[Entries, Instance | None]:
        """The project's declarations of a member, and the type that has them."""
        base = self.apparent(base)
        if isinstance(base, Static):
            return self._declared_static(base.entry, name), None
        if not isinstance(base, Instance):
            return (), None
        if isinstance(base.type, str):
            found = [self.declared_member(part, name) for part in parts_of(base, INTERSECTION)]
            return next((each for each in found if each[0]), ((), None))
        assigned: tuple[Entries, Instance | None] = (), None
        for owner in self.lineage(base):
            if isinstance(owner.type, str) or (owner.marks & IMPLEMENTED and owner is not base):
                continue
            entries = self.own_members(owner.type, name)
            if declared := tuple([entry for entry in entries if not entry.flags & ASSIGNED or entry.kind != "field"]):
                return declared, owner
            if entries and not assigned[0]:
                assigned = tuple(entries), owner
        return assigned

    def bases(self, type_: Entry) -> tuple[Instance, ...]:
        return self.remember(self._all_bases, type_) or ()

    def lineage(self, start: Instance) -> tuple[Instance, ...]:
        if isinstance(start.type, str):
            return (start,)
        ancestors = self.remember(self.order_ancestors, start.type) or ()
        if not (start.arguments and ancestors):
            return (start, *ancestors)
        bindings = bindings_of(start)
        bound = [self.instantiate(ancestor, bindings) for ancestor in ancestors]
        return (start, *[ancestor for ancestor in bound if isinstance(ancestor, Instance)])

    def order_ancestors(self, type_: Entry) -> tuple[Instance, ...]:
        found: dict[Entry | str, Instance] = {}
        for base in self.bases(type_):
            for ancestor in self.lineage(base):
                if ancestor.type not in found or found[ancestor.type].marks & IMPLEMENTED:
                    found[ancestor.type] = Instance(ancestor.type, ancestor.arguments, ancestor.marks | base.marks)
        return tuple(found.values())[:MAX_ANCESTORS]

    def held_value(self, holders: Sequence[Entry], receiver: Value, owner: Instance | None) -> Value:
        first = holders[0]
        if len(holders) > 1 and (first.flags & ASSIGNED or first.kind == "export"):
            value = union([self.type_of(entry) for entry in holders])
        else:
            value = self.type_of(first)
        if owner is not None:
            value = self.instantiate(value, self.receiver_bindings(receiver, owner))
        return Functions((first,), value) if first.flags & HOLDS_FUNCTION else value

    def receiver_bindings(self, receiver: Value, owner: Instance | None) -> dict[str, Value]:
        bindings = bindings_of(owner)
        if owner is not None:
            bindings["this"] = receiver
        return bindings

    def _member(self, base: Value, name: str) -> Value:
        seen = self.apparent(base)
        if isinstance(seen, Either):
            return union([self.member(option, name) for option in seen.options])
        if isinstance(seen, Functions):
            return self._function_member(seen, name)
        if isinstance(seen, Outside):
            return self._outside_static(seen, name)
        if form_of(seen) == INTERSECTION:
            return self._intersection_member(base, parts_of(seen, INTERSECTION), name)
        entries, owner = self.declared_member(seen, name)
        if entries:
            return self.value_of(entries, base, owner)
        if isinstance(seen, Static):
            return self._missing_static(seen, name)
        if not isinstance(seen, Instance):
            return None
        return self._structural_member(seen, name) if isinstance(seen.type, str) else self._missing(seen, name)

    def _intersection_member(self, base: Value, parts: Sequence[Value], name: str) -> Value:
        found = []
        for part in sorted(parts, key=lambda part: isinstance(part, Either)):
            entries, owner = self.declared_member(part, name)
            found.append(self.value_of(entries, base, owner) if entries else self.member(part, name))
        known = [value for value in found if value is not None and not isinstance(value, Outside)]
        if known:
            return known[0] if category(known[0]) else intersection(known)
        return None if None in parts else next(filter(None, found), None)

    def _missing(self, base: Instance, name: str) -> Value:
        assert isinstance(base.type, Entry)
        if name == "constructor" and base.type.kind == "class":
            return Static(base.type)
        if base.type.kind == "object":
            inherited = [self.member(value, name) for value in self.remember(self._base_values, base.type) or ()]
            return next(filter(None, inherited), None)
        for ancestor in self.lineage(base):
            if isinstance(ancestor.type, str):
                if not ancestor.marks & IMPLEMENTED and (found := self._structural_member(ancestor, name)):
                    return found
            elif name != INDEX_SIGNATURE and (entries := self.own_members(ancestor.type, INDEX_SIGNATURE)):
                return self.value_of(entries, base, ancestor)
        return Outside(name, OPAQUE) if name in OBJECT_MEMBERS and base.type.kind != "function" else None

    def _declared_static(self, entry: Entry, name: str) -> Entries:
        found = self.static_members(entry, name)
        if found or entry.kind != "class":
            return found
        classes = [base.type for base in self.lineage(Instance(entry))[1:] if not base.marks & IMPLEMENTED]
        return next(filter(None, (self.static_members(each, name) for each in classes if isinstance(each, Entry))), ())

    def _missing_static(self, base: Static, name: str) -> Value:
        if base.entry.kind == "class":
            if name == "prototype":
                return Instance(base.entry)
            outside = any(isinstance(each.type, str) for each in self.lineage(Instance(base.entry)))
            return Outside(name, OPAQUE) if outside else None
        whole = self.whole_export(base)
        if whole != base:
            return whole if name == "default" else self.member(whole, name)
        return self.outside_export(base.entry, name)

    def _function_member(self, functions: Functions, name: str) -> Value:
        first = functions.entries[0]
        if entries := self.static_members(first, name):
            return self.value_of(entries)
        if name in ("call", "apply") and not first.flags & HOLDS_FUNCTION:
            return Functions(functions.entries, INDIRECT, None, (), functions.certain)
        if name == "bind":
            return Outside(name, Instance(FUNCTION, (functions,)))
        if name == "prototype":
            return Instance(first)
        return self.member(functions.receiver, name) if first.flags & HOLDS_FUNCTION else None

    def _structural_member(self, base: Instance, name: str) -> Value:
        form = form_of(base)
        if form.startswith(RECORD):
            return properties_of(base).get(name)
        if form == "Record" and name not in OBJECT_MEMBERS:
            return base.arguments[-1] if base.arguments else None
        if form == FUNCTION and name == "bind":
            return Outside(name, Instance(FUNCTION, (base,)))
        if base == NOTHING:
            return None
        declared = library_entries("string" if form.startswith(TEXT) else form)
        if declared and (entries := self.lookup(f"{declared[0].key}#{name}")):
            arguments = (union(base.arguments),) if form == "tuple" else base.arguments
            padding = (None,) * (len(declared[0].generics) - len(arguments))
            value = self.value_of(entries, base, Instance(declared[0], arguments + padding))
            return (
                Outside(name, value)
                if isinstance(value, Functions) and value.entries[0].path == LIBRARY_PATH
                else value
            )
        if not declared and any(self.declared_member(argument, name)[0] for argument in base.arguments):
            return None  # A package's generic may be a view of its argument, as `Mocked<Store>` is.
        return Outside(name, OPAQUE)

    def _outside_static(self, base: Outside, name: str) -> Value:
        if base.receiver is not None:
            return Outside(name, OPAQUE) if name in ("call", "apply", "bind") else None
        declared = library_entries(base.name)
        if declared and (entries := self.lookup(f"{declared[0].key}.{name}")):
            return Outside(name, self.value_of(entries))
        if base.name in GLOBAL_OBJECTS:
            return None  # Any script may have put it there.
        return Instance(base.name) if name == "prototype" else Outside(name)

    def _base_values(self, type_: Entry) -> tuple[Value, ...]:
        parts = self.merged(type_) + (self.lookup(f"{type_.key}#{BASES}") if type_.kind == "function" else ())
        return tuple([self.evaluate_in(part.path, base) for part in parts for base in part.bases])

    def _all_bases(self, type_: Entry) -> tuple[Instance, ...]:
        if type_.kind == "object":
            return ()
        found = []
        for value in self.remember(self._base_values, type_) or ():
            seen = options_of(self.apparent(value))[0]
            for part in parts_of(seen, INTERSECTION) or (seen,):
                if isinstance(part := self.apparent(part), Instance) and part.type is not type_:
                    found.append(Instance(part.type, part.arguments, seen.marks if isinstance(seen, Instance) else 0))
        return tuple(found)
