"""The values of the built-in operators, and the functions that overloaded ones run."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from bearings.facts.expressions import Expr
from bearings.languages.cpp.link import calls, overloads, shortlists, standard
from bearings.languages.cpp.link.values import (
    BOOL,
    CONST,
    FUNCTION,
    ITERATOR,
    NULL,
    NUMBERS,
    POINTER,
    ZERO,
    marked,
    marks_of,
)
from bearings.languages.cpp.syntax.words import COMPARISONS
from bearings.semantics.instances import outside_name, project_type
from bearings.semantics.values import Functions, Instance, Outside, Value

if TYPE_CHECKING:
    from bearings.languages.cpp.link.rules import Rules

OPERATOR: Final = Instance("operator")
"""The receiver that marks an `Outside` as an operator, named by its symbol."""
MAX_ARROWS: Final = 4  # `operator->` may return another smart pointer, or by mistake its own class.
WIDTHS: Final = ("int", "unsigned int", "long", "long long", "unsigned long", "unsigned long long", "float", "double")
RANKS: Final = {name: rank for rank, name in enumerate(WIDTHS)}


def overloaded(rules: Rules, operator: Outside, arguments: tuple[Expr, ...]) -> Value:
    """The function that an operator runs. It is looked for in the operands' classes and their namespaces."""
    left = rules.evaluate(arguments[0])
    if type(left) is not Instance:
        return operator
    symbol, kind = operator.name, outside_name(left)
    if kind == POINTER or (kind in NUMBERS and symbol != "*"):
        return operator  # Not worth the cost of typing each right operand, but for `2 * vector`.
    name = "operator" + symbol
    methods = rules.member(left, name) if project_type(left) is not None else None
    if type(methods) is Functions:
        chosen = calls.choose(rules, methods, arguments[1:])
        if type(chosen) is Functions and (
            symbol == "[]" or overloads.can_take(rules, methods, chosen.entries[0], arguments[1:])
        ):
            return chosen
    free = calls.by_arguments(rules, name, arguments) if symbol != "[]" else None
    if free is None or any(rules.evaluate(argument) is None for argument in arguments):
        return operator
    free = shortlists.shortlist(rules, free, arguments)
    fitting = tuple([entry for entry in free.entries if overloads.can_take(rules, free, entry, arguments)])
    return (calls.choose(rules, Functions(fitting), arguments) if fitting else None) or operator


def built_in(rules: Rules, symbol: str, arguments: tuple[Expr, ...]) -> Value:
    """The value of an operator that the project does not overload."""
    if symbol in COMPARISONS:
        return BOOL
    left = rules.evaluate(arguments[0])
    if symbol == "<<" or symbol == ">>":
        return left
    if symbol != "[]":
        return arithmetic(left, rules.evaluate(arguments[1]))
    if project_type(left) is not None:
        inherited = rules.member(left, "operator[]")
        left = inherited.receiver if type(inherited) is Outside else None
    return standard.subscript(left) if type(left) is Instance else None


def arithmetic(left: Value, right: Value) -> Value:
    if type(left) is not Instance:
        return None
    first, second = outside_name(left), outside_name(right)
    if first in NUMBERS and second in NUMBERS:
        return Instance(WIDTHS[max(RANKS.get(first, 0), RANKS.get(second, 0))])
    if second == "string" or (first in NUMBERS and second == POINTER):
        return marked(right, 0)
    if first == second and first in (POINTER, ITERATOR):
        return Instance("long")
    return marked(left, 0)


def address(value: Value) -> Value:
    if type(value) is Functions:
        return value
    return Instance(POINTER, (marked(value, marks_of(value) & CONST) if type(value) is not Outside else None,))


def choice(rules: Rules, first: Expr, second: Expr) -> Value:
    """The value of `?:`, where one side may convert to the other's class."""
    value = rules.evaluate(first)
    if _is_class(value):
        return value
    other = rules.evaluate(second)
    return other if value is None or value is NULL or value is ZERO or _is_class(other) else value


def _is_class(value: Value) -> bool:
    return project_type(value) is not None or outside_name(value) == "string"


def arrow(rules: Rules, value: Value) -> Value:
    for _ in range(MAX_ARROWS):
        if type(value) is not Instance:
            return value if type(value) is Outside and not holds_anything(value) else None
        if isinstance(value.type, str):
            return standard.pointee(value) if value.arguments else Instance("")
        operator = rules.member(value, "operator->")
        if type(operator) is Outside and type(operator.receiver) is Instance:
            return standard.pointee(operator.receiver)
        value = rules.result_of(rules.select(operator, ()), ())
    return None


def dereference(rules: Rules, value: Value) -> Value:
    if type(value) is not Instance:
        return value if type(value) is Functions else None
    if not isinstance(value.type, str):
        return _call_method(rules, value, "operator*")
    return value if value.type == FUNCTION else standard.pointee(value)


def element(rules: Rules, range_: Value) -> Value:
    if type(range_) is not Instance:
        return None
    if isinstance(range_.type, str):
        return standard.element(range_)
    return dereference(rules, _call_method(rules, range_, "begin"))


def part(whole: Value, position: int) -> Value:
    return standard.held(whole, position) if type(whole) is Instance and whole.type in ("pair", "tuple") else None


def holds_anything(member: Outside) -> bool:
    """Whether an outside member may be of a project's type, because its owner is a template."""
    owner = member.receiver
    return bool(member.arguments) or (isinstance(owner, (Instance, Outside)) and bool(owner.arguments))


def _call_method(rules: Rules, value: Value, name: str) -> Value:
    return rules.result_of(rules.select(rules.member(value, name), ()), ())
