"""How an RDD's partitions come from its parent's. Only a shuffle cuts a stage."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from lineal.callsite import call_site
from lineal.closures import freeze
from lineal.shuffle.writer import ShuffleWriter

if TYPE_CHECKING:
    from lineal.rdd.base import BaseRDD

_shuffle_ids = itertools.count()


class Dependency:
    def __init__(self, rdd: BaseRDD) -> None:
        self.rdd = rdd

    def parents(self, index: int) -> Iterable[int]:
        """Which partitions of the parent, or of the shuffle, the child's partition reads."""
        return (index,)


class NarrowDependency(Dependency):
    """Each partition reads a few whole partitions of the parent, within the same task."""

    def __init__(self, rdd: BaseRDD, parents: Callable[[int], Iterable[int]]) -> None:
        super().__init__(rdd)
        self._parents = parents

    def parents(self, index: int) -> Iterable[int]:
        return self._parents(index)


class OneToOneDependency(NarrowDependency):
    def __init__(self, rdd: BaseRDD) -> None:
        super().__init__(rdd, lambda index: (index,))


class ShuffleDependency(Dependency):
    """Each partition reads a part of every partition of the parent, from files."""

    def __init__(self, rdd: BaseRDD, writer: ShuffleWriter) -> None:
        super().__init__(rdd.snapshot())
        self.site = call_site()
        self.reducers = writer.partitioning.numPartitions
        # Counting lists any files, which must happen here and not on the scheduler's thread.
        if self.reducers < min(len(rdd.partitions), 1):
            raise ValueError(f"the number of partitions must be positive, not {self.reducers}")
        self.dataset = f"shuffle-{next(_shuffle_ids)}"
        self.writer = freeze(writer, f"The function of {self.site}")
