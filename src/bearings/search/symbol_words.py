"""The searchable words of a file's symbols, field by field."""

import re
from array import array
from typing import Final

from bearings.facts import kinds
from bearings.facts.block import Words
from bearings.facts.entries import MAX_DOC, MAX_NAME, MAX_SIGNATURE, Definition
from bearings.search import words
from bearings.search.words import Piece

FIELDS: Final = ("name", "joined", "scope", "doc", "body")
MAX_BODY_WORDS: Final = 2000  # A body with more distinct words is a table, and would match every query.
PATH_SALT: Final = 0x9E3779B9  # Gives the words of paths their own posting lists.

_NO_WORDS: Final[set[bytes]] = set()
_LAST_SCOPE: Final = re.compile(r"\w+(?=(<.*>)?\W*$)")
_SIGNATURE_SEARCHED: Final = kinds.FUNCTION_KINDS | kinds.TYPE_KINDS


def symbol_words(definitions: list[Definition], path: str, *, in_tests: bool) -> Words:
    """The packed words of each symbol's `FIELDS` in turn, and the stems in which substrings are looked for.

    The file comes first. Tests rank low, so the words of their bodies and signatures would never bring one up.
    """
    found: list[bytes] = []
    in_names: set[Piece] = set()
    scopes: dict[str, bytes] = {}
    for definition in definitions:
        is_file = not found
        name: str = definition.name[:MAX_NAME]
        parts = words.pieces_of_name(name.rpartition(".")[0] if is_file else name)
        in_names.update(parts)
        found.append(parts[0].own if len(parts) == 1 else b"".join([piece.own for piece in parts]))
        found.append(parts[0].joined if len(parts) == 1 else b"".join([piece.joined for piece in parts]))
        qualifier: str = definition.qualifier
        if qualifier not in scopes:
            scopes[qualifier] = _scope_words(qualifier)
        found.append(_path_words(path, in_names) if is_file else scopes[qualifier])
        _add_text_words(found, definition, parts, in_tests)
    stems = {word.stem for piece in in_names for word in piece.words}
    sizes = array("H", [len(packed) for packed in found])
    return Words(sizes.tobytes(), b"".join(found), "\0".join(stems).encode())


def _add_text_words(found: list[bytes], definition: Definition, name: list[Piece], in_tests: bool) -> None:
    """Add the fields `doc` and `body`. A body's words are those that neither the name nor the doc has."""
    doc: str = definition.doc
    body: bytes = definition.body
    if not in_tests and definition.kind in _SIGNATURE_SEARCHED:
        doc = f"{definition.signature[:MAX_SIGNATURE].replace(definition.name, '', 1)} {doc}"
    in_doc = words.of_text(doc[:MAX_DOC].encode("utf-8", "replace")) if doc else _NO_WORDS
    found.append(b"".join(in_doc) if doc else b"")
    if not body or in_tests:
        found.append(b"")
        return
    in_body = words.of_text(body)
    in_body -= in_doc
    for piece in name:
        for word in piece.words:
            in_body.discard(word.packed)
    found.append(b"".join(in_body) if len(in_body) <= MAX_BODY_WORDS else b"")


def _path_words(path: str, in_names: set[Piece]) -> bytes:
    stem = path.rpartition(".")[0]
    in_names.update(words.pieces_of_name(stem))
    return array("I", {word ^ PATH_SALT for word in words.unpacked(words.of_name(stem))}).tobytes()


def _scope_words(qualifier: str) -> bytes:
    last = _LAST_SCOPE.search(qualifier[-200:])
    return words.of_name(last[0]) if last else b""
