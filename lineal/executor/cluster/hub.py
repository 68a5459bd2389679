"""One program's plugin in Dask's scheduler, between the driver and its machines.

It decides nothing about jobs. It passes messages on, and keeps recent chunks of parcels, so that
the driver sends a broadcast or a large closure once however many machines ask for it.
"""

import asyncio
from typing import Any

from distributed import Scheduler, SchedulerPlugin
from distributed.comm import Comm
from distributed.scheduler import WorkerState

from lineal.executor.cluster import messages as m
from lineal.executor.cluster.lines import Line, cargo
from lineal.executor.cluster.parcels import ChunkCache
from lineal.executor.cluster.roster import Roster
from lineal.scheduler.commands import Free


class Hub(SchedulerPlugin):
    def __init__(self, program: m.Program) -> None:
        self.name, self._program = program.id, program

    async def start(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._roster = Roster(scheduler, self._program, self._tell_driver)
        self._chunks = ChunkCache(self._tell_driver)
        self._busy = False
        scheduler.handlers[self.name] = self._serve
        scheduler.handlers[f"{self.name}-chunk"] = self._chunk

    def valid_workers_downscaling(
        self, scheduler: Scheduler, workers: list[WorkerState]
    ) -> list[WorkerState]:
        least = m.Holding.RECOMPUTABLE if self._busy else m.Holding.IRREPLACEABLE
        needed = {each.worker for each in self._roster.members.values() if each.holding >= least}
        return [each for each in workers if each not in needed]

    async def _serve(self, comm: Comm) -> None:
        self._driver = Line(comm)
        watching = asyncio.create_task(self._roster.watch())
        try:
            async for message in self._driver:
                if isinstance(message, m.Bye):
                    break
                self._obey(message)
        finally:
            watching.cancel()
            self._chunks.close()
            await self._roster.dismiss()
            del self._scheduler.handlers[self.name], self._scheduler.handlers[f"{self.name}-chunk"]
            self._scheduler.remove_plugin(self.name)
            self._driver.abort()

    def _obey(self, message: object) -> None:
        match message:
            case m.To(host, inner):
                if isinstance(inner, Free) and inner.dataset.startswith("broadcast"):
                    self._chunks.forget(inner.dataset)
                self._roster.tell(host, inner)
            case m.Drop(host, reason):
                if member := self._roster.members.get(host):
                    self._roster.drop(member, reason)
            case m.Busy(value):
                self._busy = value
            case m.Chunk(parcel, offset, data):
                self._chunks.put(m.Wanted(parcel, offset), data)

    def _tell_driver(self, message: object) -> None:
        self._driver.send(message)

    async def _chunk(self, parcel: str, offset: int) -> dict[str, Any]:
        data = await self._chunks.get(m.Wanted(parcel, offset))
        return {"data": data and cargo(data)}
