"""BM25 over postings in memory."""

import math
from array import array
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from errata.search.words import is_pair, terms

_SATURATION = 1.2
_LENGTH_WEIGHT = 0.5
# As if the store held this many more records, so that a word counts in a store of three.
_SMOOTHING = 20
# A Korean or Chinese word yields several pairs of characters.
_PAIR_WEIGHT = 0.7


class Keywords:
    """Texts are only ever appended; the caller says which of them are still alive."""

    def __init__(self) -> None:
        self._postings: dict[str, tuple[array[int], array[int]]] = {}
        self._lengths = array("f")

    def __len__(self) -> int:
        return len(self._lengths)

    def add(self, text: str) -> None:
        found = terms(text)
        for term, count in Counter(found).items():
            if (posting := self._postings.get(term)) is None:
                posting = self._postings[term] = (array("I"), array("B"))
            posting[0].append(len(self._lengths))
            posting[1].append(min(count, 255))
        self._lengths.append(len(found))

    def scores(self, query: str, alive: NDArray[np.bool_]) -> NDArray[np.float32]:
        """In units of one word that only this text has, damped by the length of the query."""
        scores = np.zeros(len(self), np.float32)
        wanted = sorted(set(terms(query)))
        if not wanted or not alive.any():
            return scores
        lengths = np.array(self._lengths, np.float32)
        damping = _SATURATION * (
            1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * lengths / max(lengths[alive].mean(), 1)
        )
        size = int(alive.sum()) + _SMOOTHING
        total = 0.0
        for term in wanted:
            weight = _PAIR_WEIGHT if is_pair(term) else 1.0
            total += weight
            if term in self._postings:
                slots, counts = (np.array(column) for column in self._postings[term])
                rarity = math.log(size / (np.count_nonzero(alive[slots]) + 0.5)) / math.log(size / 1.5)
                scores[slots] += weight * rarity * counts * (_SATURATION + 1) / (counts + damping[slots])
        scores /= math.sqrt(total + 2)
        return scores
