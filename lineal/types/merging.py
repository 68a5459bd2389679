"""The one type that holds the values of two, for schemas that are inferred or merged."""

from collections.abc import Callable
from decimal import Decimal

from lineal.types import datatypes as t

# Given two types that differ and are not containers of one kind, their common type.
Resolve = Callable[[t.DataType, t.DataType], t.DataType]

NULL: t.DataType = t.NullType()
STRING: t.DataType = t.StringType()
DOUBLE: t.DataType = t.DoubleType()
_DIGITS = {8: 3, 16: 5, 32: 10, 64: 20}


class TypeConflict(TypeError):
    """Two types have no common one."""


def merge(a: t.DataType, b: t.DataType, resolve: Resolve) -> t.DataType:
    """Merge containers part by part, and leave the rest to `resolve`."""
    if a == b or b == NULL:
        return a
    if a == NULL:
        return b
    if isinstance(a, t.ArrayType) and isinstance(b, t.ArrayType):
        return t.ArrayType(merge(a.elementType, b.elementType, resolve))
    if isinstance(a, t.MapType) and isinstance(b, t.MapType):
        key = merge(a.keyType, b.keyType, resolve)
        return t.MapType(key, merge(a.valueType, b.valueType, resolve))
    if isinstance(a, t.StructType) and isinstance(b, t.StructType):
        return merge_structs(a, b, resolve)
    return resolve(a, b)


def merge_structs(a: t.StructType, b: t.StructType, resolve: Resolve) -> t.StructType:
    """The fields of `a`, and then those that only `b` has."""
    types = a.by_name()
    for name, kind in b.by_name().items():
        try:
            types[name] = merge(types.get(name, NULL), kind, resolve)
        except TypeConflict as conflict:
            raise TypeConflict(f"in {name!r}, {conflict}") from None
    return t.StructType.of(types.items())


def widen(a: t.DataType, b: t.DataType) -> t.DataType:
    """Numbers meet in a wider number, and a date and a timestamp in the timestamp."""
    if isinstance(a, t.IntegralType) and isinstance(b, t.IntegralType):
        return a if a.bits >= b.bits else b
    if isinstance(a, t.NumericType) and isinstance(b, t.NumericType):
        first, second = as_decimal(a), as_decimal(b)
        if first is None or second is None:
            return DOUBLE
        scale = max(first.scale, second.scale)
        precision = scale + max(first.precision - first.scale, second.precision - second.scale)
        if precision <= t.MAX_PRECISION:
            return t.DecimalType(precision, scale)
    for date, other in (a, b), (b, a):
        if date == t.DateType() and isinstance(other, t.TimestampType | t.TimestampNTZType):
            return other
    raise TypeConflict(f"{a.simpleString()} and {b.simpleString()} have no common type")


def widen_or_text(a: t.DataType, b: t.DataType) -> t.DataType:
    """For values that were text to begin with, and can always stay so."""
    try:
        return widen(a, b)
    except TypeConflict:
        return STRING


def whole_number_type(value: int | Decimal, narrowest: t.IntegralType) -> t.DataType:
    """The first of `narrowest`, long, decimal and double that fits a whole number."""
    for kind in narrowest, t.LongType():
        if -(1 << kind.bits - 1) <= value < 1 << kind.bits - 1:
            return kind
    digits = Decimal(value).adjusted() + 1
    return t.DecimalType(digits, 0) if digits <= t.MAX_PRECISION else DOUBLE


def map_leaves(kind: t.DataType, change: Callable[[t.DataType], t.DataType]) -> t.DataType:
    """Replace each type that is no container, from left to right."""
    if isinstance(kind, t.ArrayType):
        return t.ArrayType(map_leaves(kind.elementType, change))
    if isinstance(kind, t.MapType):
        return t.MapType(map_leaves(kind.keyType, change), map_leaves(kind.valueType, change))
    if isinstance(kind, t.StructType):
        return map_struct_leaves(kind, change)
    return change(kind)


def map_struct_leaves(
    struct: t.StructType, change: Callable[[t.DataType], t.DataType]
) -> t.StructType:
    return t.StructType.of((each.name, map_leaves(each.dataType, change)) for each in struct)


def leaves(kind: t.DataType) -> list[t.DataType]:
    found: list[t.DataType] = []

    def note(leaf: t.DataType) -> t.DataType:
        found.append(leaf)
        return leaf

    map_leaves(kind, note)
    return found


def nulls_as_strings(schema: t.StructType) -> t.StructType:
    """Give a type to what never had a value."""
    return map_struct_leaves(schema, lambda leaf: STRING if leaf == NULL else leaf)


def as_decimal(kind: t.DataType) -> t.DecimalType | None:
    """The decimal type that holds all values of an exact number's type."""
    if isinstance(kind, t.IntegralType):
        return t.DecimalType(_DIGITS[kind.bits], 0)
    return kind if isinstance(kind, t.DecimalType) else None
