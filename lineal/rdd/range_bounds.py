"""The keys that divide a sort evenly, found in one pass.

Spark counts the records and then samples them with a fixed seed. A record is in that sample if
its random number is below wanted / total, which implies that it is below wanted / seen so far.
So keeping the records that pass the second test gives Spark's very sample, and its partitions.
"""

from bisect import bisect_right
from collections.abc import Callable
from itertools import compress, islice
from typing import Any

from lineal.pipeline.records import Chunks, Records
from lineal.rdd.partitioners import RangePartitioner
from lineal.rdd.samplers import uniforms

_SAMPLES_A_PARTITION = 20
_SEED = 1
# Past this many candidates in all, each input keeps only its part, and bounds are not Spark's.
_MOST_CANDIDATES = 400_000
_SLICE_SAMPLES = 4096
_SLICE_FRACTION = 0.002
_SLICE_RECORDS = 20_000
_MOST_SLICES = 256  # of all partitions together

# A partition's size, the random number below which it kept every key, and those keys.
Candidates = tuple[int, float, list[tuple[float, Any]]]


def candidates(partitions: int, inputs: int, index: int, records: Records) -> Chunks:
    wanted = partitions * _SAMPLES_A_PARTITION
    room = min(wanted, max(_MOST_CANDIDATES, 3 * wanted) // inputs + 1)
    draws, seen, cut = uniforms(_SEED, index), 0, 1.0
    kept: list[tuple[float, Any]] = []
    for batch in records.pairs():
        seen += len(batch)
        cut = min(1.0, max(room / seen, min(_SLICE_FRACTION, _SLICE_SAMPLES / inputs / seen)))
        numbers = list(islice(draws, len(batch)))
        for position in compress(range(len(batch)), map(cut.__gt__, numbers)):
            kept.append((numbers[position], batch.keys[position]))
        if len(kept) > 2 * cut * seen:
            kept = [each for each in kept if each[0] < cut]
    return [[(seen, cut, [each for each in kept if each[0] < cut])]]


def partitioner_of(
    found: list[Candidates], partitions: int, ascending: bool, sort_key: Callable[[Any], Any] | None
) -> RangePartitioner | None:
    """None if there are no records."""

    def sample(fraction: float) -> list[Any]:
        keys = [key for _, _, kept in found for number, key in kept if number < fraction]
        return sorted([sort_key(key) for key in keys] if sort_key else keys)

    if not (total := sum(size for size, _, _ in found)):
        return None
    widest = min(cut for _, cut, _ in found)
    ends = _dividers(sample(min(widest, partitions * _SAMPLES_A_PARTITION / total)), partitions)
    slices = min(total // _SLICE_RECORDS, _MOST_SLICES) // partitions
    if slices < 2 or not ends:
        return RangePartitioner(ends, ascending, sort_key)
    # Small sorts are faster for each record than large ones, so each partition is divided again.
    keys, bounds, start = sample(widest), [], 0
    for number in range(partitions):
        end = bisect_right(keys, ends[number]) if number < len(ends) else len(keys)
        bounds += _dividers(keys[start:end] or [keys[end - 1]], slices) + ends[number : number + 1]
        start = end
    return RangePartitioner(bounds, ascending, sort_key, slices)


def _dividers(ordered: list[Any], parts: int) -> list[Any]:
    return [ordered[len(ordered) * end // parts] for end in range(1, parts)] if ordered else []
