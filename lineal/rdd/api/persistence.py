"""Keeping an RDD's partitions, so that they need not be computed again."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, TypeVar

from lineal.errors import UsageError
from lineal.rdd.base import lineage
from lineal.rdd.dependencies import ShuffleDependency
from lineal.storagelevel import StorageLevel

if TYPE_CHECKING:
    from lineal.rdd.api.core import RDD

T = TypeVar("T")


def cache(self: RDD[T]) -> RDD[T]:
    """Keep each partition once it has been computed, for as long as there is room.

    >>> sc.range(3).cache().is_cached
    True
    """
    return self.persist()


def persist(self: RDD[T], storageLevel: StorageLevel = StorageLevel.MEMORY_ONLY) -> RDD[T]:
    """Keep each partition once it has been computed, at some level.

    >>> print(sc.range(3).persist(StorageLevel.DISK_ONLY).getStorageLevel())
    Disk Serialized 1x Replicated
    """
    if not isinstance(storageLevel, StorageLevel):
        raise TypeError(f"persist needs a StorageLevel, not {type(storageLevel).__name__}")
    node = self._node.frozen()
    if node.storage_level not in (None, storageLevel):
        raise UsageError(f"the RDD is already kept as {node.storage_level}; unpersist it first")
    if storageLevel.useMemory or storageLevel.useDisk:
        with self.ctx._engine.loop.lock:
            node.storage_level = storageLevel
    return self


def unpersist(self: RDD[T], blocking: bool = False) -> RDD[T]:
    """Free the partitions that were kept, and keep no more.

    >>> sc.range(3).cache().unpersist().is_cached
    False
    """
    loop = self.ctx._engine.loop
    with loop.lock:
        self._node.storage_level = None
        loop.release(self._node.dataset)
    return self


def is_cached(self: RDD[Any]) -> bool:
    """Whether `cache` or `persist` is in force.

    >>> sc.range(3).is_cached
    False
    """
    return self._node.storage_level is not None


def getStorageLevel(self: RDD[Any]) -> StorageLevel:
    """The level at which it is kept.

    >>> sc.range(3).cache().getStorageLevel() == StorageLevel.MEMORY_ONLY
    True
    """
    return self._node.storage_level or StorageLevel.NONE


def checkpoint(self: RDD[Any]) -> None:
    """Have the next job that needs it save it in the checkpoint directory and drop its lineage.

    >>> sc.setCheckpointDir("checkpoints")
    >>> ids = sc.range(3)
    >>> ids.checkpoint()
    >>> ids.count(), ids.isCheckpointed()
    (3, True)
    """
    checkpoints = self.ctx._engine.checkpoints
    if checkpoints.directory is None:
        raise UsageError("call SparkContext.setCheckpointDir first, or use localCheckpoint")
    checkpoints.mark(self._node, os.path.join(checkpoints.directory, self._node.dataset))


def localCheckpoint(self: RDD[Any]) -> None:
    """Like `checkpoint`, to scratch files that go when the RDD does.

    >>> ids = sc.range(3)
    >>> ids.localCheckpoint()
    >>> ids.count(), ids.isCheckpointed()
    (3, True)
    """
    self.ctx._engine.checkpoints.mark(self._node, None)


def is_checkpointed(self: RDD[Any]) -> bool:
    """Whether `checkpoint` has been called.

    >>> sc.range(3).is_checkpointed
    False
    """
    return self.ctx._engine.checkpoints.paths.get(self._node) is not None


def isCheckpointed(self: RDD[Any]) -> bool:
    """Whether a checkpoint of either kind has been written.

    >>> sc.range(3).isCheckpointed()
    False
    """
    return self._node.checkpointed


def isLocallyCheckpointed(self: RDD[Any]) -> bool:
    """Whether `localCheckpoint` has been called.

    >>> sc.range(3).isLocallyCheckpointed()
    False
    """
    return self._node.checkpoint_wanted and not self.is_checkpointed


def getCheckpointFile(self: RDD[Any]) -> str | None:
    """The directory that `checkpoint` has written, if it has.

    >>> sc.range(3).getCheckpointFile()
    """
    path = self.ctx._engine.checkpoints.paths.get(self._node)
    return f"file:{path}" if path and self._node.checkpointed else None


def cleanShuffleDependencies(self: RDD[Any], blocking: bool = False) -> None:
    """Free the shuffle files of its lineage now. A job that needs them writes them again.

    >>> evens = sc.range(4).map(lambda n: n // 2).distinct().cache()
    >>> _ = evens.count()
    >>> evens.cleanShuffleDependencies()
    """
    for rdd in lineage([self._node]):
        for dependency in rdd.dependencies:
            if isinstance(dependency, ShuffleDependency):
                self.ctx._engine.loop.drop_outputs(dependency.dataset)
