"""`SparkSession` and its builder."""

from __future__ import annotations

import builtins
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from lineal.conf import SparkConf
from lineal.context.core import SparkContext
from lineal.extras import require_extra
from lineal.masters import master_text
from lineal.sql.conf import RuntimeConfig, as_text
from lineal.sql.errors import PySparkRuntimeError
from lineal.unsupported import NO_SERVER, NO_STREAMS, Unsupported, UnsupportedProperty

if TYPE_CHECKING:
    from lineal.sql.catalog import Catalog
    from lineal.sql.dataframe import DataFrame
    from lineal.sql.datasource import DataSourceRegistration
    from lineal.sql.readwriter import DataFrameReader
    from lineal.sql.state import SessionState
    from lineal.sql.tvf import TableValuedFunction
    from lineal.sql.udf import UDFRegistration

_NO_TAGS = "use sparkContext.addJobTag and cancelJobsWithTag"
_NO_HANDLERS = "use sparkContext.statusTracker"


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

    def master(self, master: Any) -> Builder:
        """Its address, or a `distributed.Client`."""
        return self.config("spark.master", master_text(master))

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

    def create(self) -> SparkSession:
        """A new session with these settings, on the running context if there is one."""
        context = SparkContext.getOrCreate(SparkConf().setAll(self._options.items()))
        SparkSession(context)
        return self.getOrCreate()

    remote = Unsupported(NO_SERVER)


class _NewBuilder:
    def __get__(self, instance: object, owner: type) -> Builder:
        return Builder()


class SparkSession:
    """Where DataFrames come from, and the usual way to a `SparkContext`.

    >>> spark = SparkSession.builder.appName("report").getOrCreate()
    >>> spark.range(3).count(), spark.sparkContext.range(3).sum()
    (3, 3)
    """

    Builder = Builder
    builder = _NewBuilder()
    _active: ClassVar[SparkSession | None] = None
    _driver_only = True
    # The one whose tables, cache and global views it shares.
    _parent: SparkSession | None = None

    def __init__(self, sparkContext: SparkContext) -> None:
        self.sparkContext = sparkContext
        self.conf = RuntimeConfig(sparkContext)
        SparkSession._active = self

    @classmethod
    def getActiveSession(cls) -> SparkSession | None:
        """The latest session, if its context is still running."""
        session = SparkSession._active
        running = session and session.sparkContext is SparkContext._active_spark_context
        return session if running else None

    @classmethod
    def active(cls) -> SparkSession:
        """As `getActiveSession`, but an error if there is none."""
        if session := cls.getActiveSession():
            return session
        raise PySparkRuntimeError(
            "[NO_ACTIVE_OR_DEFAULT_SESSION] Start one with SparkSession.builder.getOrCreate()"
        )

    def newSession(self) -> SparkSession:
        """One with views, functions and settings of its own. Tables and the cache are shared."""
        active, session = SparkSession._active, SparkSession(self.sparkContext)
        SparkSession._active, session._parent = active, self
        return session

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
        require_extra("sql")
        from lineal.sql.state import SessionState

        return SessionState(self)

    def sql(
        self, sqlQuery: str, args: Mapping[str, Any] | Sequence[Any] | None = None, **kwargs: Any
    ) -> DataFrame:
        """The result of a statement. `args` has the values of `:name` or `?`, and stay values.

        With keywords, `{name}` in the text stands for a value, a `Column` or a `DataFrame`.

        >>> spark.sql("SELECT id FROM {t} WHERE id > :low", {"low": 1}, t=spark.range(3)).collect()
        [Row(id=2)]
        """
        state = self._state
        from lineal.sql.statements import run_statement

        return run_statement(state, sqlQuery, args, kwargs)

    def table(self, tableName: str) -> DataFrame:
        """The table or view with this name.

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

        start, end = (0, start) if end is None else (start, end)
        return from_range(state, builtins.range(int(start), int(end), int(step)), numPartitions)

    def createDataFrame(
        self,
        data: Any,
        schema: Any = None,
        samplingRatio: float | None = None,
        verifySchema: bool = True,
    ) -> DataFrame:
        """From rows, tuples or dicts in a list or an RDD, or from a table of pandas or Arrow.

        `schema` is DDL text, a type or a list of names. Without `verifySchema` a value of another
        type is converted, as the result of a UDF is.

        >>> spark.createDataFrame([("Ada", 1815)], ["name", "born"])
        DataFrame[name: string, born: bigint]
        """
        state = self._state
        from lineal.sql.creating import from_data

        return from_data(state, data, schema, samplingRatio, verifySchema)

    def emptyDataFrame(self, schema: Any) -> DataFrame:
        """One with these columns and no rows."""
        return self.createDataFrame([], schema)

    @cached_property
    def catalog(self) -> Catalog:
        """Its tables, views, functions and cache."""
        state = self._state
        from lineal.sql.catalog import Catalog

        return Catalog(state)

    @property
    def udf(self) -> UDFRegistration:
        """For giving Python functions names in SQL."""
        session = self._state.session
        from lineal.sql.udf import UDFRegistration

        return UDFRegistration(session)

    @property
    def dataSource(self) -> DataSourceRegistration:
        """For adding formats of your own."""
        from lineal.sql.datasource import DataSourceRegistration

        return DataSourceRegistration(self)

    @property
    def tvf(self) -> TableValuedFunction:
        """The functions that make a table, such as `explode`."""
        state = self._state
        from lineal.sql.tvf import TableValuedFunction

        return TableValuedFunction(state)

    addArtifact = Unsupported("use sparkContext.addFile or addPyFile")
    addArtifacts = Unsupported("use sparkContext.addFile or addPyFile")
    addTag = Unsupported(_NO_TAGS)
    clearProgressHandlers = Unsupported(_NO_HANDLERS)
    clearTags = Unsupported(_NO_TAGS)
    client = UnsupportedProperty(NO_SERVER)
    copyFromLocalToFs = Unsupported(NO_SERVER)
    getTags = Unsupported(_NO_TAGS)
    interruptAll = Unsupported("use sparkContext.cancelAllJobs")
    interruptOperation = Unsupported(_NO_TAGS)
    interruptTag = Unsupported(_NO_TAGS)
    profile = UnsupportedProperty("use cProfile inside the function")
    readStream = UnsupportedProperty(NO_STREAMS)
    registerProgressHandler = Unsupported(_NO_HANDLERS)
    removeProgressHandler = Unsupported(_NO_HANDLERS)
    removeTag = Unsupported(_NO_TAGS)
    streams = UnsupportedProperty(NO_STREAMS)
    udtf = UnsupportedProperty("use explode of a udf that returns an array, or mapInArrow")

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
