"""How alike some records are to one another."""

from collections.abc import Sequence

import numpy as np

from errata.records.record import Record
from errata.search.embeddings import Embeddings
from errata.search.encoders import Matrix
from errata.search.index import WORDS_ALONE, WORDS_BESIDE_VECTORS
from errata.search.keywords import Keywords
from errata.search.texts import keyword_text, statement

_ENOUGH_FOR_A_BASELINE = 20


class Likeness:
    """A row at a time, since all pairs of a large store would not fit in memory."""

    def __init__(self, records: Sequence[Record], embeddings: Embeddings | None) -> None:
        self._records, self._embeddings = records, embeddings
        self._keywords = Keywords()
        for record in records:
            self._keywords.add(keyword_text(record))
        self._vectors = np.zeros((len(records), 1), np.float32)
        if embeddings and records:
            texts = [embeddings.legible(statement(record)) for record in records]
            self._vectors = embeddings.embed(texts) * np.array([[bool(text)] for text in texts])
        self._legible = np.asarray(self._vectors.any(axis=1))

    def scores(self, index: int) -> Matrix:
        """On the scale of a recall's scores."""
        cosines, words = self._row(index)
        meaning = self._embeddings.closeness(cosines) if self._embeddings else cosines
        both = self._legible & self._legible[index]
        return np.where(both, meaning + WORDS_BESIDE_VECTORS * words, WORDS_ALONE * words)

    def clusters(self, least: float) -> list[list[int]]:
        """Average linkage: the two closest groups are joined until none score `least`."""
        groups = [[index] for index in range(len(self._records))]
        scores = np.array([self.scores(index) for index in range(len(groups))])
        scores = (scores + scores.T) / 2
        if len(groups) >= _ENOUGH_FOR_A_BASELINE:
            # To a static model, any two long texts are somewhat alike.
            least += max(float(np.median(scores)) - 1, 0)
        np.fill_diagonal(scores, -np.inf)
        while scores.flat[best := int(scores.argmax())] >= least:
            one, other = divmod(best, len(groups))
            weights = [len(groups[one]), len(groups[other])]
            scores[one] = scores[:, one] = np.average(scores[[one, other]], axis=0, weights=weights)
            scores[other] = scores[:, other] = -np.inf
            groups[one], groups[other] = groups[one] + groups[other], []
        return list(filter(None, groups))

    def pairs(self, least: float) -> list[tuple[Record, Record, float]]:
        """Those with at least this cosine, closest first. Without vectors, the share of words counts."""
        found = []
        for index, record in enumerate(self._records):
            cosines, words = self._row(index)
            row = np.where(self._legible & self._legible[index], cosines, words / max(words[index], 1e-6))
            others = np.flatnonzero(row[:index] >= least - 1e-4)
            closest = others[np.argsort(-row[others])[:3]]
            found += [(self._records[other], record, min(float(row[other]), 1.0)) for other in closest]
        return sorted(found, key=lambda pair: -pair[2])

    def _row(self, index: int) -> tuple[Matrix, Matrix]:
        words = self._keywords.scores(statement(self._records[index]), np.ones(len(self._records), np.bool_))
        return self._vectors @ self._vectors[index], words
