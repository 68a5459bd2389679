"""Arrow as a program gets it from a DataFrame, and as it gives it back."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from lineal.sql.kernel.types import relabel, retype
from lineal.sql.python.values import Coerced, check_nulls, checked
from lineal.types import datatypes as t
from lineal.types.arrow import (
    INSTANT,
    WALL_CLOCK,
    find_name,
    from_arrow,
    rebuild,
    stored_key,
    to_arrow,
    to_arrow_schema,
)
from lineal.types.merging import TypeConflict
from lineal.types.to_python import to_values
from lineal.types.zones import instants, parse_zone


class ArrowForm:
    """Between the types of `to_arrow` and a library's objects. `zone` is the session's."""

    def __init__(self, zone: str) -> None:
        self.zone = parse_zone(zone)
        self.converter = self._converter()
        self.converter.zone = self.zone
        offset = self.zone.utcoffset(None)
        hours, minutes = divmod(abs(int(offset.total_seconds())) // 60 if offset else 0, 60)
        fixed = f"{'-' if offset and offset.days < 0 else '+'}{hours:02}:{minutes:02}"
        self._zone_name = getattr(self.zone, "key", fixed if offset else "UTC")

    def _converter(self) -> Coerced:
        return Coerced()

    # To the program

    def column(self, array: pa.Array, kind: t.DataType, name: str = "") -> Any:
        return retype(array, self._shown(kind))

    def key(self, array: pa.Array, kind: t.DataType) -> Any:
        """The first value, as part of a group's key."""
        return self.column(array, kind)[0]

    def batch(self, batch: pa.RecordBatch, schema: t.StructType) -> Any:
        return relabel(batch, pa.schema(self._shown(schema)))

    def table(self, batches: Sequence[pa.RecordBatch], schema: t.StructType) -> Any:
        shown = pa.schema(self._shown(schema))
        return pa.Table.from_batches([relabel(each, shown) for each in batches], shown)

    def _shown(self, kind: t.DataType) -> pa.DataType:
        if isinstance(kind, t.ArrayType):
            return pa.list_(self._field("element", kind.elementType, kind.containsNull))
        if isinstance(kind, t.MapType):
            value = self._field("value", kind.valueType, kind.valueContainsNull)
            return pa.map_(self._shown(stored_key(kind)), value)
        if isinstance(kind, t.StructType):
            return pa.struct([self._field(x.name, x.dataType, x.nullable) for x in kind])
        if isinstance(kind, t.TimestampType):
            return pa.timestamp("us", self._zone_name)
        return to_arrow(kind)

    def _field(self, name: str, kind: t.DataType, nullable: bool) -> pa.Field:
        return pa.field(name, self._shown(kind), nullable or isinstance(kind, t.NullType))

    # From the program

    def array(self, given: Any, kind: t.DataType, name: str) -> pa.Array:
        """What a function returned as a column. `name` is for errors."""
        made = self._array(given, kind)
        check_nulls(made, kind, name)
        return made

    def scalars(self, given: list[Any], kind: t.DataType, name: str) -> pa.Array:
        """What a function returned for each of some groups."""
        values = [x.as_py() if isinstance(x, pa.Scalar) else x for x in given]
        values = [x.to_pylist() if isinstance(x, pa.Array | pa.ChunkedArray) else x for x in values]
        made = self.converter.array(values, kind)
        check_nulls(made, kind, name)
        return made

    def rows(self, given: Any, schema: t.StructType, match: str) -> list[pa.RecordBatch]:
        """A table that a function returned. `match` is that of `places`."""
        if not isinstance(given, pa.Table | pa.RecordBatch):
            raise wrong_result(given, "a pyarrow.Table or a pyarrow.RecordBatch")
        if not given.num_rows:
            return []
        chosen = given.select(places(given.schema.names, schema, match))
        batches = chosen.to_batches() if isinstance(chosen, pa.Table) else [chosen]
        return [self._batch(each.columns, schema, each.num_rows) for each in batches]

    def _batch(self, columns: Sequence[Any], schema: t.StructType, rows: int) -> pa.RecordBatch:
        arrays = []
        for column, field in zip(columns, schema):
            try:
                arrays.append(self._array(column, field.dataType))
            except TypeConflict as conflict:
                raise type(conflict)(f"in {field.name!r}, {conflict}") from None
        if not arrays:
            return self.converter.batch([()] * rows, schema)
        return checked(pa.RecordBatch.from_arrays(arrays, schema=to_arrow_schema(schema)), schema)

    def _array(self, given: Any, kind: t.DataType) -> pa.Array:
        if isinstance(given, pa.ChunkedArray):
            given = given.chunk(0) if given.num_chunks == 1 else given.combine_chunks()
        if not isinstance(given, pa.Array):
            raise wrong_result(given, "a pyarrow.Array")
        if given.type == (target := to_arrow(kind)):
            return given
        _check_fields(given.type, target)
        return rebuild(given, target, self._leaf)

    def _leaf(self, array: pa.Array, target: pa.DataType) -> pa.Array:
        found, wanted = from_arrow(array.type), from_arrow(target)
        if pa.types.is_timestamp(array.type) and pa.types.is_timestamp(target):
            moments = array.cast(pa.timestamp("us", array.type.tz), safe=array.type.unit != "ns")
            if target == INSTANT and not array.type.tz:
                return self._instants(moments)
            return moments.cast(target)
        plain = t.IntegralType | t.FloatType | t.DoubleType
        if found == wanted or (isinstance(found, plain) and isinstance(wanted, plain)):
            try:
                return array.cast(target, safe=getattr(array.type, "unit", None) != "ns")
            except pa.ArrowInvalid:
                pass  # the converter names the value, or rounds it
        if pa.types.is_timestamp(array.type):
            array = self._leaf(array, WALL_CLOCK) if not array.type.tz else array
            return self.converter.array(array.to_pylist(), wanted)
        return self.converter.array(to_values(array), wanted)

    def _instants(self, clocks: pa.Array) -> pa.Array:
        return instants(clocks, self.zone)


def places(labels: Sequence[Any], schema: t.StructType, match: str) -> list[int]:
    """Which column is each field's. `match` is `position`, `name`, or `some` if more may be given.

    Labels that are not text go by position in any case.
    """
    labels, names = list(labels), schema.names
    if labels == names:
        return list(range(len(names)))
    if match == "position" or not any(isinstance(each, str) for each in labels):
        if len(labels) != len(names):
            raise TypeConflict(
                f"[RESULT_COLUMN_SCHEMA_MISMATCH] The data has {len(labels)} columns, "
                f"and the schema has {len(names)}"
            )
        return list(range(len(names)))
    missing = [each for each in names if labels.count(each) != 1]
    others = [each for each in labels if each not in names and match == "name"]
    if missing or others:
        raise TypeConflict(
            f"[RESULT_COLUMN_NAMES_MISMATCH] The data has the columns {labels}, "
            f"and the schema has {names}"
        )
    return [labels.index(each) for each in names]


def wrong_result(given: Any, wanted: str) -> TypeError:
    return TypeError(
        f"[UDF_RETURN_TYPE] The function must return {wanted}, not {type(given).__name__}"
    )


def _check_fields(given: pa.DataType, target: pa.DataType) -> None:
    """Fields go by name, so a struct with other names would become all nulls."""
    if pa.types.is_struct(given) and pa.types.is_struct(target):
        found = [find_name(each, given.names) for each in target.names]
        if None in found and set(given.names) - set(found):
            raise TypeConflict(f"the fields {given.names} are not {target.names}")
        for name, field in zip(found, target):
            if name is not None:
                _check_fields(given.field(name).type, field.type)
    elif pa.types.is_map(given) and pa.types.is_map(target):
        _check_fields(given.key_type, target.key_type)
        _check_fields(given.item_type, target.item_type)
    elif hasattr(given, "value_type") and hasattr(target, "value_type"):
        _check_fields(given.value_type, target.value_type)
