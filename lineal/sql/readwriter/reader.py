"""`spark.read`."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from lineal.context.reading import run_over_splits
from lineal.io.formats.base import Run
from lineal.io.scan import Table
from lineal.rdd.api.core import RDD
from lineal.sql.column import as_type, flattened
from lineal.sql.errors import (
    AnalysisException,
    PySparkTypeError,
)
from lineal.sql.plans.syntax import name_parts
from lineal.sql.providers.finding import provider_class
from lineal.sql.providers.reading import ProvidedSource
from lineal.sql.readwriter.options import NO_XML, Configured, shorthand
from lineal.sql.saving import spark_errors
from lineal.sql.sources.files import FileSource
from lineal.sql.sources.local import LocalSource
from lineal.sql.sources.strings import parse_strings
from lineal.sql.tables.source import provided_source
from lineal.types.datatypes import StructType
from lineal.unsupported import NO_TABLES, Unsupported

if TYPE_CHECKING:
    from lineal.sql.dataframe import DataFrame

_LISTING = "pathGlobFilter recursiveFileLookup modifiedBefore modifiedAfter"
_HABITS_OF_READING = {
    "header": ("csv",),
    "inferschema": ("csv",),
    "mergeschema": ("parquet", "orc"),
}


class DataFrameReader(Configured):
    """Lists the files and settles their schema at once, and reads them when an action runs.

    >>> sc.parallelize(["name,n", "a,1"], 1).saveAsTextFile("table")
    >>> spark.read.csv("table", header=True, inferSchema=True).collect()
    [Row(name='a', n=1)]
    """

    _habits = _HABITS_OF_READING
    _schema: StructType | str | None = None

    def schema(self, schema: StructType | str) -> Self:
        """The columns, which are then not inferred."""
        self._schema = schema
        return self

    def load(
        self, path: Any = None, format: str | None = None, schema: Any = None, **options: Any
    ) -> DataFrame:
        """The rows under a path, or a list of them; or of the CSV or JSON strings of an RDD."""
        self._take(format, options)
        state, schema = self._state, self._schema if schema is None else schema
        schema = as_type(schema) if isinstance(schema, str) else schema
        if provider_class(state, self._format):
            return state.scan(ProvidedSource(state, self._format, self._for_provider(path), schema))
        path, chosen = self._settled(path)
        conf, parallelism = state.session.conf.getAll, state.settings.parallelism

        def table_of(path: Any, run: Run) -> Table:
            # In a list, a comma is part of the name.
            paths = list(path) if isinstance(path, list | tuple) else [path]
            return Table(self._format, paths, schema, chosen, conf, parallelism, run)

        with spark_errors():
            if (records := self._strings(path)) is None:
                table = table_of(path, partial(run_over_splits, state.context))
                return state.scan(FileSource(self._format, table))
            rows, columns = parse_strings(records, self._format, chosen, table_of)
        return state.scan(LocalSource(rows, columns, parallelism))

    def _strings(self, source: Any) -> Iterator[str] | None:
        if not isinstance(source, RDD) and not hasattr(source, "sparkSession"):
            return None
        if self._format not in ("csv", "json"):
            raise PySparkTypeError(f"{self._format} is read from a path, and not from {source}")
        if isinstance(source, RDD):
            return source.toLocalIterator()
        if [kind for _, kind in source.dtypes] != ["string"]:
            raise AnalysisException(f"The records must be one column of strings, not {source}")
        return (text for (text,) in source.dropna().toLocalIterator())

    def parquet(self, *paths: Any, **options: Any) -> DataFrame:
        """The rows of Parquet files."""
        return self.load(flattened(paths), "parquet", **options)

    orc = shorthand("orc", "load", f"path mergeSchema {_LISTING}", "The rows of ORC files.")
    csv = shorthand(
        "csv",
        "load",
        "path schema sep encoding quote escape comment header inferSchema "
        "ignoreLeadingWhiteSpace ignoreTrailingWhiteSpace nullValue nanValue positiveInf "
        "negativeInf dateFormat timestampFormat maxColumns maxCharsPerColumn "
        "maxMalformedLogPerPartition mode columnNameOfCorruptRecord multiLine "
        "charToEscapeQuoteEscaping samplingRatio enforceSchema emptyValue locale lineSep "
        f"{_LISTING} unescapedQuoteHandling",
        "The rows of CSV files, or of an RDD of lines.",
    )
    json = shorthand(
        "json",
        "load",
        "path schema primitivesAsString prefersDecimal allowComments allowUnquotedFieldNames "
        "allowSingleQuotes allowNumericLeadingZero allowBackslashEscapingAnyCharacter mode "
        "columnNameOfCorruptRecord dateFormat timestampFormat multiLine "
        "allowUnquotedControlChars lineSep samplingRatio dropFieldIfAllNull encoding locale "
        f"{_LISTING} allowNonNumericNumbers",
        "The records of JSON Lines or JSON arrays, in files or in an RDD of strings.",
    )
    text = shorthand(
        "text",
        "load",
        f"paths wholetext lineSep {_LISTING}",
        "A row for each line, or for each file, in a column `value`.",
    )

    def table(self, tableName: str) -> DataFrame:
        """The table or view with this name. Options, such as `versionAsOf`, go to its source."""
        state = self._state
        entry = state.table_entry(name_parts(tableName)) if self._options else None
        if entry and provider_class(state, entry.file_format):
            return state.scan(provided_source(state, entry, self._options))
        if entry and {"versionasof", "timestampasof"} & set(map(str.lower, self._options)):
            raise AnalysisException(f"{entry.label} has no versions to choose from")
        return state.table(tableName)

    def jdbc(
        self,
        url: str,
        table: str,
        column: str | None = None,
        lowerBound: Any = None,
        upperBound: Any = None,
        numPartitions: int | None = None,
        predicates: Sequence[str] | None = None,
        properties: Mapping[str, Any] | None = None,
    ) -> DataFrame:
        """A database's table: as one partition, by ranges of a column, or by predicates."""
        self._take_jdbc(url, table, properties)
        return self.load(
            partitionColumn=column,
            lowerBound=lowerBound,
            upperBound=upperBound,
            numPartitions=numPartitions,
            predicates=None if predicates is None or column else json.dumps(list(predicates)),
        )

    changes = Unsupported(NO_TABLES)
    xml = Unsupported(NO_XML)
