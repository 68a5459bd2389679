"""`DeltaTable`, as delta-spark has it. `delta.tables` is this module under `lineal run`."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from lineal.io.options import Options
from lineal.sql import functions as F
from lineal.sql.column import Column, flattened
from lineal.sql.connectors.delta import changing, describing, errors, features, log
from lineal.sql.connectors.delta.commit import Change
from lineal.sql.connectors.delta.log import Snapshot
from lineal.sql.connectors.delta.merging import DeltaMergeBuilder, assignments
from lineal.sql.connectors.delta.source import millis_of
from lineal.sql.connectors.delta.target import Assignments, Expression, Target, expression
from lineal.sql.connectors.libraries import Place, place_of
from lineal.sql.dataframe import DataFrame
from lineal.sql.errors import AnalysisException, PySparkTypeError
from lineal.sql.plans.syntax import name_parts
from lineal.sql.session import SparkSession
from lineal.unsupported import Unsupported

__all__ = ["DeltaMergeBuilder", "DeltaTable", "configure_spark_with_delta_pip"]

B = TypeVar("B")

_RETENTION_CHECK = "spark.databricks.delta.retentionDurationCheck.enabled"
_BY_SQL = "use CREATE TABLE … USING delta, or write a DataFrame"
_BY_LIBRARY = "use the deltalake package on the table's directory"


def configure_spark_with_delta_pip(
    spark_session_builder: B, extra_packages: Sequence[str] | None = None
) -> B:
    """The same builder, since there are no jars to fetch."""
    log.deltalake()
    return spark_session_builder


class DeltaTable:
    """Each method works on the latest version.

    >>> spark.range(4).write.format("delta").save("ids")
    >>> table = DeltaTable.forPath(spark, "ids")
    >>> table.delete("id % 2 = 1")
    >>> sorted(row.id for row in table.toDF().collect())
    [0, 2]
    """

    def __init__(
        self, spark: SparkSession, place: Place, read: Callable[[], DataFrame], alias: str | None
    ) -> None:
        self._spark, self._place, self._read, self._alias = spark, place, read, alias
        self._frame, self._snapshot = read(), Snapshot(place)
        self._schema = self._snapshot.schema

    @classmethod
    def forPath(
        cls, sparkSession: SparkSession, path: str, hadoopConf: dict[str, str] | None = None
    ) -> DeltaTable:
        if hadoopConf:
            features.refuse("Giving hadoopConf, and not the session's spark.hadoop settings,")
        place = _place(sparkSession, path)
        return cls(sparkSession, place, lambda: sparkSession.read.load(place.path, "delta"), None)

    @classmethod
    def forName(cls, sparkSession: SparkSession, tableOrViewName: str) -> DeltaTable:
        """A table of the catalog, or delta.`path`."""
        name = name_parts(tableOrViewName)
        entry = sparkSession._state.table_entry(name)
        if not entry and len(name) == 2 and name[0].lower() == "delta":
            return cls.forPath(sparkSession, name[1])
        if not entry or entry.file_format != "delta":
            raise AnalysisException(
                f"[DELTA_MISSING_DELTA_TABLE] {tableOrViewName} is not a Delta table"
            )
        place, qualified = _place(sparkSession, entry.location), entry.label
        return cls(sparkSession, place, lambda: sparkSession.table(qualified), name[-1])

    @classmethod
    def isDeltaTable(cls, sparkSession: SparkSession, identifier: str) -> bool:
        """Whether a path is the directory of one."""
        return log.is_table(_place(sparkSession, identifier))

    def alias(self, aliasName: str) -> DeltaTable:
        """The same table, under a name that conditions can use."""
        frame, schema = self.toDF(), self._schema

        def read() -> DataFrame:
            return (frame if self._latest().schema == schema else self._read()).alias(aliasName)

        return DeltaTable(self._spark, self._place, read, aliasName)

    def toDF(self) -> DataFrame:
        if (schema := self._latest().schema) != self._schema:
            self._frame, self._schema = self._read(), schema
        return self._frame

    def history(self, limit: int | None = None) -> DataFrame:
        """A row for each version, from the latest."""
        rows = describing.history(self._latest(), limit)
        return self._spark.createDataFrame(rows, describing.HISTORY)

    def detail(self) -> DataFrame:
        return self._spark.createDataFrame([describing.detail(self._latest())], describing.DETAIL)

    def delete(self, condition: Expression | None = None) -> None:
        changing.delete(self._target(), _condition(condition))

    def update(self, condition: Expression | None = None, set: Assignments | None = None) -> None:
        """All the values are computed from a row as it was."""
        changing.update(self._target(), _condition(condition), assignments(set, "set"))

    def merge(self, source: DataFrame, condition: Expression) -> DeltaMergeBuilder:
        if not isinstance(source, DataFrame):
            raise PySparkTypeError(f"The source must be a DataFrame, not {source!r:.80}")
        return DeltaMergeBuilder(self._target, source, expression(condition, "A condition"))

    def vacuum(self, retentionHours: float | None = None) -> DataFrame:
        """Delete the files that no version of that many hours, by default a week's, has needed."""
        careful = Options({}, self._spark.conf.getAll).flag("", _RETENTION_CHECK) is not False
        hours = None if retentionHours is None else math.ceil(retentionHours)
        self._maintain(lambda table: table.vacuum(hours, False, careful, full=True))
        return self._spark.range(0).select()

    def optimize(self) -> DeltaOptimizeBuilder:
        return DeltaOptimizeBuilder(self)

    def restoreToVersion(self, version: int) -> DataFrame:
        """Make a new version that has the rows of an old one."""
        latest, counts = self._latest(), (0, 0)
        if (old := log.at_version(latest, version)) is not latest:
            if old.vectors:
                features.refuse("Restoring a version that has deletion vectors")
            change = Change.of(latest, "RESTORE")
            change.removed = latest.spellings.keys() - old.spellings.keys()
            change.check()
            metrics = self._maintain(lambda table: table.restore(version))
            counts = metrics["numRemovedFile"], metrics["numRestoredFile"]
        names = "num_removed_files long, num_restored_files long"
        return self._spark.createDataFrame([counts], names)

    def restoreToTimestamp(self, timestamp: str) -> DataFrame:
        millis = millis_of(self._spark, timestamp)
        return self.restoreToVersion(log.version_at(self._latest(), millis))

    def _latest(self) -> Snapshot:
        self._snapshot = self._snapshot.latest()
        return self._snapshot

    def _target(self, source: DataFrame | None = None) -> Target:
        columns = self.toDF()._plan.output
        if source is not None and not source._plan.ids.isdisjoint(x.id for x in columns):
            columns = ()  # the source was made from `toDF`, and the two sides must differ
        return Target(self._spark, self._snapshot, self._alias, columns)

    def _maintain(self, operation: Callable[[Any], Any]) -> Any:
        """One that the library does alone, in the driver."""
        whole = Change.of(self._latest(), "")
        whole.replaces_all, whole.changes_data = True, False
        whole.check()  # the library would lose track of the same files
        if self._snapshot.vectors:
            features.refuse("The upkeep of a Delta table that has deletion vectors")
        with log.library_errors(self._place):
            try:
                result = operation(log.open_log(self._place))
            except log.deltalake(".exceptions").CommitFailedError as error:
                if self._snapshot.latest() is self._snapshot:
                    raise
                raise errors.ConcurrentWriteException(
                    f"[DELTA_CONCURRENT_WRITE] Another writer came first. Run it again. {error}"
                ) from error
        self._spark._state.recache(self._place.path)
        return result

    create = Unsupported(_BY_SQL)
    createIfNotExists = Unsupported(_BY_SQL)
    createOrReplace = Unsupported(_BY_SQL)
    replace = Unsupported(_BY_SQL)
    clone = Unsupported(_BY_SQL)
    cloneAtVersion = Unsupported(_BY_SQL)
    cloneAtTimestamp = Unsupported(_BY_SQL)
    convertToDelta = Unsupported(_BY_LIBRARY)
    generate = Unsupported(_BY_LIBRARY)
    addFeatureSupport = Unsupported(_BY_LIBRARY)
    dropFeatureSupport = Unsupported(_BY_LIBRARY)
    upgradeTableProtocol = Unsupported(_BY_LIBRARY)


@dataclass(frozen=True)
class DeltaOptimizeBuilder:
    _table: DeltaTable

    def executeCompaction(self) -> DataFrame:
        """Join small files."""
        return self._run(lambda table: table.optimize.compact())

    def executeZOrderBy(self, *cols: str | Sequence[str]) -> DataFrame:
        """Put rows that are near in these columns into the same files."""
        return self._run(lambda table: table.optimize.z_order(flattened(cols)))

    def _run(self, operation: Callable[[Any], Any]) -> DataFrame:
        table = self._table
        metrics = table._maintain(operation)
        row = table._place.path, (metrics["numFilesAdded"], metrics["numFilesRemoved"])
        names = "path string, metrics struct<numFilesAdded: long, numFilesRemoved: long>"
        return table._spark.createDataFrame([row], names)

    where = Unsupported("optimize the whole table")


def _place(spark: SparkSession, path: str) -> Place:
    return place_of("Delta", {"path": os.fspath(path)}, spark.conf.getAll)


def _condition(given: Expression | None) -> Column:
    return F.lit(True) if given is None else expression(given, "A condition")
