"""Rust."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from bearings.languages.language import MANIFEST, Language, SourceFile

if TYPE_CHECKING:
    from bearings.facts.file_facts import Facts
    from bearings.semantics.linker import Linker
    from bearings.semantics.lookups import Lookups


class Rust(Language):
    name = "rust"
    dialects: ClassVar = {".rs": "rust"}

    def extract(self, file: SourceFile, facts: Facts) -> None:
        if file.dialect == MANIFEST:
            from bearings.languages.rust.extract.manifest import extract_manifest

            extract_manifest(file, facts)
        else:
            from bearings.languages.rust.extract.files import extract_file

            extract_file(file, facts)

    def linker(self, table: Lookups) -> Linker:
        from bearings.languages.rust.link.edges import RustLinker
        from bearings.languages.rust.link.rules import Rules

        return RustLinker(Rules(table))

    def is_manifest(self, name: str) -> bool:
        return name == "Cargo.toml"
