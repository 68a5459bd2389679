"""The keys that divide a sort evenly, found in one pass.

Spark counts the records and then samples them with a fixed seed. A record is in that sample if
its random number is below wanted / total, which implies that it is below wanted / seen so far.
So keeping the records that pass the second test gives Spark's very sample, and its partitions.
"""

from collections.abc import Callable
from itertools import compress, islice
from typing import Any

from lineal.pipeline.pairs import Pairs
from lineal.pipeline.records import Chunks, Records
from lineal.rdd.samplers import uniforms

_SAMPLES_A_PARTITION = 20
_SEED = 1
# Past this many candidates in all, each input keeps only its part, and bounds are not Spark's.
_MOST_CANDIDATES = 400_000

# A partition's size, the random number below which it kept every key, and those keys.
Candidates = tuple[int, float, list[tuple[float, Any]]]


def candidates(partitions: int, inputs: int, index: int, records: Records) -> Chunks:
    wanted = partitions * _SAMPLES_A_PARTITION
    room = min(wanted, max(_MOST_CANDIDATES, 3 * wanted) // inputs + 1)
    draws, seen, cut = uniforms(_SEED, index), 0, 1.0
    kept: list[tuple[float, Any]] = []
    for batch in records.batches():
        seen += len(batch)
        cut = min(1.0, room / seen)
        numbers = list(islice(draws, len(batch)))
        for position in compress(range(len(batch)), map(cut.__gt__, numbers)):
            key = batch.keys[position] if isinstance(batch, Pairs) else batch[position][0]
            kept.append((numbers[position], key))
        if len(kept) > 2 * room:
            kept = [each for each in kept if each[0] < cut]
    return [[(seen, cut, [each for each in kept if each[0] < cut])]]


def bounds_of(
    found: list[Candidates], partitions: int, sort_key: Callable[[Any], Any] | None
) -> list[Any] | None:
    """The sort key that ends each partition but the last, or None if there are no records."""
    total = sum(size for size, _, _ in found)
    if not total:
        return None
    fraction = min(partitions * _SAMPLES_A_PARTITION / total, *(cut for _, cut, _ in found))
    sample = [key for _, _, kept in found for number, key in kept if number < fraction]
    ordered = sorted([sort_key(key) for key in sample] if sort_key else sample)
    if not ordered:
        return []
    return [ordered[len(ordered) * end // partitions] for end in range(1, partitions)]
