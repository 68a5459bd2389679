"""Reading other machines' blocks, with few requests and a bound on the bytes in flight.

What a task is expected to read is cut into windows, with one request to each machine in a window.
The next window is on its way while this one is used. What does not fit a request's limit is asked
for when its turn comes, again one request ahead. Each of those four has a quarter of the budget.
"""

import pickle
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

import lz4.block

from lineal.executor.cluster.door import Door
from lineal.shuffle.blocks import BlockFile, read_blocks
from lineal.shuffle.storage import Fetcher, Location

_MOST_READINGS = 4096  # in a window
_LARGEST_PIECE = 1 << 30  # LZ4 stops short of 2 GiB

Reading = tuple[Location, int]
Key = tuple[str, str, int]


class _Request(NamedTuple):
    wanted: list[tuple[BlockFile, int]]
    limit: int  # bytes; 0 only checks that each can be read
    # How many blocks the asker has had. Then it gets one more even if that is over the limit.
    after: int | None


class _Share(NamedTuple):
    """What one answer has of one partition of a file."""

    blocks: list[list[bytes]]  # each in compressed pieces
    more: bool = False
    fault: str = ""


def answer(pickled: bytes) -> bytes:
    """On the machine that has the files."""
    wanted, limit, after = pickle.loads(pickled)
    shares, room = [], limit
    for file, partition in wanted:
        share = _Share([], more=room < 0 < limit)
        try:
            for block in () if share.more else read_blocks(file, partition, after or 0):
                if (room := room - len(block)) < 0 and (share.blocks or after is None):
                    share = share._replace(more=True)
                    break
                share.blocks.append(_compressed(block))
        except OSError as error:
            share = _Share([], fault=error.strerror or str(error))
        shares.append(share)
    data = pickle.dumps(shares, pickle.HIGHEST_PROTOCOL)
    return data + crc32(data).to_bytes(4)


def _compressed(block: bytes) -> list[bytes]:
    """A block at a time stays in the processor's cache, which doubles the speed."""
    view, starts = memoryview(block), range(0, len(block), _LARGEST_PIECE)
    return [lz4.block.compress(view[start : start + _LARGEST_PIECE]) for start in starts]


class _Window:
    def __init__(
        self, door: Door, readings: Sequence[Reading], limit: int, after: int | None = None
    ) -> None:
        self.left = set(map(_key, readings))
        self._by_host: defaultdict[str, list[tuple[BlockFile, int]]] = defaultdict(list)
        for location, partition in readings:
            self._by_host[location.host].append((location.file, partition))
        total, requests = sum(_estimate(each.file) for each, _ in readings), {}
        for host, wanted in self._by_host.items():
            share = -(-limit * sum(_estimate(file) for file, _ in wanted) // total)
            requests[host] = pickle.dumps(_Request(wanted, share, after))
        self._question = door.ask(requests) if requests else None
        self._shares: dict[Key, _Share] = {}

    def take(self, key: Key) -> _Share:
        if self._question:
            for (host, wanted), data in zip(self._by_host.items(), self._question.answers()):
                keys = [(host, file.path, partition) for file, partition in wanted]
                self._shares.update(zip(keys, _opened(data, len(keys))))
            self._question = None
        self.left.remove(key)
        return self._shares.pop(key)


class ClusterFetcher(Fetcher):
    def __init__(self, door: Door, host: str, budget: int, expected: Iterable[Reading]) -> None:
        self._door, self._host, self._expected = door, host, expected
        self._limit = max(budget // 4, 1)
        self._lock = threading.Lock()  # the kernel reads its inputs on threads of its own
        self._current = self._next = _Window(door, [], 0)
        self._end = 0  # of the next window

    @cached_property
    def _plan(self) -> list[Reading]:
        return [each for each in self._expected if self._is_remote(*each)]

    def _is_remote(self, location: Location, partition: int) -> bool:
        return location.host != self._host and partition in location.file.slotted

    def _read(self, location: Location, partition: int) -> Iterator[bytes]:
        if not self._is_remote(location, partition):
            yield from read_blocks(location.file, partition)
            return
        count, key = 0, _key(reading := (location, partition))
        with self._lock:
            blocks, more, fault = self._window_with(key).take(key)
        while not fault:
            count += len(blocks)
            rest = _Window(self._door, [reading], self._limit, count) if more else None
            blocks.reverse()
            while blocks:
                yield b"".join(map(lz4.block.decompress, blocks.pop()))
            if rest is None:
                return
            blocks, more, fault = rest.take(key)
        raise OSError(fault)

    def _window_with(self, key: Key) -> _Window:
        if key not in self._current.left:
            if key not in self._next.left:  # the first reading, a second one, or one out of turn
                self._end = list(map(_key, self._plan)).index(key)
                self._next = self._ask_ahead()
            self._current = self._next
            self._next = self._ask_ahead()
        return self._current

    def _ask_ahead(self) -> _Window:
        """It is expected to fill half its limit, which leaves room for uneven partitions."""
        start, size = self._end, 0
        for location, _ in self._plan[start : start + _MOST_READINGS]:
            if (size := size + _estimate(location.file)) > self._limit // 2 and self._end > start:
                break
            self._end += 1
        return _Window(self._door, self._plan[start : self._end], self._limit)

    def _unreadable(self, locations: Sequence[Location], partition: int) -> list[Location]:
        own = [each for each in locations if each.host == self._host]
        others = [(each, partition) for each in locations if each.host != self._host]
        window = _Window(self._door, others, 0)
        lost = [each[0] for each in others if window.take(_key(each)).fault]
        return super()._unreadable(own, partition) + lost


def _key(reading: Reading) -> Key:
    return reading[0].host, reading[0].file.path, reading[1]


def _estimate(file: BlockFile) -> int:
    return file.size // (len(file.slotted) or 1) + 1


def _opened(data: bytearray | str, count: int) -> list[_Share]:
    if isinstance(data, str):
        return [_Share([], fault=data)] * count
    if crc32(memoryview(data)[:-4]).to_bytes(4) != data[-4:]:
        return _opened("it was damaged on the way", count)
    shares: list[_Share] = pickle.loads(data)
    return shares
