"""The running parts of a context: its scratch directory, workers and scheduler."""

from __future__ import annotations

import os
import pickle
import sys
import threading
from collections import deque
from collections.abc import Sequence

from lineal.accumulators import apply_updates
from lineal.callsite import call_site
from lineal.closures import Frozen
from lineal.context.checkpoints import Checkpoints
from lineal.context.jobs import Job
from lineal.context.onlookers import Onlookers
from lineal.context.settings import Settings
from lineal.executor.pool import LocalPool
from lineal.executor.scratch import Scratch
from lineal.rdd.base import BaseRDD
from lineal.scheduler.datasets import Owner
from lineal.scheduler.events import JobSubmitted
from lineal.scheduler.loop import SchedulerLoop
from lineal.scheduler.tasks import Environment
from lineal.shuffle.blocks import BlockFile
from lineal.status import StatusTracker
from lineal.threads import local


class Engine:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.workers, self.result_bytes = settings.worker.workers, settings.limits.result_bytes
        scratch = Scratch(settings.local_directory)
        self.scratch = scratch.path
        worker = settings.worker._replace(scratch=scratch.path)
        self.pool = LocalPool(worker, scratch, settings.variables, settings.fork)
        self._updates: deque[bytes] = deque()
        self._updating = threading.RLock()
        self.loop = SchedulerLoop(
            self.pool, settings.limits, lambda job: self._updates.extend(job.updates)
        )
        self.status = StatusTracker(self._cache_usage)
        self.loop.listeners.append(self.status._listen)
        self.onlookers = Onlookers(self.loop, self.status, settings.watching)
        self.checkpoints = Checkpoints(self)
        self.added_files = 0
        self._environment = Frozen.of(b"")

    def submit(
        self,
        rdd: BaseRDD,
        partitions: Sequence[int] | None = None,
        since: int | None = None,
        site: str = "",
    ) -> Job:
        """Start computing partitions of an RDD. `since` is the `epoch` of a job they must fit."""
        self.checkpoints.write_those_of(rdd.frozen())
        partitions = range(len(rdd.partitions)) if partitions is None else partitions
        properties = dict(local.properties)
        environment = self._frozen_environment(properties)
        request = JobSubmitted(
            -1, rdd, partitions, site or call_site(), environment, properties, since
        )
        return Job(
            self.loop, self.loop.submit(request), partitions, self._apply_updates, self.onlookers
        )

    def cached_sizes(self, rdd: BaseRDD) -> list[int]:
        return [file.size for file in self.stored_files(rdd)]

    def stored_files(self, owner: Owner) -> list[BlockFile]:
        """The partitions of a cached RDD, or the map outputs of a shuffle, that there are now."""
        with self.loop.lock:
            dataset = self.loop.scheduler.datasets.by_name.get(owner.dataset)
            return [each.location.file for each in dataset.outputs.values()] if dataset else []

    def _cache_usage(self) -> tuple[int, int]:
        return self.loop.scheduler.datasets.evictable_bytes, self._settings.limits.cache_bytes()

    def _frozen_environment(self, properties: dict[str, str]) -> Frozen:
        activated = getattr(sys.modules.get("pyspark"), "__lineal__", False)
        now = Environment(list(sys.path), os.getcwd(), properties, self.added_files, activated)
        data, frozen = pickle.dumps(now), self._environment
        if data != frozen.data:
            frozen = self._environment = Frozen.of(data)
        return frozen

    def _apply_updates(self) -> None:
        # Adding runs the user's code, which belongs on their threads and not the scheduler's.
        with self._updating:
            while self._updates:
                apply_updates(self._updates.popleft())
