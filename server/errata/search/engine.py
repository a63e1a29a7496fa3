"""Brings the catalog and the index up to date before an answer, and finishes a large backlog afterwards."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from errata.breaker import Breaker
from errata.errors import explain
from errata.records.project import Project
from errata.records.record import Record
from errata.search.backlog import work_off
from errata.search.cache import vector_cache
from errata.search.catalog import Catalog
from errata.search.match import Match
from errata.search.shelf import Shelf

if TYPE_CHECKING:
    from errata.search.encoders import Encoder, Matrix
    from errata.search.index import Index
    from errata.search.models import Models
    from errata.search.space import Space

# An API's model: the seconds that a prompt and a command wait for it, and the records sent with each.
_REMOTE_SECONDS, _PATIENT_SECONDS = 1.0, 120.0
_REMOTE_FEW, _REMOTE_MANY = 32, 256
_API_DOWN = "The model's API does not answer, so keywords answer alone"

Progress = Callable[[str, int, int], None]


def unseen(stage: str, done: int, total: int) -> None:
    pass


class Engine:
    """The model and numpy are imported only when something is ranked."""

    def __init__(self, project: Project, models: Callable[[], "Models"], warn: Callable[[str], None]) -> None:
        self.lock = threading.RLock()
        self.is_warm = False
        """Whether the model, if there is one on disk, has been loaded."""
        self.can_encode = True
        """False while an API's model failed the last query."""
        # An API that is too slow for a prompt may still do for the background.
        self._breaker, self._patient_breaker = Breaker(_API_DOWN, warn), Breaker(_API_DOWN, warn)
        self._catalog = Catalog(project, warn)
        self._vector_cache = vector_cache(project, warn)
        self._models = models
        self._warn = warn
        self._starting = threading.Lock()
        self._worker: threading.Thread | None = None
        self._closed = self._looked = False

    @cached_property
    def index(self) -> "Index":
        from errata.search.index import Index

        return Index()

    def shelf(self, patience: float | None) -> Shelf:
        catalog = self._catalog
        with self.lock:
            if not self._looked:
                catalog.look()
                # Whoever waits for everything does so below, where a hook can come between two steps.
                if patience is not None:
                    work_off(catalog.step, catalog.backlog, patience, catalog.is_urgent)
                if catalog.is_overdue or (catalog.backlog and patience is not None):
                    self.finish_in_background()
            if patience is not None or not catalog.backlog:
                return catalog.shelf
        self._run("Reading", catalog.step, catalog.backlog)
        with self.lock:
            work_off(catalog.step, catalog.backlog, None)
            return catalog.shelf

    @contextlib.contextmanager
    def one_look(self, patience: float | None) -> Iterator[Shelf]:
        with self.lock:
            shelf, before = self.shelf(patience), self._looked
            self._looked = True
            try:
                yield shelf
            finally:
                self._looked = before

    def distrust(self) -> None:
        with self.lock:
            self._catalog.distrust()

    def space(self) -> "Space | None":
        """None until the model is there. One behind an API is not waited for."""
        with self.lock:
            if self.index.space is None and (encoder := self._models().encoder()) and not encoder.is_remote:
                self.space_of(encoder)
            self.is_warm = True
            return self.index.space

    def space_of(self, encoder: "Encoder") -> "Space":
        from errata.search.space import Space

        self.index.space = self.index.space or Space(encoder, self._vector_cache)
        return self.index.space

    def rank(self, shelf: Shelf, query: str, floor: float, patience: float | None) -> Iterator[Match]:
        """Hold the lock while the matches are read."""
        self._prepare_index(shelf)
        if work_off(self.index.step, self.index.backlog, patience):
            self.finish_in_background()
        self.can_encode = self._ask_remote_model(query, _REMOTE_SECONDS if patience else _PATIENT_SECONDS)
        return self.index.rank(query, floor, by_meaning=self.can_encode)

    def finish(self, progress: Progress = unseen, *, index: bool = True) -> None:
        """Work off everything, letting go of the lock between steps."""
        with self.lock:
            self.distrust()
            self._catalog.look()
        self._run("Reading", self._catalog.step, self._catalog.backlog, progress)
        if index and not self._closed:
            self._models().encoder()
            with self.lock:
                self._prepare_index(self._catalog.shelf)
                # Sorted out now, so that the first prompt does not pay for it.
                _ = self._catalog.shelf.standing, self._catalog.shelf.problems
            self._run("Indexing", self.index.step, self.index.backlog, progress)
            self._index_remotely(progress)

    def finish_in_background(self) -> None:
        def work() -> None:
            try:
                self.finish()
            except Exception as error:
                self._warn(f"Indexing stopped: {explain(error)}")

        with self._starting:
            if not (self._closed or (self._worker and self._worker.is_alive())):
                self._worker = threading.Thread(target=work, name="errata-index", daemon=True)
                self._worker.start()

    def forget_caches(self) -> None:
        self._catalog.cache.clear()
        self._vector_cache.clear()

    def close(self) -> None:
        with self._starting:
            self._closed = True
        if self._worker:
            self._worker.join()
        self._catalog.close()
        self._vector_cache.close()

    def _ask_remote_model(self, query: str, seconds: float) -> bool:
        """Whether the query can be encoded without a further wait."""
        if not ((encoder := self._models().encoder()) and encoder.is_remote):
            return True
        records = self.index.unembedded(_REMOTE_FEW)
        if (vectors := self._breaker.call(partial(self._fetch, encoder, records, query), seconds)) is None:
            return False
        self.index.take_vectors(records, vectors)
        if self.index.unembedded(1):
            self.finish_in_background()
        return True

    def _index_remotely(self, progress: Progress) -> None:
        encoder, done = self._models().encoder(), 0
        while encoder and encoder.is_remote and not self._closed:
            with self.lock:
                records = self.index.unembedded(_REMOTE_MANY)
            vectors = self._patient_breaker.call(partial(self._fetch, encoder, records), _PATIENT_SECONDS)
            if not vectors:
                return
            with self.lock:
                self.index.take_vectors(records, vectors)
            progress("Embedding", done := done + len(records), len(self._catalog.shelf.all))

    def _fetch(self, encoder: "Encoder", records: Sequence[Record], query: str = "") -> "list[Matrix]":
        """The records' vectors; the space keeps the query's. It waits for the network, so takes no lock."""
        space = self.space_of(encoder)
        vectors = space.rows(records)
        if query:
            space.query(query)
        return vectors

    def _prepare_index(self, shelf: Shelf) -> None:
        self.index.follow(shelf.all)
        self.space()

    def _run(self, stage: str, step: Callable[[], int], total: int, progress: Progress = unseen) -> None:
        left = total
        while left and not self._closed:
            with self.lock:
                left = step()
            progress(stage, max(total - left, 0), total)
            # Python's locks are not fair: without a pause, a waiting answer would not get its turn.
            if left:
                time.sleep(0.001)
