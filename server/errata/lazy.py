"""A property that is worked out once, and makes no other thread wait."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class lazy_property(Generic[T]):
    """In place of `cached_property`, which on Python 3.11 holds one lock for all instances of a class.

    With that, one slow event stops the same step of every other. Threads that race here each do the work,
    and all get the first result.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            raise AttributeError(self._compute.__name__)
        value: T = vars(instance).setdefault(self._compute.__name__, self._compute(instance))
        return value
