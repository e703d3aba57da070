"""Turns a Python file into facts."""

from __future__ import annotations

import posixpath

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


def extract(file: SourceFile, facts: Facts) -> None:
    _publish_module(file.path, facts)
    text = file.text.decode("utf-8", "replace")
    tokens = tokenize(text)
    reader = Reader(facts, text, Cursor(tokens))
    facts.definitions[0].doc = spelling.docstring(tokens.texts, 0)
    statements.block(reader, -1)
    functions.read_pending(reader, {})
    for namespace in reader.namespaces:
        _publish_members(reader, namespace)
    broken = facts.unparsed + [(line, line) for line in tokens.broken_lines]
    facts.unparsed = sorted(set(broken))[:MAX_UNPARSED_RANGES]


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
        entry = Entry(variable.kind, variable.id, reader.inliner.inline(value), (), flags)
        reader.facts.publish(namespace.members + name, entry)
