"""Turns a Python file into facts."""

from __future__ import annotations

import posixpath

from bearings.languages.kit.trees import MAX_UNPARSED_RANGES
from bearings.languages.language import SourceFile
from bearings.languages.old.expressions import Op
from bearings.languages.old.facts import Entry, Facts
from bearings.languages.python import keys
from bearings.languages.python.classes import Classes
from bearings.languages.python.scopes import UNBOUND, Held, Namespace


def extract(file: SourceFile, facts: Facts) -> None:
    _publish_module(file.path, facts)
    reader = Classes(facts, file.text.decode("utf-8", "replace"))
    facts.definitions[0].doc = reader.docstring(0)
    reader.block(-1)
    reader.names = {}
    reader.finish_frame()
    for namespace in reader.namespaces:
        _publish_members(reader, namespace)
    broken = {*facts.unparsed, *[(line, line) for line in reader.layout.broken_lines]}
    facts.unparsed = sorted(broken)[:MAX_UNPARSED_RANGES]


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


def _publish_members(reader: Classes, namespace: Namespace) -> None:
    publish, members = reader.facts.publish, namespace.members
    for name, entries in namespace.entries.items():
        for entry in entries:
            publish(members + name, entry)
    for name, variable in namespace.variables.items():
        flags = variable.flags
        value: Held
        if variable.kind == "enumerator":
            value = reader.add(Op("instance", (namespace.type,)))
        elif variable.declared != UNBOUND:
            value, flags = variable.declared, flags | keys.DECLARED
        else:
            value = variable.values[0] if len(variable.values) == 1 else reader.either(variable.values)
        publish(members + name, Entry(variable.kind, variable.id, reader.inliner.inline(value), flags=flags))
