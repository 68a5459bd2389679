"""Count, mean, variance and range in one pass, by Welford's method."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterable
from typing import Any


class StatCounter:
    """Statistics of numbers, or of numpy arrays item by item.

    The arithmetic is in Spark's order, so results agree with it to the last digit.

    >>> StatCounter([2, 4, 6])
    (count: 3, mean: 4.0, stdev: 1.63..., max: 6.0, min: 2.0)
    """

    def __init__(self, values: Iterable[Any] | None = None) -> None:
        self.n = 0
        self.mu: Any = 0.0
        self.m2: Any = 0.0  # the sum of squared distances from the mean
        self.maxValue: Any = -math.inf
        self.minValue: Any = math.inf
        self._extend([] if values is None else list(values))

    def merge(self, value: Any) -> StatCounter:
        """Add one value."""
        self._extend([value])
        return self

    def mergeStats(self, other: StatCounter) -> StatCounter:
        """Add all the values of another."""
        if not isinstance(other, StatCounter):
            raise TypeError(f"cannot merge a StatCounter with {type(other).__name__}")
        n, m = self.n, other.n
        if not n:
            vars(self).update(vars(other))
        elif m:
            gap = other.mu - self.mu
            # Moving the mean of the far larger side loses fewer digits than weighting both.
            if m * 10 < n:
                mean = self.mu + gap * m / (n + m)
            elif n * 10 < m:
                mean = other.mu - gap * n / (n + m)
            else:
                mean = (self.mu * n + other.mu * m) / (n + m)
            self.n, self.mu = n + m, mean
            self.m2 = self.m2 + (other.m2 + gap * gap * n * m / (n + m))
            self._widen([other.minValue, other.maxValue])
        return self

    def copy(self) -> StatCounter:
        return copy.deepcopy(self)

    def count(self) -> int:
        return self.n

    def mean(self) -> Any:
        return self.mu

    def sum(self) -> Any:
        return self.n * self.mu

    def min(self) -> Any:
        return self.minValue

    def max(self) -> Any:
        return self.maxValue

    def variance(self) -> Any:
        return self.m2 / self.n if self.n else math.nan

    def sampleVariance(self) -> Any:
        return self.m2 / (self.n - 1) if self.n > 1 else math.nan

    def stdev(self) -> Any:
        return _root(self.variance())

    def sampleStdev(self) -> Any:
        return _root(self.sampleVariance())

    def asDict(self, sample: bool = False) -> dict[str, Any]:
        """All the figures. As in PySpark, the default has the sample's variance and deviation."""
        variance = self.variance() if sample else self.sampleVariance()
        figures = self.n, self.mu, self.sum(), self.min(), self.max(), _root(variance), variance
        return dict(zip(("count", "mean", "sum", "min", "max", "stdev", "variance"), figures))

    def __repr__(self) -> str:
        return (
            f"(count: {self.n}, mean: {self.mu}, stdev: {self.stdev()}, "
            f"max: {self.maxValue}, min: {self.minValue})"
        )

    def _extend(self, values: list[Any]) -> None:
        n, mean, squares = self.n, self.mu, self.m2
        for value in values:
            n += 1
            gap = value - mean
            mean = mean + gap / n
            squares = squares + gap * (value - mean)
        self.n, self.mu, self.m2 = n, mean, squares
        if values:
            self._widen(values)

    def _widen(self, values: list[Any]) -> None:
        if getattr(self.mu, "ndim", 0):
            import numpy

            self.maxValue = numpy.maximum(self.maxValue, numpy.max(values, axis=0))
            self.minValue = numpy.minimum(self.minValue, numpy.min(values, axis=0))
        elif self.mu != self.mu and any(x != x for x in [self.maxValue, *values]):
            self.maxValue = self.minValue = math.nan
        else:
            self.maxValue = max(self.maxValue, float(max(values)))
            self.minValue = min(self.minValue, float(min(values)))


def _root(value: Any) -> Any:
    return value**0.5 if getattr(value, "ndim", 0) else math.sqrt(value)
