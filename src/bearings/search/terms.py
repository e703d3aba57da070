"""Turns a query into terms, each with the posting lists of the words that may stand for it."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct

from bearings.search import words
from bearings.search.postings import postings_of
from bearings.search.symbol_words import PATH_SALT
from bearings.search.synonyms import SYNONYMS
from bearings.store.symbol_segment import SymbolSegment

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

Lists = tuple[memoryview, ...]
"""A word's postings in each segment."""
Found = dict[str, Lists]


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
    stand_ins = {stem: _stand_ins(segments, stem, phrases.get(word, [])) for stem, word in by_stem.items()}
    held, held_by_paths = _look_up(segments, [pair for each in stand_ins.values() for pair in each.items()])
    total = sum([len(segment.ids) for segment in segments])
    terms = [_term(word, stem, stand_ins[stem], held, held_by_paths, total) for stem, word in by_stem.items()]
    return sorted(terms, key=lambda term: -term.rarity)[:MAX_TERMS]


def _stand_ins(segments: Sequence[SymbolSegment], stem: str, phrases: list[str]) -> dict[str, float]:
    """The words that may stand for a stem, and what each is worth."""
    stand_ins = dict.fromkeys(SYNONYMS.get(stem, ()), SYNONYM)
    for size in range(3, len(stem)):
        stand_ins[stem[:size]] = ABBREVIATED * math.sqrt(size / len(stem))
    if bare := _PREFIXED.match(stem):
        stand_ins[bare[1]] = INSIDE
    for segment in segments if len(stem.encode()) >= 3 and not stem.isdigit() else ():
        for longer in postings_of(segment).stems_holding(stem, MAX_LONGER_WORDS):
            stand_ins[longer] = (LONGER if longer.startswith(stem) else INSIDE) * math.sqrt(len(stem) / len(longer))
    stand_ins |= dict.fromkeys(phrases, PHRASE)
    stand_ins[stem] = 1.0
    return stand_ins


def _look_up(segments: Sequence[SymbolSegment], worths: list[tuple[str, float]]) -> tuple[Found, Found]:
    """The postings of the words that symbols hold, and of those that paths hold."""
    texts = [text for text, _ in worths]
    path_texts = [text for text, worth in worths if worth > ABBREVIATED]
    hashes = [*map(words.word_hash, texts), *[words.word_hash(text) ^ PATH_SALT for text in path_texts]]
    lists = list(zip(*[postings_of(segment).of_each(hashes) for segment in segments], strict=True))
    return (
        {text: each for text, each in zip(texts, lists, strict=False) if any(each)},
        {text: each for text, each in zip(path_texts, lists[len(texts) :], strict=False) if any(each)},
    )


def _term(word: str, stem: str, stand_ins: dict[str, float], held: Found, held_by_paths: Found, total: int) -> Term:
    in_paths = [held_by_paths[text] for text in stand_ins if text in held_by_paths and stand_ins[text] > ABBREVIATED]
    rarities = {text: math.log(1 + total / (sum(map(len, held[text])) + 1)) for text in stand_ins if text in held}
    share = VAGUE if word in _VAGUE else 1.0
    if not rarities:
        return Term(word, math.log(1 + total) / 2 * share if in_paths else 0.0, [], in_paths)
    rarity = rarities.get(stem) or max(own * min(stand_ins[text], 1) for text, own in rarities.items())
    postings = [(stand_ins[text] * min(own, rarity) * share, held[text]) for text, own in rarities.items()]
    return Term(word, rarity * share, postings, in_paths)
