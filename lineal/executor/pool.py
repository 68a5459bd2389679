"""The local executor: a fixed number of worker processes, each replaced when it dies.

    scheduler loop ── LocalPool ──── control socket ──── template
                          │                                 │ fork
                          ├── pipe ── worker ◄──────────────┤
                          └── pipe ── worker ◄──────────────┘
                                        └─ scratch directory, shared by all

The pool writes to a worker only while that worker is idle and so reading. Two processes that
both write to a full pipe would wait for each other for ever.
"""

import itertools
import os
import pickle
import selectors
import signal
import socket
import time
from contextlib import suppress
from functools import cached_property
from multiprocessing.connection import Connection

from lineal.errors import LinealError
from lineal.executor import scratch
from lineal.executor.launchers import Interpreters, Launcher, Template, Variables
from lineal.executor.messages import Forget, Hello, Run, WorkerSettings, Wrote
from lineal.memory import default_budget
from lineal.resources import out_of_memory_kills
from lineal.scheduler.backend import Printed
from lineal.scheduler.commands import Cancel, Discard, Free, Launch, Order
from lineal.scheduler.events import Event, TaskEnded, WorkerAdded, WorkerLost

_SECONDS_TO_STOP = 0.4
_MOST_FAILED_STARTS = 16


class _Worker:
    def __init__(self, id: int, pipe: Connection) -> None:
        self.id = id
        self.pipe = pipe
        self.pid: int | None = None
        self.busy = True
        self.job = -1
        self.frozen: set[int] = set()
        self.to_forget: list[str] = []


class LocalPool:
    def __init__(
        self,
        settings: WorkerSettings,
        directory: scratch.Scratch,
        variables: Variables,
        fork: bool,
    ) -> None:
        self._settings, self._scratch = settings, directory
        self._launcher: Launcher = (
            Template(variables, directory.path) if fork else Interpreters(variables)
        )
        self._ids = itertools.count()
        self._workers: dict[int, _Worker] = {}
        self._selector = selectors.DefaultSelector()
        self._deadlines: dict[_Worker, float] = {}
        self._failed_starts = 0
        self._memory_kills = out_of_memory_kills()
        self._bell, self._rope = socket.socketpair()
        self._rope.setblocking(False)
        self._selector.register(self._bell, selectors.EVENT_READ)
        for _ in range(settings.workers):
            self._start_worker()

    def pids(self) -> list[int]:
        return [worker.pid for worker in list(self._workers.values()) if worker.pid]

    def cores(self) -> list[int]:
        return [self._settings.workers]

    def memory(self) -> int:
        return self._settings.workers * self._budget

    @cached_property
    def _budget(self) -> int:
        return self._settings.memory or default_budget(self._settings.workers)

    def launch(
        self, number: int, attempt: int, task: bytes, frozen: dict[int, bytes], job: int
    ) -> None:
        if worker := self._workers.get(number):  # or its loss is the next event
            news = {k: None if k in worker.frozen else v for k, v in frozen.items()}
            self._send(worker, Run(attempt, task, news))
            worker.frozen, worker.busy, worker.job = set(frozen), True, job

    def execute(self, command: Order) -> None:
        match command:
            case Launch(number, task, frozen, job):
                pickled = pickle.dumps(task, pickle.HIGHEST_PROTOCOL)
                self.launch(number, task.header.attempt, pickled, frozen, job)
            case Cancel(number, _):
                if (worker := self._workers.get(number)) and worker.busy and worker.pid:
                    # A task that is deep in C, or that ignores the request, costs its worker.
                    grace = _SECONDS_TO_STOP if self._launcher.interrupt(worker.pid) else 0
                    self._deadlines[worker] = time.monotonic() + grace
            case Discard(location):
                with suppress(OSError):
                    os.remove(location.file.path)
                self._forget(location.dataset, location.file.path)
            case Free(dataset, keep_files):
                if not keep_files:
                    self._scratch.free(dataset)
                self._forget(dataset, os.path.join(self._scratch.path, dataset))

    def wait(self) -> list[Event | Printed]:
        timeout = min(self._deadlines.values()) - time.monotonic() if self._deadlines else None
        happened: list[Event | Printed] = []
        for source, _ in self._selector.select(timeout):
            if source.data is None:
                self._bell.recv(4096)
            else:
                happened.append(self._receive(source.data))
        for worker, deadline in list(self._deadlines.items()):
            if deadline <= time.monotonic():
                happened.append(self._replace(worker))
        return happened

    def wake(self) -> None:
        with suppress(OSError):  # full, so it will wake anyway, or closed
            self._rope.send(b"!")

    def close(self) -> None:
        for worker in self._workers.values():
            self._launcher.end(worker.id, worker.pid)
        self._launcher.close()
        self._scratch.remove()
        self.disown()

    def disown(self) -> None:
        """Close this process's ends. A fork of the driver must not keep the workers alive."""
        for worker in self._workers.values():
            worker.pipe.close()
        self._workers.clear()
        if isinstance(self._launcher, Template):
            self._launcher.control.close()
        self._selector.close()
        self._bell.close()
        self._rope.close()
        self._scratch.unlock()

    def _start_worker(self) -> None:
        number = next(self._ids)
        worker = self._workers[number] = _Worker(number, self._launcher.start(number))
        self._selector.register(worker.pipe, selectors.EVENT_READ, worker)
        self._send(worker, self._settings)

    def _send(self, worker: _Worker, message: object) -> None:
        with suppress(OSError):  # the next wait finds the pipe closed
            worker.pipe.send_bytes(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))

    def _receive(self, worker: _Worker) -> Event | Printed:
        try:
            message: Event | Hello | Wrote = pickle.loads(worker.pipe.recv_bytes())
        except (EOFError, OSError):
            return self._replace(worker)
        if isinstance(message, Wrote):
            return Printed(worker.job, *message)
        if isinstance(message, Hello):
            worker.pid, worker.busy, self._failed_starts = message.pid, False, 0
            return WorkerAdded(worker.id, self._settings.host, message.pid)
        if isinstance(message, TaskEnded):
            worker.busy = False
            self._deadlines.pop(worker, None)
            self._flush_forgets(worker)
        return message

    def _forget(self, dataset: str, path: str) -> None:
        if not dataset.startswith("shuffle"):  # of which workers hold nothing
            for worker in self._workers.values():
                worker.to_forget.append(path)
                self._flush_forgets(worker)

    def _flush_forgets(self, worker: _Worker) -> None:
        if worker.to_forget and not worker.busy:
            self._send(worker, Forget(worker.to_forget))
            worker.to_forget = []

    def _replace(self, worker: _Worker) -> WorkerLost:
        del self._workers[worker.id]
        self._selector.unregister(worker.pipe)
        self._deadlines.pop(worker, None)
        reason = self._explain(self._launcher.end(worker.id, worker.pid))
        worker.pipe.close()
        self._failed_starts += worker.pid is None
        if self._failed_starts > _MOST_FAILED_STARTS + self._settings.workers:
            raise LinealError(f"workers cannot start: the last one {reason}")
        self._start_worker()
        return WorkerLost(worker.id, reason)

    def _explain(self, status: int | None) -> str:
        if status is None:
            return "ended"
        if status >= 0:
            return f"exited with status {status}"
        name = signal.Signals(-status).name if -status in list(signal.Signals) else str(-status)
        before, self._memory_kills = self._memory_kills, out_of_memory_kills()
        if name != "SIGKILL" or (before is not None and before == self._memory_kills):
            return f"was killed by {name}"
        certainty = "probably " if before is None else ""
        return (
            f"was killed by SIGKILL, {certainty}because the system ran out of memory. Use more "
            "partitions or fewer workers, keep less in the task's own code, or lower "
            "spark.python.worker.memory so that it spills sooner"
        )
