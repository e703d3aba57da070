"""Reads blocks and the statements that branch, so that a name holds the right type on each path."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from bearings.facts.kinds import REFERENCES
from bearings.languages.python.conditions import NOTHING
from bearings.languages.python.cursor import KEYWORDS, QUOTES, BrokenError
from bearings.languages.python.displays import Displays
from bearings.languages.python.expressions import ENDINGS
from bearings.languages.python.scopes import NONE, Bindings
from bearings.languages.python.tokens import END

SIMPLE: dict[str, Callable[[Any], bool | None]] = {}
"""By first token, which the cursor is past. A reader gives True if control never passes its statement."""
COMPOUND: dict[str, Callable[[Any, int], bool | None]] = {}
"""The same for statements with a body. A reader is given its line's indentation, and the cursor is at the token."""


class Statements(Displays):
    def block(self, outer_indent: int) -> bool:
        """Read the lines that are indented further. Says whether control never comes out of them."""
        tokens, indents = self.tokens, self.layout.indents
        ends = False
        expected = indents[self.at]
        while (indent := indents[start := self.at]) > outer_indent:
            if indent != expected and expected >= 0:
                self.mark_broken(start, start)
                expected = -1
            try:
                token = tokens[start]
                if token in COMPOUND:
                    ends = COMPOUND[token](self, indent) or ends
                elif token[0] in QUOTES and tokens[start + 1] == END and token[-1] in QUOTES:
                    self.at += 2  # A docstring.
                else:
                    ends = self.simple_line() or ends
            except (BrokenError, RecursionError):
                self.skip_broken_line(start)
                expected = -1
        return ends

    def simple_line(self) -> bool:
        tokens, ends = self.tokens, False
        while True:
            token = tokens[self.at]
            if token in SIMPLE:
                self.at += 1
                ends = SIMPLE[token](self) or ends
            else:
                self.simple_statement()
            if tokens[self.at] != END:
                self.expect(";")
            if tokens[self.at] == END:
                self.at += 1
                return ends

    def skip_broken_line(self, start: int) -> None:
        """Go on after the line that the cursor is in. The body of an `if` or the like is read as part of the block."""
        indents = self.layout.indents
        first = max(self.at, start)
        while first not in indents and first > start:
            first -= 1
        if indents.get(first) == -1:
            self.at = first
        elif self.tokens[first] in {"def", "class"}:
            self.at = self.layout.ends[first]
        else:
            self.at = self.tokens.index(END, first) + 1
        self.mark_broken(first, self.at - 1)

    def mark_broken(self, first: int, last: int) -> None:
        self.facts.unparsed.append((min(self.lines[first], self.lines[last]), self.lines[last]))

    def body(self, indent: int) -> bool:
        """A colon, and the statements that it opens."""
        at = self.at
        if self.tokens[at] != ":":
            raise BrokenError
        if self.tokens[at + 1] != END:
            self.at = at + 1
            return self.simple_line()
        self.at = at + 2
        if self.layout.indents[at + 2] <= indent:
            self.mark_broken(at, at)
        return self.block(indent)

    def clause(self, keyword: str, indent: int) -> bool:
        """Pass the keyword that continues a compound statement, if it follows."""
        if self.tokens[self.at] != keyword or self.layout.indents[self.at] != indent:
            return False
        self.at += 1
        return True

    def branch(self, indent: int, mark: int, branches: list[Bindings]) -> None:
        """Read one of several paths, and keep what it bound since the mark if control comes out of it."""
        ends = self.body(indent)
        changes = self.undo(mark) if len(self.journal) > mark else NOTHING
        if not ends:
            branches.append(changes)

    # Compound statements.

    def _if(self, indent: int) -> bool:
        self.at += 1
        holds, passed = self.test()
        mark = len(self.journal)
        if holds:
            self.bind_all(holds)
        branches: list[Bindings] = []
        self.branch(indent, mark, branches)
        while self.clause("elif", indent):
            self.bind_all(passed)
            holds, fails = self.test()
            before = self.undo(mark)
            passed = before | fails
            self.bind_all(before | holds)
            self.branch(indent, mark, branches)
        if self.clause("else", indent):
            self.bind_all(passed)
            self.branch(indent, mark, branches)
        else:
            branches.append(passed)
        if any(branches):
            self.merge(branches)
        return not branches

    def _for(self, indent: int) -> None:
        self.at += 1
        mark = len(self.journal)
        self.loop_header(in_brackets=False)
        self._loop(indent, mark)

    def _while(self, indent: int) -> None:
        self.at += 1
        holds, _ = self.test()
        mark = len(self.journal)
        self.bind_all(holds)
        self._loop(indent, mark)

    def _loop(self, indent: int, mark: int) -> None:
        self.body(indent)
        self.merge([self.undo(mark), NOTHING])
        if self.clause("else", indent):
            branches = [NOTHING]
            self.branch(indent, len(self.journal), branches)
            self.merge(branches)

    def _try(self, indent: int) -> bool:
        self.at += 1
        mark = len(self.journal)
        ends = self.body(indent)
        tried = self.undo(mark)
        branches: list[Bindings] = []
        while self.clause("except", indent):
            self.merge([tried, NOTHING])
            self.take("*")
            if self.tokens[self.at] != ":":
                caught = self.values()
                if self.take("as"):
                    self.assign_target(self.op("only", None, caught), None)
            self.branch(indent, mark, branches)
        if self.clause("else", indent):
            self.bind_all(tried)
            ends = self.body(indent) or ends
            tried = self.undo(mark)
        if not ends:
            branches.insert(0, tried)
        self.merge(branches or [tried])
        if self.clause("finally", indent):
            self.body(indent)
        return not branches

    def _with(self, indent: int) -> None:
        """Control counts as passing it, since a manager may swallow an exception."""
        self.at += 1
        tokens, start = self.tokens, self.at
        is_bracketed = tokens[start] == "(" and tokens[self.layout.ends[start] + 1] == ":"
        self.at += is_bracketed
        more = True
        while more:
            line = self.lines[self.at]
            value = self.implicit("enter", self.expression(), line)
            if self.take("as"):
                self.assign_target(value, None)
            more = self.more(")") if is_bracketed else self.take(",")
        self.body(indent)

    def _async(self, indent: int) -> bool | None:
        self.at += 1
        if self.tokens[self.at] not in {"def", "for", "with"}:
            raise BrokenError
        return COMPOUND[self.tokens[self.at]](self, indent)

    # Simple statements.

    def _return(self) -> bool:
        self.frame.returns.append(NONE if self.tokens[self.at] in ENDINGS else self.values())
        return True

    def _raise(self) -> bool:
        if self.tokens[self.at] not in ENDINGS:
            self.expression()
        if self.take("from"):
            self.expression()
        return True

    def _assert(self) -> None:
        holds, _ = self.test()
        if self.take(","):
            self.expression()
        self.bind_all(holds)

    def _delete(self) -> None:
        self.values()
        if self.sites[-4:-3] == [REFERENCES] and self.tokens[self.at - 1] == "]":
            self.store(self.sites[-1], "__delitem__")

    def _global(self) -> None:
        is_global = self.tokens[self.at - 1] == "global"
        names = [self.identifier()]
        while self.take(","):
            names.append(self.identifier())
        if is_global:
            self.frame.globals = [*self.frame.globals, *names]

    def _type_alias(self) -> None:
        """`type` is only a keyword before a name."""
        start = self.at = self.at - 1
        if (
            self.tokens[start + 2] not in {"=", "["}
            or not self.tokens[start + 1].isidentifier()
            or self.tokens[start + 1] in KEYWORDS
        ):
            self.simple_statement()
            return
        self.at = self.find(start, ("=",))
        self.expect("=")
        value = self.type_expression()
        self.assign_name(self.tokens[start + 1], value, (self.lines[start], self.lines[self.at]))


COMPOUND |= {"if": Statements._if, "for": Statements._for, "while": Statements._while, "try": Statements._try}
COMPOUND |= {"with": Statements._with, "async": Statements._async}
SIMPLE |= {"return": Statements._return, "raise": Statements._raise, "assert": Statements._assert}
SIMPLE |= {"del": Statements._delete, "global": Statements._global, "nonlocal": Statements._global}
SIMPLE |= {"type": Statements._type_alias, "continue": lambda reader: True}
# What was bound before a `break` is wanted after the loop, so its path counts as going on.
SIMPLE |= dict.fromkeys(("pass", "break"), lambda reader: False)
