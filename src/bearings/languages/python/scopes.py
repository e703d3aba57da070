"""The state of reading one file: scopes, and what each name holds at the current point of the flow.

Every value is the index of a shared expression, or None where it is unknown.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from bearings.facts.kinds import CALLS, DECLARATION, REFERENCES
from bearings.languages.old.expressions import Call, Expr, Member, Name, Op
from bearings.languages.old.facts import Entry, Facts
from bearings.languages.python import keys
from bearings.languages.python.cursor import Cursor
from bearings.languages.python.inlining import Inliner
from bearings.semantics.values import MAX_OPTIONS

Held: TypeAlias = int | None
Bindings: TypeAlias = dict[str, Held]
Span: TypeAlias = tuple[int, int]

# The first shared expressions of every file.
CONSTANTS = ("None", "str", "bytes", "int", "float", "bool", "list", "dict", "set")
NONE, STR, BYTES, INT, FLOAT, BOOL, LIST, DICT, SET = range(len(CONSTANTS))
LAST_CONSTANT = SET
_CONSTANT_EXPRESSIONS = [Op("of", (name,)) for name in CONSTANTS]

UNBOUND = -1
MAX_CLOSURE = 500  # Names. Only generated code has more, and a copy for each inner function takes quadratic memory.
MAX_SIGNATURE = 400  # The engine keeps 300 characters, and a generated table may be one line of megabytes.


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

    type: Held = None
    instance: Held = None
    has_bases = False
    is_generic = False
    is_test = False
    indent = 0
    """Of the statements that it always runs."""

    def __init__(self, kind: str, members: str, qualifier: str) -> None:
        self.kind, self.members, self.qualifier = kind, members, qualifier
        self.entries: dict[str, list[Entry]] = {}
        """Its functions, classes and imports."""
        self.counts: dict[str, int] = {}
        self.variables: dict[str, Variable] = {}


class Frame:
    """What is gathered while one function's body, or the module's, is read."""

    __slots__ = ("declared", "globals", "owner", "pending", "receiver", "returns", "yields")

    def __init__(self, owner: Namespace | None = None) -> None:
        self.owner = owner
        """The class of the method that this is, or is nested in."""
        self.receiver = ""
        self.declared: Bindings = {}
        self.globals: Sequence[str] = ()
        self.returns: list[Held] = []
        self.yields: list[Held] = []
        self.pending: list[Callable[[Bindings], None]] = []
        """Inner functions' bodies, which wait until every name that they may use is bound."""


class Scopes(Cursor):
    def __init__(self, facts: Facts, text: str) -> None:
        super().__init__(text)
        self.facts, self.text_lines = facts, text.split("\n")
        self.shared, self.sites = facts.shared, facts.sites
        self.shared += _CONSTANT_EXPRESSIONS
        self.inliner = Inliner(self.shared)
        self.source = facts.file_id
        self.flags = DECLARATION if keys.is_stub(facts.path) else 0
        self.module = self.namespace = Namespace("module", keys.place_of(facts.path) + ":", "")
        self.namespaces = [self.module]
        self.frame = Frame()
        self.names: Bindings = {}
        """Locals, and dotted names such as `self.item` whose type is known better here than where it is declared."""
        self.closure: Bindings | None = None
        """The enclosing function's names, while a class's body inside it is read."""
        self.journal: list[tuple[str, Held]] = []
        self.globals: dict[str, int] = {}
        self.referable: set[Held] = set()
        """The expressions that may name a function or class, so that using one as a value is worth a site."""
        self.builtins: dict[Held, str] = {}
        self.memo: dict[tuple[Any, ...], int] = {}
        self.unnarrowed: dict[Held, Held] = {}
        self.tests: dict[Held, tuple[Bindings, Bindings]] = {}
        """What a condition says about types when it holds, and when it does not."""
        self.is_rereading = False

    # Expressions, each of which is stored once.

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

    def member(self, base: Held, name: str) -> int:
        index = self.memo.get((base, name))
        if index is None:
            index = self.memo[base, name] = len(self.shared)
            self.shared.append(Member(base, name))
        return index

    def called(self, callee: Held, arguments: tuple[Held, ...], line: int) -> int:
        """A call's value, with a site unless there is no line."""
        index = self.memo.get((callee, arguments))
        if index is None:
            index = self.memo[callee, arguments] = len(self.shared)
            self.shared.append(Call(callee, arguments))
        if line:
            self.sites += (CALLS, self.source, line, index)
        return index

    def either(self, values: Iterable[Held]) -> Held:
        options = dict.fromkeys(values)
        if len(options) > 1:
            options.pop(NONE, None)
        if len(options) < 2:
            return next(iter(options), None)
        return self.op("either", *options) if len(options) <= 2 * MAX_OPTIONS else None

    def refer(self, value: Held, line: int) -> None:
        """Ask for an edge that exists only if the value turns out to be, or to run, something of the project."""
        assert value is not None
        self.sites += (REFERENCES, self.source, line, value)

    def implicit(self, operation: str, base: Held, line: int, *operands: Any) -> Held:
        """An operation that runs a special method, if its base turns out to be of the project."""
        if base is None:
            return None
        value = self.op(operation, base, *operands)
        if base > LAST_CONSTANT:
            self.sites += (REFERENCES, self.source, line, value)
        return value

    def quietly(self, at: int, read: Callable[[], Held]) -> Held:
        """Read something again whose sites are recorded already."""
        count = len(self.sites)
        try:
            return self.read_at(at, read)
        finally:
            del self.sites[count:]

    # Names.

    def name(self, name: str) -> Held:
        return self.names[name] if name in self.names else self.globals.get(name) or self.global_name(name)

    def global_name(self, name: str) -> int:
        module = self.module
        entries = module.entries.get(name)
        is_variable = name in module.variables
        if name in keys.BUILTINS and not (entries or is_variable or keys.STAR_IMPORTS in module.entries):
            index = self.add(Op("builtin", (name,)))
            self.builtins[index] = name
        else:
            is_only_imported = entries and len(entries) == 1 and entries[0].kind == "alias" and not is_variable
            index = self.add(entries[0].type if entries and is_only_imported else Name("", name))
            if entries or not is_variable:
                self.referable.add(index)
        self.globals[name] = index
        return index

    def define(self, name: str, entry: Entry, start: int, identity: str = "") -> None:
        """Let a name stand for a function, class or import. One that always runs replaces those before it."""
        namespace = self.namespace
        if namespace.kind == "function":
            if identity:
                self.facts.publish(identity, entry)
            self._bind_referable(name, self.op("own", identity) if identity else self.add(entry.type))
            return
        entries = namespace.entries.setdefault(name, [])
        if entries and self.layout.indents.get(start) == namespace.indent:
            for earlier in entries:
                if earlier.members:
                    self.facts.publish(namespace.members + name + keys.REPLACED, earlier)
            entries[:] = [earlier for earlier in entries if earlier.flags & keys.OVERLOAD]
        entries.append(entry)
        if namespace is self.module:
            self.globals.pop(name, None)
            if name in self.names:
                self.bind(name, self.global_name(name))
        else:
            self._bind_referable(name, self.op("own", namespace.members + name))

    def _bind_referable(self, name: str, value: int) -> None:
        self.referable.add(value)
        self.bind(name, value)

    def closure_now(self) -> Bindings:
        """What a definition here sees of the enclosing function, besides what that has bound by its end."""
        return self.names.copy() if len(self.names) <= MAX_CLOSURE else {}

    def variable(self, namespace: Namespace, name: str, span: Span) -> Variable:
        """A namespace's variable, which the first statement that assigns it defines."""
        variable = namespace.variables.get(name)
        if variable is None:
            kind = "variable" if namespace is self.module else "field"
            if namespace.kind == "enum" and namespace is self.namespace and name[0] != "_":
                kind = "enumerator"
            id_ = 0
            if name not in namespace.entries:
                signature = self.text_lines[span[0] - 1][:MAX_SIGNATURE].strip()
                identity = f"variable {namespace.members}{name}"
                id_ = self.facts.define(identity, kind, namespace.qualifier, name, *span, signature, "", self.flags)
            variable = namespace.variables[name] = Variable(kind, id_)
            if namespace is self.module:
                self.globals.pop(name, None)
        return variable

    # The flow of control.

    def bind(self, name: str, value: Held) -> None:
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
        gathered: dict[str, list[Held]] = {}
        for branch in branches:
            for name, value in branch.items():
                gathered.setdefault(name, []).append(value)
        for name, values in gathered.items():
            before = self.names.get(name, UNBOUND)
            first = values[0]
            if (first == before or first in self.unnarrowed) and all(self._narrows(v, before) for v in values):
                continue
            if len(values) < len(branches):
                if before != UNBOUND:
                    values.append(before)
                elif "." in name:
                    continue
            self.bind(name, merged := self.either(values))
            if merged is not None and self.referable.issuperset(values):
                self.referable.add(merged)

    def _narrows(self, value: Held, original: Held) -> bool:
        while value != original and value in self.unnarrowed:
            value = self.unnarrowed[value]
        return value == original
