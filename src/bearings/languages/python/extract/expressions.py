"""Reads expressions. Each function gives the value of what it read."""

from __future__ import annotations

from typing import Final

from bearings.facts.expressions import Expr
from bearings.languages.python import operations
from bearings.languages.python.extract import (
    calls,
    conditions,
    displays,
    flow,
    names,
    operators,
    strings,
    targets,
)
from bearings.languages.python.extract.reader import Reader
from bearings.languages.python.extract.records import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    UNKNOWN,
    Bindings,
    Span,
)
from bearings.languages.python.syntax import grammar
from bearings.languages.python.syntax.cursor import BrokenError
from bearings.languages.python.syntax.grammar import ENDINGS, RESERVED
from bearings.languages.python.syntax.tokens import QUOTES, is_string

MAX_TUPLE: Final = 12  # Longer tuples are tables, which nobody unpacks.


def expression(reader: Reader, binding: int = 0) -> int:
    """Read up to an operator that binds no more tightly than this."""
    cursor = reader.cursor
    tokens, start = cursor.tokens, cursor.at
    token = tokens[start]
    cursor.at = start + 1
    if token not in RESERVED and tokens[start + 1] in ENDINGS:  # Most are one token, which nests nothing.
        return _atom(reader, token, start)
    mark = reader.sites.mark()
    reader.depth.enter()
    if token in RESERVED:
        value = _opened_by(reader, token)
    elif tokens[start + 1] == "(" and token >= "A" and not is_string(token):
        value = calls.named_call(reader, token, start)
    else:
        value = _atom(reader, token, start)
    if tokens[cursor.at] not in ENDINGS:
        value = _continued(reader, value, binding, start, mark)
    reader.depth.level -= 1
    return value


def values(reader: Reader) -> int:
    """An expression, or a tuple without brackets."""
    cursor = reader.cursor
    start = cursor.at
    first = expression(reader)
    if cursor.tokens[cursor.at] != ",":
        return first
    items = [first]
    is_starred = cursor.tokens[start] == "*"
    while cursor.take(",") and cursor.token() not in ENDINGS:
        is_starred = is_starred or cursor.token() == "*"
        items.append(expression(reader))
    if is_starred or len(items) > MAX_TUPLE:
        return reader.holding("Sequence", reader.either(items))
    operands: list[Expr] = ["tuple"]
    operands.extend(items)
    return reader.operation(operations.OF, tuple(operands))


def optional_values(reader: Reader) -> int:
    return NONE if reader.cursor.token() in ENDINGS else values(reader)


def _atom(reader: Reader, token: str, at: int) -> int:
    """A name, a number or strings."""
    if token[-1] in QUOTES:
        return strings.literal(reader, at)
    if token >= "A":
        return names.use(reader, token, at)
    if not token.lstrip(".")[:1].isdigit():
        raise BrokenError
    return FLOAT if "." in token else INT


def _opened_by(reader: Reader, token: str) -> int:
    """An operand that starts with a bracket, an operator or a keyword, which the cursor is past."""
    if token == "None":
        return NONE
    if token == "True" or token == "False":
        return BOOL
    if token == "[":
        return displays.square(reader)
    if token == "(":
        return displays.parentheses(reader)
    if token == "{":
        return displays.braces(reader)
    if token == "not":
        return conditions.negation(reader)
    if token in grammar.UNARY_METHODS:
        return operators.unary(reader)
    if token == "await":
        awaited = expression(reader, grammar.AWAIT)
        return UNKNOWN if awaited == UNKNOWN else reader.operation(operations.AWAIT, (awaited,))
    if token == "lambda":
        return _lambda(reader)
    if token == "*":
        expression(reader)
    elif token == "yield":
        _yield(reader)
    elif token != "...":
        reader.cursor.at -= 1
        raise BrokenError
    return UNKNOWN


def _continued(reader: Reader, value: int, binding: int, start: int, mark: int) -> int:
    """Read the operators after an operand, given its position and the sites before it."""
    cursor = reader.cursor
    while True:
        token = cursor.tokens[cursor.at]
        tightness = grammar.TIGHTNESS.get(token, 0)
        if tightness == 0:
            if token.startswith("."):
                value = calls.attributes(reader, value)
            elif token == ":=" and cursor.at == start + 1:
                reader.sites.drop(mark)
                cursor.at += 1
                value = expression(reader)
                _assign_inline(reader, start, value)
            else:
                return value
        elif tightness <= binding:
            return value
        elif tightness == grammar.POSTFIX:
            value = calls.call(reader, value, cursor.at) if token == "(" else operators.subscript(reader, value)
        elif tightness > grammar.COMPARISON:
            value = operators.arithmetic(reader, value, tightness)
        elif tightness == grammar.COMPARISON:
            value = operators.comparison(reader)
        elif tightness == grammar.CONDITIONAL:
            value = conditions.conditional(reader, value, start, mark)
        else:
            value = conditions.operands(reader, value)


def _assign_inline(reader: Reader, at: int, value: int) -> None:
    """The target of `:=`."""
    name, line = reader.cursor.tokens[at], reader.cursor.lines[at]
    is_local = reader.namespace.is_function and name not in reader.frame.globals
    if is_local or reader.shadowing or not name.isidentifier():
        reader.scope.bind(name, value)
    else:
        targets.assign_name(reader, at, value, Span(line, line))


def _lambda(reader: Reader) -> int:
    cursor = reader.cursor
    parameters: Bindings = {}
    while not cursor.take(":"):
        if cursor.token() in ("*", "**", "/", ","):
            cursor.at += 1
        else:
            name = cursor.identifier()
            parameters[name] = expression(reader) if cursor.take("=") else UNKNOWN
    mark, shadowed = reader.scope.enter(), len(reader.shadowing)
    flow.bind_all(reader, parameters)
    reader.shadowing.extend(parameters)
    result = expression(reader)
    del reader.shadowing[shadowed:]
    reader.scope.leave(mark)
    return reader.holding("Callable", result)


def _yield(reader: Reader) -> None:
    at = reader.cursor.at
    if reader.cursor.take("from"):
        source = expression(reader)
        reader.frame.yields.append(reader.implicit(operations.ELEMENT, source, (source,), at))
    else:
        reader.frame.yields.append(optional_values(reader))
