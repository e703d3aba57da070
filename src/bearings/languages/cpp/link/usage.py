"""Decides which symbol a name that is read, written or used as a type certainly means."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Final

from bearings.facts import kinds
from bearings.facts.entries import Entry
from bearings.facts.expressions import Call, Expr, Member, Name, Op
from bearings.facts.operations import APPLY, text_at
from bearings.languages.cpp import keys, operations
from bearings.languages.cpp.link import definitions, includes, meanings, names, scopes, types
from bearings.languages.cpp.link.values import FUNCTION
from bearings.semantics.values import Functions, Outside

if TYPE_CHECKING:
    from bearings.languages.cpp.link.rules import Rules

TYPE_KINDS: Final = kinds.TYPE_KINDS | {"alias", "opaque"}
CONSTANT_KINDS: Final = frozenset({"variable", "field", "enumerator"})
CALLED_DATA: Final = frozenset({"alias", "variable", "field"})
MAX_RENAMINGS: Final = 8  # Using-declarations that lead to each other.


def used(rules: Rules, expression: Expr) -> Entry | None:
    written = rules.written(expression)
    if type(written) is Op and written.code == APPLY:
        written = written.operands[0]
        found = rules.resolve(written).declarations
    elif type(written) is Op and written.code == operations.TYPE_NAME:
        return _used_as_type(rules, text_at(written, 0), text_at(written, 1))
    elif type(written) is Op and written.code == operations.TYPE and type(written.operands[0]) is Member:
        member = written.operands[0]
        found = types.resolve_type(rules, member).declarations or rules.resolve(member).declarations
    else:
        found = rules.resolve(expression).declarations
    if not found and type(written) is Name:
        return constant_macro(rules, written.text)
    return _only_symbol(rules, found)


def called_data(rules: Rules, index: int) -> Entry | None:
    """The alias of a class, or the object with a call operator, that a call names."""
    call = rules.shared[index]
    assert type(call) is Call
    named = call.callee
    if type(named) is Op:
        return None
    callee = rules.shared_callee(index, call)
    if type(callee) is Functions:
        chosen = callee.entries[0]
        if chosen.kind != "constructor" and not chosen.key.endswith("operator()"):
            return None
    elif type(callee) is Outside and type(named) is Member and callee.name != FUNCTION:
        return None
    written = rules.written(named)
    if type(written) is Op and written.code == APPLY:
        named = written.operands[0]
    found = rules.resolve(named).declarations
    return _only_symbol(rules, found) if found and found[0].kind in CALLED_DATA else None


def kind_of_use(entry: Entry) -> int:
    """The reader cannot tell a type or a function from a value. Gives 0 for a value."""
    kind = entry.kind
    return kinds.USES_TYPE if kind in TYPE_KINDS else kinds.REFERENCES if kind in kinds.FUNCTION_KINDS else 0


def _used_as_type(rules: Rules, scope_text: str, text: str) -> Entry | None:
    """It may prove to be a macro, or a constant that is a template's argument."""
    scope = scopes.scope_at(rules, scope_text)
    found = names.find(rules, scope, text, True).declarations
    if found:
        return _only_symbol(rules, found)
    found = names.find(rules, scope, text, False).declarations
    if found and (found[0].kind in CONSTANT_KINDS or found[0].kind == "macro"):
        return _only_symbol(rules, found)
    return constant_macro(rules, text)


def _only_symbol(rules: Rules, entries: Sequence[Entry]) -> Entry | None:
    for _ in range(MAX_RENAMINGS):
        if len(entries) != 1 or entries[0].kind != "using" or entries[0].id:
            break
        entries = rules.resolve_in(entries[0].path, entries[0].type).declarations
    if not entries:
        return None
    first = entries[0]
    if len(entries) > 1 and len({definitions.declaration_of(rules, entry).id for entry in entries}) > 1:
        return None
    if first.kind == "variable" and definitions.is_hidden(rules, first):
        return None  # Another program's, since nothing declares it.
    return first if first.id else None


def constant_macro(rules: Rules, name: str) -> Entry | None:
    """The macro with no arguments that this file would see under a name."""
    if "::" in name:
        return None
    table, path = rules.table, rules.path
    entries = names.in_namespace(table, scopes.scope_at(rules, ""), keys.CONSTANT + name, False)
    if not entries:
        return None
    seen = includes.seen_from(table, path, entries)
    if not seen and not includes.all_visible(table, path) and name.isupper():
        seen = [entry for entry in includes.closest(table, path, entries) if not entry.flags & keys.UNLIKELY]
    likely = meanings.likeliest(seen)
    return likely[0] if len({entry.id for entry in likely}) == 1 else None
