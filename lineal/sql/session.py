"""`SparkSession` and its builder."""

from __future__ import annotations

import builtins
from collections.abc import Mapping, Sequence
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, ClassVar

from lineal.conf import SparkConf
from lineal.context.core import SparkContext
from lineal.errors import UnsupportedError
from lineal.sql.conf import RuntimeConfig, as_text
from lineal.unsupported import Unsupported

if TYPE_CHECKING:
    from lineal.sql.dataframe import DataFrame
    from lineal.sql.readwriter import DataFrameReader
    from lineal.sql.state import SessionState


class Builder:
    """Settings for a session, given by chained calls that end with `getOrCreate`."""

    def __init__(self) -> None:
        self._options: dict[str, str] = {}

    def config(
        self,
        key: str | None = None,
        value: Any = None,
        conf: SparkConf | None = None,
        *,
        map: Mapping[str, Any] | None = None,
    ) -> Builder:
        """Set one value, or all those of a `SparkConf` or a dict."""
        pairs = conf.getAll() if conf else (map or {}).items() if key is None else [(key, value)]
        self._options.update((name, as_text(setting)) for name, setting in pairs)
        return self

    def master(self, master: str) -> Builder:
        return self.config("spark.master", master)

    def appName(self, name: str) -> Builder:
        return self.config("spark.app.name", name)

    def enableHiveSupport(self) -> Builder:
        return self.config("spark.sql.catalogImplementation", "hive")

    def getOrCreate(self) -> SparkSession:
        """The running session, given these settings; or a new one on the running context."""
        with SparkContext._lock:
            session = SparkSession.getActiveSession() or SparkSession(
                SparkContext.getOrCreate(SparkConf().setAll(self._options.items()))
            )
        for key, value in self._options.items():
            if session.conf.get(key, None) != value:
                session.conf.set(key, value)
        return session

    remote = Unsupported("there is no server to connect to. Use master('local[*]')")


class _NewBuilder:
    def __get__(self, instance: object, owner: type) -> Builder:
        return Builder()


class SparkSession:
    """Where DataFrames come from, and the usual way to a `SparkContext`.

    >>> spark = SparkSession.builder.appName("report").getOrCreate()
    >>> spark.range(3).count(), spark.sparkContext.range(3).sum()
    (3, 3)
    """

    builder = _NewBuilder()
    _active: ClassVar[SparkSession | None] = None
    _driver_only = True

    def __init__(self, sparkContext: SparkContext) -> None:
        self.sparkContext = sparkContext
        self.conf = RuntimeConfig(
            dict(sparkContext.getConf().getAll()), sparkContext.defaultParallelism
        )
        SparkSession._active = self

    @classmethod
    def getActiveSession(cls) -> SparkSession | None:
        """The latest session, if its context is still running."""
        session = SparkSession._active
        running = session and session.sparkContext is SparkContext._active_spark_context
        return session if running else None

    @property
    def version(self) -> str:
        """The version of Spark whose behaviour lineal follows."""
        return self.sparkContext.version

    def stop(self) -> None:
        """Stop its context."""
        self.sparkContext.stop()

    def __enter__(self) -> SparkSession:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    @cached_property
    def _state(self) -> SessionState:
        if not all(map(find_spec, ("duckdb", "sqlglot"))):
            raise UnsupportedError(
                "DataFrames and SQL need the sql extra. In lineal's checkout, run: pip install '.[sql]'"
            )
        from lineal.sql.state import SessionState

        return SessionState(self)

    def sql(
        self, sqlQuery: str, args: Mapping[str, Any] | Sequence[Any] | None = None, **kwargs: Any
    ) -> DataFrame:
        """The result of a statement. `args` has the values of `:name` or `?`, and stay values.

        With keywords, `{name}` in the text stands for a value, a `Column` or a `DataFrame`.

        >>> spark.sql("SELECT id FROM {ids} WHERE id > :low", {"low": 1}, ids=spark.range(3)).collect()
        [Row(id=2)]
        """
        state = self._state
        from lineal.sql.statements import run_statement

        return run_statement(state, sqlQuery, args, kwargs)

    def table(self, tableName: str) -> DataFrame:
        """The view with this name.

        >>> spark.range(2).createOrReplaceTempView("ids")
        >>> spark.table("ids").count()
        2
        """
        return self._state.table(tableName)

    def range(
        self, start: int, end: int | None = None, step: int = 1, numPartitions: int | None = None
    ) -> DataFrame:
        """The numbers of a Python `range`, in a column `id`.

        >>> spark.range(1, 6, 4).collect()
        [Row(id=1), Row(id=5)]
        """
        state = self._state
        from lineal.sql.creating import from_range

        bounds = (0, start) if end is None else (start, end)
        return from_range(state, builtins.range(*map(int, bounds), int(step)), numPartitions)

    def createDataFrame(
        self,
        data: Any,
        schema: Any = None,
        samplingRatio: float | None = None,
        verifySchema: bool = True,
    ) -> DataFrame:
        """From rows, tuples or dicts in a list or an RDD, or from a table of pandas or Arrow.

        `schema` is DDL text, a type or a list of names. Values are always checked against it.

        >>> spark.createDataFrame([("Ada", 1815)], ["name", "born"])
        DataFrame[name: string, born: bigint]
        """
        state = self._state
        from lineal.sql.creating import from_data

        return from_data(state, data, schema, samplingRatio)

    @property
    def read(self) -> DataFrameReader:
        """For reading files.

        >>> spark.range(2).write.parquet("ids")
        >>> spark.read.parquet("ids").count()
        2
        """
        state = self._state
        from lineal.sql.readwriter import DataFrameReader

        return DataFrameReader(state)
