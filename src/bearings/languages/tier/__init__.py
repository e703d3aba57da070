"""The symbol tier: languages whose definitions are read, and whose calls and bases are matched by name alone."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, ClassVar

from bearings.languages.language import Language, SourceFile

if TYPE_CHECKING:
    from bearings.facts.file_facts import Facts
    from bearings.semantics.linker import Linker
    from bearings.semantics.lookups import Lookups


class SymbolTier(Language):
    """Its `DESCRIPTION` is in the module of this package that bears its name."""

    title: ClassVar[str]

    def extract(self, file: SourceFile, facts: Facts) -> None:
        from bearings.languages.tier.reader import extract

        extract(import_module(f"{__name__}.{self.name}").DESCRIPTION, file, facts)

    def linker(self, table: Lookups) -> Linker:
        from bearings.languages.kit.by_name import NameLinker
        from bearings.semantics.resolver import Resolver

        return NameLinker(Resolver(table))


class CSharp(SymbolTier):
    name, title = "csharp", "C#"
    dialects: ClassVar = {".cs": name}


class Kotlin(SymbolTier):
    name, title = "kotlin", "Kotlin"
    dialects: ClassVar = {".kt": name}


class Php(SymbolTier):
    name, title = "php", "PHP"
    dialects: ClassVar = {".php": name}


class Ruby(SymbolTier):
    name, title = "ruby", "Ruby"
    dialects: ClassVar = {".rb": name}


class Swift(SymbolTier):
    name, title = "swift", "Swift"
    dialects: ClassVar = {".swift": name}


SYMBOL_TIER = {language.name: language for language in (CSharp(), Kotlin(), Php(), Ruby(), Swift())}
