"""Reads conditions, and narrows the types of names by what `isinstance` says of them."""

from __future__ import annotations

from bearings.languages.old.expressions import Op
from bearings.languages.python.expressions import (
    AND,
    CONDITIONAL,
    NAMED_CALLS,
    NOT,
    OPENINGS,
    OPERATORS,
    OR,
    Expressions,
)
from bearings.languages.python.scopes import BOOL, UNBOUND, Bindings, Held

NOTHING: Bindings = {}
SAYS_NOTHING = (NOTHING, NOTHING)


class Conditions(Expressions):
    def test(self, binding: int = 0) -> tuple[Bindings, Bindings]:
        """Read a condition, and give what it says about types when it holds and when it does not."""
        return self.tests.get(self.expression(binding), SAYS_NOTHING)

    def narrowed(self, operation: str, name: str, value: Held, classes: Held) -> int:
        narrowed = self.add(Op(operation, (value, classes)))
        self.unnarrowed[narrowed] = self.names.get(name, UNBOUND)
        return narrowed

    def _saying(self, value: Held, holds: Bindings, fails: Bindings) -> Held:
        if not holds and not fails:
            return value
        index = self.add(Op("either", (value,)))
        self.tests[index] = holds, fails
        return index

    def _type_test(self, callee: Held, line: int) -> Held:
        tokens, start = self.tokens, self.at
        function = tokens[start - 1]
        if "." in function:
            return self.call(callee, line)
        arguments = self.arguments()
        if callee not in self.builtins:
            self.called(callee, arguments, line)
        subject = start + 2 if tokens[start + 1] == "(" and tokens[start + 3] == ":=" else start + 1
        if len(arguments) != 2 or tokens[subject + 1] not in {",", ":="}:
            return BOOL
        name, (value, classes) = tokens[subject], arguments
        if function == "issubclass":
            return self._saying(BOOL, {name: self.narrowed("subclass", name, value, classes)}, NOTHING)
        fails: Bindings = NOTHING if value is None else {name: self.narrowed("except", name, value, classes)}
        return self._saying(BOOL, {name: self.narrowed("only", name, value, classes)}, fails)

    def _not(self) -> Held:
        holds, fails = self.test(NOT)
        return self._saying(BOOL, fails, holds)

    def _operands(self, value: Held) -> Held:
        """`a and b and c`, or the same with `or`: each operand is only reached one way."""
        operator = self.tokens[self.at]
        is_and = operator == "and"
        mark = len(self.journal)
        values = [value]
        while self.take(operator):
            if value in self.tests:
                self.bind_all(self.tests[value][not is_and])
            values.append(value := self.expression(AND if is_and else OR))
        result = value if is_and else self.either(values)
        if self.tests.keys().isdisjoint(values):
            return result
        said = [self.tests.get(value, SAYS_NOTHING) for value in values]
        passed = self._leave_narrowed(mark) | said[-1][not is_and]
        exits = [outcomes[is_and] for outcomes in said]
        common = [name for name in exits[0] if all(name in early for early in exits)]
        left_early = {name: self.either([early[name] for early in exits]) for name in common}
        for name, narrowed in left_early.items():
            if narrowed is not None and narrowed != self.names.get(name):
                self.unnarrowed.setdefault(narrowed, self.names.get(name, UNBOUND))
        result = self.add(Op("either", (result,)))
        self.tests[result] = (passed, left_early) if is_and else (left_early, passed)
        return result

    def _leave_narrowed(self, mark: int) -> Bindings:
        """Take back the narrowing since a mark, but not what `:=` bound. Gives both."""
        changes = self.undo(mark)
        self.bind_all({name: value for name, value in changes.items() if value not in self.unnarrowed})
        return changes

    def conditional(self, chosen: Held, start: int, site_count: int) -> Held:
        outer_mark = len(self.journal)
        values = []
        while self.take("if"):
            chosen_count = len(self.sites)
            holds, fails = self.test(CONDITIONAL)
            if holds and not self.is_rereading:  # Once is enough, or nested conditionals would take exponential time.
                del self.sites[site_count:chosen_count]
                mark, self.is_rereading = len(self.journal), True
                self.bind_all(holds)
                try:
                    chosen = self.read_at(start, lambda: self.expression(CONDITIONAL))
                finally:
                    self.is_rereading = False
                self.undo(mark)
            values.append(chosen)
            self.expect("else")
            self.bind_all(fails)
            start, site_count = self.at, len(self.sites)
            chosen = self.expression(CONDITIONAL)
        if len(self.journal) > outer_mark:
            self._leave_narrowed(outer_mark)
        return self.either([*values, chosen])


OPENINGS["not"] = Conditions._not
OPERATORS |= {"and": (AND, Conditions._operands), "or": (OR, Conditions._operands)}
NAMED_CALLS |= dict.fromkeys(("isinstance", "issubclass"), Conditions._type_test)
