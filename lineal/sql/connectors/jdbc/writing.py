"""A write, which touches its table only at the end.

    driver: create a stage -> tasks: add rows, marked with their attempt -> driver: copy the rows
    of the attempts that won into the table, in one step, and drop the stage

Only the driver creates anything. So an attempt that outlives its job finds no stage and fails,
and leaves nothing behind.
"""

import secrets
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from lineal.errors import LinealError
from lineal.sql import datasource as d
from lineal.sql.connectors.jdbc.columns import Column
from lineal.sql.connectors.jdbc.database import Database, TableName, TakenName
from lineal.sql.connectors.jdbc.stages import new_stage, spare_for, sweep
from lineal.sql.connectors.jdbc.values import converted, converting
from lineal.sql.errors import AnalysisException, QueryExecutionException
from lineal.types import datatypes as t
from lineal.types.arrow import find_name
from lineal.types.zones import parse_zone

_MOST_BYTES = 32 << 20


@dataclass(frozen=True)
class Target:
    """What is written to, and how."""

    table: TableName
    mode: str
    truncate: bool
    table_options: str
    column_types: dict[str, t.DataType]
    rows_at_once: int


@dataclass(frozen=True)
class Staged(d.WriterCommitMessage):
    attempt: int
    rows: int


class JdbcWriter(d.DataSourceArrowWriter):
    def __init__(self, database: Database, target: Target, schema: t.StructType) -> None:
        self._database, self._target, table = database, target, target.table
        self._stage = new_stage(table)
        self._mark = self._stage.last  # the column of attempts, under a name that no other has
        sweep(database, table)
        with database.session() as db:
            exists, overwrite = database.exists(table), target.mode == "overwrite"
            if exists and overwrite:
                db.check_replaceable(table, target.truncate)
            self._keeps_table = exists and (
                target.truncate if overwrite else target.mode == "append"
            )
            self._types = (self._old_types if self._keeps_table else self._new_types)(db, schema)
            pairs = zip(self._types.items(), schema, strict=True)
            types = {name: db.staged_type(native, x.dataType) for (name, native), x in pairs}
            types[self._mark] = db.type_name(t.LongType())
            try:
                with db.guard():
                    self._columns = db.create_stage(
                        self._stage, types, table if self._keeps_table else None
                    )
            except QueryExecutionException as error:
                raise QueryExecutionException(
                    f"A write needs a staging table beside {table}, and cannot make one. {error}"
                ) from None

    def _old_types(self, db: Database, schema: t.StructType) -> dict[str, str]:
        found = {x.name: x.native for x in db.describe(f"SELECT * FROM {self._target.table}")}
        names = [resolved(name, found, "the table") for name in schema.names]
        return {name: found[name] for name in names}

    def _new_types(self, db: Database, schema: t.StructType) -> dict[str, str]:
        given, options = self._target.column_types, self._target.table_options
        chosen = {resolved(x, schema.names, "what is written"): given[x] for x in given}
        fields = [t.StructField(x.name, chosen.get(x.name, x.dataType), x.nullable) for x in schema]
        return {each.name: db.column_type(each, options) for each in fields}

    def write(self, iterator: Iterator[pa.RecordBatch]) -> Staged:
        attempt, rows = secrets.randbits(62), 0
        # The iterator's errors must stay as they are: the scheduler recovers from some.
        with self._database.unguarded_session() as db:
            for batch in _regrouped(iterator, self._target.rows_at_once):
                arrays = list(map(self._converted, self._columns, batch.columns))
                arrays.append(pa.repeat(attempt, len(batch)))
                with db.guard():
                    db.insert(self._stage, self._columns, arrays)
                rows += len(batch)
        return Staged(attempt, rows)

    def _converted(self, column: Column, array: pa.Array) -> pa.Array:
        if pa.types.is_null(column.holds):
            return array
        zone, rounding = parse_zone(self._database.zone), self._database.rounding
        with converting(column.name, column.native or "the table"):
            if pa.types.is_string(column.holds):
                array = self._database.for_text(array)
            return converted(array, column.holds, zone, rounding)

    def commit(self, messages: list[Staged]) -> None:
        try:
            self._commit(messages)
        except TakenName:  # a rival made the table first, so none of these rows is in it
            self._commit(messages)
        with suppress(LinealError):  # the rows are in, and an error would invite writing them again
            self.abort(messages)

    def _commit(self, messages: list[Staged]) -> None:
        with self._database.session() as db:
            attempts = ", ".join(str(each.attempt) for each in messages)
            winners = f"FROM {db.open_stage(self._stage)} WHERE {self._mark} IN ({attempts})"
            found = int(db.execute(f"SELECT count(*) {winners}")[0][0])
            if found != (sent := sum(each.rows for each in messages)):
                raise QueryExecutionException(
                    f"{db.title} has {found} of the {sent} rows that were sent, so none is written"
                )
            names = ", ".join(map(db.quote, self._types))
            values = ", ".join(map(db.unstaged, self._columns[:-1]))
            self._publish(db, f"({names}) SELECT {values} {winners}")

    def _publish(self, db: Database, rows: str) -> None:
        table, mode, spare = self._target.table, self._target.mode, spare_for(self._stage)
        exists = self._keeps_table or self._database.exists(table)
        if exists and mode == "overwrite":  # it may have changed while the job ran
            db.check_replaceable(table, self._keeps_table)
        if exists and mode == "append":
            db.append(table, rows)
        elif self._keeps_table:
            db.refill(table, rows, spare)
        elif not exists or mode == "overwrite":
            body = f"({db.definitions(self._types)}) {db.table_options(self._target.table_options)}"
            db.create(table, body, rows, spare, exists)
        elif mode == "error":
            raise AnalysisException(
                f"[TABLE_OR_VIEW_ALREADY_EXISTS] The table {table} was made while this job ran"
            )

    def abort(self, messages: list[Any]) -> None:
        with self._database.session() as db:
            db.drop_stage(self._stage)


def resolved(name: str, names: Collection[str], where: str) -> str:
    if (found := find_name(name, names)) is None:
        raise AnalysisException(
            f"[COLUMN_NOT_DEFINED_IN_TABLE] `{name}` is not a column of {where}: {list(names)}"
        )
    return found


def _regrouped(batches: Iterator[pa.RecordBatch], rows: int) -> Iterator[pa.RecordBatch]:
    """Each has so many rows, unless they are very wide or the last."""
    held: list[pa.RecordBatch] = []
    count = size = 0
    for batch in batches:
        while len(batch):
            held.append(batch.slice(0, rows - count))
            batch = batch.slice(len(held[-1]))
            count, size = count + len(held[-1]), size + held[-1].nbytes
            if count == rows or size >= _MOST_BYTES:
                yield pa.concat_batches(held)
                held, count, size = [], 0, 0
    if held:
        yield pa.concat_batches(held)
