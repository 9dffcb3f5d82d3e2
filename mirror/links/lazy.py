"""A property that is worked out once, when it is first read."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class lazy(Generic[T]):
    """As `functools.cached_property` is from Python 3.12 on.

    In 3.11 that has one lock for all instances, so one huge script would hold up every small page.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: object, owner: type) -> T:
        value = vars(instance)[self._compute.__name__] = self._compute(instance)
        return value
