"""What a project's `.clangd` says of how it is compiled. clangd reads the file too, and applies the rest."""

import functools
import os
from typing import Any, NamedTuple

from bearings.diagnostics import configurations, source
from bearings.diagnostics.failures import CannotCheckError

MAX_CHARACTERS = 100_000  # Real ones have a few hundred, and the YAML reader is slow.


class ClangdSettings(NamedTuple):
    database_folders: tuple[str, ...] = ()
    by_path: bool = False
    """Whether different files have different databases."""
    added: tuple[str, ...] = ()
    """The flags added for any file."""
    compilers: tuple[str, ...] = ()


def read(folder: str) -> ClangdSettings:
    folders: list[str] = []
    added: list[str] = []
    compilers: list[str] = []
    by_path = False
    for fragment in _fragments(os.path.join(folder, ".clangd")):
        flags = configurations.table(fragment, "CompileFlags")
        database = flags.get("CompilationDatabase")
        if isinstance(database, str) and "\0" not in database:
            by_path |= "If" in fragment
            if database not in ("Ancestors", "None"):
                folders.insert(0, os.path.normpath(os.path.join(folder, database)))  # A later fragment wins.
        listed = flags.get("Add")
        added += [flag for flag in (listed if isinstance(listed, list) else [listed]) if isinstance(flag, str)]
        if isinstance(compiler := flags.get("Compiler"), str):
            compilers.append(compiler)
    return ClangdSettings(tuple(folders), by_path, tuple(added), tuple(compilers))


def _fragments(path: str) -> list[dict[str, Any]]:
    try:
        text = source.read(path)
    except CannotCheckError:
        return []
    return _parse(text) if len(text) <= MAX_CHARACTERS else []


@functools.lru_cache(maxsize=16)
def _parse(text: str) -> list[dict[str, Any]]:
    from ruamel.yaml import YAML  # Slow to load, and most projects have no such file.
    from ruamel.yaml.error import YAMLError

    try:
        return [each for each in YAML(typ="base").load_all(text) if isinstance(each, dict)]
    except (YAMLError, RecursionError):
        return []
