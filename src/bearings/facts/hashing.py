"""Stable hashes. Ids and table keys are seeded by the language, so that no name links across languages."""

from typing import Final

from xxhash import xxh3_64_intdigest, xxh32_intdigest

ID_MASK: Final = 2**53 - 1  # JavaScript hosts hold no larger integer exactly.
KEY_MASK: Final = 2**32 - 1  # Half a hash will do to record a look-up, since a collision only relinks a file.
ROOTS_DEPENDENCY: Final = 0
"""Stands among the keys of a file whose edges depend on the list of roots."""


def encoded(text: str) -> bytes:
    """File names need not be valid UTF-8, and they are part of keys."""
    return text.encode("utf-8", "surrogateescape")


def language_seed(language: str) -> int:
    return xxh32_intdigest(encoded(language))


def key_hash(seed: int, key: str) -> int:
    return xxh3_64_intdigest(key.encode("utf-8", "surrogateescape"), seed)


def symbol_id(seed: int, identity: str) -> int:
    return xxh3_64_intdigest(identity.encode("utf-8", "surrogateescape"), seed) & ID_MASK or 1


def name_hash(name: str) -> int:
    """Of an unqualified name, whatever its letter case."""
    return xxh32_intdigest(name.lower().encode("utf-8", "surrogateescape"))


def unresolved_id(seed: int, name: str) -> int:
    """The stand-in target of calls that could not be resolved. Its low half finds the symbols of that name."""
    return symbol_id(seed, name) >> 32 << 32 | name_hash(name)
