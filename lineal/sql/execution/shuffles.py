"""Batches through the engine's shuffle. A block is one batch's bytes, for one partition."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate, chain
from typing import Any, NamedTuple

import pyarrow as pa

from lineal.memory import gauge
from lineal.pipeline.records import Records
from lineal.rdd.base import BaseRDD, Compute
from lineal.rdd.dependencies import Dependency, ShuffleDependency
from lineal.shuffle.blocks import BlockFile, creating
from lineal.sql.kernel.transport import BATCH_BYTES, BATCH_ROWS, decoded, encoded, merged
from lineal.taskcontext import TaskContext

# Rows are gathered until each partition can have this much, if memory allows.
_BLOCK_BYTES = 128 << 10


class BatchWriter(NamedTuple):
    """If `routed`, the last column holds each row's partition. If not, rows are dealt out."""

    numPartitions: int
    routed: bool

    @property
    def partitioning(self) -> "BatchWriter":
        return self

    def write(self, records: Records, index: int, path: str) -> tuple[BlockFile, bytes]:
        count, dealt = self.numPartitions, index
        size = max(min(count * _BLOCK_BYTES, gauge.budget // 16), _BLOCK_BYTES)
        with creating(path, count) as writer:
            for batch in merged(records, size, count * BATCH_ROWS):
                parts = _routed(batch) if self.routed else _dealt(batch, count, dealt)
                dealt += batch.num_rows
                for partition, part in parts:
                    writer.write(partition, pickle.dumps([encoded(part)]), part.num_rows)
            return writer.finish(path), b""


def _routed(batch: pa.RecordBatch) -> Iterator[tuple[int, pa.RecordBatch]]:
    import pyarrow.compute as pc

    last = batch.num_columns - 1
    places = batch.column(last)
    tallies = sorted(zip(*(each.to_pylist() for each in places.value_counts().flatten())))
    rows = batch.remove_column(last).take(pc.sort_indices(places)) if last else batch.select([])
    for (partition, count), end in zip(tallies, accumulate(count for _, count in tallies)):
        yield partition, rows.slice(end - count, count)


def _dealt(batch: pa.RecordBatch, count: int, first: int) -> Iterator[tuple[int, pa.RecordBatch]]:
    share, extra = divmod(batch.num_rows, count)
    for turn in range(min(count, batch.num_rows)):
        start = turn * share + min(turn, extra)
        yield (first + turn) % count, batch.slice(start, share + (turn < extra))


class ExchangeRDD(BaseRDD):
    """A shuffle's partitions, as `count` runs of neighbours."""

    def __init__(
        self, name: str, shuffle: ShuffleDependency, schema: pa.Schema, count: int
    ) -> None:
        super().__init__(range(count), [shuffle])
        self.name, self.shuffle, self._schema = name, shuffle, schema

    def _inputs(self, index: int) -> Iterable[tuple[Dependency, int]]:
        total, count = self.shuffle.reducers, len(self.partitions)
        return [
            (self.shuffle, n) for n in range(index * total // count, (index + 1) * total // count)
        ]

    def _compute(self) -> Compute:
        return partial(_reading, self._schema)


def _reading(schema: pa.Schema, index: int, split: Any, inputs: list[Records]) -> Records:
    return Records(_batches, schema, inputs)


def _counted(batch: pa.RecordBatch) -> pa.RecordBatch:
    if context := TaskContext.get():
        context._meter.read_records += batch.num_rows - 1  # the shuffle took it for one record
    return batch


def _batches(schema: pa.Schema, inputs: Sequence[Records]) -> Iterator[list[pa.RecordBatch]]:
    blocks = (_counted(decoded(each, schema)) for each in chain.from_iterable(inputs))
    return ([batch] for batch in merged(blocks, BATCH_BYTES // 4, BATCH_ROWS // 8))
