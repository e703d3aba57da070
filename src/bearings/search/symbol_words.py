"""The searchable words of a file's symbols, field by field."""

import re
from array import array
from collections.abc import Sequence

from bearings.facts import kinds
from bearings.facts.block import Words
from bearings.facts.entries import MAX_DOC, MAX_NAME, MAX_SIGNATURE, Definition
from bearings.search import words

FIELDS = ("name", "joined", "scope", "doc", "body")
MAX_BODY_WORDS = 2000  # A body with more distinct words is a table, and would match every query.
PATH_SALT = 0x9E3779B9  # Gives the words of paths their own posting lists.

_LAST_SCOPE = re.compile(r"\w+(?=(<.*>)?\W*$)")
_SIGNATURE_SEARCHED = kinds.FUNCTION_KINDS | kinds.TYPE_KINDS


def symbol_words(definitions: Sequence[Definition], path: str, *, in_tests: bool) -> Words:
    """The packed words of each symbol's `FIELDS` in turn, and the stems in which substrings are looked for.

    The file comes first. Tests rank low, so the words of their bodies and signatures would never bring one up.
    """
    folders = path.rpartition(".")[0]
    names = [definition.name[:MAX_NAME] for definition in definitions]
    names[0] = names[0].rpartition(".")[0]
    own, joined, stems = words.of_names([*names, folders])
    qualifiers = [definition.qualifier for definition in definitions]
    scopes = {qualifier: _scope_words(qualifier) for qualifier in set(qualifiers)}
    step = len(FIELDS)
    found = [b""] * (step * len(definitions))
    found[2::step] = map(scopes.__getitem__, qualifiers)
    found[2] = array("I", {word ^ PATH_SALT for word in words.unpacked(own.pop() + joined.pop())}).tobytes()
    found[0::step], found[1::step] = own, joined
    for at, definition in zip(range(0, len(found), step), definitions, strict=True):
        doc, body = definition.doc, definition.body
        if definition.kind in _SIGNATURE_SEARCHED and not in_tests:
            doc = f"{definition.signature[:MAX_SIGNATURE].replace(definition.name, '', 1)} {doc}"
        if doc:
            in_doc = words.of_text(doc[:MAX_DOC].encode("utf-8", "replace"))
            found[at + 3] = b"".join(in_doc)
        if body and not in_tests:
            in_body = words.of_text(body)
            in_body.difference_update(in_doc if doc else (), words.each(found[at]))
            if len(in_body) <= MAX_BODY_WORDS:
                found[at + 4] = b"".join(in_body)
    sizes = array("H", [len(packed) for packed in found])
    return Words(sizes.tobytes(), b"".join(found), "\0".join(stems).encode())


def _scope_words(qualifier: str) -> bytes:
    last = _LAST_SCOPE.search(qualifier[-200:])
    return words.of_name(last[0]) if last else b""
