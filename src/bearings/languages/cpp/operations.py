"""The values of the operations in which the extractor writes types and the built-in operators."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from bearings.facts.kinds import TYPE_KINDS
from bearings.languages.cpp import keys, standard
from bearings.languages.cpp.overloads import ANY_COUNT, BRACES, NULL, ZERO, OverloadRules
from bearings.languages.cpp.scopes import as_type
from bearings.languages.cpp.standard import CONST, FUNCTION, POINTER, REFERENCE, RVALUE_REFERENCE, marked, marks_of
from bearings.languages.old.expressions import Expr, Member, Name
from bearings.languages.old.facts import Entry
from bearings.languages.old.lookups import Table
from bearings.semantics.substitution import substitute, unify
from bearings.semantics.values import Functions, Instance, Outside, Static, Value, Variable

WIDE_STRING = Instance(POINTER, (Instance("wchar_t", (), CONST),))
LITERALS = {"0": ZERO, "null": NULL, "string": standard.C_STRING, "wide": WIDE_STRING, "{}": BRACES, "...": ANY_COUNT}
MARKS = {"c": CONST, "&": REFERENCE, "r": RVALUE_REFERENCE, ".": 0}
MAX_SPECIALISATIONS = 200  # Each use is matched against all. More are generated, for keys that are values.
MAX_ARROWS = 4  # `operator->` may return another smart pointer, or by mistake its own class.
WIDTHS = ("int", "unsigned int", "long", "long long", "unsigned long", "unsigned long long", "float", "double")


class OperationRules(OverloadRules):
    def __init__(self, table: Table, seed: int, roots: Sequence[str]) -> None:
        super().__init__(table, seed, roots)
        self.operations |= {
            "type": self._type,
            "builtin": Outside,
            "template": lambda name, *arguments: self.apply(self.type_named(name), self.instances(arguments)),
            "literal": lambda kind: LITERALS.get(kind) or Instance(kind),
            "class": lambda scope: as_type(self._this(scope)),
            "this": lambda scope: Instance(POINTER, (self._this(scope),)),
            "auto": self._auto,
            "lambda": lambda result: Instance(FUNCTION, (self.evaluate(result),)),
            "->": self._arrow,
            "*": lambda pointer: self.dereference(self.evaluate(pointer)),
            "&": self._address,
            "+": lambda left, right: arithmetic(self.evaluate(left), self.evaluate(right)),
            "?": self._either,
            "element": self._element,
            "part": self._part,
        }

    def type_named(self, name: Expr) -> Value:
        if type(name) is Name:
            return self.find(self.scope(name.scope), name.text, True)
        if type(name) is Member:
            owner = self.type_named(name.base)
            if type(owner) is Static:
                value = self.type_member(owner, name.name)
            else:
                value = self.member(self.instance_of(owner), name.name)
            return None if type(value) is Outside and value.receiver is not None else value
        return self.evaluate(name)

    def apply(self, generic: Value, arguments: tuple[Value, ...]) -> Value:
        if type(generic) is Outside and arguments:
            if generic.name == "function":
                return as_type(arguments[0])
            if generic.name.endswith("_t") and generic.name[:-2] in standard.TRAITS:
                return as_type(standard.outside_member(Instance(generic.name[:-2], arguments), "type"))
        if type(generic) is not Static:
            return super().apply(generic, arguments)
        entry = generic.entry
        if (
            entry.kind != "alias" and entry.type is not None
        ):  # In a specialisation, its name with arguments is the template's.
            primary = self.lookup(entry.members.partition("<")[0])
            entry = next((other for other in primary if other.kind in TYPE_KINDS), entry)
        bindings = dict(zip(entry.generics, arguments, strict=False))
        for parameter in entry.parameters[len(arguments) :]:
            default = substitute(self.evaluate_in(entry.path, parameter.type), bindings)
            arguments += (default,)
            bindings[parameter.name] = default
        if entry.kind == "alias":
            return as_type(substitute(self.type_of(entry), bindings))
        return self._specialised(entry, arguments) or Static(entry, arguments)

    def _specialised(self, primary: Entry, arguments: tuple[Value, ...]) -> Value:
        entries = self.lookup(primary.members[:-2] + keys.SPECIALISATIONS)
        patterns = {entry: self.remember(self._pattern, entry) or () for entry in entries[:MAX_SPECIALISATIONS]}
        fitting = [entry for entry, pattern in patterns.items() if pattern and all(map(_matches, pattern, arguments))]
        if not fitting:
            return None
        best = max(fitting, key=lambda entry: sum(map(_detail, patterns[entry])))
        bindings: dict[str, Value] = {}
        for wanted, given in zip(patterns[best], arguments, strict=False):
            unify(wanted, given, bindings)
        named = next((entry for entry in self.lookup(best.members[:-2]) if entry.id == best.id), best)
        return Static(named, tuple([bindings.get(name) for name in best.generics]))

    def _pattern(self, specialisation: Entry) -> tuple[Value, ...]:
        written: Any = specialisation.type
        return tuple([self.evaluate_in(specialisation.path, argument) for argument in written.operands])

    def _type(self, base: Expr, shape: str) -> Value:
        value = self.instance_of(self.type_named(base))
        for letter in shape:
            if letter == "(":
                value = Instance(FUNCTION, (value,))
            elif letter != "*":
                value = marked(value, marks_of(value) | MARKS[letter])
            elif type(value) is not Instance or value.type != FUNCTION or value.marks:
                value = Instance(POINTER, (value,))
        return value

    def _this(self, scope: str) -> Value:
        classes = self.scope(scope).classes
        return classes[0] if classes else None

    def _auto(self, initialiser: Expr, shape: str) -> Value:
        value = self.evaluate(initialiser)
        if type(value) is not Instance:
            return None if type(value) is Outside else value
        if "*" in shape:
            if shape[0] == "c" and value.type == POINTER:
                return Instance(POINTER, (marked(value.arguments[0], CONST),))
            return marked(value, 0)
        keeps_const = "c" in shape or (shape != "" and value.marks & CONST)
        return Instance("int") if value is ZERO else marked(value, CONST if keeps_const else 0)

    def _address(self, operand: Expr) -> Value:
        value = self.evaluate(operand)
        if type(value) is Functions:
            return value
        return Instance(POINTER, (marked(value, marks_of(value) & CONST) if type(value) is not Outside else None,))

    def _either(self, first: Expr, second: Expr) -> Value:
        value = self.evaluate(first)
        if type(value) is Instance and (type(value.type) is Entry or value.type == "string"):
            return value
        other = self.evaluate(second)
        is_class = type(other) is Instance and (type(other.type) is Entry or other.type == "string")
        return other if value is None or value is NULL or value is ZERO or is_class else value

    def call_method(self, value: Value, name: str) -> Value:
        """The result of a method that takes no arguments."""
        return self.result_of(self.select(self.member(value, name), ()), ())

    def _arrow(self, pointer: Expr) -> Value:
        value = self.evaluate(pointer)
        for _ in range(MAX_ARROWS):
            if type(value) is not Instance:
                return value if type(value) is Outside and not _holds_anything(value) else None
            if value.type == POINTER:
                return value.arguments[0]
            if type(value.type) is str:
                return standard.pointee(value) if value.arguments else Instance("")
            operator = self.member(value, "operator->")
            if type(operator) is Outside and type(operator.receiver) is Instance:
                return standard.pointee(operator.receiver)
            value = self.result_of(self.select(operator, ()), ())
        return None

    def dereference(self, value: Value) -> Value:
        if type(value) is not Instance:
            return value if type(value) is Functions else None
        if type(value.type) is Entry:
            return self.call_method(value, "operator*")
        return value if value.type == FUNCTION else standard.pointee(value)

    def _element(self, range_: Expr) -> Value:
        value = self.evaluate(range_)
        if type(value) is not Instance:
            return None
        if type(value.type) is str:
            return standard.element(value)
        return self.dereference(self.call_method(value, "begin"))

    def _part(self, whole: Expr, position: str) -> Value:
        value = self.evaluate(whole)
        is_tuple = type(value) is Instance and value.type in {"pair", "tuple"}
        return standard.held(value, int(position)) if is_tuple and type(value) is Instance else None

    def outside_member(self, base: Instance | Outside, name: str) -> Value:
        if isinstance(base, Instance):
            return standard.outside_member(base, name)
        if base.receiver is None:
            return standard.outside_member(Instance(base.name, base.arguments), name)
        return None if _holds_anything(base) else Outside(name, base)


def arithmetic(left: Value, right: Value) -> Value:
    """The type of a built-in binary operation."""
    if type(left) is not Instance:
        return None
    if type(right) is not Instance:
        return marked(left, 0)
    if left.type in standard.NUMBERS and right.type in standard.NUMBERS:
        return Instance(
            max(left.type, right.type, "int", key=lambda name: WIDTHS.index(name) if name in WIDTHS else -1)
        )
    if right.type == "string" or (left.type in standard.NUMBERS and right.type == POINTER):
        return marked(right, 0)
    if left.type == right.type and left.type in (POINTER, standard.ITERATOR):
        return Instance("long")
    return marked(left, 0)


def _holds_anything(value: Outside) -> bool:
    """Whether an outside member may be of a project's type, because its owner is a template."""
    owner = value.receiver
    return bool(value.arguments or (isinstance(owner, Instance | Outside) and owner.arguments))


def _matches(pattern: Value, given: Value) -> bool:
    if type(pattern) is Variable:
        return not pattern.marks & ~marks_of(given)
    if type(pattern) is not Instance or type(given) is not Instance or pattern.type != given.type:
        return False
    if pattern.type == FUNCTION or pattern.marks == given.marks:
        return all(map(_matches, pattern.arguments, given.arguments))
    return False


def _detail(pattern: Value) -> int:
    """How much a pattern asks for. The most specialised one wins."""
    inner = 4 + sum(map(_detail, pattern.arguments)) if type(pattern) is Instance else 0
    return inner + marks_of(pattern).bit_count() + 2 * bool(marks_of(pattern) & ~CONST)
