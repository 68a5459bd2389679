"""The RDD of a stage's fused operators."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import pyarrow as pa

from lineal.pipeline.records import Records
from lineal.rdd.base import BaseRDD, Compute
from lineal.rdd.dependencies import NarrowDependency, OneToOneDependency
from lineal.sql.kernel.codegen import Query
from lineal.sql.kernel.inputs import Split, StreamSplit
from lineal.sql.kernel.profiles import Figures, Part, Profile, Tag
from lineal.taskcontext import TaskContext


class Feed(NamedTuple):
    """One input of a query."""

    rows: BaseRDD | Sequence[Split]
    broadcast: bool = False

    @property
    def count(self) -> int:  # type: ignore[override]
        return len(self.rows.partitions if isinstance(self.rows, BaseRDD) else self.rows)


class Metering(NamedTuple):
    tag: Tag
    skeleton: Part
    inputs: list[int]  # operators


class KernelRDD(BaseRDD):
    metering: Metering | None = None

    def __init__(self, name: str, query: Query, feeds: Sequence[Feed], cores: int) -> None:
        [count] = {each.count for each in feeds if not each.broadcast}
        # For each partition, the split of each input, or None where it comes from a dependency.
        splits = [
            [None if isinstance(each.rows, BaseRDD) else each.rows[index] for each in feeds]
            for index in range(count)
        ]
        dependencies = [
            NarrowDependency(rdd, lambda index: (0,)) if broadcast else OneToOneDependency(rdd)
            for rdd, broadcast in feeds
            if isinstance(rdd, BaseRDD)
        ]
        super().__init__(splits, dependencies)
        self.name, self.cores, self._query = name, cores, query

    def _compute(self) -> Compute:
        return partial(_records, self._query, self.metering)


def _records(
    query: Query,
    metering: Metering | None,
    index: int,
    splits: list[Split | None],
    inputs: list[Records],
) -> Records:
    return Records(partial(_run, query, metering, index, splits), *inputs)


def _run(
    query: Query,
    metering: Metering | None,
    index: int,
    splits: list[Split | None],
    *inputs: Records,
) -> Iterator[list[pa.RecordBatch]]:
    from lineal.sql.kernel.running import run  # the driver has no need of the kernel

    streams = (StreamSplit(each.__iter__, from_rdd=True) for each in inputs)
    context = TaskContext.get()
    cores = context.cpus() if context else 1
    profile = metering and Profile(metering.skeleton, metering.inputs)
    batches = run(query, [split or next(streams) for split in splits], index, cores, profile)
    if metering is None or profile is None:
        yield from ([batch] for batch in batches)
        return
    # Only the count is kept: the kernel's own threads work on while nobody waits for a batch.
    output, last = Figures(), metering.tag.operator
    yield from ([batch] for batch in output.timed(last, batches))
    profile.rows[last] = output.rows[last]
    metering.tag.report(index, profile)
