"""All that the pages show, built from records: a running program's, or those of a log.

Everything here has a limit, and the oldest goes first. A record about something that is no longer
kept, or that began before anyone watched, is dropped.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from lineal.context.settings import Watching
from lineal.ui import records as r
from lineal.ui.queries import Query
from lineal.ui.stages import Stage

K = TypeVar("K")
V = TypeVar("V")

_MOST_LINES = 8192
_MOST_LOST_WORKERS = 100
_MOST_SAMPLES = 120


class Job:
    def __init__(self, start: r.JobStart) -> None:
        self.id, self.site, self.started = start.job, start.site, start.time
        self.description, self.group = start.description, start.group
        self.status, self.error = r.RUNNING, ""
        self.ended: int | None = None
        self.last_stage: int | None = None


class Worker:
    def __init__(self, start: r.WorkerStart) -> None:
        self.start = start
        self.end: r.WorkerEnd | None = None
        self.usage: deque[r.Usage] = deque(maxlen=_MOST_SAMPLES)
        self.tasks = self.busy = self.peak_memory = 0


class Model:
    def __init__(self, start: r.Start, limits: Watching) -> None:
        self.start, self._limits = start, limits
        self.now = 0
        self.ended = False
        self.jobs: dict[int, Job] = {}
        self.stages: dict[int, Stage] = {}
        self.queries: dict[int, Query] = {}
        self.workers: dict[int, Worker] = {}
        self.caches: dict[str, r.Cache] = {}
        self.code: dict[str, str] = {}
        self.running: list[r.Launch] = []
        self._kept_tasks = 0
        self._with_rows: dict[int, Stage] = {}
        self._ended_jobs: deque[int] = deque()
        self._ended_stages: deque[int] = deque()
        self._lost_workers: deque[int] = deque()

    def apply(self, records: Iterable[r.Record]) -> None:
        for record in records:
            if (time := getattr(record, "time", 0)) > self.now:
                self.now = time
            self._apply(record)

    def _apply(self, record: r.Record) -> None:
        match record:
            case r.Tasks() if stage := self.stages.get(record.stage):
                self._add_tasks(stage, record)
            case r.StageStart():
                self._start_stage(record)
            case r.StageEnd() if (stage := self.stages.get(record.stage)) and stage.ended is None:
                stage.status, stage.ended = record.status, record.time
                if old := _retire(stage.id, self._ended_stages, self.stages, self._limits.stages):
                    self._kept_tasks -= old.kept
                    self._with_rows.pop(old.id, None)
            case r.JobStart():
                self.jobs[record.job] = Job(record)
            case r.JobEnd() if (job := self.jobs.get(record.job)) and job.ended is None:
                job.status, job.error, job.ended = record.status, record.error, record.time
                _retire(job.id, self._ended_jobs, self.jobs, self._limits.jobs)
            case r.Reading() if query := self.queries.get(record.query):
                query.add(record)
            case r.TaskError() if stage := self.stages.get(record.stage):
                stage.errors.append(record)
            case r.Running():
                self.running = list(record.tasks)
            case r.Query() if record.query not in self.queries:
                _put(self.queries, record.query, Query(record), self._limits.queries)
            case r.Code():
                _put(self.code, record.site, record.line, _MOST_LINES)
            case r.Cache() if record.cached:
                self.caches[record.dataset] = record
            case r.Cache():
                self.caches.pop(record.dataset, None)
            case r.WorkerStart():
                self.workers[record.worker] = Worker(record)
            case r.WorkerEnd() if worker := self.workers.get(record.worker):
                worker.end = record
                _retire(record.worker, self._lost_workers, self.workers, _MOST_LOST_WORKERS)
            case r.Usage() if worker := self.workers.get(record.worker):
                worker.usage.append(record)
                worker.peak_memory = max(worker.peak_memory, record.memory)
            case r.End():
                self.ended, self.running = True, []

    def _start_stage(self, start: r.StageStart) -> None:
        if stage := self.stages.get(start.stage):
            stage.restart(start)
        else:
            self.stages[start.stage] = Stage(start)
            if not start.writes and (job := self.jobs.get(start.job)):
                job.last_stage = start.stage

    def _add_tasks(self, stage: Stage, tasks: r.Tasks) -> None:
        stage.add(tasks)
        self.now = max(self.now, tasks.start[-1] + tasks.duration[-1])
        for number, duration in zip(tasks.worker, tasks.duration):
            if worker := self.workers.get(number):
                worker.tasks += 1
                worker.busy += duration
        self._with_rows[stage.id] = stage
        self._kept_tasks += len(tasks.attempt)
        while (excess := self._kept_tasks - self._limits.tasks) > 0:
            oldest = next(iter(self._with_rows.values()))
            self._kept_tasks -= oldest.forget(excess)
            if not oldest.kept:
                del self._with_rows[oldest.id]

    @property
    def cores(self) -> int:
        return sum(worker.end is None for worker in self.workers.values())

    def stages_of(self, job: Job) -> list[Stage]:
        """Those that it ran or waited for, the last first."""
        found: dict[int, Stage] = {}
        queue = [job.last_stage]
        for number in queue:
            if number is not None and number not in found and (stage := self.stages.get(number)):
                found[number] = stage
                queue += stage.parents
        return list(found.values())

    def skipped_by(self, stages: list[Stage]) -> Iterator[r.Shuffle]:
        """The shuffles that these stages found written already."""
        written = {stage.plan.writes for stage in stages}
        reads = {each.name: each for stage in stages for each in stage.plan.reads}
        return (each for each in reads.values() if each.name not in written)

    def jobs_by_query(self) -> dict[int, list[Job]]:
        found: dict[int, dict[int, Job]] = {}
        for stage in self.stages.values():
            if job := self.jobs.get(stage.plan.job):
                for query in stage.plan.queries:
                    found.setdefault(query, {})[job.id] = job
        return {query: list(jobs.values()) for query, jobs in found.items()}

    def launches(self, stage: Stage) -> list[r.Launch]:
        return [each for each in self.running if each.stage == stage.id]

    def span(self, stage: Stage) -> tuple[int, int] | None:
        """From the start of its first task. None while it is waiting."""
        starts = [each.start for each in self.launches(stage)]
        starts += [] if stage.launched is None else [stage.launched]
        return (min(starts), self.now if stage.ended is None else stage.ended) if starts else None


def _retire(id: int, ended: deque[int], items: dict[int, V], most: int) -> V | None:
    ended.append(id)
    return items.pop(ended.popleft(), None) if len(ended) > most else None


def _put(items: dict[K, V], key: K, value: V, most: int) -> None:
    items.pop(key, None)
    items[key] = value
    for old in list(islice(items, max(0, len(items) - most))):
        del items[old]
