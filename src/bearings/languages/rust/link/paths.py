"""Evaluates written types, and the paths that name functions, constants, constructors and macros."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bearings.facts.entries import Entry
from bearings.facts.expressions import Expr, Op
from bearings.facts.operations import text_at
from bearings.languages.rust import keys, operations
from bearings.languages.rust.link import calls, candidates, macros, methods, names, projections, signatures, standard
from bearings.languages.rust.link.generics import (
    NO_EDGE,
    argument,
    arguments_of,
    bindings_for,
    is_a,
    limited,
    seen_as,
    substitute,
)
from bearings.semantics.instances import outside_name, project_type
from bearings.semantics.values import UNKNOWN, Functions, Instance, Outside, Resolution, Static, Value, Variable

if TYPE_CHECKING:
    from bearings.languages.rust.link.rules import Rules


def outside_type(rules: Rules, operation: Op) -> Value:
    name, operands = text_at(operation, 0), operation.operands
    return limited(Instance(name, tuple(rules.values(operands[1:])))) if len(operands) > 1 else Instance(name)


def variable(rules: Rules, operation: Op) -> Value:
    """Its one bound stands for the item whose `where` clauses apply."""
    owners = rules.table.lookup(keys.owner(rules.path, text_at(operation, 1)))
    return Variable(text_at(operation, 0), (Static(owners[0]),) if owners else ())


def named_type(rules: Rules, operation: Op) -> Value:
    path = text_at(operation, 1)
    if not path:
        return Instance("")
    found = names.resolve(rules, (rules.path, text_at(operation, 0)), path, names.TYPES)
    if not found:
        return None
    arguments = tuple(rules.values(operation.operands[2:]))
    if not isinstance(found, str):
        return _instance(rules, found[0], arguments)
    if found == "SmallVec":
        return Instance("Vec", (argument(arguments[0]) if arguments else None,))
    return Instance(found, arguments)


def static_in_macro(rules: Rules, operation: Op) -> Value:
    """A macro may define `static $name: Wrapper<$type>` itself, or leave that to one that it invokes."""
    written = rules.evaluate(operation.operands[2])
    outer = macros.find(rules, (rules.path, text_at(operation, 0)), text_at(operation, 1))
    if outer is None:
        return written
    for definer in [outer] + [macros.find(rules, (outer.path, outer.origin), name) for name in outer.names]:
        if definer is not None and definer.decorated is not None:
            wrapper = rules.evaluate_in(definer.path, definer.decorated)
            return Instance(wrapper.type, (written,)) if isinstance(wrapper, Instance) else None
    return written


def applied(rules: Rules, operation: Op) -> Value:
    generic, arguments = rules.evaluate(operation.operands[0]), tuple(rules.values(operation.operands[1:]))
    return Instance(generic.type, arguments) if isinstance(generic, Instance) else rules.apply(generic, arguments)


def resolve_name(rules: Rules, scope: str, path: str) -> Resolution:
    module = rules.path, scope
    found = names.resolve(rules, module, path, names.VALUES) or names.resolve(rules, module, path, names.TYPES)
    return _resolution(rules, found, ())


def constructor(rules: Rules, operation: Op) -> Value:
    return _constructor(rules, rules.evaluate(operation.operands[0]))


def method(rules: Rules, operation: Op) -> Value:
    operands = operation.operands
    return methods.method(rules, rules.evaluate(operands[0]), text_at(operation, 1), _place(rules, operands[2]))


def returning(rules: Rules, operation: Op) -> Value:
    return rules.evaluate(operation.operands[0])


def macro(rules: Rules, operation: Op) -> Value:
    entry = macros.find(rules, (rules.path, text_at(operation, 0)), text_at(operation, 1))
    return NO_EDGE if entry is None else Static(entry)


def associated(rules: Rules, operation: Op) -> Value:
    return resolve_associated(rules, operation).value


def resolve_associated(rules: Rules, operation: Op) -> Resolution:
    base, name = operation.operands[0], text_at(operation, 1)
    holder = projections.concrete(rules, rules.evaluate(base))
    if isinstance(holder, Static) and isinstance(base, Op) and base.code == operations.TYPE:
        # The whole path is resolved anew, since `cfg` may offer several such modules.
        return resolve_name(rules, text_at(base, 0), f"{text_at(base, 1)}::{name}")
    if is_a(holder, ""):
        return _resolution(rules, names.resolve(rules, (rules.path, ""), f"::{name}", names.VALUES), ())
    own = project_type(holder)
    variants = names.variant(rules, own, name) if own is not None and own.kind == "enum" else ()
    if variants:
        return _resolution(rules, variants, arguments_of(holder))
    trait = rules.evaluate(operation.operands[3])
    if outside_name(holder) in standard.TRAITS or (own is not None and own.kind == "trait"):
        member = _trait_function(rules, holder, name)
    elif holder is None:
        member = _trait_function(rules, trait, name)
    else:
        member = methods.associated(rules, holder, name, _place(rules, operation.operands[2]), trait)
    if isinstance(member, Functions):
        if member.entries[0].kind != "variable":
            return Resolution(member.entries, member)
        signature = signatures.of_function(rules, member, member.entries[0])
        return Resolution(member.entries, projections.instantiated(rules, signature.result, signature.bindings))
    is_constant = isinstance(member, Outside) and (name.isupper() or name == "None")
    return Resolution((), calls.invoked(rules, member, []) if is_constant else member)


def _place(rules: Rules, shared: Expr) -> candidates.Place:
    place = rules.written(shared)
    assert isinstance(place, Op)
    return rules.path, text_at(place, 0), text_at(place, 1)


def _instance(rules: Rules, entry: Entry, arguments: tuple[Value, ...]) -> Value:
    kind, generics = entry.kind, entry.generics
    if kind in ("file", "module", "enumerator"):
        return Static(entry)
    if kind != "trait" and len(arguments) < len(generics):
        padded = list(arguments)
        if entry.defaults and (arguments or kind == "type"):
            given = bindings_for(generics, arguments)
            defaults = rules.table.remember(_defaults, rules, entry) or []
            padded += [substitute(default, given) for default in defaults[len(arguments) :]]
        while len(padded) < len(generics):
            padded.append(None)
        arguments = tuple(padded)
    if kind == "type":
        return limited(substitute(rules.type_of(entry), bindings_for(generics, arguments)))
    return Instance(entry, arguments)


def _defaults(rules: Rules, entry: Entry) -> list[Value]:
    return [limited(rules.evaluate_in(entry.path, default)) for default in entry.defaults]


def _resolution(rules: Rules, found: names.Found, arguments: tuple[Value, ...]) -> Resolution:
    if not found:
        return UNKNOWN
    if isinstance(found, str):
        return Resolution((), Instance("Option", (None,)) if found == "None" else Outside(found))
    if found[0].kind == "function":
        functions = tuple([entry for entry in found if entry.kind == "function"])
        return Resolution(functions, Functions(functions))
    return Resolution(found, _value(rules, found[0], arguments))


def _value(rules: Rules, entry: Entry, arguments: tuple[Value, ...]) -> Value:
    if entry.kind == "variable":
        return rules.type_of(entry)
    if entry.kind == "type":
        return _constructor(rules, _instance(rules, entry, ()))
    if entry.flags & keys.UNIT:
        return substitute(rules.type_of(entry), bindings_for(entry.generics, arguments))
    return Static(entry, arguments)


def _constructor(rules: Rules, type_: Value) -> Value:
    if not isinstance(type_, Instance):
        return None
    return NO_EDGE if isinstance(type_.type, str) else _value(rules, type_.type, type_.arguments)


def _trait_function(rules: Rules, trait: Value, name: str) -> Value:
    """`Trait::name`, whose `Self` is left for the call to tell."""
    if not isinstance(trait, Instance):
        return None
    if isinstance(trait.type, str):
        return Outside(f"::{name}", seen_as(trait, Instance("trait")))
    found = candidates.of(rules, Instance("dyn", (trait,)), name)
    if not found:
        return None
    first = found[0]
    return Functions((first.entry,), None, seen_as(first.self_type if first.trait is None else None, first.trait))
