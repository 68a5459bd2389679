"""One program's plugin in a Dask worker: a pool of lineal's processes, one for each thread.

Dask's own workers are threads, which cannot be killed or measured. So a Dask task only hands its
attempt to a process and waits. It does that at most once, however often Dask runs it.
"""

import asyncio
import os
import pickle
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from distributed import Worker, WorkerPlugin, get_worker
from distributed.comm import Comm
from distributed.worker import WORKER_ANY_RUNNING

from lineal.errors import LinealError
from lineal.executor.cluster import messages as m
from lineal.executor.cluster.gateway import Gateway
from lineal.executor.cluster.lines import Line
from lineal.executor.cluster.parcels import Collector, Piece
from lineal.executor.cluster.storage import ClusterStorage
from lineal.executor.pool import LocalPool
from lineal.executor.scratch import Scratch
from lineal.io.visibility import look_at
from lineal.memory import default_budget
from lineal.scheduler.backend import Printed
from lineal.scheduler.commands import Cancel, Discard, Free
from lineal.scheduler.events import Event, TaskEnded, WorkerAdded, WorkerLost
from lineal.scheduler.tasks import Killed

_MOST_UNTAKEN_BYTES = 16 << 20
# Dask's nanny sets it. Every large buffer is then mapped afresh, which slows queries by a third.
_UNSET = {"MALLOC_TRIM_THRESHOLD_": None}


class Errand(NamedTuple):
    """An attempt, as Dask carries it."""

    machine: str
    worker: int
    attempt: int
    job: int
    keys: list[int]
    pieces: list[Piece]  # the task, and then the frozen value of each key


async def run_errand(sealed: "Sealed") -> None:
    errand = sealed.errand
    if isinstance(machine := get_worker().plugins.get(errand.machine), Machine):
        await machine.run(errand)


class Sealed:
    """Dask looks inside tuples, and its logs show arguments. A closure may hold a password."""

    def __init__(self, errand: Errand) -> None:
        self.errand = errand


class Machine(WorkerPlugin):
    def __init__(self, program: m.Program, host: str) -> None:
        self._program, self._host = program, host
        self._name = m.plugin_name(program.id, host)

    def setup(self, worker: Worker) -> None:
        self._dask, self._loop = worker, asyncio.get_running_loop()
        self._latest: dict[int, int] = {}  # the last attempt of each live worker
        self._running: dict[int, asyncio.Event] = {}  # by worker, until the attempt ends
        self._holding = m.Holding.NOTHING
        self._pump: _Pump | None = None
        self._gateway: Gateway | None = None
        worker.handlers[self._name] = self._serve

    async def teardown(self, worker: Worker) -> None:
        worker.handlers.pop(self._name, None)
        self._latest.clear()
        for ended in self._running.values():
            ended.set()
        if self._gateway:
            self._gateway.close()
        if self._pump:
            await asyncio.to_thread(self._pump.stop)

    async def run(self, errand: Errand) -> None:
        worker, attempt = errand.worker, errand.attempt
        if not self._is_new(worker, attempt):
            return
        try:
            task, *values = await self._collector.resolve(worker, errand.pieces)
        except OSError:
            if self._is_new(worker, attempt):  # and so the driver did not withdraw them
                raise
        if self._pump and self._is_new(worker, attempt):
            self._latest[worker] = attempt
            ended = self._running[worker] = asyncio.Event()
            frozen = dict(zip(errand.keys, values))
            self._pump.post(LocalPool.launch, worker, attempt, task, frozen, errand.job)
            await ended.wait()

    def _is_new(self, worker: int, attempt: int) -> bool:
        return self._latest.get(worker, attempt) < attempt

    async def _serve(self, comm: Comm) -> None:
        self._line = Line(comm)
        try:
            pump = await self._start()
            async for message in self._line:
                if isinstance(message, m.Bye):
                    break
                self._obey(pump, message)
        except (LinealError, OSError) as error:
            self._refuse(error)
        finally:
            # Not `plugin_remove`, which fails if Dask is closing and removes it too.
            await self.teardown(self._dask)
            if self._dask.status in WORKER_ANY_RUNNING:
                self._dask.plugins.pop(self._name, None)
            await self._line.close()

    async def _start(self) -> "_Pump":
        program, dask = self._program, self._dask
        scratch = Scratch(program.local_directory or dask.local_directory)
        self._scratch, cores = scratch.path, dask.state.nthreads
        ask = getattr(dask.scheduler, f"{program.id}-chunk")
        self._collector = Collector(scratch.path, ask)
        self._gateway = Gateway(dask, program, self._host, self._collector, self._line.send)
        storage = partial(ClusterStorage, await self._gateway.open(), program)
        memory = program.worker.memory or default_budget(cores, dask.memory_manager.memory_limit)
        settings = program.worker._replace(
            scratch=scratch.path, workers=cores, memory=memory, host=self._host, storage=storage
        )
        os.mkdir(os.path.join(scratch.path, "files"))
        pool = LocalPool(settings, scratch, {**_UNSET, **program.variables}, program.fork)
        self._line.send(m.Joined(cores, cores * memory, scratch.path))
        self._pump = _Pump(pool, self._loop, self._report, self._refuse)
        return self._pump

    def _obey(self, pump: "_Pump", message: object) -> None:
        match message:
            case Cancel(worker, attempt) if self._is_new(worker, attempt):  # ahead of its task
                self._latest[worker] = attempt
                self._line.send(m.Report(pickle.dumps([TaskEnded(attempt, Killed())])))
            case Cancel(worker, attempt):
                if worker in self._running and self._latest[worker] == attempt:
                    pump.post(LocalPool.execute, message)
            case Discard() | Free():
                pump.post(LocalPool.execute, message)
            case m.Taken(size):
                pump.taken(size)
            case m.Left(host, reason) if self._gateway:
                self._gateway.forsake(host, reason)
            case m.Probe(number, paths):
                # A network file system can hang.
                looking = self._loop.run_in_executor(None, list, map(look_at, paths))
                looking.add_done_callback(lambda x: self._line.send(m.Probed(number, x.result())))

    def _report(self, events: list[Event | Printed], data: bytes) -> None:
        for event in events:
            if isinstance(event, WorkerAdded):
                self._latest[event.worker] = -1
            elif isinstance(event, WorkerLost):
                self._latest.pop(event.worker, None)
                self._collector.forget(event.worker)
                self._end(event.worker)
            elif isinstance(event, TaskEnded):
                for worker in [w for w in self._running if self._latest.get(w) == event.attempt]:
                    self._end(worker)
        with suppress(OSError):
            if (holding := _holding(self._scratch)) != self._holding:
                self._holding = holding
                self._line.send(holding)
        if events:
            self._line.send(m.Report(data))

    def _end(self, worker: int) -> None:
        if ended := self._running.pop(worker, None):
            ended.set()

    def _refuse(self, error: Exception) -> None:
        self._line.send(m.Refused(f"The worker at {self._dask.address} cannot be used: {error}"))


def _holding(scratch: str) -> m.Holding:
    kinds = {name.partition("-")[0] for name in os.listdir(scratch)}
    if "checkpoint" in kinds:
        return m.Holding.IRREPLACEABLE
    return m.Holding.RECOMPUTABLE if kinds & {"shuffle", "rdd"} else m.Holding.NOTHING


class _Pump:
    """The thread that drives a pool, which blocks. It stalls while the driver is far behind."""

    def __init__(
        self,
        pool: LocalPool,
        loop: asyncio.AbstractEventLoop,
        report: Callable[[list[Event | Printed], bytes], None],
        fail: Callable[[Exception], None],
    ) -> None:
        self._pool, self._loop, self._report, self._fail = pool, loop, report, fail
        self._calls: deque[Callable[[], None]] = deque()
        self._room, self._stopped = _MOST_UNTAKEN_BYTES, False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._run, name="lineal-pool", daemon=True)
        self._thread.start()

    def post(self, method: Callable[..., None], *arguments: object) -> None:
        self._calls.append(partial(method, self._pool, *arguments))
        self._pool.wake()

    def taken(self, size: int) -> None:
        with self._changed:
            self._room += size
            self._changed.notify()

    def stop(self) -> None:
        self._stopped = True
        self.taken(0)
        self._pool.wake()
        self._thread.join()

    def _run(self) -> None:
        try:
            while not self._stopped:
                self._step()
        except Exception as error:
            self._loop.call_soon_threadsafe(self._fail, error)
        finally:
            self._pool.close()

    def _step(self) -> None:
        events = self._pool.wait()
        while self._calls:
            self._calls.popleft()()
        data = pickle.dumps(events, pickle.HIGHEST_PROTOCOL) if events else b""
        self._loop.call_soon_threadsafe(self._report, events, data)
        with self._changed:
            self._room -= len(data)
            self._changed.wait_for(lambda: self._room > 0 or self._stopped)
