"""Tells whether a template accepts its arguments: by `enable_if`, by `requires`, or by a type that would be invalid."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bearings.facts.entries import Entry
from bearings.facts.expressions import Call, Expr, Member, Name, Op
from bearings.languages.cpp import keys, operations
from bearings.languages.cpp.link import conversions, instantiation, members, traits, types
from bearings.languages.cpp.link.traits import MAYBE, NO, YES
from bearings.languages.cpp.link.values import NUMBERS, POINTER
from bearings.semantics.instances import outside_name
from bearings.semantics.substitution import bindings_of, is_generic, unify
from bearings.semantics.values import Instance, Static, Value

if TYPE_CHECKING:
    from bearings.languages.cpp.link.rules import Rules

Bindings = dict[str, Value]


def verdict(rules: Rules, function: Entry, bindings: Bindings) -> int:
    known = tuple([(name, None if is_generic(value) else value) for name, value in bindings.items()])
    found = rules.table.remember(_verdict, rules, function, known)
    return MAYBE if found is None else found


def _verdict(rules: Rules, function: Entry, known: tuple[tuple[str, Value], ...]) -> int:
    question = instantiation.Instantiation(rules)
    bindings = dict(known)
    for position, name in enumerate(function.generics):
        if name not in bindings:
            default = function.defaults[position] if function.defaults else None
            bindings[name] = question.type_(function.path, default, bindings)
    parts = [*function.defaults, function.type] + [parameter.type for parameter in function.parameters]
    written = list(function.bounds) + [part for part in parts if part is not None]
    return _all_valid(question, function.path, written, bindings)


def _all_valid(question: instantiation.Instantiation, path: str, written: list[Expr], bindings: Bindings) -> int:
    found = YES
    for part in written:
        found = min(found, _validity(question, path, part, bindings))
        if found == NO:
            break
    return found


def _validity(question: instantiation.Instantiation, path: str, written: Expr, bindings: Bindings) -> int:
    """Whether a type, or the expression of a `decltype`, is well formed."""
    question.steps -= 1
    if written is None or question.steps < 0:
        return MAYBE
    question.rules.depth.enter()
    found = YES
    if type(written) is Member:
        found = _validity(question, path, written.base, bindings)
        if found != NO and not _is_enable_if(written.base):
            found = min(found, _has_member(question.rules, question.type_(path, written.base, bindings), written.name))
    elif type(written) is Call:
        is_value = type(written.callee) is Call and _is_scalar(question.type_(path, written.callee, bindings))
        found = NO if is_value else min(MAYBE, _validity(question, path, written.callee, bindings))
    elif type(written) is Op:
        found = _operation_validity(question, path, written, bindings)
    question.rules.depth.leave()
    return found


def _operation_validity(question: instantiation.Instantiation, path: str, written: Op, bindings: Bindings) -> int:
    code, operands = written.code, written.operands
    if code == operations.REQUIRE:
        return _truth(question, path, operands[0], bindings)
    if code == operations.TYPE:
        return _validity(question, path, operands[0], bindings)
    if code != operations.TEMPLATE:
        return YES
    if _is_enable_if(written):
        return _truth(question, path, operands[1], bindings)
    found = _all_valid(question, path, list(operands[1:]), bindings)
    generic = question.named(path, operands[0])
    if found == NO or type(generic) is not Static or generic.entry.kind != "alias":
        return found if generic is not None else min(found, MAYBE)
    alias = generic.entry
    arguments = tuple([question.type_(path, argument, bindings) for argument in operands[1:]])
    return min(found, _validity(question, alias.path, alias.type, question.bind(alias, arguments)))


def _is_enable_if(written: Expr) -> bool:
    if type(written) is not Op or written.code != operations.TEMPLATE or len(written.operands) < 2:
        return False
    name = written.operands[0]
    return type(name) is Name and name.text.endswith(keys.ENABLE_IF)


def _is_scalar(value: Value) -> bool:
    name = outside_name(value)
    return name in NUMBERS or name == POINTER


def _has_member(rules: Rules, owner: Value, name: str) -> int:
    if type(owner) is not Instance:
        return MAYBE
    if isinstance(owner.type, str):
        return NO if _is_scalar(owner) else MAYBE
    if members.declared_in(rules, owner.type, name, False) is not None:
        return YES
    return MAYBE if owner.type.bases or owner.type.kind == "forward" or _has_specialisations(rules, owner.type) else NO


def _has_specialisations(rules: Rules, type_: Entry) -> bool:
    return bool(type_.generics) and bool(types.specialisations(rules, type_.path, type_))


def _truth(question: instantiation.Instantiation, path: str, written: Expr, bindings: Bindings) -> int:
    """Of a condition, or of a type that derives from `true_type` or `false_type`."""
    question.steps -= 1
    if written is None or question.steps < 0:
        return MAYBE
    question.rules.depth.enter()
    found = MAYBE
    if type(written) is Name:
        found = traits.CONSTANTS.get(written.text.rpartition("::")[2], MAYBE)
    elif type(written) is Member and written.name in ("value", "type"):
        found = _truth(question, path, written.base, bindings)
    elif type(written) is Op:
        found = _operation_truth(question, path, written, bindings)
    question.rules.depth.leave()
    return found


def _operation_truth(question: instantiation.Instantiation, path: str, written: Op, bindings: Bindings) -> int:
    code, operands = written.code, written.operands
    if code == operations.TYPE:
        return _truth(question, path, operands[0], bindings)
    name = ""
    if code == operations.TEMPLATE and type(operands[0]) is Name and len(operands) > 1:
        name, operands = operands[0].text.rpartition("::")[2].removesuffix("_v"), operands[1:]
    if code == operations.NOT or name == "negation":
        return YES - _truth(question, path, operands[0], bindings)
    if code == operations.ALL or name == "conjunction":
        return min([_truth(question, path, part, bindings) for part in operands])
    if code == operations.ANY or name == "disjunction":
        return max([_truth(question, path, part, bindings) for part in operands])
    if name in ("bool_constant", "integral_constant"):
        return _truth(question, path, operands[-1], bindings)
    if not name:
        return MAYBE
    arguments = tuple([question.type_(path, argument, bindings) for argument in operands])
    generic = question.named(path, written.operands[0])
    if type(generic) is Static:
        return _own_trait(question, generic.entry, arguments)
    if name in ("is_convertible", "convertible_to") and len(arguments) == 2:
        return _is_convertible(question.rules, arguments[0], arguments[1])
    return traits.standard(name, arguments)


def _is_convertible(rules: Rules, source: Value, target: Value) -> int:
    if type(source) is not Instance or type(target) is not Instance:
        return MAYBE
    if is_generic(source) or is_generic(target):
        return MAYBE
    cost = conversions.cost(rules, target, source, True)
    return NO if cost >= conversions.IMPOSSIBLE else YES if cost <= conversions.USER else MAYBE


def _own_trait(question: instantiation.Instantiation, trait: Entry, arguments: tuple[Value, ...]) -> int:
    """A concept, an alias, or a class whose base says it. A specialisation that may fit leaves it open."""
    rules = question.rules
    if trait.type is not None and trait.kind != "alias":
        return MAYBE  # It is named inside one of its specialisations.
    bindings = question.bind(trait, arguments)
    if trait.kind == "alias":
        return _truth(question, trait.path, trait.type, bindings)
    given = tuple(bindings.values())
    specialisations = types.specialisations(rules, trait.path, trait)
    if len(specialisations) > instantiation.MAX_STEPS:
        return MAYBE
    fitting: list[tuple[Entry, Bindings]] = []
    for entry in specialisations:
        pattern = types.pattern_of(rules, entry)
        inner: Bindings = dict.fromkeys(entry.generics)
        for wanted, value in zip(pattern, given, strict=False):
            unify(wanted, value, inner)
        assert type(entry.type) is Op
        fits = traits.all_match(pattern, given)
        if fits != NO:
            fits = min(fits, _all_valid(question, entry.path, list(entry.type.operands), inner))
        if fits == MAYBE or (fits == YES and fitting):
            return MAYBE
        if fits == YES:
            fitting.append((entry, inner))
    if fitting:
        trait, bindings = fitting[0]
    return _truth(question, trait.path, trait.bases[0], bindings) if len(trait.bases) == 1 else MAYBE


def deduced(owner: Instance | None, function: Entry, wanted: tuple[Value, ...], given: list[Value]) -> Bindings:
    """The arguments of a template that a call implies. Those that it should tell and does not are unknown."""
    bindings: Bindings = {}
    for position, type_ in enumerate(wanted[: len(given)]):
        value = given[position]
        is_known = type(value) is Instance and not function.parameters[position].variadic and traits.is_real(value)
        if is_known:
            unify(type_, value, bindings)
        traits.leave_unknown(type_, bindings)
    for name, value in bindings.items():
        bindings[name] = traits.plain(value)
    for name, value in bindings_of(owner).items():
        if name not in function.generics:
            bindings[name] = value
    return bindings
