"""What a call runs and gives: overloads, constructors and type variables."""

from __future__ import annotations

from bearings.facts.entries import Entry
from bearings.facts.expressions import Expr
from bearings.facts.kinds import TYPE_KINDS
from bearings.languages.python import keys
from bearings.languages.python.link import arguments as passed
from bearings.languages.python.link import (
    library,
    members,
    special_methods,
    standard_types,
)
from bearings.languages.python.link.standard_types import COLLECTIONS, MAPPINGS
from bearings.languages.python.link.unions import (
    argument,
    class_of,
    is_nothing,
    mentions_project,
    options_of,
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
                return None if _is_replaced(resolver, class_, option) else option
    return None


def _is_replaced(resolver: Resolver, class_: Entry, constructor: Functions) -> bool:
    """Whether a data class writes an `__init__` of its own over an inherited one."""
    if constructor.owner is None or constructor.entries[0].kind != "constructor":
        return False
    for ancestor in resolver.lineage(Instance(class_)):
        if ancestor.type is constructor.owner.type:
            break
        if not isinstance(ancestor.type, str) and ancestor.type.flags & keys.MAKES_INIT:
            return True
    return False


def result_of(resolver: Resolver, callee: Value, arguments: tuple[Expr, ...]) -> Value:
    if type(callee) is Functions:
        first = callee.entries[0]
        if first.kind == "constructor" or (type(callee.receiver) is Static and first.key.endswith(".__new__")):
            return _constructed(resolver, callee, arguments)
        if len(callee.entries) > 1:
            return _common_result([function_result(resolver, callee, entry, arguments) for entry in callee.entries])
        return function_result(resolver, callee, first, arguments)
    if type(callee) is Outside:
        return library.call_outside(resolver, callee, passed.positional(arguments))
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


def _common_result(results: list[Value]) -> Value:
    """Of overloads that the arguments do not tell apart. Their union would state calls that never happen."""
    united = union(results)
    return None if type(united) is Either and mentions_project(united) and united not in results else united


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
    wanted = resolver.parameter_types(function) if function.parameters else ()
    if any(is_generic(type_) for type_ in wanted):
        bound = passed.bound_parameters(callee, function)
        if bound:
            _unify(resolver, wanted[0], callee.receiver, bindings)
        for position, given in passed.Passed(function, bound, arguments).pairs:
            if is_generic(wanted[position]):
                _unify(resolver, wanted[position], resolver.evaluate(given), bindings)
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
