"""The records that an extractor makes. They stay interpreted, since mypyc cannot compile a `Struct`."""

from __future__ import annotations

from msgspec import Struct

from bearings.facts.expressions import Expr

MAX_NAME, MAX_SIGNATURE, MAX_DOC = 1000, 300, 1000  # Characters that are kept.


class Definition(Struct, gc=False):
    """One place where a symbol is declared or defined."""

    id: int
    kind: str
    qualifier: str
    name: str
    line: int
    end_line: int
    signature: str
    doc: str
    flags: int
    body: bytes


class Parameter(Struct, frozen=True, array_like=True, gc=False, omit_defaults=True):
    type: Expr = None
    optional: bool = False
    variadic: bool = False
    name: str = ""


class Entry(Struct, array_like=True, eq=False, gc=False, omit_defaults=True):
    """What a key of the shared table leads to. Within one linker, the same entry is always the same object.

    It holds no line and nothing of a function's body, since a changed entry relinks every file that looked it up.
    Its expressions must be self-contained: see `languages/kit/inlining.py`. Unset fields at the end take no room.
    """

    kind: str
    """A symbol kind, `alias` for anything that stands for `type`, or a word that only the language knows."""
    id: int = 0
    """Of the symbol that it declares, if it declares one."""
    type: Expr = None
    """The value of a variable, the result of a function, or what an alias stands for."""
    parameters: tuple[Parameter, ...] = ()
    flags: int = 0
    """The language's own."""
    members: str = ""
    """For a container: its members' keys are this, followed by their names."""
    bases: tuple[Expr, ...] = ()
    """The types that it takes members from."""
    generics: tuple[str, ...] = ()
    """The names of its type parameters."""
    spelling: str = ""
    """A function's parameters as text, which tells overloads apart without resolving them."""
    condition: str = ""
    """What the build must enable for it to exist."""
    origin: str = ""
    """The module, namespace or folder that it comes from, as written."""
    name: str = ""
    """Its own name, where its key does not tell it."""
    names: tuple[str, ...] = ()
    """The names that it lists, in order: a record's fields, a module's exports, a file's includes."""
    bounds: tuple[Expr, ...] = ()
    """What its type parameters must satisfy."""
    defaults: tuple[Expr, ...] = ()
    """The arguments of type parameters that are given none."""
    decorated: Expr = None
    """What a function's decorators make of it, or a macro of what it is given."""
    manifest: bytes = b""
    """What a manifest says, packed from a `Struct` of the language's own."""
    key: str = ""
    """Set by the table, like `path`."""
    path: str = ""


class Body(Struct, array_like=True, gc=False):
    """What linking a file needs."""

    shared: list[Expr]
    sites: list[int]
    """As `Sites.numbers`."""


class Linked(Struct):
    """What linking a file gives."""

    edges: list[int]
    """Flat, in threes: source, target, and the place with the kind."""
    used: list[int]
    """The keys that were looked up."""
