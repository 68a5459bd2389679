"""The thread that feeds the `DAGScheduler` its events and carries out its commands."""

import itertools
import sys
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue

from lineal.errors import ClusterError, JobCancelledError, JobFailedError, UsageError
from lineal.scheduler import commands, events
from lineal.scheduler.backend import Executor, Printed
from lineal.scheduler.commands import Failure, FinishJob, Notice
from lineal.scheduler.dag_scheduler import DAGScheduler, Limits


class Waiter:
    """How the thread that submitted a job hears from it."""

    def __init__(self, job: int, properties: dict[str, str]) -> None:
        self.job = job
        self.properties = properties
        self.inbox: SimpleQueue[Printed | FinishJob] = SimpleQueue()


class SchedulerLoop:
    def __init__(
        self, executor: Executor, limits: Limits, on_finish: Callable[[FinishJob], None]
    ) -> None:
        self._executor = executor
        self._on_finish = on_finish
        self._job_ids = itertools.count()
        self._posted: deque[events.Event] = deque()
        self._ended: Failure | None = None
        self._warnings: set[str] = set()
        self.waiters: dict[int, Waiter] = {}
        self.listeners: list[Callable[[Notice], None]] = []
        self.scheduler = DAGScheduler(limits, self.release)
        # Held while the scheduler runs. Take it to read its state or to alter a lineage.
        self.lock = threading.RLock()
        self._thread = threading.Thread(target=self._run, name="lineal-scheduler", daemon=True)
        self._thread.start()

    def submit(self, request: events.JobSubmitted) -> Waiter:
        """Start a job under a new id."""
        waiter = Waiter(next(self._job_ids), request.properties)
        self.waiters[waiter.job] = waiter
        if self._ended:  # checked second, so that either this thread or the last one answers
            raise UsageError(f"the SparkContext cannot run jobs: {self._ended.message}")
        self.post(request._replace(job=waiter.job))
        return waiter

    def watch(self, listener: Callable[[Notice], None]) -> None:
        """Add a listener that wants every kind of notice, and tell it what there is so far."""
        with self.lock:
            for notice in self.scheduler.watch():
                listener(notice)
            self.listeners.append(listener)

    def post(self, event: events.Event) -> None:
        """Takes no lock, because finalizers call it at any moment."""
        self._posted.append(event)
        self._executor.wake()

    def release(self, dataset: str, keep_files: bool = False) -> None:
        self.post(events.DatasetReleased(dataset, keep_files))

    def drop_outputs(self, dataset: str) -> None:
        self.post(events.OutputsDropped(dataset))

    def stop(self) -> None:
        self._ended = self._ended or Failure(JobCancelledError, "it has been stopped")
        self._executor.wake()
        if threading.current_thread() is not self._thread:
            self._thread.join()

    def disown(self) -> None:
        self._ended = Failure(JobFailedError, "it belongs to the process that forked this one")

    def _run(self) -> None:
        try:
            while not self._ended:
                self._step()
        except ClusterError as error:
            self._ended = Failure(ClusterError, str(error))
        except Exception as error:
            self._ended = Failure(JobFailedError, f"its scheduler failed with {error!r}")
            sys.excepthook(type(error), error, error.__traceback__)
        finally:
            self._executor.close()
            ended = self._ended or Failure(JobFailedError, "its scheduler failed")
            failure = ended._replace(message=f"The SparkContext ended the job: {ended.message}")
            for job in list(self.waiters):
                self.waiters.pop(job).inbox.put(FinishJob(job, {}, [], 0, failure))

    def _step(self) -> None:
        # A method, so that no local variable keeps an RDD alive through the next wait.
        for event in self._executor.wait():
            if isinstance(event, Printed):
                self._print(event)
            else:
                self._handle(event)
        while self._posted:
            self._handle(self._posted.popleft())

    def _print(self, printed: Printed) -> None:
        if printed.stream == "warning":  # each worker gives it once, and once is enough
            if printed.text in self._warnings:
                return
            self._warnings.add(printed.text)
            printed = printed._replace(stream="stderr")
        # A notebook shows what the cell's own thread prints, so that thread does it if it can.
        if waiter := self.waiters.get(printed.job):
            waiter.inbox.put(printed)
        else:
            show(printed)

    def _handle(self, event: events.Event) -> None:
        with self.lock:
            for command in self.scheduler.handle(event):
                if isinstance(command, Notice):
                    for listener in self.listeners:
                        listener(command)
                elif isinstance(command, commands.FinishJob):
                    self._on_finish(command)
                    self.waiters.pop(command.job).inbox.put(command)
                else:
                    self._executor.execute(command)


def show(printed: Printed) -> None:
    if stream := getattr(sys, printed.stream):
        with suppress(OSError, ValueError):  # a closed stream is no reason to fail a job
            stream.write(printed.text)
            stream.flush()
