"""What the types of the standard library hold. `standard.hpp` says what their methods return."""

from __future__ import annotations

from functools import cache
from typing import Final

from bearings.facts.expressions import Expr, Name, Op
from bearings.facts.file_facts import Facts
from bearings.facts.operations import text_at
from bearings.languages.cpp import operations
from bearings.languages.cpp.link.values import (
    CHAR,
    CONST,
    ITERATOR,
    KNOWN_TYPES,
    MAPS,
    POINTER,
    QT_MAPS,
    REFERENCE,
    RVALUE_REFERENCE,
    SEQUENCES,
    SETS,
    SMART_POINTERS,
    STRINGS,
    SYNONYMS,
    marked,
    marks_of,
    outside_type,
    shaped,
)
from bearings.languages.cpp.syntax.words import words
from bearings.languages.kit.stubs import Stubs
from bearings.languages.language import SourceFile
from bearings.semantics.instances import outside_name
from bearings.semantics.values import Instance, Outside, Value

TRAITS: Final = {
    **dict.fromkeys(words("decay remove_reference remove_cv remove_const remove_cvref type_identity add_const"), 0),
    "enable_if": 1,
}
"""The argument that is each one's `type`."""
PASS_THROUGH: Final = words("move forward min max clamp abs exchange next prev ref cref as_const move_if_noexcept")
"""These give a reference to their first argument."""
FUNCTIONS: Final = PASS_THROUGH | words(
    "static_pointer_cast dynamic_pointer_cast const_pointer_cast reinterpret_pointer_cast make_unique make_shared"
    " make_pair make_tuple to_string"
)
NAMES: Final = KNOWN_TYPES | FUNCTIONS | frozenset(SYNONYMS)
"""What is taken for the standard library's even with no `std::`, unless the project declares it."""


def _extract(file: SourceFile, facts: Facts) -> None:
    from bearings.languages.cpp.extract.file import extract

    extract(file, facts)


STUBS: Final = Stubs("bearings.languages.cpp.link", "standard.hpp", "cpp", _extract)


def held(holder: Instance, position: int = 0) -> Value:
    """What a container, pair or optional holds, as const as the holder."""
    if position >= len(holder.arguments):
        return None
    value = holder.arguments[position]
    return marked(value, (marks_of(value) | holder.marks) & CONST | REFERENCE)


def element(container: Instance) -> Value:
    """What iterating over an outside container gives. An unknown template with one argument is taken to hold it."""
    name = container.type
    if name in MAPS:
        return Instance("pair", container.arguments[:2], container.marks & CONST)
    if name in QT_MAPS:
        return held(container, 1)
    if name in STRINGS:
        return CHAR
    if name == POINTER:
        return pointee(container)
    return held(container) if name in SEQUENCES or len(container.arguments) == 1 else None


def pointee(pointer: Instance) -> Value:
    """What `*` and `->` lead to. An unknown template is taken for a smart pointer to its first argument."""
    if not pointer.arguments:
        return None
    name, first = outside_name(pointer), pointer.arguments[0]
    if name == "optional":
        return held(pointer)
    if (name == "atomic" or name == "unique_ptr") and type(first) is Instance and first.type == POINTER:
        return pointee(first)
    return first


def subscript(container: Instance) -> Value:
    if container.type in MAPS:
        return held(container, 1)
    return pointee(container) if container.type in SMART_POINTERS else element(container)


def outside_member(base: Instance, name: str) -> Value:
    """A field, a member type, or a method that is yet to be called."""
    kind = outside_name(base)
    if kind == "pair" and name in ("first", "second"):
        return held(base, 0 if name == "first" else 1)
    if name == "type" and kind in TRAITS:
        return marked(held(base, TRAITS[kind]), 0)
    if name.endswith(ITERATOR):
        container = Instance(base.type, base.arguments, CONST) if name.startswith("const") else base
        return Outside(ITERATOR, None, (element(container),))
    if name in ("value_type", "reference", "const_reference"):
        return marked(element(base), 0)
    if name in ("element_type", "key_type", "mapped_type"):
        return marked(held(base, 1 if name == "mapped_type" else 0), 0)
    return outside_type(name) if name in SYNONYMS else Outside(name, base)


def method_result(base: Instance, name: str) -> Value:
    return _stub_value(_result_type(_family(outside_name(base), bool(base.arguments)), name), base, None)


def function_result(callee: Outside, arguments: list[Value]) -> Value:
    name, written = callee.name, callee.arguments
    given = arguments[0] if arguments else None
    if name in PASS_THROUGH:
        value = written[0] if written and written[0] is not None and name != "forward" else given
        return marked(value, marks_of(value) & CONST | (RVALUE_REFERENCE if name == "move" else REFERENCE))
    if name in ("make_pair", "make_tuple", "make_optional"):
        return Instance(name.removeprefix("make_"), written or tuple([marked(argument, 0) for argument in arguments]))
    result = _result_type("functions", name)
    if result is not None:
        return _stub_value(result, given, written[0] if written else None)
    if written and name in ("get", "get_if", "declval"):
        value, position = written[0], outside_name(written[0])
        if position.isdecimal():
            value = held(given, int(position[:9])) if type(given) is Instance else None
        return Instance(POINTER, (value,)) if name == "get_if" else value
    if written and name.endswith("_cast"):
        return written[0]
    return Instance(name, written) if name in KNOWN_TYPES else None


def is_c_function(name: str) -> bool:
    return name in _results("c_library")


def _family(name: str, is_template: bool) -> str:
    """The struct of the stubs that describes a type."""
    if name in STRINGS:
        return "text"
    if not is_template:
        return "anything"
    if name in SETS or (name in MAPS and "multi" not in name):
        return "unique_keys"
    if name in SEQUENCES or name in MAPS or name in QT_MAPS:
        return "container"
    return "giver" if name in ("reference_wrapper", "future", "shared_future") else "holder"


def _result_type(family: str, name: str) -> Expr:
    return _results(family).get(name)


@cache
def _results(family: str) -> dict[str, Expr]:
    """By the name of each method of a struct of the stubs, and of its base."""
    results: dict[str, Expr] = {}
    for base in STUBS.lookup(family)[0].bases:
        assert type(base) is Op and type(base.operands[0]) is Name
        results.update(_results(base.operands[0].text))
    for key, entries in STUBS.entries().items():
        if key.startswith(f"{family}::"):
            results[key.removeprefix(f"{family}::")] = entries[0].type
    return results


def _stub_value(type_: Expr, subject: Value, written: Value) -> Value:
    """A type of the stubs, for this receiver or first argument."""
    if type(type_) is not Op:
        return None
    code, first = type_.code, type_.operands[0]
    if code == operations.TYPE:
        return shaped(_stub_value(first, subject, written), text_at(type_, 1))
    if code == operations.BUILTIN:
        return Instance(text_at(type_, 0))
    if type(first) is Name:
        return Instance(first.text, tuple([_stub_value(argument, subject, written) for argument in type_.operands[1:]]))
    parameter = text_at(type_, 0)
    if parameter == "Written":
        return written
    return subject if parameter == "Given" or type(subject) is not Instance else _part(subject, parameter)


def _part(subject: Instance, parameter: str) -> Value:
    if parameter == "Element":
        return element(subject)
    if parameter == "Held":
        return held(subject)
    if parameter == "Indexed":
        return subscript(subject)
    if parameter == "Pointee":
        return pointee(subject)
    return subject.arguments[0] if parameter == "First" else Instance(subject.type)
