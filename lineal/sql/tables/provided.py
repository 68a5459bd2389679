"""Tables whose rows a data source keeps. The catalog has only their format and options."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from lineal.sql.datasource import TableDataSource
from lineal.sql.errors import AnalysisException, UnsupportedOperationException
from lineal.sql.plans.commands import GLOBAL, TableSpec
from lineal.sql.plans.logical import Scan
from lineal.sql.providers.finding import in_directory, make_provider
from lineal.sql.providers.reading import ProvidedSource
from lineal.sql.providers.writing import save
from lineal.sql.tables.definition import Definition, Name, declared
from lineal.sql.tables.source import options_of, provided_source
from lineal.types.datatypes import StructType

if TYPE_CHECKING:
    from lineal.sql.dataframe import DataFrame
    from lineal.sql.state import SessionState


def make(
    state: SessionState, table: Definition, spec: TableSpec, rows: DataFrame | None, mode: str
) -> Definition:
    """Write it, or find it where it is. `table` has no columns yet, and the result has."""
    if spec.buckets:
        raise UnsupportedOperationException(f"Buckets are not supported for {table.file_format}")
    options = options_of(table)
    provider = make_provider(state, table.file_format, options)
    if not (isinstance(provider, TableDataSource) and in_directory(state, table.file_format)):
        if rows is not None:
            plain = not isinstance(provider, TableDataSource) and mode != "overwrite"
            save(rows, table.file_format, options, "append" if plain else mode, spec.partition_by)
        given = (
            spec.schema if rows is None or isinstance(provider, TableDataSource) else rows.schema
        )
        return table._replace(schema=given or StructType())
    if rows is None and spec.schema and (mode == "overwrite" or not provider.exists()):
        rows = state.session.createDataFrame([], spec.schema)
    if rows is not None:
        mode = mode.replace("ignore", "error")
        store = state.tables.stores.at(table.location)
        is_new = table.managed and not store.stat(table.location)
        try:
            save(rows, table.file_format, options, mode, spec.partition_by, spec)
        except BaseException:
            if is_new and not provider.exists():  # or it would be in the way of the next attempt
                store.delete_tree(table.location)
            raise
    elif table.managed:
        raise AnalysisException(f"[UNABLE_TO_INFER_SCHEMA] {table.label} needs columns or a path")
    # The options were for that one write. What is to last of them is in the table itself.
    table = table._replace(read_options={}) if rows is not None else table
    source = provided_source(state, table)
    assert isinstance(source.provider, TableDataSource)
    keys = list(source.provider.partitionColumns())
    if spec.schema and spec.schema.simpleString() != source.schema.simpleString():
        raise AnalysisException(f"{table.location} has the columns {source.schema.simpleString()}")
    if spec.partition_by and declared(spec.partition_by, source.schema, state.settings) != keys:
        raise AnalysisException(f"{table.location} is partitioned by {keys}")
    return table._replace(schema=source.schema, partition_by=keys)


def write(
    table: Definition,
    rows: DataFrame,
    mode: str,
    options: Mapping[str, str],
    spec: TableSpec | None,
) -> None:
    if spec and spec.buckets:
        raise UnsupportedOperationException(f"Buckets are not supported for {table.file_format}")
    keys = spec.partition_by if spec else ()
    save(rows, table.file_format, options_of(table) | dict(options), mode, keys)


def behind_view(state: SessionState, name: Name) -> Definition | None:
    """A temporary view that is just a data source can be written to, as a table of it can."""
    plan = state.relation(name) if state.has_view(name) else None
    if not (isinstance(plan, Scan) and isinstance(source := plan.source, ProvidedSource)):
        return None
    key = GLOBAL if name[1:] else "temporary", name[-1]
    columns, options = source.schema, source.options
    return Definition(key, "", False, columns, source.format, options, {}, (), None, None, {}, "")
