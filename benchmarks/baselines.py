"""How similar tools rank: each scores every text for a query."""

import math
import re
import zlib
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from errata.search.encoders import Encoder, Matrix, normalized

Scorer = Callable[[str], Matrix]

_BUCKETS = 256


def hashed_words(texts: Sequence[str]) -> Scorer:
    def vector(text: str) -> list[int]:
        counts = Counter(zlib.crc32(word.encode()) % _BUCKETS for word in _words(text))
        return [counts[bucket] for bucket in range(_BUCKETS)]

    matrix = normalized(np.array(list(map(vector, texts)), np.float32))
    return lambda query: matrix @ np.array(vector(query), np.float32)


def bm25(texts: Sequence[str]) -> Scorer:
    counts = [Counter(_words(text)) for text in texts]
    lengths = np.array([count.total() for count in counts], np.float32)
    damping = 1.2 * (0.25 + 0.75 * lengths / lengths.mean())

    def scores(query: str) -> Matrix:
        total = np.zeros(len(texts), np.float32)
        for word in set(_words(query)):
            found = np.array([count[word] for count in counts], np.float32)
            holders = np.count_nonzero(found)
            total += math.log(1 + (len(texts) - holders + 0.5) / (holders + 0.5)) * found / (found + damping)
        return total

    return scores


def cosine(texts: Sequence[str], encoder: Encoder) -> Scorer:
    matrix = encoder.encode(texts)
    return lambda query: matrix @ encoder.encode([query])[0]


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
