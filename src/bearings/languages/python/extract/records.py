"""What the reader keeps about the scopes that it is in.

A *value* is the index of one of the file's shared expressions. The first few are the same in every file.
"""

from __future__ import annotations

from typing import Final, TypeAlias

from bearings.facts.entries import Entry

UNBOUND: Final = -1
"""Stands where there is no value at all."""
UNKNOWN: Final = 0
NONE: Final = 1
STR: Final = 2
BYTES: Final = 3
INT: Final = 4
FLOAT: Final = 5
BOOL: Final = 6
LIST: Final = 7
DICT: Final = 8
SET: Final = 9
LAST_CONSTANT: Final = 9
CONSTANT_TYPES: Final = ("None", "str", "bytes", "int", "float", "bool", "list", "dict", "set")

Bindings: TypeAlias = dict[str, int]
NO_BINDINGS: Final[Bindings] = {}
"""Never changed."""


class Span:
    """The lines of a statement that may define a variable."""

    def __init__(self, first: int, last: int) -> None:
        self.first = first
        self.last = last


class Outcomes:
    """What a condition says about the types of names."""

    def __init__(self, holds: Bindings, fails: Bindings) -> None:
        self.holds = holds
        self.fails = fails

    def when(self, is_true: bool) -> Bindings:
        return self.holds if is_true else self.fails


SAYS_NOTHING: Final = Outcomes(NO_BINDINGS, NO_BINDINGS)


class Variable:
    """A module's variable or a class's field, gathered from all its assignments."""

    def __init__(self, kind: str, id_: int, line: int) -> None:
        self.kind = kind
        self.id = id_
        self.line = line
        self.flags = 0
        self.declared = UNBOUND
        self.values: list[int] = []


class Namespace:
    """A module, class or function, as something that definitions are named under."""

    def __init__(self, kind: str, members: str, qualifier: str) -> None:
        self.kind = kind
        self.is_function = kind == "function"
        self.members = members
        self.qualifier = qualifier
        self.entries: dict[str, list[Entry]] = {}
        """Its functions, classes and imports."""
        self.counts: dict[str, int] = {}
        """How often each name has been defined."""
        self.variables: dict[str, Variable] = {}
        self.indent = 0
        """Of the statements that it always runs."""
        # Of a class.
        self.type = UNKNOWN
        self.instance = UNKNOWN
        self.has_bases = False
        self.is_generic = False
        self.is_test = False


class Frame:
    """What is gathered while one function's body, or the module's, is read."""

    def __init__(self, owner: Namespace | None) -> None:
        self.owner = owner
        """The class of the method that this is, or is nested in."""
        self.receiver = ""
        self.declared: Bindings = {}
        self.globals: list[str] = []
        self.returns: list[int] = []
        self.yields: list[int] = []
        self.pending: list[Function] = []
        """Inner functions, whose bodies wait until every name that they may use is bound."""


class Function:
    """A function whose header has been read."""

    def __init__(self, entry: Entry, namespace: Namespace, frame: Frame, indent: int, colon: int) -> None:
        self.entry = entry
        self.namespace = namespace
        self.frame = frame
        self.indent = indent
        self.colon = colon
        self.names: Bindings = {}
        """Its parameters."""
        self.enclosing: Bindings | None = None
        """The names of the function that it stands in, as they were at that point."""
        self.is_async = False
        self.is_manager = False
