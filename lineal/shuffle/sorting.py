"""A stable sort of more records than fit in memory."""

import heapq
from collections.abc import Callable
from itertools import chain
from typing import Any

from lineal.memory import Allowance
from lineal.pipeline.records import Chunks, Records
from lineal.shuffle.reader import ShuffleInput
from lineal.shuffle.spill import Spill

# A merge holds one block of each run.
_MOST_RUNS = 48


Key = Callable[[Any], Any]


def sort(records: Records, key: Key, reverse: bool) -> Chunks:
    # The slices of a range shuffle are in order among themselves.
    parts = [records]
    if isinstance(records, ShuffleInput):
        parts = [records.slice(number) for number in range(records.slices)]
    for part in parts:
        yield from _sorted(part, key, reverse)


def _sorted(records: Records, key: Key, reverse: bool) -> Chunks:
    held: list[Any] = []
    allowance = Allowance(0.6)
    spill = Spill()
    runs: list[int] = []

    def write_run() -> None:
        held.sort(key=key, reverse=reverse)
        runs.append(spill.add([held]))
        held.clear()
        allowance.emptied()

    def merged(some: list[int]) -> Chunks:
        streams = [chain.from_iterable(spill.read(run)) for run in some]
        yield heapq.merge(*streams, key=key, reverse=reverse)

    for batch in records.batches():
        held += batch
        if allowance.exceeded(len(held)):
            write_run()
    if not runs:
        held.sort(key=key, reverse=reverse)
        yield held
        return
    write_run()
    while len(runs) > _MOST_RUNS:
        groups = [runs[start : start + _MOST_RUNS] for start in range(0, len(runs), _MOST_RUNS)]
        runs[:] = [spill.add(Records(merged, group).batches()) for group in groups]
    yield from merged(runs)
