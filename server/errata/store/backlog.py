"""Long work in short steps, so that an answer can come between any two."""

import threading
import time
from collections.abc import Callable

from errata.errors import explain

SLICE = 0.03

Progress = Callable[[str, int, int], None]


def unseen(stage: str, done: int, total: int) -> None:
    pass


def let_others_in() -> None:
    """Python's locks are not fair: without a pause between steps, a waiting answer would get no turn."""
    time.sleep(0.001)


class Background:
    """Finishes what an answer had no time for, in at most one thread."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self.is_closed = False
        self._warn = warn
        self._starting = threading.Lock()
        self._worker: threading.Thread | None = None

    def start(self, work: Callable[[], None]) -> None:
        def attempt() -> None:
            try:
                work()
            except Exception as error:
                self._warn(f"Indexing stopped: {explain(error)}")

        with self._starting:
            if self.is_closed or (self._worker and self._worker.is_alive()):
                return
            self._worker = threading.Thread(target=attempt, name="errata-index", daemon=True)
            self._worker.start()

    def close(self) -> None:
        with self._starting:
            self.is_closed = True
        if self._worker:
            self._worker.join()
