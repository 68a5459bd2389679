"""Other forms of a type: a tree, DDL and JSON; and the form in which Spark keeps its values."""

import datetime as dt
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from lineal.types import datatypes as t
from lineal.types.row import create_row

_EPOCH = dt.datetime(1970, 1, 1)
_MICROSECOND = dt.timedelta(microseconds=1)


def outline(kind: t.DataType, gutter: str, levels: int) -> Iterator[str]:
    parts: list[tuple[str, t.DataType, str]] = []
    if isinstance(kind, t.StructType):
        parts = [(each.name, each.dataType, f"nullable = {each.nullable}") for each in kind]
    elif isinstance(kind, t.ArrayType):
        parts = [("element", kind.elementType, f"containsNull = {kind.containsNull}")]
    elif isinstance(kind, t.MapType):
        note = f"valueContainsNull = {kind.valueContainsNull}"
        parts = [("key", kind.keyType, ""), ("value", kind.valueType, note)]
    for name, part, note in parts if levels else ():
        shown = part.jsonValue() if isinstance(part.jsonValue(), str) else part.typeName()
        note = note and f" ({note.replace('True', 'true').replace('False', 'false')})"
        yield f"{gutter}-- {name}: {shown}{note}"
        yield from outline(part, f"{gutter}    |", levels - 1)


def from_json(value: Any) -> t.DataType:
    if isinstance(value, str):
        if found := re.fullmatch(r"(var)?char\((\d+)\)", value):
            return (t.VarcharType if found[1] else t.CharType)(int(found[2]))
        return t.DataType.fromDDL(value)
    for kind in t.ArrayType, t.MapType, t.StructType:
        if value["type"] == kind.typeName():
            return kind.fromJson(value)
    raise ValueError(f"unknown data type {value['type']!r}")


def ddl_of(field: t.StructField, separator: str = " ") -> str:
    name = field.name
    if not re.fullmatch(r"[A-Za-z_][A-Za-z_0-9]*", name):
        name = f"`{name.replace('`', '``')}`"
    text = f"{name}{separator}{_sql(field.dataType)}{'' if field.nullable else ' NOT NULL'}"
    if (comment := field.metadata.get("comment")) is None:
        return text
    return text + " COMMENT '" + str(comment).replace("'", "\\'") + "'"


def _sql(kind: t.DataType) -> str:
    match kind:
        case t.StructType():
            return f"STRUCT<{', '.join(ddl_of(each, ': ') for each in kind)}>"
        case t.ArrayType():
            return f"ARRAY<{_sql(kind.elementType)}>"
        case t.MapType():
            return f"MAP<{_sql(kind.keyType)}, {_sql(kind.valueType)}>"
    return kind.simpleString().upper()


def nullable(kind: t.DataType) -> t.DataType:
    match kind:
        case t.StructType():
            return t.StructType(
                replace(each, dataType=nullable(each.dataType), nullable=True) for each in kind
            )
        case t.ArrayType():
            return t.ArrayType(nullable(kind.elementType))
        case t.MapType():
            return t.MapType(nullable(kind.keyType), nullable(kind.valueType))
    return kind


def without_lengths(kind: t.DataType) -> Any:
    """With strings in place of `char(n)` and `varchar(n)`."""
    match kind:
        case t.StructType():
            return t.StructType(replace(x, dataType=without_lengths(x.dataType)) for x in kind)
        case t.ArrayType():
            return replace(kind, elementType=without_lengths(kind.elementType))
        case t.MapType():
            key, value = without_lengths(kind.keyType), without_lengths(kind.valueType)
            return t.MapType(key, value, kind.valueContainsNull)
    return t.StringType() if isinstance(kind, t.CharType | t.VarcharType) else kind


# To a number, and back.
_NUMBERED: dict[type, tuple[Callable[[Any], int], Callable[[int], Any]]] = {
    t.DateType: (
        lambda day: day.toordinal() - _EPOCH.toordinal(),
        lambda n: _EPOCH.date() + dt.timedelta(n),
    ),
    t.TimestampType: (
        lambda at: int(at.replace(microsecond=0).timestamp()) * 10**6 + at.microsecond,
        lambda n: dt.datetime.fromtimestamp(n // 10**6).replace(microsecond=n % 10**6),
    ),
    t.TimestampNTZType: (
        lambda at: (at.replace(tzinfo=None) - _EPOCH) // _MICROSECOND,
        lambda n: _EPOCH + n * _MICROSECOND,
    ),
    t.TimeType: (
        lambda at: (dt.datetime.combine(_EPOCH, at, None) - _EPOCH) // _MICROSECOND * 1000,
        lambda n: (_EPOCH + n // 1000 * _MICROSECOND).time(),
    ),
    t.DayTimeIntervalType: (lambda span: span // _MICROSECOND, lambda n: n * _MICROSECOND),
}


def needs_conversion(kind: t.DataType) -> bool:
    match kind:
        case t.StructField():
            return needs_conversion(kind.dataType)
        case t.ArrayType():
            return needs_conversion(kind.elementType)
        case t.MapType():
            return needs_conversion(kind.keyType) or needs_conversion(kind.valueType)
    return isinstance(kind, t.StructType) or type(kind) in _NUMBERED


def to_internal(kind: t.DataType, value: Any) -> Any:
    return _converted(kind, value, back=False)


def from_internal(kind: t.DataType, value: Any) -> Any:
    return _converted(kind, value, back=True)


def _converted(kind: t.DataType, value: Any, back: bool) -> Any:
    if value is None or not needs_conversion(kind):
        return value
    match kind:
        case t.StructField():
            return _converted(kind.dataType, value, back)
        case t.ArrayType():
            return [_converted(kind.elementType, each, back) for each in value]
        case t.MapType():
            return {
                _converted(kind.keyType, key, back): _converted(kind.valueType, item, back)
                for key, item in value.items()
            }
        case t.StructType():
            if not isinstance(value, tuple | list):
                value = map((value if isinstance(value, Mapping) else vars(value)).get, kind.names)
            items = tuple(_converted(field, each, back) for field, each in zip(kind, value))
            return create_row(kind.names, items) if back else items
    return _NUMBERED[type(kind)][back](value)
