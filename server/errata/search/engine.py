"""Brings the catalog and the index up to date before an answer, and finishes a large backlog afterwards."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from errata.errors import explain
from errata.records.project import Project
from errata.search.backlog import work_off
from errata.search.cache import vector_cache
from errata.search.catalog import Catalog
from errata.search.match import Match
from errata.search.shelf import Shelf

if TYPE_CHECKING:
    from errata.search.index import Index
    from errata.search.models import Models
    from errata.search.space import Space

Progress = Callable[[str, int, int], None]


class Engine:
    """The model and numpy are imported only when something is ranked."""

    def __init__(self, project: Project, models: Callable[[], "Models"], warn: Callable[[str], None]) -> None:
        self.lock = threading.RLock()
        self.is_warm = False
        """Whether the model, if there is one on disk, has been loaded."""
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
        with self.lock:
            if not self._looked:
                self._catalog.look()
            if work_off(self._catalog.step, self._catalog.backlog, patience) or self._catalog.is_overdue:
                self.finish_in_background()
            return self._catalog.shelf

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
        from errata.search.space import Space

        with self.lock:
            if self.index.space is None and (encoder := self._models().encoder()):
                self.index.space = Space(encoder, self._vector_cache)
            self.is_warm = True
            return self.index.space

    def rank(self, shelf: Shelf, query: str, floor: float, patience: float | None) -> Iterator[Match]:
        """Hold the lock while the matches are read."""
        self._prepare_index(shelf)
        if work_off(self.index.step, self.index.backlog, patience):
            self.finish_in_background()
        return self.index.rank(query, floor)

    def finish(self, progress: Progress = lambda stage, done, total: None, *, index: bool = True) -> None:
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

    def _prepare_index(self, shelf: Shelf) -> None:
        self.index.follow(shelf.all)
        self.space()

    def _run(self, stage: str, step: Callable[[], int], total: int, progress: Progress) -> None:
        left = total
        while left and not self._closed:
            with self.lock:
                left = step()
            progress(stage, max(total - left, 0), total)
            # Python's locks are not fair: without a pause, a waiting answer would not get its turn.
            time.sleep(0.001)
