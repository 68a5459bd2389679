"""How a DataFrame takes Python's values: the rows of `createDataFrame`, and results of UDFs."""

import array
import dataclasses
import datetime as dt
import numbers
from collections.abc import Mapping, Sequence, Set
from decimal import Decimal
from typing import Any

import pyarrow as pa

from lineal.types import datatypes as t
from lineal.types.arrow import from_arrow, list_parts
from lineal.types.from_python import Converter
from lineal.types.inference import Inference, as_mapping, atom_type, names_of
from lineal.types.merging import STRING, TypeConflict, widen

_CONTAINERS = t.ArrayType | t.MapType | t.StructType


class NoRecord(TypeConflict):
    """A value has no fields."""


class NullValue(TypeConflict):
    """There is a null where the type allows none."""


class RowInference(Inference):
    """PySpark's rules: a dict is a map, and two atoms meet only in text."""

    def column_names(self, first: Sequence[Any]) -> Sequence[str]:
        return names_of(type(first)) or super().column_names(first)  # which may repeat

    def fields_of(self, record: Any) -> Mapping[str, Any]:
        if isinstance(record, tuple | list):
            return as_mapping(record)
        fields = record if isinstance(record, dict | Mapping) else _attributes(record)
        try:
            return dict(sorted(fields.items()))
        except TypeError:
            raise NoRecord(f"the keys of {record!r:.80} are not names") from None

    def resolve(self, a: t.DataType, b: t.DataType) -> t.DataType:
        if STRING in (a, b) and not isinstance(a, _CONTAINERS) and not isinstance(b, _CONTAINERS):
            return STRING
        raise TypeConflict(f"{a.simpleString()} and {b.simpleString()} have no common type")

    def container(self, values: list[Any], depth: int) -> t.DataType:
        if isinstance(values[0], array.array) or _is_numpy(type(values[0])):
            arrays = (pa.array([each]).type for each in values if not isinstance(each, array.array))
            kinds = {from_arrow(each) for each in arrays} or set(map(_array_type, values))
            result = kinds.pop()
            for each in kinds:
                result = widen(result, each)
            return result
        return super().container(values, depth)

    def dict_type(
        self, values: list[Any], keys: t.DataType, items: list[Any], depth: int
    ) -> t.DataType:
        return t.MapType(keys, self.type_of(items, depth + 1))


class Verified(Converter):
    """As PySpark verifies rows. Tuples go by position, and anything can become text."""

    allows_other_fields = True

    def prepared(
        self, values: Sequence[Any], classes: set[type]
    ) -> tuple[Sequence[Any], set[type]]:
        if odd := set(filter(_is_numpy, classes)):
            values = [_from_numpy(each) if type(each) in odd else each for each in values]
            return values, set(map(type, values))
        return values, classes

    def is_list(self, cls: type) -> bool:
        return issubclass(cls, list | tuple | array.array)

    def is_positional(self, own: tuple[str, ...] | None, wanted: tuple[str, ...]) -> bool:
        return True

    def fields_of(self, record: Any, names: tuple[str, ...]) -> Mapping[str, Any]:
        return record if isinstance(record, dict | Mapping) else _attributes(record)

    def fits(self, found: t.DataType | None, kind: t.DataType) -> bool:
        if isinstance(kind, t.FloatType | t.DoubleType):
            return isinstance(found, t.DoubleType)
        if isinstance(kind, t.TimestampType | t.TimestampNTZType):
            return isinstance(found, t.TimestampType)
        if isinstance(kind, t.DecimalType):
            return isinstance(found, t.DecimalType)
        return super().fits(found, kind)

    def coerced(self, value: Any, kind: t.DataType) -> Any:
        if isinstance(kind, t.StringType):
            return str(value).lower() if isinstance(value, bool) else str(value)
        if isinstance(kind, t.DateType) and isinstance(value, dt.datetime):
            return value.date()
        return super().coerced(value, kind)


class Coerced(Verified):
    """For what a UDF returns: a value of another class is converted, if it stays that value."""

    def is_list(self, cls: type) -> bool:
        return super().is_list(cls) or issubclass(cls, Set | range)

    def fits(self, found: t.DataType | None, kind: t.DataType) -> bool:
        return Converter.fits(self, found, kind)

    def coerced(self, value: Any, kind: t.DataType) -> Any:
        number = isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool)
        try:
            if isinstance(kind, t.BooleanType) and number and value in (0, 1):
                return bool(value)
            if isinstance(kind, t.FloatType | t.DoubleType) and isinstance(value, str):
                return float(value)
            if isinstance(kind, t.DecimalType) and (number or isinstance(value, str)):
                return Decimal(str(value))
            if isinstance(kind, t.IntegralType) and (
                isinstance(value, str) or (number and int(value) == value)
            ):
                return int(value)
        except (ValueError, ArithmeticError):
            pass
        return super().coerced(value, kind)


def check_nulls(column: pa.Array, kind: t.DataType, name: str) -> None:
    """Refuse a null inside a container that allows none, since the optimizer trusts the types."""
    parts: list[tuple[pa.Array, t.DataType, bool, str]] = []
    inherited = 0
    if isinstance(kind, t.StructType):
        inherited = column.null_count
        for field, part in zip(kind, column.flatten()):
            parts.append((part, field.dataType, field.nullable, f"{name}.{field.name}"))
    elif isinstance(kind, t.ArrayType):
        parts = [(column.flatten(), kind.elementType, kind.containsNull, f"{name}.element")]
    elif isinstance(kind, t.MapType):
        if kind.valueContainsNull and not isinstance(kind.valueType, _CONTAINERS):
            return
        items = list_parts(column.drop_null())[1].field(1)
        parts = [(items, kind.valueType, kind.valueContainsNull, f"{name}.value")]
    for part, inner, nullable, path in parts:
        if not nullable and part.null_count > inherited:
            raise NullValue(f"`{path.removeprefix('.')}` is not nullable, and was given a null")
        check_nulls(part, inner, path)


def checked(batch: pa.RecordBatch, schema: t.StructType) -> pa.RecordBatch:
    check_nulls(batch.to_struct_array(), schema, "")
    return batch


def _attributes(record: Any) -> Mapping[str, Any]:
    if hasattr(record, "__dict__") and atom_type(type(record)) is None:
        return vars(record)  # type: ignore[no-any-return]
    if dataclasses.is_dataclass(record):
        return as_mapping(record)
    raise NoRecord(f"{record!r:.80} is not a Row, tuple, dict or other object with fields")


def _is_numpy(cls: type) -> bool:
    return cls.__module__ == "numpy"


def _from_numpy(value: Any) -> Any:
    if value.dtype.kind in "mM":  # in nanoseconds they would become integers
        value = value.astype(f"{value.dtype.kind}8[us]")
    return value.tolist()


def _array_type(values: "array.array[Any]") -> t.DataType:
    if values.typecode in "uw":
        return t.ArrayType(STRING, False)
    family = "float" if values.typecode in "fd" else "uint" if values.typecode.isupper() else "int"
    return t.ArrayType(from_arrow(pa.type_for_alias(f"{family}{values.itemsize * 8}")), False)
