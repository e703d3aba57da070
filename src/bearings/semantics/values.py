"""What expressions evaluate to. `None` is "unknown", which is never the same as "outside the project"."""

from __future__ import annotations

from typing import TypeAlias

from msgspec import Struct

from bearings.facts.entries import Entry

MAX_OPTIONS = 8  # A wider union says too little about a receiver to call anything a fact.


class Instance(Struct, frozen=True, gc=False):
    """A value of a project's type, or of an outside type, which is known by name: `int`, `list`, a pointer's `*`."""

    type: Entry | str
    arguments: tuple[Value, ...] = ()
    marks: int = 0
    """The language's own, such as constness."""


class Static(Struct, frozen=True, gc=False):
    """A project's type, namespace, module or file, itself."""

    entry: Entry
    arguments: tuple[Value, ...] = ()


class Functions(Struct, frozen=True, gc=False):
    """The project's functions of one name. `owner` is the type that declares them, with the receiver's arguments."""

    entries: tuple[Entry, ...]
    receiver: Value = None
    owner: Instance | None = None
    arguments: tuple[Value, ...] = ()
    certain: bool = True


class Outside(Struct, frozen=True, gc=False):
    """A function, type or module that the project does not define. Calling it gives no edge."""

    name: str
    receiver: Value = None
    arguments: tuple[Value, ...] = ()


class Variable(Struct, frozen=True, gc=False):
    """A value whose type is a type parameter."""

    name: str
    bounds: tuple[Value, ...] = ()
    marks: int = 0


class Either(Struct, frozen=True, gc=False):
    options: tuple[Value, ...]


Value: TypeAlias = Instance | Static | Functions | Outside | Variable | Either | None


class Resolution(Struct, frozen=True, gc=False):
    """What a name means: first the entries that declare it, and then its value. Either may be unknown."""

    declarations: tuple[Entry, ...]
    value: Value


UNKNOWN = Resolution((), None)
