"""The state of reading one file: scopes, and what each name holds at the current point of the flow.

Every value is the index of a shared expression, or None where it is unknown. Names stay bytes until they are stored.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from bearings.graph.expressions import Expr, Member, Name, Op
from bearings.graph.facts import Facts
from bearings.graph.kinds import DECLARATION, REFERENCES
from bearings.graph.values import MAX_OPTIONS
from bearings.languages.python import keys

Node: TypeAlias = Any
"""A syntax node. The grammar guarantees the fields that its own type calls optional."""
Held: TypeAlias = int | None
Bindings: TypeAlias = dict[bytes, Held]

# The first shared expressions of every file.
CONSTANTS = ("None", "str", "bytes", "int", "float", "bool", "list", "dict", "set", "tuple")
NONE, STR, BYTES, INT, FLOAT, BOOL, LIST, DICT, SET, TUPLE = range(len(CONSTANTS))
LAST_CONSTANT = TUPLE
_CONSTANT_EXPRESSIONS = [Op("of", (name,)) for name in CONSTANTS]

UNBOUND = -1
BUILTINS = frozenset(name.encode() for name in keys.BUILTINS)
MAX_SIGNATURE_BYTES = 1200  # The engine keeps 300 characters, after it has folded the indentation away.
LINE_COMMENT = re.compile(rb"""("[^"\n]*"|'[^'\n]*')|#.*""")


class Variable:
    """A module's variable or a class's field, gathered from all its assignments."""

    __slots__ = ("declared", "flags", "id", "kind", "values")

    def __init__(self, kind: str, id_: int) -> None:
        self.kind, self.id = kind, id_
        self.flags = 0
        self.declared: Held = UNBOUND
        self.values: list[Held] = []


class Namespace:
    """A module, class or function, as something that definitions are named under."""

    __slots__ = (
        "definitions",
        "fields",
        "has_bases",
        "instance",
        "is_generic",
        "kind",
        "members",
        "qualifier",
        "type",
        "variables",
    )

    def __init__(self, kind: str, members: str, qualifier: str) -> None:
        self.kind, self.members, self.qualifier = kind, members, qualifier
        self.definitions: dict[str, int] = {}
        """How often each function's or class's name has been defined."""
        self.variables: dict[bytes, Variable] = {}
        self.fields: list[str] = []
        """The annotated names of a class's body, in order."""
        self.type: Held = None
        self.instance: Held = None
        self.has_bases = self.is_generic = False


class Frame:
    """What is gathered while one function's body, or the module's, is read."""

    __slots__ = ("declared", "globals", "owner", "pending", "receiver", "returns", "yields")

    def __init__(self, owner: Namespace | None = None) -> None:
        self.owner = owner
        """The class of the method that this is, or is nested in."""
        self.receiver = b""
        self.declared: Bindings = {}
        self.globals: Sequence[bytes] = ()
        self.returns: list[Held] = []
        self.yields: list[Held] = []
        self.pending: list[Callable[[Bindings], None]] = []
        """Inner functions' bodies, which wait until every name that they may use is bound."""


class Scopes:
    def __init__(self, facts: Facts, text: bytes) -> None:
        self.facts, self.text = facts, text
        self.shared, self.sites = facts.shared, facts.sites
        self.shared += _CONSTANT_EXPRESSIONS
        self.source = facts.file_id
        self.flags = DECLARATION if keys.is_stub(facts.path) else 0
        self.module = self.namespace = Namespace("module", keys.place_of(facts.path) + ":", "")
        self.frame = Frame()
        self.names: Bindings = {}
        """Locals, and dotted names such as `self.item` whose type is known better here than where it is declared."""
        self.journal: list[tuple[bytes, Held]] = []
        self.globals: dict[bytes, int] = {}
        self.module_names: set[bytes] = set()
        self.has_star_import = False
        self.referable: set[int] = set()
        """The expressions that may name a function or class, so that using one as a value is worth a site."""
        self.builtins: dict[int, bytes] = {}
        self.memo: dict[tuple[Any, ...], int] = {}
        self.unnarrowed: dict[Held, Held] = {}
        self.type_variables: set[bytes] = set()
        self.namespaces = [self.module]

    def add(self, expression: Expr) -> int:
        self.shared.append(expression)
        return len(self.shared) - 1

    def op(self, *parts: Any) -> int:
        """An operation, given as its name and operands."""
        index = self.memo.get(parts)
        if index is None:
            index = self.memo[parts] = len(self.shared)
            self.shared.append(Op(parts[0], parts[1:]))
        return index

    def member(self, base: Held, name: bytes) -> int:
        index = self.memo.get((base, name))
        if index is None:
            index = self.memo[base, name] = len(self.shared)
            self.shared.append(Member(base, name.decode("utf-8", "replace")))
        return index

    def either(self, values: Iterable[Held]) -> Held:
        options = dict.fromkeys(values)
        if len(options) > 1:
            options.pop(NONE, None)
        if len(options) < 2:
            return next(iter(options), None)
        return self.op("either", *options) if len(options) <= 2 * MAX_OPTIONS else None

    def global_name(self, name: bytes) -> int:
        index = self.globals.get(name)
        if index is None:
            text = name.decode("utf-8", "replace")
            if name in BUILTINS and name not in self.module_names and not self.has_star_import:
                index = self.add(Op("builtin", (text,)))
                self.builtins[index] = name
            else:
                index = self.add(Name("", text))
                if name not in self.module.variables:
                    self.referable.add(index)
            self.globals[name] = index
        return index

    def declare_global(self, name: bytes) -> None:
        if name in BUILTINS and name not in self.module_names:
            self.globals.pop(name, None)
        self.module_names.add(name)

    def define_global(self, name: bytes) -> None:
        """Let a name of the module stand for whatever the file publishes under it."""
        self.declare_global(name)
        if name in self.names:
            self.bind(name, self.global_name(name))

    def refer(self, value: Held, line: int) -> None:
        """Ask for an edge that exists only if the value turns out to be, or to run, something of the project."""
        assert value is not None
        self.sites += (REFERENCES, self.source, line, value)

    # The flow of control.

    def bind(self, name: bytes, value: Held) -> None:
        self.journal.append((name, self.names.get(name, UNBOUND)))
        self.names[name] = value

    def bind_all(self, bindings: Bindings) -> None:
        for name, value in bindings.items():
            self.bind(name, value)

    def undo(self, mark: int) -> Bindings:
        """Take back what was bound since the journal had this length, and give it."""
        journal, names = self.journal, self.names
        changes: Bindings = {}
        while len(journal) > mark:
            name, before = journal.pop()
            if name not in changes:
                changes[name] = names[name]
            if before == UNBOUND:
                del names[name]
            else:
                names[name] = before
        return changes

    def merge(self, branches: list[Bindings]) -> None:
        """Go on after alternative paths, each given as what it bound."""
        if len(branches) == 1:
            self.bind_all(branches[0])
            return
        gathered: dict[bytes, list[Held]] = {}
        for branch in branches:
            for name, value in branch.items():
                gathered.setdefault(name, []).append(value)
        for name, values in gathered.items():
            before = self.names.get(name, UNBOUND)
            if all(self._narrows(value, before) for value in values):
                continue
            if len(values) < len(branches):
                if before != UNBOUND:
                    values.append(before)
                elif b"." in name:
                    continue
            self.bind(name, self.either(values))

    def _narrows(self, value: Held, original: Held) -> bool:
        while value != original and value in self.unnarrowed:
            value = self.unnarrowed[value]
        return value == original

    # Definitions.

    def signature(self, start: int, end: int) -> str:
        text = self.text[start : min(end, start + MAX_SIGNATURE_BYTES)]
        if b"\n" in text:
            text = LINE_COMMENT.sub(rb"\1", text) if b"#" in text else text
            text = b" ".join(text.split()).replace(b"( ", b"(").replace(b", )", b")").replace(b" )", b")")
        return text.decode("utf-8", "replace")

    def variable(self, namespace: Namespace, name: bytes, statement: Node) -> Variable:
        """A namespace's variable, which the first statement that assigns it defines."""
        variable = namespace.variables.get(name)
        if variable is None:
            text = name.decode("utf-8", "replace")
            kind = "variable" if namespace is self.module else "field"
            if namespace.kind == "enum" and namespace is self.namespace and text[:1] != "_":
                kind = "enumerator"
            id_ = 0
            if text not in namespace.definitions and (kind != "variable" or name not in self.module_names):
                start = statement.start_byte
                end = self.text.find(b"\n", start, statement.end_byte)
                id_ = self.facts.define(
                    f"variable {namespace.members}{text}",
                    kind,
                    namespace.qualifier,
                    text,
                    statement.start_point[0] + 1,
                    statement.end_point[0] + 1,
                    self.signature(start, statement.end_byte if end < 0 else end),
                    "",
                    self.flags,
                )
            variable = namespace.variables[name] = Variable(kind, id_)
            if namespace is self.module:
                self.declare_global(name)
        return variable
