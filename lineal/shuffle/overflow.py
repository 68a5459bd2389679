"""Hash tables larger than memory: the one mechanism behind aggregating, grouping and joining.

A table absorbs its inputs until memory runs short. Then its contents and all remaining input
are split by hash into runs on disk, and each run gets a table of its own, recursively. A key's
values keep their order throughout. Splitting cannot divide one key, so a key that takes a large
share of a table gets a run to itself, and its values stay on disk.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, Protocol, TypeVar

from lineal.memory import Allowance
from lineal.pipeline.pairs import Pairs
from lineal.shuffle.routing import by_key
from lineal.shuffle.spill import Spill

# One for each level. Keys that share a partition share a remainder, so these must be coprime.
_FAN_OUTS = (59, 53, 47, 43, 41, 37, 31)


class Table(Protocol):
    def __len__(self) -> int:
        """How many records it holds."""

    def absorb(self, side: int, pairs: Pairs) -> None: ...

    def drain(self, side: int) -> Iterator[Pairs]:
        """Give up what it holds of one input, in a form that `absorb` takes again."""

    def heavy_keys(self) -> list[Any]: ...

    def adopt(self, side: int, key: Any, spill: Spill, run: int) -> None:
        """Take a run on disk as all the values of a heavy key."""

    def clear(self) -> None: ...


T = TypeVar("T", bound=Table)


def tables(
    new_table: Callable[[], T], inputs: Sequence[Iterable[Pairs]], level: int = 0
) -> Iterator[T]:
    """Tables that together hold the inputs, each key in just one. Each is cleared after use."""
    table, allowance = new_table(), Allowance()
    streams = [iter(stream) for stream in inputs]
    for side, stream in enumerate(streams):
        for pairs in stream:
            table.absorb(side, pairs)
            if level < len(_FAN_OUTS) and len(table) > 1 and allowance.exceeded(len(table)):
                del pairs
                yield from _split(table, new_table, streams, level)
                return
    yield table
    table.clear()


def _split(
    full: T, new_table: Callable[[], T], streams: list[Iterator[Pairs]], level: int
) -> Iterator[T]:
    fan_out = _FAN_OUTS[level]
    own_runs = {key: fan_out + n for n, key in enumerate(full.heavy_keys())}
    width = fan_out + len(own_runs)

    def run_of(key: Any) -> int:
        return own_runs.get(key) or hash(key) % fan_out

    route = partial(by_key, count=width, function=run_of if own_runs else hash)
    spill = Spill()
    starts = [spill.add(full.drain(side), route, width) for side in range(len(streams))]
    Allowance().emptied()
    for stream, start in zip(streams, starts):
        spill.extend(start, stream, route, width)

    for key, run in own_runs.items():
        table = new_table()
        for side, start in enumerate(starts):
            if spill.records_in(start + run):
                table.adopt(side, key, spill, start + run)
        yield table
    for run in range(fan_out):
        if any(spill.records_in(start + run) for start in starts):
            inputs = [spill.read(start + run) for start in starts]
            yield from tables(new_table, inputs, level + 1)
