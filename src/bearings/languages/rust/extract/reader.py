"""The state of reading one file, which the other modules' functions are given."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from tree_sitter import Node

from bearings.facts import kinds
from bearings.facts.depth import Depth
from bearings.facts.expressions import Expr, Member, Op
from bearings.facts.file_facts import Facts
from bearings.facts.operations import outside
from bearings.languages.kit.scopes import ScopeStack
from bearings.languages.kit.trees import MAX_UNPARSED_RANGES
from bearings.languages.rust import operations
from bearings.languages.rust.extract.attributes import Preamble, is_test_only, read_preamble
from bearings.languages.rust.extract.context import Context, Holder
from bearings.languages.rust.extract.inference import Inference
from bearings.languages.rust.syntax import grammar

MAX_DEPTH: Final = 120  # Of items, expressions, patterns and types together. A level takes up to six frames.
MAX_MACRO_DEPTH: Final = 16  # Each level parses its text again; people nest fewer than ten.
UNCONDITIONAL_SITES: Final = frozenset({kinds.IMPORTS, kinds.OVERRIDES, kinds.INHERITS})
_UNBOUND: Final = "unbound"


class Literals:
    """The shared types of literals."""

    def __init__(self, facts: Facts) -> None:
        shared = facts.shared
        self.text = shared.share(operations.borrow(outside("str")))
        self.byte_text = shared.share(operations.borrow(outside("[]", (outside("u8"),))))
        self.boolean = shared.share(outside("bool"))
        self.integer = shared.share(outside("{integer}"))
        self.fraction = shared.share(outside("{float}"))
        self.character = shared.share(outside("char"))
        self._end = len(shared.items)

    def is_plain(self, value: Expr) -> bool:
        """Whether a value is unknown or a literal, and so selects no operator of the project's."""
        return value is None or (isinstance(value, int) and value < self._end)


class Reader:
    """The two tables say which function reads each kind of node."""

    def __init__(
        self,
        facts: Facts,
        item_readers: dict[str, Callable[[Reader, Node, Preamble], None]],
        value_readers: dict[str, Callable[[Reader, Node], Expr]],
    ) -> None:
        self.facts = facts
        self.shared = facts.shared
        self.sites = facts.sites
        self.literals = Literals(facts)
        self.inference = Inference(facts.shared)
        self.parser = grammar.new_parser()
        self.depth = Depth(MAX_DEPTH)
        self._item_readers = item_readers
        self._value_readers = value_readers

        self.context = Context("")
        self.holder = Holder("", "", "", 0)
        self.source = facts.file_id
        """The symbol that makes the calls being read."""
        self.locals = new_locals()
        self.result: Expr = None
        """What the enclosing function or closure gives."""
        self.in_template = False
        """Whether this is what a macro expands to."""

        self.first_line = 1
        """Of the tree being read, which is not the file's where a macro's arguments were parsed again."""
        self._first_column = 0
        self._outer_texts: list[tuple[int, int]] = []

        self.broken_bodies: dict[int, bytes] = {}
        self.has_static_macros = False
        """False spares looking for them in each block."""
        self.renamed: list[tuple[str, str]] = []
        """The types that have another name in this file, each with that name."""
        self.implemented: set[str] = set()
        """The names of the types and traits in this file's impls."""
        self._counts: dict[str, int] = {}

    def items(self, nodes: list[Node]) -> None:
        if not nodes or not self.descend(nodes[0]):
            return
        before: list[Node] = []
        holder, context, source = self.holder, self.context, self.source
        for node in nodes:
            kind = node.type
            if kind in grammar.PREAMBLES:
                before.append(node)
                continue
            read = self._item_readers.get(kind)
            if read is None:
                self.value(node)
            else:
                preamble = read_preamble(before)
                if preamble.condition:
                    self.holder = holder.under(preamble.condition)
                    if is_test_only(preamble.condition):
                        self.holder.flags |= kinds.TEST
                read(self, node, preamble)
                self.holder, self.context, self.source = holder, context, source
            before = []
        self.depth.leave()

    def value(self, node: Node | None) -> Expr:
        """Read a statement or an expression. Gives a shared expression, or None."""
        if node is None:
            return None
        depth = self.depth
        if depth.level >= depth.limit:
            self.give_up(node)
            return None
        depth.level += 1
        value: Expr = None
        read = self._value_readers.get(node.type)
        if read is not None:
            value = read(self, node)
        else:
            for child in node.named_children:
                self.value(child)
        depth.level -= 1
        return value

    def values(self, node: Node) -> list[Expr]:
        return [self.value(part) for part in node.named_children if not part.is_extra]

    def enter_attribute(self, attribute: Node) -> None:
        """Put what follows under a statement's `cfg`, until the caller puts the holder back."""
        if grammar.source_of(attribute).startswith(b"#[cfg"):
            self.holder = self.holder.under(read_preamble([attribute]).condition)

    def declare(self, name: str, value: Expr) -> None:
        self.locals.bind(name, None if value is None else self.shared.share(value))

    def site(self, kind: int, name: Node, expression: Expr) -> int:
        """Gives the shared expression."""
        row: int
        column: int
        row, column = name.start_point
        return self._site_at(kind, row, column, expression)

    def site_within(self, kind: int, node: Node, offset: int, expression: Expr) -> int:
        """For a name that is no node of its own, by its offset in a node's text."""
        before = grammar.source_of(node)[:offset]
        row, column = node.start_point
        if b"\n" in before:
            return self._site_at(kind, row + before.count(b"\n"), offset - before.rfind(b"\n") - 1, expression)
        return self._site_at(kind, row, column + offset, expression)

    def _site_at(self, kind: int, row: int, column: int, expression: Expr) -> int:
        if row == 0:
            column += self._first_column
        index = self.shared.share(expression)
        condition = self.holder.whole_condition
        # Tests are part of the build that is assumed anyway, and a field has no twins.
        if condition and condition != "test" and kind not in UNCONDITIONAL_SITES and type(expression) is not Member:
            conditional = Op(operations.CONDITIONAL, (index, condition))
            self.sites.add(kind, self.source, row + self.first_line, column, conditional)
            return index
        return self.sites.add(kind, self.source, row + self.first_line, column, index)

    def place(self) -> int:
        """Where a member is looked up from, which decides the traits in scope."""
        context = self.context
        if context.place < 0:
            context.place = self.shared.share(Op(operations.PLACE, (context.scope, context.trait_owner)))
        return context.place

    def ordinal(self, identity: str) -> int:
        """Counts from 1, to tell apart the blocks and impls that have one identity."""
        count = self._counts[identity] = self._counts.get(identity, 0) + 1
        return count

    def descend(self, node: Node) -> bool:
        """Go one level deeper, until `depth.leave`. False, with the node reported as unread, if that is too deep."""
        if self.depth.level >= self.depth.limit:
            self.give_up(node)
            return False
        self.depth.enter()
        return True

    def give_up(self, node: Node) -> None:
        lines = node.start_point[0] + self.first_line, node.end_point[0] + self.first_line
        unparsed = self.facts.unparsed
        if len(unparsed) < MAX_UNPARSED_RANGES and lines not in unparsed:
            unparsed.append(lines)

    # Text that is parsed apart from the file.

    def enter_text(self, start: Node, text: bytes) -> Node | None:
        """The tree of a text that stands where a node starts, until `leave_text`. None where macros nest too deeply."""
        row, column = start.start_point
        self._outer_texts.append((self.first_line, self._first_column))
        self._first_column = column + self._first_column if row == 0 else column
        self.first_line += row
        if len(self._outer_texts) > MAX_MACRO_DEPTH:
            self.facts.unparsed.append((self.first_line, self.first_line + text.count(b"\n")))
            return None
        return self.parser.parse(text).root_node

    def leave_text(self) -> None:
        self.first_line, self._first_column = self._outer_texts.pop()

    def is_in_file_tree(self) -> bool:
        return not self._outer_texts


def new_locals() -> ScopeStack[Expr]:
    return ScopeStack(_UNBOUND)
