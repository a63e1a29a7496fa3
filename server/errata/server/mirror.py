"""With ERRATA_PUBLISH_AS, keeps the library's copy of the central records current, in the background."""

import threading

from errata.breaker import next_rest
from errata.errors import explain
from errata.exchange.publishing import publish, publishable
from errata.memory import Memory
from errata.records.record import Record


class Mirror:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._asked, self._idle, self._closed = threading.Event(), threading.Event(), threading.Event()
        self._published: list[Record] | None = None
        self.poke()
        threading.Thread(target=self._run, name="errata-mirror", daemon=True).start()

    def poke(self) -> None:
        """After each prompt and tool call, which is when a change is made or first seen."""
        self._idle.clear()
        self._asked.set()

    def close(self, seconds: float) -> None:
        """What does not leave in time goes at the next start."""
        self._idle.wait(seconds)
        self._closed.set()
        self._asked.set()

    def _run(self) -> None:
        rest = 0.0
        while self._asked.wait() and not self._closed.is_set():
            self._asked.clear()
            try:
                self._publish()
                rest = 0.0
            except Exception as error:
                if not rest:
                    self._memory.warnings.append(f"The central records were not published: {explain(error)}")
                rest = next_rest(rest)
                self._idle.set()
                self._closed.wait(rest)
                self._asked.set()
            if not self._asked.is_set():
                self._idle.set()

    def _publish(self) -> None:
        records = publishable(self._memory, central=True)
        if records != self._published:
            publish(self._memory, central=True)
            self._published = records
