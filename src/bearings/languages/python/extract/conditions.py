"""Reads conditions, and narrows the types of names by what `isinstance` says of them."""

from __future__ import annotations

from bearings.facts.expressions import Op
from bearings.languages.python import operations
from bearings.languages.python.extract import (
    calls,
    expressions,
    flow,
)
from bearings.languages.python.extract.reader import Reader
from bearings.languages.python.extract.records import (
    BOOL,
    SAYS_NOTHING,
    UNBOUND,
    UNKNOWN,
    Bindings,
    Outcomes,
)
from bearings.languages.python.syntax import grammar


def test(reader: Reader, binding: int = 0) -> Outcomes:
    return reader.outcomes.get(expressions.expression(reader, binding), SAYS_NOTHING)


def type_test(reader: Reader, callee: int, at: int) -> int:
    """A call of `isinstance` or `issubclass`. The cursor is at the bracket."""
    tokens = reader.cursor.tokens
    arguments = calls.arguments(reader, [])
    if callee not in reader.builtins:
        reader.call(callee, arguments, at)
    subject = at + 3 if tokens[at + 2] == "(" and tokens[at + 4] == ":=" else at + 2
    value, accepted = calls.positional(arguments, 0), calls.positional(arguments, 1)
    if accepted == UNBOUND or tokens[subject + 1] not in (",", ":="):
        return BOOL
    name = tokens[subject]
    if tokens[at] == "issubclass":
        return _saying(reader, BOOL, {name: flow.narrowed(reader, operations.SUBCLASS, name, value, accepted)}, {})
    fails: Bindings = {}
    if value != UNKNOWN:
        fails[name] = flow.narrowed(reader, operations.EXCEPT, name, value, accepted)
    return _saying(reader, BOOL, {name: flow.narrowed(reader, operations.ONLY, name, value, accepted)}, fails)


def negation(reader: Reader) -> int:
    said = test(reader, grammar.NOT)
    return _saying(reader, BOOL, said.fails, said.holds) if said.holds or said.fails else BOOL


def operands(reader: Reader, value: int) -> int:
    """`a and b and c`, or the same with `or`: each operand is only reached one way."""
    operator = reader.cursor.token()
    is_and = operator == "and"
    mark = reader.scope.enter()
    values = [value]
    while reader.cursor.take(operator):
        flow.bind_all(reader, reader.outcomes.get(value, SAYS_NOTHING).when(is_and))
        value = expressions.expression(reader, grammar.AND if is_and else grammar.OR)
        values.append(value)
    result = value if is_and else reader.either(values)
    if not any(operand in reader.outcomes for operand in values):
        return result
    said = [reader.outcomes.get(operand, SAYS_NOTHING) for operand in values]
    passed = flow.leave_narrowed(reader, mark) | said[-1].when(is_and)
    left_early = _common(reader, [outcomes.when(not is_and) for outcomes in said])
    return _saying(reader, result, passed, left_early) if is_and else _saying(reader, result, left_early, passed)


def conditional(reader: Reader, chosen: int, start: int, site_mark: int) -> int:
    """Read on from an `if`, given what stands before it: its value, its position and the sites before it."""
    cursor = reader.cursor
    mark = reader.scope.enter()
    values: list[int] = []
    while cursor.take("if"):
        test_mark = reader.sites.mark()
        said = test(reader, grammar.CONDITIONAL)
        if said.holds and not reader.is_rereading:  # Once is enough, or nested ones would take exponential time.
            test_sites = reader.sites.take(test_mark)
            reader.sites.drop(site_mark)
            for site in test_sites:
                reader.sites.put_back(site)
            chosen = _reread(reader, start, said.holds)
        values.append(chosen)
        cursor.expect("else")
        flow.bind_all(reader, said.fails)
        start, site_mark = cursor.at, reader.sites.mark()
        chosen = expressions.expression(reader, grammar.CONDITIONAL)
    flow.leave_narrowed(reader, mark)
    values.append(chosen)
    return reader.either(values)


def _reread(reader: Reader, start: int, holds: Bindings) -> int:
    cursor = reader.cursor
    back, mark = cursor.at, reader.scope.enter()
    flow.bind_all(reader, holds)
    cursor.at, reader.is_rereading = start, True
    try:
        return expressions.expression(reader, grammar.CONDITIONAL)
    finally:
        cursor.at, reader.is_rereading = back, False
        reader.scope.leave(mark)


def _saying(reader: Reader, value: int, holds: Bindings, fails: Bindings) -> int:
    """A value of its own, since the same value says nothing elsewhere."""
    result = reader.shared.add(Op(operations.UNION, (value,)))
    reader.outcomes[result] = Outcomes(holds, fails)
    return result


def _common(reader: Reader, exits: list[Bindings]) -> Bindings:
    """What is known whichever of these ways was taken."""
    common: Bindings = {}
    for name in exits[0]:
        values = [bindings[name] for bindings in exits if name in bindings]
        if len(values) == len(exits):
            value = common[name] = reader.either(values)
            before = flow.held(reader, name)
            if value != UNKNOWN and value > before:  # A later value, so that tracing it back comes to an end.
                reader.unnarrowed.setdefault(value, before)
    return common
