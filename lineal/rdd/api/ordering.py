"""Sorting, and the first few records in some order."""

from __future__ import annotations

import heapq
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from lineal.pipeline.records import Chunks
from lineal.rdd.api.pairs import PartitionFunc, partition_count
from lineal.rdd.narrow import StoredRDD
from lineal.rdd.range_bounds import candidates, partitioner_of
from lineal.rdd.shuffled import ShuffledRDD
from lineal.rdd.sources import SourceRDD
from lineal.shuffle.keys import portable_hash
from lineal.shuffle.sorting import sort

if TYPE_CHECKING:
    from lineal.rdd.api.core import RDD

T = TypeVar("T")
K = TypeVar("K")
V = TypeVar("V")


def _itself(key: Any) -> Any:
    return key


def _sorter(keyfunc: Callable[[Any], Any], ascending: bool) -> Callable[..., Chunks]:
    return partial(sort, key=None if keyfunc is _itself else keyfunc, reverse=not ascending)


def sortByKey(
    self: RDD[tuple[K, V]],
    ascending: bool | None = True,
    numPartitions: int | None = None,
    keyfunc: Callable[[K], Any] = _itself,
) -> RDD[tuple[K, V]]:
    """The pairs in order of key. Those with equal keys stay in the order that they had.

    A job runs at once, to find keys that divide the data evenly.

    >>> sc.parallelize([("b", 1), ("C", 2), ("a", 3)]).sortByKey(keyfunc=str.lower).collect()
    [('a', 3), ('b', 1), ('C', 2)]
    """
    count, sorter = partition_count(self, numPartitions), _sorter(keyfunc, bool(ascending))
    if not self.getNumPartitions():
        return self
    if count <= 1:
        whole = self if self.getNumPartitions() == count else self.coalesce(count)
        return whole._transform(lambda _, records: sorter(records, keep_records=True), True)
    # The sample and the shuffle both read the input. The user's functions should run once.
    source = self
    if not (isinstance(self._node, SourceRDD) or self._node.is_stored):
        source = self._wrap(StoredRDD(self._node))
    sort_key = None if keyfunc is _itself else keyfunc
    found = source._transform(partial(candidates, count, self.getNumPartitions())).collect()
    partitioner = partitioner_of(found, count, bool(ascending), sort_key)
    return self._wrap(ShuffledRDD(source._node, partitioner, sorter)) if partitioner else self


def sortBy(
    self: RDD[T],
    keyfunc: Callable[[T], Any],
    ascending: bool = True,
    numPartitions: int | None = None,
) -> RDD[T]:
    """The records in order of what a function gives for each.

    >>> sc.parallelize(["yak", "a", "ox"]).sortBy(len, ascending=False).collect()
    ['yak', 'ox', 'a']
    """
    return self.keyBy(keyfunc).sortByKey(ascending, numPartitions).values()


def repartitionAndSortWithinPartitions(
    self: RDD[tuple[K, V]],
    numPartitions: int | None = None,
    partitionFunc: PartitionFunc = portable_hash,
    ascending: bool = True,
    keyfunc: Callable[[K], Any] = _itself,
) -> RDD[tuple[K, V]]:
    """`partitionBy`, and then each partition in order of key.

    >>> pairs = sc.parallelize([(3, "c"), (2, "b"), (1, "a")])
    >>> pairs.repartitionAndSortWithinPartitions(2).glom().collect()
    [[(2, 'b')], [(1, 'a'), (3, 'c')]]
    """
    sorter = _sorter(keyfunc, ascending)
    placed = self.partitionBy(numPartitions, partitionFunc)
    return placed._transform(lambda _, records: sorter(records), preserving=True)


def top(self: RDD[T], num: int, key: Callable[[T], Any] | None = None) -> list[T]:
    """The largest records, largest first.

    >>> sc.parallelize([4, 9, 1, 7]).top(2)
    [9, 7]
    """
    return _best(self, partial(heapq.nlargest, num, key=key))


def takeOrdered(self: RDD[T], num: int, key: Callable[[T], Any] | None = None) -> list[T]:
    """The smallest records, smallest first.

    >>> sc.parallelize([4, 9, 1, 7]).takeOrdered(2)
    [1, 4]
    """
    if num < 0:
        raise ValueError(f"cannot take {num} records")
    return _best(self, partial(heapq.nsmallest, num, key=key)) if num else []


def _best(rdd: RDD[T], choose: Callable[[Any], list[T]]) -> list[T]:
    return choose(rdd.mapPartitions(choose).collect())
