"""The state of reading one file, and the making of its expressions and sites."""

from __future__ import annotations

from typing import Final

from bearings.facts import kinds
from bearings.facts.depth import Depth
from bearings.facts.expressions import Call, Expr, Member, Op
from bearings.facts.file_facts import Facts
from bearings.facts.sites import Site
from bearings.languages.kit.scopes import ScopeStack
from bearings.languages.python import keys, operations
from bearings.languages.python.extract.inlining import SelfInliner
from bearings.languages.python.extract.records import (
    CONSTANT_TYPES,
    LAST_CONSTANT,
    NONE,
    UNBOUND,
    UNKNOWN,
    Bindings,
    Frame,
    Namespace,
    Outcomes,
)
from bearings.languages.python.syntax.cursor import Cursor
from bearings.semantics.values import MAX_OPTIONS

MAX_NESTING: Final = (
    110  # Of blocks and expressions together. Python allows 100 indents; a level takes 7 calls at most.
)
COLUMNS_PER_TOKEN: Final = 4  # A dotted name is one token, and its parts must be told apart.
_CONSTANTS: Final = [Op(operations.OF, (name,)) for name in CONSTANT_TYPES]


class Reader:
    def __init__(self, facts: Facts, text: str, cursor: Cursor) -> None:
        self.cursor = cursor
        self.text_lines = text.split("\n")
        self.depth = Depth(MAX_NESTING)
        self.is_rereading = False
        self.is_repeating_loop = False
        self.quoted_sites: list[Site] | None = None
        """While a value is read again as a type: the sites in its strings, which the first reading did not see."""

        self.facts = facts
        self.shared = facts.shared
        self.sites = facts.sites
        self.inliner = SelfInliner(facts.shared)
        self.source = facts.file_id
        """The symbol that sites belong to."""
        self.flags = kinds.DECLARATION if keys.is_stub(facts.path) else 0

        self.module = Namespace("module", keys.place_of(facts.path) + ":", "")
        self.namespace = self.module
        self.namespaces = [self.module]
        """The module and its classes."""
        self.frame = Frame(None)
        self.scope: ScopeStack[int] = ScopeStack(UNBOUND)
        """Locals, and dotted names such as `self.item` whose type is known better here than where it is declared."""
        self.closure: Bindings | None = None
        """The enclosing function's names, while a class's body inside it is read."""
        self.globals: Bindings = {}
        self.shadowing: list[str] = []
        """The names of the lambdas and comprehensions that are being read."""

        # What is known of values.
        self.referable: set[int] = set()
        """Those that may name a function or class, so that using one is worth a site."""
        self.spellings: dict[int, str] = {}
        """Of those that stand for a global, an import or a definition. A local of another name only holds one."""
        self.builtins: dict[int, str] = {}
        self.unnarrowed: dict[int, int] = {}
        self.outcomes: dict[int, Outcomes] = {}

        # Looking up an expression by its parts is quicker than making it first.
        self._operations: dict[object, int] = {}
        self._members: dict[object, int] = {}
        self._calls: dict[object, int] = {}
        self._held: dict[int, int] = {}
        facts.shared.add(None)
        facts.shared.items.extend(_CONSTANTS)

    # Expressions, each of which is stored once.

    def operation(self, code: int, operands: tuple[Expr, ...]) -> int:
        key: object = (code, operands)
        index = self._operations.get(key)
        if index is None:
            index = self._operations[key] = self.shared.add(Op(code, operands))
        return index

    def member(self, base: int, name: str) -> int:
        key: object = (base, name)
        index = self._members.get(key)
        if index is None:
            index = self._members[key] = self.shared.add(Member(base, name))
        return index

    def result(self, callee: int, arguments: tuple[Expr, ...]) -> int:
        key: object = (callee, arguments)
        index = self._calls.get(key)
        if index is None:
            index = self._calls[key] = self.shared.add(Call(callee, arguments))
        return index

    def held(self, value: int) -> int:
        """The same value where it is not named, so that using it uses no variable and runs no getter."""
        index = self._held.get(value)
        if index is None:
            index = self._held[value] = self.shared.add(value)
        return index

    def holding(self, outside_type: str, value: int) -> int:
        return self.operation(operations.OF, (outside_type, value))

    def either(self, values: list[int]) -> int:
        if len(values) == 1:
            return values[0]
        options = dict.fromkeys(values)
        if len(options) > 1:
            options.pop(NONE, None)
        if not options or len(options) > 2 * MAX_OPTIONS:
            return UNKNOWN
        distinct = tuple(options)
        return distinct[0] if len(distinct) == 1 else self.operation(operations.UNION, distinct)

    # Sites. `at` is the position of a token, and `back` counts the parts of a dotted name from its end.

    def call(self, callee: int, arguments: tuple[Expr, ...], at: int) -> int:
        return self.sites.call(self.source, self.cursor.lines[at], column(at, 0), self.result(callee, arguments))

    def refer(self, value: int, at: int, back: int = 0) -> None:
        """Ask for an edge that exists only if the value turns out to be, or to run, something of the project."""
        self.sites.reference(self.source, self.cursor.lines[at], column(at, back), value)

    def read(self, value: int, at: int, back: int = 0) -> None:
        self.sites.read(self.source, self.cursor.lines[at], column(at, back), value)

    def write(self, value: int, at: int) -> None:
        self.sites.write(self.source, self.cursor.lines[at], column(at, 0), value)

    def import_name(self, value: int, at: int) -> None:
        self.sites.imported_name(self.source, self.cursor.lines[at], column(at, 0), value)

    def implicit(self, code: int, base: int, operands: tuple[Expr, ...], at: int) -> int:
        """An operation that runs a special method, if its first operand, the base, is of the project."""
        if base == UNKNOWN:
            return UNKNOWN
        value = self.operation(code, operands)
        if base > LAST_CONSTANT:
            self.refer(value, at)
        return value

    def mark_broken(self, first: int, last: int) -> None:
        lines = self.cursor.lines
        self.facts.unparsed.append((min(lines[first], lines[last]), lines[last]))


def column(at: int, back: int) -> int:
    """Columns only tell the names of a line apart, so they need not count from its start."""
    return (at * COLUMNS_PER_TOKEN - back) & kinds.MAX_COLUMN
