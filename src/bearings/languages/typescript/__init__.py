"""TypeScript and JavaScript."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from bearings.languages.language import Language, SourceFile

if TYPE_CHECKING:
    from bearings.graph.facts import Facts
    from bearings.graph.linker import Linker


class TypeScript(Language):
    name = "typescript"
    dialects: ClassVar = {".ts": "typescript", ".tsx": "tsx", ".js": "javascript"}

    def extract(self, file: SourceFile, facts: Facts) -> None:
        from bearings.languages.typescript.extract import extract

        extract(file, facts)

    def linker(self) -> type[Linker]:
        from bearings.languages.typescript.rules import Rules

        return Rules
