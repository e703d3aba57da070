"""Locals: how patterns bind them, and how their later use tells the type of those that start without one."""

from __future__ import annotations

from tree_sitter import Node

from bearings.languages.old.expressions import Expr, Op
from bearings.languages.old.facts import Facts
from bearings.languages.rust.extract import grammar
from bearings.languages.rust.extract.grammar import name_of, source_of
from bearings.languages.rust.extract.types import TypeReader

MAX_HINTS = 4  # The first uses of a value nearly always tell its type.
PUNCTUATION = frozenset({"(", ")", "[", "]", ",", "line_comment", "block_comment"})


class PatternReader(TypeReader):
    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self.locals: dict[bytes, Expr] = {}
        self.shadowed: list[tuple[bytes, bool, Expr]] = []
        self.open: dict[Expr, tuple[int, ...]] = {}
        """The values whose type may be left to inference, each with the shared expressions that collect the hints."""
        self.closures: dict[Expr, tuple[Expr, ...]] = {}
        """The parameters of those among them that are closures."""

    def declare(self, name: bytes, value: Expr) -> None:
        known = self.locals
        self.shadowed.append((name, name in known, known.get(name)))
        known[name] = value if value is None else self.share(value)

    def leave(self, mark: int) -> None:
        """Forget the locals declared since `shadowed` had this length."""
        shadowed, known = self.shadowed, self.locals
        while len(shadowed) > mark:
            name, existed, value = shadowed.pop()
            if existed:
                known[name] = value
            else:
                del known[name]

    def opened(self, value: Expr) -> int:
        """A value that `expect` can say more about."""
        shared = self.facts.shared
        index = len(shared)
        shared.append(Op("inferred", (str(index), value)))
        self.open[index] = (index,)
        return index

    def expect(self, value: Expr, type_: Expr) -> None:
        """Note that a value is used where this type is wanted."""
        if type_ is None or type(value) is not int:
            return
        for position, parameter in enumerate(self.closures.get(value, ())):
            self.expect(parameter, Op("input", (type_, str(position))))
        shared = self.facts.shared
        for index in self.open.get(value, ()):
            inferred = shared[index]
            if isinstance(inferred, Op) and len(inferred.operands) - 2 < MAX_HINTS:
                shared[index] = Op("inferred", (*inferred.operands, type_))

    def bind(self, pattern: Node | None, value: Expr) -> None:
        """Declare the locals of a pattern that matches a value."""
        if pattern is None:
            return
        kind = pattern.type
        if kind == "identifier" or kind == "self":
            name = pattern.text or b""
            if not name[:1].isupper():  # That would be a constant or a variant.
                self.declare(name, value)
        elif kind == "tuple_struct_pattern":
            constructor, *parts = pattern.children
            self._bind_positions(parts, value, self.value_path(constructor))
        elif kind == "tuple_pattern":
            self._bind_positions(pattern.children, value, None)
        elif kind == "struct_pattern":
            self._bind_fields(pattern, value)
        elif kind == "reference_pattern":
            self.bind(pattern.children[-1], Op("*", (value,)))
        elif kind == "ref_pattern":
            self.bind(pattern.children[-1], Op("&", (value,)))
        elif kind == "slice_pattern":
            element = self.share(Op("element", (value,)))
            for part in pattern.named_children:
                self.bind(part, value if source_of(part).endswith(b"..") else element)
        elif kind == "or_pattern":
            self.bind(pattern.named_children[-1] if pattern.named_child_count else None, value)
        elif kind in ("mut_pattern", "captured_pattern"):
            for part in pattern.named_children:
                self.bind(part, value)

    def _bind_positions(self, children: list[Node], value: Expr, constructor: Expr) -> None:
        parts = [child for child in children if child.type not in PUNCTUATION]
        if constructor is None and len(parts) == 1 and children[-2].type != ",":
            self.bind(parts[0], value)
            return
        value = self.share(value)
        offset = 0
        for position, part in enumerate(parts):
            kind = part.type
            if kind == "remaining_field_pattern":
                offset = -len(parts)
            elif kind != "_":
                self.bind(part, Op("part", (value, constructor, str(position + offset))))

    def _bind_fields(self, pattern: Node, value: Expr) -> None:
        path, *fields = pattern.named_children
        constructor, value = self.value_path(path), self.share(value)
        for field in fields:
            if name := field.child_by_field_id(grammar.NAME):
                part = Op("part", (value, constructor, name_of(name)))
                if inner := field.child_by_field_id(grammar.PATTERN):
                    self.bind(inner, part)
                else:
                    self.declare(source_of(name), Op("&", (part,)) if source_of(field).startswith(b"ref ") else part)
