"""Which partition a record goes to in a shuffle."""

import operator
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import partial
from itertools import repeat
from typing import Any

from lineal.pipeline.pairs import Batch, Pairs
from lineal.shuffle import routing
from lineal.shuffle.encoding import Router
from lineal.shuffle.keys import portable_hash
from lineal.shuffle.slicing import Slicing


class Partitioner:
    """Puts a key in partition `partitionFunc(key) % numPartitions`."""

    keyed = True

    def __init__(self, numPartitions: int, partitionFunc: Callable[[Any], int]) -> None:
        self.numPartitions = operator.index(numPartitions)
        self.partitionFunc = partitionFunc

    def __call__(self, k: Any) -> int:
        return self.partitionFunc(k) % self.numPartitions

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Partitioner)
            and self.numPartitions == other.numPartitions
            and self.partitionFunc == other.partitionFunc
        )

    def __hash__(self) -> int:
        return self.numPartitions

    def router(self, index: int, slices: int) -> Router[Any]:
        count = slices * self.numPartitions
        return partial(routing.by_key, count=count, function=self.partitionFunc)

    def slicing(self, maps: int) -> Slicing:
        """For a shuffle whose reader can take a slice at a time."""
        hashed = self.partitionFunc is portable_hash
        return Slicing.for_hashing(maps, self.numPartitions) if hashed else Slicing()


class HashPartitioner(Partitioner):
    def __init__(self, numPartitions: int) -> None:
        super().__init__(numPartitions, portable_hash)


class RangePartitioner(Partitioner):
    """Puts keys in order. Each slice of each partition ends at one of `bounds`, which ascend."""

    def __init__(
        self,
        bounds: list[Any],
        ascending: bool,
        sort_key: Callable[[Any], Any] | None,
        slices: int = 1,
    ) -> None:
        self._bounds, self._ascending, self._sort_key = bounds, ascending, sort_key
        self._slices = slices
        ends = bounds[slices - 1 :: slices]
        super().__init__(len(ends) + 1, partial(_position, ends, ascending, sort_key))

    def router(self, index: int, slices: int) -> Router[Any]:
        return self._route

    def slicing(self, maps: int) -> Slicing:
        return Slicing(self._slices)

    def _route(self, pairs: Pairs) -> Iterator[tuple[int, Pairs]]:
        sort_key, last = self._sort_key, len(self._bounds)
        keys = [sort_key(key) for key in pairs.keys] if sort_key else pairs.keys
        positions = map(bisect_left, repeat(self._bounds), keys)
        for position, part in routing.by_position(pairs, last + 1, positions):
            rank = position if self._ascending else last - position
            partition, number = divmod(rank, self._slices)
            yield number * self.numPartitions + partition, part


def _position(
    bounds: list[Any], ascending: bool, sort_key: Callable[[Any], Any] | None, key: Any
) -> int:
    position = bisect_left(bounds, sort_key(key) if sort_key else key)
    return position if ascending else len(bounds) - position


class RoundRobin:
    """Deals records out evenly, whatever they are. It gives an RDD no partitioner."""

    keyed = False

    def __init__(self, numPartitions: int, maps: int) -> None:
        self.numPartitions = numPartitions
        self._maps = maps

    def router(self, index: int, slices: int) -> Router[Any]:
        # Maps start far apart, so that what each has left over goes to different partitions.
        turn = index * self.numPartitions // self._maps

        def route(batch: Batch) -> Iterator[tuple[int, Batch]]:
            nonlocal turn
            first, turn = turn, turn + len(batch)
            return routing.in_turn(batch, self.numPartitions, first)

        return route
