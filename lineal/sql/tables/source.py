"""A table's rows, from the files that it has when a query runs."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from lineal.context.reading import run_over_splits
from lineal.io.paths import is_glob
from lineal.io.scan import Table
from lineal.sql.errors import AnalysisException
from lineal.sql.plans.sources import Source
from lineal.sql.providers.finding import in_directory, provider_class
from lineal.sql.providers.reading import ProvidedSource
from lineal.sql.saving import spark_errors
from lineal.sql.sources.files import FileSource
from lineal.sql.tables.definition import CATALOG, Definition
from lineal.types.datatypes import StructType

if TYPE_CHECKING:
    from lineal.sql.state import SessionState

S = TypeVar("S", bound=Source)


def listing(state: SessionState, table: Definition, paths: list[str] | None = None) -> Table:
    """The files of a table, or those under other paths. Without a schema, it is inferred."""
    with spark_errors():
        return Table(
            table.file_format,
            [table.location] if paths is None else paths,
            table.schema or None,
            table.read_options,
            state.session.conf.getAll,
            state.settings.parallelism,
            partial(run_over_splits, state.context),
        )


def current_files(state: SessionState, table: Definition) -> Table:
    """As in Spark, a table whose directory has been deleted is empty."""
    there = is_glob(table.location) or state.tables.stores.at(table.location).stat(table.location)
    return listing(state, table, None if there else [])


class TableSource(FileSource):
    """It has no files until `refresh`, which comes before each query."""

    def __init__(self, state: SessionState, definition: Definition) -> None:
        self.definition = definition
        type(state).has_live_sources = True
        self._adopt(listing(state, definition, []))

    def _adopt(self, files: Table) -> None:
        # The declared columns hold, with their comments, whatever the directories are called.
        files.schema = StructType(self.definition.schema)
        fresh = _named(FileSource(self.definition.file_format, files), self.definition)
        self.__dict__ = vars(fresh) | {"definition": self.definition}

    def refresh(self, state: SessionState) -> None:
        old, tables = self.definition, state.tables
        while True:
            if not (table := tables.find(old.name)):
                raise AnalysisException(f"[TABLE_OR_VIEW_NOT_FOUND] {old.label} was dropped")
            changed = table.schema.simpleString() != old.schema.simpleString()
            if changed or provider_class(state, table.file_format):
                raise AnalysisException(
                    f"The table {old.label} has other columns than when this query was made. "
                    "Make the DataFrame or the view again"
                )
            files = current_files(state, table)
            # Another program may have replaced it, and these would be the new table's files.
            if (now := tables.find(old.name)) and now.id == table.id:
                self.definition = table
                return self._adopt(files)


def options_of(table: Definition) -> dict[str, str]:
    """For a data source."""
    return dict(table.read_options) | ({"path": table.location} if table.location else {})


def provided_source(
    state: SessionState, table: Definition, options: Mapping[str, str] | None = None
) -> ProvidedSource:
    declared = None if in_directory(state, table.file_format) else table.schema or None
    chosen = options_of(table) | dict(options or {})
    source = _named(ProvidedSource(state, table.file_format, chosen, declared), table)
    source.location = table.location or table.file_format
    return source


def table_source(state: SessionState, table: Definition) -> Source:
    if provider_class(state, table.file_format):
        return provided_source(state, table)
    return TableSource(state, table)


def is_current(source: Source) -> bool:
    """Whether it still has its table's columns, which only a data source can alter."""
    return not isinstance(source, ProvidedSource) or source.is_current()


def _named(source: S, table: Definition) -> S:
    source.name += f" {'.'.join(table.name)}"
    source.qualifier, source.location = (CATALOG, table.name[0]), table.location
    return source
