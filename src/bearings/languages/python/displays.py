"""Reads what stands in brackets: tuples, lists, sets, dictionaries and comprehensions."""

from __future__ import annotations

from bearings.languages.python.assignments import Assignments
from bearings.languages.python.cursor import BrokenError
from bearings.languages.python.expressions import CONDITIONAL, ENDINGS, OPENINGS
from bearings.languages.python.scopes import DICT, LIST, NONE, Held
from bearings.languages.python.tokens import CLOSERS

COMPREHENSIONS = {"(": "Iterator", "[": "list", "{": "set"}


class Displays(Assignments):
    def _parentheses(self) -> Held:
        if self.at - 1 in self.layout.loops:
            return self._comprehension()
        value = self.op("of", "tuple") if self.tokens[self.at] == ")" else self.values()
        self.expect(")")
        return value

    def _list(self) -> Held:
        if self.take("]"):
            return LIST
        if self.at - 1 in self.layout.loops:
            return self._comprehension()
        items = [self.expression()]
        while self.more("]"):
            items.append(self.expression())
        return self.op("of", "list", self.either(items))

    def _braces(self) -> Held:
        if self.take("}"):
            return DICT
        if self.at - 1 in self.layout.loops:
            return self._comprehension()
        keys: list[Held] = []
        values: list[Held] = []
        more = True
        while more:
            if self.take("**"):
                self.expression()
                values.append(None)
            else:
                keys.append(self.expression())
                if self.tokens[self.at] == ":":
                    self.at += 1
                    values.append(self.expression())
            more = self.more("}")
        if not values:
            return self.op("of", "set", self.either(keys))
        return self.op("of", "dict", self.either(keys), self.either(values))

    def _comprehension(self) -> Held:
        """Its clauses are read first, since they bind the names of what stands before them."""
        start, mark = self.at, len(self.journal)
        opener = self.tokens[start - 1]
        self.at = self.layout.loops[start - 1]
        while not self.take(CLOSERS[opener]):
            if self.take("if"):
                self.bind_all(self.test(CONDITIONAL)[0])
            else:
                self.take("async")
                self.expect("for")
                self.loop_header(in_brackets=True)
        end, self.at = self.at, start
        value = self.expression()
        if self.take(":"):
            value = self.op("of", "dict", value, self.expression())
        else:
            value = self.op("of", COMPREHENSIONS[opener], value)
        if self.tokens[self.at] not in {"for", "async"}:
            raise BrokenError
        self.at = end
        self.undo(mark)
        return value

    def loop_header(self, *, in_brackets: bool) -> None:
        """`targets in values`, after a `for`."""
        targets = self.at
        self.at = self.find(targets, ("in",))
        self.expect("in")
        line = self.lines[self.at]
        element = self.implicit("element", self.expression(CONDITIONAL) if in_brackets else self.values(), line)
        end, self.at = self.at, targets
        self.assign_targets(element, None)
        self.at = end

    def _yield(self) -> None:
        line = self.lines[self.at]
        if self.take("from"):
            self.frame.yields.append(self.implicit("element", self.expression(), line))
        else:
            self.frame.yields.append(NONE if self.tokens[self.at] in ENDINGS else self.values())


OPENINGS |= {"(": Displays._parentheses, "[": Displays._list, "{": Displays._braces, "yield": Displays._yield}
