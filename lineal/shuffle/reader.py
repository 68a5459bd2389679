"""The reduce side of a shuffle: one partition of every map output, in map order."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from lineal.pipeline.pairs import Batch
from lineal.pipeline.records import Records
from lineal.shuffle.storage import Location


class MapOutputs:
    """A shuffle's outputs, by the reducers that they may have something for."""

    def __init__(self, locations: Sequence[Location], reducers: int) -> None:
        self._locations, self._reducers = locations, reducers
        self._for_all: list[int] = []
        self._for_some: dict[int, list[int]] = {}
        for place, each in enumerate(locations):
            if each.file.filled is None:
                self._for_all.append(place)
            for reducer in {partition % reducers for partition in each.file.filled or ()}:
                self._for_some.setdefault(reducer, []).append(place)

    def of(self, reducer: int) -> Sequence[Location]:
        """In map order."""
        places = sorted([*self._for_all, *self._for_some.get(reducer, ())])
        return [self._locations[place] for place in places]

    def readings(self, reducers: Iterable[int]) -> Iterator[tuple[Location, int]]:
        """The partitions of files that these reducers read, in the order that they usually do."""
        for reducer in reducers:
            sliced = []
            for each in self.of(reducer):
                if each.file.partitions > self._reducers:
                    sliced.append(each)
                else:
                    yield each, reducer
            end = max((each.file.partitions for each in sliced), default=0)
            for partition in range(reducer, end, self._reducers):
                yield from ((each, partition) for each in sliced)


class ShuffleInput(Records):
    """One reducer's share of some map outputs. If it has several slices, see `slicing`."""

    __slots__ = ("_locations", "_partition", "_read", "reducers", "slices")

    def __init__(
        self,
        read: Callable[[Sequence[Location], int], Iterator[Batch]],
        locations: Sequence[Location],
        partition: int,
        reducers: int,
    ) -> None:
        super().__init__(read, locations, partition)
        self._read, self._locations, self._partition = read, locations, partition
        self.reducers = reducers
        self.slices = max((each.file.partitions for each in locations), default=0) // reducers or 1

    @property
    def sums_integers(self) -> bool:
        return all(each.file.sums_integers for each in self._locations)

    @property
    def deferred(self) -> bool:
        return any(each.file.deferred for each in self._locations)

    def runs(self) -> Iterator["ShuffleInput"]:
        """The maps in order: neighbours that are sliced alike together, but deferred ones alone."""
        for _, alike in groupby(
            self._locations, lambda x: x if x.file.deferred else x.file.partitions
        ):
            yield ShuffleInput(self._read, list(alike), self._partition, self.reducers)

    def slice(self, number: int) -> Records:
        return Records(self._read, self._locations, number * self.reducers + self._partition)
