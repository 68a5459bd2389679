"""RDDs made from the driver's own data, or from other RDDs."""

from __future__ import annotations

import builtins
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeVar

from lineal.rdd.api.core import RDD
from lineal.rdd.narrow import UnionRDD
from lineal.rdd.sources import EmptyRDD, ParallelCollectionRDD, RangeRDD

if TYPE_CHECKING:
    from lineal.context.core import SparkContext

T = TypeVar("T")


def parallelize(self: SparkContext, c: Iterable[T], numSlices: int | None = None) -> RDD[T]:
    """An RDD of these items, as they are now.

    >>> sc.parallelize("abcde", 2).glom().collect()
    [['a', 'b'], ['c', 'd', 'e']]
    """
    slices = self.defaultParallelism if numSlices is None else int(numSlices)
    if slices < 1:
        raise ValueError(f"the number of partitions must be positive, not {slices}")
    if isinstance(c, builtins.range):
        return RDD(RangeRDD(c, slices), self)
    items = c if type(c) is list else list(c)
    return RDD(ParallelCollectionRDD(items, slices, self._batch_size), self)


def range(
    self: SparkContext,
    start: int,
    end: int | None = None,
    step: int = 1,
    numSlices: int | None = None,
) -> RDD[int]:
    """An RDD of the numbers that Python's `range` gives.

    >>> sc.range(2, 11, 4).collect()
    [2, 6, 10]
    """
    bounds = (0, start) if end is None else (start, end)
    return self.parallelize(builtins.range(*bounds, step), numSlices)


def emptyRDD(self: SparkContext) -> RDD[Any]:
    """An RDD with no partitions.

    >>> sc.emptyRDD().getNumPartitions()
    0
    """
    return RDD(EmptyRDD(), self)


def union(self: SparkContext, rdds: Iterable[RDD[T]]) -> RDD[T]:
    """All the records of several RDDs.

    >>> sc.union([sc.range(2), sc.range(1), sc.range(2)]).collect()
    [0, 1, 0, 0, 1]
    """
    return RDD(UnionRDD([RDD._node_in(self, rdd) for rdd in rdds]), self)
