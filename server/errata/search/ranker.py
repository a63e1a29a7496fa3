"""Ranks the records of one place, and keeps their index up to date."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from errata.breaker import Breaker
from errata.budget import Deadline
from errata.lazy import lazy_property
from errata.records.record import Record
from errata.search.match import Match
from errata.store.backlog import Progress, let_others_in
from errata.store.cache import Cache

# The model and numpy are imported only when something is ranked.
if TYPE_CHECKING:
    from errata.search.embeddings import Embeddings
    from errata.search.encoders import Encoder, Matrix
    from errata.search.index import Index
    from errata.search.models import Models

# An API's model: the seconds that a prompt and a command wait for it, and the records sent with each.
_REMOTE_SECONDS, _PATIENT_SECONDS = 1.0, 120.0
_REMOTE_FEW, _REMOTE_MANY = 32, 256
_API_DOWN = "The model's API does not answer, so keywords answer alone"


@dataclass(frozen=True)
class Ranking:
    matches: Iterator[Match]
    """Best first."""
    is_encoded: bool
    """False if an API's model failed this query."""
    has_backlog: bool
    """Whether some records are still to be indexed."""


class Ranker:
    def __init__(self, vectors: Cache, models: Callable[[], "Models"], warn: Callable[[str], None]) -> None:
        self.lock = threading.RLock()
        """The index's own. No check ever takes it."""
        self.is_warm = False
        """Whether the model, if there is one on disk, has been loaded."""
        self.cache = vectors
        # An API that is too slow for a prompt may still do for the background.
        self._breaker, self._patient_breaker = Breaker(_API_DOWN, warn), Breaker(_API_DOWN, warn)
        self._models = models

    @lazy_property
    def index(self) -> "Index":
        from errata.search.index import Index

        return Index()

    def embeddings(self) -> "Embeddings | None":
        """None until the model is there. One behind an API is not waited for."""
        with self.lock:
            if self.index.embeddings is None:
                encoder = self._models().encoder()
                if encoder and not encoder.is_remote:
                    self.embeddings_of(encoder)
            self.is_warm = True
            return self.index.embeddings

    @property
    def has_every_vector(self) -> bool:
        with self.lock:
            return self.index.embeddings is not None and not self.index.unembedded(1)

    def embeddings_of(self, encoder: "Encoder") -> "Embeddings":
        from errata.search.embeddings import Embeddings

        if self.index.embeddings is None:
            self.index.embeddings = Embeddings(encoder, self.cache)
        return self.index.embeddings

    def rank(self, records: Sequence[Record], query: str, floor: float, deadline: Deadline) -> Ranking:
        """At the deadline, those records answer that are indexed by then."""
        with self.lock:
            self._index_until(records, deadline)
            seconds = _REMOTE_SECONDS if deadline.is_set else _PATIENT_SECONDS
            is_encoded = self._ask_remote_model(query, seconds)
            has_backlog = bool(self.index.backlog or (is_encoded and self._remote_backlog(1)))
            return Ranking(self.index.rank(query, floor, by_meaning=is_encoded), is_encoded, has_backlog)

    def rank_work(
        self, records: Sequence[Record], work: str, floor: float, deadline: Deadline
    ) -> Iterator[Match]:
        """By what an agent wrote or ran. A busy index is skipped: the reply may hold a verdict too."""
        if not self._models().is_free_by(deadline):
            return iter(())
        if not self.lock.acquire(timeout=deadline.timeout):
            return iter(())
        try:
            self._index_until(records, deadline)
            return self.index.rank_work(work, floor)
        finally:
            self.lock.release()

    def catch_up(self, records: Sequence[Record], progress: Progress, is_closed: Callable[[], bool]) -> None:
        """Index everything, letting go of the lock between steps."""
        self._models().encoder()
        with self.lock:
            self._follow(records)
            total = left = self.index.backlog
        while left and not is_closed():
            with self.lock:
                left = self.index.step()
            progress("Indexing", max(total - left, 0), total)
            let_others_in()
        done = 0
        while not is_closed() and (count := self._embed_remotely()):
            done += count
            progress("Embedding", done, len(records))

    def _index_until(self, records: Sequence[Record], deadline: Deadline) -> None:
        self._follow(records)
        while self.index.backlog:
            self.index.step()
            if deadline.has_passed:
                break

    def _follow(self, records: Sequence[Record]) -> None:
        self.index.follow(records)
        self.embeddings()

    def _remote_encoder(self) -> "Encoder | None":
        encoder = self._models().encoder()
        return encoder if encoder and encoder.is_remote else None

    def _remote_backlog(self, count: int) -> list[Record]:
        with self.lock:
            return self.index.unembedded(count) if self._remote_encoder() else []

    def _ask_remote_model(self, query: str, seconds: float) -> bool:
        """Whether the query can be encoded without a further wait."""
        encoder = self._remote_encoder()
        if encoder is None:
            return True
        records = self.index.unembedded(_REMOTE_FEW)
        vectors = self._breaker.call(partial(self._fetch, encoder, records, query), seconds)
        if vectors is None:
            return False
        self.index.take_vectors(records, vectors)
        return True

    def _embed_remotely(self) -> int:
        """Send one batch to an API's model, and say how many records it embedded."""
        encoder = self._remote_encoder()
        if encoder is None:
            return 0
        records = self._remote_backlog(_REMOTE_MANY)
        vectors = self._patient_breaker.call(partial(self._fetch, encoder, records), _PATIENT_SECONDS)
        if not vectors:
            return 0
        with self.lock:
            self.index.take_vectors(records, vectors)
        return len(records)

    def _fetch(self, encoder: "Encoder", records: Sequence[Record], query: str = "") -> "list[Matrix]":
        """The records' vectors; the query's is cached. It waits for the network, so takes no lock."""
        embeddings = self.embeddings_of(encoder)
        vectors = embeddings.rows(records)
        if query:
            embeddings.query(query)
        return vectors
