"""pandas as a program gets it from a DataFrame, and as it gives it back.

Times have no zone there, and are those on the clocks of the session's zone.
"""

import contextlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from lineal.sql.plans.types import all_types
from lineal.sql.python.arrow import ArrowForm, places, wrong_result
from lineal.sql.python.values import Coerced
from lineal.types import datatypes as t
from lineal.types.arrow import INSTANT, WALL_CLOCK, rebuild, to_arrow, to_arrow_schema
from lineal.types.merging import TypeConflict, map_leaves
from lineal.types.zones import is_utc

_MISSING = {float, np.float64, np.float32, type(pd.NaT), type(pd.NA)}
_NUMBERS = t.IntegralType | t.FloatType | t.DoubleType


class _MissingIsNull(Coerced):
    def prepared(
        self, values: Sequence[Any], classes: set[type]
    ) -> tuple[Sequence[Any], set[type]]:
        if pd.Series in classes:
            values = [each.tolist() if type(each) is pd.Series else each for each in values]
        if not _MISSING.isdisjoint(classes):
            values = [None if type(x) in _MISSING and (x is pd.NA or x != x) else x for x in values]
        changed = pd.Series in classes or not _MISSING.isdisjoint(classes)
        return super().prepared(values, set(map(type, values)) if changed else classes)


class PandasForm(ArrowForm):
    def _converter(self) -> Coerced:
        return _MissingIsNull()

    # To the program

    def column(self, array: pa.Array, kind: t.DataType, name: str = "") -> Any:
        if isinstance(kind, t.StructType):
            return self.batch(pa.RecordBatch.from_struct_array(_filled(array)), kind)
        return self._series(array, kind, name)

    def key(self, array: pa.Array, kind: t.DataType) -> Any:
        return self._series(array, kind, "")[0]

    def batch(self, batch: pa.RecordBatch, schema: t.StructType) -> Any:
        return self.table([batch], schema)

    def table(
        self, batches: Sequence[pa.RecordBatch], schema: t.StructType, whole: bool = False
    ) -> Any:
        """`whole` is for `toPandas`, which may use all cores, and keeps microseconds."""
        table = pa.Table.from_batches(batches) if batches else to_arrow_schema(schema).empty_table()
        columns = [self._local(x, f.dataType, not whole) for x, f in zip(table.columns, schema)]
        if not columns:
            return pd.DataFrame(index=range(table.num_rows), columns=[])
        table = pa.table(columns, names=[str(place) for place in range(len(columns))])
        frame = table.to_pandas(maps_as_pydicts="strict", use_threads=whole)
        frame.columns = schema.names  # some of which may be the same
        return frame

    def _series(self, array: pa.Array, kind: t.DataType, name: str) -> Any:
        if isinstance(kind, _NUMBERS):
            values = array.to_numpy(zero_copy_only=False, writable=True)
            return pd.Series(values, name=name, copy=False)
        series = self._local(array, kind, True).to_pandas(maps_as_pydicts="strict")
        series.name = name
        return series

    def _local(self, column: Any, kind: t.DataType, nanoseconds: bool) -> Any:
        if t.TimestampType() in all_types(kind):
            naive = map_leaves(
                kind, lambda x: t.TimestampNTZType() if x == t.TimestampType() else x
            )
            target = to_arrow(naive)
            if isinstance(column, pa.Array):
                column = rebuild(column, target, self._clocks)
            else:
                chunks = [rebuild(each, target, self._clocks) for each in column.chunks]
                column = pa.chunked_array(chunks, target)
        if nanoseconds and column.type == WALL_CLOCK:
            with contextlib.suppress(pa.ArrowInvalid):  # they reach only from 1677 to 2262
                return column.cast(pa.timestamp("ns"))
        return column

    def _clocks(self, moments: pa.Array, target: pa.DataType) -> pa.Array:
        if is_utc(self.zone):
            return moments.cast(target)
        return pa.array(moments.to_pandas().dt.tz_convert(self.zone).dt.tz_localize(None), target)

    # From the program

    def rows(self, given: Any, schema: t.StructType, match: str) -> list[pa.RecordBatch]:
        if not isinstance(given, pd.DataFrame):
            raise wrong_result(given, "a pandas.DataFrame")
        if not (rows := len(given)):
            return []
        return [self._batch(_chosen(given, schema, match), schema, rows)]

    def _array(self, given: Any, kind: t.DataType) -> pa.Array:
        if isinstance(given, pd.DataFrame) and isinstance(kind, t.StructType):
            return self._batch(_chosen(given, kind, "some"), kind, len(given)).to_struct_array()
        if not isinstance(given, pd.Series | pd.Index | np.ndarray):
            if isinstance(given, pa.Array | pa.ChunkedArray):
                return super()._array(given, kind)
            raise wrong_result(given, "a pandas.Series")
        dtype = given.dtype
        if dtype == np.object_ or given.ndim > 1:
            return self.converter.array(given.tolist(), kind)
        try:
            plain = np.asarray(given) if isinstance(dtype, np.dtype) else given
            array = pa.array(plain, from_pandas=True)
        except pa.ArrowNotImplementedError:
            raise TypeConflict(f"{dtype} is no {kind.simpleString()}") from None
        if array.null_count == len(array):  # such a column is of floats, whatever it stands for
            return pa.nulls(len(array), to_arrow(kind))
        return super()._array(array, kind)

    def _instants(self, clocks: pa.Array) -> pa.Array:
        if is_utc(self.zone):
            return clocks.cast(INSTANT)
        # Of an hour that comes twice PySpark takes the second.
        standard = np.zeros(len(clocks), bool)
        moments = clocks.to_pandas().dt.tz_localize(self.zone, ambiguous=standard)
        return pa.array(moments.dt.tz_convert("UTC"), INSTANT)


def _chosen(frame: Any, schema: t.StructType, match: str) -> list[Any]:
    columns = [column for _, column in frame.items()]
    return [columns[place] for place in places(frame.columns.tolist(), schema, match)]


def _filled(struct: pa.Array) -> pa.Array:
    """With nulls in the fields of a struct that is null."""
    return pa.StructArray.from_arrays(struct.flatten(), fields=list(struct.type))
