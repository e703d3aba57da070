"""Reads calls, and the attributes of what is not a name."""

from __future__ import annotations

from typing import Final

from bearings.facts.expressions import Expr
from bearings.languages.python import operations
from bearings.languages.python.extract import (
    conditions,
    displays,
    expressions,
    hints,
    names,
)
from bearings.languages.python.extract.reader import Reader
from bearings.languages.python.extract.records import (
    BOOL,
    BYTES,
    CONSTANT_TYPES,
    DICT,
    FLOAT,
    INT,
    LAST_CONSTANT,
    LIST,
    NONE,
    SET,
    STR,
    UNBOUND,
    UNKNOWN,
)
from bearings.languages.python.syntax.cursor import BrokenError
from bearings.languages.python.syntax.grammar import RESERVED
from bearings.languages.python.syntax.tokens import QUOTES, unquoted

FIXED_RESULTS: Final[dict[str, int]] = (
    dict.fromkeys(["isinstance", "issubclass", "hasattr", "callable", "bool", "any", "all"], BOOL)
    | dict.fromkeys(["len", "int", "id", "hash", "ord"], INT)
    | dict.fromkeys(["str", "repr", "chr", "format"], STR)
    | {"bytes": BYTES, "float": FLOAT}
)
EMPTY_RESULTS: Final = {"list": LIST, "dict": DICT, "set": SET}
FIELD_SETTERS: Final = frozenset({"cls", "replace", "_replace", "evolve", "__class__"})
"""Beside classes, the callees whose keywords may be fields."""
ATTRIBUTE_USERS: Final = frozenset({"getattr", "hasattr", "setattr", "delattr", "object"})
"""The callees that take an object and the name of its attribute. The last is that of `mock.patch.object`."""


def named_call(reader: Reader, text: str, at: int) -> int:
    """A call of a plain or dotted name. The cursor is at the bracket."""
    head, _, name = text.rpartition(".")
    if head and text not in reader.scope.names:
        base = names.receiver(reader, head, at)
        callee = reader.member(base, name)
        if NONE < base <= LAST_CONSTANT:
            return _constant_method(reader, head, base, name, callee)
    else:
        callee = names.callee(reader, text, at)
    if name in ATTRIBUTE_USERS:
        return _attribute_by_name(reader, text, callee, at)
    if name == "cast":
        return hints.cast(reader, callee, at)
    if text == "isinstance" or text == "issubclass":
        return conditions.type_test(reader, callee, at)
    owner = reader.frame.owner
    if text == "super" and owner is not None and reader.cursor.following() == ")":
        reader.cursor.at += 2
        return reader.operation(operations.SUPER, (owner.type,))
    return call(reader, callee, at)


def call(reader: Reader, callee: int, at: int) -> int:
    """The cursor is at the bracket, and `at` is where the callee is named."""
    keywords: list[int] = []
    values = arguments(reader, keywords)
    builtin = reader.builtins.get(callee)
    if builtin is None:
        value = reader.call(callee, values, at)
        if keywords and callee != UNKNOWN:
            _keyword_fields(reader, value, at, keywords)
        return value
    if builtin in FIXED_RESULTS:
        return FIXED_RESULTS[builtin]
    is_empty = builtin in EMPTY_RESULTS and (not values or type(values[0]) is str)
    return EMPTY_RESULTS[builtin] if is_empty else reader.result(callee, values)


def arguments(reader: Reader, keywords: list[int]) -> tuple[Expr, ...]:
    """As a `Call` has them. Adds the position of each keyword to a list."""
    cursor = reader.cursor
    tokens, opener = cursor.tokens, cursor.at
    cursor.at = opener + 1
    if cursor.take(")"):
        return ()
    if opener in cursor.loops:
        return (displays.comprehension(reader),)
    values: list[Expr] = []
    named: list[Expr] = []
    while True:
        at = cursor.at
        if tokens[at] == "**":
            cursor.at = at + 1
            expressions.expression(reader)
            named.append("**")
            named.append(None)
        elif tokens[at + 1] == "=":
            cursor.at = at + 2
            keywords.append(at)
            named.append(tokens[at])
            named.append(_argument(reader))
        else:
            values.append(_argument(reader))
        if not cursor.more(")"):
            return tuple(values + named if named else values)


def positional(values: tuple[Expr, ...], position: int) -> int:
    """Of what `arguments` gave."""
    for value in values[: position + 1]:
        if not isinstance(value, int):
            return UNBOUND
    found = values[position] if position < len(values) else None
    return found if isinstance(found, int) else UNBOUND


def _argument(reader: Reader) -> int:
    """A literal is kept, since it may choose an overload."""
    cursor = reader.cursor
    start = cursor.at
    value = expressions.expression(reader)
    if value in (STR, BOOL, INT) and cursor.at == start + 1:
        text = hints.literal_text(cursor.tokens[start])
        if text:
            return reader.operation(operations.LITERAL, (CONSTANT_TYPES[value - NONE], text))
    return value


def _keyword_fields(reader: Reader, value: int, at: int, keywords: list[int]) -> None:
    tokens = reader.cursor.tokens
    name = tokens[at].rpartition(".")[2]
    if name == "(" or name.lstrip("_") < "a" or name in FIELD_SETTERS:
        for keyword in keywords:
            reader.write(reader.operation(operations.KEYWORD, (value, tokens[keyword])), keyword)


def _attribute_by_name(reader: Reader, text: str, callee: int, at: int) -> int:
    """A call such as `getattr(item, "name")`, which is as good as `item.name`."""
    cursor = reader.cursor
    second = cursor.find(cursor.at + 1, (",",)) + 1
    values = arguments(reader, [])
    result = reader.result(callee, values) if callee in reader.builtins else reader.call(callee, values, at)
    is_known = callee in reader.builtins or text.endswith(("patch.object", "patch.setattr", "patch.delattr"))
    if text == "hasattr" and is_known:
        result = BOOL
    base = positional(values, 0)
    if not is_known or base <= LAST_CONSTANT or cursor.tokens[second - 1] != ",":
        return result
    name = unquoted(cursor.tokens[second]) if cursor.tokens[second][0] in QUOTES else ""
    if not name.isidentifier() or cursor.tokens[second + 1] not in (",", ")"):
        return result
    if text == "getattr" or text == "hasattr":
        member = reader.member(base, name)
        reader.refer(member, second)
        default = positional(values, 2)
        if text == "getattr":
            return reader.held(member) if default == UNBOUND else reader.either([reader.held(member), default])
    else:
        accessor = "deleter" if text.endswith("delattr") else "setter"
        reader.refer(reader.operation(operations.STORE, (base, name, accessor)), second)
    return result


def attributes(reader: Reader, value: int) -> int:
    """`.a.b` or `.a.b()` after anything but a name."""
    cursor = reader.cursor
    if cursor.take("."):
        text = cursor.token()
        if text in RESERVED:
            raise BrokenError
    else:
        text = cursor.token()[1:]
    at = cursor.at
    cursor.at += 1
    parts = text.split(".")
    back = len(parts)
    method = parts.pop() if cursor.token() == "(" else ""
    if value != UNKNOWN:
        for name in parts:
            back -= 1
            value = reader.member(value, name)
            reader.refer(value, at, back)
    if not method:
        return value
    callee = reader.member(value, method)
    return reader.result(callee, arguments(reader, [])) if value == STR else call(reader, callee, at)


def _constant_method(reader: Reader, receiver: str, base: int, name: str, callee: int) -> int:
    """A list or set that began empty holds what is put into it."""
    values = arguments(reader, [])
    if base in (LIST, SET) and name in ("append", "add") and positional(values, 0) > UNKNOWN:
        reader.scope.bind(receiver, reader.holding("list", reader.either([positional(values, 0), UNKNOWN])))
    return reader.result(callee, values)
