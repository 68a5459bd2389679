"""`format("delta")`: its options, and what a write in each mode does to the table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from datetime import UTC
from functools import cached_property
from typing import TYPE_CHECKING

import pyarrow.compute as pc

from lineal.io.options import Options
from lineal.io.partitioning import directories
from lineal.sql import functions as F
from lineal.sql.connectors.delta import log
from lineal.sql.connectors.delta.commit import Change, has_been_written
from lineal.sql.connectors.delta.features import checked_properties
from lineal.sql.connectors.delta.files import file_source, partition_values
from lineal.sql.connectors.delta.log import Snapshot
from lineal.sql.connectors.delta.parts import NewFile
from lineal.sql.connectors.delta.schemas import column, loosened, merged
from lineal.sql.connectors.delta.target import Target
from lineal.sql.connectors.delta.writing import (
    COPIED,
    INSERTED,
    OUTCOME,
    DeltaWriter,
    fitted,
    judged,
)
from lineal.sql.connectors.libraries import Place, place_of
from lineal.sql.errors import AnalysisException, IllegalArgumentException
from lineal.sql.plans.commands import TableSpec
from lineal.sql.providers.reading import FilesDataSource
from lineal.sql.saving import spark_errors
from lineal.sql.sources.files import FileSource
from lineal.sql.tables.definition import declared
from lineal.types.datatypes import StructType

if TYPE_CHECKING:
    from lineal.sql.dataframe import DataFrame
    from lineal.sql.session import SparkSession

AUTO_MERGE = "spark.databricks.delta.schema.autoMerge.enabled"
_OVERWRITE_MODE = "spark.sql.sources.partitionOverwriteMode"
_DEFAULTS = "spark.databricks.delta.properties.defaults."
_OF_FILES = "compression", "maxRecordsPerFile"


def millis_of(spark: SparkSession, timestamp: str) -> int:
    """Text that has no zone is in that of the session."""
    moment = F.unix_millis(F.lit(timestamp).try_cast("timestamp"))
    if (millis := spark.range(1).select(moment).collect()[0][0]) is None:
        raise AnalysisException(f"[DELTA_TIMESTAMP_INVALID] {timestamp!r} is not a timestamp")
    return int(millis)


class DeltaSource(FilesDataSource):
    _spec: TableSpec | None = None
    _files: tuple[Snapshot, FileSource] | None = None
    _pinned = _rearranges = False

    @classmethod
    def name(cls) -> str:
        return "delta"

    @cached_property
    def place(self) -> Place:
        return place_of("Delta", self.options, self.spark.conf.getAll)

    def exists(self) -> bool:
        return log.is_table(self.place)

    # Reading

    @cached_property
    def snapshot(self) -> Snapshot:
        options = Options(self.options)
        options.ignore("path", "mergeSchema")  # the log has the one schema
        with spark_errors():
            version, timestamp = options.count("versionAsOf"), options.text("timestampAsOf")
        options.finish("Reading a Delta table")
        if version is not None and timestamp is not None:
            raise IllegalArgumentException("Give versionAsOf or timestampAsOf, and not both")
        latest = Snapshot(self.place)
        if timestamp is not None:
            version = log.version_at(latest, millis_of(self.spark, timestamp))
        self._pinned = version is not None
        return latest if version is None else log.at_version(latest, version)

    def refresh(self) -> None:
        snapshot = self.snapshot
        self.snapshot = snapshot if self._pinned else snapshot.latest()

    def schema(self) -> StructType:
        return loosened(self.snapshot.schema)

    def partitionColumns(self) -> Sequence[str]:
        return self.snapshot.keys

    def files(self) -> FileSource:
        if not self._files or self._files[0] is not self.snapshot:
            self._files = self.snapshot, file_source(self.spark, self.snapshot)
        return self._files[1]

    def estimateRows(self) -> float:
        counts = self.snapshot.actions["num_records"]
        return self.files().rows() if counts.null_count else float(pc.sum(counts).as_py() or 0)

    # Writing

    def declare(self, spec: TableSpec) -> None:
        self._spec = spec

    def prepare(self, rows: DataFrame) -> DataFrame:
        options = Options(self.options, self.spark.conf.getAll)
        # The last two only tune the sizes of files.
        options.ignore("path", *_OF_FILES, *self._properties(), "optimizeWrite", "autoCompact")
        with spark_errors():
            merging = bool(options.flag("mergeSchema", AUTO_MERGE))
            anew = bool(options.flag("overwriteSchema")) and self.mode == "overwrite"
            where = options.text("replaceWhere") if self.mode == "overwrite" else None
            setting = "" if where or anew else _OVERWRITE_MODE
            scope = options.choice("partitionOverwriteMode", "static", "dynamic", setting=setting)
            if (anew, where is not None, scope == "dynamic").count(True) > 1:
                raise ValueError(
                    "Give only one of overwriteSchema, replaceWhere and "
                    "partitionOverwriteMode=dynamic"
                )
            change = self._change = self._planned(rows.schema, merging, anew)
            _annotate(change, options)
        options.finish(f"Writing a Delta table in mode {self.mode}")
        base, overwrites = change.base, self.mode == "overwrite"
        self._repeats = bool(base and has_been_written(change.application, base))
        self._by_partition = overwrites and scope == "dynamic" and bool(change.keys)
        change.replaces_all = overwrites and where is None and not self._by_partition
        if base and change.replaces_all and not change.changes_data:
            change.replaces_all, change.removed = False, set(base.spellings)
            self._rearranges = True
        rows = fitted(rows.limit(0) if self._repeats else rows, change.schema, INSERTED)
        return judged(rows, change) if where is None else self._replacing(rows, where)

    def _properties(self) -> dict[str, str]:
        return checked_properties({**self.options, **(self._spec.properties if self._spec else {})})

    def _defaults(self) -> dict[str, str]:
        conf = self.spark.conf.getAll
        keys = (each for each in conf if each.startswith(_DEFAULTS))
        return checked_properties({key.replace(_DEFAULTS, "delta."): conf[key] for key in keys})

    def _planned(self, given: StructType, merging: bool, anew: bool) -> Change:
        base = Snapshot(self.place) if self.exists() else None
        if base and self.mode not in ("append", "overwrite"):
            raise AnalysisException(f"[PATH_ALREADY_EXISTS] {self.place.path} has just been made")
        properties = (base.properties if base else self._defaults()) | self._properties()
        schema = (self._spec and self._spec.schema) or loosened(given)
        if base and not anew:
            schema = merged(base.schema, given)
            if schema != base.schema and not merging:
                raise AnalysisException(
                    f"[DELTA_METADATA_MISMATCH] A schema mismatch: the table has "
                    f"{base.schema.simpleString()}, and the rows have {given.simpleString()}. "
                    "Use the option mergeSchema to add columns, or overwriteSchema to replace them"
                )
        keys = list(declared(self.partitionBy, schema, self.spark._state.settings))
        if base and not anew:
            if keys and keys != base.keys:
                raise AnalysisException(
                    f"[DELTA_METADATA_MISMATCH] The table is partitioned by {base.keys}, and not "
                    f"{keys}. To change that, overwrite with the option overwriteSchema"
                )
            if properties != base.properties:
                raise AnalysisException(f"The table has other properties: {base.properties}")
            keys = base.keys
        change = Change(self.place, base, schema, keys, properties, may_join=self.mode == "append")
        change.parameters["mode"] = {"append": "Append", "overwrite": "Overwrite"}.get(
            self.mode, "ErrorIfExists"
        )
        return change

    def _replacing(self, rows: DataFrame, where: str) -> DataFrame:
        change, condition = self._change, F.expr(where)
        change.parameters["predicate"] = where
        if change.base and not self._repeats:
            target = Target(self.spark, change.base)
            target.claim(change, condition)
            kept = target.rows(change.removed).where(~condition.eqNullSafe(True))
            rows = rows.union(fitted(kept, change.schema, COPIED))
        belongs = condition | (column(OUTCOME) == COPIED)
        fault = f"[DELTA_REPLACE_WHERE_MISMATCH] replaceWhere ({where}) does not hold"
        return judged(rows, change, (belongs, fault))

    def writer(self, schema: StructType, overwrite: bool) -> DeltaWriter:
        options = {name: self.options[name] for name in _OF_FILES if name in self.options}
        return DeltaWriter(self._change, options, self.spark.conf.getAll, self._finish)

    def _finish(self, files: Sequence[NewFile], outcomes: Counter[str]) -> dict[str, int] | None:
        if self._repeats:
            return None
        if self._by_partition and (base := self._change.base):
            written = {each.directory for each in files}
            self._change.removed = _files_in(base, written)
            self._change.concerns = lambda now, added: bool(added & _files_in(now, written))
        if self._rearranges and (base := self._change.base):
            # The rows are read later than `base`, so they may hold those that others appended.
            rows = Target(self.spark, base).rows()
            self._change.concerns = lambda now, added: rows.count() != outcomes.total()
        size = sum(each.size for each in files)
        return {"numFiles": len(files), "numOutputRows": outcomes.total(), "numOutputBytes": size}


def _annotate(change: Change, options: Options) -> None:
    change.changes_data = options.flag("dataChange") is not False
    if (text := options.text("userMetadata")) is not None:
        change.notes["userMetadata"] = text
    name, version = options.text("txnAppId"), options.count("txnVersion")
    if name is not None and version is not None:
        change.application = name, version
    elif (name, version) != (None, None):
        raise ValueError("txnAppId and txnVersion go together")
    if not (change.changes_data or (change.base and change.base.schema == change.schema)):
        raise ValueError("With dataChange=false, a write cannot make a table or change its columns")


def _files_in(snapshot: Snapshot, partitions: set[str]) -> set[str]:
    """By their values, since another writer may have given their directories other names."""
    if not snapshot.spellings:
        return set()
    names = directories(partition_values(snapshot, snapshot.actions), snapshot.keys, UTC)
    return {path for path, name in zip(snapshot.spellings, names.to_pylist()) if name in partitions}
