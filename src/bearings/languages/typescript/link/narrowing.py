"""Narrows a type by what a condition has shown, and decides conditional types."""

from __future__ import annotations

from bearings.languages.old.facts import Entry
from bearings.languages.typescript.link.algebra import (
    FUNCTION,
    INTERSECTION,
    NOTHING,
    TEXT,
    category,
    form_of,
    intersection,
    options_of,
    parts_of,
    union,
)
from bearings.languages.typescript.link.calls import Bindings, Calls
from bearings.languages.typescript.vocabulary import INFERRED
from bearings.semantics.values import Either, Instance, Value, Variable


class Narrowing(Calls):
    def conditional(self, checked: Value, pattern: Value, then: Value, otherwise: Value) -> Value:
        if checked is None or checked == NOTHING:
            return checked
        inferred: Bindings = dict.fromkeys(_inferred_names(pattern))
        self.infer(pattern, checked, inferred)
        holds = pattern is None or self.is_subtype(checked, pattern) or any(inferred.values())
        if holds:
            return self.instantiate(then, inferred)
        if not self.fits(pattern, checked) or self._is_nominal(pattern):
            return otherwise
        return union([self.instantiate(then, inferred), otherwise])

    def is_subtype(self, value: Value, target: Value) -> bool:
        """True only where it is sure. Interfaces count as nominal: members are not compared."""
        value, target = self.apparent(value), self.apparent(target)
        if value is None or target is None:
            return False
        if isinstance(value, Either):
            return all(self.is_subtype(option, target) for option in value.options)
        if isinstance(target, Either):
            return any(self.is_subtype(value, option) for option in target.options)
        if parts := parts_of(target, INTERSECTION):
            return all(self.is_subtype(value, part) for part in parts)
        if parts := parts_of(value, INTERSECTION):
            return any(self.is_subtype(part, target) for part in parts)
        kind = category(target)
        if kind == FUNCTION:
            return bool(self.signatures(value))
        if kind and kind != "object" and kind == category(value):
            return not form_of(target).startswith(TEXT) or value == target
        if isinstance(value, Instance) and isinstance(target, Instance):
            return any(ancestor.type == target.type for ancestor in self.lineage(value))
        return value == target

    def common(self, values: list[Value]) -> Value:
        """The type of an expression that is one of these. As in the compiler, a base absorbs its subclasses."""
        found = union(values)
        if None in values and all(map(_is_filler, options_of(found))):
            return None
        if not isinstance(found, Either):
            return found
        types = {option.type for option in found.options if isinstance(option, Instance)}
        kept = [
            option
            for option in found.options
            if not isinstance(option, Instance) or not any(base.type in types for base in self.lineage(option)[1:])
        ]
        return union(kept or found.options)

    def narrowed(self, value: Value, holds: bool, target: Value) -> Value:
        """By `instanceof`, `typeof` or a type guard."""
        if target is None:
            return value
        seen = self.apparent(value)
        options = options_of(seen)
        kept = [option for option in options if self.is_subtype(option, target) == holds]
        if len(kept) == len(options) or (not holds and not kept):
            return value
        if not holds:
            return union(kept)
        below = [each for each in options_of(target) if any(self.is_subtype(each, option) for option in options)]
        if kept or below:
            return self.common(kept + [each for each in below if not any(self.is_subtype(k, each) for k in kept)])
        return target if seen is None or isinstance(seen, Either) else intersection([target, value])

    def tagged(self, value: Value, holds: bool, name: str, tags: list[Value]) -> Value:
        """By comparing a property with literals, as in `node.kind === "call"`."""
        seen = self.apparent(value)
        if not isinstance(seen, Either) or not all(form_of(tag).startswith(TEXT) for tag in tags):
            return value
        kept = []
        for option in seen.options:
            own = options_of(self.apparent(self.member(option, name)))
            if not all(form_of(tag).startswith(TEXT) for tag in own) or any((tag in tags) == holds for tag in own):
                kept.append(option)
        return union(kept) if kept else value

    def having(self, value: Value, holds: bool, name: str) -> Value:
        """By `"name" in value`."""
        seen = self.apparent(value)
        if not isinstance(seen, Either):
            return value
        kept = [option for option in seen.options if bool(self.declared_member(option, name)[0]) == holds]
        return union(kept) if kept else value

    def _is_nominal(self, pattern: Value) -> bool:
        """Whether failing to match a pattern by name is failing to match it."""
        if not isinstance(pattern, Instance):
            return False
        return pattern.type.kind != "shape" if isinstance(pattern.type, Entry) else pattern.type != INTERSECTION


def _inferred_names(pattern: Value) -> list[str]:
    if isinstance(pattern, Variable):
        return [pattern.name] if pattern.name.startswith(INFERRED) else []
    parts = (
        pattern.arguments if isinstance(pattern, Instance) else pattern.options if isinstance(pattern, Either) else ()
    )
    return [name for part in parts for name in _inferred_names(part)]


def _is_filler(value: Value) -> bool:
    """A fallback such as `""` or `[]` says nothing of the unknown value that it stands in for."""
    return isinstance(value, Instance) and isinstance(value.type, str) and not any(value.arguments)
