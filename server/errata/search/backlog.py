"""Long work in short steps, so that an answer can come between any two."""

import time
from collections.abc import Callable

SLICE = 0.03
_TRIAL = 0.15


def work_off(step: Callable[[], int], backlog: int, patience: float | None) -> int:
    """Step until nothing is left, or until it is clear that `patience` seconds would not be enough."""
    began, left = time.monotonic(), backlog
    while left:
        left = step()
        spent = time.monotonic() - began
        if patience is not None and spent > _TRIAL and spent * backlog > patience * (backlog - left):
            break
    return left
