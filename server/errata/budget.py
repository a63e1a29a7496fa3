"""Two limits on time: a deadline for waiting, and a budget for working."""

import math
import time
from dataclasses import dataclass

_TICK = 0.002


@dataclass(frozen=True)
class Deadline:
    """The moment, by the wall clock, at which a caller would rather have a partial answer than wait on."""

    at: float = math.inf

    @classmethod
    def after(cls, seconds: float) -> "Deadline":
        return cls(time.monotonic() + seconds)

    @property
    def is_set(self) -> bool:
        return self.at != math.inf

    @property
    def left(self) -> float:
        return max(self.at - time.monotonic(), 0.0)

    @property
    def has_passed(self) -> bool:
        return time.monotonic() >= self.at

    @property
    def timeout(self) -> float:
        """As a lock takes it."""
        return self.left if self.is_set else -1

    def halfway(self) -> "Deadline":
        return Deadline.after(self.left / 2)


NO_DEADLINE = Deadline()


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
