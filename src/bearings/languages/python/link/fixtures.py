"""The fixtures that pytest passes to tests."""

from __future__ import annotations

import posixpath
from typing import Final

from bearings.facts import kinds
from bearings.facts.entries import Entry
from bearings.languages.python import keys
from bearings.languages.python.link import (
    finding,
    modules,
    special_methods,
)
from bearings.semantics.instances import outside_name
from bearings.semantics.linker import named_entries
from bearings.semantics.resolver import Resolver
from bearings.semantics.values import Value

GENERATORS: Final = ("Iterator", "Generator", "AsyncIterator", "AsyncGenerator")


def find(resolver: Resolver, name: str, asker: int) -> Entry | None:
    """What a parameter of a function asks for: the file's own fixture, or the nearest `conftest.py`'s."""
    places = [keys.place_of(resolver.path)]
    places += [keys.child_place(folder, "conftest") for folder in finding.ancestors(posixpath.dirname(resolver.path))]
    for place in places:
        value = modules.value_of(resolver, resolver.table.lookup(f"{place}:{name}"), None, None)
        for entry in named_entries(value, kinds.REFERENCES):
            if entry.flags & keys.FIXTURE and entry.id != asker:
                return entry
    return None


def value_of(resolver: Resolver, name: str) -> Value:
    fixture = find(resolver, name, 0)
    value = None if fixture is None else resolver.type_of(fixture)
    if outside_name(value) in GENERATORS:
        return special_methods.element(resolver, value)
    return special_methods.awaited(resolver, value) or value
