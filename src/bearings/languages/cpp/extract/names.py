"""Reads qualified names and template arguments."""

from __future__ import annotations

import re
from typing import Final

from bearings.facts.expressions import Call, Expr, Member, Name, Op
from bearings.facts.operations import led_by
from bearings.languages.cpp import operations
from bearings.languages.cpp.extract import types
from bearings.languages.cpp.extract.reader import Reader
from bearings.languages.cpp.syntax.words import ROLES

SHORT_NAME: Final = 16  # Tokens. Such a name cannot be too large, so it is not measured.
MAX_TYPE_SIZE: Final = 2000  # Parts. Local aliases that each use the last twice would double it at every step.
MAX_TYPE_DEPTH: Final = 60  # Hashing and packing recurse through a type.
MAX_LOCAL_TYPES: Final = 500  # Each new one copies the others.
NEEDLESS_SPACE: Final = re.compile(r"(?<!\w) | (?!\w)")


def named(reader: Reader, start: int, end: int, apply: int = operations.TEMPLATE) -> Expr:
    """What a name means. `apply` is the operation for the template arguments of its last part."""
    tokens, local_types = reader.tokens, reader.types
    first = tokens[start]
    if end == start + 1:
        return local_types[first] if first in local_types else Name(reader.scope, first)
    if end == start + 3 and tokens[start + 1] == "::" and first not in local_types:
        return Name(reader.scope, f"{first}::{tokens[start + 2]}")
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
        if part.angle:
            result = led_by(apply if is_last else operations.TEMPLATE, result, template_arguments(reader, part.angle))
    return result if end - start <= SHORT_NAME else bounded(result)


def template_arguments(reader: Reader, angle: int) -> tuple[Expr, ...]:
    tokens, cursor = reader.tokens, reader.cursor
    end = cursor.template_end(angle) - 1
    arguments: list[Expr] = []
    i = angle + 1
    while i < end:
        token = tokens[i]
        argument: Expr = None
        if token.isdigit():
            argument = operations.builtin(token)
        elif token.isidentifier() or token not in ROLES:
            i, argument = types.type_at(reader, i)
        arguments.append(argument)
        i = cursor.next_comma(i, end) + 1
    return tuple(arguments)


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
