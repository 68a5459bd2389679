"""How many times each row is in a sample with replacement."""

import math
import random
from collections.abc import Iterator
from itertools import islice

import pyarrow as pa

_WORD = (1 << 32) - 1
_WORDS = 624
# From this mean on, Spark draws by another method.
_LARGE_MEAN = 40


class PoissonCounts:
    """With a seed and a small mean, it draws what Spark does. Otherwise it takes a faster way."""

    def __init__(self, mean: float, seed: int | None) -> None:
        self._mean, self._as_spark = mean, seed is not None and mean < _LARGE_MEAN
        self._seed = random.getrandbits(62) if seed is None else int(seed)

    def start(self, partition: int) -> None:
        import numpy as np

        seed = next(islice(_java_longs(self._seed), partition, None))
        self._doubles, self._generator = _well_doubles(seed), np.random.default_rng(seed)

    def __call__(self, rows: int) -> pa.Array:
        if not self._as_spark:
            return pa.array(self._generator.poisson(self._mean, rows), pa.int64())
        counts, least, draw = [0] * rows, math.exp(-self._mean), self._doubles.__next__
        for row in range(rows):
            product = draw()
            while product >= least:
                counts[row] += 1
                product *= draw()
        return pa.array(counts, pa.int64())


def _signed(word: int) -> int:
    return word - (word >> 31 << 32)


def _java_longs(seed: int) -> Iterator[int]:
    """Those of `java.util.Random`, without their signs."""
    state = seed ^ 0x5DEECE66D
    while True:
        high = (state * 0x5DEECE66D + 11) % (1 << 48)
        state = (high * 0x5DEECE66D + 11) % (1 << 48)
        yield ((high >> 16 << 32) + _signed(state >> 16)) % (1 << 64)


def _well_doubles(seed: int) -> Iterator[float]:
    """The WELL19937c generator of Panneton, L'Ecuyer and Matsumoto, seeded as Spark seeds it."""
    pool = [seed >> 32, seed & _WORD]
    for place in range(2, _WORDS):
        earlier = _signed(pool[place - 2])
        pool.append((1812433253 * (earlier ^ earlier >> 30) + place) & _WORD)
    at = 0
    while True:
        bits = 0
        for _ in range(2):
            a, b, c, d = pool[at], pool[at - 554], pool[at - 445], pool[at - 175]
            carried = pool[at - 1] & 0x80000000 | pool[at - 2] & 0x7FFFFFFF
            first, second = (a ^ a << 25 ^ b ^ b >> 27) & _WORD, c >> 9 ^ d ^ d >> 1
            pool[at] = both = first ^ second
            word = (carried ^ first << 9 ^ second << 21 ^ both >> 21) & _WORD
            at = (at - 1) % _WORDS
            pool[at] = word
            word ^= word << 7 & 0xE46E1700
            word ^= word << 15 & 0x9B868000
            bits = bits << 26 | word >> 6
        yield bits / (1 << 52)
