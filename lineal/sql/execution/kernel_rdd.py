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
from lineal.taskcontext import TaskContext


class Feed(NamedTuple):
    """One input of a query."""

    rows: BaseRDD | Sequence[Split]
    broadcast: bool = False

    @property
    def count(self) -> int:  # type: ignore[override]
        return len(self.rows.partitions if isinstance(self.rows, BaseRDD) else self.rows)


class KernelRDD(BaseRDD):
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
        return partial(_records, self._query)


def _records(
    query: Query, index: int, splits: list[Split | None], inputs: list[Records]
) -> Records:
    return Records(partial(_run, query, index, splits), *inputs)


def _run(
    query: Query, index: int, splits: list[Split | None], *inputs: Records
) -> Iterator[list[pa.RecordBatch]]:
    from lineal.sql.kernel.running import run  # the driver has no need of the kernel

    streams = (StreamSplit(each.__iter__) for each in inputs)
    context = TaskContext.get()
    cores = context.cpus() if context else 1
    for batch in run(query, [split or next(streams) for split in splits], index, cores):
        yield [batch]
