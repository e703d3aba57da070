"""How C++ types are written as values: their marks, and the outside types that the rules know by name.

Types are known by their last name, so that `boost::shared_ptr` and `absl::flat_hash_map` count too.
"""

from __future__ import annotations

from typing import Final

from bearings.facts.entries import Entry
from bearings.languages.cpp.syntax.words import SIZED_INTEGERS, words
from bearings.semantics.instances import project_type
from bearings.semantics.values import Instance, Outside, Static, Value, Variable

# The marks of a value.
CONST: Final = 1
REFERENCE: Final = 2
RVALUE_REFERENCE: Final = 4
MARKS: Final = {"c": CONST, "&": REFERENCE, "r": RVALUE_REFERENCE, ".": 0}
"""By the letters of a shape."""

POINTER: Final = "*"
FUNCTION: Final = "()"
"""Anything that can be called. Its argument is the result."""
ITERATOR: Final = "iterator"

INTEGERS: Final = words("bool char short int long wchar_t char8_t char16_t char32_t") | frozenset(
    {
        "signed char",
        "unsigned char",
        "unsigned short",
        "unsigned int",
        "unsigned long",
        "long long",
        "unsigned long long",
    }
)
FLOATS: Final = frozenset({"float", "double", "long double"})
NUMBERS: Final = INTEGERS | FLOATS
SYNONYMS: Final = {
    **SIZED_INTEGERS,
    "size_type": "unsigned long",
    "off_t": "long",
    "time_t": "long",
    "basic_string": "string",
    "basic_string_view": "string_view",
}
STRINGS: Final = words("string string_view wstring")
SETS: Final = words("set unordered_set flat_hash_set node_hash_set btree_set flat_set")
SEQUENCES: Final = SETS | words(
    "vector deque list forward_list array span multiset unordered_multiset queue stack priority_queue initializer_list"
    " valarray"
)
MAPS: Final = words("map multimap unordered_map unordered_multimap flat_hash_map node_hash_map btree_map flat_map")
QT_MAPS: Final = words("QMap QHash QMultiMap QMultiHash TMap")
SMART_POINTERS: Final = words("unique_ptr shared_ptr weak_ptr auto_ptr")
KNOWN_TYPES: Final = (
    NUMBERS | STRINGS | SEQUENCES | MAPS | SMART_POINTERS | words("pair tuple optional atomic va_list void * ()")
)

BOOL: Final = Instance("bool")
CHAR: Final = Instance("char")
INT: Final = Instance("int")
C_STRING: Final = Instance(POINTER, (Instance("char", (), CONST),))

# The types of literals that no declaration has.
NULL: Final = Instance("nullptr_t")
BRACES: Final = Instance("{}")
ANY_COUNT: Final = Instance("...")
ZERO: Final = Instance("int", (NULL,))
LITERALS: Final = {
    "0": ZERO,
    "null": NULL,
    "string": C_STRING,
    "wide": Instance(POINTER, (Instance("wchar_t", (), CONST),)),
    "{}": BRACES,
    "...": ANY_COUNT,
}


def outside_type(name: str) -> Outside:
    return Outside(SYNONYMS.get(name, name))


def marked(value: Value, marks: int) -> Value:
    """The same type with other marks."""
    if type(value) is Instance:
        return value if value.marks == marks else Instance(value.type, value.arguments, marks)
    return Variable(value.name, value.bounds, marks) if type(value) is Variable else value


def marks_of(value: Value) -> int:
    return value.marks if type(value) is Instance or type(value) is Variable else 0


def shaped(value: Value, shape: str) -> Value:
    """A type with the letters of a shape applied to it."""
    for letter in shape:
        if letter == "(":
            value = Instance(FUNCTION, (value,))
        elif letter != "*":
            value = marked(value, marks_of(value) | MARKS[letter])
        elif type(value) is not Instance or value.type != FUNCTION or value.marks:
            value = Instance(POINTER, (value,))
    return value


def as_type(value: Value) -> Value:
    """The type of a value, as a name for it would evaluate."""
    if type(value) is not Instance:
        return value
    if isinstance(value.type, str):
        return Outside(value.type, None, value.arguments)
    return Static(value.type, value.arguments)


def class_or_pointee(value: Value) -> Entry | None:
    return project_type(value.arguments[0] if type(value) is Instance and value.type == POINTER else value)


def same_type(first: Value, second: Value) -> bool:
    """Whether two types may be the same, whatever their marks."""
    if type(first) is not Instance or type(second) is not Instance:
        return True
    return first.type == second.type and same_types(first.arguments, second.arguments)


def same_types(first: tuple[Value, ...], second: tuple[Value, ...]) -> bool:
    return all(same_type(first[at], second[at]) for at in range(min(len(first), len(second))))
