"""The keys of Java's entries. A scope is the key of a class, or empty for the file.

Methods, fields and types may share a name, so a field's and a type's are marked, in keys and in expressions.
"""

from typing import Final

FIELD: Final = "."
"""In an expression, this stands for a type or a package where there is no such field."""
TYPE: Final = ":"
CONSTRUCTOR: Final = "<init>"

# An entry's flags.
STATIC: Final = 1
PRIVATE: Final = 2
ABSTRACT: Final = 4
FINAL: Final = 8


def top_level(package: str, name: str) -> str:
    return f"type {package}.{name}"


def file(path: str) -> str:
    """Its `origin` is the package, and its `names` the imports, such as `a.B`, `a.*` and `static a.B.c`."""
    return f"file {path}"


def module(folder: str) -> str:
    """Its `name` is what other modules call it, and its `names` are those that it depends on."""
    return f"module {folder}"
