"""What it costs to convert an argument to a parameter's type, much as a compiler ranks it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from bearings.facts.entries import Entry
from bearings.languages.cpp import keys
from bearings.languages.cpp.link import constraints, members, overloads, traits
from bearings.languages.cpp.link.values import (
    BRACES,
    CONST,
    FUNCTION,
    KNOWN_TYPES,
    NULL,
    NUMBERS,
    POINTER,
    SMART_POINTERS,
    STRINGS,
    ZERO,
    same_type,
    same_types,
)
from bearings.semantics.instances import outside_name
from bearings.semantics.substitution import bindings_of, substitute
from bearings.semantics.values import Functions, Instance, Value, Variable

if TYPE_CHECKING:
    from bearings.languages.cpp.link.rules import Rules

# Each rank costs more than several of the one before, as no number of small gains makes up for a worse conversion.
EXACT: Final = 0
TEMPLATE: Final = 1
QUALIFICATION: Final = 3
PROMOTION: Final = 30
CONVERSION: Final = 100
USER: Final = 1000
DOUBTFUL: Final = 3000
ELLIPSIS: Final = 10_000
IMPOSSIBLE: Final = 1_000_000

SMALL_INTEGERS: Final = frozenset({"bool", "char", "signed char", "unsigned char", "short", "unsigned short"})
ANY_FUNCTION: Final = Instance(FUNCTION)


def cost(rules: Rules, wanted: Value, given: Value, by_user: bool) -> int:
    """`by_user` allows a constructor or a conversion operator."""
    if type(given) is Functions:
        given = ANY_FUNCTION
    if type(given) is not Instance:
        return EXACT
    if type(wanted) is not Instance:
        return TEMPLATE if type(wanted) is Variable and given is not BRACES else USER
    to, source = wanted.type, given.type
    if to == source:
        return _between_arguments(rules, wanted, given)
    if given is BRACES:
        return CONVERSION if to == "initializer_list" else DOUBTFUL if to in NUMBERS or to == POINTER else USER
    if isinstance(source, str):
        if isinstance(to, str):
            return _between_outside(wanted, given, by_user)
    elif source.kind == "enum":
        if to in NUMBERS and not source.flags & keys.SCOPED:
            return PROMOTION if to == "int" else CONVERSION
    elif steps := distance(rules, given, to):
        return CONVERSION + steps
    if by_user and rules.table.remember(_has_user_conversion, rules, wanted, given):
        return USER
    return DOUBTFUL if given is not NULL and (_is_unknown(to) or _is_unknown(source)) else IMPOSSIBLE


def _is_unknown(type_: Entry | str) -> bool:
    return isinstance(type_, str) and type_ not in KNOWN_TYPES


def _between_arguments(rules: Rules, wanted: Instance, given: Instance) -> int:
    """For two pointers, or two instances of one template."""
    kind = outside_name(wanted)
    if not wanted.arguments or not given.arguments or kind == FUNCTION:
        return EXACT
    if kind != POINTER and kind not in SMART_POINTERS:
        return EXACT if same_types(wanted.arguments, given.arguments) else DOUBTFUL
    to, source = wanted.arguments[0], given.arguments[0]
    if type(to) is not Instance or type(source) is not Instance:
        return EXACT
    if source.marks & CONST and not to.marks & CONST:
        return IMPOSSIBLE
    total = QUALIFICATION if to.marks & CONST and not source.marks & CONST else EXACT
    if same_type(to, source):
        return total
    if to.type == "void":
        return total + CONVERSION + PROMOTION
    if steps := distance(rules, source, to.type):
        return total + steps + (CONVERSION if kind == POINTER else USER)
    return DOUBTFUL if _is_unknown(to.type) or _is_unknown(source.type) else IMPOSSIBLE


def distance(rules: Rules, derived: Instance, base: Entry | str) -> int:
    """How far down the list of a class's ancestors another is, or 0."""
    if not isinstance(derived.type, str) and derived.type.bases:
        for steps, ancestor in enumerate(rules.lineage(derived)):
            if ancestor.type == base:
                return steps
    return 0


def _has_user_conversion(rules: Rules, wanted: Instance, given: Instance) -> bool:
    return _constructs(rules, wanted, given) or _converts(rules, wanted, given)


def _constructs(rules: Rules, wanted: Instance, given: Instance) -> bool:
    if isinstance(wanted.type, str):
        return False
    for constructor in members.own_members(rules.table, wanted.type, keys.CONSTRUCTOR):
        if constructor.parameters and not constructor.flags & keys.EXPLICIT and overloads.accepts_count(constructor, 1):
            parameter = substitute(rules.parameter_types(constructor)[0], bindings_of(wanted))
            if cost(rules, parameter, given, False) < USER and not _refuses(rules, wanted, constructor, given):
                return True
    return False


def _refuses(rules: Rules, owner: Instance, constructor: Entry, given: Instance) -> bool:
    if not constructor.generics or not overloads.is_constrained(constructor):
        return False
    bindings = constraints.deduced(owner, constructor, rules.parameter_types(constructor), [given])
    return constraints.verdict(rules, constructor, bindings) == traits.NO


def _converts(rules: Rules, wanted: Instance, given: Instance) -> bool:
    """Whether a conversion operator gives the wanted type, or a call operator the wanted function."""
    found = members.declared_in(rules, given.type, keys.CONVERSION, False)
    if found is not None:
        for operator in found.entries:
            result = substitute(rules.type_of(operator), bindings_of(given))
            if not operator.flags & keys.EXPLICIT and cost(rules, wanted, result, False) < USER:
                return True
    return wanted.type == FUNCTION and members.declared_in(rules, given.type, "operator()", False) is not None


def _between_outside(wanted: Instance, given: Instance, by_user: bool) -> int:
    to, source = outside_name(wanted), outside_name(given)
    if to in NUMBERS and source in NUMBERS:
        is_promotion = (to == "int" and source in SMALL_INTEGERS) or (to == "double" and source == "float")
        return PROMOTION if is_promotion else CONVERSION
    if to == POINTER and (given is NULL or given is ZERO):
        return CONVERSION
    if to == "bool" and source == POINTER:
        return CONVERSION + 2 * PROMOTION
    if source == "atomic" and given.arguments and same_type(wanted, given.arguments[0]):
        return USER - 1
    if to in KNOWN_TYPES and (source in KNOWN_TYPES or given is NULL):
        return USER if by_user and _wraps(to, source, given) else IMPOSSIBLE
    return DOUBTFUL


def _wraps(to: str, source: str, given: Instance) -> bool:
    """Whether the standard library has a constructor or a conversion between two of its types."""
    if to in STRINGS:
        if source == POINTER:
            return same_type(given.arguments[0], Instance("wchar_t" if to == "wstring" else "char"))
        return source in STRINGS and to != "wstring" and source != "wstring"
    if to in SMART_POINTERS:
        return given is NULL or source in SMART_POINTERS
    return to == "optional" or (to == FUNCTION and given is NULL) or (to in NUMBERS and source == "atomic")
