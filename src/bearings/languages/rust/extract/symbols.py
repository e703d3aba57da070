"""What all items have in common: a symbol, an entry, and the item that holds them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace
from tree_sitter import Node

from bearings.facts import kinds
from bearings.languages.old.facts import Entry, Facts
from bearings.languages.rust import keys
from bearings.languages.rust.extract.attributes import (
    PREAMBLE_NODES,
    Preamble,
    both,
    is_test_only,
    read_preamble,
)
from bearings.languages.rust.extract.grammar import first_of, source_of
from bearings.languages.rust.extract.macros import MacroReader

MAX_SIGNATURE_BYTES = 1000  # More than is shown; a table's whole text need not be decoded.


class Holder(Struct, gc=False):
    """What the items being read belong to."""

    qualifier: str = ""
    identity: str = ""
    folder: str = ""
    """The inline modules, as a path."""
    kind: str = "module"
    type_name: str = ""
    """Of an impl."""
    is_trait_impl: bool = False
    condition: str = ""
    flags: int = 0
    wrapper: str = ""
    """The outside type that a macro puts around its statics."""


class SymbolReader(MacroReader):
    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self.holder = Holder()
        self.renamed: list[tuple[str, str]] = []
        self.item_readers: dict[str, Callable[[Node, Preamble], None]] = {}

    def read_items(self, nodes: Sequence[Node]) -> None:
        before: list[Node] = []
        holder, context, source = self.holder, self.context, self.source
        for node in nodes:
            kind = node.type
            if kind in PREAMBLE_NODES:
                before.append(node)
                continue
            if reader := self.item_readers.get(kind):
                preamble = read_preamble(before)
                if preamble.condition:
                    flags = holder.flags | (kinds.TEST if is_test_only(preamble.condition) else 0)
                    self.holder = replace(holder, condition=both(holder.condition, preamble.condition), flags=flags)
                reader(node, preamble)
                self.holder, self.context, self.source = holder, context, source
            else:
                self.value(node)
            before = []

    def identity(self, name: str) -> str:
        holder = self.holder
        return f"{holder.identity}{name}[{holder.condition}]" if holder.condition else holder.identity + name

    def define(self, node: Node, preamble: Preamble, kind: str, name: str, end: Node | None, flags: int = 0) -> int:
        """Add an item's symbol. Its signature is what precedes `end`."""
        holder, text = self.holder, source_of(node)
        length = min(end.start_byte - node.start_byte if end else len(text), MAX_SIGNATURE_BYTES)
        is_function = kind in kinds.FUNCTION_KINDS or kind == "test"
        return self.facts.define(
            f"{self.facts.path} {'fn' if is_function else kind} {self.identity(name)}",
            kind,
            holder.qualifier,
            name,
            (preamble.first or node).start_point[0] + self.first_line,
            node.end_point[0] + self.first_line,
            text[:length].decode("utf-8", "replace").rstrip(" \n\t=;,"),
            preamble.doc,
            flags | holder.flags,
            text if (is_function or kind == "macro") and not (flags | holder.flags) & kinds.TEST else b"",
        )

    def publish(self, node: Node, name: str, entry: Entry, scope: str) -> None:
        holder = self.holder
        entry.data = holder.condition or None
        if holder.kind == "impl":
            key = keys.member(holder.type_name, name)
        elif holder.kind == "trait":
            key = keys.trait_member(name)
        else:
            key = keys.item(self.facts.path, scope, name)
            if first_of(node).type == "visibility_modifier":
                entry.flags |= keys.PUBLIC
        self.facts.publish(key, entry)

    def inside(self, name: str, **changes: object) -> Holder:
        holder = self.holder
        inner = Holder(f"{holder.qualifier}{name}::", f"{self.identity(name)}::", holder.folder, flags=holder.flags)
        return replace(inner, **changes) if changes else inner

    def other_name(self, original: str, name: str, *, is_shared: bool) -> None:
        if name != original and original[:1].isupper():
            self.renamed.append((original, name))
            if is_shared:
                self.facts.publish(keys.other_names(original), Entry("name", members=name))
