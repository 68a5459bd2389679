"""RDDs whose partitions are computed in the same task as their parents'."""

import copy
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import accumulate, chain, product
from typing import Any

from lineal.pipeline.records import Chunks, Records
from lineal.pipeline.steps import Step
from lineal.rdd.base import BaseRDD, Compute
from lineal.rdd.dependencies import Dependency, NarrowDependency, OneToOneDependency
from lineal.rdd.partitioners import Partitioner
from lineal.shuffle.spill import Buffer, shallow
from lineal.storagelevel import StorageLevel


class _AsManyAs(Sequence[Any]):
    """Does not ask for the count: files are listed by the first action, not by the first `map`."""

    def __init__(self, other: Sequence[Any]) -> None:
        self._other = other

    def __len__(self) -> int:
        return len(self._other)

    def __getitem__(self, index: Any) -> Any:
        return range(len(self._other))[index]


class MapPartitionsRDD(BaseRDD):
    """One step. A run of them is frozen as one pipeline, which is when PySpark freezes it too."""

    def __init__(self, parent: BaseRDD, step: Step, preserves_partitioning: bool) -> None:
        same = parent.partitions
        super().__init__(
            same if isinstance(same, _AsManyAs) else _AsManyAs(same),
            [OneToOneDependency(parent)],
            parent.partitioner if preserves_partitioning else None,
        )
        self._step = step
        self._may_fuse = not parent.is_stored  # one that was has been frozen, and stays so

    def snapshot(self) -> BaseRDD:
        if self.is_stored:
            return self.frozen()
        twin = copy.copy(self)
        vars(twin).pop("compute", None)
        return twin.frozen()

    def _compute(self) -> Compute:
        steps, last = [], self
        while True:
            steps.append(last._step)
            parent = last.declared[0].rdd
            if not (last._may_fuse and isinstance(parent, MapPartitionsRDD)) or parent.is_stored:
                break
            last = parent
        self.dependencies = [OneToOneDependency(parent.frozen())]
        return partial(_piped, steps[::-1])


def _piped(steps: list[Step], index: int, partition: Any, inputs: list[Records]) -> Records:
    [records] = inputs
    for step in steps:
        records = shallow(records.then(step, index))
    return records


class StoredRDD(BaseRDD):
    """The parent's pairs kept on disk, for an operator that reads its input twice."""

    def __init__(self, parent: BaseRDD) -> None:
        super().__init__(range(len(parent.partitions)), [OneToOneDependency(parent.snapshot())])
        self.storage_level = StorageLevel.DISK_ONLY

    def _compute(self) -> Compute:
        return partial(from_inputs, Records.pairs)


class UnionRDD(BaseRDD):
    """The parents' partitions one after another, or merged if all share a partitioner."""

    def __init__(self, parents: Sequence[BaseRDD]) -> None:
        count, partitioner = union_layout(parents)
        dependencies = [OneToOneDependency(each.frozen()) for each in parents if each.partitions]
        super().__init__(range(count), dependencies, partitioner)
        self._aligned = partitioner is not None

    @cached_property
    def dependencies(self) -> Sequence[Dependency]:
        # Unions built in a loop are flattened, or every task would descend through all of them.
        flat, stack = [], list(reversed(self.declared))
        while stack:
            dependency = stack.pop()
            rdd = dependency.rdd
            if isinstance(rdd, UnionRDD) and rdd._aligned == self._aligned and not rdd.is_stored:
                stack.extend(reversed(rdd.declared))
            else:
                flat.append(dependency)
        return flat

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((len(each.rdd.partitions) for each in self.dependencies), initial=0))

    def _inputs(self, index: int) -> Iterable[tuple[Dependency, int]]:
        if self._aligned:
            return super()._inputs(index)
        position = bisect_right(self._starts, index) - 1
        return [(self.dependencies[position], index - self._starts[position])]


def union_layout(parents: Sequence[BaseRDD]) -> tuple[int, Partitioner | None]:
    """How many partitions a union has, and the partitioner if all its parents share one."""
    filled = [parent for parent in parents if parent.partitions]
    shared = filled[0].partitioner if filled else None
    if shared and all(parent.partitioner == shared for parent in filled):
        return shared.numPartitions, shared
    return sum(len(parent.partitions) for parent in filled), None


class CoalescedRDD(BaseRDD):
    def __init__(self, parent: BaseRDD, count: int) -> None:
        total = len(parent.partitions)
        count = min(count, total)

        def group(index: int) -> range:
            return range(index * total // count, (index + 1) * total // count)

        super().__init__(range(count), [NarrowDependency(parent.frozen(), group)])


class ZippedPartitionsRDD(BaseRDD):
    def __init__(self, left: BaseRDD, right: BaseRDD) -> None:
        if len(left.partitions) != len(right.partitions):
            raise ValueError(
                f"zip needs the same number of partitions on both sides, "
                f"not {len(left.partitions)} and {len(right.partitions)}"
            )
        dependencies = [OneToOneDependency(parent.frozen()) for parent in (left, right)]
        super().__init__(range(len(left.partitions)), dependencies)

    def _compute(self) -> Compute:
        return partial(from_inputs, _zipped)


def _zipped(left: Records, right: Records) -> Chunks:
    yield zip(left, right, strict=True)


class CartesianRDD(BaseRDD):
    def __init__(self, left: BaseRDD, right: BaseRDD) -> None:
        width = len(right.partitions)
        dependencies = [
            NarrowDependency(left.frozen(), lambda index: (index // width,)),
            NarrowDependency(right.frozen(), lambda index: (index % width,)),
        ]
        super().__init__(range(len(left.partitions) * width), dependencies)

    def _compute(self) -> Compute:
        return partial(from_inputs, _crossed)


def _crossed(left: Records, right: Records) -> Iterator[Iterable[Any]]:
    others = Buffer(right.lists())
    for batch in left.batches():
        yield chain.from_iterable(
            product([record], some) for record in batch for some in others.batches()
        )


def from_inputs(source: Any, index: int, partition: Any, inputs: list[Records]) -> Records:
    """The `Compute` of a function from inputs to chunks."""
    return Records(source, *inputs)
