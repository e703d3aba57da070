"""C and C++."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from bearings.languages.language import Language, SourceFile

if TYPE_CHECKING:
    from bearings.graph.facts import Facts
    from bearings.graph.linker import Linker


class Cpp(Language):
    name = "cpp"
    dialects: ClassVar = {".c": "c", **dict.fromkeys((".cc", ".cpp", ".cxx", ".h", ".hpp"), "cpp")}

    def extract(self, file: SourceFile, facts: Facts) -> None:
        from bearings.languages.cpp.extract import extract

        extract(file, facts)

    def linker(self) -> type[Linker]:
        from bearings.languages.cpp.rules import Rules

        return Rules
