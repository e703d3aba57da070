"""What an extractor says about one file: its symbols, the entries that others may look up, and its sites."""

from __future__ import annotations

from bearings.facts import file_facts
from bearings.facts.entries import MAX_DOC, MAX_NAME, MAX_SIGNATURE, Body, Definition, Entry, Parameter
from bearings.languages.old.expressions import Call, Expr, Member, Op

__all__ = ["MAX_DOC", "MAX_NAME", "MAX_SIGNATURE", "Body", "Definition", "Entry", "Facts", "Parameter"]
INLINE_DEPTH = 8  # Deeper than the types that people write; it keeps a chain of locals from growing exponentially.
INLINE_NODES = 200


class Facts:
    """Collects a file's facts. The file itself is a symbol, `file_id`, and the source of its top-level sites."""

    def __init__(self, facts: file_facts.Facts) -> None:
        self.path, self.file_id, self.definitions = facts.path, facts.file_id, facts.definitions
        self.entries, self.unparsed = facts.entries, facts.unparsed
        self.shared, self.sites = facts.shared.items, facts.sites.numbers
        self.define, self.publish = facts.define, facts.publish
        self._inline_budget = 0
        self._shared_index: dict[Expr, int] = {}

    def share(self, expression: Expr) -> int:
        """Store an expression once, so that it is evaluated once however many sites and locals use it."""
        if type(expression) is int:
            return expression
        count = len(self.shared)
        index = self._shared_index.setdefault(expression, count)
        if index == count:
            self.shared.append(expression)
        return index

    def site(self, kind: int, source: int, line: int, expression: Expr) -> int:
        """Ask for an edge from `source` to whatever `expression` turns out to mean. Gives the shared expression.

        CALLS takes a `Call`, and the line of the callee's name. OVERRIDES takes `Member(the class, the name)`.
        REFERENCES, INHERITS, IMPORTS and DEFINES take what is named. DEFINES must precede its source's other sites.
        """
        index = self.share(expression)
        self.sites += (kind, source, line, index)
        return index

    def inline(self, expression: Expr) -> Expr:
        """Copy an expression so that it refers to no shared one, for an `Entry`. What is too deep becomes unknown."""
        self._inline_budget = INLINE_NODES
        return self._copy(expression, 0)

    def _copy(self, part: Expr, depth: int) -> Expr:
        if type(part) is int:
            part = self.shared[part]
        if not isinstance(part, (Member, Call, Op)):
            return part
        self._inline_budget -= 1
        if depth > INLINE_DEPTH or self._inline_budget < 0:
            return None
        depth += 1
        if isinstance(part, Member):
            return Member(self._copy(part.base, depth), part.name)
        if isinstance(part, Call):
            return Call(self._copy(part.callee, depth), tuple([self._copy(item, depth) for item in part.arguments]))
        return Op(part.name, tuple([self._copy(item, depth) for item in part.operands]))
