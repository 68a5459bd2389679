"""Saving an RDD's partitions to files, after which it needs no lineage."""

from __future__ import annotations

import threading
import weakref
from functools import partial
from typing import TYPE_CHECKING

from lineal.pipeline.steps import Function, Kind, Step
from lineal.rdd.base import BaseRDD, lineage
from lineal.rdd.narrow import MapPartitionsRDD
from lineal.rdd.sources import CheckpointRDD, write_checkpoint

if TYPE_CHECKING:
    from lineal.context.engine import Engine


class Checkpoints:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._waiting: weakref.WeakSet[BaseRDD] = weakref.WeakSet()
        self._lock = threading.RLock()
        self.directory: str | None = None
        # Where each RDD's files go; None for a local checkpoint.
        self.paths: weakref.WeakKeyDictionary[BaseRDD, str | None] = weakref.WeakKeyDictionary()

    def mark(self, rdd: BaseRDD, path: str | None) -> None:
        with self._lock:
            if not rdd.checkpointed:
                rdd.frozen().checkpoint_wanted = True
                self.paths[rdd] = path
                self._waiting.add(rdd)

    def write_those_of(self, root: BaseRDD) -> None:
        """Done before the job that needs them, so that they are computed once and not twice."""
        if self._waiting:
            with self._lock:
                for rdd in [each for each in lineage([root]) if each in self._waiting]:
                    self._waiting.discard(rdd)
                    try:
                        self._write(rdd)
                    except BaseException:
                        self._waiting.add(rdd)
                        raise

    def _write(self, rdd: BaseRDD) -> None:
        name, loop = f"checkpoint-{rdd.id}", self._engine.loop
        step = Step(
            Kind.PARTITION, Function(partial(write_checkpoint, name, self.paths[rdd]), rdd.site)
        )
        stored = CheckpointRDD(self._engine.submit(MapPartitionsRDD(rdd, step, False)).records())
        stored.site = rdd.site
        weakref.finalize(stored, loop.release, name).atexit = False
        with loop.lock:
            rdd.truncate(stored.frozen())
