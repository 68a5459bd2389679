"""Walks over a stage's lineage. They stop at shuffles and cached partitions, and never recurse."""

from lineal.rdd.base import BaseRDD
from lineal.rdd.dependencies import ShuffleDependency
from lineal.scheduler.datasets import Dataset, Datasets
from lineal.scheduler.tasks import Compute, Instruction, ReadCache, ReadShuffle, WriteCache


def survey(root: BaseRDD, datasets: Datasets) -> tuple[list[ShuffleDependency], bool, int]:
    """A stage's unfinished shuffles, whether a task may prefer a place, and its most cores."""
    missing: list[ShuffleDependency] = []
    placed, cores = False, 1
    seen, stack = {root}, [root]
    while stack:
        rdd = stack.pop()
        placed = placed or type(rdd).preferred_locations is not BaseRDD.preferred_locations
        if rdd.storage_level:
            placed = True
            if datasets.of(rdd).complete:
                continue
        cores = max(cores, rdd.cores)
        for dependency in rdd.dependencies:
            if isinstance(dependency, ShuffleDependency):
                if not datasets.of(dependency).complete:
                    missing.append(dependency)
            elif dependency.rdd not in seen:
                seen.add(dependency.rdd)
                stack.append(dependency.rdd)
    return missing, placed, cores


class Plan:
    """The instructions that compute one partition, from what is stored now."""

    def __init__(self, root: BaseRDD, partition: int, datasets: Datasets) -> None:
        self.instructions: list[Instruction] = []
        self.frozen: dict[int, bytes] = {}
        self.reads: list[tuple[Dataset, int]] = []
        self.writes: list[tuple[Dataset, int]] = []
        self.places: list[int | str] = []  # workers and hosts, best first
        self.blocked = False  # by a shuffle that is not complete
        self._datasets = datasets
        self._positions: dict[tuple[BaseRDD, int], int] = {}

        stack = [(root, partition, False)]
        while stack and not self.blocked:
            rdd, index, expanded = stack.pop()
            if expanded:
                self._compute(rdd, index)
            elif (rdd, index) not in self._positions and not self._read_cached(rdd, index):
                stack.append((rdd, index, True))
                for dependency, parent in reversed(list(rdd.inputs(index))):
                    if not isinstance(dependency, ShuffleDependency):
                        stack.append((dependency.rdd, parent, False))

    def _add(self, instruction: Instruction) -> int:
        self.instructions.append(instruction)
        return len(self.instructions) - 1

    def _read_cached(self, rdd: BaseRDD, index: int) -> bool:
        if not rdd.storage_level or index not in (cache := self._datasets.of(rdd)).outputs:
            return False
        location = cache.outputs[index].location
        self._positions[rdd, index] = self._add(ReadCache(location))
        self.reads.append((cache, index))
        self.places += [cache.holders[index], location.host]
        return True

    def _read_shuffle(self, dependency: ShuffleDependency, index: int) -> int:
        shuffle = self._datasets.of(dependency)
        if not shuffle.complete:
            self.blocked = True
            return -1
        key, data, _ = shuffle.frozen_outputs()
        self.frozen[key] = data
        return self._add(ReadShuffle(key, index, dependency.reducers))

    def _compute(self, rdd: BaseRDD, index: int) -> None:
        inputs = [
            self._read_shuffle(dependency, parent)
            if isinstance(dependency, ShuffleDependency)
            else self._positions[dependency.rdd, parent]
            for dependency, parent in rdd.inputs(index)
        ]
        key, data, _ = rdd.compute
        self.frozen[key] = data
        self.places += rdd.preferred_locations(index)
        position = self._add(Compute(key, index, rdd.partitions[index], inputs))
        if level := rdd.storage_level:
            self.writes.append((self._datasets.of(rdd), index))
            position = self._add(WriteCache(rdd.dataset, index, position, level.useMemory))
        self._positions[rdd, index] = position
