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
    dialects: ClassVar = {".py": "python", ".pyi": "python", ".pyw": "python", ".ipynb": "jupyter"}

    def extract(self, file: SourceFile, facts: Facts) -> None:
        if file.dialect == MANIFEST:
            from bearings.languages.python.extract.manifests import extract
        elif file.dialect == "jupyter":
            from bearings.languages.python.extract.notebooks import extract
        else:
            from bearings.languages.python.extract.files import extract

        extract(file, facts)

    def linker(self, table: Lookups) -> Linker:
        from bearings.languages.python.link.rules import Edges, Rules

        return Edges(Rules(table))

    def is_manifest(self, name: str) -> bool:
        return name in {"pyproject.toml", "setup.cfg"}
