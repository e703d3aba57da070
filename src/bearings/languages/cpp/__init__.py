"""C and C++.

Source is read from tokens, with no grammar: unexpanded macros break a grammar in most real files, and parsing and
walking a tree costs more than this whole extractor.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, ClassVar

from bearings.languages.cpp.keys import FILE, FRAGMENT_SUFFIXES, HEADER_SUFFIXES, MODULE_SUFFIXES, SOURCE_SUFFIXES
from bearings.languages.language import Language, SourceFile

if TYPE_CHECKING:
    from bearings.facts.file_facts import Facts
    from bearings.semantics.linker import Linker
    from bearings.semantics.lookups import Lookups


class Cpp(Language):
    name = "cpp"
    dialects: ClassVar = {
        **dict.fromkeys(SOURCE_SUFFIXES + HEADER_SUFFIXES + MODULE_SUFFIXES, "cpp"),
        ".C": "cpp",
        ".c": "c",
    }
    fragments: ClassVar = dict.fromkeys(FRAGMENT_SUFFIXES, "cpp")
    has_macros = True

    def extract(self, file: SourceFile, facts: Facts) -> None:
        from bearings.languages.cpp.extract.file import extract

        extract(file, facts)

    def linker(self, table: Lookups) -> Linker:
        from bearings.languages.cpp.link.linker import CppLinker

        return CppLinker(table)

    def fragment_key(self, name: str) -> str:
        return FILE + name

    def survey(self, text: bytes) -> list[str]:
        from bearings.languages.cpp.syntax.macros import survey

        return survey(text)

    def classify(self, definitions: Iterable[str], configured: Sequence[str]) -> dict[str, str]:
        from bearings.languages.cpp.syntax.macros import classify

        return classify(definitions, configured)
