"""Splitting a batch among partitions. These are hot loops, and plain for that reason."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from lineal.pipeline.pairs import Pairs
from lineal.shuffle.keys import hash_for, portable_hash


def by_key(pairs: Pairs, count: int, function: Callable[[Any], int]) -> list[tuple[int, Pairs]]:
    """Send each pair to partition `function(key) % count`."""
    if function is portable_hash:
        function = hash_for(pairs.keys)
    # Keys and values alternate in one list: one lookup a record, and two slices a batch.
    buckets: list[list[Any]] = [[] for _ in range(count)]
    for key, value in pairs:
        bucket = buckets[function(key) % count]
        bucket.append(key)
        bucket.append(value)
    return _as_pairs(buckets)


def by_position(pairs: Pairs, count: int, positions: Iterable[int]) -> list[tuple[int, Pairs]]:
    """Send each pair to the partition given for it."""
    buckets: list[list[Any]] = [[] for _ in range(count)]
    for position, key, value in zip(positions, pairs.keys, pairs.values):
        bucket = buckets[position]
        bucket.append(key)
        bucket.append(value)
    return _as_pairs(buckets)


def _as_pairs(buckets: list[list[Any]]) -> list[tuple[int, Pairs]]:
    return [(i, Pairs(bucket[::2], bucket[1::2])) for i, bucket in enumerate(buckets) if bucket]


def in_turn(records: Any, count: int, first: int) -> Iterator[tuple[int, Any]]:
    """Deal the records out one by one, starting at partition `first`."""
    for offset in range(min(count, len(records))):
        yield (first + offset) % count, records[offset::count]
