"""RDDs as sets, and RDDs side by side."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeVar

from lineal.rdd.api import joining, pairs
from lineal.rdd.narrow import CartesianRDD, ZippedPartitionsRDD
from lineal.rdd.partitioners import HashPartitioner
from lineal.rdd.shuffled import DistinctRDD
from lineal.shuffle import joins

if TYPE_CHECKING:
    from lineal.rdd.api.core import RDD

T = TypeVar("T")
U = TypeVar("U")


def union(self: RDD[T], other: RDD[U]) -> RDD[T | U]:
    """The records of both, repeats included.

    >>> sc.parallelize([1, 2]).union(sc.parallelize([2])).collect()
    [1, 2, 2]
    """
    both: list[RDD[T | U]] = [self, other]
    return self.ctx.union(both)


def __add__(self: RDD[T], other: RDD[U]) -> RDD[T | U]:
    """The same as `union`.

    >>> (sc.range(2) + sc.range(1)).collect()
    [0, 1, 0]
    """
    return self.union(other)


def distinct(self: RDD[T], numPartitions: int | None = None) -> RDD[T]:
    """Each record once.

    >>> sorted(sc.parallelize("banana").distinct().collect())
    ['a', 'b', 'n']
    """
    partitioner = HashPartitioner(pairs.partition_count(self, numPartitions))
    return self._wrap(DistinctRDD(self._node, partitioner))


def intersection(self: RDD[T], other: RDD[T]) -> RDD[T]:
    """Each record that is in both, once.

    >>> sc.parallelize([1, 2, 2]).intersection(sc.parallelize([2, 3])).collect()
    [2]
    """
    self._other(other)
    met = joining.meeting([_as_keys(self), _as_keys(other)], None, joins.intersect)
    met._node.partitioner = None  # the records are no longer pairs
    return met


def subtract(self: RDD[T], other: RDD[T], numPartitions: int | None = None) -> RDD[T]:
    """The records that are not in the other, repeats included.

    >>> sc.parallelize([1, 1, 2]).subtract(sc.parallelize([2])).collect()
    [1, 1]
    """
    self._other(other)
    return _as_keys(self).subtractByKey(_as_keys(other), numPartitions).keys()


def cartesian(self: RDD[T], other: RDD[U]) -> RDD[tuple[T, U]]:
    """Every pair of a record from each.

    >>> sc.parallelize("ab", 1).cartesian(sc.range(2, numSlices=1)).collect()
    [('a', 0), ('a', 1), ('b', 0), ('b', 1)]
    """
    return self._wrap(CartesianRDD(self._node, self._other(other)))


def zip(self: RDD[T], other: RDD[U]) -> RDD[tuple[T, U]]:
    """Records paired by position. Both need as many partitions, and as many records in each.

    >>> words = sc.parallelize(["ox", "yak"])
    >>> words.zip(words.map(len)).collect()
    [('ox', 2), ('yak', 3)]
    """
    return self._wrap(ZippedPartitionsRDD(self._node, self._other(other)))


def _as_keys(rdd: RDD[T]) -> RDD[tuple[T, Any]]:
    return rdd.map(lambda record: (record, None))
