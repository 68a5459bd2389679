"""The values of one key, as `groupByKey` and `cogroup` return them."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")


class ResultIterable(Iterable[T]):
    """A group: it has a `len`, and can be iterated any number of times.

    `data` is a list, or a reader of the values if they were too many for memory.

    >>> group = sc.parallelize([("a", 1), ("a", 2)]).groupByKey().values().first()
    >>> len(group), list(group)
    (2, [1, 2])
    """

    __slots__ = ("data",)

    def __init__(self, data: Any) -> None:
        self.data = data

    def __iter__(self) -> Iterator[T]:
        values: Iterator[T] = iter(self.data)
        return values

    def __len__(self) -> int:
        return len(self.data)

    @property
    def maxindex(self) -> int:
        return len(self.data)

    def __reduce__(self) -> tuple[Any, ...]:
        return ResultIterable, (self.data,)

    def __repr__(self) -> str:
        return f"ResultIterable({self.data!r})"
