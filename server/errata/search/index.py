"""The ranking: vectors and keywords, fused linearly and kept up to date record by record."""

import re
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from errata.records.record import Record
from errata.search.embeddings import Embeddings
from errata.search.encoders import Matrix
from errata.search.keywords import Keywords
from errata.search.match import Match
from errata.search.texts import bounded, gist_of_work, keyword_text
from errata.search.vectors import Vectors
from errata.search.words import CJK
from errata.store.backlog import SLICE

WORDS_BESIDE_VECTORS = 1.5
WORDS_ALONE = 7.0
_HAS_PAIRS = re.compile(f"[{CJK}]")
_FIRST_PAGE = 50


class _Weights(NamedTuple):
    """Of the keywords, for a record that has a vector too and for one that has none."""

    beside_vectors: float
    alone: float


_FOR_PROSE = _Weights(WORDS_BESIDE_VECTORS, WORDS_ALONE)
# Models read code, Korean, Japanese and Chinese less well, so there keywords count for more.
_FOR_PAIRS = _Weights(4.5, WORDS_ALONE)
_FOR_CODE = _Weights(4.5, 9.0)


class Index:
    def __init__(self) -> None:
        self.embeddings: Embeddings | None = None
        self._source: Sequence[Record] = ()
        self._empty()

    def _empty(self) -> None:
        self._records: list[Record] = []
        self._alive = np.zeros(0, np.bool_)
        self._keywords = Keywords()
        self._vectors = Vectors()
        self._unembedded: list[int] = []
        self._batch = 2

    @property
    def backlog(self) -> int:
        without_vectors = len(self._unembedded) if self._embeds_itself else 0
        return len(self._records) - len(self._keywords) + without_vectors

    def follow(self, records: Sequence[Record]) -> None:
        """An unchanged record is the same object as before, and keeps its slot."""
        if records is self._source:
            return
        self._source = records
        new = {id(record): record for record in records if record.status != "archived"}
        if len(self._records) > 2 * len(new) + 100:
            self._empty()
        # A dead slot may have been passed over when embedding, so a record that comes back gets a new one.
        slots = zip(self._records, self._alive.tolist(), strict=True)
        alive = [lived and new.pop(id(record), None) is not None for record, lived in slots]
        self._unembedded += range(len(alive), len(alive) + len(new))
        self._records += new.values()
        self._alive = np.array(alive + [True] * len(new), np.bool_)

    def step(self) -> int:
        """Index some of the new records, and say how much is left. Keywords come first, as they are quick."""
        began = time.monotonic()
        while len(self._keywords) < len(self._records):
            self._keywords.add(keyword_text(self._records[len(self._keywords)]))
            if time.monotonic() > began + SLICE:
                return self.backlog
        if self.embeddings and self._embeds_itself and (records := self.unembedded(self._batch)):
            self.take_vectors(records, self.embeddings.rows(records))
            # Cached and static vectors come a hundred times faster than those of a transformer.
            if time.monotonic() < began + SLICE:
                self._batch = min(2 * self._batch, 128)
            else:
                self._batch = max(self._batch // 4, 2)
        return self.backlog

    def rank(self, query: str, floor: float, *, by_meaning: bool = True) -> Iterator[Match]:
        """The records that score over `floor`, best first."""
        weight = _FOR_PAIRS if _HAS_PAIRS.search(query) else _FOR_PROSE
        return self._rank(bounded(query), query if by_meaning else "", weight, floor)

    def rank_work(self, work: str, floor: float) -> Iterator[Match]:
        """The same for code or a command, which is never sent to an API's model."""
        gist = gist_of_work(work) if self._embeds_itself else ""
        return self._rank(bounded(work), gist, _FOR_CODE, floor)

    def _rank(self, for_keywords: str, for_model: str, weight: _Weights, floor: float) -> Iterator[Match]:
        size = len(self._keywords)
        alive = self._alive[:size]
        words = self._keywords.scores(for_keywords, alive)
        meaning, weights = np.zeros(size, np.float32), np.full(size, weight.alone, np.float32)
        embeddings = self.embeddings if for_model and self._vectors.slots else None
        if embeddings and (vectors := embeddings.query(for_model)).any():
            slots = np.array(self._vectors.slots, np.intp)
            credit = np.where(alive, weight.beside_vectors * embeddings.deviation * words, -np.inf)
            meaning[slots] = embeddings.closeness(self._vectors.cosines(vectors, credit[slots]))
            weights[slots] = weight.beside_vectors
        words *= weights
        return _best_first(self._records, alive, meaning, words, floor)

    def unembedded(self, count: int) -> list[Record]:
        """The records to embed next; none until the keywords, which come first, are done."""
        is_due = len(self._keywords) == len(self._records)
        return [self._records[slot] for slot in self._unembedded[-count:]] if is_due else []

    def take_vectors(self, records: Sequence[Record], vectors: Sequence[Matrix]) -> None:
        """Of what `unembedded` gave, unless the index has moved on since."""
        if records and self.unembedded(len(records)) == records:
            for slot, rows in zip(self._unembedded[-len(records) :], vectors, strict=True):
                if self._alive[slot] and rows.any():
                    self._vectors.add(slot, rows)
            del self._unembedded[-len(records) :]

    @property
    def _embeds_itself(self) -> bool:
        """A step is taken under a lock, and so must not wait for a network."""
        return bool(self.embeddings and not self.embeddings.encoder.is_remote)


def _best_first(
    records: Sequence[Record], alive: NDArray[np.bool_], meaning: Matrix, words: Matrix, floor: float
) -> Iterator[Match]:
    """Sorts a page at a time. It holds nothing that the index rewrites, and so needs no lock."""
    # Rounded, so that equal records tie wherever their rows lie, and their paths decide.
    scores = np.round(meaning + words, 3)
    rest = np.flatnonzero(alive & (scores > floor))
    count = _FIRST_PAGE
    while len(rest):
        count = min(count, len(rest))
        cut = np.partition(scores[rest], -count)[-count]
        page, rest = rest[scores[rest] >= cut], rest[scores[rest] < cut]
        ranked = zip((-scores[page]).tolist(), page.tolist(), strict=True)
        for _, slot in sorted(ranked, key=lambda pair: (pair[0], records[pair[1]].file)):
            yield Match(records[slot], float(meaning[slot]), float(words[slot]))
        count *= 4
