"""TypeScript and JavaScript."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from bearings.languages.language import MANIFEST, Language, SourceFile

if TYPE_CHECKING:
    from bearings.graph.facts import Facts
    from bearings.graph.linker import Linker


class TypeScript(Language):
    name = "typescript"
    dialects: ClassVar = {
        **dict.fromkeys((".ts", ".mts", ".cts"), "typescript"),
        ".tsx": "tsx",
        **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "javascript"),
    }

    def extract(self, file: SourceFile, facts: Facts) -> None:
        if file.dialect == MANIFEST:
            from bearings.languages.typescript.manifests import extract_manifest

            extract_manifest(file, facts)
        else:
            from bearings.languages.typescript.extract.source import extract_source

            extract_source(file, facts)

    def linker(self) -> type[Linker]:
        from bearings.languages.typescript.link.rules import Rules

        return Rules

    def is_manifest(self, name: str) -> bool:
        return name == "package.json" or (name.endswith(".json") and ("tsconfig" in name or "jsconfig" in name))
