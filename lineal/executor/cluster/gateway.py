"""A machine's traffic in blocks: it serves its own, and gets others' for its worker processes.

Those ask over loopback, with a secret. Between machines, all goes over Dask's own connections.
"""

import asyncio
import hmac
import os
import pickle
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from distributed import Worker
from distributed.comm import Comm

from lineal.executor.cluster import messages as m
from lineal.executor.cluster.door import LENGTH, Door
from lineal.executor.cluster.fetching import answer
from lineal.executor.cluster.lines import cargo
from lineal.executor.cluster.parcels import Collector

# Answers on their way at once, which bounds the memory of a machine that many ask.
_MOST_SERVED, _MOST_SERVED_TO_ONE = 8, 4


class Gateway:
    def __init__(
        self,
        dask: Worker,
        program: m.Program,
        host: str,
        collector: Collector,
        complain: Callable[[m.Unreachable], None],
    ) -> None:
        self._dask, self._program, self._host = dask, program, host
        self._collector, self._complain = collector, complain
        self._secret = os.urandom(32)
        self._turns = asyncio.Semaphore(_MOST_SERVED)
        self._shares = defaultdict[str, asyncio.Semaphore](
            lambda: asyncio.Semaphore(_MOST_SERVED_TO_ONE)
        )
        self._gone: dict[str, str] = {}
        self._asking: defaultdict[str, set[asyncio.Timeout]] = defaultdict(set)

    async def open(self) -> Door:
        self._server = await asyncio.start_server(self._attend, "127.0.0.1", 0)
        self._dask.handlers[self._handler(self._host)] = self._serve
        return Door(self._server.sockets[0].getsockname()[1], self._secret)

    def close(self) -> None:
        if self._dask.handlers.pop(self._handler(self._host), None):
            self._server.close()

    def forsake(self, host: str, reason: str) -> None:
        """Stop waiting for a machine."""
        self._gone[host] = f"the worker at {m.address_of(host)} {reason}"
        for deadline in self._asking[host]:
            if not deadline.expired():
                deadline.reschedule(0)

    def _handler(self, host: str) -> str:
        return f"{m.plugin_name(self._program.id, host)}-blocks"

    async def _serve(self, comm: Comm, asker: str, request: bytes) -> None:
        try:
            async with self._shares[asker], asyncio.timeout(self._program.timeout):
                async with self._turns:
                    await comm.write({"data": cargo(await asyncio.to_thread(answer, request))})
                    # Writing does not wait until the bytes have left. A slow asker loses its turn.
                    taken = asyncio.create_task(comm.read())
                    await asyncio.wait([taken], timeout=min(1, self._program.timeout / 20))
                await taken
        except OSError:
            comm.abort()

    async def _attend(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, asyncio.IncompleteReadError):
            if hmac.compare_digest(await reader.readexactly(len(self._secret)), self._secret):
                while True:
                    [length] = LENGTH.unpack(await reader.readexactly(LENGTH.size))
                    parts = await self._answer(pickle.loads(await reader.readexactly(length)))
                    heading = pickle.dumps([x if isinstance(x, str) else len(x) for x in parts])
                    writer.write(LENGTH.pack(len(heading)) + heading)
                    for part in (each for each in parts if not isinstance(each, str)):
                        writer.write(part)
                    parts = part = None  # type: ignore[assignment]
                    await writer.drain()
        writer.close()

    async def _answer(self, question: str | dict[str, bytes]) -> list[bytes | str]:
        """For a parcel, or a request to each of some machines. Text says what went wrong."""
        if isinstance(question, dict):
            return await asyncio.gather(*map(self._fetch, question, question.values()))
        try:
            await self._collector.copy(question)
        except OSError as error:
            return [str(error)]
        return [b""]

    async def _fetch(self, host: str, request: bytes) -> bytes | str:
        fault = ""
        # Twice, since a connection that was kept may have been closed in the meantime.
        for _ in range(2):
            if host in self._gone:
                return self._gone[host]
            try:
                async with asyncio.timeout(self._program.timeout) as deadline:
                    self._asking[host].add(deadline)
                    try:
                        return await self._ask(host, request)
                    finally:
                        self._asking[host].remove(deadline)
            except OSError as error:
                fault = str(error) or f"no answer within {self._program.timeout:g} s"
                if deadline.expired():
                    break
        if host not in self._gone:
            self._complain(m.Unreachable(host, fault))
            self.forsake(host, f"could not be reached from {self._dask.address}: {fault}")
        return self._gone[host]

    async def _ask(self, host: str, request: bytes) -> bytes:
        address = m.address_of(host)
        asked = {"asker": self._host, "request": request}
        comm = await self._dask.rpc.connect(address)
        try:
            await comm.write({"op": self._handler(host), "reply": False} | asked)
            data: bytes = (await comm.read())["data"]
            await comm.write("taken")
            return data
        except BaseException:
            comm.abort()
            raise
        finally:
            self._dask.rpc.reuse(address, comm)
