"""Chooses among overloads by the cost of converting each argument, much as a compiler does.

An argument of unknown type costs the same everywhere, so overloads that differ only there stay possible calls.
"""

from __future__ import annotations

from collections.abc import Sequence

from bearings.languages.cpp import keys
from bearings.languages.cpp.scopes import ScopeRules
from bearings.languages.cpp.standard import (
    CONST,
    FUNCTION,
    KNOWN_TYPES,
    NUMBERS,
    POINTER,
    REFERENCE,
    RVALUE_REFERENCE,
    SMART_POINTERS,
    STRINGS,
    marks_of,
)
from bearings.languages.old.expressions import Call, Expr
from bearings.languages.old.facts import Entry
from bearings.semantics.substitution import bindings_of, substitute
from bearings.semantics.values import Functions, Instance, Value, Variable

# Each rank costs more than several of the one before, as no number of small gains makes up for a worse conversion.
EXACT, TEMPLATE, QUALIFICATION, PROMOTION, CONVERSION, USER, DOUBTFUL, ELLIPSIS = 0, 1, 3, 30, 100, 1000, 3000, 10_000
IMPOSSIBLE = 1_000_000

# The types of literals that no declaration has.
NULL, BRACES, ANY_COUNT = map(Instance, ("nullptr_t", "{}", "..."))
ZERO = Instance("int", (NULL,))
SMALL_INTEGERS = frozenset({"bool", "char", "signed char", "unsigned char", "short", "unsigned short"})


class OverloadRules(ScopeRules):
    def best_overloads(self, functions: Functions, arguments: tuple[Expr, ...]) -> Sequence[Entry]:
        """Those that fit best; nothing if none takes so many arguments."""
        count = len(arguments)
        if count and self.evaluate(arguments[-1]) is ANY_COUNT:
            return functions.entries
        entries = [entry for entry in functions.entries if entry.kind == "macro" or accepts_count(entry, count)]
        if len(entries) < 2:
            return entries
        given = [self.evaluate(argument) for argument in arguments]
        temporary = [self._is_temporary(argument, value) for argument, value in zip(arguments, given, strict=True)]
        costs = [self._cost(functions, entry, given, temporary) for entry in entries]
        least = min(costs)
        if least < DOUBTFUL and entries[costs.index(least)].flags & keys.CONSTRAINED:
            return [entry for entry, cost in zip(entries, costs, strict=True) if cost < DOUBTFUL]
        return [entry for entry, cost in zip(entries, costs, strict=True) if cost == least]

    def can_take(self, functions: Functions, entry: Entry, arguments: tuple[Expr, ...]) -> bool:
        given = [self.evaluate(argument) for argument in arguments]
        return accepts_count(entry, len(given)) and self._cost(functions, entry, given, [None] * len(given)) < DOUBTFUL

    def _is_temporary(self, argument: Expr, value: Value) -> bool | None:
        written = self.written(argument)
        if type(written) is Call:
            return None if value is None else not marks_of(value) & REFERENCE
        if value is BRACES or getattr(written, "name", "") in {"literal", "&"}:
            return True
        return type(argument) is not int and getattr(written, "name", "") == "type" and not marks_of(value) & REFERENCE

    def _cost(self, functions: Functions, entry: Entry, given: list[Value], temporary: Sequence[bool | None]) -> int:
        flags = entry.flags
        total = TEMPLATE if entry.generics else EXACT
        if flags & keys.DELETED:
            total += DOUBTFUL  # Code that compiles does not call it.
        if entry.kind == "method" and not flags & keys.STATIC:
            if marks_of(functions.receiver) & CONST:
                total += EXACT if flags & keys.CONST else DOUBTFUL
            elif flags & keys.CONST:
                total += QUALIFICATION
            total += QUALIFICATION * bool(flags & keys.RVALUE_ONLY)
        parameters = entry.parameters
        wanted_types = self.parameter_types(entry)
        bindings = bindings_of(functions.owner)
        if functions.arguments:
            if len(functions.arguments) > len(entry.generics) and not (parameters and parameters[-1].variadic):
                return IMPOSSIBLE
            bindings.update(zip(entry.generics, functions.arguments, strict=False))
        for position, (wanted, value) in enumerate(zip(wanted_types, given, strict=False)):
            if parameters[position].variadic:
                return total + (QUALIFICATION if entry.generics else ELLIPSIS)
            if bindings:
                wanted = substitute(wanted, bindings) or wanted
            total += self.conversion(wanted, value, True)
            if flags & keys.WANTS_CLASS and type(wanted) is Variable and type(value) is Instance:
                total += DOUBTFUL * (value.type == POINTER or value.type in NUMBERS)
            marks = marks_of(wanted)
            if marks & RVALUE_REFERENCE and type(wanted) is Instance:
                is_converted = type(value) is Instance and value.type != wanted.type
                total += -2 if temporary[position] or is_converted else DOUBTFUL * (temporary[position] is False)
            elif marks & REFERENCE and not marks & CONST:
                total += IMPOSSIBLE if temporary[position] or marks_of(value) & CONST else -2 * (value is not None)
        return total + (TEMPLATE if parameters and parameters[-1].variadic else EXACT)

    def conversion(self, wanted: Value, given: Value, by_user: bool) -> int:
        if type(given) is Functions:
            given = Instance(FUNCTION)
        if type(given) is not Instance:
            return EXACT
        if type(wanted) is not Instance:
            return TEMPLATE if type(wanted) is Variable and given is not BRACES else USER
        to, source = wanted.type, given.type
        if to == source:
            return self._arguments_conversion(wanted, given)
        if given is BRACES:
            return CONVERSION if to == "initializer_list" else DOUBTFUL if to in NUMBERS or to == POINTER else USER
        if isinstance(source, str):
            if isinstance(to, str):
                return _outside_conversion(wanted, given, by_user)
        elif source.kind == "enum":
            if to in NUMBERS and not source.flags & keys.SCOPED:
                return PROMOTION if to == "int" else CONVERSION
        elif distance := self._distance(given, to):
            return CONVERSION + distance
        if by_user and self._converts(wanted, given):
            return USER
        is_unknown = (isinstance(to, str) and to not in KNOWN_TYPES) or (
            isinstance(source, str) and source not in KNOWN_TYPES
        )
        return DOUBTFUL if is_unknown and given is not NULL else IMPOSSIBLE

    def _arguments_conversion(self, wanted: Instance, given: Instance) -> int:
        if not wanted.arguments or not given.arguments or wanted.type == FUNCTION:
            return EXACT
        if wanted.type != POINTER and wanted.type not in SMART_POINTERS:
            return EXACT if all(map(same_type, wanted.arguments, given.arguments)) else DOUBTFUL
        to, source = wanted.arguments[0], given.arguments[0]
        if type(to) is not Instance or type(source) is not Instance:
            return EXACT
        if source.marks & CONST and not to.marks & CONST:
            return IMPOSSIBLE
        cost = QUALIFICATION if to.marks & CONST and not source.marks & CONST else EXACT
        if same_type(to, source):
            return cost
        if to.type == "void":
            return cost + CONVERSION + PROMOTION
        if distance := self._distance(source, to.type):
            return cost + distance + (CONVERSION if wanted.type == POINTER else USER)
        are_known = all(type(side.type) is not str or side.type in KNOWN_TYPES for side in (to, source))
        return IMPOSSIBLE if are_known else DOUBTFUL

    def _distance(self, derived: Instance, base: Entry | str) -> int:
        if type(derived.type) is Entry and derived.type.bases:
            for distance, ancestor in enumerate(self.lineage(derived)):
                if ancestor.type == base:
                    return distance
        return 0

    def _converts(self, wanted: Instance, given: Instance) -> bool:
        """Whether a constructor or a conversion operator leads from one type to the other."""
        if isinstance(wanted.type, Entry):
            for constructor in self.own_members(wanted.type, keys.CONSTRUCTOR):
                usable = constructor.parameters and not constructor.flags & keys.EXPLICIT
                if usable and accepts_count(constructor, 1):
                    parameter = substitute(self.parameter_types(constructor)[0], bindings_of(wanted))
                    if self.conversion(parameter, given, False) < USER:
                        return True
        if isinstance(given.type, Entry):
            found = self.remember(self.declared_in, given.type, keys.CONVERSION, False)
            for operator in found[0] if found else ():
                result = substitute(self.type_of(operator), bindings_of(given))
                if not operator.flags & keys.EXPLICIT and self.conversion(wanted, result, False) < USER:
                    return True
            return wanted.type == FUNCTION and bool(self.remember(self.declared_in, given.type, "operator()", False))
        return False


def _outside_conversion(wanted: Instance, given: Instance, by_user: bool) -> int:
    to, source = wanted.type, given.type
    if to in NUMBERS and source in NUMBERS:
        is_promotion = (to == "int" and source in SMALL_INTEGERS) or (to == "double" and source == "float")
        return PROMOTION if is_promotion else CONVERSION
    is_null = given is NULL or given is ZERO
    if (to == POINTER and is_null) or (to == "bool" and source == POINTER):
        return CONVERSION + (to == "bool") * PROMOTION * 2
    if source == "atomic" and given.arguments and same_type(wanted, given.arguments[0]):
        return USER - 1
    if to in KNOWN_TYPES and (source in KNOWN_TYPES or given is NULL):
        character = Instance("wchar_t" if to == "wstring" else "char")
        is_text = (source in STRINGS and "wstring" not in (to, source)) or (
            source == POINTER and same_type(given.arguments[0], character)
        )
        wraps = (
            to == "optional"
            or (to in STRINGS and is_text)
            or (to in SMART_POINTERS and (given is NULL or source in SMART_POINTERS))
            or (to == FUNCTION and given is NULL)
            or (to in NUMBERS and source == "atomic")
        )
        return USER if wraps and by_user else IMPOSSIBLE
    return DOUBTFUL


def accepts_count(function: Entry, count: int) -> bool:
    parameters = function.parameters
    if count < len(parameters):
        return parameters[count].optional or parameters[count].variadic
    return count == len(parameters) or (bool(parameters) and parameters[-1].variadic)


def same_type(first: Value, second: Value) -> bool:
    """Whether two types may be the same, whatever their marks."""
    if type(first) is not Instance or type(second) is not Instance:
        return True
    return first.type == second.type and all(map(same_type, first.arguments, second.arguments))
