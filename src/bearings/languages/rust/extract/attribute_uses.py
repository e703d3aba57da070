"""Makes the sites of what attributes name: derived traits, and the functions and types of serde and its like."""

from __future__ import annotations

import re
from typing import Final

from tree_sitter import Node

from bearings.facts.expressions import Expr, Name, Op
from bearings.facts.kinds import INHERITS, REFERENCES, USES_TYPE
from bearings.languages.rust import operations
from bearings.languages.rust.extract.reader import Reader
from bearings.languages.rust.syntax.grammar import source_of

BUILT_IN_DERIVES: Final = frozenset(
    {b"Clone", b"Copy", b"Debug", b"Default", b"Eq", b"Hash", b"Ord", b"PartialEq", b"PartialOrd"}
)
# The settings whose string is a path. Any other string may be a function's name by chance, as in `rename = "new"`.
PATH_SETTINGS: Final = frozenset(
    {b"with", b"getter", b"custom", b"function", b"func", b"validate", b"map", b"and_then"}
)
PATH_ENDINGS: Final = (b"_with", b"_if", b"_fn")
SERDE_SETTINGS: Final = frozenset({b"default", b"from", b"try_from", b"into", b"remote"})

_DERIVE: Final = re.compile(rb"\bderive\s*\(([^)]*)\)")
_PATH: Final = re.compile(rb"[\w:]+")
_SERDE: Final = re.compile(rb"\b(?:serde|schemars|darling)\s*\(")
_SETTING: Final = re.compile(
    rb"""\b(\w++)\s*+=\s*+(?:"((?:\w++::)*+[A-Za-z_]\w*+)(?:::<[^"]*+)?"|((?:\w++::)*+[A-Za-z_]\w*+)(?=\s*+[,()]))"""
    rb"""|"(?:[^"\\]|\\.)*+"|//[^\n]*+""",
    re.DOTALL,
)


def note_derives(reader: Reader, attribute: Node) -> None:
    for listed in _DERIVE.finditer(source_of(attribute)):
        for path in _PATH.finditer(listed[1]):
            if path[0] not in BUILT_IN_DERIVES:
                trait = operations.named_type(reader.context.scope, path[0].decode(), [])
                reader.site_within(INHERITS, attribute, listed.start(1) + path.start(), trait)


def note_settings(reader: Reader, attribute: Node) -> None:
    """Each `name = path` and `name = "path"`."""
    text = source_of(attribute)
    is_serde = _SERDE.search(text) is not None
    for setting in _SETTING.finditer(text):
        name = setting[1]
        if setting[3] and setting[3] not in (b"true", b"false"):
            _note_path(reader, attribute, setting.start(3), setting[3].decode())
        elif setting[2] and (
            name in PATH_SETTINGS or name.endswith(PATH_ENDINGS) or (is_serde and name in SERDE_SETTINGS)
        ):
            path = setting[2].decode()
            _note_path(reader, attribute, setting.start(2), path)
            if is_serde and name == b"with":  # A module, of which serde calls two functions.
                for function in ("serialize", "deserialize"):
                    reader.site_within(REFERENCES, attribute, setting.start(2), _member(reader, path, function))


def _note_path(reader: Reader, attribute: Node, offset: int, path: str) -> None:
    scope = reader.context.scope
    holder, _, name = path.rpartition("::")
    named = _member(reader, holder, name) if holder else Name(scope, name)
    reader.site_within(REFERENCES, attribute, offset + len(path) - len(name), named)
    while holder:
        outer, _, name = holder.rpartition("::")
        if name not in ("crate", "self", "super", "Self"):
            reader.site_within(
                USES_TYPE, attribute, offset + len(holder) - len(name), operations.named_type(scope, holder, [])
            )
        holder = outer


def _member(reader: Reader, holder: str, name: str) -> Expr:
    context = reader.context
    type_ = context.self_type if holder == "Self" else operations.named_type(context.scope, holder, [])
    return Op(operations.ASSOCIATED, (type_, name, reader.place(), None))
