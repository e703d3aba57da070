"""What calls of outside functions give: by `library.stub`, and here where a signature cannot say it."""

from __future__ import annotations

from typing import Final

from bearings.facts.entries import Entry
from bearings.facts.expressions import Expr
from bearings.facts.kinds import FUNCTION_KINDS
from bearings.languages.kit.stubs import Stubs
from bearings.languages.python import keys
from bearings.languages.python.extract.files import extract
from bearings.languages.python.link import (
    calls,
    hierarchy,
    special_methods,
    standard_types,
)
from bearings.languages.python.link.standard_types import AWAITABLES, COLLECTIONS, MAPPINGS, OPAQUE, SCALARS, short_name
from bearings.languages.python.link.unions import SUPER, argument, class_of, union
from bearings.semantics.instances import outside_name
from bearings.semantics.resolver import Resolver
from bearings.semantics.values import Either, Instance, Outside, Static, Value, Variable

STUBS: Final = Stubs("bearings.languages.python.link", "library.stub", "python", extract)
STUB_MEMBERS: Final = keys.place_of(STUBS.path) + ":"
ZIPS: Final = ("zip", "itertools.zip_longest", "itertools.product")


def call_outside(resolver: Resolver, callee: Outside, arguments: tuple[Expr, ...]) -> Value:
    if callee.receiver is not None:
        return _method_result(resolver, callee.receiver, callee.name, arguments)
    name = short_name(callee.name)
    if arguments:
        stub = _stub(name, len(arguments))
        result = _unwritable(resolver, name, arguments) if stub is None else _result(resolver, stub, arguments, {})
        if result is not None:
            return result
    is_opaque = name.partition(".")[0] in standard_types.OPAQUE_MODULES and not name.startswith("sys.modules")
    if is_opaque or name == "open":
        return OPAQUE
    if name.endswith(("Proxy", "LazyObject")):
        return None  # It stands in for an object of any class.
    is_class = name.rpartition(".")[2][:1].isupper() or name in COLLECTIONS or name in MAPPINGS
    return Instance(name, callee.arguments) if is_class or (name in SCALARS and name != "object") else None


def _method_result(resolver: Resolver, receiver: Value, name: str, arguments: tuple[Expr, ...]) -> Value:
    if name == "__new__":
        return standard_types.instance_of(resolver.evaluate(arguments[0])) if arguments else None
    if not isinstance(receiver, Instance):
        return None
    type_ = outside_name(receiver)
    family = _family(type_)
    if family:
        stub = _stub(f"{type_}.{name}", len(arguments)) or _stub(f"{family}.{name}", len(arguments))
        if stub is None:
            return None
        first = argument(receiver, 0)
        return _result(
            resolver, stub, arguments, {"Self": receiver, "T": first, "K": first, "V": argument(receiver, 1)}
        )
    if name == "enter_context" and arguments:
        return special_methods.entered(resolver, resolver.evaluate(arguments[0]))
    return OPAQUE if type_ in SCALARS or type_.partition(".")[0] in standard_types.OPAQUE_MODULES else None


def _family(type_: str) -> str:
    if type_ in MAPPINGS:
        return "Mapping"
    if type_ in COLLECTIONS:
        return "Collection"
    return "Awaitable" if type_ in AWAITABLES else ""


def _unwritable(resolver: Resolver, name: str, arguments: tuple[Expr, ...]) -> Value:
    if name == "type" and len(arguments) == 1:
        return class_of(resolver.evaluate(arguments[0]))
    if name == "super":
        return super_of(resolver.evaluate(arguments[0]))
    if name == "object.__new__":
        return standard_types.instance_of(resolver.evaluate(arguments[0]))
    if name in ZIPS or name == "itertools.chain":
        elements = [special_methods.element(resolver, resolver.evaluate(given)) for given in arguments]
        return Instance("Iterator", (Instance("tuple", tuple(elements)) if name in ZIPS else union(elements),))
    if name in ("dict", "OrderedDict"):
        return _dictionary(resolver, resolver.evaluate(arguments[0]))
    return None


def super_of(class_: Value) -> Value:
    return Instance(class_.entry, (), SUPER) if type(class_) is Static else None


def _dictionary(resolver: Resolver, source: Value) -> Value:
    """Made of a mapping, or of pairs."""
    base = hierarchy.outside_base(resolver, source)
    if base is not None and base.type in MAPPINGS:
        return Instance("dict", base.arguments)
    pair = special_methods.element(resolver, source)
    return Instance("dict", (special_methods.unpacked(resolver, pair, 0), special_methods.unpacked(resolver, pair, 1)))


# Applying a stub. Unlike a function of the project's, it passes on `None` objects and what is partly unknown.


def _stub(name: str, count: int) -> Entry | None:
    overloads = STUBS.lookup(STUB_MEMBERS + name)
    if not overloads or overloads[0].kind not in FUNCTION_KINDS:
        return None
    for overload in overloads:
        if len(overload.parameters) == count:
            return overload
    return overloads[-1]


def _result(resolver: Resolver, stub: Entry, arguments: tuple[Expr, ...], bindings: dict[str, Value]) -> Value:
    for position, wanted in enumerate(resolver.parameter_types(stub)):
        if wanted is not None and position < len(arguments):
            _bind(resolver, wanted, resolver.evaluate(arguments[position]), bindings)
    return _filled(resolver.type_of(stub), bindings)


def _bind(resolver: Resolver, wanted: Value, given: Value, bindings: dict[str, Value]) -> None:
    while type(wanted) is Instance:
        if wanted.type == "Iterable":
            given = special_methods.element(resolver, given)
        elif wanted.type == "Awaitable":
            given = special_methods.awaited(resolver, given)
        elif wanted.type == "Callable":
            given = calls.called(resolver, given, ())
        else:
            assert wanted.type == "type"
            given = standard_types.instance_of(given) if type(given) is Static else None
        wanted = wanted.arguments[0]
    assert type(wanted) is Variable
    bindings[wanted.name] = given


def _filled(result: Value, bindings: dict[str, Value]) -> Value:
    if type(result) is Variable:
        return bindings.get(result.name)
    if type(result) is Either:
        return union([_filled(option, bindings) for option in result.options])
    if type(result) is Instance and result.arguments:
        return Instance(result.type, tuple([_filled(inner, bindings) for inner in result.arguments]))
    return result
