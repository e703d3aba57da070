"""Java."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from bearings.languages.language import MANIFEST, Language, SourceFile

if TYPE_CHECKING:
    from bearings.facts.file_facts import Facts
    from bearings.semantics.linker import Linker
    from bearings.semantics.lookups import Lookups


class Java(Language):
    name = "java"
    dialects: ClassVar = {".java": "java"}

    def extract(self, file: SourceFile, facts: Facts) -> None:
        if file.dialect == MANIFEST:
            from bearings.languages.java.extract.manifest import extract_manifest

            extract_manifest(file, facts)
        else:
            from bearings.languages.java.extract.files import extract_file

            extract_file(file, facts)

    def linker(self, table: Lookups) -> Linker:
        from bearings.languages.java.link.edges import JavaLinker
        from bearings.languages.java.link.rules import Rules

        return JavaLinker(Rules(table))

    def is_manifest(self, name: str) -> bool:
        return name in ("pom.xml", "build.gradle", "build.gradle.kts")
