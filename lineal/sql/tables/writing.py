"""Puts rows in a table."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from lineal.context.reading import run_over_splits
from lineal.io import partitioning
from lineal.io.commit import Output
from lineal.io.paths import join
from lineal.io.writing import Layout
from lineal.sql.analyzer.scope import backticked
from lineal.sql.column import Column, call
from lineal.sql.errors import (
    AnalysisException,
    UnsupportedOperationException,
)
from lineal.sql.plans import syntax as s
from lineal.sql.providers.finding import provider_class
from lineal.sql.saving import check_layout, spark_errors, staged
from lineal.sql.tables import definition as d
from lineal.sql.tables import provided
from lineal.sql.tables.assignment import assigned
from lineal.sql.tables.definition import Definition, Name
from lineal.types.datatypes import StructType

if TYPE_CHECKING:
    from lineal.sql.dataframe import DataFrame
    from lineal.sql.state import SessionState


def for_one_write(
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
    table, settings = (
        provided.behind_view(state, name) or state.tables.get(name, "INSERT"),
        state.settings,
    )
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
        write_files(state, table, rows, mode, for_one_write(state, table, options or {}), fixed)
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
        write_files(state, table, None, "overwrite", whole)
    state.tables.changed(table)


def layout_of(state: SessionState, table: Definition, options: Mapping[str, str]) -> Layout:
    chosen = {key.lower(): value for key, value in (*table.write_options.items(), *options.items())}
    with spark_errors():
        layout = Layout(table.file_format, table.partition_by, chosen, state.session.conf.getAll)
    check_layout(layout, table.schema)
    return layout


def write_files(
    state: SessionState,
    table: Definition,
    rows: DataFrame | None,
    mode: str,
    options: Mapping[str, str],
    fixed: Mapping[str, s.Syntax] | None = None,
    new: bool = False,
) -> None:
    tables = state.tables
    layout, within = layout_of(state, table, options), ""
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
                tables.propose(table, output.id if parts else None)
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
