"""One program's plugin in Dask's scheduler. It keeps a line to each worker that is fit for work.

It decides nothing about jobs. It passes messages on, and keeps recent chunks of parcels, so that
the driver sends a broadcast or a large closure once however many machines ask for it.
"""

import asyncio
import itertools
import math
import pickle
import time
from contextlib import suppress
from typing import Any

from distributed import Scheduler, SchedulerPlugin
from distributed.comm import Comm, connect
from distributed.core import Status, send_recv
from distributed.metrics import time as dask_time
from distributed.scheduler import WorkerState

from lineal.executor.cluster import messages as m
from lineal.executor.cluster.build import Build, build, mismatch
from lineal.executor.cluster.lines import Line, cargo
from lineal.executor.cluster.machine import Machine
from lineal.executor.cluster.parcels import ChunkCache
from lineal.scheduler.commands import Free

_SECONDS_BETWEEN_LOOKS = 0.25
_SECONDS_TO_CLEAN_UP = 5
_SHUNNED_TIMEOUTS = 10


class _Member:
    def __init__(self, worker: WorkerState, host: str) -> None:
        self.worker, self.host = worker, host
        self.line: Line | None = None
        self.holding = m.Holding.NOTHING
        self.greeted = asyncio.Event()
        self.reason = "left the cluster"


class Hub(SchedulerPlugin):
    def __init__(self, program: m.Program) -> None:
        self.name, self._program = program.id, program

    async def start(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._stays = itertools.count(1)
        self._members: dict[str, _Member] = {}  # by host
        self._shunned: dict[str, float] = {}  # until when, by Dask's id of the process
        self._tasks: dict[_Member, asyncio.Task[None]] = {}
        self._chunks = ChunkCache(lambda wanted: self._driver.send(wanted))
        self._busy = False
        scheduler.handlers[self.name] = self._serve
        scheduler.handlers[f"{self.name}-chunk"] = self._chunk

    def valid_workers_downscaling(
        self, scheduler: Scheduler, workers: list[WorkerState]
    ) -> list[WorkerState]:
        least = m.Holding.RECOMPUTABLE if self._busy else m.Holding.IRREPLACEABLE
        needed = {each.worker for each in self._members.values() if each.holding >= least}
        return [each for each in workers if each not in needed]

    async def _serve(self, comm: Comm) -> None:
        self._driver = Line(comm)
        watching = asyncio.create_task(self._watch())
        try:
            async for message in self._driver:
                if isinstance(message, m.Bye):
                    break
                self._obey(message)
        finally:
            watching.cancel()
            self._chunks.close()
            self._tell_all(m.Bye())
            if self._tasks:
                await asyncio.wait(self._tasks.values(), timeout=_SECONDS_TO_CLEAN_UP)
            for task in self._tasks.values():
                task.cancel()
            del self._scheduler.handlers[self.name], self._scheduler.handlers[f"{self.name}-chunk"]
            self._scheduler.remove_plugin(self.name)
            self._driver.abort()

    def _obey(self, message: object) -> None:
        match message:
            case m.To(None, inner):
                if isinstance(inner, Free) and inner.dataset.startswith("broadcast"):
                    self._chunks.forget(inner.dataset)
                self._tell_all(inner)
            case m.To(str(host), inner):
                if (member := self._members.get(host)) and member.line:
                    member.line.send(inner)
            case m.Drop(host, reason, shun):
                if member := self._members.get(host):
                    self._drop(member, reason, _SHUNNED_TIMEOUTS * self._program.timeout * shun)
            case m.Busy(value):
                self._busy = value
            case m.Chunk(parcel, offset, data):
                self._chunks.put(m.Wanted(parcel, offset), data)

    def _tell_all(self, message: object) -> None:
        for member in self._members.values():
            if member.line:
                member.line.send(message)

    # Membership

    async def _watch(self) -> None:
        self._look()
        if greetings := [asyncio.create_task(x.greeted.wait()) for x in self._members.values()]:
            await asyncio.wait(greetings, timeout=_SECONDS_TO_CLEAN_UP)
        self._driver.send(m.Assembled())
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            self._look()

    def _look(self) -> None:
        workers, timeout = self._scheduler.workers, self._program.timeout
        heard_since, now = dask_time() - timeout, time.monotonic()
        for member in self._members.values():
            if workers.get(member.worker.address) is not member.worker:
                self._drop(member, member.reason)
            elif member.worker.last_seen < heard_since:
                self._drop(member, f"was not heard from for {timeout:g} s")
        known = {member.worker for member in self._members.values()}
        for worker in workers.values():
            fit = worker.status is Status.running and worker.last_seen >= heard_since
            if fit and worker not in known and self._shunned.get(worker.server_id, 0) < now:
                member = _Member(worker, f"{worker.address}#{next(self._stays)}")
                self._members[member.host] = member
                self._tasks[member] = asyncio.create_task(self._attend(member))

    def _drop(self, member: _Member, reason: str, seconds: float = 0) -> None:
        member.reason = reason
        self._shunned[member.worker.server_id] = time.monotonic() + seconds
        self._tasks[member].cancel()

    async def _attend(self, member: _Member) -> None:
        try:
            with suppress(OSError):
                await self._recruit(member)
        finally:
            if member.line:
                member.line.abort()
            del self._members[member.host], self._tasks[member]
            member.greeted.set()
            self._driver.send(left := m.Left(member.host, member.reason))
            self._tell_all(left)

    async def _recruit(self, member: _Member) -> None:
        address, program = member.worker.address, self._program
        try:
            comm = await connect(address, **self._scheduler.connection_args)
        except OSError as error:
            return self._refuse(member, f"The scheduler cannot reach {address}: {error}")
        name, plugin = m.plugin_name(program.id, member.host), Machine(program, member.host)
        try:
            if reason := mismatch(f"The worker at {address}", await _build_at(comm), program.build):
                return self._refuse(member, reason)
            await send_recv(comm, op="plugin-add", plugin=pickle.dumps(plugin), name=name)
            member.line = await Line.handed_to(name, comm)
        finally:
            if not member.line:
                comm.abort()
        async for message in member.line:
            if isinstance(message, m.Holding):
                member.holding = message
            elif isinstance(message, m.Refused):
                return self._refuse(member, message.reason)
            else:
                self._driver.send(m.From(member.host, message))
                member.greeted.set()

    def _refuse(self, member: _Member, reason: str) -> None:
        self._shunned[member.worker.server_id] = math.inf
        self._driver.send(m.Refused(reason))

    async def _chunk(self, parcel: str, offset: int) -> dict[str, Any]:
        data = await self._chunks.get(m.Wanted(parcel, offset))
        return {"data": data and cargo(data)}


async def _build_at(comm: Comm) -> Build | BaseException:
    """The function goes by name, which any version of Python can unpickle."""
    call = {"function": build, "args": (), "kwargs": {}}
    try:
        answer = await send_recv(comm, op="run", **{k: pickle.dumps(v) for k, v in call.items()})
    except ImportError as error:
        return error
    found: Build | None = answer.get("result")
    return found or ImportError(answer["exception_text"])
