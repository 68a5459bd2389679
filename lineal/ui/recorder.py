"""Turning the scheduler's notices into records, which hold no RDD, result or secret."""

import sys
import time
import traceback
from collections import defaultdict, deque
from contextlib import suppress
from typing import Any

from lineal.callsite import line_of
from lineal.errors import JobCancelledError
from lineal.rdd.origins import QueryPlan
from lineal.scheduler import commands as c
from lineal.scheduler import tasks
from lineal.scheduler.events import TaskEnded, WorkerAdded
from lineal.scheduler.reports import failure_text, traceback_text
from lineal.status import GROUP
from lineal.ui import records as r
from lineal.ui.lineage import pipeline
from lineal.ui.redaction import Redactor

_WORDS = {status: status.name.lower() for status in c.Status}
_RUNNING, _SUCCEEDED, _FAILED = c.Status.RUNNING, c.Status.SUCCEEDED, c.Status.FAILED
_MOST_REMEMBERED = 4096


class Recorder:
    """`listen` runs on the scheduler's thread, and does the least that it can. `take` does the
    rest, on one other thread at a time."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor, self._name = redactor, redactor.name
        self._origin = time.monotonic_ns() // 1000
        # Records, and the rows of ended tasks as bare tuples.
        self._queue: deque[Any] = deque()
        self._started: dict[int, tuple[c.TaskNotice, int]] = {}
        self._stage: c.StageNotice | None = None
        self._queries: set[int] = set()
        self._sites: set[str] = set()
        self._running: list[r.Launch] = []
        self._complained = False

    def now(self) -> int:
        return time.monotonic_ns() // 1000 - self._origin

    def listen(self, notice: c.Notice) -> None:
        now = time.monotonic_ns() // 1000 - self._origin
        if type(notice) is not c.TaskNotice:
            try:
                self._note(notice, now)
            except Exception:  # it would end the scheduler, and every job with it
                self.complain()
            return
        # Plain and flat, since an empty task takes only 100 microseconds in all.
        attempt, status, stage, partition, worker, ending = notice
        if status is _RUNNING:
            self._started[attempt] = notice, now
            return
        if (started := self._started.pop(attempt, None)) is None:
            return
        start = started[1]
        spilled = records = size = written_records = written_size = 0
        if type(ending) is TaskEnded:
            _, result, _, spilled, records, size, readings = ending
            if type(result) is tasks.Succeeded and result.output:
                file = result.output.location.file
                written_records, written_size = file.records, file.size
            if readings and status is _SUCCEEDED:
                self._queue += map(_reading, readings)
        outcome = 0 if status is _SUCCEEDED else 1 if status is _FAILED else 2
        row = (
            stage, attempt, partition, worker, start, now - start, outcome,
            records, size, written_records, written_size, spilled,
        )  # fmt: skip
        self._queue.append(row)
        if status is _FAILED:
            text = self._redactor.text(_why(notice))
            self._queue.append(r.TaskError(stage, attempt, partition, worker, text))

    def complain(self) -> None:
        """Of the exception that is being handled, if it is the first."""
        if not self._complained:
            self._complained = True
            text = self._redactor.text(traceback.format_exc())
            with suppress(OSError, ValueError):
                print(f"The web UI and the event log may be incomplete:\n{text}", file=sys.stderr)

    def take(self) -> list[r.Record]:
        """What has happened since the last call."""
        records: list[r.Record] = []
        rows: defaultdict[int, list[tuple[int, ...]]] = defaultdict(list)
        caches: dict[str, r.Cache] = {}

        def add_rows(stage: int) -> None:
            _, *columns = zip(*rows.pop(stage))
            records.append(r.Tasks(stage, *columns))

        for item in [self._queue.popleft() for _ in range(len(self._queue))]:
            if (kind := type(item)) is tuple:
                rows[item[0]].append(item)
            elif kind is r.Cache:
                caches[item.dataset] = item
            elif kind is str:
                records += self._code(item)
            else:
                if kind is r.StageEnd and item.stage in rows:
                    add_rows(item.stage)
                records.append(item)
        for stage in list(rows):
            add_rows(stage)
        records += caches.values()
        running = [
            r.Launch(task.stage, task.attempt, task.partition, task.worker, start)
            for task, start in list(self._started.values())
        ]
        if running != self._running:
            self._running = running
            records.append(r.Running(self.now(), running))
        return records

    def _code(self, site: str) -> list[r.Code]:
        line = line_of(site)
        return [r.Code(self._name(site), self._redactor.text(line))] if line else []

    def _site(self, site: str) -> str:
        """Its line is read later, since that may open a file."""
        if site not in self._sites:
            if len(self._sites) > _MOST_REMEMBERED:
                self._sites.clear()
            self._sites.add(site)
            self._queue.append(site)
        return self._name(site)

    def _note(self, notice: c.Notice, now: int) -> None:
        add = self._queue.append
        if type(notice) is c.StageNotice:
            if notice.status is _RUNNING:
                self._stage = notice
            else:
                add(r.StageEnd(now, notice.stage, _WORDS[notice.status]))
        elif type(notice) is c.PlanNotice:
            add(self._stage_start(notice, now))
        elif type(notice) is c.JobNotice:
            add(self._job(notice, now))
        elif type(notice) is c.CacheNotice:
            add(self._cache(notice))
        elif type(notice) is c.WorkerNotice:
            change = notice.change
            if isinstance(change, WorkerAdded):
                add(r.WorkerStart(now, change.worker, change.host, change.pid))
            else:
                add(r.WorkerEnd(now, change.worker, change.reason))

    def _job(self, notice: c.JobNotice, now: int) -> r.Record:
        if notice.status is _RUNNING:
            description = self._name(str(notice.properties.get("spark.job.description", "")))
            group = self._name(str(notice.properties.get(GROUP, "")))
            return r.JobStart(now, notice.job, self._site(notice.site), description, group)
        if (failure := notice.failure) is None:
            return r.JobEnd(now, notice.job, r.SUCCEEDED, "")
        status = r.CANCELLED if issubclass(failure.error, JobCancelledError) else r.FAILED
        return r.JobEnd(now, notice.job, status, self._redactor.text(failure_text(failure)))

    def _stage_start(self, plan: c.PlanNotice, now: int) -> r.StageStart:
        assert self._stage
        stage, found = self._stage, pipeline(plan.rdd, plan.is_cached, self._site)
        for query in found.queries.values():
            if query.id not in self._queries:
                if len(self._queries) > _MOST_REMEMBERED:
                    self._queries.clear()
                self._queries.add(query.id)
                self._queue.append(self._query(query, now))
        return r.StageStart(
            now, stage.stage, stage.attempt, stage.job, self._site(stage.site),
            len(plan.rdd.partitions), plan.tasks, plan.cores, plan.writes, plan.parents,
            found.rdds, found.reads, found.truncated, list(found.queries),
        )  # fmt: skip

    def _query(self, query: QueryPlan, now: int) -> r.Query:
        operators = [
            r.Operator(self._name(name), self._redactor.text(detail), inputs)
            for name, detail, inputs in query.operators
        ]
        return r.Query(now, query.id, self._site(query.site), operators)

    def _cache(self, notice: c.CacheNotice) -> r.Cache:
        if (rdd := notice.rdd) is None:
            return r.Cache(notice.dataset, "", "", "", 0, 0, 0)
        about = self._site(rdd.site), self._name(str(rdd.name or "")), str(rdd.storage_level or "")
        return r.Cache(notice.dataset, *about, len(rdd.partitions), notice.partitions, notice.size)


def _reading(reading: tasks.Reading) -> r.Reading:
    times = [(group, round(seconds * 1e6)) for group, seconds in reading.seconds]
    return r.Reading(reading.query, reading.rdd, reading.partition, reading.rows, times)


def _why(notice: c.TaskNotice) -> str:
    if notice.ending and not isinstance(notice.ending, TaskEnded):
        return f"Its worker {notice.ending.reason}"
    match notice.ending and notice.ending.outcome:
        case tasks.Failed(raised):
            return traceback_text(raised)
        case tasks.FetchFailed(_, reason):
            return f"Its input was lost, and is computed again: {reason}"
    return "It was interrupted"
