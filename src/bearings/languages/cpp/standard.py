"""What the types of the standard library hold and return, so that calls through them resolve.

Types are known by their last name, so that `boost::shared_ptr` and `absl::flat_hash_map` count too.
"""

from __future__ import annotations

from bearings.languages.cpp.words import SIZED_INTEGERS, words
from bearings.semantics.values import Instance, Outside, Value, Variable

# The marks of a value.
CONST = 1
REFERENCE = 2
RVALUE_REFERENCE = 4

POINTER = "*"
FUNCTION = "()"
"""Anything that can be called. Its argument is the result."""
ITERATOR = "iterator"

INTEGERS = words("bool char short int long wchar_t char8_t char16_t char32_t") | {
    *("signed char", "unsigned char", "unsigned short", "unsigned int", "unsigned long"),
    *("long long", "unsigned long long"),
}
NUMBERS = INTEGERS | {"float", "double", "long double"}
SYNONYMS = {
    **SIZED_INTEGERS,
    "size_type": "unsigned long",
    "off_t": "long",
    "time_t": "long",
    "basic_string": "string",
    "basic_string_view": "string_view",
}
STRINGS = words("string string_view wstring")
SEQUENCES = words(
    "vector deque list forward_list array span set multiset unordered_set unordered_multiset queue stack"
    " priority_queue initializer_list valarray flat_hash_set node_hash_set btree_set flat_set"
)
MAPS = words("map multimap unordered_map unordered_multimap flat_hash_map node_hash_map btree_map flat_map")
QT_MAPS = words("QMap QHash QMultiMap QMultiHash TMap")
SMART_POINTERS = words("unique_ptr shared_ptr weak_ptr auto_ptr")
KNOWN_TYPES = (
    NUMBERS | STRINGS | SEQUENCES | MAPS | SMART_POINTERS | words("pair tuple optional atomic va_list void * ()")
)
TRAITS = {
    **dict.fromkeys(words("decay remove_reference remove_cv remove_const remove_cvref type_identity add_const"), 0),
    "enable_if": 1,
}
"""The argument that is each one's `type`."""
ITERATOR_METHODS = words("begin end cbegin cend rbegin rend crbegin crend find lower_bound upper_bound erase")
ELEMENT_METHODS = words("front back top at emplace_back emplace_front first last takeFirst takeLast value")
HELD_METHODS = words("load exchange value value_or fetch_add fetch_sub")
FIRST_ARGUMENT = words("move forward min max clamp abs exchange next prev ref cref as_const move_if_noexcept")
ALGORITHMS = words(
    "find find_if find_if_not lower_bound upper_bound min_element max_element remove remove_if unique partition_point"
    " adjacent_find"
)
POINTER_CASTS = words("static_pointer_cast dynamic_pointer_cast const_pointer_cast reinterpret_pointer_cast")
FUNCTIONS = FIRST_ARGUMENT | POINTER_CASTS | words("make_unique make_shared make_pair make_tuple to_string")

BOOL, CHAR, SIZE, STRING = map(Instance, ("bool", "char", "unsigned long", "string"))
C_STRING = Instance(POINTER, (Instance("char", (), CONST),))
RESULTS = {
    **dict.fromkeys(("size", "length", "count", "capacity", "strlen"), SIZE),
    **dict.fromkeys(("empty", "has_value", "contains"), BOOL),
    **dict.fromkeys(("str", "to_string"), STRING),
    **dict.fromkeys(("c_str", "what", "strerror"), C_STRING),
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


def held(holder: Instance, position: int = 0) -> Value:
    """What a container, pair or optional holds, as const as the holder."""
    if position >= len(holder.arguments):
        return None
    value = holder.arguments[position]
    return marked(value, marks_of(value) & CONST | holder.marks & CONST | REFERENCE)


def element(container: Instance) -> Value:
    """What iterating over an outside container gives. An unknown template with one argument is taken to hold it."""
    if container.type in MAPS:
        return Instance("pair", container.arguments[:2], container.marks & CONST)
    if container.type in QT_MAPS:
        return held(container, 1)
    if container.type in STRINGS:
        return CHAR
    if container.type == POINTER:
        return pointee(container)
    return held(container) if container.type in SEQUENCES or len(container.arguments) == 1 else None


def pointee(pointer: Instance) -> Value:
    """What `*` and `->` lead to. An unknown template is taken for a smart pointer to its first argument."""
    if not pointer.arguments:
        return None
    first = pointer.arguments[0]
    if pointer.type == POINTER:
        return first
    if pointer.type == "optional":
        return held(pointer)
    if pointer.type in {"atomic", "unique_ptr"} and type(first) is Instance and first.type == POINTER:
        return pointee(first)
    return first


def subscript(container: Instance) -> Value:
    if container.type in MAPS:
        return held(container, 1)
    return pointee(container) if container.type in SMART_POINTERS else element(container)


def outside_member(base: Instance, name: str) -> Value:
    if base.type == "pair" and name in {"first", "second"}:
        return held(base, name == "second")
    if name == "type" and base.type in TRAITS:
        return marked(held(base, TRAITS[str(base.type)]), 0)
    if name.endswith(ITERATOR):
        return Outside(ITERATOR, None, (element(marked_const(base) if name.startswith("const") else base),))
    if name in {"value_type", "reference", "const_reference", "element_type", "mapped_type", "key_type"}:
        value = held(base, name == "mapped_type") if name[0] in "emk" else element(base)
        return marked(value, 0)
    return outside_type(name) if name in SYNONYMS else Outside(name, base)


def marked_const(value: Instance) -> Instance:
    return Instance(value.type, value.arguments, CONST)


def method_result(base: Instance, name: str) -> Value:
    kind = base.type
    if name in RESULTS:
        return RESULTS[name]
    if kind in STRINGS:
        if name in {"substr", "append", "assign"}:
            return Instance(kind)
        return C_STRING if name == "data" else SIZE if "find" in name else CHAR if name in ELEMENT_METHODS else None
    if not base.arguments:
        return None
    if kind in MAPS or kind in SEQUENCES or kind in QT_MAPS:
        iterator = Instance(ITERATOR, (element(base),))
        if name in ITERATOR_METHODS:
            return iterator
        if name in {"insert", "emplace", "try_emplace", "insert_or_assign", "emplace_hint"}:
            is_unique = ("set" in kind or kind in MAPS) and "multi" not in kind and name != "emplace_hint"
            return Instance("pair", (iterator, BOOL)) if is_unique else iterator
        if name == "equal_range":
            return Instance("pair", (iterator, iterator))
        if name == "data":
            return Instance(POINTER, (held(base),))
        return subscript(base) if name in ELEMENT_METHODS else None
    if name == "lock":
        return Instance("shared_ptr", base.arguments)
    if name == "get" and kind in {"reference_wrapper", "future", "shared_future"}:
        return base.arguments[0]
    if name in {"get", "release", "Get", "data"}:
        return Instance(POINTER, (pointee(base),))
    if name in ITERATOR_METHODS:
        return Instance(ITERATOR, (element(base),))
    return held(base) if name in HELD_METHODS or name in ELEMENT_METHODS else None


def function_result(callee: Outside, arguments: list[Value]) -> Value:
    name, given = callee.name, callee.arguments
    first = arguments[0] if arguments else None
    if name in FIRST_ARGUMENT:
        value = given[0] if given and given[0] is not None and name != "forward" else first
        return marked(value, marks_of(value) & CONST | (RVALUE_REFERENCE if name == "move" else REFERENCE))
    if name in ALGORITHMS:
        return first
    if name in {"make_unique", "make_shared"} or name in POINTER_CASTS:
        return Instance("unique_ptr" if name == "make_unique" else "shared_ptr", given[:1])
    if name in {"make_pair", "make_tuple", "make_optional"}:
        return Instance(name[5:], given or tuple([marked(argument, 0) for argument in arguments]))
    if name in {"begin", "end", "cbegin", "cend"} and type(first) is Instance:
        return Instance(ITERATOR, (element(first),))
    if name == "addressof":
        return Instance(POINTER, (first,))
    if name in {"get", "get_if", "any_cast", "declval"} and given:
        if type(given[0]) is Instance and type(given[0].type) is str and given[0].type.isdigit():
            value = held(first, int(given[0].type)) if type(first) is Instance else None
        else:
            value = given[0]
        return Instance(POINTER, (value,)) if name == "get_if" else value
    if name.endswith("_cast") and given:
        return given[0]
    if name in KNOWN_TYPES:
        return Instance(name, given)
    return RESULTS.get(name)
