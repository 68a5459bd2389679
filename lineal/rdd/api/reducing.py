"""Actions that reduce all records to one value: first each partition, and then in the driver."""

from __future__ import annotations

import builtins
import copy
import functools
import math
import operator
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from lineal.callsite import call_site
from lineal.pipeline import folding
from lineal.pipeline.folding import Nothing
from lineal.pipeline.pairs import sliced
from lineal.pipeline.records import Chunks, Records
from lineal.pipeline.steps import Function

if TYPE_CHECKING:
    from lineal.rdd.api.core import RDD

T = TypeVar("T")
U = TypeVar("U")


def count(self: RDD[Any]) -> int:
    """How many records there are.

    >>> sc.parallelize("abc").count()
    3
    """
    return builtins.sum(self._summaries(folding.count_of).collect())


def countByValue(self: RDD[T]) -> dict[T, int]:
    """How often each record occurs.

    >>> dict(sc.parallelize("aba").countByValue())
    {'a': 2, 'b': 1}
    """

    def counted(index: int, records: Records) -> Chunks:
        counts = Counter(iter(records))
        return sliced(counts, counts.values())

    totals: defaultdict[T, int] = defaultdict(int)
    for record, number in self._transform(counted).collect():
        totals[record] += number
    return totals


def sum(self: RDD[T]) -> T:
    """The total of the records, or 0.

    >>> sc.range(5).sum()
    10
    """
    zero: Any = 0
    total: T = functools.reduce(operator.add, self._summaries(builtins.sum).collect(), zero)
    return total


def max(self: RDD[T], key: Callable[[T], Any] | None = None) -> T:
    """The largest record, or the one for which `key` is largest.

    >>> sc.parallelize(["ox", "ant", "yak"]).max(key=len)
    'ant'
    """
    return _extreme(self, functools.partial(builtins.max, key=key, default=Nothing))


def min(self: RDD[T], key: Callable[[T], Any] | None = None) -> T:
    """The smallest record, or the one for which `key` is smallest.

    >>> sc.parallelize([4, 1, 9]).min()
    1
    """
    return _extreme(self, functools.partial(builtins.min, key=key, default=Nothing))


def reduce(self: RDD[T], f: Callable[[T, T], T]) -> T:
    """All the records merged by an associative function.

    >>> sc.range(1, 5).reduce(lambda x, y: x * y)
    24
    """
    partials: list[T] = _folded(self, Nothing, f).collect()
    return functools.reduce(f, _some(partials))


def fold(self: RDD[T], zeroValue: T, op: Callable[[T, T], T]) -> T:
    """`aggregate` with one function for both purposes.

    >>> sc.range(1, 5).fold(1, lambda x, y: x * y)
    24
    """
    return self.aggregate(zeroValue, op, op)


def aggregate(
    self: RDD[T], zeroValue: U, seqOp: Callable[[U, T], U], combOp: Callable[[U, U], U]
) -> U:
    """Each partition added to a copy of a neutral value, and the results merged into another.

    >>> sc.parallelize(["ox", "yak"]).aggregate(0, lambda n, s: n + len(s), lambda m, n: m + n)
    5
    """
    partials = _folded(self, zeroValue, seqOp).collect()
    return functools.reduce(combOp, partials, copy.deepcopy(zeroValue))


def treeReduce(self: RDD[T], f: Callable[[T, T], T], depth: int = 2) -> T:
    """Like `reduce`, with the partitions' results merged by workers in about `depth` rounds.

    >>> sc.range(100, numSlices=20).treeReduce(lambda x, y: x + y)
    4950
    """

    def merge(left: Any, right: Any) -> Any:
        return right if left is Nothing else left if right is Nothing else f(left, right)

    partials: list[T] = _narrowed(_folded(self, Nothing, f), merge, depth)
    return functools.reduce(f, _some(partials))


def treeAggregate(
    self: RDD[T],
    zeroValue: U,
    seqOp: Callable[[U, T], U],
    combOp: Callable[[U, U], U],
    depth: int = 2,
) -> U:
    """Like `aggregate`, with the partitions' results merged by workers in about `depth` rounds.

    >>> sc.range(100, numSlices=20).treeAggregate(0, lambda n, _: n + 1, lambda m, n: m + n)
    100
    """
    partials = _narrowed(_folded(self, zeroValue, seqOp), combOp, depth)
    return functools.reduce(combOp, partials) if partials else zeroValue


def _folded(rdd: RDD[Any], start: Any, f: Callable[[Any, Any], Any]) -> RDD[Any]:
    function = Function.of(f, call_site())
    return rdd._summaries(lambda records: folding.fold(records, start, function))


def _some(partials: list[T]) -> list[T]:
    if not (found := [each for each in partials if each is not Nothing]):
        raise ValueError("Can not reduce() empty RDD")
    return found


def _extreme(rdd: RDD[T], choose: Callable[[Any], Any]) -> T:
    result: T = choose(_some(rdd._summaries(choose).collect()))
    return result


def _narrowed(partials: RDD[U], merge: Callable[[U, U], U], depth: int) -> list[U]:
    """Merge partitions a few at a time, for as long as a round costs less than it saves."""
    if depth < 1:
        raise ValueError(f"the depth must be at least 1, not {depth}")
    width: float = partials.getNumPartitions()
    fan_in = builtins.max(2, math.ceil(width ** (1 / depth)))
    while width > fan_in + width / fan_in:
        width /= fan_in
        keyed = partials.mapPartitionsWithIndex(functools.partial(_keyed, int(width)))
        partials = keyed.reduceByKey(merge, int(width)).values()
    return partials.collect()


def _keyed(groups: int, index: int, records: Any) -> list[tuple[int, Any]]:
    return [(index % groups, record) for record in records]
