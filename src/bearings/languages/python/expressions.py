"""Reads expressions: each handler records the sites in its node and gives the node's value."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from bearings.graph.expressions import Call, Member
from bearings.graph.kinds import CALLS, REFERENCES
from bearings.languages.python import grammar
from bearings.languages.python.annotations import Annotations
from bearings.languages.python.grammar import (
    ARGUMENTS,
    ATTRIBUTE,
    CALL,
    EXTRAS,
    FUNCTION,
    GENERATOR,
    KEYWORD_ARGUMENT,
    LEFT,
    MEMBER,
    OBJECT,
    RIGHT,
    VALUE,
)
from bearings.languages.python.scopes import (
    BOOL,
    BYTES,
    DICT,
    FLOAT,
    INT,
    LAST_CONSTANT,
    LIST,
    NONE,
    SET,
    STR,
    Held,
    Node,
)

MAX_DOTTED_BYTES = 200  # A longer name is read from its nodes.
LONG_CHAIN_BYTES = 1500  # A shorter chain of calls cannot exhaust the stack.
MAX_TUPLE = 12  # Longer tuples are tables, which nobody unpacks.

is_dotted = re.compile(rb"[\w.]+").fullmatch
FIXED_RESULTS = {
    **dict.fromkeys([b"isinstance", b"issubclass", b"hasattr", b"callable", b"bool", b"any", b"all"], BOOL),
    **dict.fromkeys([b"len", b"int", b"id", b"hash", b"ord"], INT),
    **dict.fromkeys([b"str", b"repr", b"chr", b"format"], STR),
    b"bytes": BYTES,
    b"float": FLOAT,
}
EMPTY_RESULTS = {b"list": LIST, b"dict": DICT, b"set": SET}
OPERATORS = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "truediv",
    "//": "floordiv",
    "%": "mod",
    "**": "pow",
    "@": "matmul",
    "&": "and",
    "|": "or",
    "^": "xor",
    "<<": "lshift",
    ">>": "rshift",
}
UNARY_OPERATORS = {ord("-"): "__neg__", ord("+"): "__pos__", ord("~"): "__invert__"}
CONTAINERS = {grammar.kind("list"): ("list", LIST), grammar.kind("set"): ("set", SET)}
SPINE_FIELDS = {ATTRIBUTE: OBJECT, CALL: FUNCTION, grammar.SUBSCRIPT: VALUE}


class Handlers(dict[int, Callable[[Any, Node], Any]]):
    """By node kind. A kind with no handler of its own has its children read."""

    def __missing__(self, kind: int) -> Callable[[Any, Node], Any]:
        self[kind] = Expressions.children
        return Expressions.children

    def add(self, handler: Callable[[Any, Node], Any], *kinds: str) -> None:
        self.update(dict.fromkeys(map(grammar.kind, kinds), handler))


HANDLERS = Handlers()


class Expressions(Annotations):
    def read(self, node: Node) -> Held:
        return None if node is None else HANDLERS[node.kind_id](self, node)  # type: ignore[no-any-return]

    def children(self, node: Node) -> None:
        for child in node.named_children:
            HANDLERS[child.kind_id](self, child)

    def parts(self, node: Node) -> list[Node]:
        return [child for child in node.named_children if child.kind_id not in EXTRAS]

    def text_of(self, node: Node) -> bytes:
        return self.text[node.start_byte : node.end_byte]

    # Names and calls.

    def identifier(self, node: Node) -> Held:
        name = self.text[node.start_byte : node.end_byte]
        names = self.names
        value = names[name] if name in names else self.globals.get(name) or self.global_name(name)
        if value in self.referable:
            self.sites += (REFERENCES, self.source, node.start_point[0] + 1, value)  # type: ignore[arg-type]
        return value

    def attribute(self, node: Node) -> Held:
        start, end = node.start_byte, node.end_byte
        if end - start < MAX_DOTTED_BYTES and is_dotted(text := self.text[start:end]):
            return self.dotted(text, node)
        return self._read_member(self._object(node), node)

    def dotted(self, text: bytes, node: Node) -> Held:
        """The value of `a.b.c`, which is read from its text since making its nodes would cost more."""
        names = self.names
        if text in names:
            return names[text]
        head, _, name = text.rpartition(b".")
        if not head:
            value = self.globals.get(name) or self.global_name(name)
            if value in self.referable and name < b"a":  # In lower case it is a module, which gets no such edge.
                self.refer(value, node.start_point[0] + 1)
            return value
        base = names[head] if head in names else self.dotted(head, node)
        if base is None or base <= LAST_CONSTANT:
            return None if base is None else self.member(base, name)
        value = self.memo.get((base, name)) or self.member(base, name)
        self.sites += (REFERENCES, self.source, node.start_point[0] + 1, value)
        return value

    def call(self, node: Node) -> Held:
        function = node.child_by_field_id(FUNCTION)
        start, end = function.start_byte, function.end_byte
        names = self.names
        if end - start < MAX_DOTTED_BYTES and is_dotted(text := self.text[start:end]):
            head, _, name = text.rpartition(b".")
            if text in names:
                callee = names[text]
            elif head:
                base = names[head] if head in names else self.dotted(head, function)
                callee = self.memo.get((base, name)) or self.member(base, name)
                if base is not None and base <= LAST_CONSTANT:
                    return self._constant_method(head, base, callee, node)
            else:
                callee = self.globals.get(name) or self.global_name(name)
                if name == b"super" and self.frame.owner is not None and node.end_byte - end == 2:
                    return self.op("super", self.frame.owner.type)
            if name == b"cast":
                return self._cast(callee, function, node)
        elif function.kind_id == ATTRIBUTE:
            name_node = function.child_by_field_id(MEMBER)
            callee = self.member(self._object(function), self.text[name_node.start_byte : end])
        else:
            callee = self.read(function)
        return self._call(callee, function, node)

    def _call(self, callee: Held, function: Node, node: Node) -> Held:
        arguments = self._arguments(node) if node.end_byte - function.end_byte > 2 else ()
        builtin = self.builtins.get(callee)  # type: ignore[arg-type]
        if builtin is not None:
            if builtin in FIXED_RESULTS:
                return FIXED_RESULTS[builtin]
            if not arguments and builtin in EMPTY_RESULTS:
                return EMPTY_RESULTS[builtin]
        return self.called(callee, arguments, 0 if builtin else function.end_point[0] + 1)

    def called(self, callee: Held, arguments: tuple[Held, ...], line: int) -> int:
        """A call's value, with a site unless there is no line."""
        value = self.memo.get((callee, arguments))
        if value is None:
            value = self.memo[callee, arguments] = len(self.shared)
            self.shared.append(Call(callee, arguments))
        if line:
            self.sites += (CALLS, self.source, line, value)
        return value

    def _arguments(self, call: Node) -> tuple[Held, ...]:
        """The positional arguments' values."""
        node = call.child_by_field_id(ARGUMENTS)
        if node.kind_id == GENERATOR:
            return (self.read(node),)
        values = []
        for child in node.named_children:
            kind = child.kind_id
            if kind == KEYWORD_ARGUMENT:
                child = child.child_by_field_id(VALUE)
                HANDLERS[child.kind_id](self, child)
            elif kind not in EXTRAS:
                values.append(HANDLERS[kind](self, child))
        return tuple(values)

    def _constant_method(self, receiver: bytes, base: int, callee: int, node: Node) -> Held:
        """A list or set that began empty holds what is put into it."""
        arguments = self._arguments(node)
        method = self.shared[callee]
        assert isinstance(method, Member)
        if base in (LIST, SET) and method.name in ("append", "add") and arguments and arguments[0] is not None:
            self.bind(receiver, self.op("of", "list", self.either([arguments[0], None])))
        return self.called(callee, arguments, 0 if base != NONE else node.start_point[0] + 1)

    def _cast(self, callee: Held, function: Node, node: Node) -> Held:
        value = self._call(callee, function, node)
        arguments = self.parts(node.child_by_field_id(ARGUMENTS))
        if len(arguments) != 2 or callee is None:
            return value
        return self.op("cast", callee, self.type_expression(arguments[0]), value)

    def _read_member(self, base: Held, node: Node) -> Held:
        if base is None:
            return None
        value = self.member(base, self.text_of(node.child_by_field_id(MEMBER)))
        self.refer(value, node.end_point[0] + 1)
        return value

    def _object(self, attribute: Node) -> Held:
        node = attribute.child_by_field_id(OBJECT)
        if node.end_byte - node.start_byte < LONG_CHAIN_BYTES:
            if node.kind_id == grammar.LIST_SPLAT:  # The grammar takes `*a.b()` for `(*a).b()`.
                node = node.named_children[-1]
            return HANDLERS[node.kind_id](self, node)  # type: ignore[no-any-return]
        spine = []
        while field := SPINE_FIELDS.get(node.kind_id):
            spine.append(node)
            node = node.child_by_field_id(field)
        value = self.read(node)
        for link in reversed(spine):
            if link.kind_id == CALL:
                value = self._call(value, node, link)
            elif link.kind_id == ATTRIBUTE:
                value = self.member(value, self.text_of(link.child_by_field_id(MEMBER)))
            else:
                value = self._item(value, link, link.named_children[1:])
            node = link
        return value

    # Operators.

    def implicit(self, operation: str, base: Held, node: Node, *operands: Any) -> Held:
        """An operation that runs a special method, if its base turns out to be of the project."""
        if base is None:
            return None
        value = self.op(operation, base, *operands)
        if base > LAST_CONSTANT:
            self.sites += (REFERENCES, self.source, node.start_point[0] + 1, value)
        return value

    def subscript(self, node: Node) -> Held:
        base, *indexes = node.named_children
        return self._item(HANDLERS[base.kind_id](self, base), node, indexes)

    def _item(self, base: Held, node: Node, indexes: list[Node]) -> Held:
        for index in indexes:
            HANDLERS[index.kind_id](self, index)
        if base is None or not indexes:
            return None
        kind = indexes[0].kind_id
        if kind == grammar.SLICE:
            return self.implicit("item", base, node, ":")
        text = self.text_of(indexes[0])
        if kind == grammar.STRING:
            text = text[1:-1]
        elif kind != grammar.INTEGER and text != b"-1":
            return self.implicit("item", base, node, "")
        return self.implicit("item", base, node, text.decode("utf-8", "replace"))

    def binary_operator(self, node: Node) -> Held:
        spine = [node]
        left = node.child_by_field_id(LEFT)
        while left.kind_id == grammar.BINARY_OPERATOR:
            spine.append(left)
            left = left.child_by_field_id(LEFT)
        value = HANDLERS[left.kind_id](self, left)
        for link in reversed(spine):
            value = self.operated(value, link)
        return value  # type: ignore[no-any-return]

    def operated(self, left: Held, node: Node) -> Held:
        """The result of a binary operator or an augmented assignment."""
        right = node.child_by_field_id(RIGHT)
        value = HANDLERS[right.kind_id](self, right)
        if left is None or left == STR or (left == value and left <= LAST_CONSTANT):
            return left
        operator = node.child_by_field_id(grammar.OPERATOR)
        symbol = operator.type
        name = OPERATORS.get(symbol) or "i" + OPERATORS.get(symbol[:-1], "")
        return self.implicit("operator", left, operator, f"__{name}__", value)

    def unary_operator(self, node: Node) -> Held:
        value = self.read(node.named_children[-1])
        if value is None or value <= LAST_CONSTANT:
            return value
        return self.implicit("operator", value, node, UNARY_OPERATORS[self.text[node.start_byte]], None)

    def comparison(self, node: Node) -> Held:
        for child in node.named_children:
            HANDLERS[child.kind_id](self, child)
        return BOOL

    def parenthesized(self, node: Node) -> Held:
        value = None
        for child in node.named_children:
            if child.kind_id not in EXTRAS:
                value = HANDLERS[child.kind_id](self, child)
        return value

    def await_(self, node: Node) -> Held:
        value = self.parenthesized(node)
        return None if value is None else self.op("await", value)

    def yield_(self, node: Node) -> None:
        value = self.parenthesized(node)
        if node.child_count > 2 and node.child(1).type == "from":
            value = self.implicit("element", value, node)
        self.frame.yields.append(value)

    # Literals.

    def string(self, node: Node) -> Held:
        start = node.start_byte
        if self.text[start] < 64:  # A quote, so there is no prefix.
            return STR
        prefix = self.text[start : start + 2].lower().partition(b'"')[0].partition(b"'")[0]
        if b"f" in prefix or b"t" in prefix:
            for child in node.named_children:
                if child.kind_id == grammar.INTERPOLATION:
                    self.children(child)
        return BYTES if b"b" in prefix else STR

    def concatenated_string(self, node: Node) -> Held:
        if self.text.find(b"{", node.start_byte, node.end_byte) >= 0:
            self.children(node)
        return STR

    def _items(self, node: Node) -> list[Held]:
        return [HANDLERS[kind](self, child) for child in node.named_children if (kind := child.kind_id) not in EXTRAS]

    def container(self, node: Node) -> Held:
        name, empty = CONTAINERS[node.kind_id]
        if node.end_byte - node.start_byte == 2:
            return empty
        return self.op("of", name, self.either(self._items(node)))

    def tuple_(self, node: Node) -> Held:
        items = self._items(node)
        if len(items) > MAX_TUPLE or self.text.find(b"*", node.start_byte, node.end_byte) >= 0:
            return self.op("of", "Sequence", self.either(items))
        return self.op("of", "tuple", *items)

    def dictionary(self, node: Node) -> Held:
        if node.end_byte - node.start_byte == 2:
            return DICT
        keys: list[Held] = []
        values: list[Held] = []
        for child in node.named_children:
            if child.kind_id == grammar.PAIR:
                parts = child.named_children
                key, value = parts[0], parts[-1]
                keys.append(HANDLERS[key.kind_id](self, key))
                values.append(HANDLERS[value.kind_id](self, value))
            elif child.kind_id not in EXTRAS:
                self.children(child)
                values.append(None)
        return self.op("of", "dict", self.either(keys), self.either(values))


def _constant(value: Held) -> Callable[[Any, Node], Held]:
    return lambda reader, node: value


HANDLERS.add(_constant(None), "comment", "line_continuation", "ellipsis", "pass_statement", "type_conversion")
HANDLERS.add(_constant(NONE), "none")
HANDLERS.add(_constant(INT), "integer")
HANDLERS.add(_constant(FLOAT), "float")
HANDLERS.add(_constant(BOOL), "true", "false")
HANDLERS.add(Expressions.identifier, "identifier")
HANDLERS.add(Expressions.attribute, "attribute")
HANDLERS.add(Expressions.call, "call")
HANDLERS.add(Expressions.subscript, "subscript")
HANDLERS.add(Expressions.binary_operator, "binary_operator")
HANDLERS.add(Expressions.unary_operator, "unary_operator")
HANDLERS.add(Expressions.comparison, "comparison_operator", "not_operator")
HANDLERS.add(Expressions.parenthesized, "parenthesized_expression")
HANDLERS.add(Expressions.await_, "await")
HANDLERS.add(Expressions.yield_, "yield")
HANDLERS.add(Expressions.string, "string")
HANDLERS.add(Expressions.concatenated_string, "concatenated_string")
HANDLERS.add(Expressions.container, "list", "set")
HANDLERS.add(Expressions.tuple_, "tuple", "expression_list")
HANDLERS.add(Expressions.dictionary, "dictionary")
