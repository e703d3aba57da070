"""Turns what was read into symbols and table entries: their names, keys, signatures and doc comments."""

from __future__ import annotations

import re
from typing import Final

from bearings.facts.entries import Entry
from bearings.facts.kinds import UNLIKELY
from bearings.languages.cpp import keys
from bearings.languages.cpp.extract.reader import Reader

MAX_SIGNATURE_TOKENS: Final = 150  # They fill the 300 characters that are kept.
MAX_SIGNATURE_ROW: Final = 400  # Characters. A longer row is generated, and may hold thousands of declarations.
NEEDLESS_SPACE: Final = re.compile(r"(?<=[(\[<~.]) | (?=[)\]>,(\[<*&.])| (?=::)|(?<=::) ")


def publish(reader: Reader, name: str, entry: Entry, local: bool = True) -> str:
    """Enter a member of the current owner, and give its key. What a header declares is never local to it."""
    owner = reader.owner
    if reader.is_unlikely:
        entry.flags |= keys.UNLIKELY
    key = (owner.members or owner.qualifier) + name
    if not owner.members and (owner.in_function or (local and reader.in_source)):
        reader.local_keys[key] = None
        key = keys.local_key(reader.path, key)
    reader.facts.publish(key, entry)
    return key


def define(
    reader: Reader, kind: str, name: str, stop: int, last: int, flags: int = 0, identity: str = "", qualifier: str = ""
) -> int:
    """Add the current declaration, whose signature ends before the token `stop` and whose span ends at `last`."""
    cursor = reader.cursor
    line = cursor.line(reader.start)
    signature = _signature(reader, reader.start, stop)
    reader.is_unlikely = bool(reader.unlikely) and cursor.line(stop - 1) - 1 in reader.unlikely
    if reader.is_unlikely:
        flags |= UNLIKELY
    end_line = max(line, cursor.line(min(last, cursor.count - 1)))
    qualifier = qualifier or reader.owner.qualifier
    identity = identity or f"{reader.path} {kind} {qualifier}{name}"
    doc = _doc(reader, line, last, end_line)
    return reader.facts.define(identity, kind, qualifier, name, line, end_line, signature, doc, flags)


def attach_body(reader: Reader, first: int, last: int) -> None:
    """Let the words between two tokens find the symbol that was just defined."""
    first_line, last_line = reader.cursor.line(first), reader.cursor.line(last)
    lines = reader.text.lines
    if first_line != last_line or len(lines[first_line - 1]) < MAX_SIGNATURE_ROW:
        reader.facts.definitions[-1].body = b"\n".join(lines[first_line - 1 : last_line])


def _doc(reader: Reader, line: int, last: int, end_line: int) -> str:
    text, cursor = reader.text, reader.cursor
    row = (line if reader.lead == reader.start else cursor.line(reader.lead)) - 1
    doc = ""
    if row - 1 in text.comments and cursor.starts_line(reader.lead):
        doc = text.comment_above(row)
    if not doc and end_line - 1 in text.comments and reader.tokens[last] != "}":
        doc = text.comment_beside(end_line - 1)
    return doc


def _signature(reader: Reader, start: int, stop: int) -> str:
    cursor = reader.cursor
    if (
        cursor.starts_line(start)
        and stop - start < MAX_SIGNATURE_TOKENS
        and not (cursor.first_row or reader.is_expanding)
    ):
        typed = _signature_as_typed(reader, cursor.line(start) - 1, stop)
        if typed:
            return typed
    spelt = " ".join(reader.tokens[start : min(stop, start + MAX_SIGNATURE_TOKENS)])
    return NEEDLESS_SPACE.sub("", spelt).replace('"', '"…"').replace("'", "'…'")


def _signature_as_typed(reader: Reader, row: int, stop: int) -> str:
    """From the start of a row up to a token; nothing where that token's place in its row is hard to tell."""
    tokens, starts, code = reader.tokens, reader.cursor.starts, reader.text.code
    last = max(row, reader.cursor.line(stop) - 1)
    mark = tokens[stop]
    if stop == starts[last]:
        last -= 1
        text = " ".join(code[row : last + 1])
    elif mark in (";", "{", ",") and len(code[last]) < MAX_SIGNATURE_ROW and tokens.index(mark, starts[last]) == stop:
        text = code[last].partition(mark)[0]
        if last > row:
            text = " ".join(code[row:last]) + " " + text
    else:
        return ""
    if '"' not in text and "'" not in text:
        return text.rstrip()
    return reader.text.written(row, last).strip().rstrip(";{, ") if stop + 1 >= starts[last + 1] else ""
