"""Spark's data types, with PySpark's names and its text and JSON forms."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar

from lineal.errors import UnsupportedError

MAX_PRECISION = 38
# Deeper types and values are refused, which keeps every walk over them within Python's stack.
MAX_NESTING = 100


class DataType:
    """The base of all types. They compare by value."""

    _sql: ClassVar[str | None] = None

    @classmethod
    def typeName(cls) -> str:
        return cls.__name__.removesuffix("Type").lower()

    @staticmethod
    def fromDDL(ddl: str) -> DataType:
        """Parse a type, or a list of columns.

        >>> DataType.fromDDL("id long, tags array<string>").simpleString()
        'struct<id:bigint,tags:array<string>>'
        """
        from lineal.types.ddl import parse_ddl

        return parse_ddl(ddl)

    def simpleString(self) -> str:
        return self._sql or self.typeName()

    def jsonValue(self) -> Any:
        return self.typeName() if self._sql else self.simpleString()

    def json(self) -> str:
        return json.dumps(self.jsonValue(), separators=(",", ":"), sort_keys=True)

    def needConversion(self) -> bool:
        """Whether `toInternal` changes its values."""
        return forms.needs_conversion(self)

    def toInternal(self, obj: Any) -> Any:
        """A value as Spark keeps it, with numbers for times and tuples for structs."""
        return forms.to_internal(self, obj)

    def fromInternal(self, obj: Any) -> Any:
        return forms.from_internal(self, obj)

    def toNullable(self) -> Any:
        """This type, with nulls allowed at every level."""
        return forms.nullable(self)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(self.simpleString())

    def __repr__(self) -> str:
        shown = [repr(value) for name, value in vars(self).items() if name != "metadata"]
        return f"{type(self).__name__}({', '.join(shown)})"


class NullType(DataType):
    @classmethod
    def typeName(cls) -> str:
        return "void"


class AtomicType(DataType):
    pass


class StringType(AtomicType):
    collation = "UTF8_BINARY"

    def __init__(self, collation: str = "UTF8_BINARY") -> None:
        if collation.upper() != self.collation:
            raise UnsupportedError(f"the collation {collation} is not supported")


@dataclass(eq=False, repr=False)
class _BoundedString(AtomicType):
    """Only a table can have such a column. In a cast or a reader's schema it means a string."""

    length: int

    def simpleString(self) -> str:
        return f"{self.typeName()}({self.length})"


class CharType(_BoundedString):
    pass


class VarcharType(_BoundedString):
    pass


class BinaryType(AtomicType):
    pass


class BooleanType(AtomicType):
    pass


class NumericType(AtomicType):
    pass


class IntegralType(NumericType):
    bits: ClassVar[int]


class ByteType(IntegralType):
    _sql, bits = "tinyint", 8


class ShortType(IntegralType):
    _sql, bits = "smallint", 16


class IntegerType(IntegralType):
    _sql, bits = "int", 32


class LongType(IntegralType):
    _sql, bits = "bigint", 64


class FractionalType(NumericType):
    pass


class FloatType(FractionalType):
    pass


class DoubleType(FractionalType):
    pass


@dataclass(eq=False, repr=False)
class DecimalType(FractionalType):
    precision: int = 10
    scale: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.scale <= self.precision <= MAX_PRECISION or not self.precision:
            raise ValueError(f"{self.simpleString()} needs 0 <= scale <= precision <= 38")

    def simpleString(self) -> str:
        return f"decimal({self.precision},{self.scale})"

    def __repr__(self) -> str:
        return f"DecimalType({self.precision},{self.scale})"


class DatetimeType(AtomicType):
    pass


class DateType(DatetimeType):
    pass


class TimestampType(DatetimeType):
    """An instant. In Python it is a naive `datetime` in the machine's zone, as in PySpark."""


class TimestampNTZType(DatetimeType):
    """A date and a time of day, in no zone."""

    @classmethod
    def typeName(cls) -> str:
        return "timestamp_ntz"


class TimeType(DatetimeType):
    precision = 6

    def __init__(self, precision: int = 6) -> None:
        if precision != self.precision:
            raise UnsupportedError(f"time({precision}) is not supported, only time(6)")

    def __repr__(self) -> str:
        return "TimeType(6)"

    def simpleString(self) -> str:
        return "time(6)"


class AnsiIntervalType(AtomicType):
    """A length of time, written with the units from `startField` to `endField`."""

    UNITS: ClassVar[tuple[str, ...]]

    def __init__(self, startField: int | None = None, endField: int | None = None) -> None:
        whole = startField is None and endField is None
        self.startField = startField or 0
        self.endField = len(self.UNITS) - 1 if whole else endField or self.startField
        if not 0 <= self.startField <= self.endField < len(self.UNITS):
            raise ValueError(f"there is no interval from field {startField} to field {endField}")

    def simpleString(self) -> str:
        units = dict.fromkeys(self.UNITS[each] for each in (self.startField, self.endField))
        return f"interval {' to '.join(units)}"

    def jsonValue(self) -> Any:
        return self.simpleString()


class DayTimeIntervalType(AnsiIntervalType):
    UNITS = ("day", "hour", "minute", "second")
    DAY, HOUR, MINUTE, SECOND = range(4)


class YearMonthIntervalType(AnsiIntervalType):
    """In Python, Arrow and files it is a number of months."""

    UNITS = ("year", "month")
    YEAR, MONTH = range(2)


class CalendarIntervalType(DataType):
    """Months, days and microseconds, none of which is a fixed number of the others."""

    def simpleString(self) -> str:
        return "interval"

    def jsonValue(self) -> Any:
        return self.simpleString()


@dataclass(eq=False, repr=False)
class ArrayType(DataType):
    elementType: DataType
    containsNull: bool = True

    @classmethod
    def fromJson(cls, json: dict[str, Any]) -> ArrayType:
        return cls(forms.from_json(json["elementType"]), json["containsNull"])

    def simpleString(self) -> str:
        return f"array<{self.elementType.simpleString()}>"

    def jsonValue(self) -> Any:
        return {"type": "array", **vars(self), "elementType": self.elementType.jsonValue()}


@dataclass(eq=False, repr=False)
class MapType(DataType):
    keyType: DataType
    valueType: DataType
    valueContainsNull: bool = True

    @classmethod
    def fromJson(cls, json: dict[str, Any]) -> MapType:
        key, item = forms.from_json(json["keyType"]), forms.from_json(json["valueType"])
        return cls(key, item, json["valueContainsNull"])

    def simpleString(self) -> str:
        return f"map<{self.keyType.simpleString()},{self.valueType.simpleString()}>"

    def jsonValue(self) -> Any:
        types = {"keyType": self.keyType.jsonValue(), "valueType": self.valueType.jsonValue()}
        return {"type": "map", **vars(self), **types}


@dataclass(eq=False, repr=False)
class StructField(DataType):
    name: str
    dataType: DataType
    nullable: bool = True
    metadata: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not isinstance(self.dataType, DataType):
            raise TypeError(f"a StructField needs a name and an instance of a type, not {self!r}")
        self.metadata = self.metadata or {}

    @classmethod
    def fromJson(cls, json: dict[str, Any]) -> StructField:
        kind, metadata = forms.from_json(json["type"]), json.get("metadata") or {}
        return cls(json["name"], kind, json.get("nullable", True), metadata)

    def simpleString(self) -> str:
        return f"{self.name}:{self.dataType.simpleString()}"

    def jsonValue(self) -> Any:
        rest = {"nullable": self.nullable, "metadata": self.metadata}
        return {"name": self.name, "type": self.dataType.jsonValue(), **rest}


class StructType(DataType):
    """A list of named fields: the type of a row."""

    def __init__(self, fields: Iterable[StructField] | None = None) -> None:
        self.fields = list(fields or ())

    @classmethod
    def of(cls, types: Iterable[tuple[str, DataType]]) -> StructType:
        return cls(StructField(name, kind) for name, kind in types)

    @classmethod
    def fromJson(cls, json: dict[str, Any]) -> StructType:
        return cls(map(StructField.fromJson, json["fields"]))

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.fields]

    def fieldNames(self) -> list[str]:
        return self.names

    def by_name(self) -> dict[str, DataType]:
        return {each.name: each.dataType for each in self.fields}

    def add(
        self,
        field: str | StructField,
        data_type: str | DataType | None = None,
        nullable: bool = True,
        metadata: dict[str, Any] | None = None,
    ) -> StructType:
        """Append a field in place, and return this type."""
        if isinstance(field, str):
            if data_type is None:
                raise ValueError(f"the field {field!r} needs a data_type")
            kind = self.fromDDL(data_type) if isinstance(data_type, str) else data_type
            field = StructField(field, kind, nullable, metadata or {})
        self.fields.append(field)
        return self

    def simpleString(self) -> str:
        return f"struct<{','.join(each.simpleString() for each in self.fields)}>"

    def jsonValue(self) -> Any:
        return {"type": "struct", "fields": [each.jsonValue() for each in self.fields]}

    def treeString(self, maxDepth: int = 0) -> str:
        """As `printSchema` shows it; down to `maxDepth` levels, if that is positive."""
        lines = forms.outline(self, " |", maxDepth if maxDepth > 0 else -1)
        return "\n".join(["root", *lines, ""])

    def toDDL(self) -> str:
        return ",".join(map(forms.ddl_of, self.fields))

    def __iter__(self) -> Iterator[StructField]:
        return iter(self.fields)

    def __len__(self) -> int:
        return len(self.fields)

    def __getitem__(self, key: str | int | slice) -> Any:
        if isinstance(key, str):
            return {each.name: each for each in self.fields}[key]
        return StructType(self.fields[key]) if isinstance(key, slice) else self.fields[key]


from lineal.types import forms  # noqa: E402 (it uses the classes above)
