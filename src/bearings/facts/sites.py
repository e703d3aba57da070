"""A site asks for an edge from a symbol to whatever an expression turns out to mean. All are made here.

Each method takes the id of the enclosing symbol, then the line and column of the *name* that is used, and gives the
shared expression. A column counts from 0, in bytes for a reader of trees and in tokens for a reader of tokens: it
tells the names on one line apart, so two sites for one name have the same column.
"""

from __future__ import annotations

from typing import Final, NamedTuple

from bearings.facts import kinds
from bearings.facts.expressions import Expr
from bearings.facts.kinds import COLUMN_SHIFT, KIND_MASK, LINE_SHIFT, MAX_COLUMN
from bearings.facts.shared import Shared

WIDTH: Final = 3


class Site(NamedTuple):
    kind: int
    source: int
    line: int
    column: int
    expression: int


class Sites:
    def __init__(self, shared: Shared) -> None:
        self._shared = shared
        self.numbers: list[int] = []
        """Flat, in threes: source, the place with the kind, shared expression. Only packing reads this."""

    def call(self, source: int, line: int, column: int, call: Expr) -> int:
        return self.add(kinds.CALLS, source, line, column, call)

    def reference(self, source: int, line: int, column: int, named: Expr) -> int:
        """A function or class that may be used as a value, or an operation that may run a function unseen."""
        return self.add(kinds.REFERENCES, source, line, column, named)

    def instantiation(self, source: int, line: int, column: int, type_: Expr) -> int:
        """A literal of a type, which calls no constructor."""
        return self.add(kinds.INSTANTIATES, source, line, column, type_)

    def base(self, source: int, line: int, column: int, type_: Expr) -> int:
        return self.add(kinds.INHERITS, source, line, column, type_)

    def override(self, source: int, line: int, column: int, method: Expr) -> int:
        """The default rules take `Member(the class, the name)`."""
        return self.add(kinds.OVERRIDES, source, line, column, method)

    def imported_file(self, source: int, line: int, column: int, module: Expr) -> int:
        return self.add(kinds.IMPORTS, source, line, column, module)

    def definition(self, source: int, line: int, column: int, declaration: Expr) -> int:
        """Must come before its source's other sites."""
        return self.add(kinds.DEFINES, source, line, column, declaration)

    def read(self, source: int, line: int, column: int, named: Expr) -> int:
        return self.add(kinds.READS, source, line, column, named)

    def write(self, source: int, line: int, column: int, named: Expr) -> int:
        return self.add(kinds.WRITES, source, line, column, named)

    def type_use(self, source: int, line: int, column: int, named: Expr) -> int:
        return self.add(kinds.USES_TYPE, source, line, column, named)

    def imported_name(self, source: int, line: int, column: int, named: Expr) -> int:
        """A name in an import, a re-export or a using-declaration."""
        return self.add(kinds.IMPORTS_NAME, source, line, column, named)

    def add(self, kind: int, source: int, line: int, column: int, expression: Expr) -> int:
        index = expression if isinstance(expression, int) else self._shared.share(expression)
        if column > MAX_COLUMN:
            column &= MAX_COLUMN
        numbers = self.numbers
        numbers.append(source)
        numbers.append(line << LINE_SHIFT | column << COLUMN_SHIFT | kind)
        numbers.append(index)
        return index

    # Second thoughts.

    def mark(self) -> int:
        """What the methods below take to mean "the sites made from now on"."""
        return len(self.numbers)

    def drop(self, mark: int) -> None:
        del self.numbers[mark:]

    def take(self, mark: int) -> list[Site]:
        """Remove sites and give them, so that some can be put back."""
        numbers = self.numbers
        taken: list[Site] = []
        for at in range(mark, len(numbers), WIDTH):
            place = numbers[at + 1]
            column = place >> COLUMN_SHIFT & MAX_COLUMN
            taken.append(Site(place & KIND_MASK, numbers[at], place >> LINE_SHIFT, column, numbers[at + 2]))
        self.drop(mark)
        return taken

    def put_back(self, site: Site) -> None:
        self.add(site.kind, site.source, site.line, site.column, site.expression)

    def is_last(self, expression: int, kind: int) -> bool:
        numbers = self.numbers
        count = len(numbers)
        return count > 0 and numbers[count - 1] == expression and numbers[count - 2] & KIND_MASK == kind

    def expressions_since(self, mark: int, kind: int) -> list[int]:
        numbers = self.numbers
        return [numbers[at + 2] for at in range(mark, len(numbers), WIDTH) if numbers[at + 1] & KIND_MASK == kind]

    def adopt(self, mark: int, former: int, source: int, only_uses: bool = False) -> None:
        """Give one symbol's sites to another: those in a declaration are made before its symbol is."""
        numbers = self.numbers
        for at in range(mark, len(numbers), WIDTH):
            if numbers[at] == former and (not only_uses or numbers[at + 1] & KIND_MASK >= kinds.FIRST_USE):
                numbers[at] = source

    def put_first(self, mark: int) -> None:
        """Move the last site before the others, as a definition must be."""
        numbers = self.numbers
        if len(numbers) > mark + WIDTH:
            numbers[mark:] = numbers[-WIDTH:] + numbers[mark:-WIDTH]

    def change_last(self, mark: int, expression: int, old_kind: int, new_kind: int) -> bool:
        """Give the last site another kind, if it is since the mark and as described: a read proves to be a write."""
        numbers = self.numbers
        count = len(numbers)
        if count <= mark or numbers[count - 1] != expression or numbers[count - 2] & KIND_MASK != old_kind:
            return False
        numbers[count - 2] += new_kind - old_kind
        return True

    def redirect_last(self, expression: int, other: int) -> bool:
        """Give the last site another expression, if it has this one: an item that was read proves to be stored."""
        numbers = self.numbers
        if not numbers or numbers[-1] != expression:
            return False
        numbers[-1] = other
        return True

    def drop_last(self, expression: int, kind: int) -> bool:
        """Remove the last site, if it is as described: a name that was read proves to be called."""
        numbers = self.numbers
        count = len(numbers)
        if not count or numbers[count - 1] != expression or numbers[count - 2] & KIND_MASK != kind:
            return False
        self.drop(count - WIDTH)
        return True
