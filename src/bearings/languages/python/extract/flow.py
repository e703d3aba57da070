"""What each name holds at the current point, as paths part and meet."""

from __future__ import annotations

from typing import Final

from bearings.facts.expressions import Op
from bearings.languages.kit.scopes import ScopeStack
from bearings.languages.python.extract.reader import Reader
from bearings.languages.python.extract.records import (
    LAST_CONSTANT,
    NONE,
    UNBOUND,
    UNKNOWN,
    Bindings,
)

MAX_CLOSURE: Final = 500  # Names. Only generated code has more, and a copy for each inner function takes much memory.


def bind_all(reader: Reader, bindings: Bindings) -> None:
    if bindings:
        for name, value in bindings.items():
            reader.scope.bind(name, value)


def held(reader: Reader, name: str) -> int:
    return reader.scope.names.get(name, UNBOUND)


def closure(reader: Reader) -> Bindings:
    """What a definition here sees of the enclosing function, besides what that has bound by its end."""
    return reader.scope.names.copy() if len(reader.scope.names) <= MAX_CLOSURE else {}


def new_scope(bindings: Bindings) -> ScopeStack[int]:
    scope: ScopeStack[int] = ScopeStack(UNBOUND)
    scope.names.update(bindings)
    return scope


def narrowed(reader: Reader, code: int, name: str, value: int, classes: int) -> int:
    """What a test leaves of a name's value. It is a value of its own, which `merge` can trace back."""
    result = reader.shared.add(Op(code, (value, classes)))
    reader.unnarrowed[result] = held(reader, name)
    return result


def leave_narrowed(reader: Reader, mark: int) -> Bindings:
    """Take back the narrowing since a mark, but not what `:=` bound. Gives both."""
    changes = reader.scope.leave_branch(mark)
    for name, value in changes.items():
        if value not in reader.unnarrowed:
            reader.scope.bind(name, value)
    return changes


def merge(reader: Reader, branches: list[Bindings]) -> None:
    """Go on after alternative paths, each given as what it bound."""
    if len(branches) == 1:
        bind_all(reader, branches[0])
        return
    gathered: dict[str, list[int]] = {}
    for branch in branches:
        for name, value in branch.items():
            if name in gathered:
                gathered[name].append(value)
            else:
                gathered[name] = [value]
    for name, values in gathered.items():
        before = held(reader, name)
        if _only_narrow(reader, values, before):
            continue
        if len(values) < len(branches):
            if before != UNBOUND:
                values.append(before)
            elif "." in name:
                continue
        merged = reader.either(values)
        reader.scope.bind(name, merged)
        if merged != UNKNOWN and reader.referable.issuperset(values):
            reader.referable.add(merged)


def carried(reader: Reader, changes: Bindings, own: Bindings) -> Bindings:
    """What one round of a loop leaves to the next, where that may be of another class. `own` are its targets."""
    found: Bindings = {}
    for name, value in changes.items():
        before = held(reader, name)
        may_be_object = before in (UNKNOWN, NONE) or before > LAST_CONSTANT
        if may_be_object and value > LAST_CONSTANT and name not in own and not _only_narrow(reader, [value], before):
            found[name] = value
    return found


def _only_narrow(reader: Reader, values: list[int], original: int) -> bool:
    for value in values:
        source = value
        while source != original:
            if source not in reader.unnarrowed:
                return False
            source = reader.unnarrowed[source]
    return True
