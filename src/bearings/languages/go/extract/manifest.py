"""Publishes what go.mod and go.work say."""

from __future__ import annotations

import posixpath

from bearings.facts.entries import Entry
from bearings.facts.file_facts import Facts
from bearings.languages.go import keys
from bearings.languages.go.syntax.modules import directives, folders_in
from bearings.languages.language import SourceFile


def extract_manifest(file: SourceFile, facts: Facts) -> None:
    folder, name = posixpath.split(file.path)
    listed = directives(file.text.decode("utf-8", "replace"))
    module = ""
    for words in listed:
        if words[0] == "module":
            module = words[1]
    places: list[str] = []
    for replaced, written in folders_in(listed):
        places += [replaced, written]
    facts.publish(keys.manifest(folder, name), Entry("manifest", name=module, origin=folder, names=tuple(places)))
    if module:
        facts.publish(keys.module(module), Entry("manifest", origin=folder))
