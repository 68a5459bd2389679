"""Functions whose value depends on the partition of a row, or on its place there."""

import pyarrow as pa

from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import VOLATILE, Expr


class PerPartition:
    """A batch function that is told its partition first."""

    def start(self, partition: int) -> None:
        self.partition = partition


class _PartitionId(PerPartition):
    def __call__(self, rows: int) -> pa.Array:
        return pa.repeat(pa.scalar(self.partition, pa.int32()), rows)


class _RowId(PerPartition):
    rows = 0

    def __call__(self, rows: int) -> pa.Array:
        first = (self.partition << 33) + self.rows
        self.rows += rows
        return pa.arange(first, first + rows)


@function("spark_partition_id", "", label="SPARK_PARTITION_ID()")
def _partition_id(site: Site) -> Expr:
    """The index of the row's partition."""
    return site.per_batch(_PartitionId(), k.INT, traits=VOLATILE)


@function("monotonically_increasing_id", "")
def _row_id(site: Site) -> Expr:
    """The index of the row's partition times 2^33, plus the row's place in it."""
    return site.per_batch(_RowId(), k.LONG, traits=VOLATILE)
