"""Large shuffles are written in slices, which a reducer takes one at a time.

A dict with a million keys misses the processor's cache at every step and is several times slower
than a small one. So a map task with much to send splits each reducer's share by a second hash,
and the reducer needs a table only the size of one slice. That costs no extra pass, and saves
most of the memory too. Small shuffles are not sliced, and keep PySpark's order of keys.

In a file with slices, slice `s` of reducer `r` is partition `s * reducers + r`.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from lineal.memory import Allowance
from lineal.pipeline.pairs import Batch, Pairs
from lineal.pipeline.records import Records
from lineal.shuffle.keys import portable_hash
from lineal.shuffle.reader import ShuffleInput
from lineal.shuffle.routing import by_key
from lineal.shuffle.spill import Spill

TABLE_RECORDS = 100_000
_MOST_PARTITIONS = 512
_LEAST_BLOCK_RECORDS = 64
# Odd, since a dict finds keys by the low bits of their hashes; and none of `overflow`'s.
_COUNTS = (61, 29, 13, 7, 3)

Reader = Callable[[int], Iterable[Pairs]]


class Slicing(NamedTuple):
    slices: int = 1
    from_records: int = 0  # a map task that has fewer does not slice

    @classmethod
    def for_hashing(cls, maps: int, reducers: int) -> "Slicing":
        count = next((n for n in _COUNTS if n * reducers <= _MOST_PARTITIONS), 1)
        share = max(
            TABLE_RECORDS * reducers // max(1, maps), _LEAST_BLOCK_RECORDS * count * reducers
        )
        return cls(count, min(share, TABLE_RECORDS))

    def decide(self, batches: Iterator[Batch]) -> tuple[int, Iterator[Batch]]:
        """How many slices to write, found by looking ahead; and all the batches again."""
        if self.slices == 1:
            return 1, batches
        ahead: deque[Batch] = deque()
        allowance, records = Allowance(0.3), 0
        for batch in batches:
            ahead.append(batch)
            records += len(batch)
            if records > self.from_records or allowance.exceeded(records):
                return self.slices, chain((ahead.popleft() for _ in range(len(ahead))), batches)
        return 1, iter(ahead)


def by_slice(
    inputs: Sequence[Records],
    loose: bool = False,
    of_deferred: Callable[[Iterable[Pairs]], Iterable[Pairs]] = iter,
) -> Iterator[list[Iterable[Pairs]]]:
    """For each slice, the pairs that every input has in it, in map order.

    Inputs that were not written in slices are sliced here. The pairs of each map that gave up
    combining go through `of_deferred`.
    """
    sliced = next((x for x in inputs if isinstance(x, ShuffleInput) and x.slices > 1), None)
    if sliced is None:
        yield [records.pairs(loose) for records in inputs]
        return
    count, reducers = sliced.slices, sliced.reducers

    def route(pairs: Pairs) -> list[tuple[int, Pairs]]:
        parts = by_key(pairs, count * reducers, portable_hash)
        return [(partition // reducers, part) for partition, part in parts]

    def readers(records: Records) -> Iterator[Reader]:
        for part in records.runs() if isinstance(records, ShuffleInput) else [records]:
            if isinstance(part, ShuffleInput) and part.slices > 1:
                yield partial(read_slice, part)
            else:
                yield partial(read_run, spill.add(part.pairs(loose), route, count))

    def read_slice(part: ShuffleInput, number: int) -> Iterable[Pairs]:
        pairs = part.slice(number).pairs()
        return of_deferred(pairs) if part.deferred else pairs

    def read_run(first: int, number: int) -> Iterable[Pairs]:
        return spill.read(first + number)

    spill = Spill()
    sources = [list(readers(records)) for records in inputs]
    for number in range(count):
        yield [_joined(reads, number) for reads in sources]


def _joined(readers: list[Reader], number: int) -> Iterator[Pairs]:
    for read in readers:
        yield from read(number)
