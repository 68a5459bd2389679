"""Spark's types as the kernel holds them.

Fields are named by position, so no name of the user's reaches the kernel. An instant is a
timestamp without a zone, and an ANSI interval is an integer. All have the layout of the type that
`to_arrow` gives, so going from one to the other copies nothing.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from lineal.types import datatypes as t
from lineal.types.arrow import WALL_CLOCK, stored_key, to_arrow

_NAMES: dict[type[t.DataType], str] = {
    t.NullType: '"NULL"',
    t.StringType: "VARCHAR",
    t.BinaryType: "BLOB",
    t.BooleanType: "BOOLEAN",
    t.ByteType: "TINYINT",
    t.ShortType: "SMALLINT",
    t.IntegerType: "INTEGER",
    t.LongType: "BIGINT",
    t.FloatType: "FLOAT",
    t.DoubleType: "DOUBLE",
    t.DateType: "DATE",
    t.TimestampType: "TIMESTAMP",
    t.TimestampNTZType: "TIMESTAMP",
    t.TimeType: "TIME",
    t.DayTimeIntervalType: "BIGINT",
    t.YearMonthIntervalType: "INTEGER",
    t.CalendarIntervalType: "INTERVAL",
}


def kernel_type(kind: t.DataType) -> str:
    if name := _NAMES.get(type(kind)):
        return name
    if isinstance(kind, t.DecimalType):
        return f"DECIMAL({kind.precision},{kind.scale})"
    if isinstance(kind, t.ArrayType):
        return f"{kernel_type(kind.elementType)}[]"
    if isinstance(kind, t.MapType):
        return f"MAP({kernel_type(stored_key(kind))}, {kernel_type(kind.valueType)})"
    assert isinstance(kind, t.StructType), kind
    fields = ", ".join([f"f{n} {kernel_type(each.dataType)}" for n, each in enumerate(kind)])
    return f"STRUCT({fields})" if fields else "STRUCT"


def sortable(code: str, kind: t.DataType, depth: int = 0) -> str:
    """Code for a value that sorts as Spark's does: the kernel puts the nulls inside one last."""
    if isinstance(kind, t.ArrayType):
        item = f"o{depth}"
        inner = sortable(item, kind.elementType, depth + 1)
        return f"list_transform({code}, lambda {item}: row({item} IS NOT NULL, {inner}))"
    if isinstance(kind, t.StructType) and kind.fields:
        parts = [(f"struct_extract({code}, 'f{n}')", each.dataType) for n, each in enumerate(kind)]
        inner = ", ".join([f"{x} IS NOT NULL, {sortable(x, each, depth)}" for x, each in parts])
        return f"CASE WHEN {code} IS NOT NULL THEN row({inner}) END"
    return code


def sort_key_code(keys: Iterable[tuple[str, t.DataType, str]]) -> str:
    """Code for bytes that sort as some values do, each given with its type and its direction."""
    parts = "".join([f"{sortable(code, kind)}, '{direction}', " for code, kind, direction in keys])
    # Without the text at its end, a short key would be an integer.
    return f"create_sort_key({parts}'', 'ASC NULLS FIRST')"


def kernel_arrow(kind: t.DataType) -> pa.DataType:
    if isinstance(kind, t.ArrayType):
        return pa.list_(kernel_arrow(kind.elementType))
    if isinstance(kind, t.MapType):
        return pa.map_(kernel_arrow(stored_key(kind)), kernel_arrow(kind.valueType))
    if isinstance(kind, t.StructType):
        return pa.struct(kernel_schema(each.dataType for each in kind))
    if isinstance(kind, t.DayTimeIntervalType):
        return pa.int64()
    return WALL_CLOCK if isinstance(kind, t.TimestampType) else to_arrow(kind)


def kernel_schema(types: Iterable[t.DataType]) -> pa.Schema:
    return pa.schema([(f"f{n}", kernel_arrow(kind)) for n, kind in enumerate(types)])


@dataclass
class _Relabelled:
    data: Any
    label: Any

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self.label.__arrow_c_schema__(), self.data.__arrow_c_array__()[1]


def relabel(batch: pa.RecordBatch, schema: pa.Schema) -> pa.RecordBatch:
    """The same memory under a schema of the same layout. A schema of no columns fits any batch."""
    if not schema:
        return batch.select([])
    return batch if batch.schema == schema else pa.record_batch(_Relabelled(batch, schema))


def retype(array: pa.Array, kind: pa.DataType) -> pa.Array:
    """The same memory as a type of the same layout."""
    return array if array.type == kind else pa.array(_Relabelled(array, kind))
