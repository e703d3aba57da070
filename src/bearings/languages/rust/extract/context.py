"""Where in a file the reader is: what names mean there, and what the items there belong to."""

from __future__ import annotations

from typing import Final

from tree_sitter import Node

from bearings.facts.expressions import Expr
from bearings.languages.rust.extract.attributes import both

_NO_VARIABLES: Final[frozenset[str]] = frozenset()


class Context:
    """All that the meaning of a written type depends on. It is changed only as a fresh copy."""

    def __init__(self, scope: str) -> None:
        self.scope = scope
        self.owner = ""
        """The innermost item that has type parameters or bounds."""
        self.trait_owner = ""
        """The enclosing trait or impl, whose trait is in scope without an import."""
        self.variables = _NO_VARIABLES
        self.self_type: Expr = None
        self.associated: dict[str, Node] = {}
        """The types that the enclosing impl defines."""
        self.types: dict[bytes, Expr] = {}
        """The types read so far, by their text; and likewise the paths of values."""
        self.paths: dict[bytes, int] = {}
        self.place = -1
        """The shared `PLACE`, once it is needed."""

    def copy(self) -> Context:
        copy = Context(self.scope)
        copy.owner, copy.trait_owner, copy.variables = self.owner, self.trait_owner, self.variables
        copy.self_type, copy.associated = self.self_type, self.associated
        return copy


class Holder:
    """What the items being read belong to. It is changed only as a fresh copy."""

    def __init__(self, qualifier: str, identity: str, folder: str, flags: int) -> None:
        self.qualifier = qualifier
        self.identity = identity
        self.folder = folder
        """The inline modules, as a path."""
        self.flags = flags
        self.kind = "module"
        self.type_name = ""
        """Of an impl."""
        self.is_trait_impl = False
        self.condition = ""
        """Of its items' entries. What encloses those, such as a function, may have one of its own."""
        self.whole_condition = ""
        """That of all the items and statements around the code here."""
        self.shares_macros = False
        self.wrapper = ""
        """The path of the macro that its items are given to."""

    def copy(self) -> Holder:
        copy = Holder(self.qualifier, self.identity, self.folder, self.flags)
        copy.kind, copy.type_name, copy.is_trait_impl = self.kind, self.type_name, self.is_trait_impl
        copy.condition, copy.wrapper = self.condition, self.wrapper
        copy.whole_condition, copy.shares_macros = self.whole_condition, self.shares_macros
        return copy

    def under(self, condition: str) -> Holder:
        """A copy whose items have one more condition."""
        copy = self.copy()
        copy.condition = both(self.condition, condition)
        copy.whole_condition = both(self.whole_condition, condition)
        return copy

    def inside(self, name: str) -> Holder:
        """The holder of what one of this one's items holds."""
        return self.nested(f"{self.qualifier}{name}::", f"{self.identity_of(name)}::")

    def nested(self, qualifier: str, identity: str) -> Holder:
        inner = Holder(qualifier, identity, self.folder, self.flags)
        inner.whole_condition = self.whole_condition
        return inner

    def identity_of(self, name: str) -> str:
        return f"{self.identity}{name}[{self.condition}]" if self.condition else self.identity + name
