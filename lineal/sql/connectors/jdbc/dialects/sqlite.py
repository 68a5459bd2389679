"""SQLite, in which any column can hold any value. One that its declared type does not is an error.

A stage is a file beside the database, whose readers would otherwise lock out its writers.
"""

import os
import re
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, ClassVar

import pyarrow as pa
import pyarrow.compute as pc

from lineal.sql.connectors.jdbc.columns import Column, Match, decimal_types
from lineal.sql.connectors.jdbc.database import Database, TableName, in_batches
from lineal.sql.connectors.jdbc.options import Options
from lineal.sql.connectors.jdbc.values import Rounding, as_java_sends, converted, converting
from lineal.sql.errors import UnsupportedOperationException
from lineal.types import datatypes as t
from lineal.types.arrow import INSTANT, WALL_CLOCK
from lineal.types.zones import parse_zone, to_clock

_AS_TEXT = "CAST({0} AS TEXT)"
_SAMPLE = 1000
_NUMERAL = r"^\s*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\s*$"
_ADVICE = "Read it as a string with the option `customSchema`"
# The first that a declared type matches. SQLite's own rule begins with INT and then the texts.
_DECLARED = [
    (r"^(INTEGER|TINYINT|SMALLINT|MEDIUMINT|INT2)\b", pa.int64(), Match.EXACT, t.IntegerType()),
    (r"INT", pa.int64(), Match.EXACT, None),
    (r"CHAR|CLOB|TEXT", pa.string(), Match.TEXT, None),
    (r"BLOB|BINARY", pa.binary(), Match.NULLS, None),
    (r"REAL|FLOA|DOUB", pa.float64(), Match.NEAR, None),
    (r"^BOOL", pa.bool_(), Match.NULLS, None),
    (r"^TIMESTAMP(TZ| WITH TIME ZONE)", INSTANT, Match.NULLS, None),
    (r"^(TIMESTAMP|DATETIME)", WALL_CLOCK, Match.NULLS, None),
    (r"^DATE$", pa.date32(), Match.NULLS, None),
    (r"^(NUMERIC|DECIMAL)$", pa.decimal256(76, 38), Match.NULLS, t.DecimalType(38, 18)),
]
_CLASSES: dict[t.DataType, set[type]] = {t.StringType(): {str}, t.BinaryType(): {bytes, str}}
_SAMPLED = {
    frozenset({"integer"}): t.LongType(),
    frozenset({"real"}): t.DoubleType(),
    frozenset({"integer", "real"}): t.DoubleType(),
    frozenset({"blob"}): t.BinaryType(),
}


class Sqlite(Database):
    title = "SQLite"
    own_types: ClassVar = {
        t.StringType: "TEXT",
        t.BinaryType: "BLOB",
        t.BooleanType: "BOOLEAN",
        t.IntegerType: "INTEGER",
        t.FloatType: "REAL",
        t.DoubleType: "DOUBLE PRECISION",
        t.TimestampType: "TIMESTAMP WITH TIME ZONE",
        t.TimestampNTZType: "TIMESTAMP",
    }
    as_text = _AS_TEXT
    as_bytes = "CAST({0} AS BLOB)"
    rounding = Rounding(to_part_of_time=True)
    begin = "BEGIN IMMEDIATE"  # one that begins as a reader would not wait for another writer

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        path = re.sub(r"^file:(//)?", "", options.address)
        if not path or path.startswith(":"):
            raise UnsupportedOperationException("Tasks can share an SQLite database only as a file")
        self._path = Path(os.path.abspath(path))
        self._patience = options.number("busy_timeout", 60_000) / 1000
        self._foreign_keys = options.flag("foreign_keys")
        options.allow("user password cascadeTruncate")  # SQLite has no accounts

    def _open(self, path: Path, mode: str = "rw") -> sqlite3.Connection:
        uri = f"{path.as_uri()}?mode={mode}"
        return sqlite3.connect(uri, self._patience, isolation_level=None, uri=True)

    def connect(self) -> Any:
        if not self._path.exists():
            raise FileNotFoundError(f"there is no database {self._path}")
        link = self._open(self._path)
        if self.timeout:
            deadline = time.monotonic() + self.timeout
            link.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
        return link

    def settings(self, link: Any) -> list[str]:
        return [f"PRAGMA foreign_keys = {int(self._foreign_keys)}"]

    def run_script(self, link: Any, sql: str) -> None:
        link.executescript(sql)

    def is_missing_table(self, error: Exception) -> bool:
        return str(error).startswith(("no such table", "there is no database"))

    def is_taken_name(self, error: Exception) -> bool:
        return bool(re.fullmatch(r"table .* already exists", str(error), re.S))

    def quote(self, name: str) -> str:
        # In double quotes, the name of no column would be taken for a string.
        return "`" + name.replace("`", "``") + "`"

    def describe(self, select: str) -> list[Column]:
        self.execute(f"CREATE TEMP VIEW lineal_columns AS {select}")
        found = self.execute("PRAGMA temp.table_info(lineal_columns)")
        columns = [_declared(x[1], x[2]) or self._sampled(x[1], x[2]) for x in found]
        self.execute("DROP VIEW temp.lineal_columns")
        if self.execute("PRAGMA encoding") == [("UTF-8",)]:
            return columns
        return [replace(x, match=Match.NULLS) if x.match is Match.TEXT else x for x in columns]

    def _sampled(self, name: str, native: str) -> Column:
        """A computed column has no declared type."""
        kind = None
        if native.upper() in ("", "NUM", "ANY"):
            values = f"SELECT {self.quote(name)} AS x FROM lineal_columns WHERE x IS NOT NULL"
            found = self.execute(f"SELECT DISTINCT typeof(x) FROM ({values} LIMIT {_SAMPLE})")
            kind = _SAMPLED.get(frozenset(each for (each,) in found))
        fetch = "{0}" if kind else _AS_TEXT
        return Column(name, native, pa.null(), fetch=fetch, read_as=kind or t.StringType())

    def fetch(
        self, select: str, columns: Sequence[Column], rows: int
    ) -> Iterator[Sequence[pa.Array]]:
        cursor = self.closing.enter_context(closing(self.link.execute(select)))
        return in_batches(cursor, rows, lambda values: list(map(self._array, columns, values)))

    def _array(self, column: Column, values: Sequence[Any]) -> pa.Array:
        kind, found = column.kind, set(map(type, values)) - {type(None)}
        with converting(column.name, kind.simpleString(), _ADVICE):
            if isinstance(kind, t.DatetimeType):
                return self._moments(values)
            allowed = _CLASSES.get(kind, {int, float})
            if not found <= allowed:
                odd = next(x for x in values if type(x) in found - allowed)
                raise ValueError(f"{odd!r:.80}")
            if found == {int, float}:  # neither type has all the values of the other
                return pa.array([x if x is None else repr(x) for x in values])
            return pa.array(values)

    def _moments(self, values: Sequence[Any]) -> pa.Array:
        """ISO text, or the milliseconds that Java's driver writes."""
        with suppress(pa.ArrowInvalid, pa.ArrowTypeError):
            return pa.array(values, pa.string()).cast(WALL_CLOCK)
        with suppress(pa.ArrowInvalid, pa.ArrowTypeError):
            return pa.array(values, pa.string()).cast(INSTANT)
        zone = parse_zone(self.zone)
        moments = [
            to_clock(x * 1000, UTC)
            if isinstance(x, int)
            else x
            if x is None
            else datetime.fromisoformat(x)
            for x in values
        ]
        clocks = pa.array([x if x and not x.tzinfo else None for x in moments], WALL_CLOCK)
        zoned = pa.array([x if x and x.tzinfo else None for x in moments], INSTANT)
        return pc.coalesce(zoned, converted(clocks, INSTANT, zone))

    def _file(self, stage: TableName) -> Path:
        return self._path.with_name(f"{self._path.name}-{stage.last}")

    def for_text(self, array: pa.Array) -> pa.Array:
        return as_java_sends(array)

    def create_stage(
        self, stage: TableName, types: Mapping[str, str], like: TableName | None
    ) -> list[Column]:
        # Others may read it no more than they may read the database.
        self._file(stage).touch(self._path.stat().st_mode if self._path.exists() else 0o644)
        with closing(self._open(self._file(stage))) as link:
            link.execute(f"CREATE TABLE staged ({', '.join(map(self.quote, types))})")
        bare = {name: native.removesuffix(" NOT NULL") for name, native in types.items()}
        return [_declared(*each) or Column(*each, pa.null()) for each in bare.items()]

    def insert(
        self, stage: TableName, columns: Sequence[Column], arrays: Sequence[pa.Array]
    ) -> None:
        rows = zip(*map(_bound, columns, arrays))
        with closing(self._open(self._file(stage))) as link:
            link.executescript("PRAGMA synchronous = OFF; BEGIN IMMEDIATE")
            link.executemany(f"INSERT INTO staged VALUES ({', '.join('?' * len(arrays))})", rows)
            link.execute("COMMIT")

    def open_stage(self, stage: TableName) -> str:
        self._open(self._path, "rwc").close()
        self.link.execute("ATTACH ? AS lineal_stage", [f"{self._file(stage).as_uri()}?mode=rw"])
        return "lineal_stage.staged"

    def atomically(self, *statements: str) -> None:
        with self.link:  # closing it frees no lock while a traceback refers to a cursor
            super().atomically(*statements)

    def drop_stage(self, stage: TableName) -> None:
        for suffix in ("", "-journal"):
            Path(f"{self._file(stage)}{suffix}").unlink(missing_ok=True)

    def names_beside(self, table: TableName) -> list[str]:
        names, prefix = os.listdir(self._path.parent), f"{self._path.name}-"
        return [each.removeprefix(prefix) for each in names if each.startswith(prefix)]


def _declared(name: str, native: str) -> Column | None:
    if size := re.fullmatch(r"(?i)(?:NUMERIC|DECIMAL) ?\( *(\d+) *(?:, *(\d+) *)?\)", native):
        holds, read_as = decimal_types(int(size[1]), int(size[2] or 0))
        return Column(name, native, holds, read_as=read_as)
    for pattern, holds, match, kind in _DECLARED:
        if re.search(pattern, native, re.I):
            return Column(name, native, holds, match, read_as=kind)
    return None


def _bound(column: Column, array: pa.Array) -> list[Any]:
    with converting(column.name, "SQLite"):
        if pa.types.is_floating(array.type) and pc.any(pc.is_nan(array)).as_py():
            raise ValueError("NaN would become null")
        if pa.types.is_null(column.holds) and column.native and pa.types.is_string(array.type):
            for text in array.filter(pc.match_substring_regex(array, _NUMERAL)).to_pylist():
                if not re.fullmatch(r"0|-?[1-9]\d{0,17}", text):
                    raise ValueError(f"in a column of type {column.native}, {text!r} is a number")
        if pa.types.is_decimal(array.type):
            return [x if x is None else _number(x) for x in array.to_pylist()]
    if pa.types.is_temporal(array.type):  # as SQLite's own functions print it, for comparisons
        array = pc.replace_substring(array.cast(pa.string()), ".000000", "")
    return list(array.to_pylist())


def _number(value: Decimal) -> int | float:
    if value == int(value) and -(2**63) <= value < 2**63:
        return int(value)
    if Decimal(repr(float(value))) != value:
        raise ValueError(f"{value} has more digits than a double")
    return float(value)
