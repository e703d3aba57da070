"""The state of a walk over one file: the names in scope, the enclosing function, and what has been declared."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import TypeAlias

from msgspec import Struct
from tree_sitter import Node

from bearings.facts import kinds
from bearings.languages.kit.trees import text_of
from bearings.languages.old.expressions import Expr, Member, Name, Op, outside
from bearings.languages.old.facts import Entry, Facts, Parameter
from bearings.languages.typescript.extract.inlining import Inliner
from bearings.languages.typescript.vocabulary import EXPORTED, GLOBAL, OWN
from bearings.semantics.values import MAX_OPTIONS

MAX_SIGNATURE_BYTES = 600  # The engine keeps 300 characters, after folding white space.
MAX_DOC_BYTES = 1500  # It keeps 1000 of these.
COMMENT_MARKS = re.compile(rb"\n[ \t]*+(?://++|\*++) ?")

STRING = outside("string")
NUMBER = outside("number")
BOOLEAN = outside("boolean")
NOTHING = outside("undefined")

Handler: TypeAlias = Callable[["Walker", Node, Expr], Expr]
"""Gets a node and the type that its context expects of it, and gives its value."""
Narrowed: TypeAlias = dict[str, Expr]
"""What conditions have shown about variables and paths such as `this.node`. Copied, never changed."""


class Slot:
    """A variable whose value is not known yet: it is declared further down, or gets its type from assignments."""

    __slots__ = ("index", "values")

    def __init__(self) -> None:
        self.index = -1
        self.values: list[Expr] = []


class Frame(Struct, gc=False):
    """What holds within one function, class, namespace or file."""

    owner: int
    """The symbol that calls are credited to."""
    scope: str
    qualifier: str
    flags: int = 0
    this: Expr = None
    this_scope: str = ""
    """Where `this.name = ...` declares a member."""
    base: Expr = None
    generics: tuple[Op, ...] = ()
    returns: list[Expr] | None = None
    """None outside any function."""
    expected: Expr = None
    """What the function should return."""
    vars: dict[str, Name | int | Slot | None] | None = None
    """Its `var` names, which outlive their blocks, each with what it hides."""


class Walker:
    def __init__(
        self, source: bytes, facts: Facts, handlers: Mapping[str, Handler], type_handlers: Mapping[str, Handler]
    ) -> None:
        self.source = source
        self.facts = facts
        self.share = facts.share
        self.inline = Inliner(facts.shared).inline
        self.handlers = handlers
        self.type_handlers = type_handlers
        self.typed = True
        self.frame = Frame(facts.file_id, OWN, "")
        self.global_scope = GLOBAL
        self.names: dict[str, Name | int | Slot] = {}
        self.types: dict[str, Expr] = {}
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
        self.in_comment = False
        """The nodes are of a JSDoc type, whose lines are not the file's: they give no symbol and no site."""
        self.entries: dict[str, list[Entry]] = {}
        self.open_variables: dict[Name, Slot] = {}
        self.aliases: dict[Name, Name] = {}
        """Variables that only name another of this file's declarations."""
        self.export_aliases: set[Name] = set()
        """Variables that only name `module.exports`."""
        self.extended: set[str] = set()
        """The keys of the values that assignments add members to."""
        self.comment = (0, 0)
        self._shadowed: list[tuple[dict[str, Name | int | Slot] | dict[str, Expr], str, object]] = []
        self._taken: dict[str, int] = {}
        self._labels: dict[str, tuple[int, str, bool]] = {}

    # Walking.

    def visit(self, node: Node | None, expected: Expr = None) -> Expr:
        if node is None:
            return None
        return self.handlers.get(node.type, visit_children)(self, node, expected)

    def value(self, node: Node | None, expected: Expr = None) -> Expr:
        """Visit an expression whose value is kept or passed on, which is a use if it names a function or class."""
        if node is None:
            return None
        kind = node.type
        value = self.handlers.get(kind, visit_children)(self, node, expected)
        form = type(value)
        if form is Member or (kind == "identifier" and form is not int and may_name_function(value)):
            return self.facts.site(kinds.REFERENCES, self.frame.owner, node.end_point[0] + 1, value)
        return value

    def type(self, node: Node | None) -> Expr:
        """A value of the type that a node spells."""
        if node is None:
            return None
        kind = node.type
        if kind == "type_annotation":
            node = node.children[-1]
            kind = node.type
        handler = self.type_handlers.get(kind)
        return handler(self, node, None) if handler else None

    def import_module(self, specifier: str, line: int) -> Op:
        module = Op("module", (specifier,))
        if not self.in_comment:
            self.facts.site(kinds.IMPORTS, self.facts.file_id, line, module)
        return module

    # Names.

    def enter(self) -> int:
        """Open a block, and give the mark that `leave` takes."""
        return len(self._shadowed)

    def leave(self, mark: int) -> None:
        shadowed = self._shadowed
        while len(shadowed) > mark:
            table, name, previous = shadowed.pop()
            if previous is None:
                table.pop(name, None)
            else:
                table[name] = previous  # type: ignore[assignment]

    def bind(self, name: str, value: Name | int | Slot) -> None:
        self._shadowed.append((self.names, name, self.names.get(name)))
        self.names[name] = value
        if self.narrowed:
            self.forget(name)

    def bind_var(self, name: str) -> None:
        frame = self.frame
        if frame.vars is None:
            frame.vars = {}
        if name not in frame.vars:
            frame.vars[name], self.names[name] = self.names.get(name), Slot()

    def leave_function(self, mark: int) -> None:
        for name, hidden in (self.frame.vars or {}).items():
            self._shadowed.append((self.names, name, hidden))
        self.leave(mark)

    def bind_type(self, name: str, value: Expr) -> None:
        self._shadowed.append((self.types, name, self.types.get(name)))
        self.types[name] = value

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
            slot.index = len(self.facts.shared)
            self.facts.shared.append(any_of(slot.values))
        return Op("later", (slot.index,))

    def fill(self, slot: Slot, value: Expr) -> None:
        if len(slot.values) <= MAX_OPTIONS and value not in slot.values:
            slot.values.append(value)
            if slot.index >= 0:
                self.facts.shared[slot.index] = any_of(slot.values)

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
        if self.in_comment:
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

    def flush(self) -> None:
        inline, path = self.inline, self.facts.path
        for key, entries in self.entries.items():
            for entry in entries:
                entry.type = inline(entry.type)
                if entry.parameters and any(inline(each.type) is not each.type for each in entry.parameters):
                    entry.parameters = tuple(
                        [Parameter(inline(each.type), each.optional, each.variadic) for each in entry.parameters]
                    )
                if entry.bases:
                    entry.bases = tuple([inline(base) for base in entry.bases])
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
    handlers = walker.handlers
    for child in node.named_children:
        handlers.get(child.type, visit_children)(walker, child, None)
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
    return type(value) is Name or (type(value) is Op and value.name == "later")


def any_of(values: list[Expr]) -> Expr:
    if len(values) > MAX_OPTIONS:
        return None
    return Op("any of", tuple(values)) if len(values) > 1 else values[0] if values else None


def parts_of(node: Node | None) -> list[Node]:
    """A node's named children, but for comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def first_part(node: Node) -> Node | None:
    child = node.named_child(0) if node.named_child_count else None
    return next(iter(parts_of(node)), None) if child is not None and child.is_extra else child


def unquoted(node: Node | None) -> str:
    """The text of a name, which may be written as a string."""
    text = text_of(node)
    return text[1:-1] if text[:1] in ("'", '"', "`") else text
