"""The methods of `DataFrame` that order rows, cut them off, and spread them over partitions."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from lineal.sql.column import Column, as_column, as_columns, as_value, call, flattened
from lineal.sql.dataframe.combining import keys_of
from lineal.sql.dataframe.persistence import batches_of
from lineal.sql.errors import AnalysisException, PySparkValueError
from lineal.sql.kernel.transport import decoded, encoded
from lineal.sql.kernel.types import kernel_schema
from lineal.sql.plans import parsed
from lineal.sql.plans.types import INT, LONG
from lineal.sql.sources.rdds import RDDSource
from lineal.sql.window import Window

if TYPE_CHECKING:
    from lineal.sql.dataframe.core import DataFrame


def _sorted(frame: DataFrame, cols: tuple[Any, ...], ascending: Any, whole: bool) -> DataFrame:
    keys = keys_of(frame, cols)
    rising = ascending if isinstance(ascending, list | tuple) else [ascending] * len(keys)
    if not keys or len(rising) != len(keys):
        raise PySparkValueError("sorting needs columns, and `ascending` one value or one for each")
    order = [key if up else Column(key).desc()._syntax for key, up in zip(keys, rising)]
    return frame._next(parsed.Sort(frame._node, order, whole))


def orderBy(self: DataFrame, *cols: Any, ascending: Any = True) -> DataFrame:
    """Sorted by some columns."""
    return _sorted(self, cols, ascending, whole=True)


def sortWithinPartitions(self: DataFrame, *cols: Any, ascending: Any = True) -> DataFrame:
    """With each partition sorted on its own."""
    return _sorted(self, cols, ascending, whole=False)


def limit(self: DataFrame, num: int) -> DataFrame:
    """At most the first so many rows."""
    return self._next(parsed.Limit(self._node, as_value(num)))


def offset(self: DataFrame, num: int) -> DataFrame:
    """All but the first so many rows."""
    return self._next(parsed.Limit(self._node, None, as_value(num)))


def _spread(frame: DataFrame, method: str, first: Any, cols: tuple[Any, ...]) -> DataFrame:
    count, keys = (
        (first, flattened(cols))
        if isinstance(first, int)
        else (None, (*flattened((first,)), *cols))
    )
    if method == "range" and not keys:
        raise PySparkValueError("repartitionByRange needs at least one column")
    return frame._next(parsed.Repartition(frame._node, method, count, as_columns(keys)))


def repartition(self: DataFrame, numPartitions: Any, *cols: Any) -> DataFrame:
    """Shuffled into even partitions, or into those that the hash of some columns chooses."""
    return _spread(self, "hash", numPartitions, cols)


def repartitionByRange(self: DataFrame, numPartitions: Any, *cols: Any) -> DataFrame:
    """Shuffled so that each partition has one range of some columns' values."""
    return _spread(self, "range", numPartitions, cols)


def repartitionById(self: DataFrame, numPartitions: int, partitionIdCol: Column | str) -> DataFrame:
    """Shuffled so that each row is in the partition that a column gives, modulo their number."""
    given = Column(as_column(partitionIdCol))
    if not isinstance(numPartitions, int) or numPartitions < 1:
        raise PySparkValueError(f"[VALUE_NOT_POSITIVE] There cannot be {numPartitions} partitions")
    if self.select(given)._plan.output[0].type != INT:
        raise AnalysisException("[DATATYPE_MISMATCH] The number of a partition must be an INT")
    wider = self.select("*", call("pmod", call("coalesce", given, 0), numPartitions))
    schema = kernel_schema([each.type for each in wider._plan.output])
    blocks = wider._execution(seen=True).blocks().flatMap(partial(_by_last_column, schema))
    node, convert = blocks.partitionBy(numPartitions).values()._node, partial(batches_of, schema)
    return self._state.scan(RDDSource("Exchange by id", self.schema, lambda: node, convert))


def _by_last_column(schema: pa.Schema, block: bytes) -> Iterator[tuple[int, bytes]]:
    batch = decoded(block, schema)
    batch, start = batch.sort_by(schema.names[-1]), 0
    for each in batch.columns[-1].value_counts().to_pylist():
        yield each["values"], encoded(batch.slice(start, each["counts"]))
        start += each["counts"]


def zipWithIndex(self: DataFrame, indexColName: str = "index") -> DataFrame:
    """With a last column that numbers its rows from 0."""
    placed = self.select("*", call("monotonically_increasing_id"))
    *columns, place = map(placed._pinned, placed._plan.output)
    number = call("row_number").over(Window.orderBy(place)).cast(LONG) - 1
    return placed.select(*columns, number.alias(indexColName))


def coalesce(self: DataFrame, numPartitions: int) -> DataFrame:
    """In at most so many partitions, by joining neighbours and not by a shuffle."""
    return self._next(parsed.Repartition(self._node, "coalesce", numPartitions))


def hint(self: DataFrame, name: str, *parameters: Any) -> DataFrame:
    """With advice for the planner, such as `broadcast`."""
    return self._next(parsed.Hint(self._node, name, [as_value(x) for x in flattened(parameters)]))
