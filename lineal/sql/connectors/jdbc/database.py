"""What the connector needs of a database. Each dialect is a subclass, and differs from this SQL.

A `Database` holds only settings, and so can be sent to a task. `session` gives a copy that
connects when it is first used.
"""

import copy
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import pyarrow as pa

from lineal.errors import LinealError
from lineal.sql.connectors.jdbc.columns import Column
from lineal.sql.connectors.jdbc.options import Options
from lineal.sql.connectors.jdbc.values import Rounding
from lineal.sql.errors import (
    AnalysisException,
    IllegalArgumentException,
    QueryExecutionException,
    UnsupportedOperationException,
)
from lineal.sql.settings import TIME_ZONE, default_of
from lineal.types import datatypes as t

_PART = r'(?:[\w$]+|"(?:[^"]|"")+"|`(?:[^`\\]|``)+`)'
_TABLE = re.compile(rf"\s*((?:{_PART}\.){{0,2}})({_PART})\s*")
_BYTES_AT_ONCE = 16 << 20


class MissingTable(AnalysisException):
    """The database has no table of that name."""


class TakenName(QueryExecutionException):
    """A table was not made, as the database has one of that name."""


class TableName(NamedTuple):
    """As the program spelled it, so that the database folds its case as in any other SQL."""

    prefix: str  # with its dot
    last: str

    @classmethod
    def parse(cls, text: str) -> "TableName":
        if not (found := _TABLE.fullmatch(text)):
            raise IllegalArgumentException("To write, `dbtable` must be the name of a table")
        return cls(found[1], found[2])

    def __str__(self) -> str:
        return self.prefix + self.last

    def beside(self, name: str) -> "TableName":
        return self._replace(last=name)


def unquoted(part: str) -> str:
    mark = part[:1]
    return part[1:-1].replace(mark * 2, mark) if mark in ('"', "`") else part


def in_batches(
    cursor: Any, most: int, arrays_of: Callable[[list[Any]], list[pa.Array]]
) -> Iterator[list[pa.Array]]:
    """A cursor's rows. Batches begin small, and grow only as far as the rows' width allows."""
    count = min(most, 16)
    while some := cursor.fetchmany(count):
        arrays = arrays_of(list(zip(*some)))
        width = sum(each.nbytes for each in arrays) // len(some) + 1
        count = min(most, count * 8, _BYTES_AT_ONCE // width + 1)
        yield arrays


class Database(ABC):
    title: ClassVar[str]
    # The types of a new table's columns, beyond those of standard SQL.
    own_types: ClassVar[Mapping[type[t.DataType], str]] = {}
    # SQL for: any value as text; text as UTF-8; whether bytes hold others; whether a float is NaN,
    # where that does not sort last.
    as_text: ClassVar[str]
    as_bytes: ClassVar[str]
    contains: ClassVar[str] = "instr({0}, {1}) > 0"
    is_nan: ClassVar[str | None] = None
    rows_at_once: ClassVar[int] = 10_000
    rounding: ClassVar[Rounding] = Rounding(to_integers=True, to_part_of_time=True)  # on writing
    begin: ClassVar[str] = "BEGIN"
    closing: ExitStack  # of a session

    def __init__(self, options: Options) -> None:
        self.secrets = options.secrets
        self.timeout = options.number("queryTimeout")
        self.opening = options.text("sessionInitStatement")
        # That of times with no zone. Spark's is the JVM's, whatever the session's may be.
        self.zone = str(default_of(TIME_ZONE))

    # Connections

    @contextmanager
    def session(self) -> Iterator[Self]:
        with self.guard(), self.unguarded_session() as session:
            yield session

    @contextmanager
    def unguarded_session(self) -> Iterator[Self]:
        session = copy.copy(self)
        with ExitStack() as session.closing:
            yield session

    @contextmanager
    def guard(self) -> Iterator[None]:
        """A driver's error leaves as one of lineal's, with no password and nothing chained."""
        try:
            yield
        except LinealError:
            raise
        except Exception as error:
            text = self.secrets.hide(f"{self.title}: {str(error).strip() or repr(error)}")
            failure: LinealError = QueryExecutionException(text)
            if self.is_missing_table(error):
                failure = MissingTable(f"[TABLE_OR_VIEW_NOT_FOUND] {text}")
            elif self.is_taken_name(error):
                failure = TakenName(text)
            try:
                raise failure from None
            finally:
                failure.__context__ = None

    @cached_property
    def link(self) -> Any:
        link = self.connect()
        self.closing.callback(link.close)
        for statement in filter(None, [*self.settings(link), self.opening]):
            self.run_script(link, statement)
        return link

    @abstractmethod
    def connect(self) -> Any:
        """A connection on which each statement commits."""

    def settings(self, link: Any) -> list[str]:
        """The statements that begin a session."""
        return []

    def run_script(self, link: Any, sql: str) -> None:
        link.cursor().execute(sql)

    def execute(self, sql: str) -> list[Any]:
        cursor = self.link.cursor()
        cursor.execute(sql)
        return list(cursor.fetchall()) if cursor.description else []

    @abstractmethod
    def is_missing_table(self, error: Exception) -> bool: ...

    @abstractmethod
    def is_taken_name(self, error: Exception) -> bool: ...

    # SQL

    def quote(self, name: str) -> str:
        return '"' + name.replace('"', '""') + '"'

    def string(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def blob(self, data: bytes) -> str:
        return f"X'{data.hex()}'"

    def literal(self, value: Any, column: Column) -> str:
        """To compare with `column.compared`. A time is on the column's clock, or else in UTC."""
        if isinstance(value, datetime):
            return self.string(value.isoformat(" "))
        if isinstance(value, date | str):
            return self.string(str(value))
        return format(value, "f") if isinstance(value, Decimal) else repr(value)

    def type_name(self, kind: t.DataType) -> str:
        if name := self.own_types.get(type(kind)):
            return name
        if isinstance(
            kind, t.DecimalType | t.CharType | t.VarcharType | t.IntegralType | t.DateType
        ):
            return kind.simpleString().upper()
        raise UnsupportedOperationException(f"{self.title} has no type for {kind.simpleString()}")

    def column_type(self, field: t.StructField, table_options: str) -> str:
        return self.type_name(field.dataType) + ("" if field.nullable else " NOT NULL")

    def definitions(self, types: Mapping[str, str]) -> str:
        return ", ".join(f"{self.quote(name)} {native}" for name, native in types.items())

    # Reading

    @abstractmethod
    def describe(self, select: str) -> list[Column]:
        """The columns of a query, found without running it if that can be done."""

    @abstractmethod
    def fetch(
        self, select: str, columns: Sequence[Column], rows: int
    ) -> Iterator[Sequence[pa.Array]]:
        """A query's columns, about so many rows at a time, in types that `converted` takes."""

    def select_list(self, items: Sequence[str]) -> str:
        return ", ".join(items)

    def exists(self, table: object) -> bool:
        try:
            with self.session() as other:  # whose error cannot spoil a transaction here
                other.execute(f"SELECT 1 FROM {table} WHERE 1 = 0")
        except MissingTable:
            return False
        return True

    # Writing

    def staged_type(self, native: str, kind: t.DataType) -> str:
        """In which values of that kind wait for a column of the type `native`."""
        return native

    def for_text(self, array: pa.Array) -> pa.Array:
        """Values for a column of text, where Arrow would spell them otherwise than Spark does."""
        return array

    def create_stage(
        self, stage: TableName, types: Mapping[str, str], like: TableName | None
    ) -> list[Column]:
        """Make the table, and describe it. All columns but the last are as in `like`, if given."""
        self.execute(f"CREATE TABLE {stage} ({self.definitions(types)})")
        return self.describe(f"SELECT * FROM {stage}")

    @abstractmethod
    def insert(
        self, stage: TableName, columns: Sequence[Column], arrays: Sequence[pa.Array]
    ) -> None:
        """Add rows, in the types that the columns hold, and keep no lock afterwards."""

    def open_stage(self, stage: TableName) -> str:
        """What to select its rows from."""
        return str(stage)

    def unstaged(self, column: Column) -> str:
        return self.quote(column.name)

    def drop_stage(self, stage: TableName) -> None:
        self.execute(f"DROP TABLE IF EXISTS {stage}")

    @abstractmethod
    def names_beside(self, table: TableName) -> list[str]:
        """Those among which other jobs' stages are."""

    def check_replaceable(self, table: TableName, truncate: bool) -> None:  # noqa: B027
        """Refuse an overwrite that could not be undone, or that would reach other tables."""

    def append(self, table: TableName, rows: str) -> None:
        """`rows` is what follows the table's name in an INSERT."""
        self.execute(f"INSERT INTO {table} {rows}")

    def refill(self, table: TableName, rows: str, spare: TableName) -> None:
        """Replace the rows and keep the table."""
        self.atomically(self.emptying(table), f"INSERT INTO {table} {rows}")

    def emptying(self, table: TableName) -> str:
        return f"DELETE FROM {table}"

    def create(self, table: TableName, body: str, rows: str, spare: TableName, old: bool) -> None:
        """Make the table with its rows, in place of an `old` one. `spare` is a free name."""
        dropping = [f"DROP TABLE {table}"] if old else []
        self.atomically(*dropping, f"CREATE TABLE {table} {body}", f"INSERT INTO {table} {rows}")

    def table_options(self, given: str) -> str:
        return given

    def atomically(self, *statements: str) -> None:
        """If one fails, closing the session undoes the others."""
        for statement in (self.begin, *statements, "COMMIT"):
            self.execute(statement)


class RenamingDatabase(Database):
    """One with no DDL in transactions: a table is filled under another name, and then renamed."""

    def create(self, table: TableName, body: str, rows: str, spare: TableName, old: bool) -> None:
        try:
            self.execute(f"CREATE TABLE {spare} {body}")
            self.append(spare, rows)
            if old:
                self.swap(table, spare)
            else:
                self.execute(f"RENAME TABLE {spare} TO {table}")
        finally:
            with suppress(LinealError), self.session() as other:  # or else a later job sweeps it
                other.drop_stage(spare)

    def swap(self, table: TableName, spare: TableName) -> None:
        # No longer than `spare`, as MySQL renames the table's foreign keys after it.
        aside = spare.beside(f"{spare.last.removesuffix('_new')}_old")
        self.execute(f"RENAME TABLE {table} TO {aside}, {spare} TO {table}, {aside} TO {spare}")

    def quote(self, name: str) -> str:
        return "`" + name.replace("`", "``") + "`"

    def schema_of(self, table: TableName) -> str:
        """As SQL."""
        return self.string(unquoted(table.prefix[:-1])) if table.prefix else "database()"
