"""Works out a type that depends on template arguments, such as `typename Traits<T>::type`, once those are known."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from bearings.facts.entries import Entry
from bearings.facts.expressions import Expr, Member, Name, Op
from bearings.facts.operations import text_at
from bearings.languages.cpp import operations
from bearings.languages.cpp.link import members, types
from bearings.languages.cpp.link.values import shaped
from bearings.semantics.substitution import bindings_of, is_generic, substitute
from bearings.semantics.values import Instance, Outside, Static, Value

if TYPE_CHECKING:
    from bearings.languages.cpp.link.rules import Rules

MAX_STEPS: Final = 200  # For one question. Templates compute, and may never end.


class Instantiation:
    """One question, with its budget. A result is never a type's name, but a value of the type."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.steps = MAX_STEPS

    def type_(self, path: str, written: Expr, bindings: dict[str, Value]) -> Value:
        self.steps -= 1
        if written is None or self.steps < 0:
            return None
        rules = self.rules
        rules.depth.enter()
        outer, rules.path = rules.path, path
        value = self._type(path, written, bindings)
        rules.path = outer
        rules.depth.leave()
        return value

    def _type(self, path: str, written: Expr, bindings: dict[str, Value]) -> Value:
        rules = self.rules
        if type(written) is Op and written.code == operations.TYPE:
            return shaped(self.type_(path, written.operands[0], bindings), text_at(written, 1))
        if type(written) is Op and written.code == operations.TEMPLATE:
            generic = types.type_named(rules, written.operands[0])
            arguments = tuple([self.type_(path, argument, bindings) for argument in written.operands[1:]])
            if type(generic) is Static and generic.entry.kind == "alias":
                return self.type_(generic.entry.path, generic.entry.type, self.bind(generic.entry, arguments))
            return rules.instance_of(rules.apply(generic, arguments))
        if type(written) is Member:
            return self._member(self.type_(path, written.base, bindings), written.name)
        if type(written) is Name:
            found = types.resolve_type(rules, written)
            if found.value is None and found.declarations and found.declarations[0].kind == "alias":
                alias = found.declarations[0]  # A member of the same template.
                return self.type_(alias.path, alias.type, bindings)
            return substitute(rules.instance_of(found.value), bindings)
        return substitute(rules.instance_of(rules.evaluate(written)), bindings)

    def _member(self, owner: Value, name: str) -> Value:
        if type(owner) is not Instance:
            return None
        found = members.declared_in(self.rules, owner.type, name, True)
        if found is not None and found.entries and found.entries[0].kind == "alias":
            alias = found.entries[0]
            return self.type_(alias.path, alias.type, bindings_of(members.declaring(found, owner)))
        is_standard_trait = isinstance(owner.type, str) and name == "type"
        value = self.rules.member(owner, name) if found is not None or is_standard_trait else None
        return None if type(value) is Outside and value.receiver is not None else self.rules.instance_of(value)

    def named(self, path: str, name: Expr) -> Value:
        rules = self.rules
        outer, rules.path = rules.path, path
        value = types.type_named(rules, name)
        rules.path = outer
        return value

    def bind(self, template: Entry, arguments: tuple[Value, ...]) -> dict[str, Value]:
        """A template's parameters with their arguments or defaults. A pack is unknown."""
        bindings: dict[str, Value] = {}
        for position, parameter in enumerate(template.parameters):
            if parameter.variadic:
                bindings[parameter.name] = None
            elif position < len(arguments):
                bindings[parameter.name] = arguments[position]
            else:
                bindings[parameter.name] = self.type_(template.path, parameter.type, bindings)
        return bindings


def dependent_type(rules: Rules, entry: Entry, written: Expr, bindings: dict[str, Value]) -> Value:
    """For a type that was unknown while the arguments were."""
    if not any(value is not None and not is_generic(value) for value in bindings.values()):
        return None
    return Instantiation(rules).type_(entry.path, written, bindings)
