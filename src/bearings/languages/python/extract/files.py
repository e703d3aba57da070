"""Turns a Python file into facts."""

from __future__ import annotations

import posixpath
import re
from contextlib import suppress
from typing import Final

from bearings.facts.entries import Entry
from bearings.facts.expressions import Op
from bearings.facts.file_facts import Facts
from bearings.facts.operations import INSTANCE
from bearings.languages.kit.trees import MAX_UNPARSED_RANGES
from bearings.languages.language import SourceFile
from bearings.languages.python import keys
from bearings.languages.python.extract import (
    functions,
    statements,
)
from bearings.languages.python.extract.reader import Reader
from bearings.languages.python.extract.records import (
    UNBOUND,
    Namespace,
)
from bearings.languages.python.syntax import spelling
from bearings.languages.python.syntax.cursor import Cursor
from bearings.languages.python.syntax.tokens import tokenize

_CODING: Final = re.compile(rb"(?:[ \t\f]*(?:#.*)?\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)")


def extract(file: SourceFile, facts: Facts) -> None:
    _publish_module(file.path, facts)
    text = _decoded(file.text)
    tokens = tokenize(text)
    reader = Reader(facts, text, Cursor(tokens))
    facts.definitions[0].doc = spelling.docstring(tokens.texts, 0)
    statements.block(reader, -1)
    functions.read_pending(reader, {})
    for namespace in reader.namespaces:
        _publish_members(reader, namespace)
    _publish_for_stars(reader)
    broken = facts.unparsed + [(line, line) for line in tokens.broken_lines]
    facts.unparsed = sorted(set(broken))[:MAX_UNPARSED_RANGES]


def _decoded(source: bytes) -> str:
    """In the encoding that it declares. A character of Shift JIS may end in the byte of a backslash."""
    declared = None if source.isascii() else _CODING.match(source)
    if declared is not None:
        with suppress(LookupError, ValueError):
            text = source.decode(declared.group(1).decode(), "replace")
            if text.count("\n") == source.count(b"\n"):
                return text.encode("utf-8", "replace").decode()  # Some codecs give lone surrogates.
    return source.decode("utf-8", "replace")


def _publish_module(path: str, facts: Facts) -> None:
    place = keys.place_of(path)
    facts.publish(keys.MODULE + place, Entry("file", facts.file_id, members=place + ":"))
    folder, name = posixpath.split(place)
    dotted = name
    while name.isidentifier():
        facts.publish(keys.IMPORTABLE + dotted, Entry("importable", origin=folder))
        folder, name = posixpath.split(folder)
        dotted = f"{name}.{dotted}"
    if path.rpartition("/")[2] == "setup.py":
        facts.publish(keys.PROJECT + posixpath.dirname(path), Entry("project"))


def _publish_members(reader: Reader, namespace: Namespace) -> None:
    for name, entries in namespace.entries.items():
        for entry in entries:
            reader.facts.publish(namespace.members + name, entry)
    for name, variable in namespace.variables.items():
        flags = variable.flags
        if variable.kind == "enumerator":
            value = reader.shared.add(Op(INSTANCE, (namespace.type,)))  # Not `self`, which may be of a subclass.
        elif variable.declared != UNBOUND:
            value = variable.declared
            flags |= keys.DECLARED
        else:
            value = reader.either(variable.values)
        if variable.id and namespace.has_bases and not name.startswith("__"):
            reader.sites.override(variable.id, variable.line, 0, reader.member(namespace.type, name))
        entry = Entry(variable.kind, variable.id, reader.inliner.inline(value), (), flags)
        reader.facts.publish(namespace.members + name, entry)


def _publish_for_stars(reader: Reader) -> None:
    """What leads from a name to the star imports that may bring it, so that not all of them need be tried."""
    module, facts = reader.module, reader.facts
    own = Entry("origin", origin=keys.last_name(module.members[:-1]))
    listed = module.entries.get(keys.EXPORTS)
    public = [name for name in [*module.entries, *module.variables] if name >= "A" and not name.startswith("_")]
    for name in dict.fromkeys(list(listed[0].names) if listed else public):
        facts.publish(keys.DEFINER + name, own)
    stars = module.entries.get(keys.STAR_IMPORTS, [])
    for position, star in enumerate(stars):
        facts.publish(keys.STARRER + star.origin, own)
        if len(stars) > keys.MAX_PLAIN_STARS:
            facts.publish(module.members + keys.STAR_IMPORTS + star.origin, Entry("alias", 0, star.type, (), position))
    if len(stars) > keys.MAX_PLAIN_STARS:
        facts.publish(module.members + keys.MANY_STARS, Entry("marker"))
