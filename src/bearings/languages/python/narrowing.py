"""What an assignment or a type test leaves of a value's type."""

from __future__ import annotations

from bearings.languages.python.library import COLLECTIONS, MAPPINGS, SCALARS, Library
from bearings.languages.python.members import same_class
from bearings.languages.python.modules import NOTHING, mentions_project, options_of, union
from bearings.semantics.values import Either, Instance, Outside, Static, Value, Variable


class Narrowing(Library):
    def assigned(self, declared: Value, value: Value) -> Value:
        """A variable holds the type of what was last assigned, but a container's declaration says more."""
        if value is None or value == NOTHING:
            return declared
        if declared is None or declared == NOTHING:
            return value
        return self.each(value, lambda option: self._assigned_option(declared, option))

    def _assigned_option(self, declared: Value, value: Value) -> Value:
        if isinstance(value, Outside) and value.receiver is not None:
            return declared
        if not isinstance(value, Instance):
            return value
        if not isinstance(value.type, str):
            alike = [o for o in options_of(declared) if isinstance(o, Instance) and same_class(o, value.type)]
            return alike[0] if alike and alike[0].arguments else value
        outside = [o for o in options_of(declared) if isinstance(o, Instance) and isinstance(o.type, str)]
        if not outside:
            return declared
        return value if value.type in SCALARS or not any(map(mentions_project, outside)) else union(outside)

    def tested(self, classes: Value) -> list[Value]:
        """The instances that `isinstance` with these classes accepts."""
        if isinstance(classes, Either):
            return [tested for option in classes.options for tested in self.tested(option)]
        if isinstance(classes, Instance) and classes.type in {"tuple", "Sequence"}:
            return [tested for argument in classes.arguments for tested in self.tested(argument)]
        return [self.instance_of(classes) if isinstance(classes, (Static, Outside)) else None]

    def is_a(self, value: Value, class_: Value) -> bool:
        if isinstance(value, Variable):
            return any(self.is_a(bound, class_) for bound in value.bounds)
        if not isinstance(value, Instance) or not isinstance(class_, Instance):
            return False
        for ancestor in self.lineage(value):
            if same_class(ancestor, class_.type):
                return True
            if class_.type in {"Iterable", "Sequence", "Collection"} and ancestor.type in {"list", "tuple", "Sequence"}:
                return True
            if class_.type in {"Mapping", "MutableMapping"} and ancestor.type in MAPPINGS:
                return True
        return False

    def narrowed_to(self, value: Value, classes: list[Value]) -> Value:
        kept: list[Value] = []
        for class_ in classes:
            fitting = [option for option in options_of(value) if self.is_a(option, class_)]
            if not fitting and isinstance(class_, Instance) and class_.type in COLLECTIONS | {"tuple"}:
                class_ = Instance("Sequence", (self.element(value),))
            kept += fitting or [class_]
        return value if kept == [None] else union(kept)

    def without(self, value: Value, classes: list[Value]) -> Value:
        return union([o for o in options_of(value) if not any(self.is_a(o, class_) for class_ in classes)])
