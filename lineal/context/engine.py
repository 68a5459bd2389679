"""The running parts of a context: its scratch directory, workers and scheduler."""

from __future__ import annotations

import os
import pickle
import re
import sys
import threading
from collections import Counter, deque
from collections.abc import Sequence

from lineal.accumulators import apply_updates
from lineal.callsite import call_site
from lineal.closures import Frozen
from lineal.context.checkpoints import Checkpoints
from lineal.context.executors import start_executor
from lineal.context.jobs import Job
from lineal.context.onlookers import Onlookers
from lineal.context.settings import Settings
from lineal.executor.messages import HOST
from lineal.rdd.base import BaseRDD
from lineal.scheduler.datasets import Owner
from lineal.scheduler.events import JobSubmitted
from lineal.scheduler.loop import SchedulerLoop
from lineal.scheduler.tasks import Environment
from lineal.shuffle.blocks import BlockFile
from lineal.status import SparkExecutorInfo, StatusTracker
from lineal.threads import local

_CACHE_SHARE = 0.5


class Engine:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.on_cluster = settings.cluster is not None
        self.result_bytes, cores = settings.limits.result_bytes, settings.limits.task_cores
        self.pool, self.scratch = start_executor(settings)
        if self.pool.cores() and cores > self.most_cores:
            most = self.most_cores
            self.pool.close()
            raise ValueError(f"spark.task.cpus is {cores}, but a machine has only {most} workers")
        self._updates: deque[bytes] = deque()
        self._updating = threading.RLock()
        limits = settings.limits._replace(cache_bytes=self._cache_limit)
        self.loop = SchedulerLoop(self.pool, limits, lambda job: self._updates.extend(job.updates))
        self.status = StatusTracker(self._executor_infos)
        self.loop.listeners.append(self.status._listen)
        self.onlookers = Onlookers(self.loop, self.status, settings.watching)
        self.checkpoints = Checkpoints(self)
        self.added_files: list[str] = []
        self._environment = Frozen.of(b"")

    @property
    def parallelism(self) -> int:
        """As in Spark, a cluster that has yet to grow counts as two cores."""
        return self._settings.parallelism or max(sum(self.pool.cores()), 2 * self.on_cluster)

    @property
    def most_cores(self) -> int:
        """That one task could hold."""
        return max(self.pool.cores(), default=1)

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

    def _cache_limit(self) -> int:
        return int(_CACHE_SHARE * self.pool.memory())

    def _executor_infos(self) -> list[SparkExecutorInfo]:
        with self.loop.lock:
            datasets, tasks = self.loop.scheduler.datasets, self.loop.scheduler.tasks
            hosts, cached = tasks.slots.hosts, Counter[str]()
            for dataset in (each for each in datasets.by_name.values() if each.evictable):
                for stored in dataset.outputs.values():
                    cached[stored.location.host] += stored.location.file.size
            running = Counter(hosts[each.workers[0]] for each in tasks.attempts.values())
            names = dict.fromkeys(hosts.values()) if self.on_cluster else [HOST]
        limit = self._cache_limit() // (len(names) or 1)
        return [
            SparkExecutorInfo(*_endpoint(x), cached[x], running[x], cached[x], 0, limit, 0)
            for x in names
        ]

    def _frozen_environment(self, properties: dict[str, str]) -> Frozen:
        activated = getattr(sys.modules.get("pyspark"), "__lineal__", False)
        added = tuple(self.added_files)
        now = Environment(list(sys.path), os.getcwd(), properties, added, activated)
        data, frozen = pickle.dumps(now), self._environment
        if data != frozen.data:
            frozen = self._environment = Frozen.of(data)
        return frozen

    def _apply_updates(self) -> None:
        # Adding runs the user's code, which belongs on their threads and not the scheduler's.
        with self._updating:
            while self._updates:
                apply_updates(self._updates.popleft())


def _endpoint(host: str) -> tuple[str, int]:
    found = re.search(r"//(.*):(\d+)#", host)
    return (found[1], int(found[2])) if found else (host, 0)
