"""Long work in short steps, so that an answer can come between any two."""

import time
from collections.abc import Callable

SLICE = 0.03
_TRIAL = 0.15


def work_off(
    step: Callable[[], int], backlog: int, patience: float | None, is_urgent: Callable[[], bool] = bool
) -> int:
    """Step until nothing is left, or until it is clear that `patience` seconds would not be enough.

    What is urgent gets all of those seconds, however much lies behind it.
    """
    began, left = time.monotonic(), backlog
    while left:
        left = step()
        spent = time.monotonic() - began
        if patience is None or spent < (patience if is_urgent() else _TRIAL):
            continue
        if spent * backlog > patience * (backlog - left):
            break
    return left
