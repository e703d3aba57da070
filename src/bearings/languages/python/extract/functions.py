"""Reads functions: the header where it stands, and the body once the enclosing scope is known."""

from __future__ import annotations

import re
from typing import Final

from bearings.facts import kinds
from bearings.facts.depth import TooDeepError
from bearings.facts.entries import Entry, Parameter
from bearings.facts.expressions import Op
from bearings.languages.python import keys, operations
from bearings.languages.python.extract import (
    definitions,
    expressions,
    flow,
    hints,
    names,
    type_variables,
)
from bearings.languages.python.extract.reader import Reader, column
from bearings.languages.python.extract.records import (
    LAST_CONSTANT,
    NONE,
    UNBOUND,
    UNKNOWN,
    Bindings,
    Frame,
    Function,
    Namespace,
)
from bearings.languages.python.syntax.cursor import BrokenError
from bearings.languages.python.syntax.grammar import RESERVED

_PROPERTY: Final = re.compile(r"(?i:\w*property)|reify|lazy_?attr\w*|declared_attr|cached_attr\w*|getter")
_TEST_FILE: Final = re.compile(r"(?:^|/)test[^/]*$|_test\.py$")
DECORATOR_FLAGS: Final = {
    "overload": keys.OVERLOAD,
    "staticmethod": keys.STATIC_METHOD,
    "classmethod": keys.CLASS_METHOD,
    "classproperty": keys.CLASS_METHOD,
    "fixture": keys.FIXTURE,
}
IMPLICIT_CLASS_METHODS: Final = frozenset({"__new__", "__init_subclass__", "__class_getitem__"})


class _Role:
    """What a function is, going by its name, its place and its decorators."""

    def __init__(self, name: str, is_method: bool) -> None:
        self.is_method = is_method
        self.kind = ("constructor" if name == "__init__" else "method") if is_method else "function"
        self.flags = keys.CLASS_METHOD if is_method and name in IMPLICIT_CLASS_METHODS else 0
        self.accessor = ""
        """Follows the name of a property's setter or deleter."""
        self.is_manager = False

    def add_decorator(self, word: str) -> None:
        self.flags |= DECORATOR_FLAGS.get(word, 0)
        self.is_manager = self.is_manager or word.endswith("contextmanager")
        if self.is_method and word in ("setter", "deleter"):
            self.kind, self.accessor = "property", "." + word
        elif self.is_method and _PROPERTY.fullmatch(word):
            self.kind = "property"


def function(reader: Reader, indent: int, decorators: list[int]) -> None:
    """The cursor is at `def`."""
    cursor, outer = reader.cursor, reader.namespace
    keyword = cursor.at
    start = keyword - 1 if cursor.tokens[keyword - 1] == "async" else keyword
    cursor.at += 1
    name = cursor.identifier()
    role = _Role(name, outer is not reader.module and not outer.is_function)
    for decorator in decorators:
        role.add_decorator(cursor.tokens[decorator + 1].rpartition(".")[2])
    if role.accessor:
        reader.facts.publish(keys.SETTABLE + name, Entry("settable"))

    flags = kinds.DECLARATION if role.flags & keys.OVERLOAD else reader.flags
    key = definitions.identity(outer, name + role.accessor, flags != 0)
    is_fixture, is_test = role.flags & keys.FIXTURE != 0, name.startswith("test")
    if outer.is_test or is_fixture or (is_test and _TEST_FILE.search(reader.facts.path)):
        flags |= kinds.TEST
    colon = cursor.find(keyword + 2, (":",))
    id_ = definitions.symbol(reader, key, role.kind, keyword, colon, decorators, flags)
    if outer.has_bases and _may_override(name, role):
        reader.sites.override(id_, cursor.lines[keyword], column(keyword + 1, 0), reader.member(outer.type, name))

    entry = Entry(role.kind, id_, None, (), role.flags)
    inner = Namespace("function", key + ".", f"{outer.qualifier}{name}.")
    made = Function(entry, inner, Frame(outer if role.is_method else reader.frame.owner), indent, colon)
    made.is_async, made.is_manager = start < keyword, role.is_manager
    source, mark, level = reader.source, reader.scope.enter(), reader.depth.level
    reader.source = id_
    try:
        if decorators:
            decorated = definitions.decorate(reader, decorators)
            if role.kind != "property":
                entry.decorated = reader.inliner.inline(decorated)
        cursor.at = keyword + 2
        _header(reader, made, role, is_test or is_fixture)
    except (BrokenError, TooDeepError):
        reader.depth.level = level
        reader.mark_broken(start, colon)
    reader.source = source
    reader.scope.leave(mark)
    names.define(reader, name + role.accessor, entry, start, key)
    made.enclosing = flow.closure(reader) if outer.is_function else reader.closure
    reader.frame.pending.append(made)
    cursor.at = cursor.ends[keyword]


def read_pending(reader: Reader, finally_bound: Bindings) -> None:
    """Read the bodies of the functions in the current frame, given what its names hold at its end."""
    outer = reader.frame
    reader.depth.level += 1  # Past the limit, a body is refused, and so defines no more functions.
    for pending in outer.pending:
        _enter(reader, pending, outer, finally_bound)
        definitions.body(reader, pending.colon, pending.indent)
        _infer_result(reader, pending)
        if pending.frame.pending:
            read_pending(reader, reader.scope.names)
    reader.depth.leave()


def _may_override(name: str, role: _Role) -> bool:
    is_private = name.startswith("__") and not name.endswith("__")
    return not (is_private or role.accessor or role.kind == "constructor" or role.flags & keys.OVERLOAD)


def _header(reader: Reader, made: Function, role: _Role, takes_fixtures: bool) -> None:
    cursor = reader.cursor
    if cursor.token() == "[":
        made.names = type_variables.type_parameters(reader)
    cursor.expect("(")
    has_result = cursor.tokens[cursor.ends[cursor.at - 1] + 1] == "->"
    # Parameters only serve to choose an overload or to bind a type variable.
    is_typed = has_result or role.flags & keys.OVERLOAD != 0 or reader.namespace.is_generic
    receiver = UNBOUND
    if role.is_method and not role.flags & keys.STATIC_METHOD:
        receiver = reader.namespace.type if role.flags & keys.CLASS_METHOD else reader.namespace.instance
    parameters: list[Parameter] = []
    more = not cursor.take(")")
    while more:
        stars = cursor.token() if cursor.token() in ("*", "**", "/") else ""
        if stars:
            cursor.at += 1
        if not stars or cursor.token() not in (",", ")"):
            _parameter(reader, made, stars, receiver, takes_fixtures, parameters if is_typed else None)
        elif is_typed and stars == "*":
            parameters.append(Parameter(None, True, False, stars))
        receiver = UNBOUND
        more = cursor.more(")")
    if parameters:
        made.entry.parameters = tuple(parameters)
    if cursor.take("->"):
        made.entry.flags |= keys.DECLARED
        _set_result(reader, made, hints.annotation(reader))
    cursor.expect(":")


def _parameter(
    reader: Reader, made: Function, stars: str, receiver: int, takes_fixtures: bool, published: list[Parameter] | None
) -> None:
    cursor = reader.cursor
    at, name = cursor.at, cursor.token()
    if name in RESERVED:
        raise BrokenError
    cursor.at += 1
    is_annotated = cursor.take(":")
    value = hints.annotation(reader) if is_annotated else UNKNOWN
    default = expressions.expression(reader) if cursor.take("=") else UNBOUND
    if published is not None:
        published.append(Parameter(reader.inliner.inline(value), default != UNBOUND, stars != "", stars + name))
    if not is_annotated and default > LAST_CONSTANT:
        value = reader.operation(operations.DEFAULT, (default,))
    if stars == "**":
        value = reader.operation(operations.OF, ("dict", None, value))
    elif stars:
        value = reader.holding("Sequence", value)
    elif receiver != UNBOUND:
        made.frame.receiver, value = name, receiver
    elif is_annotated:
        made.frame.declared[name] = value
    elif takes_fixtures and default == UNBOUND:
        value = reader.operation(operations.FIXTURE, (name,))
        reader.refer(value, at)
    made.names[name] = value


def _enter(reader: Reader, made: Function, outer: Frame, finally_bound: Bindings) -> None:
    frame = made.frame
    reader.frame, reader.namespace, reader.source = frame, made.namespace, made.entry.id
    if made.enclosing is None:
        reader.scope = flow.new_scope(made.names)
        return
    reader.scope = flow.new_scope(finally_bound)
    visible = reader.scope.names
    for name, value in made.enclosing.items():
        if value != NONE or name not in finally_bound:
            visible[name] = value
    visible.update(made.names)
    if not frame.receiver and outer.receiver not in made.names and frame.owner is outer.owner:
        frame.receiver = outer.receiver


def _infer_result(reader: Reader, made: Function) -> None:
    frame = made.frame
    if not (frame.yields or frame.returns) or made.entry.flags & keys.DECLARED:
        return
    if frame.yields:
        _set_result(reader, made, reader.holding("Iterator", reader.either(frame.yields)))
    else:
        _set_result(reader, made, reader.either(frame.returns))


def _set_result(reader: Reader, made: Function, value: int) -> None:
    returned = reader.inliner.inline(value)
    if made.is_manager:
        returned = Op(operations.OF, ("ContextManager", Op(operations.ELEMENT, (returned,))))
    elif made.is_async and not made.frame.yields:
        returned = Op(operations.COROUTINE, (returned,))
    made.entry.type = returned
