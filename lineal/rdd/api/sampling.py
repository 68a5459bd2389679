"""Random samples. With a seed and the same partitions, they are PySpark's."""

from __future__ import annotations

import math
import random
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import accumulate, pairwise, repeat
from typing import TYPE_CHECKING, TypeVar

from lineal.rdd.samplers import between, weighted

if TYPE_CHECKING:
    from lineal.rdd.api.core import RDD

T = TypeVar("T")
K = TypeVar("K")
V = TypeVar("V")

_CHANCE_OF_TOO_FEW = 5e-5


def _seeded(seed: int | None, most: int = sys.maxsize) -> int:
    """Drawn in the driver, so that a partition that is computed again has the same records."""
    return random.randint(0, most) if seed is None else seed


def sample(self: RDD[T], withReplacement: bool, fraction: float, seed: int | None = None) -> RDD[T]:
    """Each record with probability `fraction`; with replacement, so many times on average.

    >>> 50 < sc.range(1000).sample(False, 0.1, seed=7).count() < 150
    True
    """
    if not fraction >= 0:
        raise ValueError(f"the fraction cannot be {fraction}")
    fixed = _seeded(seed)
    if not withReplacement:
        return self.mapPartitionsWithIndex(partial(between, 0.0, float(fraction), fixed), True)
    return self.mapPartitionsWithIndex(
        lambda index, records: weighted(True, fixed, index, zip(repeat(fraction), records)), True
    )


def sampleByKey(
    self: RDD[tuple[K, V]],
    withReplacement: bool,
    fractions: Mapping[K, float],
    seed: int | None = None,
) -> RDD[tuple[K, V]]:
    """Like `sample`, with a fraction for each key.

    >>> sc.parallelize([("a", 1), ("b", 2)]).sampleByKey(False, {"a": 1, "b": 0}).collect()
    [('a', 1)]
    """
    if bad := [fraction for fraction in fractions.values() if not fraction >= 0]:
        raise ValueError(f"a fraction cannot be {bad[0]}")
    choose = partial(weighted, withReplacement, _seeded(seed))
    return self.mapPartitionsWithIndex(
        lambda index, pairs: choose(index, ((fractions[k], (k, v)) for k, v in pairs)), True
    )


def randomSplit(self: RDD[T], weights: Sequence[float], seed: int | None = None) -> list[RDD[T]]:
    """RDDs that share out the records, in proportion to the weights.

    >>> train, test = sc.range(100).randomSplit([4, 1], seed=7)
    >>> train.count() + test.count()
    100
    """
    total = float(sum(weights))
    if not (total > 0 and all(weight >= 0 for weight in weights)):
        raise ValueError(f"weights cannot be negative or all zero: {weights}")
    edges = accumulate((float(weight / total) for weight in weights), initial=0.0)
    fixed = _seeded(seed, 2**32 - 1)
    return [
        self.mapPartitionsWithIndex(partial(between, low, high, fixed), True)
        for low, high in pairwise(edges)
    ]


def takeSample(self: RDD[T], withReplacement: bool, num: int, seed: int | None = None) -> list[T]:
    """Exactly `num` random records, or all in random order if there are too few to choose from.

    >>> len(set(sc.range(100).takeSample(False, 5)))
    5
    """
    if num < 0:
        raise ValueError("Sample size cannot be negative.")
    if num > (most := sys.maxsize - int(10 * math.sqrt(sys.maxsize))):
        raise ValueError(f"Sample size cannot be greater than {most}.")
    if not (total := num and self.count()):
        return []
    generator = random.Random(seed)
    if not withReplacement and num >= total:
        chosen = self.collect()
    else:
        fraction = _generous_fraction(num, total, withReplacement)
        while len(chosen := self.sample(withReplacement, fraction, seed).collect()) < num:
            seed = generator.randint(0, sys.maxsize)
    generator.shuffle(chosen)
    return chosen[:num]


def _generous_fraction(wanted: int, total: int, replace: bool) -> float:
    """A fraction whose sample is almost never too small, by a tail bound of its distribution."""
    share = wanted / total
    if replace:
        return share + (9 if wanted < 12 else 5) * math.sqrt(share / total)
    margin = -math.log(_CHANCE_OF_TOO_FEW) / total
    return min(1.0, share + margin + math.sqrt(margin * margin + 2 * margin * share))
