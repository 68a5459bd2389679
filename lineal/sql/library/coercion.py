"""Which type a value takes on when it meets another, or is passed where another is wanted."""

from collections.abc import Sequence

from lineal.sql.plans import types as k
from lineal.sql.settings import Settings
from lineal.types import datatypes as t
from lineal.types.merging import as_decimal

_NUMBERS = (t.NumericType, t.StringType)
_ATOMS = (*_NUMBERS, t.BinaryType, t.BooleanType, t.TimeType, t.AnsiIntervalType, *k.DATETIMES)
_TIMES = (*k.DATETIMES, t.StringType)
Classes = type[t.DataType] | tuple[type[t.DataType], ...]

# For each kind: the types that are of it, the type that others become, and which others may.
KINDS: dict[str, tuple[Classes, t.DataType | None, Classes]] = {
    "any": (t.DataType, None, ()),
    "string": (t.StringType, k.STRING, _ATOMS),
    "binary": (t.BinaryType, k.BINARY, t.StringType),
    "boolean": (t.BooleanType, k.BOOLEAN, t.StringType),
    "int": (t.IntegerType, k.INT, _NUMBERS),
    "long": (t.LongType, k.LONG, _NUMBERS),
    "integral": (t.IntegralType, k.INT, ()),
    "double": (t.DoubleType, k.DOUBLE, _NUMBERS),
    "float": (t.FloatType, k.FLOAT, _NUMBERS),
    "decimal": (t.DecimalType, t.DecimalType(38, 18), ()),
    "numeric": (t.NumericType, k.DOUBLE, t.StringType),
    "date": (t.DateType, k.DATE, _TIMES),
    "timestamp": (t.TimestampType, k.TIMESTAMP, _TIMES),
    "timestamp_ntz": (t.TimestampNTZType, k.TIMESTAMP_NTZ, _TIMES),
    "time": (t.TimeType, t.TimeType(), t.StringType),
    "interval": (t.AnsiIntervalType, k.DAY_TIME, ()),
    "calendar": (t.CalendarIntervalType, k.CALENDAR, ()),
    "array": (t.ArrayType, t.ArrayType(k.NULL), ()),
    "map": (t.MapType, t.MapType(k.NULL, k.NULL), ()),
    "struct": (t.StructType, None, ()),
}


def implicit(given: t.DataType, kinds: Sequence[str]) -> t.DataType | None:
    """The type in which a value is passed for a parameter, if it can be."""
    if kinds[0] == "orderable":
        return given if k.is_orderable(given) else None
    entries = [KINDS[kind] for kind in kinds]
    if any(isinstance(given, own) for own, _, _ in entries):
        return given
    for _, target, sources in entries:
        if target is not None and isinstance(given, (t.NullType, sources)):
            return target
    return None


def common(types: Sequence[t.DataType], settings: Settings) -> t.DataType | None:
    found: t.DataType | None = k.NULL
    # Before ANSI mode, text won over all others, even those that have nothing else in common.
    ordered = types if settings.ansi else sorted(types, key=lambda kind: kind != k.STRING)
    for kind in ordered:
        if found is not None:
            found = wider(found, kind, settings)
    return found


def wider(a: t.DataType, b: t.DataType, settings: Settings) -> t.DataType | None:
    if a == b or b == k.NULL:
        return a
    if a == k.NULL:
        return b
    if isinstance(a, k.NESTED):
        return _wider_container(a, b, settings) if type(a) is type(b) else None
    if k.STRING in (a, b):
        return _with_text(b if a == k.STRING else a, settings.ansi)
    if isinstance(a, t.NumericType) and isinstance(b, t.NumericType):
        return _wider_number(a, b, settings.ansi)
    if isinstance(a, k.DATETIMES) and isinstance(b, k.DATETIMES):
        return k.TIMESTAMP if k.TIMESTAMP in (a, b) else k.TIMESTAMP_NTZ
    if isinstance(a, t.AnsiIntervalType) and isinstance(b, type(a)):
        return type(a)(min(a.startField, b.startField), max(a.endField, b.endField))
    return None


def _with_text(other: t.DataType, ansi: bool) -> t.DataType | None:
    if not isinstance(other, _ATOMS):
        return None
    if not ansi:
        return None if other in (k.BOOLEAN, k.BINARY) else k.STRING
    if isinstance(other, t.NumericType):
        return k.LONG if isinstance(other, t.IntegralType) else k.DOUBLE
    return None if isinstance(other, t.AnsiIntervalType) else other


def _wider_number(a: t.NumericType, b: t.NumericType, ansi: bool) -> t.DataType:
    if isinstance(a, t.IntegralType) and isinstance(b, t.IntegralType):
        return a if a.bits >= b.bits else b
    first, second = as_decimal(a), as_decimal(b)
    if first is None or second is None:
        integral = isinstance(a, t.IntegralType) or isinstance(b, t.IntegralType)
        return k.FLOAT if integral and k.FLOAT in (a, b) and not ansi else k.DOUBLE
    digits = max(first.precision - first.scale, second.precision - second.scale)
    scale = min(max(first.scale, second.scale), t.MAX_PRECISION - digits)
    return t.DecimalType(digits + scale, scale)


def _wider_container(a: t.DataType, b: t.DataType, settings: Settings) -> t.DataType | None:
    first, second = k.parts_of(a), k.parts_of(b)
    parts = [kind for x, y in zip(first, second) if (kind := wider(x, y, settings)) is not None]
    if not len(parts) == len(first) == len(second):
        return None
    if isinstance(a, t.ArrayType) and isinstance(b, t.ArrayType):
        return t.ArrayType(parts[0], a.containsNull or b.containsNull)
    if isinstance(a, t.MapType) and isinstance(b, t.MapType):
        return t.MapType(parts[0], parts[1], a.valueContainsNull or b.valueContainsNull)
    assert isinstance(a, t.StructType) and isinstance(b, t.StructType)
    if not all(map(settings.same_name, a.names, b.names)):
        return None
    return t.StructType(
        t.StructField(x.name, kind, x.nullable or y.nullable) for x, y, kind in zip(a, b, parts)
    )
