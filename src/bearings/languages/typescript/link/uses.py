"""The symbols that a name certainly uses, where it is read, written, imported or given as a type.

As in the compiler, a type and a value that one scope declares under one name are used together.
"""

from __future__ import annotations

from typing import Final

from bearings.facts.entries import Entry
from bearings.facts.expressions import Expr, Member, Name, Op
from bearings.facts.operations import APPLY, text_at
from bearings.languages.typescript import operations
from bearings.languages.typescript.keys import GLOBAL, OWN
from bearings.languages.typescript.link import names
from bearings.languages.typescript.link.algebra import Entries
from bearings.languages.typescript.operations import code_of, operand_of
from bearings.semantics.linker import NO_IDS, ids_of
from bearings.semantics.resolver import Resolver

RUN_DIRECTLY: Final = frozenset({"function", "method", "constructor", "class", "file"})
"""A call or a reference that names one of these has its own edge to it."""
COMMONJS_SCOPE: Final = OWN + "exports."


def used_symbols(resolver: Resolver, index: int) -> list[int]:
    site = resolver.shared[index]
    if type(site) is not Op:
        declared = resolver.resolve(index).declarations
        return NO_IDS if not declared or _is_contested(site, declared) else ids_of(_symbols(resolver, declared))
    named = site.operands[0]
    if site.code == operations.KEY:
        # Which option of a union a literal is has not been worked out.
        ids = ids_of(resolver.resolve_member(resolver.evaluate(named), text_at(site, 1)).declarations)
        return ids if len(ids) == 1 else NO_IDS
    declared = names.declarations(resolver, named)
    if not declared and site.code == operations.DECLARED:
        declared = resolver.resolve(named).declarations
    return ids_of(_symbols(resolver, declared))


def stand_ins(resolver: Resolver, expression: Expr) -> Entries:
    """The variables, fields and aliases that a callee, a base or a value is named by."""
    while code_of(expression) in (APPLY, operations.IMPLEMENTED, operations.PROTOTYPE):
        expression = operand_of(expression, 0)
    declared: Entries = ()
    if code_of(expression) == operations.TYPE:
        declared = names.declarations(resolver, operand_of(expression, 0))
    elif type(expression) is Name or type(expression) is Member:
        declared = resolver.resolve(expression).declarations
    if not declared or (len(declared) == 1 and declared[0].kind in RUN_DIRECTLY) or _is_contested(expression, declared):
        return ()
    return tuple([entry for entry in _symbols(resolver, declared) if entry.kind not in RUN_DIRECTLY])


def _is_contested(site: Expr, declared: Entries) -> bool:
    """Whether several scripts give a global its value. Which of them is loaded cannot be told."""
    if type(site) is not Name or not site.scope.startswith(GLOBAL):
        return False
    return len({entry.path for entry in declared if entry.kind not in ("namespace", "interface")}) > 1


def _symbols(resolver: Resolver, declared: Entries) -> Entries:
    found: list[Entry] = []
    for entry in declared:
        if entry.id:
            if entry.kind != "file":
                found.append(entry)
        elif entry.kind != "field" or COMMONJS_SCOPE in entry.key:
            found.extend(resolver.table.remember(_passed_on, resolver, entry) or ())
    return tuple(found)


def _passed_on(resolver: Resolver, entry: Entry) -> Entries:
    """The symbols behind what `require` gave or `module.exports` lists, which is no symbol itself."""
    if type(entry.type) is not Name and type(entry.type) is not Member:
        return ()
    return _symbols(resolver, resolver.resolve_in(entry.path, entry.type).declarations)
