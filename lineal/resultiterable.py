"""The values of one key, as `groupByKey` and `cogroup` return them."""

from typing import Any, NoReturn, TypeVar

T = TypeVar("T")


class ResultIterable(tuple[T, ...]):
    """A group: it has a `len` and can be iterated any number of times.

    It is a tuple inside, which is made without running Python code and is safe to cache.

    >>> group = sc.parallelize([("a", 1), ("a", 2)]).groupByKey().values().first()
    >>> len(group), list(group)
    (2, [1, 2])
    """

    __slots__ = ()

    @property
    def data(self) -> list[T]:
        return list(self)

    @property
    def maxindex(self) -> int:
        return len(self)

    def __getitem__(self, index: Any) -> NoReturn:
        # A group on disk cannot be indexed, and a program must not work only on small data.
        raise TypeError("a group cannot be indexed; use list(group) first")

    def __repr__(self) -> str:
        return f"ResultIterable({list(self)!r})"
