"""Answers that trade exactness for time or memory."""

from __future__ import annotations

import functools
import heapq
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from lineal.pipeline.folding import count_of
from lineal.pipeline.records import Records
from lineal.rdd.api.statistics import stats_of
from lineal.shuffle.keys import hash_for
from lineal.statcounter import StatCounter

if TYPE_CHECKING:
    from lineal.rdd.api.core import RDD

_LEAST_ERROR = 0.000017
_HASHES = 1 << 64


class BoundedFloat(float):
    """An estimate whose true value lies between `low` and `high`, with some `confidence`."""

    confidence: float
    low: float
    high: float

    def __new__(cls, mean: float, confidence: float, low: float, high: float) -> BoundedFloat:
        self = super().__new__(cls, mean)
        self.confidence, self.low, self.high = confidence, low, high
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return BoundedFloat, (float(self), self.confidence, self.low, self.high)


def countApprox(self: RDD[Any], timeout: int, confidence: float = 0.95) -> int:
    """The count or, after `timeout` milliseconds, an estimate from the partitions that are done.

    >>> sc.range(100).countApprox(10_000)
    100
    """
    return int(_total(self, count_of, timeout, confidence))


def sumApprox(self: RDD[Any], timeout: int, confidence: float = 0.95) -> BoundedFloat:
    """The sum or, after `timeout` milliseconds, an estimate from the partitions that are done.

    >>> sc.range(5).sumApprox(10_000)
    10.0
    """
    return _total(self, sum, timeout, confidence)


def meanApprox(self: RDD[Any], timeout: int, confidence: float = 0.95) -> BoundedFloat:
    """The mean or, after `timeout` milliseconds, an estimate from the partitions that are done.

    >>> sc.range(5).meanApprox(10_000)
    2.0
    """
    done = _finished(self.map(float), stats_of, timeout, confidence)
    seen = functools.reduce(StatCounter.mergeStats, done, StatCounter())
    if len(done) == self.getNumPartitions():
        return BoundedFloat(seen.mean(), 1.0, seen.mean(), seen.mean())
    return _estimate(seen, 1, confidence)


def countApproxDistinct(self: RDD[Any], relativeSD: float = 0.05) -> int:
    """About how many different records there are, with no shuffle and little memory.

    >>> 9_000 < sc.range(30_000).map(lambda n: n % 10_000).countApproxDistinct() < 11_000
    True
    """
    if relativeSD < _LEAST_ERROR:
        raise ValueError(f"relativeSD must be at least {_LEAST_ERROR:f}")
    # The k smallest of n evenly spread hashes reach about k / n of the way, within 1 / sqrt(k).
    wanted = max(1024, math.ceil(4 / relativeSD**2))

    def smallest(records: Records) -> list[int]:
        kept: list[int] = []
        limit = _HASHES
        for batch in records.lists():
            spread = map(_spread, set(map(hash_for(batch), batch)))
            if fresh := [code for code in spread if code < limit]:
                kept = sorted({*kept, *fresh})[:wanted]
                limit = kept[-1] if len(kept) == wanted else limit
        return kept

    codes = heapq.nsmallest(wanted, set(self._transform(lambda _, r: [smallest(r)]).collect()))
    return len(codes) if len(codes) < wanted else round((wanted - 1) * _HASHES / codes[-1])


def _spread(code: int) -> int:
    """Python's hash of an integer is the integer. This scatters it over 64 bits."""
    code = code * 0x9E3779B97F4A7C15 % _HASHES
    return (code ^ code >> 32) * 0xD6E8FEB86659FD93 % _HASHES


def _finished(
    rdd: RDD[Any], summary: Callable[[Records], Any], timeout: int, confidence: float
) -> list[Any]:
    if not 0 <= confidence <= 1:
        raise ValueError(f"the confidence must be from 0 to 1, not {confidence}")
    return rdd._summaries(summary)._submit().records(timeout / 1000)


def _total(
    rdd: RDD[Any], summary: Callable[[Records], Any], timeout: int, confidence: float
) -> BoundedFloat:
    done = [float(part) for part in _finished(rdd, summary, timeout, confidence)]
    if len(done) == rdd.getNumPartitions():
        return BoundedFloat(total := math.fsum(done), 1.0, total, total)
    return _estimate(StatCounter(done), rdd.getNumPartitions(), confidence)


def _estimate(sample: StatCounter, scale: int, confidence: float) -> BoundedFloat:
    """`scale` times the mean of a population, from a sample of it."""
    from statistics import NormalDist

    margin = math.inf
    if sample.count() > 1 and confidence < 1:
        error = sample.sampleStdev() / math.sqrt(sample.count())
        margin = scale * error * NormalDist().inv_cdf((1 + confidence) / 2)
    middle = scale * sample.mean()
    return BoundedFloat(middle, confidence, middle - margin, middle + margin)
