"""Short names for Spark's types, and questions about them."""

import re
from collections.abc import Iterator

from lineal.sql.errors import ParseException, UnsupportedOperationException
from lineal.types import datatypes as t
from lineal.types.merging import DOUBLE as DOUBLE
from lineal.types.merging import NULL as NULL
from lineal.types.merging import STRING as STRING

BINARY = t.BinaryType()
BOOLEAN = t.BooleanType()
BYTE = t.ByteType()
SHORT = t.ShortType()
INT = t.IntegerType()
LONG = t.LongType()
FLOAT = t.FloatType()
DATE = t.DateType()
TIMESTAMP = t.TimestampType()
TIMESTAMP_NTZ = t.TimestampNTZType()
DAY_TIME = t.DayTimeIntervalType()
YEAR_MONTH = t.YearMonthIntervalType()
CALENDAR = t.CalendarIntervalType()

FLOATING = (t.FloatType, t.DoubleType)
MOMENTS = (t.TimestampType, t.TimestampNTZType)
DATETIMES = (t.DateType, *MOMENTS)
INTERVALS = (t.AnsiIntervalType, t.CalendarIntervalType)
NESTED = (t.ArrayType, t.MapType, t.StructType)


def type_named(text: str) -> t.DataType:
    """The type, or the list of columns, that DDL text spells."""
    try:
        return t.DataType.fromDDL(text)
    except ValueError as error:
        if re.search(r"(?i)\b(variant|geography|geometry|collate)\b", text):
            raise UnsupportedOperationException(f"The type {text} is not supported") from None
        raise ParseException(f"[UNSUPPORTED_DATATYPE] {error}") from None


def parts_of(kind: t.DataType) -> list[t.DataType]:
    """The types directly inside a container's."""
    if isinstance(kind, t.ArrayType):
        return [kind.elementType]
    if isinstance(kind, t.MapType):
        return [kind.keyType, kind.valueType]
    return [each.dataType for each in kind] if isinstance(kind, t.StructType) else []


def all_types(kind: t.DataType) -> Iterator[t.DataType]:
    yield kind
    for part in parts_of(kind):
        yield from all_types(part)


def is_orderable(kind: t.DataType) -> bool:
    return not any(isinstance(each, t.MapType | t.CalendarIntervalType) for each in all_types(kind))


def same_shape(a: t.DataType, b: t.DataType) -> bool:
    """Whether two types differ at most in the names of fields and in what may be null."""
    if type(a) is not type(b):
        return False
    if not isinstance(a, NESTED):
        return a == b
    first, second = parts_of(a), parts_of(b)
    return len(first) == len(second) and all(map(same_shape, first, second))


def type_sql(kind: t.DataType) -> str:
    """As Spark writes a type in names and messages."""
    if isinstance(kind, t.StructType):
        fields = (
            f"{f.name}: {type_sql(f.dataType)}{'' if f.nullable else ' NOT NULL'}" for f in kind
        )
        return f"STRUCT<{', '.join(fields)}>"
    if isinstance(kind, NESTED):
        return f"{kind.typeName().upper()}<{', '.join(map(type_sql, parts_of(kind)))}>"
    return kind.simpleString().upper()
