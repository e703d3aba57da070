"""The answer to `changes` in words. Each part gets a share of the budget, and passes on what it does not need."""

from __future__ import annotations

from bearings.answers import wording
from bearings.answers.plurals import counted
from bearings.records import ChangedSymbol, Changes, Link
from bearings.store.graph import Graph

MAX_USERS_SHOWN = 12
MAX_DEPENDENTS_SHOWN = 15
_CUT_LINE = 70  # Characters kept for the line that counts what a part leaves out.


def changes_text(graph: Graph, found: Changes, budget: int) -> str:
    if not found.total_files:
        return "\n".join([f"Nothing differs from {found.base}.", *wording.note_lines(found.notes)])
    notes = _fitted(wording.note_lines(found.notes), budget // 4, "notes")
    room = budget - sum(len(line) + 1 for line in notes) - 300 - len(found.base)
    run = _commands(found, room // 4)
    room -= _size(run)
    symbols = [_symbol_text(each) for each in _worth_showing(found.symbols)]
    dependents = [_dependent_text(graph, link) for link in found.dependents[:MAX_DEPENDENTS_SHOWN]]
    rows = [f"  {test.path}{f':{test.line}' * bool(test.line)}: {test.reason}" for test in found.tests]
    tests_room = max(room // 2, room - _size(symbols) - _size(dependents))
    tests = _fitted(rows, tests_room, "test files; `bearings changes --tests` lists all")
    room -= _size(tests)
    symbols = _fitted(symbols, max(room * 2 // 3, room - _size(dependents)), "changes")
    dependents = _fitted(dependents, room - _size(symbols), "dependents", found.total_dependents)
    return "\n".join(
        [
            f"Since {found.base}, in {counted(found.total_files, 'file')}:",
            *(symbols or ["  Only comments or blank lines."]),
            f"Dependents: {f'{found.total_dependents:,}, nearest first' if dependents else 'none found'}",
            *dependents,
            _tests_heading(found),
            *tests,
            *run,
            *notes,
        ]
    )


def _tests_heading(found: Changes) -> str:
    if not found.total_test_files:
        return "Tests to run: the workspace has no test files"
    if not found.tests:
        return f"Tests to run: none of {counted(found.total_test_files, 'file')} is seen to reach the change"
    return f"Tests to run: {len(found.tests):,} of {counted(found.total_test_files, 'file')}, likeliest first"


def _commands(found: Changes, room: int) -> list[str]:
    lines = [f"Run: {command}" for command in found.commands]
    if _size(lines) <= room:
        return lines
    return ["The command is too long to show: `bearings changes --json` has it."]


def _worth_showing(symbols: list[ChangedSymbol]) -> list[ChangedSymbol]:
    """Names that are gone and still used come first. What an added or removed class holds goes without saying."""
    whole = [each for each in symbols if each.change != "changed" and each.symbol.kind != "file"]
    outer = {(each.change, each.symbol.path, each.symbol.name) for each in whole}
    shown = []
    for each in symbols:
        owners = [each.symbol.name.rpartition(separator)[0] for separator in (".", "::")]
        if each.users or not any((each.change, each.symbol.path, owner) in outer for owner in owners):
            shown.append(each)
    return sorted(shown, key=lambda each: (not each.users, each.symbol.is_test))


def _symbol_text(changed: ChangedSymbol) -> str:
    symbol = changed.symbol
    if symbol.kind == "file":
        row = f"  {changed.change} {symbol.path}" + ", outside its symbols" * bool(
            symbol.id and changed.change == "changed"
        )
    else:
        row = f"  {changed.change} {wording.name_of(symbol)} ({symbol.kind}) {symbol.path}:{symbol.line}"
    if not changed.users:
        return row
    lines = [f"{row}, still named in {counted(changed.total_users, 'place')}:"]
    for link in changed.users[:MAX_USERS_SHOWN]:
        remark = " [comment or prose]" * (link.kind == "prose")
        lines.append(f"    {link.path}:{','.join(map(str, link.lines))}{remark}: {link.texts[0]}")
    if changed.total_users > MAX_USERS_SHOWN:
        lines.append(f"    … {changed.total_users - MAX_USERS_SHOWN:,} more; explore the name in double quotes")
    return "\n".join(lines)


def _dependent_text(graph: Graph, link: Link) -> str:
    origin = graph.symbol(link.origin)
    remarks = [f"via {wording.name_of(origin)}"] if origin else []
    remarks += ["possible"] * (not link.certain) + ["test"] * link.symbol.is_test
    name = "" if link.symbol.kind == "file" else f" {wording.name_of(link.symbol)}"
    return f" {name} {link.path}:{link.lines[0]} [{'; '.join(remarks)}]"


def _fitted(rows: list[str], room: int, what: str, total: int = 0) -> list[str]:
    total = total or len(rows)
    if total == len(rows) and _size(rows) <= room:
        return rows
    shown = []
    for row in rows:
        room -= len(row) + 1
        if room < _CUT_LINE:
            break
        shown.append(row)
    return [*shown, f"  … {total - len(shown):,} more {what}"]


def _size(lines: list[str]) -> int:
    return sum(len(line) + 1 for line in lines)
