"""The state of a walk over one file: the names in scope, the enclosing function, and what has been declared."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Final, TypeAlias

from tree_sitter import Node

from bearings.facts import kinds
from bearings.facts.depth import Depth
from bearings.facts.entries import Entry, Parameter
from bearings.facts.expressions import Expr, Member, Name, Op
from bearings.facts.file_facts import Facts
from bearings.facts.operations import outside
from bearings.languages.kit.inlining import Inliner
from bearings.languages.kit.scopes import ScopeStack
from bearings.languages.kit.trees import MAX_UNPARSED_RANGES, end_line_of, line_of, text_of
from bearings.languages.typescript import operations
from bearings.languages.typescript.keys import EXPORTED, GLOBAL, OWN, STANDARD_NAMES
from bearings.languages.typescript.syntax.nodes import last_name_of, start_of
from bearings.semantics.values import MAX_OPTIONS

MAX_SIGNATURE_BYTES: Final = 600  # The engine keeps 300 characters, after folding white space.
MAX_DOC_BYTES: Final = 1500  # It keeps 1000 of these.
MAX_DEPTH: Final = 140  # Of nodes inside each other, each of which takes up to five frames. Real code stays below 80.
MAX_INLINED_DEPTH: Final = (
    48  # Room for a builder chain of twenty calls. It also ends a variable that is defined by itself.
)
MAX_INLINED_SIZE: Final = 240
COMMENT_MARKS: Final = re.compile(rb"\n[ \t]*+(?://++|\*++) ?")

STRING: Final = outside("string")
NUMBER: Final = outside("number")
BOOLEAN: Final = outside("boolean")
NOTHING: Final = outside("undefined")

Handler: TypeAlias = Callable[["Walker", Node, Expr], Expr]
"""Gets a node and the type that its context expects of it, and gives its value."""
Narrowed: TypeAlias = dict[str, Expr]
"""What conditions have shown about variables and paths such as `this.node`. Copied, never changed."""


class Slot:
    """A variable whose value is not known yet: it is declared further down, or gets its type from assignments."""

    def __init__(self) -> None:
        self.index = -1
        self.values: list[Expr] = []


Bound: TypeAlias = Name | int | Slot | None
"""What a name in scope stands for: a declaration's place, a local's shared value, or a value yet to come."""


class Frame:
    """What holds within one function, class, namespace or file."""

    def __init__(self, owner: int, scope: str, qualifier: str, flags: int = 0, generics: tuple[Op, ...] = ()) -> None:
        self.owner = owner
        """The symbol that calls are credited to."""
        self.scope = scope
        self.qualifier = qualifier
        self.flags = flags
        self.generics = generics
        self.this: Expr = None
        self.this_scope = ""
        """Where `this.name = ...` declares a member."""
        self.this_qualifier = ""
        """Of such a member."""
        self.base: Expr = None
        self.constructs = False
        """What is assigned to `this` here is a field."""
        self.names_type = False
        """It is a type alias, so the properties of its object types are symbols."""
        self.returns: list[Expr] | None = None
        """None outside any function."""
        self.expected: Expr = None
        """What the function should return."""
        self.vars: dict[str, Bound] | None = None
        """Its `var` names, which outlive their blocks, each with what it hides."""

    def receive(self, receiver: Receiver) -> None:
        self.this, self.base = receiver.value, receiver.base
        self.this_scope, self.this_qualifier = receiver.scope, receiver.qualifier

    def receiver(self) -> Receiver:
        return Receiver(self.this, self.this_scope, self.this_qualifier, self.base)


class Receiver:
    """What `this` means in a method, and the scope and qualifier of the members that are assigned to it."""

    def __init__(self, value: Expr, scope: str = "", qualifier: str = "", base: Expr = None) -> None:
        self.value = value
        self.scope = scope
        self.qualifier = qualifier
        self.base = base


class EntryInliner(Inliner):
    def __init__(self, facts: Facts) -> None:
        super().__init__(facts.shared, MAX_INLINED_DEPTH, MAX_INLINED_SIZE, MAX_INLINED_SIZE)

    def is_closed(self, operation: Op) -> bool:
        return operations.is_closed(operation.code)


class Walker:
    def __init__(
        self, source: bytes, facts: Facts, handlers: dict[str, Handler], type_handlers: dict[str, Handler]
    ) -> None:
        self.source = source
        self.facts = facts
        self.shared = facts.shared
        self.sites = facts.sites
        self.depth = Depth(MAX_DEPTH)
        self.handlers = handlers
        self.type_handlers = type_handlers
        self.typed = True
        self.frame = Frame(facts.file_id, OWN, "")
        self.global_scope = GLOBAL
        self._value_scopes: ScopeStack[Bound] = ScopeStack(None)
        self._type_scopes: ScopeStack[Expr] = ScopeStack(None)
        self.names = self._value_scopes.names
        self.types = self._type_scopes.names
        self.narrowed: Narrowed = {}
        self.hoisted: dict[int, Name] = {}
        """By the offset of a declaration's name."""
        self.namespaces: dict[str, dict[str, Name]] = {}
        self.statement: Node | None = None
        """The `export` or `declare` around the declaration that is visited next."""
        self.exporting = False
        self.ambient = False
        self.is_module = False
        self.inferred: list[str] = []
        """The names that `infer` has declared in the conditional types being walked."""
        self.in_signature = False
        self.is_apart = False
        """The nodes were parsed apart, as a JSDoc type is. Their lines are not the file's: no symbol, no site."""
        self.entries: dict[str, list[Entry]] = {}
        self.open_variables: dict[Name, Slot] = {}
        self.aliases: dict[Name, Name] = {}
        """Variables that only name another of this file's declarations."""
        self.export_aliases: set[Name] = set()
        """Variables that only name `module.exports`."""
        self.extended: set[str] = set()
        """The keys of the values that assignments add members to."""
        self.comment = (0, 0)
        self.wrapped: dict[int, tuple[Name, Node]] = {}
        """By offset, the callbacks that take the name and statement of the variable which holds their wrapper."""
        self.unwrapped: set[Name] = set()
        """In a Vue template, the variables that may hold a `ref`."""
        self.properties: Expr = None
        """The type that a Svelte component declares for `$props()`."""
        self.parameter_fields: dict[str, tuple[int, Name]] = {}
        """In a constructor, the value and the field of each parameter property."""
        self._read: Expr = None
        self._read_index = -1
        """The expression of the latest read, as written and as shared."""
        self._taken: dict[str, int] = {}
        self._labels: dict[str, tuple[int, str, bool]] = {}

    # Walking.

    def visit(self, node: Node | None, expected: Expr = None) -> Expr:
        if node is None or not self.descend(node):
            return None
        handler = self.handlers.get(node.type)
        value = visit_children(self, node, None) if handler is None else handler(self, node, expected)
        self.depth.leave()
        return value

    def descend(self, node: Node) -> bool:
        """Count a level, which the caller must leave. A node that lies too deep is reported as not parsed instead."""
        if self.depth.level < MAX_DEPTH:
            self.depth.level += 1
            return True
        if not self.is_apart and len(self.facts.unparsed) < MAX_UNPARSED_RANGES:
            self.facts.unparsed.append((line_of(node), end_line_of(node)))
        return False

    def value(self, node: Node | None, expected: Expr = None) -> Expr:
        """Visit an expression whose value is kept or passed on, which refers to any function or class that it names."""
        if node is None:
            return None
        mark = self.sites.mark()
        value = self.visit(node, expected)
        if type(value) is Member or (may_name_function(value) and node.type == "identifier"):
            return self.refer(mark, node, value)
        return value

    def unread(self, node: Node | None) -> Expr:
        """Visit a name that is about to get another kind of site."""
        mark = self.sites.mark()
        value = self.visit(node)
        if value is self._read and self.sites.mark() > mark:
            self.sites.drop_last(self._read_index, kinds.READS)
        return value

    def target(self, node: Node | None) -> Expr:
        """Visit what is assigned to."""
        mark = self.sites.mark()
        value = self.visit(node)
        if type(value) is Op and value.code == operations.UNWRAPPED:
            value = value.operands[0]
        if value is self._read or (self.narrowed and text_of(node) in self.narrowed):
            self.sites.change_last(mark, self._read_index, kinds.READS, kinds.WRITES)
        return value

    def type_of(self, node: Node | None) -> Expr:
        """A value of the type that a node spells."""
        if node is None:
            return None
        kind = node.type
        if kind == "type_annotation":
            node = node.children[-1]
            kind = node.type
        handler = self.type_handlers.get(kind)
        if handler is None or not self.descend(node):
            return None
        value = handler(self, node, None)
        self.depth.leave()
        return value

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode("utf-8", "replace")

    def share(self, expression: Expr) -> int:
        return self.shared.share(expression)

    def inline(self, expression: Expr) -> Expr:
        """As things stand, since a variable may still be given other values."""
        return EntryInliner(self.facts).inline(expression)

    def import_module(self, specifier: str, at: Node) -> Op:
        module = operations.module(specifier)
        if not self.is_apart:
            line, column = start_of(at)
            self.sites.imported_file(self.facts.file_id, line, column, module)
        return module

    # Uses.

    def read(self, name: Node, named: Name | Member) -> None:
        if not self.is_apart and self._may_be_own(named.base if type(named) is Member else named):
            line, column = start_of(name)
            self._read, self._read_index = named, self.sites.read(self.frame.owner, line, column, named)

    def refer(self, mark: int, node: Node, value: Expr) -> int:
        """Turn the read of a value, if there was one since the mark, into a reference. Gives the value, shared."""
        if value is self._read and self.sites.change_last(mark, self._read_index, kinds.READS, kinds.REFERENCES):
            return self._read_index
        if self.is_apart or not self._may_be_own(value.base if type(value) is Member else value):
            return self.share(value)
        line, column = last_name_of(node)
        return self.sites.reference(self.frame.owner, line, column, value)

    def as_base(self, value: Expr) -> Expr:
        """A member that was just read is shared, so that a chain of them is evaluated once."""
        return self._read_index if value is self._read and type(value) is Member else value

    def use_type(self, name: Node, named: Expr) -> None:
        if not self.is_apart:
            line, column = start_of(name)
            self.sites.type_use(self.frame.owner, line, column, named)

    def set_key(self, name: Node, expected: Expr, text: str) -> None:
        """A literal or a tag writes a property of the type that is expected of it."""
        if expected is not None and not self.is_apart:
            line, column = start_of(name)
            self.sites.write(self.frame.owner, line, column, Op(operations.KEY, (expected, text)))

    def import_name(self, name: Node, named: Expr) -> None:
        if type(named) is Name or type(named) is Member:
            line, column = start_of(name)
            self.sites.imported_name(self.frame.owner, line, column, Op(operations.DECLARED, (named,)))

    def _may_be_own(self, value: Expr) -> bool:
        if type(value) is Name:
            return value.scope != GLOBAL or value.text not in STANDARD_NAMES
        return value is not None

    # Names.

    def enter(self) -> tuple[int, int]:
        """Open a block, and give the mark that `leave` takes."""
        return self._value_scopes.enter(), self._type_scopes.enter()

    def leave(self, mark: tuple[int, int]) -> None:
        self._value_scopes.leave(mark[0])
        self._type_scopes.leave(mark[1])

    def bind(self, name: str, value: Name | int | Slot) -> None:
        self._value_scopes.bind(name, value)
        if self.narrowed:
            self.forget(name)

    def bind_var(self, name: str) -> None:
        frame = self.frame
        if frame.vars is None:
            frame.vars = {}
        if name not in frame.vars:
            frame.vars[name], self.names[name] = self.names.get(name), Slot()

    def leave_function(self, mark: tuple[int, int]) -> None:
        if self.frame.vars is not None:
            for name, hidden in self.frame.vars.items():
                self._value_scopes.hide(name, hidden)
        self.leave(mark)

    def bind_type(self, name: str, value: Expr) -> None:
        self._type_scopes.bind(name, value)

    def forget(self, path: str) -> None:
        """Drop what conditions have shown about something that now has another value."""
        inside = path + "."
        self.narrowed = {key: value for key, value in self.narrowed.items() if not (key + ".").startswith(inside)}

    def named(self, text: str) -> Expr:
        if text in self.narrowed:
            return self.narrowed[text]
        found = self.names.get(text)
        if found is None:
            return NOTHING if text == "undefined" else Name(self.global_scope, text)
        return self.later(found) if isinstance(found, Slot) else found

    def later(self, slot: Slot) -> Op:
        if slot.index < 0:
            slot.index = self.shared.add(any_of(slot.values))
        return Op(operations.LATER, (slot.index,))

    def fill(self, slot: Slot, value: Expr) -> None:
        if len(slot.values) <= MAX_OPTIONS and value not in slot.values:
            slot.values.append(value)
            if slot.index >= 0:
                self.shared.items[slot.index] = any_of(slot.values)

    # Declarations.

    def fresh(self, text: str, scope: str = "") -> Name:
        """A place for a declaration that merges with no other of its name."""
        scope = scope or self.frame.scope
        count = self._taken[scope + text] = self._taken.get(scope + text, 0) + 1
        return Name(scope if count == 1 else f"{scope}{count}~", text)

    def place_of(self, name: Node) -> Name:
        """Where a function, class or type is declared. Most were given a place when their block began."""
        place = self.hoisted.get(name.start_byte)
        if place is None:
            place = self.fresh(text_of(name))
            self.bind(place.text, place)
        return place

    def take_statement(self, node: Node) -> tuple[Node, int]:
        """The whole statement of a declaration, and its entry's flags."""
        whole, flags = self.statement or node, EXPORTED if self.exporting or self.ambient else 0
        self.statement, self.exporting = None, False
        return whole, flags

    def define(
        self, place: Name, kind: str, whole: Node, header: Node | None, qualifier: str | None = None, flags: int = 0
    ) -> int:
        """Add the symbol that `whole` spans. Its signature ends where `header`, its body, starts."""
        if self.is_apart:
            return 0
        frame = self.frame
        qualifier = frame.qualifier if qualifier is None else qualifier
        identity = self._identity(place, f"{self.facts.path} {kind} {qualifier}{place.scope[-1]}{place.text}", flags)
        start, end = whole.start_byte, whole.end_byte
        split = header.start_byte if header else end
        signature = self.source[start : min(split, start + MAX_SIGNATURE_BYTES)].decode("utf-8", "replace")
        flags |= frame.flags
        searched = kind in kinds.FUNCTION_KINDS or kind == "property" or (kind == "variable" and not header)
        return self.facts.define(
            identity,
            kind,
            qualifier,
            place.text,
            whole.start_point[0] + 1,
            whole.end_point[0] + 1,
            signature.rstrip(" \t\n;,"),
            self.doc(start),
            flags,
            self.source[split if header else start : end] if searched and not flags else b"",
        )

    def _identity(self, place: Name, label: str, flags: int) -> str:
        """Symbols of one label are numbered in order, but an overload is one with the function that follows it."""
        count, scope, is_overload = self._labels.get(label, (0, "", False))
        count += not (is_overload and scope == place.scope)
        self._labels[label] = count, place.scope, bool(flags & kinds.DECLARATION)
        return f"{label} {count}"

    def publish(self, place: Name, entry: Entry) -> None:
        """Entries wait for the end of the file, as they may use variables that are assigned further down."""
        self.entries.setdefault(place.scope + place.text, []).append(entry)

    def entries_at(self, place: Name) -> list[Entry]:
        return self.entries.get(place.scope + place.text) or []

    def flush(self) -> None:
        inliner, path = EntryInliner(self.facts), self.facts.path
        for key, entries in self.entries.items():
            for entry in entries:
                entry.type = inliner.inline(entry.type)
                if entry.parameters:
                    entry.parameters = tuple([_inlined(inliner, parameter) for parameter in entry.parameters])
                if entry.bases:
                    entry.bases = tuple([inliner.inline(base) for base in entry.bases])
                self.facts.publish(path + key, entry)

    # Comments.

    def comment_before(self, start: int) -> bytes:
        """The comment that ends just above, or just before, an offset."""
        first, last = self.comment
        if not 0 <= start - last < MAX_SIGNATURE_BYTES:
            return b""
        gap = self.source[last:start]
        return b"" if gap.strip() or gap.count(b"\n") > 1 else self.source[first:last]

    def doc(self, start: int) -> str:
        comment = self.comment_before(start)
        return doc_text(comment) if comment else ""


def visit_children(walker: Walker, node: Node, expected: Expr) -> Expr:
    for child in node.named_children:
        walker.visit(child)
    return None


def visit_comment(walker: Walker, node: Node, expected: Expr) -> Expr:
    source, start = walker.source, node.start_byte
    first, last = walker.comment
    before = source[max(start - node.start_point[1], start - MAX_SIGNATURE_BYTES) : start]
    if source.startswith(b"//", start):
        if before.strip():
            return None  # It speaks of the code to its left.
        if last == start - len(before) - 1 and source.startswith(b"//", first):
            start = first
    walker.comment = (start, node.end_byte)
    return None


def doc_text(comment: bytes) -> str:
    inside = comment[2:-2].strip(b"*") if comment.startswith(b"/*") else comment.lstrip(b"/")
    return COMMENT_MARKS.sub(b"\n", inside[:MAX_DOC_BYTES]).strip().decode("utf-8", "replace")


def constant(value: Expr) -> Handler:
    return lambda walker, node, expected: value


def may_name_function(value: Expr) -> bool:
    return type(value) is Name or (type(value) is Op and value.code == operations.LATER)


def any_of(values: list[Expr]) -> Expr:
    if len(values) > MAX_OPTIONS:
        return None
    if len(values) > 1:
        return Op(operations.ANY_OF, tuple(values))
    return values[0] if values else None


def _inlined(inliner: Inliner, parameter: Parameter) -> Parameter:
    type_ = inliner.inline(parameter.type)
    return parameter if type_ is parameter.type else Parameter(type_, parameter.optional, parameter.variadic)
