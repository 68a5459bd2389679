"""Rows that an RDD computes: a program's own, or those of a cached query."""

from collections.abc import Callable, Iterator
from functools import partial

import pyarrow as pa

from lineal.pipeline.records import Records
from lineal.rdd.base import BaseRDD
from lineal.sql.batch_rdds import BatchesRDD, coalesced
from lineal.sql.kernel.types import kernel_schema, relabel
from lineal.sql.plans.sources import Request, Source
from lineal.types.datatypes import StructType

# From the records of a partition to batches with the layout of all of a source's columns.
Convert = Callable[[Records], Iterator[pa.RecordBatch]]


class RDDSource(Source):
    def __init__(
        self,
        name: str,
        schema: StructType,
        rdd: Callable[[], BaseRDD],
        convert: Convert,
        rows: float | None = None,
    ) -> None:
        self.name, self.schema = name, schema
        self._rdd, self._convert, self._rows = rdd, convert, rows

    def rows(self) -> float | None:
        return self._rows

    def read(self, request: Request, whole: bool) -> BaseRDD:
        schema = kernel_schema(self.schema[each].dataType for each in request.columns)
        rdd = BatchesRDD(self.name, [self._rdd()], partial(_read, self._convert, request, schema))
        return coalesced(rdd, 1) if whole else rdd


def _read(
    convert: Convert, request: Request, schema: pa.Schema, index: int, records: Records
) -> Iterator[list[pa.RecordBatch]]:
    rows = 0
    for batch in convert(records):
        yield [relabel(batch.select(list(request.columns)), schema)]
        rows += batch.num_rows
        if request.limit is not None and rows >= request.limit:
            return
