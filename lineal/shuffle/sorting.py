"""A stable sort of more records than fit in memory."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from lineal.memory import Allowance
from lineal.pipeline.records import Records
from lineal.shuffle.spill import Spill

# A merge holds one block of each run.
_MOST_RUNS = 48


def sort(records: Records, key: Callable[[Any], Any], reverse: bool) -> Iterator[Iterable[Any]]:
    def merged(spills: Iterable[tuple[Spill, int]]) -> Iterator[Iterable[Any]]:
        runs = [chain.from_iterable(spill.read(n)) for spill, count in spills for n in range(count)]
        yield heapq.merge(*runs, key=key, reverse=reverse)

    held: list[Any] = []
    allowance = Allowance(0.6)
    # Full spills are merged into one run of the level above, so each record is written
    # a logarithmic number of times.
    levels: list[tuple[Spill, int]] = []

    def add_run(batches: Iterable[Any], level: int) -> None:
        if level == len(levels):
            levels.append((Spill(_MOST_RUNS), 0))
        spill, runs = levels[level]
        spill.write(batches, run=runs)
        levels[level] = (spill, runs + 1)
        if runs + 1 == _MOST_RUNS:
            levels[level] = (Spill(_MOST_RUNS), 0)
            held.clear()
            add_run(Records(merged, [(spill, _MOST_RUNS)]).batches(), level + 1)

    for batch in records.batches():
        held += batch
        if allowance.exceeded(len(held)):
            held.sort(key=key, reverse=reverse)
            add_run([held], 0)
            held.clear()
            allowance.emptied()
    held.sort(key=key, reverse=reverse)
    if not levels:
        yield held
        return
    add_run([held], 0)
    held.clear()
    allowance.emptied()
    yield from merged(reversed(levels))
