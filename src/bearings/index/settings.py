"""The settings of indexing."""

from msgspec import Struct

from bearings.languages.registry import DIALECTS
from bearings.workspace import settings


class IndexSettings(Struct, frozen=True):
    exclude: list[str]
    extensions: dict[str, str]
    macros: list[str]
    max_file_mb: int
    max_files: int
    watch: bool


def _is_extension_table(value: object) -> bool:
    return isinstance(value, dict) and all(
        isinstance(dialect, str) and dialect.lower() in DIALECTS and suffix.lstrip("*.").isalnum()
        for suffix, dialect in value.items()
    )


_KEYS = {
    "exclude": settings.strings(),
    "extensions": settings.Key(
        {}, _is_extension_table, f'a table such as {{".inc" = "cpp"}}, with values from {", ".join(DIALECTS)}'
    ),
    "macros": settings.strings(),
    # SQLite's amalgamation has 9 MB. A syntax tree takes some 50 times its file's size, and a worker has 3 GB.
    "max_file_mb": settings.number(16, 1, 48),
    # Four times the Linux kernel; more is usually a root chosen by mistake.
    "max_files": settings.number(250_000, 1, user_only=True),
    "watch": settings.flag(True),
}


def read_settings(root: str) -> IndexSettings:
    values = settings.read_section("index", _KEYS, root)
    extensions = values["extensions"].items()
    values["extensions"] = {"." + suffix.lstrip("*."): dialect.lower() for suffix, dialect in extensions}
    return IndexSettings(**values)
