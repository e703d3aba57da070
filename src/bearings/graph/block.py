"""One file's facts and edges, packed. A block's fields are joined end to end, file after file, to make columns."""

import re
from array import array
from collections.abc import Sequence

import msgspec
from msgspec import Struct

from bearings.graph import kinds
from bearings.graph.facts import MAX_DOC, MAX_NAME, MAX_SIGNATURE, Body, Entry, Facts
from bearings.graph.hashing import key_hash, name_hash
from bearings.graph.linker import Linked
from bearings.graph.symbol_words import symbol_words

NAME_MARK = "\x01"  # Stands for a symbol's name in its signature; the kernel's macros alone would repeat 200 MB.

_TEST_PATH = re.compile(
    r"(^|/)(tests?|testing|__tests__|__mocks__|specs?|unittests?|selftests|testdata|e2e|bench(es|marks?)?|fuzz)/"
    r"|(^|/)(tests?|test[_-][^/]*|conftest|[^/]*([_.-](test|tests|spec|unittest|bench|perftest)|(?-i:[a-z]Tests?)))\.\w+$",
    re.IGNORECASE,
)
_VENDORED_PATH = re.compile(r"(^|/)(_?vendor(ed)?|(third|3rd)[_-]?party|externals?|deps|node_modules)/", re.IGNORECASE)

_encode = msgspec.msgpack.Encoder().encode
_decode_body = msgspec.msgpack.Decoder(Body).decode
decode_entry = msgspec.msgpack.Decoder(Entry).decode


class Header(Struct, frozen=True, array_like=True, gc=False):
    """What is known of a file as a whole."""

    path: str
    language: str
    dialect: str
    digest: int
    skipped: str = ""
    """Why it has no facts."""
    unparsed: tuple[tuple[int, int], ...] = ()


class Block(Struct, array_like=True, gc=False):
    header: Header
    ids: bytes = b""
    name_hashes: bytes = b""
    spans: bytes = b""
    classes: bytes = b""
    """Kind and flags."""
    text_sizes: bytes = b""
    texts: bytes = b""
    """Qualifier, name, signature and doc, separated by NUL."""
    word_sizes: bytes = b""
    """In bytes, for each field of each symbol."""
    words: bytes = b""
    vocabulary: bytes = b""
    entry_keys: bytes = b""
    entry_sizes: bytes = b""
    entries: bytes = b""
    body: bytes = b""
    survey: bytes = b""


class Links(Struct, array_like=True, gc=False):
    edges: bytes = b""
    used: bytes = b""
    """The keys that linking looked up."""


BLOCK_COLUMNS = Block.__struct_fields__[1:]


def pack(header: Header, seed: int, facts: Facts, survey: Sequence[str], path_in_root: str) -> Block:
    file_flags = kinds.TEST if _TEST_PATH.search(path_in_root) else 0
    file_flags |= kinds.VENDORED if _VENDORED_PATH.search(path_in_root) else 0
    definitions = facts.definitions
    spans: list[int] = []
    classes: list[int] = []
    texts: list[bytes] = []
    codes = kinds.SYMBOL_KIND_CODES
    for definition in definitions:
        qualifier, name, signature, doc = definition.qualifier, definition.name, definition.signature, definition.doc
        spans += (definition.line, definition.end_line)
        classes += (
            codes[definition.kind],
            definition.flags | file_flags | (kinds.TEST if definition.kind == "test" else 0),
        )
        if "  " in signature or not signature.isprintable() or signature.strip() != signature:
            signature = " ".join(signature[: 8 * MAX_SIGNATURE].split())
        if len(signature) + len(doc) + len(name) + len(qualifier) > MAX_SIGNATURE:
            qualifier, name = qualifier[-MAX_NAME:], name[:MAX_NAME]
            signature, doc = _cut(signature, MAX_SIGNATURE), _cut(doc, MAX_DOC)
        texts.append(f"{qualifier}\0{name}\0{signature.replace(name, NAME_MARK, 1)}\0{doc}".encode("utf-8", "replace"))
    words, vocabulary = symbol_words(definitions, path_in_root, in_tests=bool(file_flags & kinds.TEST))
    entries = [_encode(entry) for _, entry in facts.entries]
    return Block(
        header,
        ids=array("q", [definition.id for definition in definitions]).tobytes(),
        name_hashes=array("I", [name_hash(definition.name) for definition in definitions]).tobytes(),
        spans=array("I", spans).tobytes(),
        classes=bytes(classes),
        text_sizes=array("I", list(map(len, texts))).tobytes(),
        texts=b"".join(texts),
        word_sizes=array("H", list(map(len, words))).tobytes(),
        words=b"".join(words),
        vocabulary="\0".join(vocabulary).encode(),
        entry_keys=array("Q", [key_hash(seed, key) for key, _ in facts.entries]).tobytes(),
        entry_sizes=array("I", list(map(len, entries))).tobytes(),
        entries=b"".join(entries),
        body=_encode(Body(facts.shared, facts.sites)) if facts.sites else b"",
        survey=pack_survey(survey),
    )


def pack_survey(survey: Sequence[str]) -> bytes:
    return _encode(survey) if survey else b""


def unpack_survey(packed: bytes) -> list[str]:
    return msgspec.msgpack.decode(packed, type=list[str]) if packed else []


def unpack_body(packed: bytes) -> Body:
    return _decode_body(packed) if packed else Body([], [])


def pack_links(linked: Linked) -> Links:
    return Links(array("q", linked.edges).tobytes(), array("I", set(linked.used)).tobytes())


def changed_keys(old: Block | None, new: Block | None) -> set[int]:
    """The keys under which two versions of a file publish different entries."""
    if old and new and old.entry_keys == new.entry_keys and old.entries == new.entries:
        return set()
    before, after = _published(old), _published(new)
    return {key for key in before.keys() | after.keys() if before.get(key) != after.get(key)}


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most] + "…"


def _published(block: Block | None) -> dict[int, bytes]:
    found: dict[int, bytes] = {}
    if block is not None:
        start = 0
        for key, size in zip(
            memoryview(block.entry_keys).cast("Q"), memoryview(block.entry_sizes).cast("I"), strict=True
        ):
            found[key] = found.get(key, b"") + block.entries[start : start + size]
            start += size
    return found
