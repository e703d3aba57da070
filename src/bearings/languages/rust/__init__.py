"""Rust."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from bearings.languages.language import MANIFEST, Language, SourceFile

if TYPE_CHECKING:
    from bearings.graph.facts import Facts
    from bearings.graph.linker import Linker


class Rust(Language):
    name = "rust"
    dialects: ClassVar = {".rs": "rust"}

    def extract(self, file: SourceFile, facts: Facts) -> None:
        if file.dialect == MANIFEST:
            from bearings.languages.rust.manifest import extract_manifest

            extract_manifest(file, facts)
        else:
            from bearings.languages.rust.extract.items import ItemReader

            ItemReader(facts).read(file.text)

    def linker(self) -> type[Linker]:
        from bearings.languages.rust.link.rules import Rules

        return Rules

    def is_manifest(self, name: str) -> bool:
        return name == "Cargo.toml"
