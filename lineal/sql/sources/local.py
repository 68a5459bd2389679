"""Rows that the driver holds, and ranges of numbers."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import pyarrow as pa

from lineal.sql.kernel.inputs import RangeSplit, Split
from lineal.sql.kernel.transport import BATCH_BYTES, decoded, encoded, rows_in
from lineal.sql.kernel.types import kernel_schema, relabel
from lineal.sql.plans.sources import ColumnStatistics, Request, Source
from lineal.sql.plans.types import LONG
from lineal.types.datatypes import StructType


class LocalSource(Source):
    """`table` has the layout of the schema's types."""

    name = "LocalTableScan"

    def __init__(self, table: pa.Table, schema: StructType, parallelism: int) -> None:
        self.schema, self._table, self._parallelism = schema, table, parallelism

    def is_native(self, request: Request) -> bool:
        return True

    def rows(self) -> float:
        return float(self._table.num_rows)

    def statistics(self, column: int) -> ColumnStatistics:
        return ColumnStatistics(bytes=self._table[column].nbytes / max(self._table.num_rows, 1))

    def read(self, request: Request, whole: bool) -> Sequence[Split]:
        table = self._table.select(list(request.columns))
        schema = kernel_schema(self.schema[each].dataType for each in request.columns)
        slices = _slices(range(table.num_rows), 1 if whole else min(self._parallelism, len(table)))
        parts = [table.slice(each.start, len(each[: request.limit])) for each in slices]
        return [_LocalSplit(each, schema) for each in parts]


class _LocalSplit(Split):
    def __init__(self, table: pa.Table, schema: pa.Schema) -> None:
        batches = table.to_batches(rows_in(table, BATCH_BYTES))
        self._blocks = [encoded(relabel(each, schema)) for each in batches]
        self._schema = schema

    def batches(self) -> Iterable[pa.RecordBatch]:
        return (decoded(each, self._schema) for each in self._blocks)


class RangeSource(Source):
    name = "Range"

    def __init__(self, numbers: range, slices: int) -> None:
        self.schema = StructType().add("id", LONG, nullable=False)
        self._numbers, self._slices = numbers, slices

    def rows(self) -> float:
        return float(len(self._numbers))

    def statistics(self, column: int) -> ColumnStatistics:
        ends = sorted((self._numbers.start, self._numbers.stop))
        return ColumnStatistics(self.rows(), (ends[0], ends[1]))

    def describe(self, request: Request) -> dict[str, str]:
        return {"Numbers": repr(self._numbers), "Splits": str(self._slices)}

    def read(self, request: Request, whole: bool) -> Sequence[Split]:
        slices = _slices(self._numbers, 1 if whole else self._slices)
        return [RangeSplit(each[: request.limit]) for each in slices]


def _slices(numbers: range, count: int) -> list[range]:
    starts = (n * len(numbers) // max(count, 1) for n in range(max(count, 1) + 1))
    return [numbers[start:end] for start, end in pairwise(starts)]
