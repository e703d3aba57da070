"""The fields and elements that an initialiser fills, and the function pointers among them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bearings.facts.entries import Entry
from bearings.facts.expressions import Expr, Op
from bearings.facts.operations import text_at
from bearings.languages.cpp import keys, operations
from bearings.languages.cpp.link import includes, members, standard
from bearings.languages.cpp.link.values import FUNCTION, POINTER, same_type
from bearings.semantics.instances import outside_name, project_type
from bearings.semantics.values import Instance, Value

if TYPE_CHECKING:
    from bearings.languages.cpp.link.rules import Rules


def slot_value(rules: Rules, whole: Value, position: str) -> Value:
    if type(whole) is not Instance:
        return None
    if isinstance(whole.type, str):
        return standard.element(whole)
    fields = _fields(rules, whole.type, position) if position else []
    return rules.type_of(fields[0]) if fields else None


def fragment_table(rules: Rules) -> Value:
    """The table in whose braces this file is included, if there is just one."""
    found = [
        rules.evaluate_in(entry.path, entry.type)
        for entry in rules.table.lookup(keys.TABLE + rules.path.rpartition("/")[2])
        if rules.path in includes.includes(rules.table, entry.path)
    ]
    return found[0] if len(found) == 1 else None


def holders(rules: Rules, slot: Expr, function: Entry) -> list[Entry]:
    """The fields or variables that a slot may be, and through which this function could be called."""
    written = rules.written(slot)
    if type(written) is not Op or written.code != operations.SLOT:
        return [entry for entry in rules.resolve(slot).declarations if _holds_function(rules, entry)]
    whole, position = rules.evaluate(written.operands[0]), text_at(written, 1)
    while type(whole) is Instance and whole.type == POINTER:
        whole, position = whole.arguments[0], ""  # A macro stands for a whole row.
    type_ = project_type(whole)
    if type_ is None:
        return []
    fields = [field for field in _fields(rules, type_, position) if _holds_function(rules, field)]
    return fields if position else [field for field in fields if _returns_alike(rules, field, function)]


def _fields(rules: Rules, type_: Entry, position: str) -> list[Entry]:
    """The field at a position, or all where that is not known."""
    names = type_.names[int(position) : int(position) + 1] if position else type_.names
    return [field for name in names for field in members.own_members(rules.table, type_, name)[:1]]


def _holds_function(rules: Rules, entry: Entry) -> bool:
    return entry.kind in ("field", "variable") and outside_name(rules.type_of(entry)) == FUNCTION


def _returns_alike(rules: Rules, field: Entry, function: Entry) -> bool:
    held = rules.type_of(field)
    return type(held) is not Instance or not held.arguments or same_type(held.arguments[0], rules.type_of(function))
