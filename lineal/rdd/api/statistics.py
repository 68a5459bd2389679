"""Statistics of an RDD of numbers."""

from __future__ import annotations

import functools
import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from lineal.pipeline.records import Chunks, Records
from lineal.statcounter import StatCounter

if TYPE_CHECKING:
    from lineal.rdd.api.core import RDD


def stats_of(records: Records) -> StatCounter:
    counter = StatCounter()
    for batch in records.lists():
        counter._extend(batch)
    return counter


def stats(self: RDD[Any]) -> StatCounter:
    """Count, mean, variance and range, from one job.

    >>> sc.parallelize([1, 3]).stats()
    (count: 2, mean: 2.0, stdev: 1.0, max: 3.0, min: 1.0)
    """
    partials = self._summaries(stats_of).collect()
    return functools.reduce(StatCounter.mergeStats, partials, StatCounter())


def mean(self: RDD[Any]) -> Any:
    """The average.

    >>> sc.parallelize([1, 2, 6]).mean()
    3.0
    """
    return self.stats().mean()


def variance(self: RDD[Any]) -> Any:
    """The variance of the records as a whole population.

    >>> sc.parallelize([1, 5]).variance()
    4.0
    """
    return self.stats().variance()


def stdev(self: RDD[Any]) -> Any:
    """The standard deviation of the records as a whole population.

    >>> sc.parallelize([1, 5]).stdev()
    2.0
    """
    return self.stats().stdev()


def sampleVariance(self: RDD[Any]) -> Any:
    """The variance of a population that the records are a sample of.

    >>> sc.parallelize([1, 5]).sampleVariance()
    8.0
    """
    return self.stats().sampleVariance()


def sampleStdev(self: RDD[Any]) -> Any:
    """The standard deviation of a population that the records are a sample of.

    >>> sc.parallelize([1, 3, 5]).sampleStdev()
    2.0
    """
    return self.stats().sampleStdev()


def histogram(self: RDD[Any], buckets: int | Sequence[Any]) -> tuple[Sequence[Any], list[int]]:
    """The edges of some buckets, and how many records are in each. None and NaN are left out.

    Give the edges, or how many equal buckets to make. Each holds its lower edge, and the last
    holds both.

    >>> sc.parallelize([0, 1, 5, 10]).histogram(2)
    ([0, 5, 10], [2, 2])
    """
    values = self.filter(lambda value: value is not None and value == value)
    edges = _even_edges(values, buckets) if isinstance(buckets, int) else _checked(buckets)

    def tally(index: int, records: Records) -> Chunks:
        counts: Counter[int] = Counter()
        for batch in records.lists():
            counts.update(map(functools.partial(bisect_right, edges), batch))
            counts[len(edges) - 1] += batch.count(edges[-1])
        return [counts.items()]

    totals: Counter[int] = Counter()
    for position, number in values._transform(tally).collect():
        totals[position] += number
    return edges, [totals[position] for position in range(1, len(edges))]


def _even_edges(values: RDD[Any], buckets: int) -> list[Any]:
    if buckets < 1:
        raise ValueError(f"there must be at least one bucket, not {buckets}")
    ends = values._transform(lambda _, part: ([min(b), max(b)] for b in part.lists())).collect()
    if not ends:
        raise ValueError("cannot make buckets for an empty RDD")
    low, high = min(ends), max(ends)
    if low == high or buckets == 1:
        return [low, high]
    try:
        width = (high - low) / buckets
    except TypeError:
        raise TypeError("only numbers can be divided into buckets; give the edges") from None
    if math.isinf(width):
        raise ValueError("cannot make equal buckets for infinite values")
    if int(width) * buckets == high - low:
        width = int(width)
    return [*(step * width + low for step in range(buckets)), high]


def _checked(edges: Sequence[Any]) -> Sequence[Any]:
    if not isinstance(edges, list | tuple):
        raise TypeError("buckets must be a number, or a list or tuple of edges")
    if len(edges) < 2 or any(edge is None for edge in edges):
        raise ValueError("buckets need at least two edges, and none can be None")
    if not all(low < high for low, high in pairwise(edges)):
        raise ValueError("the edges of buckets must increase, with no repeat and no NaN")
    return edges
