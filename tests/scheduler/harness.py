"""A scheduler with no executor: tests build lineages, and answer its commands by hand."""

import pickle

from lineal.closures import Frozen
from lineal.rdd.base import BaseRDD
from lineal.rdd.dependencies import OneToOneDependency, ShuffleDependency
from lineal.rdd.partitioners import HashPartitioner
from lineal.scheduler import commands, events, tasks
from lineal.scheduler.dag_scheduler import DAGScheduler, Limits
from lineal.shuffle.blocks import BlockFile
from lineal.shuffle.storage import Location
from lineal.shuffle.writer import ShuffleWriter
from lineal.storagelevel import StorageLevel


def source(partitions):
    return BaseRDD(range(partitions)).frozen()


def narrow(*parents):
    return BaseRDD(parents[0].partitions, [OneToOneDependency(p) for p in parents]).frozen()


def shuffled(partitions, *parents):
    writer = ShuffleWriter(HashPartitioner(partitions))
    return BaseRDD(range(partitions), [ShuffleDependency(p, writer) for p in parents]).frozen()


def cached(rdd, level=StorageLevel.MEMORY_ONLY):
    rdd.storage_level = level
    return rdd


def location(dataset, partition, attempt, host, fingerprint):
    file = BlockFile(f"{dataset}/{partition}-{attempt}", 100, 1, 1, fingerprint)
    return Location(dataset, partition, host, file)


def submission(job, rdd, partitions=None, since=None):
    partitions = range(len(rdd.partitions)) if partitions is None else partitions
    return events.JobSubmitted(job, rdd, partitions, "test", Frozen.of(b""), {}, since)


def leftovers(scheduler):
    """What the scheduler still holds of jobs, stages and attempts."""
    running = scheduler.tasks
    held = [scheduler.jobs, scheduler.map_stages, running.ready, running.attempts, running.caching]
    return [each for each in held if each] + list(
        set(running.slots.hosts) - set(running.slots.idle)
    )


class Harness:
    def __init__(self, workers=2, **limits):
        self.unreachable = []
        self.scheduler = DAGScheduler(Limits(**limits), self.unreachable.append)
        self.running, self.finished, self.commands = [], {}, []
        self.hosts = {}
        self._jobs = 0
        for _ in range(workers):
            self.add_worker()

    def send(self, event):
        for command in self.scheduler.handle(event):
            self.commands.append(command)
            if isinstance(command, commands.Launch):
                self.running.append(command)
            elif isinstance(command, commands.FinishJob):
                assert command.job not in self.finished
                self.finished[command.job] = command

    def sent(self, kind):
        return [command for command in self.commands if isinstance(command, kind)]

    def add_worker(self, host="a"):
        self.hosts[worker := len(self.hosts)] = host
        self.send(events.WorkerAdded(worker, host))

    def submit(self, rdd, partitions=None, since=None):
        self._jobs += 1
        self.send(submission(self._jobs, rdd, partitions, since))
        return self._jobs

    def kinds(self):
        """The running tasks, as "map 0" or "result 1"."""
        names = {tasks.ShuffleMapTask: "map", tasks.ResultTask: "result"}
        return [f"{names[type(run.task)]} {run.task.header.partition}" for run in self.running]

    def end(self, launch, outcome, cached=()):
        if launch in self.running:
            self.running.remove(launch)
        self.send(events.TaskEnded(launch.task.header.attempt, outcome, cached))

    def succeed(self, launch=None, fingerprint=0, result=b"r", updates=b""):
        launch = launch or self.running[0]
        task, header, host = launch.task, launch.task.header, self.hosts[launch.worker]

        def stored(dataset, partition, updates=b""):
            place = location(dataset, partition, header.attempt, host, fingerprint)
            return tasks.Stored(place, updates)

        writes = [each for each in task.instructions if isinstance(each, tasks.WriteCache)]
        outcome = tasks.Succeeded(None, result, updates)
        if isinstance(task, tasks.ShuffleMapTask):
            outcome = tasks.Succeeded(stored(task.dataset, header.partition, updates))
        self.end(launch, outcome, [stored(each.dataset, each.partition) for each in writes])

    def succeed_all(self):
        while self.running:
            self.succeed()

    def fail(self, launch=None):
        raised = tasks.Raised("ValueError: no", [], "", b"")
        self.end(launch or self.running[0], tasks.Failed(raised))

    def fail_fetch(self, launch, map_partition):
        [read] = [each for each in launch.task.instructions if isinstance(each, tasks.ReadShuffle)]
        locations, _ = pickle.loads(launch.frozen[read.outputs])
        self.end(launch, tasks.FetchFailed([locations[map_partition]], "gone"))

    def kill(self, launch=None):
        launch = launch or self.running[0]
        self.running.remove(launch)
        self.send(events.WorkerLost(launch.worker, "was killed by SIGKILL"))
        self.add_worker()

    def assert_done(self, *jobs):
        assert [self.finished[job].failure for job in jobs] == [None] * len(jobs)
        assert not self.running
        assert not leftovers(self.scheduler)
