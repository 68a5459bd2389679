"""Makes tables. The catalog changes only once the files are published."""

from __future__ import annotations

import os
from functools import partial
from typing import TYPE_CHECKING

from lineal.context.reading import run_over_splits
from lineal.io.commit import MODES
from lineal.io.paths import absolute, is_glob
from lineal.sql.column import Column
from lineal.sql.errors import (
    AnalysisException,
    IllegalArgumentException,
    UnsupportedOperationException,
)
from lineal.sql.plans import syntax as s
from lineal.sql.plans.commands import TableSpec
from lineal.sql.providers.finding import in_directory, provider_class
from lineal.sql.saving import as_stored, spark_errors
from lineal.sql.tables import definition as d
from lineal.sql.tables import provided
from lineal.sql.tables.assignment import assigned
from lineal.sql.tables.definition import Definition
from lineal.sql.tables.metastore import location_taken
from lineal.sql.tables.source import listing
from lineal.sql.tables.writing import for_one_write, layout_of, write_files
from lineal.types.datatypes import StructType

if TYPE_CHECKING:
    from lineal.sql.dataframe import DataFrame
    from lineal.sql.state import SessionState


def create(state: SessionState, spec: TableSpec, rows: DataFrame | None, mode: str) -> None:
    """`mode` says what to do if there is such a table already."""
    tables, mode = state.tables, checked_mode(mode)
    key = tables.key(spec.name)
    tables.database(key[0])
    d.check_name(key[1])
    managed = _path_and_options(spec)[0] is None
    with tables.lock(key, managed):
        old = tables.find(key)
        if old and not managed and tables.inherited(old):
            old = None  # it is only hidden, for this program
        if not old or mode == "overwrite":
            return _make(state, spec, rows, mode, old)
    if mode == "append" and rows is not None:
        _append(old, spec, rows)
    elif mode != "ignore":
        raise AnalysisException(
            f"[TABLE_OR_VIEW_ALREADY_EXISTS] There is already a table {old.label}"
        )


def replace(state: SessionState, spec: TableSpec, rows: DataFrame | None) -> None:
    if not in_directory(state, spec.file_format or ""):
        raise UnsupportedOperationException(
            "CREATE OR REPLACE TABLE is not supported for tables of plain files, as in Spark. "
            "Use DROP TABLE or INSERT OVERWRITE"
        )
    options = {**spec.options, "overwriteSchema": "true"}
    create(state, spec._replace(options=options), rows, "overwrite")


def checked_mode(mode: str) -> str:
    if mode.lower() not in MODES:
        raise IllegalArgumentException(f"unknown save mode {mode!r}; use one of {', '.join(MODES)}")
    return mode.lower()


def _make(
    state: SessionState, spec: TableSpec, rows: DataFrame | None, mode: str, old: Definition | None
) -> None:
    tables, table = state.tables, _placed(state, spec, old)
    if provider_class(state, table.file_format):
        tables.check_recordable(table)
        if old and old.location == table.location != "" and old.file_format != table.file_format:
            raise AnalysisException(f"{old.label} is {old.file_format}. Drop it to change that")
        if table.managed and tables.is_aside(table.name):
            tables.delete_files(table)
        table = provided.make(state, table, spec, rows, mode)
    else:
        table = _with_layout(state, table, spec, spec.schema if rows is None else rows.schema)
        _write_first(state, table, rows, mode, old)
    tables.register(table, old)
    if old and old.location != table.location:
        tables.changed(old)
        tables.delete_files(old)


def _write_first(
    state: SessionState,
    table: Definition,
    rows: DataFrame | None,
    mode: str,
    old: Definition | None,
) -> None:
    tables = state.tables
    store = tables.stores.at(table.location)
    if table.managed:
        mode = "overwrite" if (old and old.managed) or tables.is_aside(table.name) else "error"
    elif mode not in ("append", "overwrite"):
        if rows is not None and store.children(table.location):
            raise location_taken(table.name, table.location)
        mode = "append"
    if rows is not None:
        rows = rows.select([Column(s.Name((each,))) for each in table.schema.names])
    if (
        rows is not None
        or table.managed
        or not (store.stat(table.location) or is_glob(table.location))
    ):
        # All of a managed table goes, even where an INSERT would replace only some partitions.
        whole = {"partitionOverwriteMode": "static"} if table.managed else {}
        write_files(state, table, rows, mode, whole, new=True)


def _placed(state: SessionState, spec: TableSpec, old: Definition | None) -> Definition:
    """With its name, format and place, but as yet no columns."""
    tables, key = state.tables, state.tables.key(spec.name)
    path, options = _path_and_options(spec)
    default = str(state.session.conf.get("spark.sql.sources.default"))
    source = (spec.file_format or default).lower()
    managed = path is None
    if provider_class(state, source) and not in_directory(state, source):
        location, managed, options = "", False, dict(spec.options)
    elif path is not None:
        with spark_errors():
            location = absolute(path, tables.stores.default)
    else:
        location = old.location if old and old.managed else tables.managed_location(key)
    about = spec.comment, spec.properties, os.urandom(8).hex()
    return Definition(key, location, managed, StructType(), source, options, {}, (), None, *about)


def _with_layout(
    state: SessionState, table: Definition, spec: TableSpec, schema: StructType | None
) -> Definition:
    settings, run = state.settings, partial(run_over_splits, state.context)
    reading, writing = d.divided_options(table.file_format, table.read_options, run)
    table = table._replace(read_options=reading, write_options=writing)
    partition_by = spec.partition_by
    if schema is None and table.managed:
        raise AnalysisException(f"[UNABLE_TO_INFER_SCHEMA] {table.label} needs columns or a path")
    if schema is None:
        files = listing(state, table)
        schema, partition_by = files.schema, partition_by or files.partition_columns
    d.check_distinct(schema.names, settings)
    keys = d.declared(partition_by, schema, settings)
    stored = as_stored(schema)
    for field, original in zip(stored, schema):
        field.metadata = original.metadata
    columns = [*(x for x in stored if x.name not in keys), *(stored[x] for x in keys)]
    table = table._replace(
        schema=StructType(columns),
        partition_by=keys,
        buckets=d.checked_buckets(spec, schema, settings),
    )
    layout_of(state, table, {})
    return table


def _path_and_options(spec: TableSpec) -> tuple[str | None, dict[str, str]]:
    paths = [value for key, value in spec.options.items() if key.lower() == "path"]
    if paths[1:]:
        raise AnalysisException("A table has one location: give LOCATION or the option `path`")
    options = {key: value for key, value in spec.options.items() if key.lower() != "path"}
    return paths[0] if paths else None, options


def _append(table: Definition, spec: TableSpec, rows: DataFrame) -> None:
    """Columns are matched by name. What is said of the layout must be what the table has."""
    state, schema = rows._state, table.schema
    settings, (path, options) = state.settings, _path_and_options(spec)
    if provider_class(state, table.file_format):
        if spec.file_format not in (None, table.file_format):
            raise AnalysisException(f"The format of {table.label} is {table.file_format}")
        if (
            path
            and table.location
            and absolute(path, state.tables.stores.default) != table.location
        ):
            raise AnalysisException(f"The location of {table.label} is {table.location}")
        return provided.write(table, rows, "append", options, spec)
    if len(rows.columns) != len(schema):
        raise AnalysisException(f"{table.label} has the columns {schema.names}, not {rows.columns}")
    said = {
        "format": (spec.file_format, table.file_format),
        "location": (path and absolute(path, state.tables.stores.default), table.location),
        "partitioning": (d.declared(spec.partition_by, schema, settings), table.partition_by),
        "bucketing": (d.checked_buckets(spec, schema, settings), table.buckets),
    }
    for what, (given, actual) in said.items():
        if given and given != actual:
            raise AnalysisException(f"The {what} of {table.label} is {actual}, and not {given}")
    rows = assigned(rows, table, d.declared(rows.columns, schema, settings), {}, True)
    write_files(state, table, rows, "append", for_one_write(state, table, options))
    state.tables.changed(table)
