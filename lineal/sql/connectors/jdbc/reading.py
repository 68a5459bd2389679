"""A scan: one SELECT for each partition, streamed as Arrow batches."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import pyarrow as pa

from lineal.sql import datasource as d
from lineal.sql.connectors.jdbc.columns import Column, Match
from lineal.sql.connectors.jdbc.database import Database
from lineal.sql.connectors.jdbc.filters import column_of, condition_sql
from lineal.sql.connectors.jdbc.values import converted, converting
from lineal.types import datatypes as t
from lineal.types.arrow import to_arrow
from lineal.types.zones import parse_zone

# What is fetched when only the number of rows matters.
_ONE = Column("", "", pa.int32(), fetch="1")
_ADVICE = "Choose another type with the option `customSchema`, or change the value in a `query`"


@dataclass(frozen=True)
class Relation:
    """What is read, and how."""

    source: str  # SQL to follow FROM
    preamble: str
    rows_at_once: int
    push_filters: bool
    push_limit: bool

    def select(self, items: str) -> str:
        return f"{self.preamble}SELECT {items} FROM {self.source}\n"


class JdbcReader(d.DataSourceReader):
    def __init__(
        self,
        database: Database,
        relation: Relation,
        columns: dict[str, Column],
        schema: t.StructType,
        parts: list[str | None],
    ) -> None:
        self._database, self._relation, self._parts = database, relation, parts
        self._kinds, self._names = schema.by_name(), schema.names
        self._columns = {x.name: self._fetched(columns[x.name], x.dataType) for x in schema}
        self._conditions: list[str] = []
        self._limit: int | None = None

    def _fetched(self, column: Column, kind: t.DataType) -> Column:
        if not isinstance(kind, t.StringType) or column.kind in (kind, t.BinaryType()):
            return column
        match = Match.NEVER if column.match is Match.NEVER else Match.NULLS
        text = self._database.as_text
        return replace(column, holds=pa.string(), read_as=None, match=match, fetch=text)

    def pushFilters(self, filters: list[d.Filter]) -> Iterable[d.Filter]:
        if not self._relation.push_filters:
            return filters
        left = []
        for each in filters:
            name = column_of(each)
            if sql := condition_sql(self._database, each, self._columns[name], self._kinds[name]):
                self._conditions.append(sql)
            else:
                left.append(each)
        return left

    def pruneColumns(self, names: list[str]) -> bool:
        self._names = names
        return True

    def pushLimit(self, limit: int) -> None:
        self._limit = limit if self._relation.push_limit else None

    def describe(self) -> dict[str, str]:
        source = self._database.secrets.hide(self._relation.source)
        shown = {"Table": " ".join(source.split()), "Partitions": str(len(self._parts))}
        return shown if self._limit is None else shown | {"PushedLimit": str(self._limit)}

    def partitions(self) -> list[d.InputPartition]:
        return [d.InputPartition(each) for each in self._parts]

    def read(self, partition: d.InputPartition) -> Iterator[pa.RecordBatch]:
        columns = [self._columns[name] for name in self._names] or [_ONE]
        with self._database.session() as db:
            select = self._select(columns, partition.value)
            for arrays in db.fetch(select, columns, self._relation.rows_at_once):
                if self._names:
                    arrays = list(map(self._converted, self._names, arrays))
                yield pa.record_batch(list(arrays), names=self._names or ["one"])

    def _select(self, columns: list[Column], part: str | None) -> str:
        db = self._database
        items = [each.fetch.format(db.quote(each.name)) for each in columns]
        sql = self._relation.select(db.select_list(items))
        if conditions := [*filter(None, [part]), *self._conditions]:
            # The line ends any comment in a predicate of the program's.
            sql += "WHERE " + " AND ".join(f"({each}\n)" for each in conditions)
        return sql if self._limit is None else f"{sql} LIMIT {self._limit}"

    def _converted(self, name: str, array: pa.Array) -> pa.Array:
        kind = self._kinds[name]
        with converting(name, kind.simpleString(), _ADVICE):
            return converted(array, to_arrow(kind), parse_zone(self._database.zone))
