"""The methods of `DataFrame` that keep it: in the cache, or under a name."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import pyarrow as pa

from lineal.pipeline.records import Records
from lineal.sql.execution.query import query_errors
from lineal.sql.kernel.transport import decoded
from lineal.sql.kernel.types import kernel_schema
from lineal.sql.optimizer.estimates import Estimator
from lineal.sql.plans import parsed
from lineal.sql.plans.commands import GLOBAL
from lineal.sql.plans.logical import Scan
from lineal.sql.plans.syntax import name_parts
from lineal.sql.sources.rdds import RDDSource
from lineal.storagelevel import StorageLevel

if TYPE_CHECKING:
    from lineal.sql.dataframe.core import DataFrame


def cache(self: DataFrame) -> DataFrame:
    """Keep its rows once they have been computed."""
    return self.persist()


def persist(
    self: DataFrame, storageLevel: StorageLevel = StorageLevel.MEMORY_AND_DISK_DESER
) -> DataFrame:
    """As `cache`, at some level."""
    self._state.cache(self._plan, storageLevel)
    self._last_run = None
    return self


def unpersist(self: DataFrame, blocking: bool = False) -> DataFrame:
    """Free the rows that were kept, and keep no more."""
    self._state.uncache(self._plan)
    self._last_run = None
    return self


def is_cached(self: DataFrame) -> bool:
    """Whether `cache` or `persist` is in force."""
    return self._state.is_cached(self._plan)


def storageLevel(self: DataFrame) -> StorageLevel:
    """The level at which its rows are kept."""
    source = self._state.cached.get(self._plan.origin)
    return source.level if source else StorageLevel.NONE


def checkpoint(self: DataFrame, eager: bool = True) -> DataFrame:
    """Its rows without its plan, saved in the context's checkpoint directory."""
    return _checkpointed(self, eager, local=False)


def localCheckpoint(
    self: DataFrame, eager: bool = True, storageLevel: StorageLevel | None = None
) -> DataFrame:
    """As `checkpoint`, but in scratch files, whatever the level."""
    return _checkpointed(self, eager, local=True)


def _checkpointed(frame: DataFrame, eager: bool, local: bool) -> DataFrame:
    run, columns = frame._execution(seen=True), frame._plan.output
    blocks = run.blocks()
    (blocks.localCheckpoint if local else blocks.checkpoint)()
    if eager:
        with query_errors():
            blocks.count()
    convert = partial(batches_of, kernel_schema([each.type for each in columns]))
    rows = Estimator().rows(run.optimized)
    source = RDDSource("Scan ExistingRDD", frame.schema, lambda: blocks._node, convert, rows)
    # With the same columns, so that one that was taken from the DataFrame still means something.
    distinct = len(frame._plan.ids) == len(columns)
    scan = Scan(source, columns, range(len(columns))) if distinct else Scan.of(source)
    return frame._next(parsed.Analyzed(scan, None))


def batches_of(schema: pa.Schema, blocks: Records) -> Iterator[pa.RecordBatch]:
    return (decoded(each, schema) for each in blocks)


def createTempView(self: DataFrame, name: str) -> None:
    """Give it a name for this session's SQL, which no view may have yet."""
    self._state.create_view(name_parts(name), self._plan, replace=False)


def createOrReplaceTempView(self: DataFrame, name: str) -> None:
    """Give it a name for this session's SQL."""
    self._state.create_view(name_parts(name), self._plan, replace=True)


def createGlobalTempView(self: DataFrame, name: str) -> None:
    """As `createTempView`, for this session and its `newSession`s, as `global_temp.name`."""
    self._state.create_view((GLOBAL, *name_parts(name)), self._plan, replace=False)


def createOrReplaceGlobalTempView(self: DataFrame, name: str) -> None:
    """As `createGlobalTempView`, whether or not the name is taken."""
    self._state.create_view((GLOBAL, *name_parts(name)), self._plan, replace=True)
