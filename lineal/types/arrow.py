"""Spark's types as Arrow's, and the casts that bring a stored column to a wanted type."""

from collections.abc import Callable, Collection
from functools import partial

import pyarrow as pa

from lineal.errors import UnsupportedError
from lineal.types import datatypes as t
from lineal.types.merging import TypeConflict, merge, widen

Convert = Callable[[pa.Array, pa.DataType], pa.Array]

INSTANT, WALL_CLOCK = pa.timestamp("us", "UTC"), pa.timestamp("us")
_TO_ARROW = {
    t.NullType(): pa.null(),
    t.StringType(): pa.string(),
    t.BinaryType(): pa.binary(),
    t.BooleanType(): pa.bool_(),
    t.ByteType(): pa.int8(),
    t.ShortType(): pa.int16(),
    t.IntegerType(): pa.int32(),
    t.LongType(): pa.int64(),
    t.FloatType(): pa.float32(),
    t.DoubleType(): pa.float64(),
    t.DateType(): pa.date32(),
    t.TimestampType(): INSTANT,
    t.TimestampNTZType(): WALL_CLOCK,
    t.TimeType(): pa.time64("us"),
    t.DayTimeIntervalType(): pa.duration("us"),
    t.CalendarIntervalType(): pa.month_day_nano_interval(),
}
_FROM_ARROW: dict[pa.DataType, t.DataType] = {
    **{arrow: kind for kind, arrow in _TO_ARROW.items()},
    pa.large_string(): t.StringType(),
    pa.string_view(): t.StringType(),
    pa.large_binary(): t.BinaryType(),
    pa.binary_view(): t.BinaryType(),
    pa.uint8(): t.ShortType(),
    pa.uint16(): t.IntegerType(),
    pa.uint32(): t.LongType(),
    pa.uint64(): t.DecimalType(20, 0),
    pa.float16(): t.FloatType(),
    pa.date64(): t.DateType(),
}


def to_arrow(kind: t.DataType) -> pa.DataType:
    """As in Spark's file sources, everything may be null."""
    if isinstance(kind, t.DecimalType):
        return pa.decimal128(kind.precision, kind.scale)
    if isinstance(kind, t.ArrayType):
        return pa.list_(to_arrow(kind.elementType))
    if isinstance(kind, t.MapType):
        return pa.map_(to_arrow(stored_key(kind)), to_arrow(kind.valueType))
    if isinstance(kind, t.StructType):
        return pa.struct(to_arrow_schema(kind))
    if isinstance(kind, t.AnsiIntervalType):
        return pa.duration("us") if isinstance(kind, t.DayTimeIntervalType) else pa.int32()
    return _TO_ARROW[kind]


def stored_key(kind: t.MapType) -> t.DataType:
    """A map whose keys have no type is empty, but Arrow needs a type for them all the same."""
    return t.BooleanType() if isinstance(kind.keyType, t.NullType) else kind.keyType


def to_arrow_schema(schema: t.StructType) -> pa.Schema:
    return pa.schema([(each.name, to_arrow(each.dataType)) for each in schema])


def from_arrow(kind: pa.DataType) -> t.DataType:
    if isinstance(kind, pa.BaseExtensionType):
        return from_arrow(kind.storage_type)
    if kind in _FROM_ARROW:
        return _FROM_ARROW[kind]
    if pa.types.is_timestamp(kind):
        return t.TimestampType() if kind.tz else t.TimestampNTZType()
    if pa.types.is_decimal(kind) and 0 <= kind.scale <= kind.precision <= t.MAX_PRECISION:
        return t.DecimalType(kind.precision, kind.scale)
    if pa.types.is_struct(kind):
        return from_arrow_schema(kind)
    if pa.types.is_map(kind):
        return t.MapType(from_arrow(kind.key_type), from_arrow(kind.item_type))
    if pa.types.is_dictionary(kind):
        return from_arrow(kind.value_type)
    if hasattr(kind, "value_field"):
        return t.ArrayType(from_arrow(kind.value_type))
    if pa.types.is_fixed_size_binary(kind):
        return t.BinaryType()
    if pa.types.is_time(kind):
        return t.TimeType()
    if pa.types.is_duration(kind):
        return t.DayTimeIntervalType()
    raise UnsupportedError(f"Spark has no type for {kind}; leave the column out of `schema`")


def from_arrow_schema(schema: pa.Schema | pa.StructType) -> t.StructType:
    return t.StructType.of((each.name, from_arrow(each.type)) for each in schema)


def rebuild(array: pa.Array, target: pa.DataType, leaf: Convert, always: bool = False) -> pa.Array:
    """An array of type `target`, in which `leaf` has converted each part that differs, or `always`.

    The fields of a struct are matched by name, and a missing one is null.
    """
    if array.type == target and not always:
        return array
    if pa.types.is_null(array.type):
        return pa.nulls(len(array), target)
    inner = partial(rebuild, leaf=leaf, always=always)
    if isinstance(array, pa.ExtensionArray):
        return inner(array.storage, target)
    if pa.types.is_dictionary(array.type):
        return inner(array.dictionary_decode(), target)
    if isinstance(array, pa.StructArray) and pa.types.is_struct(target):
        parts, missing = dict(zip(array.type.names, array.flatten())), pa.nulls(len(array))
        children = [inner(parts.get(find_name(f.name, parts), missing), f.type) for f in target]
        return pa.StructArray.from_arrays(children, fields=list(target), mask=array.is_null())
    if isinstance(array, pa.MapArray) and pa.types.is_map(target):
        offsets, entries = list_parts(array)
        keys, items = map(inner, entries.flatten(), (target.key_type, target.item_type))
        return pa.MapArray.from_arrays(offsets, keys, items, target, mask=array.is_null())
    if hasattr(array.type, "value_field") and pa.types.is_list(target):
        offsets, values = list_parts(array)
        values = inner(values, target.value_type)
        return pa.ListArray.from_arrays(offsets, values, target, mask=array.is_null())
    return leaf(array, target)


def conform(array: pa.Array, target: pa.DataType) -> pa.Array:
    """Cast without changing a value, except that nanoseconds are dropped."""
    return rebuild(array, target, cast_leaf)


def cast_leaf(array: pa.Array, target: pa.DataType) -> pa.Array:
    stored, wanted = from_arrow(array.type), from_arrow(target)
    kinds = {type(stored), type(wanted)}
    if kinds == {t.LongType, t.DayTimeIntervalType} or kinds == {t.StringType, t.BinaryType}:
        return array.cast(target)
    if pa.types.is_timestamp(array.type) and pa.types.is_timestamp(target):
        return array.cast(target, safe=array.type.unit != "ns")
    # Integers may also narrow: the cast fails on a value that does not fit.
    integers = isinstance(stored, t.IntegralType) and isinstance(wanted, t.IntegralType)
    if not integers and merge(stored, wanted, widen) != wanted:
        raise TypeConflict(f"{stored.simpleString()} does not fit in {wanted.simpleString()}")
    return array.cast(target, safe=getattr(array.type, "unit", None) != "ns")


def list_parts(array: pa.Array) -> tuple[pa.Array, pa.Array]:
    """The offsets of an array of lists or maps, from zero, and the items that they index."""
    import pyarrow.compute as pc

    if not isinstance(array, pa.ListArray):
        array = array.cast(pa.list_(array.type.value_field))
    offsets = array.offsets if len(array) else pa.array([0], pa.int32())
    first, last = offsets[0], offsets[-1]
    return pc.subtract(offsets, first), array.values[first.as_py() : last.as_py()]


def find_name(name: str, names: Collection[str]) -> str | None:
    """The name among `names` that means `name`: itself, or else the one in another letter case."""
    if name in names:
        return name
    alike = [each for each in names if each.lower() == name.lower()]
    return alike[0] if len(alike) == 1 else None
