"""The one account of every file in the roots: whether it is indexed, and if not, what it is and why.

`status`, `doctor`, `check`, the hooks, the notes of an answer and the page all read it, so they cannot disagree.
`diagnostics/coverage.py` adds which of these files can be checked. Paths are as replies show them.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

MAX_REPOSITORIES_NAMED = 3

# Shell, SQL and build scripts, data and prose are not listed: that nobody checks them makes no answer incomplete.
# A language that gains an extractor or a server needs no change here, since what is indexed or checked comes first.
_PROGRAMMING_LANGUAGES = {
    "ada": ".ada .adb .ads",
    "assembly": ".asm .s",
    "astro": ".astro",
    "clojure": ".clj .cljc .cljs",
    "cpp": ".ccm .cppm .cxxm .ixx",
    "crystal": ".cr",
    "csharp": ".cs",
    "cuda": ".cu .cuh .hip",
    "cython": ".pxd .pyx",
    "dart": ".dart",
    "elixir": ".ex .exs",
    "elm": ".elm",
    "erlang": ".erl .hrl",
    "fortran": ".f .f03 .f08 .f77 .f90 .f95",
    "fsharp": ".fs .fsi",
    "go": ".go",
    "groovy": ".groovy",
    "haskell": ".hs .lhs",
    "java": ".java",
    "julia": ".jl",
    "jupyter": ".ipynb",
    "kotlin": ".kt",
    "lisp": ".el .lisp .rkt .scm",
    "lua": ".lua",
    "nim": ".nim",
    "objective-c": ".m .mm",
    "ocaml": ".ml .mli",
    "pascal": ".pas",
    "perl": ".pl .pm",
    "php": ".php",
    "r": ".r",
    "ruby": ".rb",
    "scala": ".scala",
    "solidity": ".sol",
    "svelte": ".svelte",
    "swift": ".swift",
    "tcl": ".tcl",
    "verilog": ".sv .svh .v",
    "vhdl": ".vhdl",
    "visual-basic": ".vb",
    "vue": ".vue",
    "zig": ".zig",
}
LANGUAGE_NAMES = tuple(_PROGRAMMING_LANGUAGES)
_BY_EXTENSION = {extension: name for name, listed in _PROGRAMMING_LANGUAGES.items() for extension in listed.split()}


@dataclass(frozen=True)
class Account:
    """Each file that is not ignored is in one of these."""

    indexed: Mapping[str, str]
    """The source files in the graph, each with its dialect."""
    manifests: Collection[str]
    skipped: Mapping[str, str]
    """The source files, folders and links that are not in the graph, and why."""
    others: Collection[str]
    """Source in other languages, scripts, data and prose."""
    secrets: Collection[str]
    """Never read."""
    ignored_repositories: tuple[str, ...]
    """The repositories inside ignored folders, which the user may take for part of the workspace."""

    @cached_property
    def unsupported(self) -> list[str]:
        """The source files in a programming language that the graph does not know."""
        return sorted(path for path in self.others if other_language_of(path))

    @cached_property
    def unsupported_notes(self) -> list[str]:
        notes = []
        if counts := Counter(os.path.splitext(path)[1].lower() for path in self.unsupported):
            listed = ", ".join(f"{count:,} {extension}" for extension, count in sorted(counts.items()))
            notes.append(f"Not indexed, as their language is not supported: {listed}.")
        return notes

    @cached_property
    def ignored_notes(self) -> list[str]:
        notes = []
        if found := self.ignored_repositories:
            more = f" and {len(found) - MAX_REPOSITORIES_NAMED} more" if len(found) > MAX_REPOSITORIES_NAMED else ""
            named = ", ".join(found[:MAX_REPOSITORIES_NAMED]) + more
            notes.append(
                f"Repositories that git ignores here are not indexed: {named}. `bearings dirs add FOLDER` adds one."
            )
        return notes


def other_language_of(path: str) -> str | None:
    """The programming language of a file whose extension has no extractor or server of Bearings' own."""
    return _BY_EXTENSION.get(path[path.rfind(".") :].lower())
