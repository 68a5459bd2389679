"""Makes tables and puts rows in them. The catalog changes only once the files are published."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from lineal.context.reading import run_over_splits
from lineal.io import partitioning
from lineal.io.commit import MODES, Output
from lineal.io.paths import absolute, is_glob, join
from lineal.io.writing import Layout
from lineal.sql.analyzer.scope import backticked
from lineal.sql.column import Column, call
from lineal.sql.errors import (
    AnalysisException,
    IllegalArgumentException,
    UnsupportedOperationException,
)
from lineal.sql.plans import syntax as s
from lineal.sql.plans.commands import TableSpec
from lineal.sql.providers.finding import in_directory, provider_class
from lineal.sql.saving import as_stored, check_layout, spark_errors, staged
from lineal.sql.tables import definition as d
from lineal.sql.tables import provided
from lineal.sql.tables.assignment import assigned
from lineal.sql.tables.definition import Definition, Name
from lineal.sql.tables.metastore import location_taken
from lineal.sql.tables.source import listing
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
    with tables.lock(key, managed=_path_and_options(spec)[0] is None):
        old = tables.find(key)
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
        table = provided.make(state, table, spec, rows, mode)
    else:
        table = _with_layout(state, table, spec, spec.schema if rows is None else rows.schema)
        _write_first(state, table, rows, mode, old)
    tables.register(table)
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
        mode = "overwrite" if old and old.managed else "error"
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
        # All of an old table goes, even where an INSERT would replace only some partitions.
        _write(state, table, rows, mode, {"partitionOverwriteMode": "static"}, new=True)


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
    _layout(state, table, {})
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
    _write(state, table, rows, "append", _for_one_write(state, table, options))
    state.tables.changed(table)


def _for_one_write(
    state: SessionState, table: Definition, options: Mapping[str, str]
) -> Mapping[str, str]:
    """Options may tune a write. One that is for reading too must be as the table will be read."""
    run = partial(run_over_splits, state.context)
    reading, writing = d.divided_options(table.file_format, options, run)
    own = {key.lower(): value for key, value in table.read_options.items()}
    for key in reading.keys() & writing.keys():
        if key.lower() != "compression" and own.get(key.lower()) != reading[key]:
            raise AnalysisException(
                f"{table.label} was not made with the option {key}={reading[key]!r}, so rows that "
                "were written with it would be misread"
            )
    return writing


def insert(
    name: Name,
    rows: DataFrame,
    overwrite: bool,
    partition: Sequence[tuple[str, s.Syntax | None]] = (),
    columns: Sequence[str] | None = None,
    by_name: bool = False,
    options: Mapping[str, str] | None = None,
) -> None:
    """`partition` has the values that all rows share. An overwrite spares other partitions."""
    state = rows._state
    table, settings = state.tables.get(name, "INSERT"), state.settings
    keys = StructType(table.schema[each] for each in table.partition_by)
    named = _among([x for x, _ in partition], keys, state, "PARTITIONS_NOT_FOUND")
    fixed = {key: value for key, (_, value) in zip(named, partition) if value is not None}
    if named and len(named) < len(keys):
        raise AnalysisException(
            f"[INSERT_PARTITION_COLUMN_MISMATCH] PARTITION must name all of {keys.names}"
        )
    if set(fixed) != set(keys.names[: len(fixed)]):
        raise AnalysisException(f"The columns that have values must be the first of {keys.names}")
    if by_name:
        targets = _among(
            rows.columns, table.schema, state, "INCOMPATIBLE_DATA_FOR_TABLE.EXTRA_COLUMNS"
        )
    elif columns is not None:
        targets = _among(columns, table.schema, state, "UNRESOLVED_COLUMN")
    else:
        targets = [each for each in table.schema.names if each not in fixed]
    for each in fixed.keys() & targets:
        raise AnalysisException(
            f"[INCOMPATIBLE_DATA_FOR_TABLE.EXTRA_COLUMNS] `{each}` is given twice"
        )
    d.check_distinct(targets, settings)
    rows = assigned(rows, table, targets, fixed, by_name)
    mode = "overwrite" if overwrite else "append"
    if not provider_class(state, table.file_format):
        _write(state, table, rows, mode, _for_one_write(state, table, options or {}), fixed)
    elif overwrite and fixed:
        raise UnsupportedOperationException(
            f"INSERT OVERWRITE with PARTITION is not supported for {table.file_format}"
        )
    else:
        provided.write(table, rows, mode, options or {}, None)
    state.tables.changed(table)


def _among(
    names: Sequence[str], schema: StructType, state: SessionState, condition: str
) -> list[str]:
    for name in names:
        if not any(state.settings.same_name(name, each) for each in schema.names):
            raise AnalysisException(
                f"[{condition}] {backticked([name])} is not among the columns {schema.names}"
            )
    return d.declared(names, schema, state.settings)


def truncate(state: SessionState, name: Name) -> None:
    table = state.tables.get(name, "TRUNCATE")
    if not table.managed:
        raise AnalysisException(f"{table.label} is external, and its files cannot be truncated")
    whole = {"partitionOverwriteMode": "static"}
    if provider_class(state, table.file_format):
        provided.write(table, state.table(backticked(name)).limit(0), "overwrite", whole, None)
    else:
        _write(state, table, None, "overwrite", whole)
    state.tables.changed(table)


def _layout(state: SessionState, table: Definition, options: Mapping[str, str]) -> Layout:
    chosen = {key.lower(): value for key, value in (*table.write_options.items(), *options.items())}
    with spark_errors():
        layout = Layout(table.file_format, table.partition_by, chosen, state.session.conf.getAll)
    check_layout(layout, table.schema)
    return layout


def _write(
    state: SessionState,
    table: Definition,
    rows: DataFrame | None,
    mode: str,
    options: Mapping[str, str],
    fixed: Mapping[str, s.Syntax] | None = None,
    new: bool = False,
) -> None:
    tables = state.tables
    layout, within = _layout(state, table, options), ""
    dynamic = layout.dynamic and len(fixed or ()) < len(table.partition_by)
    if fixed and mode == "overwrite" and not dynamic:
        within = _directory(state, table, fixed, layout)
    with spark_errors():
        output = Output(tables.stores, join(table.location, within), mode, dynamic)
    with output:
        parts = [] if rows is None else staged(_arranged(rows, table), layout, output)
        parts = [x._replace(directory=x.directory.removeprefix(within).lstrip("/")) for x in parts]
        if table.buckets:  # Spark tells a file's bucket by the end of its name.
            parts = [x._replace(extension=f"_{x.partition:05d}{x.extension}") for x in parts]
        with tables.lock(table.name, table.managed):
            if new:
                tables.propose(table, output.id)
            elif not (now := tables.find(table.name)) or now.id != table.id:
                raise AnalysisException(f"{table.label} was replaced or dropped during this write")
            output.publish(parts)


def _directory(
    state: SessionState, table: Definition, fixed: Mapping[str, s.Syntax], layout: Layout
) -> str:
    """That of the rows whose first partition columns have these values."""
    keys = StructType(table.schema[each] for each in table.partition_by[: len(fixed)])
    row = assigned(state.session.range(1).select(), table._replace(schema=keys), [], fixed)
    [batch] = row.toArrow().combine_chunks().to_batches()
    return str(partitioning.directories(batch, keys.names, layout.zone)[0].as_py())


def _arranged(rows: DataFrame, table: Definition) -> DataFrame:
    """With a partition for each bucket, chosen by Spark's hash."""
    if not table.buckets:
        return rows
    count, keys, order = table.buckets
    hashed = call("hash", *(Column(s.Name((each,))) for each in keys))
    rows = rows.repartitionById(count, hashed)
    by = [Column(s.Name((each,))) for each in (*table.partition_by, *order)]
    return rows.sortWithinPartitions(by) if order else rows
