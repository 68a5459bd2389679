"""RDDs that need their input partitioned in a certain way, and shuffle it unless it already is."""

from collections.abc import Callable, Sequence
from functools import partial

from lineal.pipeline.records import Chunks, Records
from lineal.rdd.base import BaseRDD, Compute
from lineal.rdd.dependencies import Dependency, OneToOneDependency, ShuffleDependency
from lineal.rdd.narrow import from_inputs
from lineal.rdd.partitioners import Partitioner, RoundRobin
from lineal.shuffle.aggregation import Aggregator
from lineal.shuffle.writer import ShuffleWriter


def _dependency(
    parent: BaseRDD,
    partitioning: Partitioner | RoundRobin,
    aggregator: Aggregator | None = None,
    loose: bool = False,
) -> Dependency:
    count = partitioning.numPartitions
    if count < 0 or (count == 0 and parent.partitions):
        raise ValueError(f"the number of partitions must be positive, not {count}")
    if parent.partitioner == partitioning:
        return OneToOneDependency(parent.frozen())
    return ShuffleDependency(parent, ShuffleWriter(partitioning, aggregator, loose))


class ShuffledRDD(BaseRDD):
    """The parent's records in new partitions, combined by key or passed through `finish`."""

    def __init__(
        self,
        parent: BaseRDD,
        partitioning: Partitioner | RoundRobin,
        finish: Callable[[Records], Chunks] = Records.chunks,
        aggregator: Aggregator | None = None,
    ) -> None:
        dependency = _dependency(parent, partitioning, aggregator)
        partitioner = partitioning if isinstance(partitioning, Partitioner) else None
        super().__init__(range(partitioning.numPartitions), [dependency], partitioner)
        if aggregator:
            finish = partial(_aggregated, aggregator, isinstance(dependency, ShuffleDependency))
        self._finish = finish
        self.frozen()

    def _compute(self) -> Compute:
        return partial(from_inputs, self._finish)


def _aggregated(aggregator: Aggregator, combined: bool, records: Records) -> Chunks:
    return aggregator.merge(records.pairs() if combined else aggregator.combine(records))


class CoGroupedRDD(BaseRDD):
    """What `meet` makes of the parents' pairs, once equal keys are in the same partition."""

    def __init__(
        self, parents: Sequence[BaseRDD], partitioner: Partitioner, meet: Callable[..., Chunks]
    ) -> None:
        dependencies = [_dependency(parent, partitioner, loose=True) for parent in parents]
        super().__init__(range(partitioner.numPartitions), dependencies, partitioner)
        self._meet = meet

    def _compute(self) -> Compute:
        return partial(from_inputs, partial(of_pairs, self._meet, loose=True))


def of_pairs(function: Callable[..., Chunks], *inputs: Records, loose: bool = False) -> Chunks:
    return function(*(records.pairs(loose) for records in inputs))
