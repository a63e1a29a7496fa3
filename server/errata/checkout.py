"""What is kept open for one work tree: its files as they were read, their index, journal and trash."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from errata.budget import NO_DEADLINE, Deadline
from errata.search.ranker import Ranker, Ranking
from errata.snapshot import Snapshot
from errata.store.backlog import Background, Progress, unseen
from errata.store.cache import vector_cache
from errata.store.journal import Journal
from errata.store.loader import Loader
from errata.store.project import Project
from errata.store.trash import Trash

if TYPE_CHECKING:
    from errata.library.library import Library
    from errata.search.models import Models


class Checkout:
    """Its packages share all of it."""

    def __init__(self, project: Project, models: Callable[[], "Models"], warn: Callable[[str], None]) -> None:
        self.project = project
        self.journal = Journal(project, warn)
        self.loader = Loader(project, Snapshot, warn)
        self.trash = Trash(project, lambda: self.loader.load(project, NO_DEADLINE))
        self.ranker = Ranker(vector_cache(project, warn), models, warn)
        self.library = _library(project, warn)
        self._background = Background(warn)

    def snapshot(self, place: Project, deadline: Deadline, *, only_binding: bool = False) -> Snapshot:
        snapshot = self.loader.load(place, deadline, only_binding=only_binding)
        if self.loader.is_behind:
            self.catch_up_in_background()
        return snapshot

    def rank(self, snapshot: Snapshot, query: str, floor: float, deadline: Deadline) -> Ranking:
        ranking = self.ranker.rank(snapshot.all, query, floor, deadline)
        if ranking.has_backlog:
            self.catch_up_in_background()
        return ranking

    def catch_up(self, progress: Progress = unseen, *, index: bool = True) -> None:
        """Read every file that is new or changed, and index it."""

        def is_closed() -> bool:
            return self._background.is_closed

        self.loader.scanner.find_packages()
        snapshot = self.loader.load(self.project, NO_DEADLINE, progress=progress, is_closed=is_closed)
        # Sorted out now, so that the first prompt does not pay for it.
        _ = snapshot.standing, snapshot.problems
        if index and not is_closed():
            self.ranker.catch_up(snapshot.all, progress, is_closed)

    def catch_up_in_background(self) -> None:
        self._background.start(self.catch_up)

    def close(self) -> None:
        self._background.close()
        self.loader.close()
        self.ranker.cache.close()
        self.journal.close()
        if self.library:
            self.library.close()


def _library(project: Project, warn: Callable[[str], None]) -> "Library | None":
    if not project.settings.library:
        return None
    from errata.library.library import Library

    return Library(project, warn)
