"""Reads the table of the standard library's signatures."""

from __future__ import annotations

import re
from functools import cache

from msgspec import Struct

from bearings.languages.rust.link.generics import INTEGERS
from bearings.languages.rust.link.standard_table import TABLE
from bearings.semantics.values import Instance, Value, Variable


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


PRELUDE_TRAITS = _names(
    """AsMut AsRef Clone Copy Default DoubleEndedIterator Drop Eq ExactSizeIterator Extend Fn FnMut FnOnce From
    FromIterator Into IntoIterator Iterator Ord PartialEq PartialOrd Send Sized Sync ToOwned ToString TryFrom TryInto
    Unpin Future IntoFuture"""
)
# Nearly every type has these, through the library's blanket impls or the compiler.
COMMON_TRAITS = _names(
    "Any Borrow BorrowMut From Into RefUnwindSafe Send Sized Sync ToOwned ToString TryFrom TryInto Unpin UnwindSafe"
)
OTHER_TRAITS = _names("BufRead Debug Deref DerefMut Display FromStr Hash Hasher Read Seek Write")
TRAITS = PRELUDE_TRAITS | COMMON_TRAITS | OTHER_TRAITS
PRIMITIVES = INTEGERS | {"bool", "char", "str", "f32", "f64"}
ALL_TYPES = "_"
"""The row of the methods that any type may have."""

_TOKEN = re.compile(r"::\w+|=?\w+|\S")
_HEADER = re.compile(r"([^<:]+)(?:<(.*)>)?(?:: (.*))?")
_MEMBERS = re.compile(r"([^(-]+)(\(.*?\))?(?:\s*-> (.*))?")


class Row(Struct):
    """What is known of one type or trait."""

    generics: tuple[str, ...]
    traits: tuple[str, ...]
    members: dict[str, tuple[str, str]]


class Member(Struct, frozen=True):
    parameters: tuple[Value, ...]
    result: Value


def row_of(type_: Instance) -> Row | None:
    return ROWS.get(f"{type_.type}/{len(type_.arguments)}") or ROWS.get(str(type_.type))


def member_of(row: Row, name: str) -> Member | None:
    """A method; `::name` is a function that takes no `self`, and a name with a capital is an associated type."""
    written = row.members.get(name)
    return _member(*written) if written else None


@cache
def _member(parameters: str, result: str) -> Member:
    listed = _read(_TOKEN.findall(parameters)[::-1]) if parameters else None
    arguments = listed.arguments if isinstance(listed, Instance) else ()
    return Member(arguments, _read(_TOKEN.findall(result)[::-1]) if result else None)


def _read(tokens: list[str]) -> Value:
    """Take one type off a reversed list of tokens."""
    token = tokens.pop()
    value: Value
    if token in ("&", "*"):
        return Instance(token, (_read(tokens),))
    if token == "|":
        inputs = Instance("()", _read_list(tokens, "|"))
        return Instance("dyn", (Instance("Fn", (inputs, Instance("=Output", (_read(tokens),)))),))
    if token in ("(", "["):
        return Instance("()", _read_list(tokens, ")")) if token == "(" else Instance("[]", _read_list(tokens, "]"))
    if token == "_":
        return None
    if len(token) == 1 or token == "Self":
        value = Variable(token)
    elif tokens and tokens[-1] == "<":
        tokens.pop()
        value = Instance(token, _read_list(tokens, ">"))
    else:
        value = Instance(token)
    while tokens and tokens[-1].startswith("::"):
        value = Instance(tokens.pop(), (value, None))
    return value


def _read_list(tokens: list[str], end: str) -> tuple[Value, ...]:
    found: list[Value] = []
    while tokens[-1] != end:
        found.append(_read(tokens))
        if tokens[-1] == ",":
            tokens.pop()
    tokens.pop()
    return tuple(found)


def _rows() -> dict[str, Row]:
    rows: dict[str, Row] = {}
    for block in TABLE.strip().split("\n\n"):
        header, *lines = block.split("\n")
        parts = _HEADER.fullmatch(header)
        assert parts, header
        members: dict[str, tuple[str, str]] = {}
        for line in lines:
            written = _MEMBERS.fullmatch(line.strip())
            assert written, line
            members |= dict.fromkeys(written[1].split(), (written[2] or "", written[3] or ""))
        for name in parts[1].split():
            row = rows.setdefault(name, Row(tuple(re.findall(r"\w+", parts[2] or "")), (), {}))
            row.traits += tuple((parts[3] or "").split())
            row.members |= members
    return rows


def _traits_by_method() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for trait in sorted(TRAITS & ROWS.keys()):
        for name in ROWS[trait].members:
            found.setdefault(name, []).append(trait)
    return found


ROWS = _rows()
METHOD_NAMES = frozenset(name for row in ROWS.values() for name in row.members)
TRAITS_WITH = _traits_by_method()
PRELUDE = (
    PRELUDE_TRAITS
    | PRIMITIVES
    | {"Box", "Err", "None", "Ok", "Option", "Result", "Some", "String", "Vec", "drop", "size_of", "align_of"}
    # These are as good as in scope wherever nothing else has their name, as after `use std::collections::*`.
    | {"Arc", "BTreeMap", "BTreeSet", "HashMap", "HashSet", "Rc", "VecDeque"}
    | TRAITS
)
