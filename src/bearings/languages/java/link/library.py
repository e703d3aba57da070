"""The JDK, by simple name, as far as `library.stub` describes it."""

from __future__ import annotations

from typing import Final

from bearings.languages.java import keys
from bearings.languages.java.extract.files import extract_file
from bearings.languages.kit.stubs import Stubs
from bearings.semantics.values import Instance, Outside, Static, Value

STUBS: Final = Stubs("bearings.languages.java.link", "library.stub", "java", extract_file)


def named(name: str) -> Value:
    found = STUBS.lookup(keys.top_level("", name))
    return Static(found[0]) if found else Outside(name)


def value(name: str) -> Instance:
    return Instance(STUBS.lookup(keys.top_level("", name))[0])


def name_of(type_: Instance) -> str:
    """Empty for a project's type."""
    if isinstance(type_.type, str):
        return type_.type
    return "" if type_.type.id else type_.type.name
