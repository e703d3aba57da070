"""Reads assignments, and the targets of loops and `with`."""

from __future__ import annotations

import re

from bearings.languages.old.expressions import Member, Op
from bearings.languages.old.facts import Entry
from bearings.languages.python import keys
from bearings.languages.python.annotations import Annotations
from bearings.languages.python.cursor import BrokenError, is_string, unquoted
from bearings.languages.python.expressions import AUGMENTED, COMPARISON, ENDINGS, OPENINGS
from bearings.languages.python.scopes import LAST_CONSTANT, UNBOUND, Held, Span
from bearings.languages.python.tokens import CLOSERS

MAX_TUPLE = 12  # Longer tuples are tables, which nobody unpacks.
TARGET_ENDINGS = (",", "=", "in", ":", ";")
AFTER_TARGET = frozenset({*ENDINGS, "in"})
LIKE_GENERIC = re.compile(r"(?:\w+\.)*(?:_?[A-Z]\w*[a-z]\w*|list|dict|set|frozenset|tuple|type)").fullmatch
NO_TYPES = ("TypeAlias", "Final", "ClassVar")


class Assignments(Annotations):
    def values(self) -> Held:
        """An expression, or a tuple without brackets."""
        start = self.at
        value = self.expression()
        if self.tokens[self.at] != ",":
            return value
        items, is_starred = [value], self.tokens[start] == "*"
        while self.take(",") and self.tokens[self.at] not in ENDINGS:
            is_starred = is_starred or self.tokens[self.at] == "*"
            items.append(self.expression())
        if is_starred or len(items) > MAX_TUPLE:
            return self.op("of", "Sequence", self.either(items))
        return self.op("of", "tuple", *items)

    def simple_statement(self) -> None:
        """An expression, or an assignment of any kind."""
        tokens, start = self.tokens, self.at
        site_count = len(self.sites)
        if tokens[start + 1] == "=" and tokens[start] not in OPENINGS:
            self.at = start + 1
        else:
            value = self.values()
            token = tokens[self.at]
            if token in AUGMENTED:
                self._augmented(start, value)
            if token not in {"=", ":"}:
                return
            del self.sites[site_count:]
        is_alias = self._annotated(start) if tokens[self.at] == ":" else False
        targets = [start]
        value = None
        while tokens[self.at] == "=":
            right = self.at = self.at + 1
            site_count = len(self.sites)
            value = self.type_expression() if is_alias else self.values()
            if tokens[self.at] == "=":
                del self.sites[site_count:]
                targets.append(right)
            elif self.namespace.kind != "function" and not is_alias:
                value = self._type_definition(tokens[start], right, value)
        end = self.at
        span = self.lines[start], self.lines[end]
        if value in self.tests:
            value = self.op("either", value)  # What it says of types would outlive its names.
        for target in targets:
            if tokens[target + 1] == "=" and tokens[target].isidentifier() and tokens[target] not in OPENINGS:
                self.assign_name(tokens[target], value, span)
            else:
                self.at = target
                self.assign_targets(value, span)
        self.at = end

    def _augmented(self, start: int, left: Held) -> None:
        at = self.at
        self.at += 1
        value = self.operated(left, AUGMENTED[self.tokens[at]], self.values(), self.lines[at])
        name = self.tokens[start]
        if at == start + 1 and "." not in name:
            self.bind(name, value)

    def _annotated(self, start: int) -> bool:
        """Read a declaration's annotation, and say whether it makes an alias."""
        is_name = self.at == start + 1
        self.at += 1
        word = self.tokens[self.at].rpartition(".")[2]
        if word in NO_TYPES and self.tokens[self.at + 1] in ENDINGS:
            self.at += 1
            return word == "TypeAlias"
        declared = self.annotation()
        head, _, name = self.tokens[start].rpartition(".")
        if not is_name or not name.isidentifier():
            return False
        span = self.lines[start], self.lines[self.find(self.at, (";",))]
        if head:
            if head == self.frame.receiver and self.frame.owner is not None:
                self.variable(self.frame.owner, name, span).declared = declared
        elif self.namespace.kind == "function":
            self.frame.declared[name] = declared
        else:
            self.variable(self.namespace, name, span).declared = declared
        return False

    # Targets. Only those with a `span` become symbols, which the variable of a loop does not deserve.

    def assign_targets(self, value: Held, span: Span | None) -> None:
        """One target, or several that the value is unpacked into."""
        tokens = self.tokens
        if tokens[self.at + 1] == "=":
            self.assign_target(value, span)
            return
        starts = [self.at]
        while tokens[end := self.find(starts[-1], TARGET_ENDINGS)] == ",":
            starts.append(end + 1)
        if len(starts) == 1 and tokens[self.at] != "*":
            self.assign_target(value, span)
            return
        if starts[-1] == end:
            starts.pop()
        after_star = 0
        for position, start in enumerate(starts):
            self.at = start
            if self.take("*"):
                after_star = len(starts)
                self.assign_target(None if value is None else self.op("of", "list", self.op("element", value)), span)
            else:
                self.assign_target(
                    None if value is None else self.op("unpack", value, str(position - after_star)), span
                )
        self.at = end

    def assign_target(self, value: Held, span: Span | None) -> None:
        tokens, start = self.tokens, self.at
        token = tokens[start]
        if token not in OPENINGS and tokens[start + 1] in AFTER_TARGET:
            if token < "A" or is_string(token):
                raise BrokenError
            self.at += 1
            if "." in token:
                self._assign_attribute(token, value, span)
            else:
                self.assign_name(token, value, span)
        elif token in CLOSERS and tokens[(end := self.layout.ends[start]) + 1] in AFTER_TARGET:
            self.at += 1
            if self.at < end:
                self.assign_targets(value, span)
            self.at = end + 1
        else:
            self.store(self.expression(COMPARISON), "__setitem__")

    def store(self, target: Held, item_method: str) -> None:
        """Turn what was just read as an item or attribute into a store."""
        if target is None or self.sites[-1:] != [target]:
            return
        read = self.shared[target]
        if isinstance(read, Member):
            self.sites[-1] = self.op("store", read.base, read.name)
        elif isinstance(read, Op) and read.name == "item":
            self.sites[-1] = self.op("operator", read.operands[0], item_method, None)

    def assign_name(self, name: str, value: Held, span: Span | None) -> None:
        frame, namespace = self.frame, self.namespace
        if namespace.kind == "function":
            if name in frame.declared:
                declared = frame.declared[name]
                value = declared if value is None else self.op("assigned", declared, value)
            elif name in frame.globals and span is not None:
                self.variable(self.module, name, span).values.append(value)
                value = self.op("assigned", self.global_name(name), value)
        elif span is not None:
            variable = self.variable(namespace, name, span)
            variable.values.append(value)
            variable.flags |= keys.CLASS_LEVEL
            if variable.declared != UNBOUND:
                value = self.op("assigned", variable.declared, value)
        self.journal.append((name, self.names.get(name, UNBOUND)))
        self.names[name] = value

    def _assign_attribute(self, text: str, value: Held, span: Span | None) -> None:
        head, _, name = text.rpartition(".")
        line, owner = self.lines[self.at - 1], self.frame.owner
        base = self.names[head] if head in self.names else self.dotted(head, line)
        if head == self.frame.receiver and owner is not None:
            self.variable(owner, name, span or (line, line)).values.append(value)
            if value is not None:
                self.bind(text, self.op("assigned", self.member(base, name), value))
            elif text in self.names:
                self.bind(text, self.member(base, name))
            if not owner.has_bases and name not in owner.entries:
                return
        elif text in self.names:
            self.bind(text, value)
        if base is not None and base > LAST_CONSTANT:
            self.refer(self.op("store", base, name), line)

    # Variables that stand for types.

    def _type_definition(self, name: str, right: int, value: Held) -> Held:
        """The value of a module's or class's variable, where its quoted parts are types or names."""
        first, second = self.tokens[right : right + 2]
        if name == "__all__" and self.namespace is self.module:
            self._exports(self.tokens[right : self.at])
        elif second == "(" and first.rpartition(".")[2] == "TypeVar":
            return self.op("variable", name, self.quietly(right + 2, self._bound))
        elif second == "[" and LIKE_GENERIC(first):
            generic = self.quietly(right, lambda: self.dotted(first, 0) if "." in first else self.name(first))
            return self.op("generic", generic, self.quietly(right, self.type_expression), value)
        return value

    def _bound(self) -> Held:
        """Of a `TypeVar`, from its arguments."""
        options = []
        while self.tokens[comma := self.find(self.at, (",",))] == ",":
            self.at = comma + 1
            if self.take("bound"):
                self.expect("=")
            if self.tokens[self.at] != ")" and self.tokens[self.at + 1] != "=":
                options.append(self.type_expression())
        return self.either(options)

    def _exports(self, tokens: list[str]) -> None:
        """Publish `__all__`, unless it is computed or added to."""
        names = [unquoted(token) for token in tokens if token not in "[](),"]
        is_literal = all(is_string(token) or token in "[]()," for token in tokens)
        is_first = "__all__" not in self.module.variables or not self.module.variables["__all__"].values
        if is_literal and is_first and sum("__all__" in line for line in self.text_lines) == 1:
            self.namespace.entries[keys.EXPORTS] = [Entry("exports", data=names)]
