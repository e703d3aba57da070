"""Reads qualified names and template arguments."""

from __future__ import annotations

import re
from typing import Final

from bearings.facts.expressions import Call, Expr, Member, Name, Op
from bearings.facts.operations import led_by
from bearings.languages.cpp import keys, operations
from bearings.languages.cpp.extract import conditions, expressions, types, uses
from bearings.languages.cpp.extract.reader import Reader
from bearings.languages.cpp.syntax.words import ROLES

SHORT_NAME: Final = 16  # Tokens. Such a name cannot be too large, so it is not measured.
MAX_TYPE_SIZE: Final = 2000  # Parts. Local aliases that each use the last twice would double it at every step.
MAX_TYPE_DEPTH: Final = 60  # Hashing and packing recurse through a type.
MAX_LOCAL_TYPES: Final = 500  # Each new one copies the others.
NEEDLESS_SPACE: Final = re.compile(r"(?<!\w) | (?!\w)")


def named(reader: Reader, start: int, end: int, apply: int = operations.TEMPLATE) -> Expr:
    """What a name means. `apply` is the operation for the template arguments of its last part.

    This makes the sites of its qualifiers. With `TEMPLATE` the name is a type's, and its last part has a site too.
    """
    tokens, local_types = reader.tokens, reader.types
    first = tokens[start]
    is_type = apply == operations.TEMPLATE
    if end == start + 1:
        if first in local_types:
            uses.type_(reader, start, local_types[first])
            return local_types[first]
        if is_type:
            uses.type_name(reader, start, first)
        return Name(reader.scope, first)
    if end == start + 3 and tokens[start + 1] == "::" and first not in local_types:
        text = f"{first}::{tokens[start + 2]}"
        if first != "std":
            uses.type_name(reader, start, first)
            if is_type:
                uses.type_name(reader, start + 2, text)
        return Name(reader.scope, text)
    parts = reader.cursor.name_parts(start, end)
    if len(parts) > MAX_TYPE_DEPTH:
        return None
    result: Expr = None
    path: list[str] = []  # The leading parts make one `Name`, since any of them may be a namespace.
    has_started = False
    for part in parts:
        is_last = part is parts[-1]
        if has_started:
            result = Member(result, part.name)
        elif not path and part.name in local_types:
            result, has_started = local_types[part.name], True
        else:
            path.append(part.name)
            if part.angle or is_last:
                result, has_started = Name(reader.scope, "::".join(path)), True
        if (is_type or not is_last) and part.name and part.name != "std":
            uses.type_(reader, part.at, result if has_started else Name(reader.scope, "::".join(path)))
        if part.angle:
            result = led_by(
                apply if is_last else operations.TEMPLATE,
                result,
                template_arguments(reader, part.angle, part.name in keys.ENABLE_IF),
            )
    return result if end - start <= SHORT_NAME else bounded(result)


def template_arguments(reader: Reader, angle: int, has_condition: bool = False) -> tuple[Expr, ...]:
    end = reader.cursor.template_end(angle) - 1
    arguments: list[Expr] = []
    i = angle + 1
    while i < end:
        stop = reader.cursor.next_comma(i, end)
        is_condition = has_condition and not arguments
        arguments.append(conditions.condition(reader, i, stop) if is_condition else template_argument(reader, i, stop))
        i = stop + 1
    return tuple(arguments)


def template_argument(reader: Reader, start: int, stop: int) -> Expr:
    """A type, or a value, of which only a lone number or name is kept."""
    token = reader.tokens[start]
    if token.isdigit() and stop == start + 1:
        return operations.builtin(token)
    if token == "!" or token == "(":
        return conditions.condition(reader, start, stop)
    i = start
    argument: Expr = None
    if token.isidentifier() or token == "::":
        i, argument = types.type_at(reader, start)
    if i < stop or _is_call(reader, start, stop):
        constant(reader, start, stop)
    return argument if i >= stop or reader.tokens[i] == "..." else None


def _is_call(reader: Reader, start: int, stop: int) -> bool:
    """Whether `name(...)` may be a call, and not only the type of a function."""
    tokens = reader.tokens
    if tokens[stop - 1] != ")" or tokens[start] in ROLES or tokens[start] == "std" or tokens[start] in reader.types:
        return False
    return tokens[reader.cursor.name_end(start)] == "("


def constant(reader: Reader, i: int, stop: int) -> None:
    """The operands of a template's argument that is a value. No operator is read, since `>` would end the list."""
    if i in reader.constants_read:
        return  # Each level of nesting would read it twice.
    reader.constants_read.add(i)
    reader.depth.enter()
    while i < stop:
        token = reader.tokens[i]
        i = max(expressions.operand(reader, i)[0], i + 1) if token == "(" or token not in ROLES else i + 1
    reader.depth.leave()


def specialisation(reader: Reader, angle: int) -> str:
    """The template arguments of a specialisation as text, or nothing where they only repeat the parameters."""
    spelt = reader.tokens[angle : reader.cursor.template_end(angle)]
    for token in spelt:
        if token not in reader.types and token not in ("<", ">", ",", "..."):
            return NEEDLESS_SPACE.sub("", " ".join(spelt))
    return ""


def declare_type(reader: Reader, name: str, type_: Expr) -> None:
    """Let a name stand for a type, for the rest of a function."""
    if len(reader.types) < MAX_LOCAL_TYPES:
        reader.types = reader.types.copy()
        reader.types[name] = bounded(type_)


def bounded(type_: Expr) -> Expr:
    """A type, or unknown if it is too large to keep."""
    return type_ if _room_left(type_, MAX_TYPE_SIZE, MAX_TYPE_DEPTH) >= 0 else None


def _room_left(part: Expr, room: int, depth: int) -> int:
    if room <= 0 or not depth:
        return -1
    room -= 1
    if type(part) is Op:
        for operand in part.operands:
            room = _room_left(operand, room, depth - 1)
    elif type(part) is Member:
        room = _room_left(part.base, room, depth - 1)
    elif type(part) is Call:
        room = _room_left(part.callee, room, depth - 1)
        for argument in part.arguments:
            room = _room_left(argument, room, depth - 1)
    return room
