"""The methods of `DataFrame` that keep it: in the cache, or under a name."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lineal.sql.plans.syntax import name_parts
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


def createTempView(self: DataFrame, name: str) -> None:
    """Give it a name for this session's SQL, which no view may have yet."""
    self._state.create_view(name_parts(name), self._plan, replace=False)


def createOrReplaceTempView(self: DataFrame, name: str) -> None:
    """Give it a name for this session's SQL."""
    self._state.create_view(name_parts(name), self._plan, replace=True)
