"""Spark's JDBC options, and the readers and writers that they ask for."""

from __future__ import annotations

import re
from collections.abc import MutableMapping
from typing import TYPE_CHECKING

from lineal.sql.column import as_type
from lineal.sql.connectors.jdbc.columns import Column
from lineal.sql.connectors.jdbc.database import TableName, unquoted
from lineal.sql.connectors.jdbc.dialects import database_for
from lineal.sql.connectors.jdbc.options import Options
from lineal.sql.connectors.jdbc.partitioning import Partitioning
from lineal.sql.connectors.jdbc.reading import JdbcReader, Relation
from lineal.sql.connectors.jdbc.writing import JdbcWriter, Target, resolved
from lineal.sql.datasource import TableDataSource
from lineal.sql.errors import (
    AnalysisException,
    IllegalArgumentException,
    UnsupportedOperationException,
)
from lineal.sql.plans.types import type_named
from lineal.sql.settings import TIME_ZONE
from lineal.types import datatypes as t
from lineal.types.merging import leaves, map_leaves

if TYPE_CHECKING:
    from lineal.sql.dataframe import DataFrame

# A write is one step at any isolation level, and lineal computes what it does not push down.
# The last few are given by habit to every format.
_IDLE = """driver isolationLevel pushDownAggregate pushDownOffset pushDownTableSample pushDownJoin
    header inferSchema mergeSchema overwriteSchema"""
_BOUNDED = re.compile(r"(`(?:[^`]|``)+`|\w+)\s+(var)?char\s*\(\s*(\d+)", re.I)


class JdbcSource(TableDataSource):
    def __init__(self, options: MutableMapping[str, str]) -> None:
        super().__init__(options)
        given = Options(options)
        self._database = database = database_for(given)
        self._table, query = given.text("dbtable").strip(), given.text("query").strip()
        self._partitioning = Partitioning(given)
        if bool(self._table) == bool(query):
            raise IllegalArgumentException("Give one of the options `dbtable` and `query`")
        if query and self._partitioning.column:
            raise IllegalArgumentException(
                "`partitionColumn` needs `dbtable`, which may be a query: (SELECT ...) AS name"
            )
        # Programs give MySQL's Java driver the least integer to make it stream.
        fetch_size = max(given.number("fetchsize", least=-(2**31)), 0)
        self._relation = Relation(
            self._table or f"({query.rstrip(';')}\n) AS lineal_query",
            f"{given.text('prepareQuery')}\n".lstrip(),
            fetch_size or database.rows_at_once,
            given.flag("pushDownPredicate", True),
            given.flag("pushDownLimit", True),
        )
        self._custom = _columns_in(given, "customSchema")
        self._keeps_clocks = given.flag("preferTimestampNTZ")
        self._writing = (
            given.flag("truncate"),
            given.text("createTableOptions"),
            _columns_in(given, "createTableColumnTypes"),
            given.number("batchsize", database.rows_at_once, least=1),
        )
        given.allow(_IDLE)
        given.refuse_the_rest()
        self._columns: dict[str, Column] | None = None

    @classmethod
    def name(cls) -> str:
        return "jdbc"

    def exists(self) -> bool:
        return self._database.exists(TableName.parse(self._table))

    def refresh(self) -> None:
        self._columns = None

    def _described(self) -> dict[str, Column]:
        if self._columns is None:
            with self._database.session() as db:
                found = db.describe(self._relation.select("*"))
            if len(columns := {each.name: each for each in found}) < len(found):
                raise AnalysisException(
                    f"[COLUMN_ALREADY_EXISTS] Columns share a name in {[x.name for x in found]}"
                )
            self._columns = columns
        return self._columns

    def schema(self) -> t.StructType:
        columns = self._described()
        kinds = {name: map_leaves(each.kind, self._shown) for name, each in columns.items()}
        for name, kind in self._custom.items():
            kinds[resolved(name, columns, "the table")] = as_type(kind)
        self._parts()  # so that wrong bounds are an error of `load`
        return t.StructType.of(kinds.items())

    def _shown(self, kind: t.DataType) -> t.DataType:
        is_clock = isinstance(kind, t.TimestampNTZType)
        return t.TimestampType() if is_clock and not self._keeps_clocks else kind

    def _parts(self) -> list[str | None]:
        zone = str(self.spark.conf.get(TIME_ZONE))
        return self._partitioning.conditions(self._database, self._described(), zone)

    def reader(self, schema: t.StructType) -> JdbcReader:
        found = self._described()
        columns = {name: found[resolved(name, found, "the table")] for name in schema.names}
        return JdbcReader(self._database, self._relation, columns, schema, self._parts())

    def prepare(self, rows: DataFrame) -> DataFrame:
        rows, most = super().prepare(rows), self._partitioning.count
        if not rows.columns:
            raise AnalysisException("A database's table needs at least one column")
        for kind in leaves(rows.schema):
            if isinstance(kind, t.AnsiIntervalType | t.CalendarIntervalType):
                raise UnsupportedOperationException("Cast an interval before writing it by JDBC")
        return rows.coalesce(most) if most else rows

    def writer(self, schema: t.StructType, overwrite: bool) -> JdbcWriter:
        target = Target(TableName.parse(self._table), self.mode, *self._writing)
        return JdbcWriter(self._database, target, schema)


def _columns_in(options: Options, name: str) -> dict[str, t.DataType]:
    if not (text := options.text(name).strip()):
        return {}
    if not isinstance(found := type_named(text), t.StructType):
        raise IllegalArgumentException(f"`{name}` must list columns, as in: id BIGINT, name STRING")
    kinds = found.by_name()
    for column, varying, length in _BOUNDED.findall(text):  # the parser drops the lengths
        if unquoted(column) in kinds:
            kinds[unquoted(column)] = (t.VarcharType if varying else t.CharType)(int(length))
    return kinds
