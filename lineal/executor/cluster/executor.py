"""The driver's side: the scheduler's orders become Dask tasks, and machines' reports its events."""

import itertools
import pickle
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from distributed import Client, Future

from lineal.errors import ClusterError
from lineal.executor.cluster import messages as m
from lineal.executor.cluster.connecting import Uplink, connect
from lineal.executor.cluster.demand import Placeholders, task_name
from lineal.executor.cluster.machine import Errand, Sealed, run_errand
from lineal.executor.cluster.parcels import Depot
from lineal.executor.cluster.probing import Prober
from lineal.executor.scratch import Scratch
from lineal.io import visibility
from lineal.scheduler import events
from lineal.scheduler.backend import Printed
from lineal.scheduler.commands import Cancel, Demand, Discard, Free, Launch, Order

_TICK_SECONDS = 0.1
_SECONDS_TO_CONNECT = 10
_SECONDS_TO_MENTION_WAITING = 10

Happening = events.Event | Printed


class _Host(NamedTuple):
    joined: m.Joined
    workers: dict[int, events.WorkerAdded]  # by the machine's own numbers


class _Running(NamedTuple):
    host: str
    errand: Errand
    future: Future


class ClusterExecutor:
    def __init__(
        self, master: str, client: Client | None, program: m.Program, scratch: Scratch
    ) -> None:
        self._program, self._scratch = program, scratch
        self._inbox: SimpleQueue[Any] = SimpleQueue()
        self._depot = Depot(scratch.path)
        self.hosts: dict[str, _Host] = {}
        self._places: dict[int, tuple[str, int]] = {}  # of each worker: its host and number there
        self._worker_ids = itertools.count()
        self._running: dict[int, _Running] = {}  # by attempt
        self._ending: list[Future] = []  # which Dask would take for cancelled if they went now
        self._refusal: str | None = None
        self._busy = False
        self._next_tick: float | None = None
        self._unserved_since: float | None = None
        self._early: list[Happening] = []
        with ExitStack() as undo:
            undo.callback(scratch.remove)
            timeout = min(program.timeout, _SECONDS_TO_CONNECT)
            self._client = connect(master, client, timeout)
            undo.callback(self._client.close)
            self._address = self._client.scheduler.address
            self._placeholders = Placeholders(self._client, program.id)
            self._uplink = Uplink(self._client, program, self._depot, self._deliver)
            self._prober = Prober(self._uplink.send, self.hosts)
            undo.callback(self._uplink.close)
            self._assemble()
            self._undo = undo.pop_all()
        visibility.survey = self._prober.survey

    def pids(self) -> list[int]:
        return [x.pid for host in list(self.hosts.values()) for x in list(host.workers.values())]

    def cores(self) -> list[int]:
        return [host.joined.cores for host in list(self.hosts.values())]

    def memory(self) -> int:
        return sum(host.joined.memory for host in list(self.hosts.values()))

    def execute(self, command: Order) -> None:
        match command:
            case Launch():
                self._launch(command)
            case Cancel(worker, attempt):
                if place := self._places.get(worker):
                    self._uplink.send(m.To(place[0], Cancel(place[1], attempt)))
            case Discard(location):
                if location.host in self.hosts:
                    self._uplink.send(m.To(location.host, command))
            case Free(dataset, keep_files):
                if not keep_files:
                    self._scratch.free(dataset)
                self._uplink.send(m.To(None, command))
            case Demand():
                self._note_demand(command)

    def wait(self) -> list[Happening]:
        happened, self._early = self._early, []
        with suppress(Empty):
            due = self._next_tick and max(self._next_tick - time.monotonic(), 0)
            happened += self._hear(self._inbox.get(timeout=0 if happened else due))
            for _ in range(self._inbox.qsize()):
                happened += self._hear(self._inbox.get_nowait())
        now = time.monotonic()
        if self._next_tick is None:
            self._next_tick = now + _TICK_SECONDS
        elif self._next_tick <= now:
            self._next_tick = now + _TICK_SECONDS
            happened += [*self._check_futures(), *self._check_service(now), events.Tick(now)]
        return happened

    def wake(self) -> None:
        self._inbox.put(None)

    def close(self) -> None:
        visibility.survey = None
        self._running.clear()
        self._ending.clear()
        self._placeholders.release()
        self._undo.close()

    def disown(self) -> None:
        visibility.survey = None
        self._scratch.unlock()

    # Orders

    def _launch(self, launch: Launch) -> None:
        if launch.worker not in self._places:  # its loss is among the next events
            return
        (host, number), attempt = self._places[launch.worker], launch.task.header.attempt
        offer = self._depot.offer
        pieces = [offer(f"task/{attempt}", pickle.dumps(launch.task, pickle.HIGHEST_PROTOCOL))]
        pieces += [offer(f"frozen/{key}", data) for key, data in launch.frozen.items()]
        machine = m.plugin_name(self._program.id, host)
        errand = Errand(machine, number, attempt, launch.job, list(launch.frozen), pieces)
        key = task_name(launch.site, self._program.id), attempt
        if self._client.status != "running":
            raise ClusterError("the connection to Dask's scheduler was lost")
        future = self._client.submit(
            run_errand, Sealed(errand), key=key, workers=[m.address_of(host)]
        )
        self._running[attempt] = _Running(host, errand, future)

    def _note_demand(self, demand: Demand) -> None:
        self._placeholders.match(demand.waiting)
        if self._busy != bool(demand.jobs):
            self._busy = bool(demand.jobs)
            self._uplink.send(m.Busy(self._busy))
        if not demand.waiting or self._running:
            self._unserved_since = None
        elif self._unserved_since is None:
            self._unserved_since = time.monotonic()
        if not (demand.jobs or self._running or self._ending):
            self._next_tick = None

    # Reports

    def _deliver(self, message: Any) -> None:
        """On the line's thread. The scheduler's may be waiting for a lock that a prober holds."""
        if isinstance(message, m.From) and isinstance(message.message, m.Probed):
            self._prober.hear(message.host, message.message)
        else:
            self._inbox.put(message)

    def _assemble(self) -> None:
        """Wait for the workers that are there, so that the default parallelism is known."""
        assembled = False
        while not assembled or any(len(x.workers) < x.joined.cores for x in self.hosts.values()):
            message = self._inbox.get()
            if isinstance(message, m.Refused):
                raise ClusterError(message.reason)
            assembled = assembled or isinstance(message, m.Assembled)
            self._early += self._hear(message)

    def _hear(self, message: Any) -> Iterator[Happening]:
        match message:
            case ClusterError():
                raise message
            case m.From(host, m.Joined() as joined):
                self.hosts[host], self._refusal = _Host(joined, {}), None
            case m.From(host, m.Report(data)) if host in self.hosts:
                self._uplink.send(m.To(host, m.Taken(len(data))))
                for event in pickle.loads(data):
                    yield from self._translated(host, event)
            case m.Left(host, reason):
                yield from self._lose(host, reason)
            case m.Refused(reason):
                self._refusal = reason
                yield _warning(f"{reason}. It gets no tasks")
            case m.Warned(text):
                yield _warning(f"{text}. What it had stored is lost")

    def _translated(self, host: str, event: Happening) -> Iterator[Happening]:
        workers = self.hosts[host].workers
        match event:
            case events.WorkerAdded(number):
                added = workers[number] = event._replace(worker=next(self._worker_ids))
                self._places[added.worker] = host, number
                yield added
            case events.WorkerLost(number):
                if number in workers:  # or it died before it had started
                    del self._places[worker := workers.pop(number).worker]
                    for attempt in self._attempts_on(host):
                        if self._running[attempt].errand.worker == number:
                            self._ending.append(self._end(attempt))
                    yield event._replace(worker=worker)
            case _:
                if isinstance(event, events.TaskEnded) and event.attempt in self._running:
                    self._ending.append(self._end(event.attempt))
                yield event

    def _attempts_on(self, host: str) -> list[int]:
        return [attempt for attempt, each in self._running.items() if each.host == host]

    def _end(self, attempt: int) -> Future:
        running = self._running.pop(attempt)
        self._depot.withdraw(running.errand.pieces)
        return running.future

    def _lose(self, host: str, reason: str) -> Iterator[Happening]:
        if lost := self.hosts.pop(host, None):
            for added in lost.workers.values():
                del self._places[added.worker]
            for attempt in self._attempts_on(host):
                self._end(attempt)
            self._ending.clear()  # Dask would keep this machine's until it came back
            yield events.HostLost(host, f"was on {m.address_of(host)}, which {reason}")

    def _check_futures(self) -> Iterator[Happening]:
        """A task that Dask has given up may never answer."""
        self._ending = [each for each in self._ending if not each.done()]
        for running in list(self._running.values()):
            if (status := running.future.status) in ("error", "cancelled"):
                how = f"failed with {running.future.exception()!r}" if status == "error" else status
                self._uplink.send(drop := m.Drop(running.host, f"had a Dask task {how}"))
                yield from self._lose(*drop)

    def _check_service(self, now: float) -> Iterator[Happening]:
        if self._unserved_since is not None:
            if self._refusal and not self.hosts:
                raise ClusterError(self._refusal)
            if now - self._unserved_since > _SECONDS_TO_MENTION_WAITING:
                yield _warning(f"Waiting for a worker to join {self._address}")


def _warning(text: str) -> Printed:
    return Printed(-1, "warning", f"lineal: {text}.\n")
