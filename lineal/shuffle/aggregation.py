"""Combining values by key, before a shuffle and after it."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from lineal.memory import Allowance
from lineal.pipeline.loop import Loop
from lineal.pipeline.pairs import Pairs, sliced
from lineal.pipeline.records import Chunks, Records
from lineal.pipeline.steps import Function
from lineal.shuffle.overflow import tables
from lineal.shuffle.spill import Spill

_MISSING = object()


class Aggregator(NamedTuple):
    create: Function | None  # None where a key's first value is its own combiner
    merge_value: Function
    merge_combiners: Function

    def combine(self, records: Records) -> Iterator[Pairs]:
        """A combiner for each key; or several in order, if memory ran short in between."""
        table: dict[Any, Any] = {}
        allowance = Allowance()
        run = _folding(records.loop(), table, self.create, self.merge_value)
        for _ in run(records.source_chunks()):
            if allowance.exceeded(len(table)):
                yield from _emptied(table)
                allowance.emptied()
        yield from _emptied(table)

    def merge(self, combiners: Iterable[Pairs]) -> Iterator[Pairs]:
        """Exactly one combiner for each key."""
        for table in tables(partial(_Combiners, self.merge_combiners), [combiners]):
            yield from table.drain(0)


class _Combiners:
    def __init__(self, merge: Function) -> None:
        self._table: dict[Any, Any] = {}
        self._run = _folding(Loop(), self._table, None, merge)

    def __len__(self) -> int:
        return len(self._table)

    def absorb(self, side: int, pairs: Pairs) -> None:
        for _ in self._run([pairs]):
            pass

    def drain(self, side: int) -> Iterator[Pairs]:
        return _emptied(self._table)

    def heavy_keys(self) -> list[Any]:
        return []

    def adopt(self, side: int, key: Any, spill: Spill, run: int) -> None:
        raise AssertionError("a key has one combiner, so none is heavy")

    def clear(self) -> None:
        self._table.clear()


def _folding(
    loop: Loop, into: dict[Any, Any], create: Function | None, merge: Function
) -> Callable[[Chunks], Iterator[None]]:
    key, value = loop.pair()
    table, missing, old = loop.bind(into), loop.bind(_MISSING), loop.variable()
    loop.line(f"{old} = {table}.get({key}, {missing})")
    loop.enter(f"if {old} is {missing}:")
    loop.line(f"{table}[{key}] = {loop.call(create, value) if create else value}")
    loop.leave()
    loop.enter("else:")
    loop.line(f"{table}[{key}] = {loop.call(merge, old, value)}")
    loop.leave()
    loop.pause_each_tick()
    return loop.compile()


def _emptied(table: dict[Any, Any]) -> Iterator[Pairs]:
    yield from sliced(table, table.values())
    table.clear()
