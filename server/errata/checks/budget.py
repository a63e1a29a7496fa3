"""A limit on the work that one judgement may take."""

import time

_TICK = 0.002


class OverBudget(Exception):
    pass


class Budget:
    """Counted in this thread's own processor time, so that a busy machine skips no check."""

    def __init__(self, seconds: float) -> None:
        self._end = time.thread_time() + seconds
        self._left, self._measured = seconds, time.monotonic()

    @property
    def left(self) -> float:
        # Reading the processor's clock costs more than a search, and the wall clock is never behind it.
        if time.monotonic() - self._measured > _TICK:
            self._left, self._measured = self._end - time.thread_time(), time.monotonic()
        return self._left

    def spend(self) -> float:
        """The seconds that are left, if any are."""
        if (left := self.left) <= 0:
            raise OverBudget
        return left
