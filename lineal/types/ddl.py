"""Types and schemas written as in SQL: `id BIGINT NOT NULL, tags ARRAY<STRING>`."""

import re
from collections import Counter
from typing import Any

from lineal.types import datatypes as t
from lineal.types.forms import without_lengths

_TOKEN = re.compile(r"`(?:[^`]|``)*`|'(?:[^'\\]|\\.)*'|\"(?:[^\"\\]|\\.)*\"|\w+|\S")
_SPELLINGS: dict[type[t.DataType], str] = {
    t.NullType: "void",
    t.StringType: "string varchar char",
    t.BinaryType: "binary",
    t.BooleanType: "boolean",
    t.ByteType: "byte tinyint",
    t.ShortType: "short smallint",
    t.IntegerType: "int integer",
    t.LongType: "long bigint",
    t.FloatType: "float real",
    t.DoubleType: "double",
    t.DecimalType: "decimal dec numeric",
    t.DateType: "date",
    t.TimestampType: "timestamp timestamp_ltz",
    t.TimestampNTZType: "timestamp_ntz",
    t.TimeType: "time",
}
_BY_NAME = {name: kind for kind, names in _SPELLINGS.items() for name in names.split()}


def parse_ddl(text: str) -> t.DataType:
    """The type that a text names, or the struct of the columns that it lists."""
    parser = _Parser(text)
    alone = len(parser.tokens) == 1 or parser.tokens[1:2] in (["<"], ["("])
    if alone or re.match(r"(?i)\s*interval\s+(year|month|day|hour|minute|second)\b", text):
        result = parser.data_type(0)
    else:
        result = parser.fields(0)
    parser.expect("")
    return result


def as_schema(schema: Any) -> t.StructType:
    """A schema from DDL text or a `StructType`, which may be PySpark's own."""
    result = parse_ddl(schema) if isinstance(schema, str) else schema
    value = result.jsonValue() if hasattr(result, "jsonValue") else None
    if not isinstance(value, dict) or value.get("type") != "struct":
        raise TypeError(f"a schema is a StructType or text like 'id int, name string': {schema!r}")
    struct: t.StructType = without_lengths(t.StructType.fromJson(value))
    if repeated := [name for name, count in Counter(struct.names).items() if count > 1]:
        raise ValueError(f"the schema names the column {repeated[0]!r} twice")
    return struct


class _Parser:
    def __init__(self, text: str) -> None:
        self._text, self._at = text, 0
        self.tokens: list[str] = _TOKEN.findall(text)

    def fields(self, depth: int) -> t.StructType:
        fields = [self._field(depth)]
        while self._accept(","):
            fields.append(self._field(depth))
        return t.StructType(fields)

    def data_type(self, depth: int) -> t.DataType:
        if depth > t.MAX_NESTING:
            raise ValueError(f"the schema is nested more than {t.MAX_NESTING} deep")
        result: t.DataType
        if self._accept("array", "<"):
            result = t.ArrayType(self.data_type(depth + 1))
        elif self._accept("map", "<"):
            key = self.data_type(depth + 1)
            self.expect(",")
            result = t.MapType(key, self.data_type(depth + 1))
        elif self._accept("struct", "<"):
            result = t.StructType() if self._peek() == ">" else self.fields(depth + 1)
        else:
            return self._atomic()
        self.expect(">")
        return result

    def expect(self, token: str) -> None:
        if self._peek() != token:
            raise self._error(repr(token) if token else "the end")
        self._at += 1

    def _atomic(self) -> t.DataType:
        if self._accept("interval"):
            return self._interval()
        kind = _BY_NAME.get(self._peek().lower())
        if kind is None:
            raise self._error("a type")
        self._at += 1
        sizes = []
        if kind in (t.DecimalType, t.StringType, t.TimeType) and self._accept("("):
            sizes.append(int(self._take(r"\d+", "a number")))
            if self._accept(","):
                sizes.append(int(self._take(r"\d+", "a number")))
            self.expect(")")
        return t.DecimalType(*sizes) if kind is t.DecimalType else kind()

    def _interval(self) -> t.DataType:
        for kind in t.DayTimeIntervalType, t.YearMonthIntervalType:
            if self._peek().lower() in kind.UNITS:
                units = f"(?i:{'|'.join(kind.UNITS)})"
                first = self._take(units, "a unit")
                last = self._take(units, "a smaller unit") if self._accept("to") else first
                return kind(kind.UNITS.index(first.lower()), kind.UNITS.index(last.lower()))
        return t.CalendarIntervalType()

    def _field(self, depth: int) -> t.StructField:
        name = self._take(r"\w+|`.*`", "a column name")
        self._accept(":")
        kind = self.data_type(depth)
        nullable = not self._accept("not", "null")
        metadata = {}
        if self._accept("comment"):
            metadata["comment"] = self._take("'.*'|\".*\"", "a quoted comment")[1:-1]
        name = name[1:-1].replace("``", "`") if name[0] == "`" else name
        return t.StructField(name, kind, nullable, metadata)

    def _peek(self) -> str:
        return self.tokens[self._at] if self._at < len(self.tokens) else ""

    def _accept(self, *words: str) -> bool:
        found = tuple(map(str.lower, self.tokens[self._at : self._at + len(words)])) == words
        self._at += len(words) * found
        return found

    def _take(self, pattern: str, expected: str) -> str:
        if not re.fullmatch(pattern, token := self._peek(), re.DOTALL):
            raise self._error(expected)
        self._at += 1
        return token

    def _error(self, expected: str) -> ValueError:
        found = repr(self._peek()) if self._peek() else "the end"
        return ValueError(f"expected {expected} but found {found} in the schema {self._text!r}")
