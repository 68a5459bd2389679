"""The methods of `DataFrame` that run it."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from operator import itemgetter
from typing import TYPE_CHECKING

import pyarrow as pa

from lineal.context.jobs import collector_paused
from lineal.pipeline.records import Records
from lineal.rdd.api.core import RDD
from lineal.sql.batch_rdds import BatchesRDD
from lineal.sql.column import Column, call
from lineal.sql.dataframe.inspecting import every_node
from lineal.sql.errors import PySparkTypeError, PySparkValueError
from lineal.sql.execution.query import query_errors
from lineal.sql.functions import col
from lineal.sql.kernel.types import relabel
from lineal.sql.observation import Observation
from lineal.sql.plans import parsed
from lineal.types.row import Row
from lineal.types.to_python import rows_in_chunks

if TYPE_CHECKING:
    from lineal.sql.dataframe.core import DataFrame


def collect(self: DataFrame) -> list[Row]:
    """All its rows."""
    batches = self._execution().collect()
    with collector_paused():
        return list(chain.from_iterable(chain.from_iterable(map(rows_in_chunks, batches))))


def count(self: DataFrame) -> int:
    """How many rows it has."""
    total: int = self.groupBy().count().collect()[0][0]
    return total


def take(self: DataFrame, num: int) -> list[Row]:
    """Its first rows."""
    return self.limit(num).collect()


def tail(self: DataFrame, num: int) -> list[Row]:
    """Its last rows."""
    if num < 0:
        raise PySparkValueError(f"tail needs a number from 0, not {num}")
    last = parsed.MapBatches([self._node], "Tail", partial(_last_rows, num), self.schema)
    return self._next(last).collect()[-num:]


def _last_rows(count: int, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    kept, rows = deque[pa.RecordBatch](), 0
    for batch in batches:
        kept.append(batch.slice(max(len(batch) - count, 0)))
        rows += len(kept[-1])
        while kept and rows - len(kept[0]) >= count:
            rows -= len(kept.popleft())
    return iter(kept)


def toLocalIterator(self: DataFrame, prefetchPartitions: bool = False) -> Iterator[Row]:
    """All its rows, of which the driver holds one partition at a time."""
    with query_errors():
        yield from rdd(self).toLocalIterator(prefetchPartitions)


def foreach(self: DataFrame, f: Callable[[Row], object]) -> None:
    """Call a function with each row, in the workers."""
    rdd(self).foreach(f)


def foreachPartition(self: DataFrame, f: Callable[[Iterable[Row]], object]) -> None:
    """Call a function with the rows of each partition, in the workers."""
    rdd(self).foreachPartition(f)


def toJSON(self: DataFrame, use_unicode: bool = True) -> RDD[str]:
    """Its rows as an RDD of JSON objects."""
    text = call("to_json", call("struct", col("*")))
    return self.select(text if use_unicode else text.cast("binary")).rdd.map(itemgetter(0))


def observe(self: DataFrame, observation: Observation | str, *exprs: Column) -> DataFrame:
    """The same rows. The first action on them also gives some aggregates to an `Observation`."""
    if not exprs or not isinstance(observation, Observation | str):
        raise PySparkTypeError("[NOT_EXPECTED_TYPE] observe takes an Observation and aggregates")
    metrics, observed = self.agg(*exprs), self.filter("true")
    if isinstance(observation, Observation):  # a name is for listeners, of which there are none
        observation._attach(metrics)
        self._state.observations[observed._plan.origin] = observation
    return observed


def take_observations(frame: DataFrame) -> None:
    if waiting := frame._state.observations:
        for node in every_node(frame._plan):
            if observation := waiting.pop(node.origin, None):
                observation._measure()


def head(self: DataFrame, n: int | None = None) -> list[Row] | Row | None:
    """As `take`; or without a number, as `first`."""
    return self.first() if n is None else self.take(n)


def first(self: DataFrame) -> Row | None:
    """Its first row, if it has any."""
    return next(iter(self.take(1)), None)


def isEmpty(self: DataFrame) -> bool:
    """Whether it has no rows."""
    return not self.select().take(1)


def rdd(self: DataFrame) -> RDD[Row]:
    """Its rows as an RDD."""
    run = self._execution(seen=True)
    return RDD(BatchesRDD("rows", [run.batches], partial(_rows, run.schema)), run.context)


def _rows(schema: pa.Schema, index: int, records: Records) -> Iterator[list[Row]]:
    for batch in records:
        yield from rows_in_chunks(relabel(batch, schema))
