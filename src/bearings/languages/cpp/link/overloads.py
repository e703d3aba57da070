"""Ranks overloads by the cost of converting each argument.

An argument of unknown type costs the same everywhere, so overloads that differ only there stay possible calls.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from bearings.facts.entries import Entry
from bearings.facts.expressions import Call, Expr, Member, Op
from bearings.facts.operations import APPLY, text_at
from bearings.languages.cpp import keys, operations
from bearings.languages.cpp.link import constraints, conversions, instantiation, traits
from bearings.languages.cpp.link.values import (
    ANY_COUNT,
    BRACES,
    CONST,
    NUMBERS,
    POINTER,
    REFERENCE,
    RVALUE_REFERENCE,
    marks_of,
)
from bearings.semantics.instances import outside_name
from bearings.semantics.substitution import bindings_of, substitute
from bearings.semantics.values import Functions, Instance, Value, Variable

if TYPE_CHECKING:
    from bearings.languages.cpp.link.rules import Rules

# What is known of an argument, beside its type.
EITHER_KIND: Final = 0
TEMPORARY: Final = 1
NAMED: Final = 2
BETTER_BINDING: Final = -2
"""A reference that fits its argument exactly beats a const one."""


def best(rules: Rules, functions: Functions, arguments: tuple[Expr, ...]) -> list[Entry]:
    """Those that fit best; nothing if none takes so many arguments."""
    if takes_any(rules, arguments):
        return list(functions.entries)
    count = len(arguments)
    entries = [entry for entry in functions.entries if entry.kind == "macro" or accepts_count(entry, count)]
    if len(entries) < 2:
        return entries
    given = [rules.evaluate(argument) for argument in arguments]
    kinds = [_kind_of(rules, arguments[at], given[at]) for at in range(count)]
    costs = [_cost(rules, functions, entry, given, kinds) for entry in entries]
    is_open = [False] * len(entries)
    for at, entry in enumerate(entries):
        if costs[at] < conversions.IMPOSSIBLE and entry.generics and is_constrained(entry):
            verdict = constraints.verdict(rules, entry, _bindings(rules, functions, entry, given))
            if verdict == traits.NO:
                costs[at] = conversions.IMPOSSIBLE
            is_open[at] = verdict == traits.MAYBE and bool(entry.flags & keys.CONSTRAINED)
    most = min(costs)
    if most < conversions.DOUBTFUL:
        # A template that may refuse leaves each one possible, up to the best that cannot.
        most = min([conversions.DOUBTFUL - 1] + [cost for at, cost in enumerate(costs) if not is_open[at]])
    return [entry for at, entry in enumerate(entries) if costs[at] <= most]


def is_constrained(function: Entry) -> bool:
    return bool(function.flags & keys.CONSTRAINED or function.bounds or function.defaults)


def _bindings(rules: Rules, functions: Functions, entry: Entry, given: list[Value]) -> dict[str, Value]:
    bindings = constraints.deduced(functions.owner, entry, rules.parameter_types(entry), given)
    bindings.update(zip(entry.generics, functions.arguments, strict=False))
    return bindings


def for_receiver(rules: Rules, methods: Functions, callee: Expr) -> Functions:
    """Leave out the methods whose `&` or `&&` does not suit the object."""
    movers = [entry for entry in methods.entries if entry.flags & keys.RVALUE_ONLY]
    if not movers:
        return methods
    member = rules.written(callee)
    if type(member) is Op and member.code == APPLY:
        member = member.operands[0]
    kind = _kind_of(rules, member.base, rules.evaluate(member.base)) if type(member) is Member else NAMED
    unsuited = keys.LVALUE_ONLY if kind == TEMPORARY else keys.RVALUE_ONLY
    suited = tuple([entry for entry in methods.entries if not entry.flags & unsuited])
    return Functions(suited, methods.receiver, methods.owner, methods.arguments) if suited else methods


def takes_any(rules: Rules, arguments: tuple[Expr, ...]) -> bool:
    """Whether a call's arguments cannot be counted."""
    return bool(arguments) and rules.evaluate(arguments[-1]) is ANY_COUNT


def can_take(rules: Rules, functions: Functions, entry: Entry, arguments: tuple[Expr, ...]) -> bool:
    if not accepts_count(entry, len(arguments)):
        return False
    given = [rules.evaluate(argument) for argument in arguments]
    return _cost(rules, functions, entry, given, [EITHER_KIND] * len(given)) < conversions.DOUBTFUL


def accepts_count(function: Entry, count: int) -> bool:
    parameters = function.parameters
    if count < len(parameters):
        return parameters[count].optional or parameters[count].variadic
    return count == len(parameters) or _is_variadic(function)


def _is_variadic(function: Entry) -> bool:
    parameters = function.parameters
    return bool(parameters) and parameters[-1].variadic


def _kind_of(rules: Rules, argument: Expr, value: Value) -> int:
    written = rules.written(argument)
    if type(written) is Call:
        return EITHER_KIND if value is None else NAMED if marks_of(value) & REFERENCE else TEMPORARY
    code = operations.code_of(written)
    if value is BRACES or code == operations.LITERAL or code == operations.ADDRESS:
        return TEMPORARY
    is_cast = code == operations.TYPE and not isinstance(argument, int)  # A local's type is shared.
    return TEMPORARY if is_cast and not marks_of(value) & REFERENCE else NAMED


def _cost(rules: Rules, functions: Functions, entry: Entry, given: list[Value], kinds: list[int]) -> int:
    flags, parameters, generics = entry.flags, entry.parameters, entry.generics
    total = conversions.TEMPLATE if generics else conversions.EXACT
    if flags & keys.DELETED:
        total += conversions.DOUBTFUL  # Code that compiles does not call it.
    if entry.kind == "method" and not flags & keys.STATIC:
        total += _receiver_cost(flags, functions.receiver)
    wanted_types = rules.parameter_types(entry)
    bindings = bindings_of(functions.owner)
    deduced: dict[str, Value] = {}
    if functions.arguments:
        if len(functions.arguments) > len(generics) and not _is_variadic(entry):
            return conversions.IMPOSSIBLE
        bindings.update(zip(generics, functions.arguments, strict=False))
    for at in range(min(len(wanted_types), len(given))):
        if parameters[at].variadic:
            return total + (conversions.QUALIFICATION if generics else conversions.ELLIPSIS)
        wanted, value = wanted_types[at], given[at]
        if bindings:
            dependent = parameters[at].type if wanted is None else None
            wanted = (
                substitute(wanted, bindings)
                or instantiation.dependent_type(rules, entry, dependent, bindings)
                or wanted
            )
        if type(wanted) is Variable and wanted.name in generics and _conflicts(deduced, wanted.name, value):
            total += conversions.DOUBTFUL
        if wanted is None and kinds[at] == NAMED and _is_rvalue_reference(parameters[at].type):
            total += conversions.DOUBTFUL
        total += conversions.cost(rules, wanted, value, True) + _binding_cost(wanted, value, kinds[at])
        if flags & keys.WANTS_CLASS and type(wanted) is Variable:
            name = outside_name(value)
            if name == POINTER or name in NUMBERS:
                total += conversions.DOUBTFUL
    return total + conversions.TEMPLATE if _is_variadic(entry) else total


def _is_rvalue_reference(written: Expr) -> bool:
    return type(written) is Op and written.code == operations.TYPE and text_at(written, 1).endswith("r")


def _conflicts(deduced: dict[str, Value], parameter: str, value: Value) -> bool:
    """Whether two arguments give one type parameter different types."""
    if type(value) is not Instance:
        return False
    first = deduced.setdefault(parameter, value)
    return first is not value and traits.is_same(traits.plain(first), traits.plain(value)) == traits.NO


def _receiver_cost(flags: int, receiver: Value) -> int:
    if marks_of(receiver) & CONST:
        return conversions.EXACT if flags & keys.CONST else conversions.DOUBTFUL
    return conversions.QUALIFICATION if flags & keys.CONST else conversions.EXACT


def _binding_cost(wanted: Value, value: Value, kind: int) -> int:
    """Of binding a reference that is not const."""
    marks = marks_of(wanted)
    if marks & RVALUE_REFERENCE and type(wanted) is Instance:
        is_converted = type(value) is Instance and value.type != wanted.type
        if kind == TEMPORARY or is_converted:
            return BETTER_BINDING
        return conversions.DOUBTFUL if kind == NAMED else conversions.EXACT
    if marks & REFERENCE and not marks & CONST:
        if kind == TEMPORARY or marks_of(value) & CONST:
            return conversions.IMPOSSIBLE
        return conversions.EXACT if value is None else BETTER_BINDING
    return conversions.EXACT
