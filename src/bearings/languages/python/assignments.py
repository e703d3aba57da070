"""Reads whatever binds a variable: assignments, and the targets of loops, `with` and patterns."""

from __future__ import annotations

import re

from bearings.graph.facts import Entry
from bearings.languages.python import grammar, keys
from bearings.languages.python.expressions import HANDLERS, Expressions, is_dotted
from bearings.languages.python.grammar import ASSIGNMENT, ATTRIBUTE, IDENTIFIER, LEFT, MEMBER, OBJECT, RIGHT, TYPE
from bearings.languages.python.scopes import LAST_CONSTANT, UNBOUND, Held, Node

SEQUENCES = frozenset(
    map(grammar.kind, ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"))
)
STARRED = frozenset({grammar.kind("list_splat_pattern"), grammar.LIST_SPLAT})
WRAPPERS = frozenset({grammar.kind("as_pattern_target"), grammar.kind("parenthesized_expression")})
TYPE_VARIABLE = re.compile(rb"(?:\w+\.)?TypeVar\(").match
GENERIC_TYPE = re.compile(rb"(?:\w+\.)*(?:_?[A-Z]\w*[a-z]\w*|list|dict|set|frozenset|tuple|type)\[").match
QUOTED_NAME = re.compile(rb"""["'](\w+)["']""")
LITERAL_NAMES = re.compile(rb"""[\[(](?:\s|,|#[^\n]*\n|"\w+"|'\w+')*+[\])]""").fullmatch


class Assignments(Expressions):
    def assignment(self, node: Node) -> Held:
        left, right = node.child_by_field_id(LEFT), node.child_by_field_id(RIGHT)
        annotation = node.child_by_field_id(TYPE)
        targets = []
        while right is not None and right.kind_id == ASSIGNMENT:
            targets.append(right.child_by_field_id(LEFT))
            right = right.child_by_field_id(RIGHT)
        value = None if right is None else HANDLERS[right.kind_id](self, right)
        if right is not None and self.namespace.kind != "function" and left.kind_id == IDENTIFIER:
            value = self._type_definition(self.text_of(left), annotation, right, value)
        if annotation is not None and not self.text_of(annotation).endswith((b"TypeAlias", b"Final", b"ClassVar")):
            self._declare(left, self.annotation(annotation), node)
        self.assign(left, value, node)
        for target in targets:
            self.assign(target, value, node)
        return value

    def augmented_assignment(self, node: Node) -> None:
        left = node.child_by_field_id(LEFT)
        value = self.operated(self.read(left), node)
        if left.kind_id == IDENTIFIER:
            self.bind(self.text_of(left), value)

    def named_expression(self, node: Node) -> Held:
        value = self.read(node.child_by_field_id(grammar.VALUE))
        self.assign(node.child_by_field_id(grammar.NAME), value, None)
        return value

    def assign(self, target: Node, value: Held, statement: Node | None) -> None:
        """Bind a target. Only a `statement` makes a symbol of it, which the variable of a loop does not deserve."""
        kind = target.kind_id
        if kind == IDENTIFIER:
            self.assign_name(self.text[target.start_byte : target.end_byte], value, statement)
        elif kind == ATTRIBUTE:
            self._assign_attribute(target, value, statement)
        elif kind in SEQUENCES:
            items = self.parts(target)
            after_star = 0
            for position, item in enumerate(items):
                if item.kind_id in STARRED:
                    after_star = len(items)
                    rest = None if value is None else self.op("of", "list", self.op("element", value))
                    self.assign(item.named_children[-1], rest, statement)
                else:
                    part = None if value is None else self.op("unpack", value, str(position - after_star))
                    self.assign(item, part, statement)
        elif kind in WRAPPERS:
            for item in self.parts(target):
                self.assign(item, value, statement)
        elif kind == grammar.SUBSCRIPT:
            base, *indexes = target.named_children
            self.implicit("operator", self.read(base), target, "__setitem__", None)
            for index in indexes:
                self.read(index)

    def assign_name(self, name: bytes, value: Held, statement: Node | None) -> None:
        frame, namespace = self.frame, self.namespace
        if namespace.kind == "function":
            if name in frame.declared:
                declared = frame.declared[name]
                value = declared if value is None else self.op("assigned", declared, value)
            elif name in frame.globals and statement is not None:
                self.variable(self.module, name, statement).values.append(value)
                value = self.op("assigned", self.global_name(name), value)
        elif statement is not None:
            variable = self.variable(namespace, name, statement)
            variable.values.append(value)
            variable.flags |= keys.CLASS_LEVEL
            if variable.declared != UNBOUND:
                value = self.op("assigned", variable.declared, value)
        self.journal.append((name, self.names.get(name, UNBOUND)))
        self.names[name] = value

    def _assign_attribute(self, target: Node, value: Held, statement: Node | None) -> None:
        text = self.text_of(target)
        head, _, name = text.rpartition(b".")
        frame = self.frame
        if head == frame.receiver and frame.owner is not None and is_dotted(name):
            base = self.names.get(head)
            self.variable(frame.owner, name, statement or target).values.append(value)
            member = self.member(base, name)
            if value is not None:
                self.bind(text, self.op("assigned", member, value))
            elif text in self.names:
                self.bind(text, member)
        else:
            base = self.read(target.child_by_field_id(OBJECT))
            name = self.text_of(target.child_by_field_id(MEMBER))
            if text in self.names:
                self.bind(text, value)
        if base is not None and base > LAST_CONSTANT:
            self.implicit("store", base, target, name.decode("utf-8", "replace"))

    def _declare(self, target: Node, declared: Held, statement: Node) -> None:
        text = self.text_of(target)
        head, _, name = text.rpartition(b".")
        if head:
            if head == self.frame.receiver and self.frame.owner is not None:
                self.variable(self.frame.owner, name, statement).declared = declared
        elif self.namespace.kind == "function":
            self.frame.declared[name] = declared
        else:
            self.variable(self.namespace, name, statement).declared = declared
            self.namespace.fields.append(name.decode("utf-8", "replace"))

    def _type_definition(self, name: bytes, annotation: Node | None, right: Node, value: Held) -> Held:
        """The value of a module's or class's variable, where its quoted parts are types or names."""
        text, start = self.text, right.start_byte
        if name == b"__all__":
            self._exports(self.text_of(right))
        elif right.kind_id == grammar.CALL and TYPE_VARIABLE(text, start):
            self.type_variables.add(name)
            return self.op("variable", name.decode("utf-8", "replace"), self._bound(right))
        elif annotation is not None and self.text_of(annotation).endswith(b"TypeAlias"):
            return self.type_expression(right)
        elif right.kind_id == grammar.SUBSCRIPT and GENERIC_TYPE(text, start):
            return self.op("generic", self.read_quietly(right.named_children[0]), self.type_expression(right), value)
        return value

    def read_quietly(self, node: Node) -> Held:
        """The value of a node whose sites are recorded already."""
        count = len(self.sites)
        value = self.read(node)
        del self.sites[count:]
        return value

    def _bound(self, type_variable: Node) -> Held:
        options = []
        for argument in self.parts(type_variable.child_by_field_id(grammar.ARGUMENTS))[1:]:
            if argument.kind_id != grammar.KEYWORD_ARGUMENT:
                options.append(self.type_expression(argument))
            elif self.text_of(argument.child_by_field_id(grammar.NAME)) == b"bound":
                options.append(self.type_expression(argument.child_by_field_id(grammar.VALUE)))
        return self.either(options)

    def _exports(self, text: bytes) -> None:
        """Publish `__all__`, unless it is computed or added to."""
        if LITERAL_NAMES(text) and self.text.count(b"__all__") == 1:
            names = [name.decode() for name in QUOTED_NAME.findall(text)]
            self.facts.publish(self.namespace.members + keys.EXPORTS, Entry("exports", data=names))

    def type_alias(self, node: Node) -> None:
        left, right = node.child_by_field_id(LEFT), node.child_by_field_id(RIGHT)
        name = self.text_of(left).partition(b"[")[0].strip()
        if name.decode("utf-8", "replace").isidentifier():
            self.annotation(right)
            self.assign_name(name, self.type_expression(right), node)
        else:  # The grammar takes `type(x).y = z` for an alias.
            self.children(node)


HANDLERS.add(Assignments.assignment, "assignment")
HANDLERS.add(Assignments.augmented_assignment, "augmented_assignment")
HANDLERS.add(Assignments.named_expression, "named_expression")
HANDLERS.add(Assignments.type_alias, "type_alias_statement")
