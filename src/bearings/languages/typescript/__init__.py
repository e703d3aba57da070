"""TypeScript and JavaScript."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, ClassVar

from bearings.languages.language import MANIFEST, Language, SourceFile

if TYPE_CHECKING:
    from bearings.facts.file_facts import Facts
    from bearings.semantics.linker import Linker
    from bearings.semantics.lookups import Lookups

_PRESET_WORD = (
    "base|common|shared|strict|strictest|recommended|paths|build|lib|library|internal|package|app|web|dom|browser|"
    r"server|bundler|esm|cjs|node\d*|next|nextjs|nest|nestjs|react|native|vite|vue|svelte|astro|remix|expo|workers?"
)
PRESET_NAME = re.compile(rf"(?:{_PRESET_WORD})(?:[-.](?:{_PRESET_WORD}))*\.json")
"""The customary names of shared configurations: `base.json` or `react-library.json`. Data may be called so too."""


class TypeScript(Language):
    name = "typescript"
    dialects: ClassVar = {
        **dict.fromkeys((".ts", ".mts", ".cts"), "typescript"),
        ".tsx": "tsx",
        ".vue": "vue",
        ".svelte": "svelte",
        **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "javascript"),
    }

    def extract(self, file: SourceFile, facts: Facts) -> None:
        if file.dialect == MANIFEST:
            from bearings.languages.typescript.extract.manifests import extract_manifest

            extract_manifest(file, facts)
        else:
            from bearings.languages.typescript.extract.source import extract_source

            extract_source(file, facts)

    def linker(self, table: Lookups) -> Linker:
        from bearings.languages.typescript.link.edges import Edges
        from bearings.languages.typescript.link.rules import Rules

        return Edges(Rules(table))

    def is_manifest(self, name: str) -> bool:
        return name.endswith(".json") and (is_surely_manifest(name) or PRESET_NAME.fullmatch(name) is not None)


def is_surely_manifest(name: str) -> bool:
    return name == "package.json" or "tsconfig" in name or "jsconfig" in name
