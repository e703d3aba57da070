"""One file's facts and edges, packed. A block's fields are joined end to end, file after file, to make columns."""

import re
from array import array
from collections.abc import Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from bearings.graph import kinds, words
from bearings.graph.facts import Body, Entry, Facts
from bearings.graph.hashing import key_hash, name_hash
from bearings.graph.linker import Linked

MAX_SIGNATURE = 300
MAX_DOC = 1000
MAX_NAME = 1000
MAX_BODY_WORDS = 2000  # A body with more distinct words is a table, and would match every query.
NAME_MARK = "\x01"  # Stands for a symbol's name in its signature; the kernel's macros alone would repeat 200 MB.
PATH_SALT = 0x9E3779B9  # Gives the words of paths their own posting lists.
FIELDS = ("name", "joined", "scope", "doc", "body")
LINE_SHIFT, FILE_SHIFT = 5, 36
"""An edge is three integers: source, target, and its place, which packs file, line and kind."""

_TEST_PATH = re.compile(
    r"(^|/)(tests?|testing|__tests__|__mocks__|specs?|unittests?|selftests|testdata|e2e|bench(es|marks?)?|fuzz)/"
    r"|(^|/)(tests?|test[_-][^/]*|conftest|[^/]*([_.-](test|tests|spec|unittest|bench|perftest)|(?-i:[a-z]Tests?)))\.\w+$",
    re.IGNORECASE,
)
_VENDORED_PATH = re.compile(r"(^|/)(_?vendor(ed)?|(third|3rd)[_-]?party|externals?|deps|node_modules)/", re.IGNORECASE)
_LAST_SCOPE = re.compile(r"\w+(?=(<.*>)?\W*$)")
_SIGNATURE_SEARCHED = kinds.FUNCTION_KINDS | kinds.TYPE_KINDS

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
    word_counts: bytes = b""
    """One for each of `FIELDS`."""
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
    counts, found, vocabulary = _words(facts, path_in_root, in_tests=bool(file_flags & kinds.TEST))
    entries = [_encode(entry) for _, entry in facts.entries]
    return Block(
        header,
        ids=array("q", [definition.id for definition in definitions]).tobytes(),
        name_hashes=array("I", [name_hash(definition.name) for definition in definitions]).tobytes(),
        spans=array("I", spans).tobytes(),
        classes=bytes(classes),
        text_sizes=array("I", map(len, texts)).tobytes(),
        texts=b"".join(texts),
        word_counts=array("H", counts).tobytes(),
        words=found,
        vocabulary="\0".join(vocabulary).encode(),
        entry_keys=array("Q", [key_hash(seed, key) for key, _ in facts.entries]).tobytes(),
        entry_sizes=array("I", map(len, entries)).tobytes(),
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
    flat = linked.edges
    edges = [0] * (len(flat) // 4 * 3)
    edges[0::3], edges[1::3] = flat[1::4], flat[2::4]
    edges[2::3] = [line << LINE_SHIFT | kind for kind, line in zip(flat[0::4], flat[3::4], strict=True)]
    return Links(array("q", edges).tobytes(), array("I", linked.used).tobytes())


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


def _words(facts: Facts, path_in_root: str, *, in_tests: bool) -> tuple[list[int], bytes, set[str]]:
    """Each symbol's searchable words, field by field, and the stems in which substrings are looked for.

    Tests rank low, so the words of their bodies and signatures would never bring one into an answer.
    """
    counts: list[int] = []
    found: list[bytes] = []
    file, *definitions = facts.definitions
    path = path_in_root.rpartition(".")[0]
    in_path = {word ^ PATH_SALT for word in words.unpacked(b"".join(words.name_words(path)))}
    scopes = {file.qualifier: array("I", in_path).tobytes()}
    for definition in (replace(file, name=file.name.rpartition(".")[0]), *definitions):
        name, qualifier, doc, body = definition.name, definition.qualifier, definition.doc, definition.body
        scope = scopes.get(qualifier)
        if scope is None:
            last = _LAST_SCOPE.search(qualifier[-200:])
            scope = scopes[qualifier] = b"".join(words.name_words(last[0] if last else ""))
        own, joined = words.name_words(name[:MAX_NAME])
        found += (own, joined, scope)
        if definition.kind in _SIGNATURE_SEARCHED and not in_tests:
            doc = f"{definition.signature[:MAX_SIGNATURE].replace(name, '', 1)} {doc}"
        elif definition.kind == "file":
            scopes.clear()
        if not doc and not body:
            counts += (len(own) >> 2, len(joined) >> 2, len(scope) >> 2, 0, 0)
            continue
        in_doc = words.text_words(doc[:MAX_DOC].encode("utf-8", "replace"))
        in_body = words.text_words(body) if body and not in_tests else set()
        if in_body:
            in_body.difference_update(in_doc, [own[at : at + 4] for at in range(0, len(own), 4)])
            if len(in_body) > MAX_BODY_WORDS:
                in_body.clear()
        counts += (len(own) >> 2, len(joined) >> 2, len(scope) >> 2, len(in_doc), len(in_body))
        found += (b"".join(in_doc), b"".join(in_body))
    return counts, b"".join(found), words.name_stems([path, *[definition.name for definition in definitions]])
