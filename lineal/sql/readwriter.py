"""`spark.read` and `df.write`. The options of each format are those of `lineal.io`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import pyarrow as pa

from lineal.context.reading import run_over_splits
from lineal.io.commit import Output
from lineal.io.scan import Table
from lineal.io.staging import Part, Staging
from lineal.io.stores import Stores
from lineal.io.writing import Layout
from lineal.pipeline.records import Records
from lineal.rdd.api.core import RDD
from lineal.sql.batch_rdds import BatchesRDD, coalesced
from lineal.sql.column import flattened
from lineal.sql.conf import as_text
from lineal.sql.errors import AnalysisException
from lineal.sql.execution.query import query_errors
from lineal.sql.kernel.types import relabel
from lineal.sql.sources.files import FileSource
from lineal.types.arrow import to_arrow_schema
from lineal.types.datatypes import StructType
from lineal.types.merging import map_struct_leaves

if TYPE_CHECKING:
    from lineal.sql.dataframe import DataFrame
    from lineal.sql.state import SessionState


class _Configured:
    def __init__(self, state: SessionState) -> None:
        self._state = state
        self._format = str(state.session.conf.get("spark.sql.sources.default"))
        self._options: dict[str, str] = {}

    def format(self, source: str) -> Self:
        """The format: parquet, orc, csv, json or text."""
        self._format = source.lower()
        return self

    def option(self, key: str, value: Any) -> Self:
        """One option of the format."""
        self._options = {k: v for k, v in self._options.items() if k.lower() != key.lower()}
        if value is not None:
            self._options[key] = as_text(value)
        return self

    def options(self, **options: Any) -> Self:
        """Several options of the format."""
        for key, value in options.items():
            self.option(key, value)
        return self

    def _settled(
        self, path: Any, source: str | None, options: dict[str, Any]
    ) -> tuple[Any, dict[str, str]]:
        """The path, which may have been given as an option, and the other options."""
        self.format(source or self._format).options(
            **{k: v for k, v in options.items() if v is not None}
        )
        paths = [path, *(value for key, value in self._options.items() if key.lower() == "path")]
        if len(given := [each for each in paths if each is not None]) != 1:
            raise AnalysisException("Give a path, either as an argument or as the option `path`")
        return given[0], {k: v for k, v in self._options.items() if k.lower() != "path"}


@contextmanager
def _path_errors() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise AnalysisException(f"[PATH_NOT_FOUND] {error}") from None
    except FileExistsError as error:
        raise AnalysisException(f"[PATH_ALREADY_EXISTS] {error}") from None


class DataFrameReader(_Configured):
    """Lists the files and settles their schema at once, and reads them when an action runs.

    >>> sc.parallelize(["name,n", "a,1"], 1).saveAsTextFile("table")
    >>> spark.read.csv("table", header=True, inferSchema=True).collect()
    [Row(name='a', n=1)]
    """

    _schema: StructType | str | None = None

    def schema(self, schema: StructType | str) -> Self:
        """The columns, which are then not inferred."""
        self._schema = schema
        return self

    def load(
        self, path: Any = None, format: str | None = None, schema: Any = None, **options: Any
    ) -> DataFrame:
        """The rows under a path, or a list of them."""
        path, chosen = self._settled(path, format, options)
        state, schema = self._state, self._schema if schema is None else schema
        # In a list, a comma is part of the name.
        paths = list(path) if isinstance(path, list | tuple) else [path]
        run, conf = partial(run_over_splits, state.context), state.session.conf.getAll
        with _path_errors():
            table = Table(
                self._format, paths, schema, chosen, conf, state.settings.parallelism, run
            )
        return state.scan(FileSource(self._format, table))

    def parquet(self, *paths: Any, **options: Any) -> DataFrame:
        """The rows of Parquet files."""
        return self.load(flattened(paths), "parquet", **options)

    def orc(self, path: Any, **options: Any) -> DataFrame:
        """The rows of ORC files."""
        return self.load(path, "orc", **options)

    def csv(
        self, path: Any, schema: Any = None, sep: str | None = None, **options: Any
    ) -> DataFrame:
        """The rows of CSV files."""
        return self.load(path, "csv", schema, sep=sep, **options)

    def json(self, path: Any, schema: Any = None, **options: Any) -> DataFrame:
        """The records of JSON Lines, or of JSON arrays."""
        return self.load(path, "json", schema, **options)

    def text(
        self, paths: Any, wholetext: bool | None = None, lineSep: str | None = None, **options: Any
    ) -> DataFrame:
        """A row for each line, or for each file, in a column `value`."""
        return self.load(paths, "text", wholetext=wholetext, lineSep=lineSep, **options)

    def table(self, tableName: str) -> DataFrame:
        """The view with this name."""
        return self._state.table(tableName)


class DataFrameWriter(_Configured):
    """Writes a directory of files, which appears only if the whole job succeeds.

    >>> spark.range(4).selectExpr("id", "id % 2 AS odd").write.partitionBy("odd").json("table")
    >>> spark.read.json("table/odd=1").orderBy("id").collect()
    [Row(id=1), Row(id=3)]
    """

    def __init__(self, frame: DataFrame) -> None:
        super().__init__(frame._state)
        self._frame, self._mode = frame, "error"
        self._partition_by: Sequence[str] = ()

    def mode(self, saveMode: str | None) -> Self:
        """What to do if the directory exists: `error`, `append`, `overwrite` or `ignore`."""
        self._mode = saveMode or self._mode
        return self

    def partitionBy(self, *cols: Any) -> Self:
        """The columns whose values become directories."""
        self._partition_by = flattened(cols)
        return self

    def save(
        self,
        path: Any = None,
        format: str | None = None,
        mode: str | None = None,
        partitionBy: str | Sequence[str] | None = None,
        **options: Any,
    ) -> None:
        """Write in the chosen format."""
        path, chosen = self._settled(path, format, options)
        conf, frame = self._state.session.conf.getAll, self._frame
        layout = Layout(self._format, partitionBy or self._partition_by, chosen, conf)
        names = frame._plan.lower_names
        for name in {each for each in names if names.count(each) > 1}:
            raise AnalysisException(
                f"[COLUMN_ALREADY_EXISTS] A file cannot have two columns called `{name}`"
            )
        schema = map_struct_leaves(frame.schema, lambda leaf: leaf)  # in files, all may be null
        layout.divide(schema)
        with _path_errors():
            output = Output(Stores(conf.items()), path, mode or self._mode, layout.dynamic)
        if output.wanted:
            with output, query_errors():
                batches = frame._execution(seen=True).batches
                write = partial(_write, layout, schema, output.staging)
                parts = BatchesRDD("write", [coalesced(batches, len(batches.partitions))], write)
                output.publish(RDD[Part](parts, self._state.context).collect())

    def parquet(
        self,
        path: Any,
        mode: str | None = None,
        partitionBy: Any = None,
        compression: str | None = None,
    ) -> None:
        """Write Parquet."""
        self.save(path, "parquet", mode, partitionBy, compression=compression)

    def orc(
        self,
        path: Any,
        mode: str | None = None,
        partitionBy: Any = None,
        compression: str | None = None,
    ) -> None:
        """Write ORC."""
        self.save(path, "orc", mode, partitionBy, compression=compression)

    def csv(
        self,
        path: Any,
        mode: str | None = None,
        compression: str | None = None,
        sep: str | None = None,
        **options: Any,
    ) -> None:
        """Write CSV."""
        self.save(path, "csv", mode, compression=compression, sep=sep, **options)

    def json(
        self, path: Any, mode: str | None = None, compression: str | None = None, **options: Any
    ) -> None:
        """Write JSON Lines."""
        self.save(path, "json", mode, compression=compression, **options)

    def text(self, path: Any, compression: str | None = None, lineSep: str | None = None) -> None:
        """Write a line for each row of one column of strings."""
        self.save(path, "text", compression=compression, lineSep=lineSep)


def _write(
    layout: Layout, schema: StructType, staging: Staging, index: int, records: Records
) -> list[list[Part]]:
    named: pa.Schema = to_arrow_schema(schema)
    batches = (relabel(each, named) for each in records if each.num_rows)
    return [layout.write(schema, staging, index, batches)]
