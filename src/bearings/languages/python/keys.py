"""What the extractor and the rules agree on: the table's keys and the flags of its entries.

A module is known by its *place*: its path with no extension and no `/__init__`, which a stub shares with its source.
Its members are under `place:name`, and theirs under `place:Class.name`.
"""

import builtins
from typing import Final

MODULE: Final = "module "
"""Followed by a place."""
IMPORTABLE: Final = "importable "
"""Followed by any dotted ending of a place. The entry's origin is the folder from which that name imports it."""
PROJECT: Final = "project "
"""Followed by a folder that holds a manifest. The entry's names are the source folders that it gives."""
SETTABLE: Final = "settable "
"""Followed by the name of any property that has a setter, which saves searching the bases for most assignments."""
PROTOCOL: Final = "protocol "
"""Followed by the name of a method. The entry's type is a protocol that has it."""
DEFINER: Final = "definer "
"""Followed by a name that a module defines or imports. The entry's origin is the module's own last name."""
STARRER: Final = "starrer "
"""The same, followed by the last name of a module that it imports `*` from."""

# Members that no identifier can collide with.
STAR_IMPORTS: Final = "*"
MANY_STARS: Final = "<many stars>"
"""Stands in a module with more than `MAX_PLAIN_STARS`. Each is then also under `*` and the last name of what it
imports, with its position as its flags."""
MAX_PLAIN_STARS: Final = 30  # So many can be tried one by one for every name.
EXPORTS: Final = "<all>"
METACLASS: Final = "<metaclass>"
REPLACED: Final = "#replaced"
"""Follows the key of a class that a later definition has taken the name of."""

# An entry's flags.
DECLARED: Final = 1
"""Its type was written, not inferred."""
OVERLOAD: Final = 2
STATIC_METHOD: Final = 4
CLASS_METHOD: Final = 8
CLASS_LEVEL: Final = 16
"""A field assigned in the class's body, where it may be a descriptor."""
FIXTURE: Final = 32
MAKES_INIT: Final = 64
"""A class whose decorator writes its `__init__`, if it has none."""

BUILTINS: Final = frozenset(dir(builtins))


def place_of(path: str) -> str:
    if "." not in path.rpartition("/")[2] or path.lower().endswith(".ipynb"):
        return path + "."  # A notebook, or a script with no extension, which no import can name.
    stem = path.rpartition(".")[0]
    folder, _, name = stem.rpartition("/")
    return folder if name == "__init__" else stem


def is_package(path: str) -> bool:
    return path.rpartition("/")[2].startswith("__init__.")


def is_stub(path: str) -> bool:
    return path.endswith(".pyi")


def child_place(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def last_name(place: str) -> str:
    return place.rpartition("/")[2]
