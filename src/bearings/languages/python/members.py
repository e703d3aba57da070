"""What a class's attribute means: method order, properties, descriptors, `super()` and metaclasses."""

from __future__ import annotations

import builtins
from collections.abc import Iterator, Sequence

from bearings.facts.kinds import FUNCTION_KINDS, TYPE_KINDS
from bearings.languages.old.facts import Entry
from bearings.languages.old.resolver import MAX_ANCESTORS
from bearings.languages.python import keys
from bearings.languages.python.modules import NOTHING, Modules, is_standard, options_of, preferred, union
from bearings.semantics.substitution import bindings_of, is_generic, substitute
from bearings.semantics.values import Either, Functions, Instance, Outside, Static, Value, Variable

SUPER = 1
"""The mark of what `super()` gives."""
EMPTY_BASES = frozenset({"object", "Generic", "Protocol", "ABC"})
EXCEPTIONS = frozenset(name for name in keys.BUILTINS if name.endswith(("Error", "Exception")))
OBJECT_MEMBERS = frozenset(dir(object))


class Members(Modules):
    def member(self, base: Value, name: str) -> Value:
        if type(base) is Static or (type(base) is Instance and type(base.type) is not str):
            return self.remember(self.project_member, base, name)
        if base is None:
            return None
        if isinstance(base, Either):
            return union([self.member(option, name) for option in base.options])
        if isinstance(base, Functions):
            made = self.remember(self._decorated, base.entries[-1])
            return self.member(made, name) if isinstance(made, Instance) and made.type != "Callable" else None
        found = super().member(base, name)
        if isinstance(base, Variable) and isinstance(found, Functions):
            return Functions(found.entries, base, found.owner)  # So that a result of type `Self` stays a variable.
        return found

    def _decorated(self, function: Entry) -> Value:
        """What a function's decorator makes of it, which its entry holds as a base."""
        return self.evaluate_in(function.path, function.bases[0]) if function.bases else None

    def outside_member(self, base: Instance | Outside, name: str) -> Value:
        if isinstance(base, Instance):
            if base.arguments and is_from_package(base) and self._has_member(base.arguments[0], name):
                return None  # A package's generic may be a view of its argument.
            if base.type in EXCEPTIONS and not outside_has(str(base.type), name):
                return None  # What is caught is of some subclass.
            return None if base == NOTHING else Outside(name, base)
        if base.receiver is not None:
            return None  # An outside object's attribute may well hold one of the project's.
        return self.namespace_member(base.name, name)

    def _has_member(self, value: Value, name: str) -> bool:
        return any(isinstance(self.member(option, name), Functions) for option in options_of(value))

    def project_member(self, base: Instance | Static, name: str) -> Value:
        if isinstance(base, Static) and base.entry.kind not in TYPE_KINDS:
            return self.module_member(base.entry, name)
        if name == "__class__":
            return class_of(base)
        inferred: Value = None
        found_field = False
        for owner, entries in self.declarations(base, name):
            if not entries:
                return inferred if found_field else Outside(name, owner)
            first = entries[0]
            is_inferred_field = first.kind == "field" and not first.flags & keys.DECLARED
            if found_field and not is_inferred_field and first.kind not in {"field", "property"}:
                break
            value = self._attribute(entries, base, owner)
            if not is_inferred_field:
                return self._more_exact(value, inferred) if found_field else value
            # A base may declare the type of a field that this class only assigns.
            found_field = True
            if inferred is None or inferred == NOTHING:
                inferred = value
        return inferred if found_field else self.missing_member(base, name)

    def _more_exact(self, declared: Value, inferred: Value) -> Value:
        return inferred if declared is None or isinstance(inferred, (Static, Functions)) else declared

    def declarations(self, base: Instance | Static, name: str) -> Iterator[tuple[Instance, Sequence[Entry]]]:
        """The classes that have a member, in method order. An outside one that has it comes with no entries."""
        start = Instance(base.entry, base.arguments) if isinstance(base, Static) else base
        if not start.marks & SUPER and not isinstance(start.type, str):
            if entries := self.lookup(start.type.members + name):
                yield start, entries if len(entries) == 1 else preferred(entries)
            if not start.type.bases:
                return
        for owner in self.lineage(start)[1:]:
            if isinstance(owner.type, str):
                if outside_has(owner.type, name):
                    yield owner, ()
            elif entries := self.lookup(owner.type.members + name):
                yield owner, entries if len(entries) == 1 else preferred(entries)

    def _attribute(self, entries: Sequence[Entry], base: Instance | Static, owner: Instance) -> Value:
        first = entries[0]
        receiver = Variable("Self", (Instance(base.type),)) if isinstance(base, Instance) and base.marks else base
        if first.kind == "property":
            if isinstance(base, Static) and not first.flags & keys.CLASS_METHOD:
                return None
            return self.function_result(Functions((first,), receiver, owner), first, ())
        if first.kind == "constructor" and isinstance(base, Static):
            return self.value_of(entries, None, owner)  # `Base.__init__(self)` makes no new object.
        value = self.value_of(entries, receiver, owner)
        if first.kind in FUNCTION_KINDS:
            return value
        if value is not None and is_generic(value):
            value = substitute(value, self.receiver_bindings(receiver, owner))
        if not first.flags & keys.CLASS_LEVEL:
            return value
        if isinstance(base, Instance) and not first.flags & keys.DECLARED and is_from_package(value):
            return None  # It may be a descriptor, as the fields of models and forms are.
        return self._through_descriptor(value)

    def _through_descriptor(self, value: Value) -> Value:
        if not isinstance(value, Instance):
            return value
        if value.type == "property":
            return value.arguments[0] if value.arguments else None
        if not isinstance(value.type, str) and isinstance(getter := self.member(value, "__get__"), Functions):
            result = self.function_result(getter, getter.entries[-1], ())
            return None if value in options_of(result) and not getter.entries[-1].flags & keys.DECLARED else result
        return value

    def receiver_bindings(self, receiver: Value, owner: Instance | None) -> dict[str, Value]:
        bindings = bindings_of(owner)
        bindings["Self"] = self.instance_of(receiver)
        return bindings

    def missing_member(self, base: Instance | Static, name: str) -> Value:
        start = Instance(base.entry, base.arguments) if isinstance(base, Static) else base
        if isinstance(base, Static):
            for owner, entries in self.declarations(base, keys.METACLASS):
                metaclass = self.instance_of(self.value_of(entries, base, owner))
                if isinstance(metaclass, Instance) and not isinstance(metaclass.type, str):
                    return self.member(metaclass, name)
        if name in OBJECT_MEMBERS:
            return Outside(name, start)
        lineage = self.lineage(start)
        if any(None in self._written_bases(owner.type) for owner in lineage if not isinstance(owner.type, str)):
            return None
        unread = (owner for owner in lineage if isinstance(owner.type, str) and owner.type not in keys.BUILTINS)
        return next((Outside(name, owner) for owner in unread), None)

    def bases(self, type_: Entry) -> tuple[Instance, ...]:
        bases = self._written_bases(type_)
        return tuple([base for base in bases if base is not None]) if None in bases else bases  # type: ignore[return-value]

    def _written_bases(self, type_: Entry) -> tuple[Instance | None, ...]:
        return (self.remember(self._evaluate_bases, type_) or ()) if type_.bases else ()

    def _evaluate_bases(self, type_: Entry) -> tuple[Instance | None, ...]:
        bases: list[Instance | None] = []
        for written in type_.bases:
            named = self.evaluate_in(type_.path, written)
            if isinstance(named, Outside) and named.name.rpartition(".")[2] in EMPTY_BASES:
                continue
            options = options_of(self.instance_of(named)) if not isinstance(named, Instance) else ()
            usable = (option for option in options if isinstance(option, Instance) and not same_class(option, type_))
            bases.append(next(usable, None))
        return tuple(bases)

    def order_ancestors(self, type_: Entry) -> tuple[Instance, ...]:
        """The C3 linearisation. Where there is none, as in the middle of an edit, the leftmost base goes first."""
        bases = self.bases(type_)
        if len(bases) < 2:
            return self.lineage(bases[0])[:MAX_ANCESTORS] if bases else ()
        lines = [list(self.lineage(base)) for base in bases] + [list(bases)]
        order: list[Instance] = []
        while (lines := [line for line in lines if line]) and len(order) < MAX_ANCESTORS:
            later = {ancestor.type for line in lines for ancestor in line[1:]}
            order.append(next((line[0] for line in lines if line[0].type not in later), lines[0][0]))
            lines = [[ancestor for ancestor in line if ancestor.type != order[-1].type] for line in lines]
        return tuple(order)

    def constructors(self, type_: Static) -> Value:
        if type_.entry.kind not in TYPE_KINDS:
            return None
        for name in ("__init__", "__new__"):
            for option in options_of(self.member(Instance(type_.entry), name)):
                if isinstance(option, Functions):
                    return option
        return None

    def call_operator(self, value: Instance) -> Value:
        return None if isinstance(value.type, str) else self.special_method(value, "__call__")

    def special_method(self, value: Value, *names: str) -> Functions | None:
        """The first of these methods that the project defines for a value."""
        if isinstance(value, Variable) or (isinstance(value, Instance) and not isinstance(value.type, str)):
            for name in names:
                if isinstance(found := self.member(value, name), Functions):
                    return found
        return None

    def outside_base(self, value: Value) -> Instance | None:
        """A value as the outside type that it is, or derives from."""
        if isinstance(value, Variable) and value.bounds:
            value = value.bounds[0]
        if not isinstance(value, Instance):
            return None
        return next((owner for owner in self.lineage(value) if isinstance(owner.type, str)), None)


def class_of(value: Value) -> Value:
    if isinstance(value, Instance):
        return (
            Outside(value.type, None, value.arguments)
            if isinstance(value.type, str)
            else Static(value.type, value.arguments)
        )
    if isinstance(value, Either):
        return union([class_of(option) for option in value.options])
    return Instance("type", (value,)) if isinstance(value, Variable) else None


def is_from_package(value: Value) -> bool:
    """Whether its class is neither the project's nor the standard library's."""
    return type(value) is Instance and type(value.type) is str and "." in value.type and not is_standard(value.type)


def same_class(value: Instance, type_: Entry | str) -> bool:
    """A class and its stub are two entries of one symbol."""
    if isinstance(value.type, str) or isinstance(type_, str):
        return value.type == type_
    return value.type.id == type_.id


def outside_has(class_: str, name: str) -> bool:
    """Whether an outside base surely has a member, which then hides that of a base further to the right."""
    if class_ in keys.BUILTINS:
        return hasattr(getattr(builtins, class_), name)
    return name == "__init__" and not class_.lower().endswith("mixin")
