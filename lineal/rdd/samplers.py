"""Random choices of records. A seed draws the numbers that it draws in PySpark."""

import math
import random
from collections.abc import Iterable, Iterator
from itertools import compress, repeat, starmap
from typing import Any

_WARM_UP_DRAWS = 10
_LARGE_MEAN = 20.0


def _generator(seed: int, index: int) -> random.Random:
    generator = random.Random(seed ^ index)
    for _ in range(_WARM_UP_DRAWS):
        generator.randint(0, 1)
    return generator


def uniforms(seed: int, index: int) -> Iterator[float]:
    """One number from 0 up to 1 for each record of a partition."""
    return starmap(_generator(seed, index).random, repeat(()))


def between(low: float, high: float, seed: int, index: int, records: Iterable[Any]) -> Any:
    """The records whose number falls in a range. Ranges that do not overlap share none."""
    draws = uniforms(seed, index)
    return compress(records, (low <= x < high for x in draws) if low else map(high.__gt__, draws))


def weighted(
    replace: bool, seed: int, index: int, records: Iterable[tuple[float, Any]]
) -> Iterator[Any]:
    """Each record as often as chance has it, given how often it is expected."""
    generator = _generator(seed, index)
    draw = generator.random
    for mean, record in records:
        if not replace:
            if draw() < mean:
                yield record
        elif mean < _LARGE_MEAN:
            # Poisson, by multiplying uniform numbers until the product is small enough.
            product, limit = draw(), math.exp(-mean)
            while product > limit:
                yield record
                product *= draw()
        else:
            # Poisson, as the arrivals in one unit of time.
            elapsed = generator.expovariate(mean)
            while elapsed < 1.0:
                yield record
                elapsed += generator.expovariate(mean)
