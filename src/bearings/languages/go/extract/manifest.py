"""Reads go.mod and go.work."""

from __future__ import annotations

import posixpath
import re
from typing import Final

from bearings.facts.entries import Entry
from bearings.facts.file_facts import Facts
from bearings.languages.go import keys
from bearings.languages.language import SourceFile

_WORD: Final = re.compile(r'//.*|"[^"]*"|`[^`]*`|=>|[()]|(?:(?!//|=>)[^\s()])+')


def extract_manifest(file: SourceFile, facts: Facts) -> None:
    folder, name = posixpath.split(file.path)
    module = ""
    places: list[str] = []
    for words in directives(file.text.decode("utf-8", "replace")):
        if words[0] == "module":
            module = words[1]
        elif words[0] == "use":
            places += ["", words[1]]
        elif words[0] == "replace" and words[-2] == "=>":  # With a version after it, it is no folder.
            places += [words[1], words[-1]]
    facts.publish(keys.manifest(folder, name), Entry("manifest", name=module, origin=folder, names=tuple(places)))
    if module:
        facts.publish(keys.module(module), Entry("manifest", origin=folder))


def directives(text: str) -> list[list[str]]:
    """Each with its verb and at least one more word, also where a block shares the verb."""
    found: list[list[str]] = []
    verb: list[str] = []
    for line in text.split("\n"):
        words = [word.strip('"`') for word in _WORD.findall(line) if not word.startswith("//")]
        if words[-1:] == ["("]:
            verb = words[:1]
        elif words == [")"]:
            verb = []
        elif len(verb + words) > 1:
            found.append(verb + words)
    return found
