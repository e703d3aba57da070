"""A file's words as a Bloom filter, which tells a text search which files need not be read.

A word here is a run of ASCII letters, digits and underscores. It sets a few bits in one slot, so a search looks at a
single number for each file.
"""

from array import array
from typing import Final

from xxhash import xxh32_intdigest

WORDS_PER_SLOT: Final = 2  # A file is then read in vain about once in 3,000 times.
SLOT_BYTES: Final = 8
_SLOT_BITS: Final = 60  # Compiled code keeps such a number in a register.
_PATTERNS: Final = 1024
_SEPARATORS: Final = bytes([byte if byte < 128 and (chr(byte).isalnum() or byte == 95) else 32 for byte in range(256)])


def split_words(text: bytes) -> list[bytes]:
    return text.translate(_SEPARATORS).split()


def words_of(text: bytes) -> set[bytes]:
    return set(split_words(text))


def filter_of(words: set[bytes]) -> bytes:
    """Never empty."""
    count = len(words) // WORDS_PER_SLOT | 1
    slots = [0] * count
    for word in words:
        hashed: int = xxh32_intdigest(word)
        slots[hashed % count] |= _FIRST[hashed % _PATTERNS] | _SECOND[hashed >> 22]
    return array("q", slots).tobytes()


def probe_of(word: bytes) -> tuple[int, int]:
    """A number that picks a word's slot, modulo the filter's length, and the bits that the word sets there."""
    hashed: int = xxh32_intdigest(word)
    return hashed, _FIRST[hashed % _PATTERNS] | _SECOND[hashed >> 22]


def _patterns(seed: int) -> list[int]:
    patterns: list[int] = []
    for number in range(_PATTERNS):
        hashed: int = xxh32_intdigest(number.to_bytes(2, "little"), seed)
        bits = 0
        for _ in range(4):
            bits |= 1 << hashed % _SLOT_BITS
            hashed //= _SLOT_BITS
        patterns.append(bits)
    return patterns


_FIRST: Final = _patterns(1)
_SECOND: Final = _patterns(2)
