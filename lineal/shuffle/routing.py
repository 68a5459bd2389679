"""Splitting a batch among partitions. These are hot loops, and plain for that reason."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from lineal.pipeline.pairs import Pairs
from lineal.shuffle.keys import hash_for, portable_hash


def by_key(pairs: Pairs, count: int, function: Callable[[Any], int]) -> list[tuple[int, Pairs]]:
    """Send each pair to partition `function(key) % count`."""
    if function is portable_hash:
        function = hash_for(pairs.keys)
    # Keys and values alternate in one list: one lookup a record, and two slices a batch.
    buckets = _buckets(count, len(pairs))
    for key, value in pairs:
        bucket = buckets[function(key) % count]
        bucket.append(key)
        bucket.append(value)
    return _as_pairs(buckets)


def by_position(pairs: Pairs, count: int, positions: Iterable[int]) -> list[tuple[int, Pairs]]:
    """Send each pair to the partition given for it."""
    buckets = _buckets(count, len(pairs))
    for position, key, value in zip(positions, pairs.keys, pairs.values):
        bucket = buckets[position]
        bucket.append(key)
        bucket.append(value)
    return _as_pairs(buckets)


def _buckets(count: int, records: int) -> list[list[Any]] | dict[int, list[Any]]:
    return defaultdict(list) if records < count // 8 else [[] for _ in range(count)]


def _as_pairs(buckets: list[list[Any]] | dict[int, list[Any]]) -> list[tuple[int, Pairs]]:
    numbered = sorted(buckets.items()) if isinstance(buckets, dict) else enumerate(buckets)
    return [(i, Pairs(bucket[::2], bucket[1::2])) for i, bucket in numbered if bucket]


def in_turn(records: Any, count: int, first: int) -> Iterator[tuple[int, Any]]:
    """Deal the records out one by one, starting at partition `first`."""
    for offset in range(min(count, len(records))):
        yield (first + offset) % count, records[offset::count]
