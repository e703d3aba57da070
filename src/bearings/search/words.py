"""Splits names and prose into stems. Indexing and queries both go through here, so they always agree."""

import re
import sys
from collections.abc import Callable, Iterable
from itertools import pairwise, repeat
from typing import TypeVar

from xxhash import xxh32_intdigest

MAX_WORD = 40  # Anything longer is data, such as base64.
MAX_CACHED = 100_000  # Bounds a worker's memory on generated headers, where few names repeat.
FIRST_IDEOGRAPH = "\u2e80"

_FILLER = """a an and any are as at be been being but by can could did do does each for from had has have how i if in
into is it its may me must my no not of on one only or our should so some such than that the their them then there these
they this those to too us was we were what when where whether which while who why will with would you your"""
_KEYWORDS = """auto bool char const def elif else false fn int let long mut none null nullptr pub return self static std
struct true uint unsigned var void"""
FILLER = frozenset(_FILLER.split())
_UNSEARCHED = FILLER | frozenset(_KEYWORDS.split())

_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))
_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|#+")
_ENDING = re.compile(r"(?<=...)(?:ings?|ed|ions?|ments?|(?<=[elstd])ly)$|(?<=..[^su])(?<!si)s$")
_IRREGULAR = {
    "built": "build",
    "children": "child",
    "chosen": "choose",
    "found": "find",
    "held": "hold",
    "indices": "index",
    "kept": "keep",
    "made": "make",
    "sent": "send",
    "string": "string",
    "strings": "string",
    "used": "use",
    "using": "use",
    "written": "write",
}

Key = TypeVar("Key")
Item = TypeVar("Item")


def pieces(text: bytes) -> list[bytes]:
    """Runs of letters and digits. They repeat so often that all further work on them is cached."""
    return text.translate(_SEPARATORS).split()


def split(piece: bytes) -> list[str]:
    """`getHTTPStatus2` gives `get`, `http`, `status`, `2`. Scripts without spaces give pairs of characters."""
    text = piece.decode("utf-8", "replace")
    if text.isascii():
        return [word.lower() for word in _WORD.findall(text) if len(word) <= MAX_WORD]
    words: list[str] = []
    for match in _WORD.finditer("".join(map(_shape, text))):
        word = text[match.start() : match.end()].lower()
        if match[0].startswith("##"):
            words += map("".join, pairwise(word))
        elif len(word) <= MAX_WORD:
            words.append(word)
    return words


def stem(word: str) -> str:
    """`writes`, `writing` and `written` all give `writ`."""
    word = _IRREGULAR.get(word) or _ENDING.sub("", word)
    if len(word) > 3 and word[-1] == "e":
        word = word[:-1]
    if len(word) > 3 and word[-1] == "y":
        return word[:-1] + "i"
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] and word[-1].isalpha() else word


def word_hash(word: str) -> int:
    return xxh32_intdigest(word.encode())


def of_names(names: Iterable[str]) -> tuple[list[bytes], list[bytes], set[str]]:
    """The packed hashes of each name's words, those of neighbours joined, and all their stems.

    The joined words let `memtable` find `MemTable`.
    """
    parts = [name.encode("utf-8", "replace").translate(_SEPARATORS).split() for name in names]
    own, joined = (list(map(b"".join, map(map, repeat(pack), parts))) for pack in (_own_words, _joined_words))
    return own, joined, set().union(*map(_piece_stems, set().union(*parts)))


def of_name(name: str) -> bytes:
    parts = pieces(name.encode("utf-8", "replace"))
    return b"".join([*map(_own_words, parts), *map(_joined_words, parts)])


def of_text(text: bytes) -> set[bytes]:
    """The packed hash of each word that is worth searching in a comment or a function's body."""
    return set().union(*map(_text_words, set(text.translate(_SEPARATORS).split())))


def each(hashes: bytes) -> list[bytes]:
    return [hashes[at : at + 4] for at in range(0, len(hashes), 4)]


def unpacked(hashes: bytes) -> list[int]:
    return memoryview(hashes).cast("I").tolist()


def _shape(character: str) -> str:
    if not character.isalnum():
        return " "
    if character >= FIRST_IDEOGRAPH:
        return "#"
    return "A" if character.isupper() else "0" if character.isdigit() else "a"


class _Cache(dict[Key, Item]):
    def __init__(self, compute: Callable[[Key], Item]) -> None:
        self._compute = compute

    def __missing__(self, key: Key) -> Item:
        if len(self) > MAX_CACHED:
            self.clear()
        item = self[key] = self._compute(key)
        return item


def _searched_words(piece: bytes) -> tuple[bytes, ...]:
    words = () if piece[:1].isdigit() else split(piece)
    return tuple([_packed(word) for word in words if len(word) > 1 and word not in _UNSEARCHED and not word.isdigit()])


def _cached(compute: Callable[[Key], Item]) -> Callable[[Key], Item]:
    return _Cache(compute).__getitem__


_stem = _cached(stem)
_packed: Callable[[str], bytes] = _cached(lambda word: word_hash(_stem(word)).to_bytes(4, sys.byteorder))
_split = _cached(split)
_piece_stems: Callable[[bytes], list[str]] = _cached(lambda piece: list(map(_stem, _split(piece))))
_own_words: Callable[[bytes], bytes] = _cached(lambda piece: b"".join(map(_packed, _split(piece))))
_joined_words: Callable[[bytes], bytes] = _cached(
    lambda piece: b"".join([_packed(left + right) for left, right in pairwise(_split(piece))])
)
_text_words = _cached(_searched_words)
