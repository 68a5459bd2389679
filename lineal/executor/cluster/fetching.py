"""Reading other machines' blocks, in a worker process. Nothing of Dask's is imported here.

Map outputs are read in order, a window at a time, with one request to each machine in the window.
The next window is on its way while this one is used. What does not fit a request's limit is asked
for when its turn comes, again one request ahead. Each of those four has a quarter of the budget.
"""

import os
import pickle
import socket
import struct
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import lz4.frame

from lineal.executor.cluster.messages import Program, address_of
from lineal.io.errors import FileChangedError
from lineal.io.visibility import ADVICE
from lineal.memory import gauge
from lineal.shuffle.blocks import BlockFile, read_blocks
from lineal.shuffle.storage import Location, Storage

LENGTH = struct.Struct("<Q")
_MOST_FILES = 2048  # in a window


class Door(NamedTuple):
    """The way to this machine's gateway."""

    port: int
    secret: bytes


class _Request(NamedTuple):
    files: list[BlockFile]
    partition: int
    skip: int  # blocks of each file
    limit: int  # bytes; 0 only checks that each file can be read
    needed: bool  # whether to give one block even if that is over the limit


class _Share(NamedTuple):
    """What one answer has of one file."""

    blocks: list[bytes]
    more: bool = False
    fault: str = ""


def answer(pickled: bytes) -> bytes:
    """On the machine that has the files."""
    files, partition, skip, limit, needed = pickle.loads(pickled)
    shares, room = [], limit
    for file in files:
        share = _Share([], more=room < 0 and limit > 0)
        try:
            for block in () if share.more else read_blocks(file, partition, skip):
                if (room := room - len(block)) < 0 and (share.blocks or not needed):
                    share = share._replace(more=True)
                    break
                share.blocks.append(block)
        except OSError as error:
            share = _Share([], fault=error.strerror or str(error))
        shares.append(share)
    data: bytes = lz4.frame.compress(pickle.dumps(shares, 5), content_checksum=True)
    return data


class _Question:
    """Sent at once, on a connection that it has to itself until the answer has been read."""

    def __init__(self, door: Door, idle: list[socket.socket], question: object) -> None:
        self._idle = idle
        try:
            self._socket = idle.pop()
        except IndexError:
            self._socket = socket.create_connection(("127.0.0.1", door.port))
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._socket.sendall(door.secret)
        data = pickle.dumps(question)
        self._socket.sendall(LENGTH.pack(len(data)) + data)

    def answers(self) -> list[bytearray | str]:
        heading = pickle.loads(self._read(*LENGTH.unpack(self._read(LENGTH.size))))
        parts = [each if isinstance(each, str) else self._read(each) for each in heading]
        self._idle.append(self.__dict__.pop("_socket"))
        return parts

    def _read(self, size: int) -> bytearray:
        data = bytearray(size)
        rest = memoryview(data)
        while rest:
            if not (count := self._socket.recv_into(rest, 0, socket.MSG_WAITALL)):
                raise ConnectionError("the Dask worker has closed")
            rest = rest[count:]
        return data

    def __del__(self) -> None:
        if unanswered := self.__dict__.get("_socket"):
            unanswered.close()


class _Window:
    """The remote files among some locations."""

    def __init__(
        self,
        storage: "ClusterStorage",
        locations: Sequence[Location],
        partition: int,
        limit: int,
        skip: int | None = None,
    ) -> None:
        self.locations = locations
        self._files: defaultdict[str, list[BlockFile]] = defaultdict(list)
        for each in locations:
            if each.host != storage.host:
                self._files[each.host].append(each.file)
        sizes = {host: sum(map(_estimate, files)) for host, files in self._files.items()}
        total, needed = sum(sizes.values()), skip is not None
        requests = {
            host: _Request(files, partition, skip or 0, -(-limit * sizes[host] // total), needed)
            for host, files in self._files.items()
        }
        pickled = {host: pickle.dumps(request) for host, request in requests.items()}
        self._question = storage.ask(pickled) if pickled else None
        self._shares: dict[str, _Share] = {}

    def take(self, file: BlockFile) -> _Share:
        if self._question:
            for files, data in zip(self._files.values(), self._question.answers()):
                self._shares.update(zip([each.path for each in files], _opened(data, len(files))))
            self._question = None
        return self._shares.pop(file.path)


def _opened(data: bytearray | str, count: int) -> list[_Share]:
    if isinstance(data, str):
        return [_Share([], fault=data)] * count
    try:
        shares: list[_Share] = pickle.loads(lz4.frame.decompress(data))
    except RuntimeError:
        return _opened("it was damaged on the way", count)
    return shares


def _estimate(file: BlockFile) -> int:
    return file.size // (len(file.filled or ()) or file.partitions) + 1


class ClusterStorage(Storage):
    def __init__(self, door: Door, program: Program, host: str, scratch: str) -> None:
        super().__init__(host, scratch)
        self._door, self._program = door, program
        self._idle: list[socket.socket] = []
        self._own_path = list(sys.path)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._idle.clear)

    def ask(self, question: Any) -> _Question:
        return _Question(self._door, self._idle, question)

    def copy_of(self, path: str) -> str:
        name = os.path.relpath(path, self._program.worker.scratch)
        if not os.path.lexists(copy := os.path.join(self.scratch, name)):
            [fault] = self.ask(name).answers()
            if isinstance(fault, str):
                raise OSError(fault)
        return copy

    def import_path(self, of_driver: list[str]) -> list[str]:
        scratch, libraries = self._program.worker.scratch, self._program.libraries
        chosen = [str(x).replace(scratch, self.scratch) for x in of_driver if x not in libraries]
        return chosen + self._own_path

    def advice(self, error: BaseException) -> str | None:
        where = f"This ran on the worker at {address_of(self.host)}"
        if isinstance(error, ModuleNotFoundError):
            return f"{where}. Install the module there, or send it with sc.addPyFile"
        if isinstance(error, FileNotFoundError | FileChangedError):
            return f"{where}, which may not see the driver's file. {ADVICE}"
        return None

    def _sources(self, locations: Sequence[Location], partition: int) -> Iterator[Iterator[bytes]]:
        limit = max(min(self._program.bytes_in_flight, gauge.budget // 4) // 4, 1)
        windows = (_Window(self, run, partition, limit) for run in self._runs(locations, limit))
        window = next(windows, None)
        while window:
            following = next(windows, None)
            for each in window.locations:
                if each.host == self.host:
                    yield read_blocks(each.file, partition)
                else:
                    yield self._remote(window, each, partition, limit)
            window = following

    def _runs(self, locations: Sequence[Location], limit: int) -> Iterator[Sequence[Location]]:
        """Each is expected to fill half a request, which leaves room for uneven partitions."""
        start = size = 0
        for end, each in enumerate(locations):
            more = 0 if each.host == self.host else _estimate(each.file)
            if end > start and (size + more > limit // 2 or end - start == _MOST_FILES):
                yield locations[start:end]
                start, size = end, 0
            size += more
        yield locations[start:]

    def _remote(
        self, window: _Window | None, location: Location, partition: int, limit: int
    ) -> Iterator[bytes]:
        count = 0
        while window:
            blocks, more, fault = window.take(location.file)
            if fault:
                raise OSError(fault)
            count += len(blocks)
            window = _Window(self, [location], partition, limit, count) if more else None
            blocks.reverse()
            while blocks:
                yield blocks.pop()

    def _unreadable(self, locations: Sequence[Location], partition: int) -> list[Location]:
        window = _Window(self, locations, partition, 0)
        own = [each for each in locations if each.host == self.host]
        others = [x for x in locations if x.host != self.host and window.take(x.file).fault]
        return super()._unreadable(own, partition) + others
