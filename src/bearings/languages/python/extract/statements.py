"""Reads blocks and statements. A function that gives a truth value says whether control never comes out."""

from __future__ import annotations

from typing import Final

from bearings.facts.depth import TooDeepError
from bearings.languages.python import operations
from bearings.languages.python.extract import (
    assignments,
    conditions,
    definitions,
    expressions,
    flow,
    imports,
    names,
    patterns,
    targets,
    type_variables,
)
from bearings.languages.python.extract.reader import Reader
from bearings.languages.python.extract.records import (
    NO_BINDINGS,
    Bindings,
)
from bearings.languages.python.syntax.cursor import BrokenError, Cursor
from bearings.languages.python.syntax.grammar import ENDINGS
from bearings.languages.python.syntax.tokens import END

COMPOUND: Final = frozenset({"def", "if", "@", "class", "with", "for", "try", "while", "async", "match"})
SIMPLE: Final = frozenset(
    {"return", "from", "import", "raise", "assert", "pass", "continue", "break", "del", "global", "nonlocal", "type"}
)
DEFINING: Final = frozenset({"def", "class", "import"})
"""A loop that holds one of these cannot be read twice."""


def block(reader: Reader, outer_indent: int) -> bool:
    """Read the lines that are indented further."""
    cursor, depth = reader.cursor, reader.depth
    depth.enter()
    level = depth.level
    ends = False
    indent = expected = cursor.indents[cursor.at]
    while indent > outer_indent:
        start = cursor.at
        if indent != expected and expected >= 0:
            reader.mark_broken(start, start)
            expected = -1
        try:
            token = cursor.tokens[start]
            ends = (_compound(reader, token, indent) if token in COMPOUND else simple_line(reader)) or ends
        except (BrokenError, TooDeepError):
            depth.level = level
            _skip_broken_line(reader, start)
            expected = -1
        indent = cursor.indents[cursor.at]
    depth.leave()
    return ends


def simple_line(reader: Reader) -> bool:
    cursor = reader.cursor
    ends = False
    while True:
        token = cursor.tokens[cursor.at]
        if token in SIMPLE:
            ends = _simple(reader, token) or ends
        else:
            assignments.simple_statement(reader)
        if cursor.take(END):
            return ends
        cursor.expect(";")
        if cursor.take(END):
            return ends


def body(reader: Reader, indent: int) -> bool:
    """A colon, and the statements that it opens."""
    cursor = reader.cursor
    colon = cursor.at
    cursor.expect(":")
    if not cursor.take(END):
        return simple_line(reader)
    if cursor.indents[cursor.at] <= indent:
        reader.mark_broken(colon, colon)
    return block(reader, indent)


def branch(reader: Reader, indent: int, mark: int, branches: list[Bindings]) -> None:
    """Read one of several paths, and keep what it bound since the mark if control comes out of it."""
    if body(reader, indent):
        reader.scope.leave(mark)
    else:
        branches.append(reader.scope.leave_branch(mark))


def _skip_broken_line(reader: Reader, start: int) -> None:
    """Go on after the line that the cursor is in. The body of an `if` or the like is read as part of the block."""
    cursor = reader.cursor
    first = max(cursor.at, start)
    while first not in cursor.indents and first > start:
        first -= 1
    if cursor.indents.get(first) == -1:
        cursor.at = first
    elif cursor.tokens[first] in ("def", "class"):
        cursor.at = cursor.ends[first]
    else:
        cursor.at = cursor.line_end(first) + 1
    reader.mark_broken(first, cursor.at - 1)


# Compound statements.


def _compound(reader: Reader, token: str, indent: int) -> bool:
    if token == "async":
        reader.cursor.at += 1
        token = reader.cursor.token()
        if token not in ("def", "for", "with"):
            raise BrokenError
    if token == "if":
        return _if(reader, indent)
    if token == "def" or token == "@" or token == "class":
        definitions.definition(reader, indent)
    elif token == "with":
        _with(reader, indent)
    elif token == "for" or token == "while":
        _loop(reader, indent)
    elif token == "try":
        return _try(reader, indent)
    else:
        return patterns.match_statement(reader, indent)
    return False


def _if(reader: Reader, indent: int) -> bool:
    cursor = reader.cursor
    cursor.at += 1
    said = conditions.test(reader)
    passed = said.fails
    mark = reader.scope.enter()
    flow.bind_all(reader, said.holds)
    branches: list[Bindings] = []
    branch(reader, indent, mark, branches)
    while cursor.clause("elif", indent):
        flow.bind_all(reader, passed)
        said = conditions.test(reader)
        before = reader.scope.leave_branch(mark)
        passed = before | said.fails
        flow.bind_all(reader, before | said.holds)
        branch(reader, indent, mark, branches)
    if cursor.clause("else", indent):
        flow.bind_all(reader, passed)
        branch(reader, indent, mark, branches)
    else:
        branches.append(passed)
    flow.merge(reader, branches)
    return not branches


def _loop(reader: Reader, indent: int) -> None:
    cursor, scope = reader.cursor, reader.scope
    mark = scope.enter()
    if cursor.take("for"):
        targets.loop_header(reader, in_brackets=False)
    else:
        cursor.at += 1
    start, site_mark = cursor.at, reader.sites.mark()
    own = scope.leave_branch(mark)
    flow.bind_all(reader, own)
    changes = _round(reader, indent)
    carried = flow.carried(reader, changes, own)
    if carried and _can_repeat(reader, start):
        reader.sites.drop(site_mark)
        cursor.at, reader.is_repeating_loop = start, True
        flow.merge(reader, [carried, NO_BINDINGS])
        try:
            changes = changes | _round(reader, indent)
        finally:
            reader.is_repeating_loop = False
    scope.leave(mark)
    flow.merge(reader, [own | changes, NO_BINDINGS])
    if cursor.clause("else", indent):
        branches = [NO_BINDINGS]
        branch(reader, indent, scope.enter(), branches)
        flow.merge(reader, branches)


def _can_repeat(reader: Reader, start: int) -> bool:
    """Once is enough, or nested loops would take exponential time."""
    return not reader.is_repeating_loop and DEFINING.isdisjoint(reader.cursor.tokens[start : reader.cursor.at])


def _round(reader: Reader, indent: int) -> Bindings:
    """Read a loop's condition, if it has one, and its body. Gives what they bound."""
    mark = reader.scope.enter()
    if reader.cursor.token() != ":":
        flow.bind_all(reader, conditions.test(reader).holds)
    body(reader, indent)
    return reader.scope.leave_branch(mark)


def _try(reader: Reader, indent: int) -> bool:
    cursor = reader.cursor
    cursor.at += 1
    mark = reader.scope.enter()
    ends = body(reader, indent)
    tried = reader.scope.leave_branch(mark)
    branches: list[Bindings] = []
    while cursor.clause("except", indent):
        flow.merge(reader, [tried, NO_BINDINGS])
        cursor.take("*")
        if cursor.token() != ":":
            caught = expressions.values(reader)
            if cursor.take("as"):
                targets.assign(reader, reader.operation(operations.ONLY, (None, caught)), None)
        branch(reader, indent, mark, branches)
    if cursor.clause("else", indent):
        flow.bind_all(reader, tried)
        ends = body(reader, indent) or ends
        tried = reader.scope.leave_branch(mark)
    if not ends:
        branches.insert(0, tried)
    flow.merge(reader, branches or [tried])
    if cursor.clause("finally", indent):
        body(reader, indent)
    return not branches


def _with(reader: Reader, indent: int) -> None:
    """Control counts as passing it, since a manager may swallow an exception."""
    cursor = reader.cursor
    cursor.at += 1
    is_bracketed = cursor.token() == "(" and cursor.tokens[cursor.ends[cursor.at] + 1] == ":"
    if is_bracketed:
        cursor.at += 1
    more = True
    while more:
        at = cursor.at
        manager = expressions.expression(reader)
        value = reader.implicit(operations.ENTER, manager, (manager,), at)
        if cursor.take("as"):
            targets.assign(reader, value, targets.line_span(reader))
        more = cursor.more(")") if is_bracketed else cursor.take(",")
    body(reader, indent)


# Simple statements.


def _simple(reader: Reader, token: str) -> bool:
    if token == "from":
        imports.from_statement(reader)
    elif token == "import":
        imports.import_statement(reader)
    elif token == "type":
        type_variables.type_statement(reader)
    else:
        reader.cursor.at += 1
        if token == "return":
            reader.frame.returns.append(expressions.optional_values(reader))
        elif token == "raise":
            _raise(reader)
        elif token == "assert":
            _assert(reader)
        elif token == "del":
            targets.delete(reader)
        elif token == "global":
            _global(reader)
        elif token == "nonlocal":
            _identifiers(reader.cursor)
    # What was bound before a `break` is wanted after the loop, so its path counts as going on.
    return token in ("return", "raise", "continue")


def _global(reader: Reader) -> None:
    at = reader.cursor.at
    for name in _identifiers(reader.cursor):
        reader.frame.globals.append(name)
        reader.import_name(names.global_value(reader, name), at)
        at += 2


def _raise(reader: Reader) -> None:
    if reader.cursor.token() not in ENDINGS:
        expressions.expression(reader)
    if reader.cursor.take("from"):
        expressions.expression(reader)


def _assert(reader: Reader) -> None:
    said = conditions.test(reader)
    if reader.cursor.take(","):
        expressions.expression(reader)
    flow.bind_all(reader, said.holds)


def _identifiers(cursor: Cursor) -> list[str]:
    found = [cursor.identifier()]
    while cursor.take(","):
        found.append(cursor.identifier())
    return found
