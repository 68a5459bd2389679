"""Combining values by key, before a shuffle and after it."""

from collections import _count_elements, deque  # type: ignore[attr-defined]
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, repeat
from operator import countOf
from typing import Any, NamedTuple

from lineal.memory import Allowance
from lineal.pipeline.inlining import is_addition
from lineal.pipeline.loop import Loop
from lineal.pipeline.pairs import Pairs, sliced
from lineal.pipeline.records import Chunks, Records
from lineal.pipeline.steps import Function
from lineal.shuffle.encoding import steady
from lineal.shuffle.overflow import tables
from lineal.shuffle.reader import ShuffleInput
from lineal.shuffle.slicing import TABLE_RECORDS, by_slice
from lineal.shuffle.spill import Spill

_MISSING = object()
_KEY_COST = 2  # a table pays if it merges this many values for each key that it takes
_COUNTING_STEP = 128  # keys between two looks at memory
_DISTINCT_STEP = 4096


@dataclass
class Combining:
    """What a map task's combining may do, and what it has to tell the reducers."""

    may_give_up: bool = False
    gave_up: bool = False
    sums_integers: bool = False  # so that the order of additions cannot matter


class Aggregator(NamedTuple):
    create: Function | None  # None where a key's first value is its own combiner
    merge_value: Function
    merge_combiners: Function

    def combine(self, records: Records, state: Combining | None = None) -> Iterator[Pairs]:
        """A combiner for each key; or several in order, if memory ran short in between.

        A large table that is hardly reducing anything is slower than none. If that is allowed it
        is then given up, and the remaining values pass on for `merge_shuffled` to combine.
        """
        state = state or Combining()
        adds = self.create is None and is_addition(self.merge_value)
        state.sums_integers = adds and is_addition(self.merge_combiners)
        if adds and (keys := records.keys_if_ones()):
            yield from _counted(keys, state)
            return
        for pairs in self._folded(records, state):
            if state.sums_integers and countOf(map(type, pairs.values), int) < len(pairs):
                state.sums_integers = False
            yield pairs

    def _folded(self, records: Records, state: Combining) -> Iterator[Pairs]:
        table, deferred, allowance = _new_table(), Pairs([], []), Allowance()
        passing = deferred if state.may_give_up and self.create is None else None
        run = _folding(records.loop(), table, self.create, self.merge_value, passing)
        for _ in chain(run(records.source_chunks()), [None]):
            if deferred:
                state.gave_up = True
                yield from _emptied(table)
                yield deferred.taken()
            elif allowance.exceeded(len(table)):
                yield from _emptied(table)
                allowance.emptied()
        yield from _emptied(table)

    def merge_shuffled(self, combiners: Records) -> Iterator[Pairs]:
        # Each map's deferred values are combined apart from the others', as that map would have
        # combined them. Floats are then added in the same order whether or not it did.
        own, merged = _Combiners(self.merge_value), _Combiners(self.merge_combiners)
        exact = isinstance(combiners, ShuffleInput) and combiners.sums_integers
        for [stream] in by_slice([combiners], of_deferred=iter if exact else own.merged):
            yield from merged.merged(stream)

    def aggregate(self, records: Records) -> Iterator[Pairs]:
        """Both steps, for records that need no shuffle."""
        return _Combiners(self.merge_combiners).merged(self.combine(records))


class Distinct:
    """`Aggregator` for whole records with nothing to merge, which needs no Python loop."""

    def combine(self, records: Records, state: Combining) -> Iterator[Pairs]:
        table, allowance, seen = _new_table(), Allowance(), 0
        # In steps of a fixed size, so that the point of giving up does not depend on the clock.
        batches = steady(records.lists(), lambda: _DISTINCT_STEP)
        for batch in batches:
            table.update(zip(batch, repeat(None)))
            seen += len(batch)
            if state.may_give_up and not _room(len(table), seen - len(table)):
                break
            if allowance.exceeded(len(table)):
                yield from _emptied(table)
                allowance.emptied()
        yield from _emptied(table)
        yield from (Pairs(batch, [None] * len(batch)) for batch in batches)

    def merge_shuffled(self, records: Records) -> Iterator[list[Any]]:
        for [stream] in by_slice([records]):
            yield from (pairs.keys for pairs in _Combiners(None).merged(stream))


class _Combiners:
    def __init__(self, merge: Function | None) -> None:
        self._table: dict[Any, Any] = {}
        self._run = merge and _folding(Loop(), self._table, None, merge)

    def __len__(self) -> int:
        return len(self._table)

    def merged(self, combiners: Iterable[Pairs]) -> Iterator[Pairs]:
        """One combiner for each key. The table is left empty, and can be used again."""
        for _ in tables(lambda: self, [combiners]):
            yield from self.drain(0)

    def absorb(self, side: int, pairs: Pairs) -> None:
        if self._run is None:
            self._table.update(iter(pairs))
        else:
            deque(self._run([pairs]), maxlen=0)

    def drain(self, side: int) -> Iterator[Pairs]:
        return _emptied(self._table)

    def heavy_keys(self) -> list[Any]:
        return []

    def adopt(self, side: int, key: Any, spill: Spill, run: int) -> None:
        raise AssertionError("a key has one combiner, so none is heavy")

    def clear(self) -> None:
        self._table.clear()


def _counted(keys: Iterator[Any], state: Combining) -> Iterator[Pairs]:
    """Adding ones is counting, for which the standard library has a loop in C."""
    table, allowance, seen = _new_table(), Allowance(), 0
    for key in keys:
        table[key] = table.get(key, 0) + 1
        _count_elements(table, islice(keys, _COUNTING_STEP - 1))
        seen += _COUNTING_STEP
        if state.may_give_up and not _room(len(table), seen - len(table)):
            state.gave_up = True
            break
        if allowance.exceeded(len(table)):
            yield from _emptied(table)
            allowance.emptied()
    yield from _emptied(table)
    yield from (Pairs(batch, [1] * len(batch)) for batch in Records(lambda: [keys]).lists())


def _room(keys: int, merged: int) -> int:
    """How many more keys a table may take before combining is given up."""
    return max(0, TABLE_RECORDS + merged // _KEY_COST - keys)


def _new_table() -> dict[Any, Any]:
    # A dict that has only ever had str keys keeps no hashes, and reads each key that it passes.
    table = {None: None}
    del table[None]
    return table


def _folding(
    loop: Loop,
    into: dict[Any, Any],
    create: Function | None,
    merge: Function,
    deferred: Pairs | None = None,
) -> Callable[[Chunks], Iterator[None]]:
    key, value = loop.pair()
    table, missing, old = loop.bind(into), loop.bind(_MISSING), loop.variable()
    found = f"({old} := {table}.get({key}, {missing})) is not {missing}"
    if deferred is not None:
        taken, merged, room = loop.bind(0), loop.bind(0), loop.bind(_room(0, 0))
        with loop.block(f"if not {room}:"):
            loop.line(f"{loop.bind(deferred.keys)}.append({key})")
            loop.line(f"{loop.bind(deferred.values)}.append({value})")
    with loop.block(f"if {found}:" if deferred is None else f"elif {found}:"):
        loop.line(f"{table}[{key}] = {loop.call(merge, old, value)}")
        if deferred is not None:
            loop.line(f"{merged} += 1")
    with loop.block("else:"):
        loop.line(f"{table}[{key}] = {loop.call(create, value) if create else value}")
        if deferred is not None:
            loop.line(f"{taken} += 1")
            loop.line(f"{room} = {room} - 1 or {loop.bind(_room)}({taken}, {merged})")
    loop.pause_each_tick()
    return loop.compile()


def _emptied(table: dict[Any, Any]) -> Iterator[Pairs]:
    yield from sliced(table, table.values())
    table.clear()
