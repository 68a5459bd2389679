"""`DataFrame`: the handle that users hold, and the families of methods that make it up."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn

from lineal.errors import UsageError
from lineal.sql.analyzer import scope
from lineal.sql.column import Column, as_column
from lineal.sql.dataframe import (
    actions,
    arranging,
    combining,
    conforming,
    inspecting,
    matching,
    missing,
    persistence,
    reshaping,
    sampling,
    selecting,
    showing,
    statistics,
)
from lineal.sql.errors import PySparkAttributeError, PySparkTypeError
from lineal.sql.execution.explaining import explain
from lineal.sql.execution.query import QueryExecution
from lineal.sql.plans import parsed
from lineal.sql.plans import syntax as s
from lineal.sql.plans.expressions import Attribute
from lineal.sql.plans.logical import Plan
from lineal.sql.python import methods as python
from lineal.sql.readwriter import DataFrameWriter
from lineal.types.datatypes import StructType
from lineal.unsupported import NO_STREAMS, NO_TABLES, Unsupported, UnsupportedProperty

if TYPE_CHECKING:
    from lineal.sql.session import SparkSession
    from lineal.sql.state import SessionState


class DataFrame:
    """Rows with named and typed columns. A call is checked at once, and run by an action.

    >>> df = spark.createDataFrame([("a", 1), ("b", 2), ("a", 3)], ["key", "n"])
    >>> df.groupBy("key").sum("n").orderBy("key").collect()
    [Row(key='a', sum(n)=4), Row(key='b', sum(n)=2)]
    """

    _driver_only = True

    def __init__(
        self, state: SessionState, plan: Plan | None, written: parsed.Relation | None
    ) -> None:
        """Without a plan, it uses `Column.outer` and has a meaning only as a subquery."""
        self._state = state
        self._node: Any = written if plan is None else parsed.Analyzed(plan, written)
        self._last_run: QueryExecution | None = None

    @property
    def _plan(self) -> Plan:
        node = self._node
        return node.plan if isinstance(node, parsed.Analyzed) else self._state.analyzed(node)

    @property
    def sparkSession(self) -> SparkSession:
        """The session that made it."""
        return self._state.session

    @property
    def schema(self) -> StructType:
        """Its columns, with their types."""
        return self._plan.schema

    @property
    def columns(self) -> list[str]:
        """The names of its columns."""
        return [each.name for each in self._plan.output]

    @property
    def dtypes(self) -> list[tuple[str, str]]:
        """The name of each column and of its type."""
        return [(each.name, each.type.simpleString()) for each in self._plan.output]

    @property
    def write(self) -> DataFrameWriter:
        """For saving it as files."""
        return DataFrameWriter(self)

    def __getitem__(self, item: Any) -> Any:
        if isinstance(item, str):
            return self._column(item)
        if isinstance(item, int):
            return self._pinned(self._plan.output[item])
        if isinstance(item, Column):
            return self.filter(item)
        if isinstance(item, list | tuple):
            return self.select(*item)
        raise PySparkTypeError(
            f"a DataFrame is indexed by a name, a number, a Column or a list, not {item!r}"
        )

    def __getattr__(self, name: str) -> Column:
        if (
            name.startswith("__")
            or name in ("_plan", "_node")
            or name
            not in [x.name for x in scope.columns_named(self._plan, name, self._state.settings)]
        ):
            raise PySparkAttributeError(
                f"[ATTRIBUTE_NOT_SUPPORTED] The DataFrame has no attribute or column `{name}`"
            )
        return self._column(scope.backticked([name]))

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *filter(str.isidentifier, self.columns)})

    def _ipython_key_completions_(self) -> list[str]:
        return self.columns

    __repr__ = showing.as_text
    _repr_html_ = showing.as_html

    def __reduce__(self) -> NoReturn:
        raise UsageError("a DataFrame exists only in the driver. Join with it, or collect it")

    # The primitives that all other methods are made of.

    def _next(self, relation: parsed.Relation) -> DataFrame:
        return self._state.frame(relation)

    def _other(self, frame: DataFrame) -> parsed.Analyzed:
        if not isinstance(frame, DataFrame):
            raise PySparkTypeError(
                f"[NOT_DATAFRAME] A DataFrame is needed, not {type(frame).__name__}"
            )
        if frame._state.context is not self._state.context:
            raise UsageError(f"{frame} belongs to a session that has been stopped")
        return frame._node  # type: ignore[no-any-return]

    def _pinned(self, attribute: Attribute) -> Column:
        return Column(s.Pinned(self._plan, attribute))

    def _column(self, name: str) -> Column:
        written = as_column(name)
        if not isinstance(written, s.Name):
            every = tuple(s.Pinned(self._plan, each) for each in self._plan.output)
            return Column(s.Star(columns=every) if name == "*" else written)
        if not (found := scope.find(self._plan, written.parts, self._state.settings)):
            raise scope.unresolved(written.parts, self._plan.output)
        return Column(s.Pinned(self._plan, found[0], tuple(found[1])))

    def _execution(self, seen: bool = False) -> QueryExecution:
        actions.take_observations(self)
        self._last_run = self._state.execution(self._plan, seen)
        return self._last_run

    def _explanation(self, mode: str) -> str:
        run = self._last_run or self._state.execution(self._plan, seen=False)
        return explain(run, mode, self._node, self._plan)

    alias = selecting.alias
    colRegex = selecting.colRegex
    drop = selecting.drop
    filter = where = selecting.filter
    select = selecting.select
    selectExpr = selecting.selectExpr
    toDF = selecting.toDF
    transform = selecting.transform
    withColumn = selecting.withColumn
    withColumns = selecting.withColumns
    withColumnRenamed = selecting.withColumnRenamed
    withColumnsRenamed = selecting.withColumnsRenamed
    withMetadata = selecting.withMetadata

    agg = combining.agg
    crossJoin = combining.crossJoin
    cube = combining.cube
    distinct = combining.distinct
    dropDuplicates = drop_duplicates = combining.dropDuplicates
    exceptAll = combining.exceptAll
    exists = combining.exists
    groupBy = groupby = combining.groupBy
    groupingSets = combining.groupingSets
    intersect = combining.intersect
    intersectAll = combining.intersectAll
    join = combining.join
    lateralJoin = combining.lateralJoin
    rollup = combining.rollup
    scalar = combining.scalar
    subtract = combining.subtract
    union = unionAll = combining.union

    nearestByJoin = matching.nearestByJoin
    zip = matching.zip_columns

    to = conforming.to
    unionByName = conforming.unionByName

    transpose = reshaping.transpose
    unpivot = melt = reshaping.unpivot

    dropna = missing.dropna
    fillna = missing.fillna
    na = property(missing.na)
    replace = missing.replace

    randomSplit = sampling.randomSplit
    sample = sampling.sample
    sampleBy = sampling.sampleBy

    approxQuantile = statistics.approxQuantile
    corr = statistics.corr
    cov = statistics.cov
    crosstab = statistics.crosstab
    describe = statistics.describe
    freqItems = statistics.freqItems
    stat = property(statistics.stat)
    summary = statistics.summary

    inputFiles = inspecting.inputFiles
    isLocal = inspecting.isLocal
    isStreaming = property(inspecting.isStreaming)
    sameSemantics = inspecting.sameSemantics
    semanticHash = inspecting.semanticHash

    coalesce = arranging.coalesce
    hint = arranging.hint
    limit = arranging.limit
    offset = arranging.offset
    orderBy = sort = arranging.orderBy
    repartition = arranging.repartition
    repartitionById = arranging.repartitionById
    repartitionByRange = arranging.repartitionByRange
    sortWithinPartitions = arranging.sortWithinPartitions
    zipWithIndex = arranging.zipWithIndex

    collect = actions.collect
    count = actions.count
    first = actions.first
    foreach = actions.foreach
    foreachPartition = actions.foreachPartition
    head = actions.head
    isEmpty = actions.isEmpty
    observe = actions.observe
    rdd = cached_property(actions.rdd)
    tail = actions.tail
    take = actions.take
    toJSON = actions.toJSON
    toLocalIterator = actions.toLocalIterator

    mapInArrow = python.mapInArrow
    mapInPandas = python.mapInPandas
    toArrow = python.toArrow
    toPandas = python.toPandas

    explain = showing.explain
    printSchema = showing.printSchema
    show = showing.show

    cache = persistence.cache
    checkpoint = persistence.checkpoint
    createGlobalTempView = persistence.createGlobalTempView
    createOrReplaceGlobalTempView = persistence.createOrReplaceGlobalTempView
    createOrReplaceTempView = registerTempTable = persistence.createOrReplaceTempView
    createTempView = persistence.createTempView
    is_cached = property(persistence.is_cached)
    localCheckpoint = persistence.localCheckpoint
    persist = persistence.persist
    storageLevel = property(persistence.storageLevel)
    unpersist = persistence.unpersist

    asTable = Unsupported("there are no table functions in Python. Use mapInArrow or applyInPandas")
    dropDuplicatesWithinWatermark = Unsupported(NO_STREAMS)
    executionInfo = UnsupportedProperty("it belongs to Spark Connect. Use explain")
    mergeInto = Unsupported(NO_TABLES)
    metadataColumn = Unsupported("files have no hidden columns. Use inputFiles")
    pandas_api = Unsupported("there is no pandas API on lineal. Use toPandas or mapInPandas")
    plot = UnsupportedProperty("use toPandas().plot")
    withWatermark = Unsupported(NO_STREAMS)
    writeStream = UnsupportedProperty(NO_STREAMS)
    writeTo = Unsupported(NO_TABLES)
    _joinAsOf = Unsupported("use a join, and row_number over a window")
