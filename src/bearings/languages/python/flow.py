"""Reads whatever branches, so that a name holds the right type on each path.

A statement's handler gives True if control never passes it.
"""

from __future__ import annotations

import re

from bearings.graph.expressions import Op
from bearings.languages.python import grammar
from bearings.languages.python.assignments import Assignments
from bearings.languages.python.expressions import HANDLERS, is_dotted
from bearings.languages.python.grammar import BLOCK, BODY, EXPRESSION_STATEMENT, EXTRAS, LEFT, RIGHT
from bearings.languages.python.scopes import BOOL, UNBOUND, Bindings, Held, Node

has_type_test = re.compile(rb"is(?:instance|subclass)\(").search
NOTHING: Bindings = {}
COMPREHENSIONS = {"list_comprehension": "list", "set_comprehension": "set", "generator_expression": "Iterator"}
ELSE_CLAUSE = grammar.kind("else_clause")
ELIF_CLAUSE = grammar.kind("elif_clause")


class Flow(Assignments):
    def block(self, node: Node) -> bool:
        ends = False
        for child in node.named_children:
            kind = child.kind_id
            if kind == EXPRESSION_STATEMENT:
                for part in child.named_children:
                    HANDLERS[part.kind_id](self, part)
            elif HANDLERS[kind](self, child) is True:
                ends = True
        return ends

    def _branch(self, block: Node, mark: int, branches: list[Bindings]) -> None:
        """Read one of several paths, and keep what it bound since the mark if control comes out of it."""
        ends = self.block(block)
        changes = self.undo(mark) if len(self.journal) > mark else NOTHING
        if not ends:
            branches.append(changes)

    # Conditions.

    def test(self, node: Node) -> tuple[Bindings, Bindings]:
        """Read a condition, and give what it says about types when it holds and when it does not."""
        if has_type_test(self.text, node.start_byte, node.end_byte):
            return self._test(node)[1:]
        HANDLERS[node.kind_id](self, node)
        return NOTHING, NOTHING

    def _test(self, node: Node) -> tuple[Held, Bindings, Bindings]:
        kind = node.type
        if kind == "boolean_operator":
            return self._test_operands(node)
        if kind == "parenthesized_expression" and (parts := self.parts(node)):
            return self._test(parts[-1])
        if kind == "not_operator":
            _, holds, fails = self._test(node.named_children[-1])
            return BOOL, fails, holds
        if kind == "call" and has_type_test(self.text, node.start_byte, node.start_byte + len(b"isinstance(")):
            arguments = self.parts(node.child_by_field_id(grammar.ARGUMENTS))
            if len(arguments) == 2 and self.text_of(node.child_by_field_id(grammar.FUNCTION)).startswith(b"is"):
                value, classes = self.read(arguments[0]), self.read(arguments[1])
                name = self.text_of(arguments[0]).lstrip(b"(").partition(b":=")[0].strip()
                if not is_dotted(name):
                    return BOOL, NOTHING, NOTHING
                if self.text.startswith(b"issubclass", node.start_byte):
                    return BOOL, {name: self._narrowed("subclass", name, value, classes)}, NOTHING
                fails = NOTHING if value is None else {name: self._narrowed("except", name, value, classes)}
                return BOOL, {name: self._narrowed("only", name, value, classes)}, fails
        return self.read(node), NOTHING, NOTHING

    def _narrowed(self, operation: str, name: bytes, value: Held, classes: Held) -> int:
        narrowed = self.add(Op(operation, (value, classes)))
        self.unnarrowed[narrowed] = self.names.get(name, UNBOUND)
        return narrowed

    def _test_operands(self, node: Node) -> tuple[Held, Bindings, Bindings]:
        operator = node.child_by_field_id(grammar.OPERATOR).type
        operands = []
        while node.kind_id == grammar.BOOLEAN_OPERATOR and node.child_by_field_id(grammar.OPERATOR).type == operator:
            operands.append(node.child_by_field_id(RIGHT))
            node = node.child_by_field_id(LEFT)
        mark = len(self.journal)
        values, exits = [], []
        for operand in (node, *reversed(operands)):
            value, holds, fails = self._test(operand)
            values.append(value)
            exits.append(fails if operator == "and" else holds)
            self.bind_all(holds if operator == "and" else fails)
        passed = self.undo(mark)
        self.bind_all({name: value for name, value in passed.items() if value not in self.unnarrowed})
        left_early = {
            name: self.either([early[name] for early in exits])
            for name in exits[0]
            if all(name in early for early in exits)
        }
        if operator == "and":
            return values[-1], passed, left_early
        return self.either(values), left_early, passed

    def boolean_operator(self, node: Node) -> Held:
        if has_type_test(self.text, node.start_byte, node.end_byte):
            return self._test_operands(node)[0]
        spine = []
        while node.kind_id == grammar.BOOLEAN_OPERATOR:
            spine.append(node)
            node = node.child_by_field_id(LEFT)
        values = [HANDLERS[node.kind_id](self, node)]
        for link in reversed(spine):
            if link.child_by_field_id(grammar.OPERATOR).type == "and":
                values.clear()
            right = link.child_by_field_id(RIGHT)
            values.append(HANDLERS[right.kind_id](self, right))
        return values[0] if len(values) == 1 else self.either(values)  # type: ignore[no-any-return]

    def conditional(self, node: Node) -> Held:
        start = len(self.journal)
        values = []
        while node.kind_id == grammar.CONDITIONAL and len(parts := self.parts(node)) == 3:
            chosen, condition, node = parts
            holds, fails = self.test(condition)
            mark = len(self.journal)
            self.bind_all(holds)
            values.append(self.read(chosen))
            self.undo(mark)
            self.bind_all(fails)
        values.append(self.children(node) if node.kind_id == grammar.CONDITIONAL else self.read(node))  # type: ignore[func-returns-value]
        if len(self.journal) > start:
            self.bind_all({name: value for name, value in self.undo(start).items() if value not in self.unnarrowed})
        return self.either(values)

    def assert_statement(self, node: Node) -> None:
        condition, *rest = self.parts(node)
        holds, _ = self.test(condition)
        for message in rest:
            self.read(message)
        self.bind_all(holds)

    # Statements.

    def if_statement(self, node: Node) -> bool:
        parts = node.named_children
        holds, fails = self.test(parts[0])
        start = len(self.journal)
        if holds:
            self.bind_all(holds)
        branches: list[Bindings] = []
        passed = fails
        for part in parts[1:]:
            kind = part.kind_id
            if kind == BLOCK:
                self._branch(part, start, branches)
            elif kind == ELIF_CLAUSE:
                self.bind_all(passed)
                clause = self.parts(part)
                holds, fails = self.test(clause[0])
                before = self.undo(start)
                passed = before | fails
                self.bind_all(before | holds)
                self._branch(clause[-1], start, branches)
            elif kind == ELSE_CLAUSE:
                self.bind_all(passed)
                self._branch(part.child_by_field_id(BODY), start, branches)
                break
            elif kind not in EXTRAS:
                self.read(part)
        else:
            branches.append(passed)
        if any(branches):
            self.merge(branches)
        return not branches

    def for_statement(self, node: Node) -> None:
        mark = len(self.journal)
        self._iterate(node)
        self._loop(node, mark)

    def _iterate(self, node: Node) -> None:
        right = node.child_by_field_id(RIGHT)
        self.assign(node.child_by_field_id(LEFT), self.implicit("element", self.read(right), right), None)

    def while_statement(self, node: Node) -> None:
        holds, _ = self.test(node.named_children[0])
        mark = len(self.journal)
        self.bind_all(holds)
        self._loop(node, mark)

    def _loop(self, node: Node, mark: int) -> None:
        body = node.child_by_field_id(BODY)
        self.block(body)
        self.merge([self.undo(mark), NOTHING])
        if body.end_byte < node.end_byte and (otherwise := node.child_by_field_name("alternative")):
            branches = [NOTHING]
            self._branch(otherwise.child_by_field_id(BODY), len(self.journal), branches)
            self.merge(branches)

    def try_statement(self, node: Node) -> bool:
        start = len(self.journal)
        branches: list[Bindings] = []
        tried, ends = NOTHING, False
        finally_clause = None
        for part in node.named_children:
            kind = part.type
            if kind == "block":
                ends = self.block(part)
                tried = self.undo(start)
            elif kind == "except_clause":
                self.merge([tried, NOTHING])
                self._except_clause(part, start, branches)
            elif kind == "else_clause":
                self.bind_all(tried)
                ends = self.block(part.child_by_field_id(BODY)) or ends
                tried = self.undo(start)
            elif kind == "finally_clause":
                finally_clause = part
            else:
                self.read(part)
        if not ends:
            branches.insert(0, tried)
        self.merge(branches or [tried])
        if finally_clause is not None:
            self.children(finally_clause)
        return not branches

    def _except_clause(self, node: Node, start: int, branches: list[Bindings]) -> None:
        for part in node.named_children:
            if part.kind_id == BLOCK:
                self._branch(part, start, branches)
            elif part.kind_id == grammar.AS_PATTERN:
                caught = self.op("only", None, self.read(part.named_children[0]))
                self.assign(part.child_by_field_id(grammar.ALIAS), caught, None)
            else:
                self.read(part)

    def with_statement(self, node: Node) -> bool:
        self.children(node.named_children[0])
        self.block(node.child_by_field_id(BODY))
        return False  # The manager may swallow an exception.

    def with_item(self, node: Node) -> None:
        item = node.child_by_field_id(grammar.VALUE)
        while item.type == "parenthesized_expression" and (parts := self.parts(item)):
            item = parts[0]
        is_named = item.kind_id == grammar.AS_PATTERN
        value = self.implicit("enter", self.read(item.named_children[0] if is_named else item), item)
        if is_named:
            self.assign(item.child_by_field_id(grammar.ALIAS), value, None)

    def return_statement(self, node: Node) -> bool:
        for child in node.named_children:
            if child.kind_id not in EXTRAS:
                self.frame.returns.append(HANDLERS[child.kind_id](self, child))
        return True

    def raise_statement(self, node: Node) -> bool:
        self.children(node)
        return True

    def global_statement(self, node: Node) -> None:
        self.frame.globals = [*self.frame.globals, *map(self.text_of, node.named_children)]

    def comprehension(self, node: Node) -> Held:
        mark = len(self.journal)
        declared, self.frame.declared = self.frame.declared, {}
        body, *clauses = self.parts(node)
        for clause in clauses:
            if clause.type == "for_in_clause":
                self._iterate(clause)
            elif clause.type == "if_clause":
                self.bind_all(self.test(clause.named_children[-1])[0])
        if body.kind_id == grammar.PAIR:
            pair = body.named_children
            value = self.op("of", "dict", self.read(pair[0]), self.read(pair[-1]))
        else:
            value = self.op("of", COMPREHENSIONS.get(node.type, "list"), self.read(body))
        self.frame.declared = declared
        self.undo(mark)
        return value

    # Pattern matching.

    def match_statement(self, node: Node) -> None:
        subjects = node.children_by_field_name("subject")
        values = [self.read(subject) for subject in subjects]
        value = values[0] if len(values) == 1 else self.op("of", "tuple", *values)
        name = self.text_of(subjects[0]) if len(values) == 1 else b""
        start = len(self.journal)
        branches = [NOTHING]
        for case in node.child_by_field_id(BODY).named_children:
            for part in self.parts(case):
                if part.kind_id == BLOCK:
                    self._branch(part, start, branches)
                elif part.type == "if_clause":
                    self.bind_all(self.test(part.named_children[-1])[0])
                elif (matched := self._pattern(part, value)) != value and is_dotted(name):
                    self.bind(name, self._narrowed("either", name, matched, matched))
        self.merge(branches)

    def _pattern(self, node: Node, value: Held) -> Held:
        """Bind a pattern's captures, and give what the value is if it matches."""
        kind, parts = node.type, self.parts(node)
        if kind == "case_pattern" and parts:
            return self._pattern(parts[0], value)
        if kind == "union_pattern":
            return self.either([self._pattern(part, value) for part in parts])
        if kind == "as_pattern":
            value = self._pattern(parts[0], value)
            self.bind(self.text_of(parts[-1]), value)
        elif kind == "class_pattern":
            self.refer(class_ := self.dotted(self.text_of(parts[0]), node) or 0, node.start_point[0] + 1)
            value = self.op("only", value, class_)
            for position, part in enumerate(parts[1:]):
                self._class_argument(part, value, position)
        elif kind == "dotted_name" and len(parts) > 1:
            self.dotted(self.text_of(node), node)
        elif kind in ("dotted_name", "splat_pattern"):
            self.bind(self.text_of(node).lstrip(b"*"), value if kind == "dotted_name" else None)
        elif kind in ("list_pattern", "tuple_pattern", "dict_pattern"):
            is_plain = kind != "dict_pattern" and b"*" not in self.text_of(node)
            for position, part in enumerate(parts):
                self._pattern(part, self.op("unpack", value, str(position)) if is_plain else None)
        return value

    def _class_argument(self, node: Node, value: Held, position: int) -> None:
        inner = self.parts(node)
        if inner and inner[0].type == "keyword_pattern":
            name, *patterns = self.parts(inner[0])
            for pattern in patterns:
                self._pattern(pattern, self.member(value, self.text_of(name)))
        else:
            self._pattern(node, self.op("field", value, str(position)))


HANDLERS.add(Flow.block, "block", "module")
HANDLERS.add(Flow.boolean_operator, "boolean_operator")
HANDLERS.add(Flow.conditional, "conditional_expression")
HANDLERS.add(Flow.comprehension, "dictionary_comprehension", *COMPREHENSIONS)
HANDLERS.add(Flow.assert_statement, "assert_statement")
HANDLERS.add(Flow.if_statement, "if_statement")
HANDLERS.add(Flow.for_statement, "for_statement")
HANDLERS.add(Flow.while_statement, "while_statement")
HANDLERS.add(Flow.try_statement, "try_statement")
HANDLERS.add(Flow.with_statement, "with_statement")
HANDLERS.add(Flow.with_item, "with_item")
HANDLERS.add(Flow.return_statement, "return_statement")
# What was bound before a `break` is wanted after the loop, so unlike `continue` its path counts as going on.
HANDLERS.add(Flow.raise_statement, "raise_statement", "continue_statement")
HANDLERS.add(Flow.global_statement, "global_statement")
HANDLERS.add(Flow.match_statement, "match_statement")
