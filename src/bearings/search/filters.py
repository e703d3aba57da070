"""Asks the word filters of many files at once which of them may hold some words."""

from collections.abc import Iterable

import numpy as np

from bearings.facts.word_filter import SLOT_BYTES, probe_of
from bearings.store.arrays import Array
from bearings.store.layers import SymbolLayers


def may_hold(filters: bytes | memoryview, starts: Array, words: Iterable[bytes]) -> list[int]:
    """The numbers of the filters, which lie end to end from the byte offsets `starts`. An empty one holds nothing."""
    slots = np.frombuffer(filters, np.int64)
    sizes = np.diff(starts) // SLOT_BYTES
    numbers = sizes.nonzero()[0]
    for word in words:
        hashed, bits = probe_of(word)
        found = slots.take(starts.take(numbers) // SLOT_BYTES + hashed % sizes.take(numbers))
        numbers = numbers[found & bits == bits]
    held: list[int] = numbers.tolist()
    return held


def sources_that_may_hold(symbols: SymbolLayers, words: set[bytes]) -> list[str]:
    paths = []
    for segment in (symbols.base, symbols.overlay):
        starts = np.frombuffer(segment.columns["word_filter.starts"], np.int64)
        for number in may_hold(segment.columns["word_filter"], starts, words) if segment.paths else ():
            if segment is symbols.overlay or number not in symbols.dead:
                paths.append(segment.paths[number])
    return paths
