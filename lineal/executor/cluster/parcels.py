"""What the driver has and machines ask for, a chunk at a time.

A parcel is named for what it holds: `frozen/KEY`, `task/ATTEMPT`, or its path within the driver's
scratch directory. A name never comes to mean other bytes, so any copy may be kept.
"""

import asyncio
import os
import shutil
import tarfile
import tempfile
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import suppress
from typing import Any

from lineal.executor.cluster.messages import Wanted
from lineal.shuffle.blocks import storing

CHUNK_BYTES = 2 << 20
_KEPT_BYTES = 256 << 20
_INLINE_BYTES = 16 << 10
_ADDED = "files/"

# Small bytes as they are, or the name of a parcel.
Piece = bytes | str


class Depot:
    """The driver's side. Bytes are offered for as long as a running task needs them."""

    def __init__(self, scratch: str) -> None:
        self._scratch = scratch
        self._offered: dict[str, bytes] = {}
        self._uses = Counter[str]()
        self._archives: dict[str, str] = {}

    def offer(self, name: str, data: bytes) -> Piece:
        if len(data) <= _INLINE_BYTES:
            return data
        self._offered[name] = data
        self._uses[name] += 1
        return name

    def withdraw(self, pieces: Iterable[Piece]) -> None:
        for name in (each for each in pieces if isinstance(each, str)):
            self._uses[name] -= 1
            if not self._uses[name]:
                del self._uses[name], self._offered[name]

    def chunk(self, name: str, offset: int) -> bytes | None:
        if (data := self._offered.get(name)) is not None:
            return data[offset : offset + CHUNK_BYTES]
        try:
            with open(self._file(name), "rb") as file:
                file.seek(offset)
                return file.read(CHUNK_BYTES)
        except OSError:
            return None

    def _file(self, name: str) -> str:
        path = os.path.join(self._scratch, name)
        if name.startswith(_ADDED) and name not in self._archives:  # a directory, or a program
            with tarfile.open(made := f"{self._scratch}/added-{len(self._archives)}", "w") as tar:
                tar.add(path, "added")
            self._archives[name] = made
        return self._archives.get(name, path)


class ChunkCache:
    """The hub's side. The driver is asked for a chunk once, unless it has dropped out of here."""

    def __init__(self, ask: Callable[[Wanted], None]) -> None:
        self._ask = ask
        self._coming: dict[Wanted, asyncio.Future[bytes | None]] = {}
        self._kept: dict[Wanted, bytes] = {}  # oldest first
        self._size = 0
        self._closed = False

    async def get(self, wanted: Wanted) -> bytes | None:
        if wanted in self._kept or self._closed:
            return self._kept.get(wanted)
        if wanted not in self._coming:
            self._coming[wanted] = asyncio.get_running_loop().create_future()
            self._ask(wanted)
        return await asyncio.shield(self._coming[wanted])

    def put(self, wanted: Wanted, data: bytes | None) -> None:
        self._coming.pop(wanted).set_result(data)
        if data and not wanted.parcel.startswith("task/"):  # which only one machine wants
            self._kept[wanted] = data
            self._size += len(data)
        while self._size > _KEPT_BYTES:
            self._size -= len(self._kept.pop(next(iter(self._kept))))

    def forget(self, directory: str) -> None:
        for wanted in [each for each in self._kept if each.parcel.startswith(f"{directory}/")]:
            self._size -= len(self._kept.pop(wanted))

    def close(self) -> None:
        self._closed = True
        for wanted in list(self._coming):
            self.put(wanted, None)


class Collector:
    """A machine's side. Workers that ask for a parcel at once share one transfer."""

    def __init__(self, scratch: str, ask: Callable[..., Awaitable[dict[str, Any]]]) -> None:
        self._scratch, self._ask = scratch, ask
        self._copying: dict[str, asyncio.Task[None]] = {}
        self._held: dict[str, asyncio.Task[bytes]] = {}
        self._needs: dict[int, set[str]] = {}

    async def resolve(self, worker: int, pieces: list[Piece]) -> list[bytes]:
        """They are kept until no worker's latest task has them."""
        self._needs[worker] = {each for each in pieces if isinstance(each, str)}
        # A transfer for a cancelled task fails, and this one may have joined it just too late.
        with suppress(FileNotFoundError):
            return await self._resolve(pieces)
        return await self._resolve(pieces)

    async def _resolve(self, pieces: list[Piece]) -> list[bytes]:
        needed = set().union(*self._needs.values())
        held = {k: v for k, v in self._held.items() if not (v.done() and v.exception())}
        for name in (each for each in pieces if isinstance(each, str) and each not in held):
            held[name] = asyncio.create_task(self._joined(name))
        self._held = {name: task for name, task in held.items() if name in needed}
        return [await asyncio.shield(held[x]) if isinstance(x, str) else x for x in pieces]

    def forget(self, worker: int) -> None:
        self._needs.pop(worker, None)

    async def copy(self, name: str) -> None:
        """Give this machine's scratch directory what the driver's has under this name."""
        if name not in self._copying and not os.path.lexists(os.path.join(self._scratch, name)):
            self._copying[name] = asyncio.create_task(self._copy(name))
            self._copying[name].add_done_callback(lambda _: self._copying.pop(name))
        if name in self._copying:
            await asyncio.shield(self._copying[name])

    async def _copy(self, name: str) -> None:
        target = os.path.join(self._scratch, name)
        with storing(self._scratch):
            os.makedirs(os.path.dirname(target), exist_ok=True)
            aside = tempfile.mkdtemp(dir=self._scratch)
        try:
            path = os.path.join(aside, "parcel")
            async for chunk in self._chunks(name):
                with storing(self._scratch), open(path, "ab") as file:
                    await asyncio.to_thread(file.write, chunk)
            if name.startswith(_ADDED):
                await asyncio.to_thread(shutil.unpack_archive, path, aside, "tar", filter="data")
                path = os.path.join(aside, "added")
            os.rename(path, target)
        finally:
            shutil.rmtree(aside, ignore_errors=True)

    async def _joined(self, name: str) -> bytes:
        return b"".join([chunk async for chunk in self._chunks(name)])

    async def _chunks(self, name: str) -> AsyncIterator[bytes]:
        offset = 0
        while True:
            answer = await self._ask(parcel=name, offset=offset)
            if not answer or (chunk := answer["data"]) is None:
                raise FileNotFoundError(f"the driver no longer has {name}")
            yield chunk
            if len(chunk) < CHUNK_BYTES:
                return
            offset += CHUNK_BYTES
