"""RDDs that need their input partitioned in a certain way, and shuffle it unless it already is."""

from collections.abc import Callable, Sequence
from functools import partial

from lineal.pipeline.records import Chunks, Records
from lineal.rdd.base import BaseRDD, Compute
from lineal.rdd.dependencies import Dependency, OneToOneDependency, ShuffleDependency
from lineal.rdd.narrow import from_inputs
from lineal.rdd.partitioners import Partitioner, RoundRobin
from lineal.shuffle.aggregation import Aggregator, Distinct
from lineal.shuffle.slicing import Slicing
from lineal.shuffle.writer import ShuffleWriter


def _dependency(parent: BaseRDD, writer: ShuffleWriter) -> Dependency:
    if parent.partitioner and parent.partitioner == writer.partitioning:
        return OneToOneDependency(parent.snapshot())
    return ShuffleDependency(parent, writer)


class ShuffledRDD(BaseRDD):
    """The parent's records in new partitions: as they come, combined by key, or through `finish`.

    `finish` must read a sliced input a slice at a time.
    """

    def __init__(
        self,
        parent: BaseRDD,
        partitioning: Partitioner | RoundRobin,
        finish: Callable[[Records], Chunks] | None = None,
        aggregator: Aggregator | None = None,
    ) -> None:
        partitioner = partitioning if isinstance(partitioning, Partitioner) else None
        slicing = Slicing()
        if partitioner and (finish or aggregator):
            slicing = partitioner.slicing(len(parent.partitions))
        dependency = _dependency(parent, ShuffleWriter(partitioning, slicing, aggregator))
        super().__init__(range(partitioning.numPartitions), [dependency], partitioner)
        if aggregator:
            shuffled = isinstance(dependency, ShuffleDependency)
            finish = aggregator.merge_shuffled if shuffled else aggregator.aggregate
        self._finish = finish or Records.chunks
        self.frozen()

    def _compute(self) -> Compute:
        return partial(from_inputs, self._finish)


class DistinctRDD(BaseRDD):
    def __init__(self, parent: BaseRDD, partitioner: Partitioner) -> None:
        writer = ShuffleWriter(partitioner, partitioner.slicing(len(parent.partitions)), Distinct())
        # Always a shuffle: a partitioner says where the parent's keys are, not its records.
        super().__init__(range(partitioner.numPartitions), [ShuffleDependency(parent, writer)])

    def _compute(self) -> Compute:
        return partial(from_inputs, Distinct().merge_shuffled)


class CoGroupedRDD(BaseRDD):
    """What `meet` makes of the parents' pairs, once equal keys are in the same partition."""

    def __init__(
        self, parents: Sequence[BaseRDD], partitioner: Partitioner, meet: Callable[..., Chunks]
    ) -> None:
        def dependency(parent: BaseRDD) -> Dependency:
            slicing = partitioner.slicing(len(parent.partitions))
            return _dependency(parent, ShuffleWriter(partitioner, slicing, loose=True))

        super().__init__(range(partitioner.numPartitions), [*map(dependency, parents)], partitioner)
        self._meet = meet

    def _compute(self) -> Compute:
        return partial(from_inputs, self._meet)
