"""Transformations of one RDD that take no notice of keys."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable
from itertools import accumulate, count
from typing import TYPE_CHECKING, Any, TypeVar

from lineal.errors import UsageError
from lineal.pipeline.folding import count_of
from lineal.pipeline.records import Chunks, Records
from lineal.pipeline.steps import Kind
from lineal.rdd.narrow import CoalescedRDD
from lineal.rdd.partitioners import RoundRobin
from lineal.rdd.shuffled import ShuffledRDD

if TYPE_CHECKING:
    from lineal.rdd.api.core import RDD

T = TypeVar("T")
U = TypeVar("U")


def map(self: RDD[T], f: Callable[[T], U], preservesPartitioning: bool = False) -> RDD[U]:
    """The result of a function for each record.

    >>> sc.parallelize(["ox", "yak"]).map(len).collect()
    [2, 3]
    """
    return self._step(Kind.MAP, f, preservesPartitioning)


def flatMap(
    self: RDD[T], f: Callable[[T], Iterable[U]], preservesPartitioning: bool = False
) -> RDD[U]:
    """All the items that a function returns for each record.

    >>> sc.parallelize(["a b", "c"]).flatMap(str.split).collect()
    ['a', 'b', 'c']
    """
    return self._step(Kind.FLAT_MAP, f, preservesPartitioning)


def filter(self: RDD[T], f: Callable[[T], object]) -> RDD[T]:
    """The records for which a function is true.

    >>> sc.range(7).filter(lambda n: n % 3 == 0).collect()
    [0, 3, 6]
    """
    return self._step(Kind.FILTER, f, preserving=True)


def keyBy(self: RDD[T], f: Callable[[T], U]) -> RDD[tuple[U, T]]:
    """Each record as the value of the key that a function gives it.

    >>> sc.parallelize(["ox", "yak"]).keyBy(len).collect()
    [(2, 'ox'), (3, 'yak')]
    """
    return self._step(Kind.KEY_BY, f)


def mapPartitions(
    self: RDD[T], f: Callable[[Iterable[T]], Iterable[U]], preservesPartitioning: bool = False
) -> RDD[U]:
    """All the items that a function returns for an iterator over each partition.

    >>> sc.range(6, numSlices=2).mapPartitions(lambda part: [max(part)]).collect()
    [2, 5]
    """
    return self._transform(lambda _, records: [f(iter(records))], preservesPartitioning)


def mapPartitionsWithIndex(
    self: RDD[T], f: Callable[[int, Iterable[T]], Iterable[U]], preservesPartitioning: bool = False
) -> RDD[U]:
    """Like `mapPartitions`, for a function that is first given the partition's number.

    >>> sc.range(6, numSlices=2).mapPartitionsWithIndex(lambda i, part: [(i, max(part))]).collect()
    [(0, 2), (1, 5)]
    """
    return self._transform(lambda index, records: [f(index, iter(records))], preservesPartitioning)


def mapPartitionsWithSplit(
    self: RDD[T], f: Callable[[int, Iterable[T]], Iterable[U]], preservesPartitioning: bool = False
) -> RDD[U]:
    """An old name for `mapPartitionsWithIndex`.

    >>> with warnings.catch_warnings(action="ignore"):
    ...     sc.range(6, numSlices=2).mapPartitionsWithSplit(lambda i, _: [i]).collect()
    [0, 1]
    """
    warnings.warn("mapPartitionsWithSplit is now mapPartitionsWithIndex", FutureWarning, 2)
    return self.mapPartitionsWithIndex(f, preservesPartitioning)


def glom(self: RDD[T]) -> RDD[list[T]]:
    """Each partition as one list.

    >>> sc.range(5, numSlices=2).glom().collect()
    [[0, 1], [2, 3, 4]]
    """
    return self._summaries(list)


def coalesce(self: RDD[T], numPartitions: int, shuffle: bool = False) -> RDD[T]:
    """The same records in fewer partitions, by joining neighbours; or in any number, by shuffle.

    >>> sc.range(5, numSlices=5).coalesce(3).glom().collect()
    [[0], [1, 2], [3, 4]]
    """
    if numPartitions < 1:
        raise ValueError(f"the number of partitions must be positive, not {numPartitions}")
    if not shuffle:
        return self._wrap(CoalescedRDD(self._node, numPartitions))
    return self._wrap(ShuffledRDD(self._node, RoundRobin(numPartitions, self.getNumPartitions())))


def repartition(self: RDD[T], numPartitions: int) -> RDD[T]:
    """The same records, dealt evenly into this many partitions.

    >>> sc.range(6, numSlices=1).repartition(3).glom().collect()
    [[0, 3], [1, 4], [2, 5]]
    """
    return self.coalesce(numPartitions, shuffle=True)


def zipWithIndex(self: RDD[T]) -> RDD[tuple[T, int]]:
    """Each record with its position. Several partitions are counted first, by a job.

    >>> sc.parallelize("abc", 2).zipWithIndex().collect()
    [('a', 0), ('b', 1), ('c', 2)]
    """
    partitions = self.getNumPartitions()
    sizes = self._summaries(count_of).collect() if partitions > 1 else []
    starts = list(accumulate(sizes, initial=0))

    def numbered(index: int, records: Records) -> Chunks:
        positions = count(starts[index])
        yield zip(records, positions)
        if sizes and next(positions) != starts[index + 1]:
            raise UsageError(
                f"partition {index} has changed size since zipWithIndex counted it, so indexes "
                "would be repeated or skipped. Cache the RDD first, or use zipWithUniqueId"
            )

    return self._transform(numbered)


def zipWithUniqueId(self: RDD[T]) -> RDD[tuple[T, int]]:
    """Each record with a number of its own. There may be gaps, but no job is needed.

    >>> sc.parallelize("abc", 2).zipWithUniqueId().collect()
    [('a', 0), ('b', 1), ('c', 3)]
    """
    partitions = self.getNumPartitions()

    def numbered(index: int, records: Iterable[Any]) -> Iterable[Any]:
        return zip(records, count(index, partitions))

    return self.mapPartitionsWithIndex(numbered)
