"""Sources of rows that a program defines, as in PySpark. Delta Lake, Hudi and JDBC are such too.

A source, `pushFilters`, `partitions`, `commit` and `abort` run in the driver. A reader or a writer
is then pickled, and `read` or `write` runs in a worker, once for each attempt at a partition.

>>> class Squares(DataSource):
...     def schema(self):
...         return "n int, square int"
...     def reader(self, schema):
...         return SquaresReader()
>>> class SquaresReader(DataSourceReader):
...     def partitions(self):
...         return [InputPartition(2), InputPartition(3)]
...     def read(self, partition):
...         yield partition.value, partition.value**2
>>> spark.dataSource.register(Squares)
>>> spark.read.format("squares").load().collect()
[Row(n=2, square=4), Row(n=3, square=9)]
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import UserDict
from collections.abc import Iterable, Iterator, MutableMapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn

from lineal.sql.errors import AnalysisException, PySparkNotImplementedError, PySparkTypeError
from lineal.unsupported import NO_STREAMS, Unsupported

if TYPE_CHECKING:
    from lineal.sql.dataframe import DataFrame
    from lineal.sql.session import SparkSession
    from lineal.types.datatypes import StructType

ColumnPath = tuple[str, ...]
BUILT_IN = ("csv", "json", "orc", "parquet", "text", "delta", "hudi", "jdbc")


class CaseInsensitiveDict(UserDict[str, Any]):
    """A source's options, by their names in lower case."""

    def __setitem__(self, key: str, value: Any) -> None:
        self.data[key.lower()] = value

    def __getitem__(self, key: str) -> Any:
        return self.data[key.lower()]

    def __delitem__(self, key: str) -> None:
        del self.data[key.lower()]

    def __contains__(self, key: object) -> bool:
        return str(key).lower() in self.data


class DataSource:
    """A format for `spark.read` and `df.write`. One is made for each `load` and each `save`."""

    def __init__(self, options: MutableMapping[str, str]) -> None:
        self.options = options

    @classmethod
    def name(cls) -> str:
        """What `format` calls it, in any letter case."""
        return cls.__name__

    def schema(self) -> StructType | str:
        """Its columns. Not asked if the program gives them."""
        self._lacks("schema")

    def reader(self, schema: StructType) -> DataSourceReader:
        """A new reader, for one scan."""
        self._lacks("reader")

    def writer(self, schema: StructType, overwrite: bool) -> DataSourceWriter:
        """A new writer, for rows with these columns."""
        self._lacks("writer")

    def _lacks(self, method: str) -> NoReturn:
        raise PySparkNotImplementedError(
            f"[NOT_IMPLEMENTED] The data source {self.name()} has no `{method}` method"
        )

    simpleStreamReader = Unsupported(NO_STREAMS)
    streamReader = Unsupported(NO_STREAMS)
    streamWriter = Unsupported(NO_STREAMS)


class TableDataSource(DataSource):
    """lineal's addition, for a table that exists or not and may change. It stays in the driver.

    Such a source has all four save modes, and the options are its own to refuse.
    """

    # Whether the option `path` is all that a table is, so that the catalog can manage one.
    inDirectory: ClassVar[bool] = False
    # These are set once it is made. `mode` is error, append, overwrite or ignore.
    spark: SparkSession
    mode = "error"
    partitionBy: Sequence[str] = ()

    @abstractmethod
    def exists(self) -> bool:
        """Asked before a write in mode error or ignore. `commit` has the last word."""

    def refresh(self) -> None:
        """Called once before each query, whose readers should all see the table as it is now."""

    def partitionColumns(self) -> Sequence[str]:
        """Those that the table has, for the catalog to show."""
        return ()

    def estimateRows(self) -> float | None:
        """For choosing joins, if that is cheap to know."""
        return None

    def prepare(self, rows: DataFrame) -> DataFrame:
        """Check the rows that are to be written, and fit them to the table."""
        if self.partitionBy:
            raise AnalysisException(f"The data source {self.name()} takes no partitionBy")
        return rows


class InputPartition:
    """What one task is to read. It must be picklable."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __repr__(self) -> str:
        fields = (f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({', '.join(fields)})"


class DataSourceReader(ABC):
    """Its methods are called in this order. All before `read` may alter it."""

    def pushFilters(self, filters: list[Filter]) -> Iterable[Filter]:
        """Take any of these conditions, which all must hold, and give back the others.

        The query tests each of them again. So a reader may give too many rows, but never too few.
        """
        return filters

    def pruneColumns(self, names: list[str]) -> bool:
        """lineal's addition. Return true to give just these columns, in this order.

        With no names, only the number of rows matters: give empty tuples, or any batches.
        """
        return False

    def pushLimit(self, limit: int) -> None:  # noqa: B027
        """lineal's addition. No more rows than this are wanted of any partition."""

    def describe(self) -> dict[str, str]:
        """lineal's addition. What a plan shows of this scan, which must be no secret."""
        return {}

    def partitions(self) -> Sequence[InputPartition]:
        """One for each task."""
        return [InputPartition(None)]

    @abstractmethod
    def read(self, partition: InputPartition) -> Iterator[Any]:
        """The partition's rows: tuples, lists or `Row`s; or else Arrow record batches."""


class WriterCommitMessage:
    """What a task tells `commit` of what it wrote. It must be picklable."""


class DataSourceWriter(ABC):
    """A partition may be written more than once, and only one attempt's message is committed."""

    @abstractmethod
    def write(self, iterator: Iterator[Any]) -> WriterCommitMessage:
        """Put the `Row`s of one partition where they do not count yet."""

    def commit(self, messages: list[Any]) -> None:  # noqa: B027
        """Make them count. There is a message for each partition, in order."""

    def abort(self, messages: list[Any]) -> None:  # noqa: B027
        """The job or `commit` failed. A partition that did not finish has None."""


class DataSourceArrowWriter(DataSourceWriter):
    """Its `write` is given Arrow record batches, with timestamps in UTC."""


class DataSourceRegistration:
    """`spark.dataSource`."""

    def __init__(self, sparkSession: SparkSession) -> None:
        self.sparkSession = sparkSession

    def register(self, dataSource: type[DataSource]) -> None:
        """Let this session use the class by its name, in place of any other that has it."""
        if not (isinstance(dataSource, type) and issubclass(dataSource, DataSource)):
            raise PySparkTypeError(
                f"[DATA_SOURCE_TYPE_MISMATCH] A subclass of DataSource is needed: {dataSource!r}"
            )
        if (name := dataSource.name().lower()) in BUILT_IN:
            raise AnalysisException(f"[DATA_SOURCE_ALREADY_EXISTS] `{name}` is a built-in format")
        self.sparkSession._state.data_sources[name] = dataSource


@dataclass(frozen=True)
class Filter:
    """A condition on a column. Values are as `collect` gives them, but timestamps are in UTC."""


@dataclass(frozen=True)
class _OfColumn(Filter):
    attribute: ColumnPath


@dataclass(frozen=True)
class _WithValue(_OfColumn):
    value: Any


class EqualTo(_WithValue):
    """`attribute = value`."""


class EqualNullSafe(_WithValue):
    """`attribute <=> value`."""


class GreaterThan(_WithValue):
    """`attribute > value`."""


class GreaterThanOrEqual(_WithValue):
    """`attribute >= value`."""


class LessThan(_WithValue):
    """`attribute < value`."""


class LessThanOrEqual(_WithValue):
    """`attribute <= value`."""


class In(_WithValue):
    """`value` is a list, of which the column equals one."""


class StringStartsWith(_WithValue):
    """The column starts with `value`."""


class StringEndsWith(_WithValue):
    """The column ends with `value`."""


class StringContains(_WithValue):
    """The column holds `value`."""


class IsNull(_OfColumn):
    """`attribute IS NULL`."""


class IsNotNull(_OfColumn):
    """`attribute IS NOT NULL`."""


@dataclass(frozen=True)
class Not(Filter):
    """`child` is false, and not null."""

    child: Filter
