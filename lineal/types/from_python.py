"""Python records as Arrow, a column at a time: inferring their type, and converting them.

Arrow would quietly turn 1.5 into the integer 1, so the classes in each column are checked first.
"""

import dataclasses
import datetime as dt
import numbers
from collections.abc import Mapping, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal, DecimalException
from functools import reduce
from itertools import accumulate, chain
from typing import Any

import pyarrow as pa

from lineal.types import datatypes as t
from lineal.types.arrow import INSTANT, WALL_CLOCK, to_arrow, to_arrow_schema
from lineal.types.merging import NULL, TypeConflict, merge, merge_structs, widen
from lineal.types.row import Row
from lineal.types.zones import is_utc, to_micros

_NONE = type(None)
# In order, since a bool is an int and a datetime is a date.
_ATOMS: list[tuple[Any, t.DataType]] = [
    (_NONE, NULL),
    (bool, t.BooleanType()),
    (str, t.StringType()),
    (numbers.Integral, t.LongType()),
    (Decimal, t.DecimalType(38, 18)),
    (numbers.Real, t.DoubleType()),
    (bytes | bytearray, t.BinaryType()),
    (dt.datetime, t.TimestampType()),
    (dt.date, t.DateType()),
    (dt.time, t.TimeType()),
    (dt.timedelta, t.DayTimeIntervalType()),
]


def infer_schema(records: Sequence[Any], depth: int = 0) -> t.StructType:
    """The type of rows, dicts, tuples or dataclasses. What has no value yet is `NullType`."""
    columns: dict[str, list[Any]] = {}
    for record in records:
        for name, value in _as_mapping(record).items():
            columns.setdefault(name, []).append(value)
    types = []
    for name, values in columns.items():
        try:
            types.append((name, _infer(values, depth + 1)))
        except TypeConflict as conflict:
            raise TypeConflict(f"in {name!r}, {conflict}") from None
    return t.StructType.of(types)


def merge_schemas(schemas: Sequence[t.StructType]) -> t.StructType:
    return reduce(lambda a, b: merge_structs(a, b, widen), schemas, t.StructType())


def to_batch(records: Sequence[Any], schema: t.StructType, rename: bool) -> pa.RecordBatch:
    """Convert records, or raise `TypeConflict`.

    With `rename`, a record whose names are not those of the schema is taken by position.
    """
    columns = _struct_columns(records, schema, rename)
    return pa.RecordBatch.from_arrays(columns, schema=to_arrow_schema(schema))


def to_array(values: Sequence[Any], kind: t.DataType, rename: bool = False) -> pa.Array:
    classes = set(map(type, values))
    if classes <= {_NONE}:
        return pa.nulls(len(values), to_arrow(kind))
    if not isinstance(kind, t.StructType | t.ArrayType | t.MapType):
        return _atoms(values, classes, kind)
    mask = pa.array([value is None for value in values]) if _NONE in classes else None
    if isinstance(kind, t.StructType):
        blank = (None,) * len(kind)
        filled = [blank if value is None else value for value in values] if mask else values
        if not (children := _struct_columns(filled, kind, rename)):
            return pa.array([None if value is None else () for value in values], to_arrow(kind))
        return pa.StructArray.from_arrays(children, fields=list(to_arrow(kind)), mask=mask)
    accepted = Mapping if isinstance(kind, t.MapType) else list | tuple
    if wrong := [each for each in classes - {_NONE} if not issubclass(each, accepted)]:
        raise TypeConflict(f"a {wrong[0].__name__} is no {kind.simpleString()}")
    sizes = [0 if value is None else len(value) for value in values]
    offsets = pa.array(accumulate(sizes, initial=0), pa.int32())
    present = list(filter(None, values))
    items = list(chain.from_iterable(present))
    if isinstance(kind, t.ArrayType):
        elements = to_array(items, kind.elementType, rename)
        return pa.ListArray.from_arrays(offsets, elements, mask=mask)
    if None in items:
        raise TypeConflict("the key of a map cannot be None")
    inner = to_array([item for each in present for item in each.values()], kind.valueType, rename)
    return pa.MapArray.from_arrays(offsets, to_array(items, kind.keyType), inner, mask=mask)


def round_decimal(value: Decimal, kind: t.DecimalType) -> Decimal:
    """Round half up to the type's scale, as Spark does."""
    try:
        if value.is_finite():
            context = Context(kind.precision, ROUND_HALF_UP)
            return value.quantize(Decimal(1).scaleb(-kind.scale), context=context)
    except DecimalException:
        pass
    raise ValueError(f"{value} does not fit in {kind.simpleString()}")


def _infer(values: list[Any], depth: int) -> t.DataType:
    if depth > t.MAX_NESTING:
        raise ValueError(f"a record is nested more than {t.MAX_NESTING} deep")
    result: t.DataType = NULL
    for cls in dict.fromkeys(map(type, values)):
        kind = _atom_type(cls) or _container_type([v for v in values if type(v) is cls], depth)
        result = merge(result, kind, widen)
    return result


def _container_type(values: list[Any], depth: int) -> t.DataType:
    if isinstance(values[0], list):
        return t.ArrayType(_infer(list(chain.from_iterable(values)), depth + 1))
    if not isinstance(values[0], Mapping):
        return infer_schema(values, depth)
    # A dict is a map, as in PySpark, unless its values can only be the fields of a struct.
    keys = _infer(list(chain.from_iterable(values)), depth + 1)
    items = [item for each in values for item in each.values()]
    if keys == t.StringType() and any(isinstance(item, Mapping) for item in items):
        return infer_schema(values, depth)
    try:
        return t.MapType(keys, _infer(items, depth + 1))
    except TypeConflict:
        if keys != t.StringType():
            raise
        return infer_schema(values, depth)


def _atom_type(cls: type) -> t.DataType | None:
    return next((kind for base, kind in _ATOMS if issubclass(cls, base)), None)


def _names(cls: type) -> tuple[str, ...] | None:
    return cls.__names__ if issubclass(cls, Row) else getattr(cls, "_fields", None)


def _as_mapping(record: Any) -> Mapping[str, Any]:
    if isinstance(record, Mapping):
        return record
    if isinstance(record, tuple | list):
        names = _names(type(record)) or [f"_{n + 1}" for n in range(len(record))]
        if len(set(names)) < len(record):
            raise TypeConflict(f"{record!r:.80} has two fields of one name; pass `schema`")
        return dict(zip(names, record))
    if dataclasses.is_dataclass(record):
        return {each.name: getattr(record, each.name) for each in dataclasses.fields(record)}
    raise TypeConflict(f"{record!r:.80} is not a Row, tuple, dict or dataclass")


def _struct_columns(records: Sequence[Any], schema: t.StructType, rename: bool) -> list[pa.Array]:
    names = tuple(schema.names)
    known = set(names)

    def positional(cls: type) -> bool:
        if not issubclass(cls, tuple | list):
            return False
        own = _names(cls)
        return own in (None, names) or (rename and not known.issuperset(own or ()))

    by_position = {cls: positional(cls) for cls in set(map(type, records))}
    columns: list[Any]
    if all(by_position.values()):
        _check_lengths(records, names)
        columns = list(zip(*records))
    else:
        if set(by_position) != {dict}:
            _check_lengths([each for each in records if by_position[type(each)]], names)
            records = [
                dict(zip(names, each)) if by_position[type(each)] else _as_mapping(each)
                for each in records
            ]
        if extra := set(chain.from_iterable(records)) - known:
            raise TypeConflict(f"the schema has no field {min(extra, key=repr)!r}")
        columns = [[each.get(name) for each in records] for name in names]
    arrays = []
    for field, values in zip(schema, columns):
        try:
            arrays.append(to_array(values, field.dataType, rename))
        except TypeConflict as conflict:
            raise TypeConflict(f"in {field.name!r}, {conflict}") from None
    return arrays


def _check_lengths(records: Sequence[Any], names: tuple[str, ...]) -> None:
    if set(map(len, records)) - {len(names)}:
        odd = next(each for each in records if len(each) != len(names))
        raise TypeConflict(f"{odd!r:.80} does not have the {len(names)} fields {list(names)}")


def _atoms(values: Sequence[Any], classes: set[type], kind: t.DataType) -> pa.Array:
    for cls in classes - {_NONE}:
        if not _fits(_atom_type(cls), kind):
            odd = next(value for value in values if type(value) is cls)
            raise TypeConflict(f"{odd!r:.80} is no {kind.simpleString()}")
    try:
        if isinstance(kind, t.TimestampType | t.TimestampNTZType):
            return _timestamps(values, classes, kind)
        try:
            return pa.array(values, to_arrow(kind))
        except (pa.ArrowInvalid, pa.ArrowTypeError):
            return pa.array(
                [None if v is None else _round(v, kind) for v in values], to_arrow(kind)
            )
    except (ValueError, OverflowError, pa.ArrowTypeError) as error:
        raise TypeConflict(f"a value does not fit in {kind.simpleString()}: {error}") from None


def _fits(found: t.DataType | None, kind: t.DataType) -> bool:
    if isinstance(kind, t.FloatType | t.DoubleType):
        return isinstance(found, t.NumericType)
    if isinstance(kind, t.DecimalType):
        return isinstance(found, t.LongType | t.DecimalType)
    if isinstance(kind, t.IntegralType):
        return isinstance(found, t.LongType)
    if isinstance(kind, t.TimestampType | t.TimestampNTZType):
        return isinstance(found, t.TimestampType | t.DateType)
    return type(found) is type(kind)


def _round(value: Any, kind: t.DataType) -> Any:
    if isinstance(kind, t.DecimalType):
        return round_decimal(value if isinstance(value, Decimal) else Decimal(int(value)), kind)
    return float(value) if isinstance(kind, t.FloatType | t.DoubleType) else value


def _timestamps(values: Sequence[Any], classes: set[type], kind: t.DataType) -> pa.Array:
    if dt.date in classes:
        values = [dt.datetime.combine(v, dt.time()) if type(v) is dt.date else v for v in values]
    if isinstance(kind, t.TimestampNTZType):
        return pa.array(values, WALL_CLOCK)
    if is_utc(None):
        return pa.array(values, INSTANT)
    return pa.array([None if value is None else to_micros(value) for value in values], INSTANT)
