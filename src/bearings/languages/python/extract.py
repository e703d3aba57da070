"""Turns a Python file into facts."""

from __future__ import annotations

import posixpath

from bearings.graph.facts import Entry, Facts
from bearings.languages.language import SourceFile
from bearings.languages.python import keys
from bearings.languages.python.definitions import Definitions
from bearings.languages.python.grammar import parse
from bearings.languages.python.scopes import UNBOUND, Namespace
from bearings.languages.syntax import unparsed_ranges


def extract(file: SourceFile, facts: Facts) -> None:
    _publish_module(file.path, facts)
    text = file.text
    root = parse(text).root_node
    facts.unparsed = unparsed_ranges(root)
    reader = Definitions(facts, text)
    facts.definitions[0].doc = reader.docstring(0, len(text))
    try:
        reader.block(root)
        reader.names = {}
        reader.finish_frame()
    finally:
        for namespace in reader.namespaces:
            _publish_variables(reader, namespace)
        reader.frame.pending.clear()  # It refers back to the reader, and the workers collect no cycles.


def _publish_module(path: str, facts: Facts) -> None:
    place = keys.place_of(path)
    facts.publish(keys.MODULE + place, Entry("file", facts.file_id, members=place + ":"))
    folder, name = posixpath.split(place)
    dotted = name
    while name.isidentifier():
        facts.publish(keys.IMPORTABLE + dotted, Entry("importable", data=folder))
        folder, name = posixpath.split(folder)
        dotted = f"{name}.{dotted}"
    if path.rpartition("/")[2] == "setup.py":
        facts.publish(keys.PROJECT + posixpath.dirname(path), Entry("project", data=[]))


def _publish_variables(reader: Definitions, namespace: Namespace) -> None:
    facts = reader.facts
    for name, variable in namespace.variables.items():
        flags = variable.flags
        if variable.kind == "enumerator":
            value = namespace.instance
        elif variable.declared != UNBOUND:
            value, flags = variable.declared, flags | keys.DECLARED
        else:
            value = variable.values[0] if len(variable.values) == 1 else reader.either(variable.values)
        entry = Entry(variable.kind, variable.id, facts.inline(value), flags=flags)
        facts.publish(namespace.members + name.decode("utf-8", "replace"), entry)
