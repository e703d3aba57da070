"""What all items have in common: a symbol, and an entry in the item that holds them."""

from __future__ import annotations

from typing import Final

from tree_sitter import Node

from bearings.facts import kinds
from bearings.facts.entries import Entry
from bearings.languages.rust import keys
from bearings.languages.rust.extract.attribute_uses import note_settings
from bearings.languages.rust.extract.attributes import Preamble
from bearings.languages.rust.extract.reader import Reader
from bearings.languages.rust.syntax.grammar import first_of, source_of

MAX_SIGNATURE_BYTES: Final = 1000  # More than is shown; a table's whole text need not be decoded.


def define(
    reader: Reader, node: Node, preamble: Preamble, kind: str, name: str, end: Node | None, flags: int = 0
) -> int:
    """Add an item's symbol, and make it the source of the sites that follow. Its signature is what precedes `end`."""
    holder, text = reader.holder, source_of(node)
    length = len(text) if end is None else end.start_byte - node.start_byte
    signature = text[: min(length, MAX_SIGNATURE_BYTES)].decode("utf-8", "replace").rstrip(" \n\t=;,")
    is_function = kind in kinds.FUNCTION_KINDS or kind == "test"
    flags |= holder.flags
    is_searched = (is_function or kind == "macro") and not flags & kinds.TEST
    reader.source = reader.facts.define(
        f"{reader.facts.path} {'fn' if is_function else kind} {holder.identity_of(name)}",
        kind,
        holder.qualifier,
        name,
        (preamble.first or node).start_point[0] + reader.first_line,
        node.end_point[0] + reader.first_line,
        signature,
        preamble.doc,
        flags,
        text if is_searched else b"",
    )
    for attribute in preamble.settings:
        note_settings(reader, attribute)
    return reader.source


def publish(reader: Reader, node: Node, name: str, entry: Entry, scope: str) -> None:
    holder = reader.holder
    entry.condition = holder.condition
    if holder.kind == "impl":
        key = keys.member(holder.type_name, name)
    elif holder.kind == "trait":
        key = keys.trait_member(name)
    else:
        key = keys.item(reader.facts.path, scope, name)
        if first_of(node).type == "visibility_modifier":
            entry.flags |= keys.PUBLIC
        if entry.flags & keys.PUBLIC and name != keys.GLOB:
            publish_export(reader, name, scope)
    reader.facts.publish(key, entry)


def publish_export(reader: Reader, name: str, scope: str) -> None:
    reader.facts.publish(keys.exporters(name), Entry("export", origin=scope))


def publish_owner(reader: Reader, entry: Entry) -> None:
    reader.facts.publish(keys.owner(reader.facts.path, reader.context.owner), entry)


def note_other_name(reader: Reader, original: str, name: str, *, is_shared: bool) -> None:
    if name != original and original[:1].isupper():
        reader.renamed.append((original, name))
        if is_shared:
            reader.facts.publish(keys.other_names(original), Entry("name", names=(name,)))
