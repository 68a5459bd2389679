"""A table's rows, from the files that it has when a query runs."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from lineal.context.reading import run_over_splits
from lineal.io.paths import is_glob
from lineal.io.scan import Table
from lineal.sql.errors import AnalysisException
from lineal.sql.saving import spark_errors
from lineal.sql.sources.files import FileSource
from lineal.sql.tables.definition import Definition
from lineal.sql.tables.metastore import CATALOG
from lineal.types.datatypes import StructType

if TYPE_CHECKING:
    from lineal.sql.state import SessionState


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
    """It has no files until `list_again`, which comes before each query."""

    def __init__(self, state: SessionState, definition: Definition) -> None:
        self.definition = definition
        self._adopt(listing(state, definition, []))

    def _adopt(self, files: Table) -> None:
        # The declared columns hold, with their comments, whatever the directories are called.
        files.schema = StructType(self.definition.schema)
        fresh = FileSource(self.definition.file_format, files)
        fresh.name += f" {'.'.join(self.definition.name)}"
        fresh.qualifier = CATALOG, self.definition.name[0]
        self.__dict__ = vars(fresh) | {"definition": self.definition}

    def list_again(self, state: SessionState) -> None:
        old = self.definition
        if not (entry := state.tables.store.entries.get(old.name)):
            raise AnalysisException(f"[TABLE_OR_VIEW_NOT_FOUND] The table {old.label} was dropped")
        if entry.definition.schema.simpleString() != old.schema.simpleString():
            raise AnalysisException(
                f"The table {old.label} has other columns than when this query was made. "
                "Make the DataFrame or the view again"
            )
        self.definition = entry.definition
        self._adopt(current_files(state, self.definition))
