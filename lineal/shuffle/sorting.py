"""A stable sort of more records than fit in memory."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from operator import itemgetter
from typing import Any

from lineal.memory import Allowance
from lineal.pipeline.pairs import Pairs, sliced
from lineal.pipeline.records import Chunks, Records
from lineal.shuffle.reader import ShuffleInput
from lineal.shuffle.spill import Spill

# A merge holds one block of each run.
_MOST_RUNS = 48


Key = Callable[[Any], Any] | None


def sort(records: Records, key: Key, reverse: bool, keep_records: bool = False) -> Chunks:
    """Pairs in order of `key` of their keys. `keep_records` leaves longer records whole."""
    # The slices of a range shuffle are in order among themselves.
    parts = [records]
    if isinstance(records, ShuffleInput):
        parts = [records.slice(number) for number in range(records.slices)]
    for part in parts:
        if not keep_records:
            yield from _sorted(part.pairs(), key, reverse)
        else:
            keyed = (Pairs([record[0] for record in batch], batch) for batch in part.lists())
            yield from (map(itemgetter(1), chunk) for chunk in _sorted(keyed, key, reverse))


def _sorted(batches: Iterable[Pairs], key: Key, reverse: bool) -> Chunks:
    held = Pairs([], [])
    allowance, spill = Allowance(0.5), Spill()
    runs: list[int] = []

    def emptied() -> Iterator[Pairs]:
        # Positions are sorted, so that no tuple is built and no value is touched.
        keys, values = held.keys, held.values
        ranks = [key(each) for each in keys] if key else keys
        order = sorted(range(len(keys)), key=ranks.__getitem__, reverse=reverse)
        yield from sliced(map(keys.__getitem__, order), map(values.__getitem__, order))
        del keys[:], values[:]

    def merged(some: list[int]) -> Chunks:
        streams = [chain.from_iterable(spill.read(run)) for run in some]
        rank = (lambda pair: key(pair[0])) if key else itemgetter(0)
        yield heapq.merge(*streams, key=rank, reverse=reverse)

    for pairs in batches:
        held.extend(pairs)
        if allowance.exceeded(len(held)):
            runs.append(spill.add(emptied()))
            allowance.emptied()
    if not runs:
        yield from emptied()
        return
    runs.append(spill.add(emptied()))
    while len(runs) > _MOST_RUNS:
        groups = [runs[start : start + _MOST_RUNS] for start in range(0, len(runs), _MOST_RUNS)]
        runs[:] = [spill.add(Records(merged, group).pairs()) for group in groups]
    yield from merged(runs)
