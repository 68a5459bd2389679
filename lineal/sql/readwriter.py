"""`spark.read` and `df.write`, in the module where programs know them from PySpark."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from lineal.context.reading import run_over_splits
from lineal.io.commit import Output
from lineal.io.formats.base import Run
from lineal.io.scan import Table
from lineal.io.stores import Stores
from lineal.io.writing import Layout
from lineal.rdd.api.core import RDD
from lineal.sql.column import as_type, flattened
from lineal.sql.errors import (
    AnalysisException,
    PySparkTypeError,
    UnsupportedOperationException,
)
from lineal.sql.format_options import NO_XML, Configured, shorthand
from lineal.sql.plans.commands import Buckets, TableSpec
from lineal.sql.plans.syntax import name_parts
from lineal.sql.providers.finding import provider_class
from lineal.sql.providers.reading import ProvidedSource
from lineal.sql.providers.writing import save
from lineal.sql.saving import check_layout, spark_errors, staged
from lineal.sql.sources.files import FileSource
from lineal.sql.sources.local import LocalSource
from lineal.sql.sources.strings import parse_strings
from lineal.sql.tables import making, writing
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
_HABITS_OF_WRITING = {
    "header": ("csv",),
    "inferschema": (),
    "mergeschema": (),
    "overwriteschema": (),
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


class DataFrameWriter(Configured):
    """Writes a directory of files, which appears only if the whole job succeeds.

    >>> spark.range(4).selectExpr("id", "id % 2 AS odd").write.partitionBy("odd").json("table")
    >>> spark.read.json("table/odd=1").orderBy("id").collect()
    [Row(id=1), Row(id=3)]
    """

    _habits = _HABITS_OF_WRITING

    def __init__(self, frame: DataFrame) -> None:
        super().__init__(frame._state)
        self._frame, self._mode = frame, "error"
        self._partition_by: Sequence[str] = ()
        self._buckets: Buckets | None = None
        self._sort_by: Sequence[str] = ()
        self._clustered = False

    def mode(self, saveMode: str | None) -> Self:
        """What to do if the directory exists: `error`, `append`, `overwrite` or `ignore`."""
        self._mode = saveMode or self._mode
        return self

    def partitionBy(self, *cols: Any) -> Self:
        """The columns whose values become directories."""
        self._partition_by = flattened(cols)
        return self

    def clusterBy(self, *cols: Any) -> Self:
        """Advice on a table's layout. As in Spark, it does not change the files under a path."""
        self._frame.select(*cols)
        self._clustered = True
        return self

    def bucketBy(self, numBuckets: int, col: Any, *cols: str) -> Self:
        """Have a table's rows go into so many files, by the hash of some columns."""
        if not isinstance(numBuckets, int):
            raise PySparkTypeError(f"[NOT_EXPECTED_TYPE] numBuckets is an int, not {numBuckets!r}")
        self._buckets = Buckets(numBuckets, _names(col, cols))
        return self

    def sortBy(self, col: Any, *cols: str) -> Self:
        """Have the rows of each bucket's file sorted."""
        self._sort_by = _names(col, cols)
        return self

    def _refuse_buckets(self, method: str) -> None:
        if self._buckets or self._sort_by:
            raise AnalysisException(f"bucketBy and sortBy are for saveAsTable, and not {method}")

    def saveAsTable(
        self,
        name: str,
        format: str | None = None,
        mode: str | None = None,
        partitionBy: str | Sequence[str] | None = None,
        **options: Any,
    ) -> None:
        """Write a table, in the warehouse or at the option `path`. An append matches by name.

        >>> spark.range(2).write.saveAsTable("ids")
        >>> spark.table("ids").count(), spark.catalog.dropTable("ids")
        (2, None)
        """
        self._take(format, options)
        if self._sort_by and not self._buckets:
            raise AnalysisException("[SORT_BY_WITHOUT_BUCKETING] sortBy needs bucketBy")
        if self._clustered:
            raise UnsupportedOperationException("clusterBy is not supported for a table")
        appends = making.checked_mode(mode or self._mode) == "append"
        spec = TableSpec(
            name_parts(name),
            self._format if self._format_given else None,
            # With no format given, an append takes the table's, which may well be CSV.
            self._meant("csv" if appends and not self._format_given else self._format),
            flattened((partitionBy,)) if partitionBy else self._partition_by,
            self._buckets and self._buckets._replace(order=self._sort_by),
        )
        making.create(self._state, spec, self._frame, mode or self._mode)

    def insertInto(self, tableName: str, overwrite: bool | None = None) -> None:
        """Add the rows to a table, or replace its rows. Columns are matched by position."""
        self._refuse_buckets("insertInto")
        if self._partition_by:
            raise AnalysisException("insertInto takes no partitionBy: the table has its own")
        if overwrite is None:
            overwrite = making.checked_mode(self._mode) == "overwrite"
        writing.insert(name_parts(tableName), self._frame, overwrite, options=self._options)

    def save(
        self,
        path: Any = None,
        format: str | None = None,
        mode: str | None = None,
        partitionBy: str | Sequence[str] | None = None,
        **options: Any,
    ) -> None:
        """Write in the chosen format."""
        self._refuse_buckets("save")
        self._take(format, options)
        conf, frame = self._state.session.conf.getAll, self._frame
        partition_by = flattened((partitionBy,)) if partitionBy else self._partition_by
        names = frame._plan.lower_names
        for name in {each for each in names if names.count(each) > 1}:
            raise AnalysisException(
                f"[COLUMN_ALREADY_EXISTS] What is written cannot have two columns called `{name}`"
            )
        if provider_class(self._state, self._format):
            mode = making.checked_mode(mode or self._mode)
            return save(frame, self._format, self._for_provider(path), mode, partition_by)
        path, chosen = self._settled(path)
        with spark_errors():
            layout = Layout(self._format, partition_by, chosen, conf)
            check_layout(layout, frame.schema)
            output = Output(Stores(conf.items()), path, mode or self._mode, layout.dynamic)
        if output.wanted:
            with output:
                output.publish(staged(frame, layout, output))

    parquet = shorthand("parquet", "save", "path mode partitionBy compression", "Write Parquet.")
    orc = shorthand("orc", "save", "path mode partitionBy compression", "Write ORC.")
    csv = shorthand(
        "csv",
        "save",
        "path mode compression sep quote escape header nullValue escapeQuotes quoteAll "
        "dateFormat timestampFormat ignoreLeadingWhiteSpace ignoreTrailingWhiteSpace "
        "charToEscapeQuoteEscaping encoding emptyValue lineSep",
        "Write CSV.",
    )
    json = shorthand(
        "json",
        "save",
        "path mode compression dateFormat timestampFormat lineSep encoding ignoreNullFields",
        "Write JSON Lines.",
    )
    text = shorthand(
        "text",
        "save",
        "path compression lineSep",
        "Write a line for each row of one column of strings.",
    )

    def jdbc(
        self,
        url: str,
        table: str,
        mode: str | None = None,
        properties: Mapping[str, Any] | None = None,
    ) -> None:
        """Write to a database's table."""
        self._take_jdbc(url, table, properties)
        self.save(mode=mode)

    xml = Unsupported(NO_XML)


def _names(first: Any, others: Sequence[Any]) -> list[str]:
    names = [*flattened((first,)), *others]
    if not names or not all(isinstance(each, str) for each in names):
        raise PySparkTypeError(f"[NOT_EXPECTED_TYPE] Names of columns are needed, not {names!r}")
    return names


class DataFrameWriterV2:
    """A name for annotations. `writeTo`, which would give one, is not supported."""
