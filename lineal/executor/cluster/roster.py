"""Which of Dask's workers are part of a program, with a line to each. It is in the hub."""

import asyncio
import itertools
import math
import pickle
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from distributed import Scheduler
from distributed.comm import Comm, connect
from distributed.core import Status, send_recv
from distributed.metrics import time as dask_time
from distributed.scheduler import WorkerState

from lineal.executor.cluster import messages as m
from lineal.executor.cluster.build import Build, build, mismatch
from lineal.executor.cluster.lines import Line
from lineal.executor.cluster.machine import Machine

_SECONDS_BETWEEN_LOOKS = 0.25
_PATIENCE = 5  # seconds, for what takes a healthy machine a moment
_SHUNNED_TIMEOUTS = 10


class Member:
    task: asyncio.Task[None]

    def __init__(self, worker: WorkerState, number: int) -> None:
        self.worker, self.number, self.host = worker, number, f"{worker.address}#{number}"
        self.id: str = worker.server_id  # of the process, which may stay more than once
        self.line: Line | None = None
        self.holding = m.Holding.NOTHING
        self.greeted = asyncio.Event()
        self.running_at = dask_time()
        self.reason = "left the cluster"
        self.leaving = False


class Roster:
    def __init__(
        self, scheduler: Scheduler, program: m.Program, tell_driver: Callable[[object], None]
    ) -> None:
        self._scheduler, self._program, self._tell_driver = scheduler, program, tell_driver
        self.members: dict[str, Member] = {}  # by host
        self._stays = itertools.count(1)
        self._shunned: dict[str, float] = {}  # until when
        self._quarrels: defaultdict[str, set[str]] = defaultdict(set)
        self._missed: list[m.Left] = []  # whose files a task may ask for, even much later
        self._hearings: set[asyncio.Task[None]] = set()
        self._awake_since = self._looked_at = dask_time()

    def tell(self, host: str | None, message: object) -> None:
        """One machine, or all."""
        for member in self.members.values() if host is None else [self.members.get(host)]:
            if member and member.line:
                member.line.send(message)

    async def watch(self) -> None:
        self._look()
        if greetings := [asyncio.create_task(x.greeted.wait()) for x in self.members.values()]:
            await asyncio.wait(greetings, timeout=_PATIENCE)
        self._tell_driver(m.Assembled())
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            self._look()

    async def dismiss(self) -> None:
        self.tell(None, m.Bye())
        if tasks := [member.task for member in self.members.values()]:
            await asyncio.wait(tasks, timeout=_PATIENCE)
        for task in [*tasks, *self._hearings]:
            task.cancel()

    def drop(self, member: Member, reason: str, shun: float = 0, notable: bool = True) -> None:
        """Unless it is shunned for some seconds, it joins again as soon as it is fit."""
        if not member.leaving:
            member.reason, member.leaving = reason, True
            self._shunned[member.id] = time.monotonic() + shun
            member.task.cancel()
            if notable:
                self._tell_driver(m.Warned(f"The worker at {member.worker.address} {reason}"))

    def _look(self) -> None:
        workers, timeout, now = self._scheduler.workers, self._program.timeout, dask_time()
        if now - self._looked_at > timeout / 2:  # the silence was this process's own
            self._awake_since = now
        self._looked_at, limit = now, now - timeout
        for member in self.members.values():
            worker = member.worker
            if worker.status is not Status.paused:
                member.running_at = now
            if workers.get(worker.address) is not worker:
                self.drop(member, member.reason, notable=False)
            elif max(worker.last_seen, self._awake_since) < limit:
                self.drop(member, f"was not heard from for {timeout:g} s")
            elif member.running_at < limit:
                self.drop(member, f"was paused by Dask for {timeout:g} s")
        known = {member.id for member in self.members.values()}
        for worker in (each for each in workers.values() if each.server_id not in known):
            fit = worker.status is Status.running and worker.last_seen >= limit
            if fit and self._shunned.get(worker.server_id, 0) < time.monotonic():
                member = Member(worker, next(self._stays))
                self.members[member.host] = member
                member.task = asyncio.create_task(self._attend(member))
                member.task.add_done_callback(lambda _, member=member: self._see_off(member))  # type: ignore[misc]

    def _see_off(self, member: Member) -> None:
        if member.line:
            member.line.abort()
        del self.members[member.host]
        member.greeted.set()
        self._tell_driver(left := m.Left(member.host, member.reason))
        self.tell(None, left)
        if member.holding is m.Holding.IRREPLACEABLE:
            self._missed.append(left)

    async def _attend(self, member: Member) -> None:
        with suppress(OSError):
            await self._recruit(member)
        if not member.line:
            return
        for left in self._missed:
            member.line.send(left)
        async for message in member.line:
            if isinstance(message, m.Holding):
                member.holding = message
            elif isinstance(message, m.Refused):
                return self._refuse(member, message.reason)
            elif isinstance(message, m.Unreachable):
                self._hearings.add(hearing := asyncio.create_task(self._hear(member, message)))
                hearing.add_done_callback(self._hearings.discard)
            else:
                self._tell_driver(m.From(member.host, message))
                member.greeted.set()

    async def _recruit(self, member: Member) -> None:
        address, program = member.worker.address, self._program
        try:
            comm = await connect(address, **self._scheduler.connection_args)
        except OSError as error:
            return self.drop(member, f"cannot be reached from Dask's scheduler: {error}")
        name, plugin = m.plugin_name(program.id, member.host), Machine(program, member.host)
        try:
            if reason := mismatch(f"The worker at {address}", await _build_at(comm), program.build):
                return self._refuse(member, reason)
            await send_recv(comm, op="plugin-add", plugin=pickle.dumps(plugin), name=name)
            member.line = await Line.handed_to(name, comm)
        finally:
            if not member.line:
                comm.abort()

    def _refuse(self, member: Member, reason: str) -> None:
        self._shunned[member.id] = math.inf
        self._tell_driver(m.Refused(reason))

    async def _hear(self, asker: Member, complaint: m.Unreachable) -> None:
        """Two machines that cannot work together: one of them has to go."""
        if not (other := self.members.get(complaint.host)):
            return
        failure = f"could not be reached from {asker.worker.address}: {complaint.reason}"
        if not await self._answers(other):
            return self.drop(other, failure)
        if asker.leaving or other.leaving:
            return
        self._quarrels[asker.id].add(other.id)
        self._quarrels[other.id].add(asker.id)
        # The one that fails with more others; or else the one that costs less to lose.
        culprit = max(asker, other, key=lambda x: (len(self._quarrels[x.id]), -x.holding, x.number))
        if culprit is asker:
            failure = f"could not reach {other.worker.address}: {complaint.reason}"
        for wronged in self._quarrels[culprit.id]:
            if self._quarrels[wronged] == {culprit.id}:
                self._shunned.pop(wronged, None)
        self.drop(culprit, failure, _SHUNNED_TIMEOUTS * self._program.timeout)

    async def _answers(self, member: Member) -> bool:
        with suppress(OSError):
            async with asyncio.timeout(min(_PATIENCE, self._program.timeout)):
                (await connect(member.worker.address, **self._scheduler.connection_args)).abort()
                return True
        return False


async def _build_at(comm: Comm) -> Build | BaseException:
    """The function goes by name, which any version of Python can unpickle."""
    call = {"function": build, "args": (), "kwargs": {}}
    try:
        answer = await send_recv(comm, op="run", **{k: pickle.dumps(v) for k, v in call.items()})
    except ImportError as error:
        return error
    found: Build | None = answer.get("result")
    return found or ImportError(answer["exception_text"])
