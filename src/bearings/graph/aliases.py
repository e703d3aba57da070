"""The definitions that only linking could match with their declarations. Such a symbol has the declaration's id."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

import numpy as np

from bearings.graph.arrays import Array, among, matches, run_starts, sieve
from bearings.graph.edge_segment import SOURCE, TARGET


class Aliases:
    def __init__(self, defines: Array) -> None:
        pairs = defines[np.lexsort((defines[:, TARGET], defines[:, SOURCE]))]
        firsts = run_starts(pairs[:, SOURCE])
        self._definitions, self._declarations = pairs[firsts, SOURCE], pairs[firsts, TARGET]
        order = self._declarations.argsort(kind="stable")
        self._by_declaration = self._declarations[order], self._definitions[order]
        self._sieve = sieve(self._definitions)
        self._views = [array.data for array in (self._definitions, self._declarations, *self._by_declaration)]

    def canonical(self, id_: int) -> int:
        definitions, declarations, _, _ = self._views
        at = bisect_left(definitions, id_)
        return declarations[at] if at < len(definitions) and definitions[at] == id_ else id_

    def canonicals(self, ids: Array) -> Array:
        if not len(self._definitions) or not len(aliased := among(self._definitions, self._sieve, ids)):
            return ids
        ids = ids.copy()
        ids[aliased] = self._declarations[self._definitions.searchsorted(ids[aliased])]
        return ids

    def definitions_of(self, id_: int) -> Sequence[int]:
        _, _, declarations, definitions = self._views
        return definitions[bisect_left(declarations, id_) : bisect_right(declarations, id_)]

    def spellings(self, ids: Array) -> Array:
        """The ids, and those of their definitions: a call may have been linked to either."""
        declarations, definitions = self._by_declaration
        return np.concatenate([ids, definitions[matches(declarations, ids)[0]]]) if len(definitions) else ids
