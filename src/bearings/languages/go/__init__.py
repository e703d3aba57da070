"""Go."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from bearings.languages.language import MANIFEST, Language, SourceFile

if TYPE_CHECKING:
    from bearings.facts.file_facts import Facts
    from bearings.semantics.linker import Linker
    from bearings.semantics.lookups import Lookups


class Go(Language):
    name = "go"
    dialects: ClassVar = {".go": "go"}

    def extract(self, file: SourceFile, facts: Facts) -> None:
        if file.dialect == MANIFEST:
            from bearings.languages.go.extract.manifest import extract_manifest

            extract_manifest(file, facts)
        else:
            from bearings.languages.go.extract.files import extract_file

            extract_file(file, facts)

    def linker(self, table: Lookups) -> Linker:
        from bearings.languages.go.link.edges import GoLinker
        from bearings.languages.go.link.rules import Rules

        return GoLinker(Rules(table))

    def is_manifest(self, name: str) -> bool:
        return name in ("go.mod", "go.work")
