"""Python records as Arrow, a column at a time.

Arrow would quietly turn 1.5 into the integer 1, so the classes in each column are checked first.
"""

import datetime as dt
from collections.abc import Mapping, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal, DecimalException
from itertools import accumulate, chain
from typing import Any

import pyarrow as pa

from lineal.types import datatypes as t
from lineal.types.arrow import INSTANT, WALL_CLOCK, to_arrow, to_arrow_schema
from lineal.types.inference import NONE, as_mapping, atom_type, columns_of, names_of
from lineal.types.merging import TypeConflict
from lineal.types.packing import array_from
from lineal.types.zones import is_utc, to_micros


class WrongLength(TypeConflict):
    """A record has more or fewer values than its type has fields."""


class OutOfRange(TypeConflict):
    """A value is of the right class, and its type cannot hold it."""


def to_batch(records: Sequence[Any], schema: t.StructType, rename: bool) -> pa.RecordBatch:
    """Convert records, or raise `TypeConflict`.

    With `rename`, a record whose names are not those of the schema is taken by position.
    """
    return Converter(rename).batch(records, schema)


def to_array(values: Sequence[Any], kind: t.DataType) -> pa.Array:
    return Converter().array(values, kind)


def round_decimal(value: Decimal, kind: t.DecimalType) -> Decimal:
    """Round half up to the type's scale, as Spark does."""
    try:
        if value.is_finite():
            context = Context(kind.precision, ROUND_HALF_UP)
            return value.quantize(Decimal(1).scaleb(-kind.scale), context=context)
    except DecimalException:
        pass
    raise ValueError(f"{value} does not fit in {kind.simpleString()}")


class Converter:
    """The rules for saving an RDD. Those of DataFrames differ in the methods at the end."""

    zone: dt.tzinfo | None = None  # of naive datetimes
    allows_other_fields = False

    def __init__(self, rename: bool = False) -> None:
        self._rename = rename

    def batch(self, records: Sequence[Any], schema: t.StructType) -> pa.RecordBatch:
        if columns := self._columns(records, schema):
            return pa.RecordBatch.from_arrays(columns, schema=to_arrow_schema(schema))
        return pa.record_batch([pa.nulls(len(records))], ["filler"]).select([])

    def array(self, values: Sequence[Any], kind: t.DataType) -> pa.Array:
        values, classes = self.prepared(values, set(map(type, values)))
        if classes <= {NONE}:
            return pa.nulls(len(values), to_arrow(kind))
        if not isinstance(kind, t.StructType | t.ArrayType | t.MapType):
            return self._atoms(values, classes, kind)
        mask = array_from([x is None for x in values], pa.bool_()) if NONE in classes else None
        if isinstance(kind, t.StructType):
            blank = (None,) * len(kind)
            filled = [blank if value is None else value for value in values] if mask else values
            if not (children := self._columns(filled, kind)):
                return pa.array([None if x is None else () for x in values], to_arrow(kind))
            return pa.StructArray.from_arrays(children, fields=list(to_arrow(kind)), mask=mask)
        for cls in classes - {NONE}:
            if not (issubclass(cls, Mapping) if isinstance(kind, t.MapType) else self.is_list(cls)):
                raise TypeConflict(f"a {cls.__name__} is no {kind.simpleString()}")
        sizes = [0 if value is None else len(value) for value in values]
        offsets = array_from(list(accumulate(sizes, initial=0)), pa.int32())
        present = [value for value in values if value is not None] if mask else values
        items = list(chain.from_iterable(present))
        if isinstance(kind, t.ArrayType):
            return pa.ListArray.from_arrays(offsets, self.array(items, kind.elementType), mask=mask)
        if (keys := self.array(items, kind.keyType)).null_count:
            raise TypeConflict("the key of a map cannot be None")
        inner = self.array([item for each in present for item in each.values()], kind.valueType)
        return pa.MapArray.from_arrays(offsets, keys, inner, mask=mask)

    def _columns(self, records: Sequence[Any], schema: t.StructType) -> list[pa.Array]:
        names = tuple(schema.names)
        by_position = {
            cls: issubclass(cls, tuple | list) and self.is_positional(names_of(cls), names)
            for cls in set(map(type, records))
        }
        columns: list[list[Any]]
        if all(by_position.values()):
            _check_lengths(records, names)
            columns = columns_of(records, by_position, len(names))
        else:
            if set(by_position) != {dict}:
                _check_lengths([each for each in records if by_position[type(each)]], names)
                records = [
                    dict(zip(names, x)) if by_position[type(x)] else self.fields_of(x, names)
                    for x in records
                ]
            given = () if self.allows_other_fields else chain.from_iterable(records)
            if extra := set(given).difference(names):
                raise TypeConflict(f"the schema has no field {min(extra, key=repr)!r}")
            columns = [[each.get(name) for each in records] for name in names]
        arrays = []
        for field, values in zip(schema, columns):
            try:
                arrays.append(self.array(values, field.dataType))
            except TypeConflict as conflict:
                raise type(conflict)(f"in {field.name!r}, {conflict}") from None
        return arrays

    def _atoms(self, values: Sequence[Any], classes: set[type], kind: t.DataType) -> pa.Array:
        if odd := {cls for cls in classes - {NONE} if not self.fits(atom_type(cls), kind)}:
            values = [self.coerced(each, kind) if type(each) in odd else each for each in values]
        try:
            if isinstance(kind, t.TimestampType | t.TimestampNTZType):
                return self._timestamps(values, classes, kind)
            try:
                return array_from(values, to_arrow(kind))
            except (pa.ArrowInvalid, pa.ArrowTypeError):
                rounded = [None if each is None else _round(each, kind) for each in values]
                return pa.array(rounded, to_arrow(kind))
        except (ValueError, OverflowError, pa.ArrowTypeError) as error:
            raise OutOfRange(f"a value does not fit in {kind.simpleString()}: {error}") from None

    def _timestamps(self, values: Sequence[Any], classes: set[type], kind: t.DataType) -> pa.Array:
        if dt.date in classes:
            values = [
                dt.datetime.combine(v, dt.time()) if type(v) is dt.date else v for v in values
            ]
        if isinstance(kind, t.TimestampNTZType):
            return array_from(values, WALL_CLOCK)
        if not is_utc(self.zone):
            values = [None if each is None else to_micros(each, self.zone) for each in values]
        return array_from(values, INSTANT)

    def prepared(
        self, values: Sequence[Any], classes: set[type]
    ) -> tuple[Sequence[Any], set[type]]:
        """The values that are to be converted, and their classes."""
        return values, classes

    def is_list(self, cls: type) -> bool:
        return issubclass(cls, list | tuple)

    def is_positional(self, own: tuple[str, ...] | None, wanted: tuple[str, ...]) -> bool:
        """Whether a tuple with these names of its own is taken by position."""
        return own in (None, wanted) or (self._rename and not set(wanted).issuperset(own or ()))

    def fields_of(self, record: Any, names: tuple[str, ...]) -> Mapping[str, Any]:
        return as_mapping(record)

    def fits(self, found: t.DataType | None, kind: t.DataType) -> bool:
        if isinstance(kind, t.FloatType | t.DoubleType):
            return isinstance(found, t.NumericType)
        if isinstance(kind, t.DecimalType):
            return isinstance(found, t.LongType | t.DecimalType)
        if isinstance(kind, t.IntegralType | t.YearMonthIntervalType):
            return isinstance(found, t.LongType)
        if isinstance(kind, t.TimestampType | t.TimestampNTZType):
            return isinstance(found, t.TimestampType | t.DateType)
        return type(found) is type(kind)

    def coerced(self, value: Any, kind: t.DataType) -> Any:
        """What stands for a value whose class does not fit."""
        raise TypeConflict(f"{value!r:.80} is no {kind.simpleString()}")


def _check_lengths(records: Sequence[Any], names: tuple[str, ...]) -> None:
    if set(map(len, records)) - {len(names)}:
        odd = next(each for each in records if len(each) != len(names))
        raise WrongLength(f"{odd!r:.80} does not have the {len(names)} fields {list(names)}")


def _round(value: Any, kind: t.DataType) -> Any:
    if isinstance(kind, t.DecimalType):
        return round_decimal(value if isinstance(value, Decimal) else Decimal(int(value)), kind)
    return float(value) if isinstance(kind, t.FloatType | t.DoubleType) else value
