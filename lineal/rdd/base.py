"""The RDD as the engine sees it: five properties, and nothing about how it is run.

The `RDD` that users hold (`lineal.rdd.api`) is a handle on one of these, as PySpark's is a
handle on a Scala one. These objects stay in the driver; only `compute` goes to a worker.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from lineal.callsite import call_site
from lineal.closures import Frozen, freeze
from lineal.pipeline.records import Records
from lineal.rdd.dependencies import Dependency, OneToOneDependency
from lineal.rdd.origins import QueryPlan
from lineal.rdd.partitioners import Partitioner
from lineal.storagelevel import StorageLevel

# Runs in a worker: (the partition's index, its description, its inputs) -> its records.
Compute = Callable[[int, Any, list[Records]], Records]

_ids = itertools.count()


class BaseRDD:
    """A subclass supplies partitions, dependencies, compute, partitioner, preferred locations."""

    # How many cores one of its tasks can use. It is given those that are idle when it starts.
    cores = 1
    # The query that it is a part of, if that was planned while someone was watching.
    query: QueryPlan | None = None

    def __init__(
        self,
        partitions: Sequence[Any],
        dependencies: Sequence[Dependency] = (),
        partitioner: Partitioner | None = None,
    ) -> None:
        self.id = next(_ids)
        self.site = call_site()
        self.name: str | None = None
        self.storage_level: StorageLevel | None = None
        self.checkpoint_wanted = False
        self.checkpointed = False
        self.partitions = partitions  # what `compute` needs to know of each
        self.partitioner = partitioner
        self.declared = dependencies  # as the user wrote them

    @cached_property
    def dependencies(self) -> Sequence[Dependency]:
        """What tasks read. A subclass may reach past parents whose work it takes over."""
        return self.declared

    @cached_property
    def compute(self) -> Frozen:
        """The frozen `Compute`. It is given its inputs, so that no lineage is run by recursion."""
        return freeze(self._compute(), f"The function of {self.site}")

    def preferred_locations(self, index: int) -> Sequence[str]:
        """The hosts on which a partition is cheapest to compute."""
        return ()

    def _compute(self) -> Compute:
        return concatenate

    def _inputs(self, index: int) -> Iterable[tuple[Dependency, int]]:
        return ((each, parent) for each in self.dependencies for parent in each.parents(index))

    def inputs(self, index: int) -> Iterable[tuple[Dependency, int]]:
        """The partitions of its dependencies that one partition is computed from."""
        return [(self.dependencies[0], index)] if self.checkpointed else self._inputs(index)

    @property
    def dataset(self) -> str:
        """The name under which its partitions are cached."""
        return f"rdd-{self.id}"

    @property
    def is_stored(self) -> bool:
        return self.storage_level is not None or self.checkpoint_wanted

    def frozen(self) -> BaseRDD:
        """Fix its functions as they are now. Recomputation will use the very same bytes."""
        _ = self.compute
        return self

    def snapshot(self) -> BaseRDD:
        """The same records, frozen for a shuffle. A subclass may leave itself unfrozen."""
        return self.frozen()

    def truncate(self, checkpoint: BaseRDD) -> None:
        """Forget the lineage, and read the same partitions from `checkpoint` from now on."""
        self.declared = self.dependencies = [OneToOneDependency(checkpoint)]
        self.compute = freeze(concatenate, self.site)
        self.partitions = range(len(self.partitions))
        self.checkpointed = True

    def __repr__(self) -> str:
        name = f"{self.name} " if self.name else ""
        return f"{name}{type(self).__name__}[{self.id}] at {self.site}"


def concatenate(index: int, partition: Any, inputs: list[Records]) -> Records:
    if len(inputs) == 1:
        return inputs[0]
    return Records(lambda *parts: (chunk for part in parts for chunk in part.chunks()), *inputs)


def lineage(roots: Iterable[BaseRDD]) -> Iterator[BaseRDD]:
    """The roots and all that they are computed from, each once and after its parents."""
    seen: set[BaseRDD] = set()
    stack = [(root, False) for root in roots]
    while stack:
        rdd, expanded = stack.pop()
        if expanded:
            yield rdd
        elif rdd not in seen:
            seen.add(rdd)
            stack.append((rdd, True))
            stack.extend((dependency.rdd, False) for dependency in rdd.dependencies)
