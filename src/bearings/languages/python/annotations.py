"""Reads annotations from their text, since any part of one may be quoted."""

from __future__ import annotations

import ast
from functools import lru_cache

from bearings.graph.facts import Facts
from bearings.languages.python.scopes import BOOL, BYTES, FLOAT, INT, NONE, STR, Held, Node, Scopes

MAX_ANNOTATION_BYTES = 4000  # Longer ones are generated unions, too wide to say anything about a receiver.
PLAIN_TYPES = {b"None": NONE, b"str": STR, b"bytes": BYTES, b"int": INT, b"float": FLOAT, b"bool": BOOL}


@lru_cache(maxsize=4096)
def _parse(text: bytes) -> ast.expr | None:
    if len(text) > MAX_ANNOTATION_BYTES:
        return None
    try:
        # A backslash is never part of a type, and a stray one would make the compiler print a warning.
        return ast.parse(b"(" + text.replace(b"\\", b"") + b"\n)", mode="eval").body
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        return None


class Annotations(Scopes):
    def __init__(self, facts: Facts, text: bytes) -> None:
        super().__init__(facts, text)
        self._annotations: dict[bytes, tuple[Held, list[int], list[bytes]]] = {}
        self._mentioned: list[int] = []
        self._roots: list[bytes] = []

    def annotation(self, node: Node) -> Held:
        """A value of the type that a node names."""
        text = self.text[node.start_byte : node.end_byte]
        if text in PLAIN_TYPES:
            return PLAIN_TYPES[text]
        known = self._annotations.get(text)
        if known is None or not self.names.keys().isdisjoint(known[2]):
            type_ = self._read_type(text)
            known = None if type_ is None else self.op("instance", type_), self._mentioned, self._roots
            if self.names.keys().isdisjoint(self._roots):
                self._annotations[text] = known
        for index in known[1]:
            self.refer(index, node.start_point[0] + 1)
        return known[0]

    def type_expression(self, node: Node) -> Held:
        """The type itself, as a base class or an alias gives it."""
        return self._read_type(self.text[node.start_byte : node.end_byte])

    def _read_type(self, text: bytes) -> Held:
        self._mentioned, self._roots = [], []
        return self._type_name(text) if text.isalnum() else self._type(_parse(text))

    def _type_name(self, name: bytes) -> Held:
        self._roots.append(name)
        value = self.names[name] if name in self.names else self.global_name(name)
        if value in self.referable and value not in self._mentioned:
            self._mentioned.append(value)
        return value

    def _type(self, node: ast.expr | None) -> Held:
        if isinstance(node, ast.Name):
            return self._type_name(node.id.encode())
        if isinstance(node, ast.Attribute):
            value = self.member(self._type(node.value), node.attr.encode())
            self._mentioned.append(value)
            return value
        if isinstance(node, ast.Constant):
            if isinstance(node.value, str):
                return self._type(_parse(node.value.encode("utf-8", "replace")))
            return NONE if node.value is None else None
        if isinstance(node, ast.BinOp):
            options = []
            while isinstance(node, ast.BinOp):
                options.append(node.right)
                node = node.left
            return self.either([self._type(option) for option in (node, *reversed(options))])
        return self._generic(node) if isinstance(node, ast.Subscript) else None

    def _generic(self, node: ast.Subscript) -> Held:
        arguments = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        name = getattr(node.value, "id", None) or getattr(node.value, "attr", "")
        if name == "Literal":
            return self.either([self._literal(argument) for argument in arguments])
        if name == "Annotated":
            return self._type(arguments[0]) if arguments else None
        if name in ("tuple", "Tuple") and arguments and getattr(arguments[-1], "value", None) is Ellipsis:
            return self.op("apply", self.op("builtin", "typing.Sequence"), self._type(arguments[0]))
        for argument in arguments:
            if isinstance(argument, ast.List):  # A callable's parameters only count as mentions.
                for parameter in argument.elts:
                    self._type(parameter)
        return self.op("apply", self._type(node.value), *[self._type(argument) for argument in arguments])

    def _literal(self, node: ast.expr) -> Held:
        if isinstance(node, ast.Attribute):
            return self._type(node.value)
        return PLAIN_TYPES.get(type(node.value).__name__.encode(), NONE) if isinstance(node, ast.Constant) else INT
