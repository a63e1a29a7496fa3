"""Calls to a service that may be slow or down, made so that an answer never waits long for them."""

import threading
import time
from collections.abc import Callable
from typing import TypeVar

from errata.errors import ErrataError, explain

T = TypeVar("T")

_FIRST_REST, _LONGEST_REST = 2.0, 300.0


def next_rest(last: float) -> float:
    """The seconds to leave a failing service alone."""
    return min(2 * last or _FIRST_REST, _LONGEST_REST)


class Breaker:
    """An outage costs one timeout and one notice. Later tries are not waited for, and grow rarer."""

    def __init__(self, notice: str, warn: Callable[[str], None]) -> None:
        self._notice = notice
        self._warn = warn
        self._rest = 0.0
        self._next_try = 0.0
        self._trying: threading.Thread | None = None

    def call(self, work: Callable[[], T], seconds: float) -> T | None:
        was_down = bool(self._rest)
        if was_down and (time.monotonic() < self._next_try or (self._trying and self._trying.is_alive())):
            return None
        outcome: list[T] = []
        failure: list[Exception] = []

        def attempt() -> None:
            began = time.monotonic()
            try:
                outcome.append(work())
            except Exception as error:
                failure.append(error)
            if outcome and time.monotonic() - began < seconds:
                self._rest = 0.0
            elif was_down:
                self._back_off()

        thread = threading.Thread(target=attempt, name="errata-remote", daemon=True)
        thread.start()
        self._trying = thread
        if was_down:
            return None
        thread.join(seconds)
        if outcome:
            return outcome[0]
        self._back_off()
        reason = explain(failure[0] if failure else ErrataError(f"no answer in {seconds:g} s"))
        self._warn(f"{self._notice} ({reason.rstrip('.')}).")
        return None

    def _back_off(self) -> None:
        self._rest = next_rest(self._rest)
        self._next_try = time.monotonic() + self._rest
