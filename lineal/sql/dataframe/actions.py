"""The methods of `DataFrame` that run it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

import pyarrow as pa

from lineal.context.jobs import collector_paused
from lineal.pipeline.records import Records
from lineal.rdd.api.core import RDD
from lineal.sql.batch_rdds import BatchesRDD
from lineal.sql.kernel.types import relabel
from lineal.types.row import Row
from lineal.types.to_python import rows_in_chunks

if TYPE_CHECKING:
    from lineal.sql.dataframe.core import DataFrame


def collect(self: DataFrame) -> list[Row]:
    """All its rows."""
    batches = self._execution().collect()
    with collector_paused():
        return list(chain.from_iterable(chain.from_iterable(map(rows_in_chunks, batches))))


def toArrow(self: DataFrame) -> pa.Table:
    """All its rows as an Arrow table."""
    run = self._execution()
    return pa.Table.from_batches(run.collect(), run.schema)


def count(self: DataFrame) -> int:
    """How many rows it has."""
    total: int = self.groupBy().count().collect()[0][0]
    return total


def take(self: DataFrame, num: int) -> list[Row]:
    """Its first rows."""
    return self.limit(num).collect()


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
