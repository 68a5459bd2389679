"""Operations on several RDDs of key-value pairs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from lineal.pipeline.records import Chunks
from lineal.rdd.api.pairs import partition_count
from lineal.rdd.narrow import union_layout
from lineal.rdd.partitioners import HashPartitioner
from lineal.rdd.shuffled import CoGroupedRDD
from lineal.resultiterable import ResultIterable
from lineal.shuffle import grouping, joins

if TYPE_CHECKING:
    from lineal.rdd.api.core import RDD

K = TypeVar("K")
V = TypeVar("V")
W = TypeVar("W")


def meeting(rdds: Sequence[RDD[Any]], wanted: int | None, meet: Callable[..., Chunks]) -> RDD[Any]:
    """What `meet` makes of several RDDs' pairs. By default, as many partitions as their union."""
    first = rdds[0]
    nodes = [first._other(rdd) for rdd in rdds]
    count = partition_count(first, wanted, own=union_layout(nodes)[0])
    return first._wrap(CoGroupedRDD(nodes, HashPartitioner(count), meet))


def _joined(
    rdds: Sequence[RDD[Any]], wanted: int | None, keep_left: bool, keep_right: bool
) -> RDD[Any]:
    return meeting(rdds, wanted, partial(joins.join, keep_left=keep_left, keep_right=keep_right))


def join(
    self: RDD[tuple[K, V]], other: RDD[tuple[K, W]], numPartitions: int | None = None
) -> RDD[tuple[K, tuple[V, W]]]:
    """`(key, (v, w))` for every two pairs that share a key.

    >>> ages = sc.parallelize([("ann", 31), ("bo", 7)])
    >>> ages.join(sc.parallelize([("ann", "Oslo")])).collect()
    [('ann', (31, 'Oslo'))]
    """
    return _joined([self, other], numPartitions, keep_left=False, keep_right=False)


def leftOuterJoin(
    self: RDD[tuple[K, V]], other: RDD[tuple[K, W]], numPartitions: int | None = None
) -> RDD[tuple[K, tuple[V, W | None]]]:
    """Like `join`, and pairs of this RDD that have no match are kept, beside None.

    >>> sc.parallelize([(1, "a"), (2, "b")]).leftOuterJoin(sc.parallelize([(1, "x")])).collect()
    [(1, ('a', 'x')), (2, ('b', None))]
    """
    return _joined([self, other], numPartitions, keep_left=True, keep_right=False)


def rightOuterJoin(
    self: RDD[tuple[K, V]], other: RDD[tuple[K, W]], numPartitions: int | None = None
) -> RDD[tuple[K, tuple[V | None, W]]]:
    """Like `join`, and pairs of the other RDD that have no match are kept, beside None.

    >>> sc.parallelize([(1, "a")]).rightOuterJoin(sc.parallelize([(1, "x"), (2, "y")])).collect()
    [(1, ('a', 'x')), (2, (None, 'y'))]
    """
    return _joined([self, other], numPartitions, keep_left=False, keep_right=True)


def fullOuterJoin(
    self: RDD[tuple[K, V]], other: RDD[tuple[K, W]], numPartitions: int | None = None
) -> RDD[tuple[K, tuple[V | None, W | None]]]:
    """Like `join`, and pairs of either RDD that have no match are kept, beside None.

    >>> sc.parallelize([(1, "a")]).fullOuterJoin(sc.parallelize([(2, "y")])).collect()
    [(1, ('a', None)), (2, (None, 'y'))]
    """
    return _joined([self, other], numPartitions, keep_left=True, keep_right=True)


def cogroup(
    self: RDD[tuple[K, V]], other: RDD[tuple[K, W]], numPartitions: int | None = None
) -> RDD[tuple[K, tuple[ResultIterable[V], ResultIterable[W]]]]:
    """Each key of either RDD, with its values in this one and its values in the other.

    >>> both = sc.parallelize([(1, "a"), (1, "b")]).cogroup(sc.parallelize([(2, "y")]))
    >>> [(key, list(vs), list(ws)) for key, (vs, ws) in both.collect()]
    [(1, ['a', 'b'], []), (2, [], ['y'])]
    """
    return meeting([self, other], numPartitions, grouping.cogroup)


def groupWith(
    self: RDD[tuple[K, Any]], other: RDD[tuple[K, Any]], *others: RDD[tuple[K, Any]]
) -> RDD[tuple[K, tuple[ResultIterable[Any], ...]]]:
    """`cogroup` for any number of RDDs.

    >>> a, b, c = (sc.parallelize([(1, letter)]) for letter in "abc")
    >>> [list(group) for group in a.groupWith(b, c).values().first()]
    [['a'], ['b'], ['c']]
    """
    return meeting([self, other, *others], None, grouping.cogroup)


def subtractByKey(
    self: RDD[tuple[K, V]], other: RDD[tuple[K, Any]], numPartitions: int | None = None
) -> RDD[tuple[K, V]]:
    """The pairs whose key is not in the other RDD.

    >>> sc.parallelize([(1, "a"), (2, "b")]).subtractByKey(sc.parallelize([(1, "x")])).collect()
    [(2, 'b')]
    """
    return meeting([self, other], numPartitions, joins.subtract)
