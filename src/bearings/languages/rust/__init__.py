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
        from bearings.languages.old import facts as old

        if file.dialect == MANIFEST:
            from bearings.languages.rust.manifest import extract_manifest

            extract_manifest(file, old.Facts(facts))
        else:
            from bearings.languages.rust.extract.items import ItemReader

            ItemReader(old.Facts(facts)).read(file.text)

    def linker(self, table: Lookups) -> Linker:
        from bearings.languages.old.linker import Adapter
        from bearings.languages.rust.link.rules import Rules

        return Adapter(table, Rules)

    def is_manifest(self, name: str) -> bool:
        return name == "Cargo.toml"
