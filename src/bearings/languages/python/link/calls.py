"""What a call runs and gives: overloads, constructors and type variables."""

from __future__ import annotations

from collections.abc import Sequence

from bearings.facts.entries import Entry
from bearings.facts.expressions import Expr
from bearings.facts.kinds import TYPE_KINDS
from bearings.languages.python import keys
from bearings.languages.python.link import (
    library,
    members,
    narrowing,
    special_methods,
    standard_types,
)
from bearings.languages.python.link.standard_types import COLLECTIONS, MAPPINGS, SCALARS
from bearings.languages.python.link.unions import (
    argument,
    class_of,
    is_nothing,
    options_of,
    outside_name,
    same_class,
    union,
)
from bearings.semantics.resolver import Resolver
from bearings.semantics.substitution import is_generic, substitute, unify
from bearings.semantics.values import Either, Functions, Instance, Outside, Static, Value, Variable


def called(resolver: Resolver, callee: Value, arguments: tuple[Expr, ...]) -> Value:
    return result_of(resolver, resolver.select(callee, arguments), arguments)


def constructors(resolver: Resolver, class_: Entry) -> Value:
    if class_.kind not in TYPE_KINDS:
        return None
    for name in ("__init__", "__new__"):
        for option in options_of(members.member(resolver, Instance(class_), name)):
            if type(option) is Functions:
                return option
    return None


def choose_overloads(resolver: Resolver, functions: Functions, arguments: tuple[Expr, ...]) -> Sequence[Entry]:
    """Overloads are one symbol, so this only decides the result. Keyword arguments are not known here."""
    overloads = [entry for entry in functions.entries if entry.flags & keys.OVERLOAD] or list(functions.entries)
    values = [resolver.evaluate(given) for given in arguments]
    fitting = [entry for entry in overloads if _accepts(resolver, functions, entry, values)]
    if not fitting:
        return functions.entries[-1:]
    if len(fitting) > 1 and None not in values:
        count = len(values) + _bound_parameters(functions, fitting[0])
        for entry in fitting:
            if all(parameter.optional or parameter.variadic for parameter in entry.parameters[count:]):
                return [entry]
    return fitting


def result_of(resolver: Resolver, callee: Value, arguments: tuple[Expr, ...]) -> Value:
    if type(callee) is Functions:
        first = callee.entries[0]
        if first.kind == "constructor" or (type(callee.receiver) is Static and first.key.endswith(".__new__")):
            return _constructed(resolver, callee, arguments)
        if len(callee.entries) > 1:
            return union([function_result(resolver, callee, entry, arguments) for entry in callee.entries])
        return function_result(resolver, callee, first, arguments)
    if type(callee) is Outside:
        return library.call_outside(resolver, callee, arguments)
    if type(callee) is Static:
        return standard_types.instance_of(callee)
    if type(callee) is Instance:
        return argument(callee, 0) if callee.type == "Callable" else None
    if type(callee) is Either:
        return union([result_of(resolver, option, arguments) for option in callee.options])
    return None


def function_result(resolver: Resolver, callee: Functions, function: Entry, arguments: tuple[Expr, ...]) -> Value:
    if function.type is None:
        return None
    result = resolver.type_of(function)
    if result is None or not is_generic(result):
        return result
    result = substitute(result, _bindings(resolver, callee, function, arguments))
    if type(result) is Instance and result.type == "type" and result.arguments:
        return class_of(result.arguments[0])
    return result


def _bound_parameters(functions: Functions, function: Entry) -> int:
    """How many of a function's parameters its receiver fills."""
    if function.kind == "function" or function.flags & keys.STATIC_METHOD:
        return 0
    has_instance = type(functions.receiver) is Instance or type(functions.receiver) is Variable
    return 1 if has_instance or function.kind == "constructor" or function.flags & keys.CLASS_METHOD else 0


def _accepts(resolver: Resolver, functions: Functions, function: Entry, values: list[Value]) -> bool:
    wanted = resolver.parameter_types(function)[_bound_parameters(functions, function) :]
    if len(values) > len(wanted) and not any(parameter.variadic for parameter in function.parameters):
        return False
    return all(_may_fit(resolver, value, type_) for value, type_ in zip(values, wanted, strict=False))


def _may_fit(resolver: Resolver, value: Value, type_: Value) -> bool:
    if type(value) is Either:
        return any(_may_fit(resolver, option, type_) for option in value.options)
    if type(type_) is Either:
        return any(_may_fit(resolver, value, option) for option in type_.options)
    if type(value) is not Instance or type(type_) is not Instance or narrowing.is_a(resolver, value, type_):
        return True
    given, wanted = outside_name(value), outside_name(type_)
    if given == "None" or (given == "int" and wanted == "float"):
        return True
    return wanted not in ("", "None", "slice") and wanted not in SCALARS and given not in SCALARS


def _constructed(resolver: Resolver, callee: Functions, arguments: tuple[Expr, ...]) -> Value:
    class_ = callee.receiver
    if not isinstance(class_, Static):
        return None
    if class_.arguments or not class_.entry.generics:
        return Instance(class_.entry, class_.arguments)
    bindings = _bindings(resolver, callee, callee.entries[0], arguments)
    return Instance(class_.entry, tuple([bindings.get(name) for name in class_.entry.generics]))


def _bindings(resolver: Resolver, callee: Functions, function: Entry, arguments: tuple[Expr, ...]) -> dict[str, Value]:
    """The type arguments of a call: the receiver's, and those that the arguments imply."""
    bindings = members.receiver_bindings(callee.receiver, callee.owner)
    if function.parameters:
        bound = _bound_parameters(callee, function)
        for position, wanted in enumerate(resolver.parameter_types(function)[: bound + len(arguments)]):
            if is_generic(wanted):
                given = callee.receiver if position < bound else resolver.evaluate(arguments[position - bound])
                _unify(resolver, wanted, given, bindings)
    return bindings


def _unify(resolver: Resolver, wanted: Value, given: Value, bindings: dict[str, Value]) -> None:
    if not is_generic(wanted):
        return
    if type(wanted) is Either:  # A bare variable would take anything, so it comes last.
        bare: list[Value] = [option for option in wanted.options if type(option) is Variable]
        others = [option for option in wanted.options if type(option) is not Variable]
        for option in others + bare:
            _unify(resolver, option, given, bindings)
    elif not isinstance(wanted, Instance):
        unify(wanted, None if is_nothing(given) else given, bindings)
    elif wanted.type == "type":
        unify(wanted.arguments[0], standard_types.instance_of(given) if type(given) is Static else None, bindings)
    elif wanted.type == "Callable":
        _unify(resolver, wanted.arguments[0], called(resolver, given, ()), bindings)
    elif wanted.type in COLLECTIONS:
        _unify(resolver, wanted.arguments[0], special_methods.element(resolver, given), bindings)
    elif type(given) is Instance:
        for ancestor in resolver.lineage(given):
            if same_class(ancestor, wanted.type) or (ancestor.type in MAPPINGS and wanted.type in MAPPINGS):
                for inner, actual in zip(wanted.arguments, ancestor.arguments, strict=False):
                    _unify(resolver, inner, actual, bindings)
