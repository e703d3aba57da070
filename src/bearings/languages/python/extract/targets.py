"""Reads the targets of assignments, loops and `with`.

Only those with a `span` become symbols, which the variable of a comprehension or an `except` does not deserve.
"""

from __future__ import annotations

from typing import Final

from bearings.facts.expressions import Member, Op
from bearings.languages.python import keys, operations
from bearings.languages.python.extract import (
    expressions,
    names,
)
from bearings.languages.python.extract.reader import Reader
from bearings.languages.python.extract.records import (
    LAST_CONSTANT,
    UNBOUND,
    UNKNOWN,
    Span,
)
from bearings.languages.python.syntax import grammar
from bearings.languages.python.syntax.cursor import BrokenError
from bearings.languages.python.syntax.grammar import ENDINGS, RESERVED
from bearings.languages.python.syntax.tokens import CLOSERS, is_string

TARGET_ENDINGS: Final = (",", "=", "in", ":", ";")
AFTER_TARGET: Final = ENDINGS | {"in"}


def loop_header(reader: Reader, *, in_brackets: bool) -> None:
    """`targets in values`, after a `for`."""
    cursor = reader.cursor
    start = cursor.at
    cursor.at = cursor.find(start, ("in",))
    cursor.expect("in")
    at = cursor.at
    source = expressions.expression(reader, grammar.CONDITIONAL) if in_brackets else expressions.values(reader)
    element = reader.implicit(operations.ELEMENT, source, (source,), at)
    end = cursor.at
    cursor.at = start
    if in_brackets:
        reader.shadowing.extend(cursor.tokens[start:at])
    assign_all(reader, element, None if in_brackets else line_span(reader))
    cursor.at = end


def line_span(reader: Reader) -> Span:
    line = reader.cursor.lines[reader.cursor.at]
    return Span(line, line)


def assign_all(reader: Reader, value: int, span: Span | None) -> None:
    """One target, or several that the value is unpacked into."""
    cursor = reader.cursor
    if cursor.tokens[cursor.at + 1] == "=":
        assign(reader, value, span)
        return
    starts = [cursor.at]
    end = cursor.find(cursor.at, TARGET_ENDINGS)
    while cursor.tokens[end] == ",":
        starts.append(end + 1)
        end = cursor.find(end + 1, TARGET_ENDINGS)
    if len(starts) == 1 and cursor.token() != "*":
        assign(reader, value, span)
        return
    if starts[-1] == end:
        starts.pop()
    _unpack(reader, starts, value, span)
    cursor.at = end


def _unpack(reader: Reader, starts: list[int], value: int, span: Span | None) -> None:
    origin = 0  # After a star, positions count from the end.
    for position, start in enumerate(starts):
        reader.cursor.at = start
        is_starred = reader.cursor.take("*")
        if is_starred:
            origin = len(starts)
        if value == UNKNOWN:
            part = UNKNOWN
        elif is_starred:
            part = reader.holding("list", reader.operation(operations.ELEMENT, (value,)))
        else:
            part = reader.operation(operations.UNPACK, (value, str(position - origin)))
        assign(reader, part, span)


def assign(reader: Reader, value: int, span: Span | None) -> None:
    cursor = reader.cursor
    tokens, start = cursor.tokens, cursor.at
    token = tokens[start]
    if token not in RESERVED and tokens[start + 1] in AFTER_TARGET:
        if token < "A" or is_string(token):
            raise BrokenError
        cursor.at += 1
        if "." in token:
            _assign_attribute(reader, start, value, span)
        else:
            assign_name(reader, start, value, span)
    elif token in CLOSERS and tokens[cursor.ends[start] + 1] in AFTER_TARGET:
        cursor.at += 1
        if cursor.at < cursor.ends[start]:
            reader.depth.enter()
            assign_all(reader, value, span)
            reader.depth.leave()
        cursor.at = cursor.ends[start] + 1
    else:
        _store(reader, expressions.expression(reader, grammar.COMPARISON), "__setitem__", "setter")


def delete(reader: Reader) -> None:
    """The targets of `del`."""
    cursor = reader.cursor
    while True:
        start, mark = cursor.at, reader.sites.mark()
        target = expressions.expression(reader)
        if cursor.at == start + 1:
            _rewrite_name(reader, start, mark, "deleter")
        else:
            _store(reader, target, "__delitem__", "deleter")
        if not cursor.take(",") or cursor.token() in ENDINGS:
            return


def update(reader: Reader, start: int, target: int, mark: int) -> None:
    """What was just read, with the sites since the mark, is the target of `+=` or the like."""
    read = reader.shared.items[target]
    if reader.cursor.at == start + 1:
        _rewrite_name(reader, start, mark, "")
    elif type(read) is Member:
        reader.sites.redirect_last(target, reader.operation(operations.UPDATE, (read.base, read.name)))
    elif type(read) is Op and read.code == operations.ITEM:
        reader.refer(_item_store(reader, read, "__setitem__"), reader.cursor.at)


def _rewrite_name(reader: Reader, at: int, mark: int, accessor: str) -> None:
    """A plain or dotted name that was read proves to be deleted or, with no accessor, updated."""
    text = reader.cursor.tokens[at]
    if text in RESERVED or text < "A" or is_string(text):
        return
    reader.sites.drop(mark)
    head, _, name = text.rpartition(".")
    if not head:
        _write_name(reader, at)
        return
    base = names.receiver(reader, head, at)
    if base > LAST_CONSTANT and accessor:
        reader.refer(reader.operation(operations.STORE, (base, name, accessor)), at)
    elif base > LAST_CONSTANT:
        reader.refer(reader.operation(operations.UPDATE, (base, name)), at)


def _write_name(reader: Reader, at: int) -> None:
    variable = names.bound_variable(reader, reader.cursor.tokens[at])
    if variable != UNKNOWN:
        reader.write(variable, at)


def _store(reader: Reader, target: int, item_method: str, accessor: str) -> None:
    """Turn what was just read as an item or attribute into a store."""
    read = reader.shared.items[target]
    if type(read) is Member:
        reader.sites.redirect_last(target, reader.operation(operations.STORE, (read.base, read.name, accessor)))
    elif type(read) is Op and read.code == operations.ITEM:
        reader.sites.redirect_last(target, _item_store(reader, read, item_method))


def _item_store(reader: Reader, item: Op, method: str) -> int:
    return reader.operation(operations.OPERATOR, (item.operands[0], method, item.operands[1]))


def assign_name(reader: Reader, at: int, value: int, span: Span | None) -> None:
    name, frame = reader.cursor.tokens[at], reader.frame
    if reader.namespace.is_function:
        if name in frame.declared:
            declared = frame.declared[name]
            value = declared if value == UNKNOWN else _assigned(reader, declared, value)
        elif name in frame.globals:
            if span is not None:
                names.variable(reader, reader.module, name, span).values.append(value)
                value = _assigned(reader, names.global_value(reader, name), value)
            _write_name(reader, at)
    elif span is None:
        _write_name(reader, at)
    else:
        variable = names.variable(reader, reader.namespace, name, span)
        if variable.line != span.first:  # Its definition is no use of it.
            _write_name(reader, at)
        variable.values.append(value)
        variable.flags |= keys.CLASS_LEVEL
        if variable.declared != UNBOUND:
            value = _assigned(reader, variable.declared, value)
    reader.scope.bind(name, value)


def _assign_attribute(reader: Reader, at: int, value: int, span: Span | None) -> None:
    text, scope, owner = reader.cursor.tokens[at], reader.scope, reader.frame.owner
    head, _, name = text.rpartition(".")
    base = names.receiver(reader, head, at)
    if head == reader.frame.receiver and owner is not None:
        line = reader.cursor.lines[at]
        names.variable(reader, owner, name, span or Span(line, line)).values.append(value)
        if value != UNKNOWN:
            scope.bind(text, _assigned(reader, reader.member(base, name), value))
        elif text in scope.names:
            scope.bind(text, reader.member(base, name))
    elif text in scope.names:
        scope.bind(text, value)
    if base > LAST_CONSTANT:
        reader.refer(reader.operation(operations.STORE, (base, name, "setter")), at)


def _assigned(reader: Reader, declared: int, value: int) -> int:
    return reader.operation(operations.ASSIGNED, (declared, value))
