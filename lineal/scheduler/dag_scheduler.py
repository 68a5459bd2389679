"""The scheduler's decisions, as a state machine: events in, commands out.

There is no I/O, clock or thread here, so every race is a plain unit test. Invariants:
- Every job ends, with exactly one `FinishJob`.
- A job's results come from one run of its lineage, and each counts once.
- Only what is missing is computed: finished stages are skipped, and a loss costs only the lost
  partitions and whichever of their inputs are gone too.
- When no job is active, no stage is left, and nothing here keeps an RDD alive.
"""

import itertools
from collections.abc import Callable
from typing import NamedTuple

from lineal.errors import JobCancelledError, JobFailedError, RecomputedError, ResultTooLargeError
from lineal.scheduler import events
from lineal.scheduler.commands import (
    Command,
    Demand,
    Discard,
    Failure,
    FinishJob,
    Free,
    JobNotice,
    Notice,
    StageNotice,
    Status,
    WorkerNotice,
)
from lineal.scheduler.datasets import Dataset, Datasets, derived_from
from lineal.scheduler.planning import survey
from lineal.scheduler.speculation import Speculation
from lineal.scheduler.stages import Attempt, ResultStage, ShuffleMapStage, Stage
from lineal.scheduler.task_scheduler import TaskScheduler
from lineal.scheduler.tasks import Failed, FetchFailed, Raised, Stored, Succeeded
from lineal.shuffle.storage import Location
from lineal.sizes import format_size

MOST_FETCH_FAILURES = 4


class Limits(NamedTuple):
    exceptions: int = 1  # attempts of a task that raise
    deaths: int = 4  # attempts of a task that lose their worker
    result_bytes: int = 0  # of one job; 0 is no limit
    task_cores: int = 1
    cache_bytes: Callable[[], int] = lambda: 1 << 62
    speculation: Speculation | None = None


class DAGScheduler:
    def __init__(self, limits: Limits, on_unreachable: Callable[[str], None]) -> None:
        """`on_unreachable` is called, from any thread, with a dataset that nobody can use."""
        self._limits = limits
        self._commands: list[Command] = []
        self._emit = self._commands.append
        self._stage_ids = itertools.count()
        self.datasets = Datasets(self._emit, limits.cache_bytes, on_unreachable)
        self.tasks = TaskScheduler(self._emit, self.datasets, limits.task_cores, limits.speculation)
        self.jobs: dict[int, ResultStage] = {}
        self.map_stages: dict[str, ShuffleMapStage] = {}
        self._workers: dict[int, events.WorkerAdded] = {}

    def watch(self) -> list[Notice]:
        """Give every kind of notice from now on. Returns those of the workers and the cache."""
        return [*map(WorkerNotice, self._workers.values()), *self.datasets.watch()]

    def handle(self, event: events.Event) -> list[Command]:
        match event:
            case events.TaskEnded():
                self._task_ended(event)
            case events.ResultBlock(attempt, data):
                if attempt in self.tasks.attempts:
                    self._add_block(self.tasks.attempts[attempt], data)
            case events.JobSubmitted():
                self._job_submitted(event)
            case events.JobCancelled(job, reason):
                if stage := self.jobs.get(job):
                    message = f"{stage.site} was cancelled {reason}"
                    self._finish_job(stage, Failure(JobCancelledError, message))
            case events.DatasetReleased(name, keep_files):
                self.datasets.release(name)
                self._emit(Free(name, keep_files))
            case events.OutputsDropped(name):
                self._lose_outputs(lambda location: location.dataset == name)
            case events.WorkerAdded(worker, host):
                self.tasks.slots.add(worker, host)
                self._workers[worker] = event
                if self.datasets.watched:
                    self._emit(WorkerNotice(event))
            case events.WorkerLost(worker, reason):
                self._worker_lost(worker, reason)
            case events.HostLost(host, reason):
                for worker in [w for w, at in self.tasks.slots.hosts.items() if at == host]:
                    self._worker_lost(worker, reason)
                self._lose_outputs(lambda location: location.host == host)
            case events.Tick(now):
                self.tasks.speculate([*self.jobs.values(), *self.map_stages.values()], now)
                self._emit(Demand(len(self.jobs), self.tasks.waiting()))
        while outcome := self.tasks.launch_next():
            if isinstance(outcome, Stage):
                outcome.attempt += 1
                self._submit(outcome)
        commands = self._commands.copy()
        self._commands.clear()
        return commands

    # Starting

    def _job_submitted(self, job: events.JobSubmitted) -> None:
        stage = self.jobs[job.job] = ResultStage(next(self._stage_ids), job)
        self._emit(JobNotice(job.job, Status.RUNNING, job.site, job.properties))
        changed = [] if job.since is None else self.datasets.changed[job.since :]
        if changed and job.rdd in derived_from(set(changed), [job.rdd]):
            self._finish_job(stage, _recomputed(stage))
        elif not stage.wanted:
            self._finish_job(stage, None)
        else:
            stage.start_over()
            self._submit(stage)

    def _submit(self, root: Stage) -> None:
        """Make a stage wait for its unfinished shuffles, and those for theirs."""
        stack = [root]
        while stack:
            stage = stack.pop()
            missing, placed, stage.cores = survey(stage.rdd, self.datasets)
            for dependency in missing:
                parent = self.map_stages.get(dependency.dataset)
                if parent is None:
                    output = self.datasets.of(dependency)
                    parent = ShuffleMapStage(next(self._stage_ids), dependency, output, stage.job)
                    parent.start_over()
                    self.map_stages[output.name] = parent
                    stack.append(parent)
                parent.children[stage] = stage.parents[parent] = None
            stage.placed = placed
            self._notify(stage, Status.RUNNING)
            if self.datasets.watched:
                self._emit(stage.plan_notice(self.datasets.is_cached))
            self.tasks.offer(stage)

    # Tasks ending

    def _task_ended(self, event: events.TaskEnded) -> None:
        outcome, attempt = event.outcome, self.tasks.attempts.get(event.attempt)
        output = outcome.output if isinstance(outcome, Succeeded) else None
        products = [*event.cached, *([output] if output else [])]
        if attempt is not None:
            if isinstance(outcome, Succeeded):
                self._add_block(attempt, outcome.last_block)
            stage = attempt.stage
            status = Status.SUCCEEDED if isinstance(outcome, Succeeded) else Status.FAILED
            self.tasks.end(attempt, status, event)
            if stage is not None:
                self._conclude(stage, attempt, event)
        for location in (stored.location for stored in products):
            if not self.datasets.current(location):
                self._emit(Discard(location))

    def _conclude(self, stage: Stage, attempt: Attempt, event: events.TaskEnded) -> None:
        caches = {cache.name: cache for cache, _ in attempt.writes}
        for stored in event.cached:
            cache = caches[stored.location.dataset]
            if self.datasets.is_live(cache) and not self._store(cache, stored, attempt):
                return  # its stage starts over: this attempt may have read older data too
        match event.outcome:
            case Succeeded() as success:
                self._succeeded(stage, attempt, success)
                return
            case Failed(raised):
                stage.exceptions[attempt.partition] += 1
                if stage.exceptions[attempt.partition] >= self._limits.exceptions:
                    self._abort(stage, f"failed on partition {attempt.partition}", raised)
                    return
            case FetchFailed(lost, reason):
                for location in lost:
                    # Only the first report of a loss counts; the others find it replaced.
                    stage.fetch_failures[location[:2]] += self._output_lost(location)
                    if stage.fetch_failures[location[:2]] >= MOST_FETCH_FAILURES:
                        times = MOST_FETCH_FAILURES
                        self._abort(stage, f"lost the same input {times} times ({reason})")
                        return
        self._retry(stage, attempt)

    def _succeeded(self, stage: Stage, attempt: Attempt, success: Succeeded) -> None:
        if isinstance(stage, ResultStage):
            stage.results[attempt.partition] = attempt.blocks
            stage.updates[attempt.partition] = success.updates
            if len(stage.results) == len(stage.wanted):
                self._finish_job(stage, None)
        elif isinstance(stage, ShuffleMapStage) and success.output:
            self._store(stage.output, success.output, attempt)
            if stage.output.complete and self.map_stages.get(stage.output.name) is stage:
                self._remove(stage, Status.SUCCEEDED)

    def _add_block(self, attempt: Attempt, data: bytes) -> None:
        stage, limit = attempt.stage, self._limits.result_bytes
        if data and isinstance(stage, ResultStage):
            attempt.blocks.append(data)
            stage.result_bytes += len(data)
            if 0 < limit < stage.result_bytes:
                self._abort(
                    stage,
                    f"has results of more than {format_size(limit)}. Save them to files, use "
                    "toLocalIterator, or raise spark.driver.maxResultSize",
                    error=ResultTooLargeError,
                )

    def _retry(self, stage: Stage, attempt: Attempt) -> None:
        stage.drop_results(attempt)
        if attempt.partition not in stage.running:  # as a speculative copy
            stage.add_pending([attempt.partition])
            stage.pending.move_to_end(attempt.partition, last=False)
            self.tasks.refresh(stage)

    # Losses

    def _worker_lost(self, worker: int, reason: str) -> None:
        self.tasks.slots.remove(worker)
        loss = events.WorkerLost(worker, reason)
        if self._workers.pop(worker, None) and self.datasets.watched:
            self._emit(WorkerNotice(loss))
        for attempt in [a for a in self.tasks.attempts.values() if a.workers[0] == worker]:
            stage, partition = attempt.stage, attempt.partition
            self.tasks.end(attempt, Status.FAILED, loss)
            if stage is not None:
                stage.deaths[partition] += 1
                if (count := stage.deaths[partition]) < self._limits.deaths:
                    self._retry(stage, attempt)
                else:
                    what = f"lost its worker {count} times on partition {partition}"
                    self._abort(stage, f"{what}. The last one {reason}")

    def _lose_outputs(self, chosen: Callable[[Location], bool]) -> None:
        for location in list(filter(chosen, self.datasets.locations())):
            self._output_lost(location)

    def _output_lost(self, location: Location) -> bool:
        """Stages that need it find out when they next plan a task."""
        dataset = self.datasets.current(location)
        if dataset:
            self.datasets.remove(dataset, location.partition)
            if stage := self.map_stages.get(dataset.name):
                stage.add_pending([location.partition])
                self.tasks.refresh(stage)
        return dataset is not None

    def _store(self, dataset: Dataset, stored: Stored, attempt: Attempt) -> bool:
        """Record a partition. If it differs from a lost one, redo all that came from that."""
        if self.datasets.add(dataset, stored, attempt.workers[0]):
            return True
        stages: list[Stage] = [*self.jobs.values(), *self.map_stages.values()]
        derived = self.datasets.forget_derived(dataset.name, [stage.rdd for stage in stages])
        for stage in stages:
            if stage.rdd in derived:
                self.tasks.cancel_all(stage)
                stage.start_over()
                self.tasks.refresh(stage)
        for job in list(self.jobs.values()):
            if job.rdd in derived and job.job.since is not None:
                self._finish_job(job, _recomputed(job))
        return False

    # Ending

    def _abort(
        self,
        culprit: Stage,
        what: str,
        raised: Raised | None = None,
        error: type[JobFailedError] = JobFailedError,
    ) -> None:
        """Fail every job that is waiting for this stage."""
        failure = Failure(error, f"Stage {culprit.id} ({culprit.site}) {what}", raised)
        waiting, seen = [culprit], {culprit}
        for stage in waiting:
            if isinstance(stage, ShuffleMapStage):
                waiting += [child for child in stage.children if child not in seen]
                seen.update(stage.children)
        for stage in waiting:
            if isinstance(stage, ResultStage):
                self._finish_job(stage, failure)

    def _finish_job(self, stage: ResultStage, failure: Failure | None) -> None:
        status = Status.SUCCEEDED if failure is None else Status.FAILED
        self._remove(stage, status)
        job, epoch = stage.job, len(self.datasets.changed)
        updates = self.datasets.take_updates()
        updates += [each for _, each in sorted(stage.updates.items()) if each]
        self._emit(JobNotice(job.job, status, job.site, job.properties, failure))
        self._emit(FinishJob(job.job, stage.results, updates, epoch, failure))

    def _remove(self, root: Stage, status: Status) -> None:
        """Drop a stage, and any ancestor that no other stage is waiting for."""
        stack = [root]
        while stack:
            stage = stack.pop()
            self.tasks.cancel_all(stage)
            stage.pending.clear()
            self.tasks.refresh(stage)
            self._notify(stage, status if stage is root else Status.CANCELLED)
            for parent in stage.parents:
                del parent.children[stage]
                if not parent.children:
                    stack.append(parent)
            if isinstance(stage, ShuffleMapStage):
                del self.map_stages[stage.output.name]
                for child in stage.children:
                    del child.parents[stage]
                    self.tasks.offer(child)
            else:
                del self.jobs[stage.job.job]

    def _notify(self, stage: Stage, status: Status) -> None:
        job = stage.job.job
        self._emit(StageNotice(stage.id, status, stage.site, job, stage.attempt, stage.size))


def _recomputed(stage: Stage) -> Failure:
    return Failure(
        RecomputedError,
        f"{stage.site} has already returned some records, and lost data has since been computed "
        "again with a different result, so the rest would not fit them. A function in the lineage "
        "is random, or its data spilled in another order. Checkpoint the RDD first",
    )
