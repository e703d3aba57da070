"""Python."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from bearings.languages.language import MANIFEST, Language, SourceFile

if TYPE_CHECKING:
    from bearings.graph.facts import Facts
    from bearings.graph.linker import Linker


class Python(Language):
    name = "python"
    dialects: ClassVar = {".py": "python", ".pyi": "python"}

    def extract(self, file: SourceFile, facts: Facts) -> None:
        if file.dialect == MANIFEST:
            from bearings.languages.python.manifests import extract
        else:
            from bearings.languages.python.extract import extract

        extract(file, facts)

    def linker(self) -> type[Linker]:
        from bearings.languages.python.rules import Rules

        return Rules

    def is_manifest(self, name: str) -> bool:
        return name in {"pyproject.toml", "setup.cfg"}
