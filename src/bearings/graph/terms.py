"""Turns a query into terms, each with the posting lists of the words that may stand for it."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct

from bearings.graph import words
from bearings.graph.arrays import Array
from bearings.graph.symbol_segment import SymbolSegment
from bearings.graph.symbol_words import PATH_SALT
from bearings.graph.synonyms import SYNONYMS

MAX_TERMS = 16  # A term's number has four bits. The rarest words of a longer query are kept.
MAX_WORDS = 100
MAX_LONGER_WORDS = 6
# What a stand-in is worth beside the word itself.
PHRASE, LONGER, INSIDE, ABBREVIATED, SYNONYM = 1.2, 0.85, 0.6, 0.7, 0.6

_PREFIXED = re.compile(r"(?:mis|un|re|de|pre|non|sub|over)(\w{4,})")
VAGUE = 0.3  # For words that say little in a question, however rare they are in code.
_VAGUE_WORDS = """about after again all already also another back before between code define defined different down
during every figure function given happen happens implement implementation implemented inside logic long longer many
method more most much need needed needs off other out over same several still take two under until up use used uses way
without work works"""
_VAGUE = frozenset(_VAGUE_WORDS.split())
_stem = lru_cache(4096)(words.stem)

Lists = list[Array]
"""A word's postings in each segment."""


class Term(Struct):
    word: str
    rarity: float
    postings: list[tuple[float, Lists]]
    """With the weight of each, which includes the rarity."""
    in_paths: list[Lists]


def terms_of(segments: Sequence[SymbolSegment], query: str) -> list[Term]:
    """A term that no symbol holds has no postings."""
    typed = [word for piece in words.pieces(query.encode()) for word in words.split(piece)][:MAX_WORDS]
    phrases: dict[str, list[str]] = {}
    for left, right in pairwise(typed):
        for word in (left, right):
            phrases.setdefault(word, []).append(_stem(left + right))
    telling = [word for word in typed if word not in words.FILLER] or typed
    by_stem = {_stem(word): word for word in telling}
    terms = [_term(segments, word, stem, phrases.get(word, [])) for stem, word in by_stem.items()]
    for term in terms:
        if term.word in _VAGUE:
            term.rarity *= VAGUE
            term.postings = [(weight * VAGUE, lists) for weight, lists in term.postings]
    return sorted(terms, key=lambda term: -term.rarity)[:MAX_TERMS]


def _term(segments: Sequence[SymbolSegment], word: str, stem: str, phrases: list[str]) -> Term:
    stand_ins = dict.fromkeys(SYNONYMS.get(stem, ()), SYNONYM)
    for size in range(3, len(stem)):
        stand_ins[stem[:size]] = ABBREVIATED * math.sqrt(size / len(stem))
    if bare := _PREFIXED.match(stem):
        stand_ins[bare[1]] = INSIDE
    for segment in segments if len(stem.encode()) >= 3 and not stem.isdigit() else ():
        for longer in segment.postings.stems_holding(stem, MAX_LONGER_WORDS):
            stand_ins[longer] = (LONGER if longer.startswith(stem) else INSIDE) * math.sqrt(len(stem) / len(longer))
    stand_ins |= dict.fromkeys(phrases, PHRASE)
    stand_ins[stem] = 1.0

    total = sum([len(segment.ids) for segment in segments])
    finders = [segment.postings.of for segment in segments]
    found: dict[str, tuple[float, Lists]] = {}
    in_paths = []
    for text, worth in stand_ins.items():
        hashed = words.word_hash(text)
        lists = [find(hashed) for find in finders]
        if count := sum(map(len, lists)):
            found[text] = math.log(1 + total / (count + 1)), lists
        if worth > ABBREVIATED and any(map(len, lists := [find(hashed ^ PATH_SALT) for find in finders])):
            in_paths.append(lists)
    if not found:
        return Term(word, math.log(1 + total) / 2 if in_paths else 0.0, [], in_paths)
    rarity = found[stem][0] if stem in found else max(own * min(stand_ins[text], 1) for text, (own, _) in found.items())
    postings = [(stand_ins[text] * min(own, rarity), lists) for text, (own, lists) in found.items()]
    return Term(word, rarity, postings, in_paths)
