"""A Dask connection that carries messages both ways, in order."""

import asyncio
import pickle
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from distributed.comm import Comm
from distributed.protocol import to_serialize

_LARGE = 64 << 10


class Line:
    def __init__(self, comm: Comm) -> None:
        self._comm = comm
        comm.deserialize = True  # the scheduler's connections do not
        self._outbox: list[Any] = []
        self._writing: asyncio.Task[None] | None = None

    @classmethod
    async def handed_to(cls, handler: str, comm: Comm) -> "Line":
        """The server hands its end to the handler of this name."""
        await comm.write({"op": handler, "reply": False})
        return cls(comm)

    def send(self, message: Any) -> None:
        """Never waits. If the line is broken, its reader finds out."""
        self._outbox.append(message)
        self._writing = self._writing or asyncio.create_task(self._write())

    async def __aiter__(self) -> AsyncIterator[Any]:
        while True:
            try:
                data = (await self._comm.read())["data"]
            except OSError:
                return
            for message in pickle.loads(data):
                yield message

    async def close(self) -> None:
        """Send what is waiting first."""
        if self._writing:
            await self._writing
        with suppress(OSError):
            await self._comm.close()

    def abort(self) -> None:
        self._comm.abort()

    async def _write(self) -> None:
        try:
            while self._outbox:
                data, self._outbox = pickle.dumps(self._outbox, pickle.HIGHEST_PROTOCOL), []
                await self._comm.write({"data": cargo(data)})
        except OSError:
            self._outbox.clear()
        finally:
            self._writing = None


def cargo(data: bytes) -> Any:
    """Bytes for a message. Dask copies plain ones several times, but is slow to wrap small ones."""
    return to_serialize(data) if len(data) > _LARGE else data
