"""Python."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from bearings.languages.language import MANIFEST, Language, SourceFile

if TYPE_CHECKING:
    from bearings.facts.file_facts import Facts
    from bearings.semantics.linker import Linker
    from bearings.semantics.lookups import Lookups


class Python(Language):
    name = "python"
    dialects: ClassVar = {".py": "python", ".pyi": "python", ".pyw": "python"}

    def extract(self, file: SourceFile, facts: Facts) -> None:
        from bearings.languages.old import facts as old

        if file.dialect == MANIFEST:
            from bearings.languages.python.manifests import extract
        else:
            from bearings.languages.python.extract import extract

        extract(file, old.Facts(facts))

    def linker(self, table: Lookups) -> Linker:
        from bearings.languages.old.linker import Adapter
        from bearings.languages.python.rules import Rules

        return Adapter(table, Rules)

    def is_manifest(self, name: str) -> bool:
        return name in {"pyproject.toml", "setup.cfg"}
