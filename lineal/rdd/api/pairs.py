"""Operations on one RDD of key-value pairs."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from lineal.callsite import call_site
from lineal.pipeline.steps import Function, Kind
from lineal.rdd.partitioners import HashPartitioner, Partitioner
from lineal.rdd.shuffled import ShuffledRDD
from lineal.resultiterable import ResultIterable
from lineal.shuffle.aggregation import Aggregator
from lineal.shuffle.grouping import group
from lineal.shuffle.keys import portable_hash
from lineal.shuffle.packing import SCALARS

if TYPE_CHECKING:
    from lineal.rdd.api.core import RDD

K = TypeVar("K")
V = TypeVar("V")
U = TypeVar("U")
PartitionFunc = Callable[[Any], int]


def partition_count(rdd: RDD[Any], wanted: int | None, own: int | None = None) -> int:
    """How many partitions a shuffle makes; `own` if nothing else says, or else as many as now."""
    if wanted is not None:
        return wanted
    if rdd.ctx._conf.contains("spark.default.parallelism"):
        return rdd.ctx.defaultParallelism
    return rdd.getNumPartitions() if own is None else own


def _partitioner(rdd: RDD[Any], wanted: int | None, function: PartitionFunc) -> Partitioner:
    count = partition_count(rdd, wanted)
    return HashPartitioner(count) if function is portable_hash else Partitioner(count, function)


def keys(self: RDD[tuple[K, V]]) -> RDD[K]:
    """The key of each pair.

    >>> sc.parallelize([("a", 1), ("b", 2)]).keys().collect()
    ['a', 'b']
    """
    return self.map(lambda pair: pair[0])


def values(self: RDD[tuple[K, V]]) -> RDD[V]:
    """The value of each pair.

    >>> sc.parallelize([("a", 1), ("b", 2)]).values().collect()
    [1, 2]
    """
    return self.map(lambda pair: pair[1])


def mapValues(self: RDD[tuple[K, V]], f: Callable[[V], U]) -> RDD[tuple[K, U]]:
    """Each key with a function of its value. Keys stay where they are, which saves shuffles.

    >>> sc.parallelize([("a", "ox")]).mapValues(len).collect()
    [('a', 2)]
    """
    return self._step(Kind.MAP_VALUES, f, preserving=True)


def flatMapValues(self: RDD[tuple[K, V]], f: Callable[[V], Iterable[U]]) -> RDD[tuple[K, U]]:
    """Each key with every item that a function returns for its value.

    >>> sc.parallelize([(1, "x y")]).flatMapValues(str.split).collect()
    [(1, 'x'), (1, 'y')]
    """
    return self._step(Kind.FLAT_MAP_VALUES, f, preserving=True)


def partitionBy(
    self: RDD[tuple[K, V]], numPartitions: int | None, partitionFunc: PartitionFunc = portable_hash
) -> RDD[tuple[K, V]]:
    """The same pairs, each in partition `partitionFunc(key) % numPartitions`.

    >>> sc.parallelize([(1, "a"), (2, "b"), (3, "c")]).partitionBy(2).glom().collect()
    [[(2, 'b')], [(1, 'a'), (3, 'c')]]
    """
    partitioner = _partitioner(self, numPartitions, partitionFunc)
    if self.partitioner == partitioner:
        return self
    return self._wrap(ShuffledRDD(self._node, partitioner))


def combineByKey(
    self: RDD[tuple[K, V]],
    createCombiner: Callable[[V], U],
    mergeValue: Callable[[U, V], U],
    mergeCombiners: Callable[[U, U], U],
    numPartitions: int | None = None,
    partitionFunc: PartitionFunc = portable_hash,
) -> RDD[tuple[K, U]]:
    """One result for each key: begun from a value, extended by values, and merged with others.

    >>> visits = sc.parallelize([("a", 1), ("a", 2), ("a", 1)])
    >>> visits.combineByKey(lambda v: {v}, lambda s, v: s | {v}, set.union).collect()
    [('a', {1, 2})]
    """
    aggregator = _aggregator(createCombiner, mergeValue, mergeCombiners)
    return _aggregated(self, aggregator, _partitioner(self, numPartitions, partitionFunc))


def reduceByKey(
    self: RDD[tuple[K, V]],
    func: Callable[[V, V], V],
    numPartitions: int | None = None,
    partitionFunc: PartitionFunc = portable_hash,
) -> RDD[tuple[K, V]]:
    """Each key's values merged by an associative function, first within each partition.

    >>> sc.parallelize([("a", 1), ("a", 2)]).reduceByKey(lambda x, y: x + y).collect()
    [('a', 3)]
    """
    aggregator = _aggregator(None, func, func)
    return _aggregated(self, aggregator, _partitioner(self, numPartitions, partitionFunc))


def aggregateByKey(
    self: RDD[tuple[K, V]],
    zeroValue: U,
    seqFunc: Callable[[U, V], U],
    combFunc: Callable[[U, U], U],
    numPartitions: int | None = None,
    partitionFunc: PartitionFunc = portable_hash,
) -> RDD[tuple[K, U]]:
    """Each key's values added to a copy of a neutral value, and those results merged.

    >>> words = sc.parallelize([("a", "ox"), ("a", "yak")])
    >>> words.aggregateByKey(0, lambda n, word: n + len(word), lambda m, n: m + n).collect()
    [('a', 5)]
    """
    fresh = copier(zeroValue)
    create = (lambda v: seqFunc(fresh(), v)) if fresh else partial(seqFunc, zeroValue)
    return self.combineByKey(create, seqFunc, combFunc, numPartitions, partitionFunc)


def foldByKey(
    self: RDD[tuple[K, V]],
    zeroValue: V,
    func: Callable[[V, V], V],
    numPartitions: int | None = None,
    partitionFunc: PartitionFunc = portable_hash,
) -> RDD[tuple[K, V]]:
    """`aggregateByKey` with one function for both purposes.

    >>> sc.parallelize([("a", 2), ("a", 3)]).foldByKey(1, lambda x, y: x * y).collect()
    [('a', 6)]
    """
    return self.aggregateByKey(zeroValue, func, func, numPartitions, partitionFunc)


def groupByKey(
    self: RDD[tuple[K, V]],
    numPartitions: int | None = None,
    partitionFunc: PartitionFunc = portable_hash,
) -> RDD[tuple[K, ResultIterable[V]]]:
    """Each key with all its values, which stay on disk if they are too many for memory.

    >>> sc.parallelize([("a", 1), ("a", 2)]).groupByKey().mapValues(list).collect()
    [('a', [1, 2])]
    """
    partitioner = _partitioner(self, numPartitions, partitionFunc)
    return self._wrap(ShuffledRDD(self._node, partitioner, group))


def groupBy(
    self: RDD[V],
    f: Callable[[V], K],
    numPartitions: int | None = None,
    partitionFunc: PartitionFunc = portable_hash,
) -> RDD[tuple[K, ResultIterable[V]]]:
    """The records in groups, by the key that a function gives each.

    >>> sc.range(5).groupBy(lambda n: n % 2).mapValues(list).collect()
    [(0, [0, 2, 4]), (1, [1, 3])]
    """
    return self.keyBy(f).groupByKey(numPartitions, partitionFunc)


def reduceByKeyLocally(self: RDD[tuple[K, V]], func: Callable[[V, V], V]) -> dict[K, V]:
    """`reduceByKey` into a dict in the driver, with no shuffle.

    >>> sc.parallelize([("a", 1), ("a", 2)]).reduceByKeyLocally(max)
    {'a': 2}
    """
    aggregator = _aggregator(None, func, func)
    merged: dict[K, V] = {}
    for key, value in self._transform(lambda _, records: aggregator.combine(records)).collect():
        merged[key] = func(merged[key], value) if key in merged else value
    return merged


def countByKey(self: RDD[tuple[K, V]]) -> dict[K, int]:
    """How many pairs have each key.

    >>> dict(sc.parallelize([("a", 5), ("a", 6), ("b", 7)]).countByKey())
    {'a': 2, 'b': 1}
    """
    return self.keys().countByValue()


def collectAsMap(self: RDD[tuple[K, V]]) -> dict[K, V]:
    """The pairs as a dict in the driver. A key that is repeated keeps its last value.

    >>> sc.parallelize([("a", 1), ("b", 2)]).collectAsMap()
    {'a': 1, 'b': 2}
    """
    pairs: dict[K, V] = {}
    self._submit().deliver(lambda batch: pairs.update(iter(batch)))
    return pairs


def lookup(self: RDD[tuple[K, V]], key: K) -> list[V]:
    """The values of one key. With a partitioner, only that key's partition is read.

    >>> sc.parallelize([("a", 1), ("b", 2), ("a", 3)]).lookup("a")
    [1, 3]
    """
    found = self.filter(lambda pair: pair[0] == key).values()
    if not (self.partitioner and self.getNumPartitions()):
        return found.collect()
    # Asked of a worker, because the driver hashes with a seed of its own.
    return found._submit(self.ctx.parallelize([key], 1).map(self.partitioner).collect()).records()


def copier(zero: V) -> Callable[[], V] | None:
    """The cheapest way to a deep copy, or None if the value cannot be altered anyway."""
    if _is_immutable(zero):
        return None
    flat: Any = zero
    if type(zero) in (list, set, dict) and all(map(_is_immutable, _members(flat))):
        return flat.copy  # type: ignore[no-any-return]
    return partial(copy.deepcopy, zero)


def _members(container: Any) -> Iterable[Any]:
    return container.items() if isinstance(container, dict) else container


def _is_immutable(value: Any) -> bool:
    return type(value) in SCALARS or (type(value) is tuple and all(map(_is_immutable, value)))


def _aggregator(
    create: Callable[..., Any] | None, add: Callable[..., Any], merge: Callable[..., Any]
) -> Aggregator:
    site = call_site()
    first = None if create is None else Function.of(create, site)
    return Aggregator(first, Function.of(add, site), Function.of(merge, site))


def _aggregated(rdd: RDD[Any], aggregator: Aggregator, partitioner: Partitioner) -> RDD[Any]:
    return rdd._wrap(ShuffledRDD(rdd._node, partitioner, aggregator=aggregator))
