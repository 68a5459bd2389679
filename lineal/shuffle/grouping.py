"""Gathering the values of each key, from one input or several."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from itertools import chain, repeat
from typing import Any

from lineal.memory import gauge
from lineal.pipeline.pairs import Pairs, sliced
from lineal.pipeline.records import Chunks, Records
from lineal.resultiterable import ResultIterable
from lineal.shuffle.overflow import tables
from lineal.shuffle.slicing import by_slice
from lineal.shuffle.spill import Spill

_MOST_HEAVY_KEYS = 16


class SpilledGroup:
    """The values of one key, read from disk each time."""

    def __init__(self, spill: Spill, run: int) -> None:
        self._spill, self._run = spill, run

    def __len__(self) -> int:
        return self._spill.records_in(self._run)

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(pairs.values for pairs in self._spill.read(self._run))

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


class Side:
    """One input's values by key, with keys in the order first seen.

    Keys are often unique, as on one side of most joins. For as long as they are, `single`
    holds each key's value, filled with no Python loop and no list for each key.
    """

    def __init__(self) -> None:
        self.single: dict[Any, Any] = {}
        self.lists: defaultdict[Any, Any] = defaultdict(list)
        self.records = 0
        self.on_disk = False
        self._batches: list[Pairs] = []  # `single` forgets the first of two values
        # Freed by key, values would shuffle the allocator's free lists, and every later record
        # of this process would be made at a random address. So these go last, in order.
        self._values: list[list[Any]] = []

    def absorb(self, pairs: Pairs) -> None:
        self.records += len(pairs)
        self._batches.append(pairs)
        self._values.append(pairs.values)
        if not self.lists:
            self.single.update(iter(pairs))
            if len(self.single) == self.records:
                return
            self.single.clear()
        lists = self.lists
        while self._batches:
            for key, value in self._batches.pop(0):
                lists[key].append(value)

    def keys(self) -> Collection[Any]:
        return self.single or self.lists

    def groups(self, keys: Iterable[Any]) -> Iterator[Any]:
        """The group of each of these keys, which is empty for a key that it lacks."""
        single, lists = self.single, self.lists
        if single:
            return map(ResultIterable, ([single[key]] if key in single else [] for key in keys))
        found = lists.values() if keys is lists else (lists.get(key) or [] for key in keys)
        return map(ResultIterable, found)

    def pairs(self) -> Iterator[Pairs]:
        """Every record, those of one key together."""
        if self.single:
            return iter(self._batches)
        if self.on_disk:
            [(key, group)] = self.lists.items()
            stored = group._spill.read(group._run)
            return (Pairs([key] * len(pairs), pairs.values) for pairs in stored)
        keys = map(repeat, self.lists, map(len, self.lists.values()))
        return sliced(chain.from_iterable(keys), chain.from_iterable(self.lists.values()))

    def clear(self) -> None:
        self.single.clear()
        self.lists.clear()
        self._batches.clear()
        self._values.clear()
        self.records = 0


class Groups:
    """The `overflow.Table` of grouping, cogrouping and joining."""

    def __init__(self, sides: int) -> None:
        self.sides = [Side() for _ in range(sides)]

    def __len__(self) -> int:
        return sum(side.records for side in self.sides)

    def absorb(self, side: int, pairs: Pairs) -> None:
        self.sides[side].absorb(pairs)

    def drain(self, side: int) -> Iterator[Pairs]:
        yield from self.sides[side].pairs()
        self.sides[side].clear()

    def heavy_keys(self) -> list[Any]:
        if sum(len(side.keys()) for side in self.sides) <= _MOST_HEAVY_KEYS:
            heavy = [key for side in self.sides for key in side.keys()]  # noqa: SIM118
        else:
            least = max(2, len(self) // _MOST_HEAVY_KEYS)
            heavy = [k for side in self.sides for k, v in side.lists.items() if len(v) >= least]
        return list(dict.fromkeys(heavy))

    def adopt(self, side: int, key: Any, spill: Spill, run: int) -> None:
        group, target = SpilledGroup(spill, run), self.sides[side]
        # The other side of a hot key is usually tiny, and a join reads it once for each record.
        small = spill.bytes_in(run) < gauge.budget // 256 and gauge.spill_after is None
        target.lists[key] = list(group) if small else group
        target.on_disk = not small

    def clear(self) -> None:
        for side in self.sides:
            side.clear()


def gathered(*inputs: Records, loose: bool = True) -> Iterator[list[Side]]:
    """The inputs by key, a part at a time."""
    for streams in by_slice(inputs, loose):
        for table in tables(partial(Groups, len(inputs)), streams):
            yield table.sides


def group(records: Records) -> Chunks:
    for [side] in gathered(records, loose=False):
        yield zip(side.keys(), side.groups(side.keys()))


def cogroup(*inputs: Records) -> Chunks:
    for sides in gathered(*inputs):
        keys = dict.fromkeys(chain.from_iterable(side.keys() for side in sides))
        yield zip(keys, zip(*(side.groups(keys) for side in sides)))
