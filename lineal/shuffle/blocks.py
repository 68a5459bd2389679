"""The block file, which holds map outputs, cached partitions and spills alike.

    block block ...   pickled batches, of any partitions in any order
    entries           for each partition, the offset, length and checksum of its blocks
    slots             for each partition, the offset, length and checksum of its entries

Every byte that a reader uses is under a checksum, and it needs two small reads to find its
blocks however many partitions there are. The files never outlive their context.
"""

import os
import struct
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple
from zlib import crc32

from lineal.errors import StorageError

_EXTENT = struct.Struct("<QQI")
_SEED = 1  # a zeroed extent must not pass for an empty one
_FEWEST_SPARSE, _MOST_FILLED = 256, 1024


class DamagedError(OSError):
    """The file does not hold what was written to it."""


class BlockFile(NamedTuple):
    """All that the driver knows of a finished file: a bounded size for any partition count."""

    path: str
    size: int
    partitions: int
    records: int
    fingerprint: int  # equal for two files that hold the same blocks for each partition
    deferred: bool = False  # whether its writer gave up combining, and left that to the reader
    sums_integers: bool = False  # whether the reader may add up its values in any order
    # If just a few of very many partitions have blocks: those, which alone have slots.
    filled: tuple[int, ...] | None = None

    @property
    def slotted(self) -> Sequence[int]:
        """The partitions that may have blocks."""
        return range(self.partitions) if self.filled is None else self.filled


@contextmanager
def storing(directory: str | None) -> Iterator[None]:
    """Turn a failure to write scratch data into an error that says what to do."""
    try:
        yield
    except OSError as error:
        raise StorageError(
            f"cannot write to the scratch directory {directory}: {error.strerror or error}. "
            "Free some space there, or set spark.local.dir to another directory"
        ) from None


class BlockWriter:
    def __init__(self, file: IO[bytes], directory: str | None, partitions: int) -> None:
        self._file = file
        self._directory = directory
        self._entries: defaultdict[int, bytearray] = defaultdict(bytearray)
        self._checksums: dict[int, int] = {}
        self.size = 0
        self.records: list[int] = []
        self.add_partitions(partitions)

    def add_partitions(self, count: int) -> None:
        self.records += [0] * count

    def write(self, partition: int, block: bytes, records: int) -> None:
        extent = self._append(block)
        self._entries[partition] += extent
        self._checksums[partition] = crc32(extent[8:], self._checksums.get(partition, _SEED))
        self.records[partition] += records

    def finish(self, path: str) -> BlockFile:
        count, filled = len(self.records), tuple(sorted(self._checksums))
        sparse = count >= _FEWEST_SPARSE and len(filled) <= min(count // 16, _MOST_FILLED)
        tables = [self._entries.get(each, b"") for each in (filled if sparse else range(count))]
        slots, offset = [], self.size
        for entries in tables:
            slots.append(_EXTENT.pack(offset, len(entries), crc32(entries, _SEED)))
            offset += len(entries)
        self._append(b"".join([*tables, *slots]))
        self._flush()
        fingerprint = hash((count, *sorted(self._checksums.items())))
        records = sum([self.records[each] for each in filled])
        return BlockFile(
            path, self.size, count, records, fingerprint, filled=filled if sparse else None
        )

    def bytes_in(self, partition: int) -> int:
        return sum(length for _, length, _ in _EXTENT.iter_unpack(self._entries[partition]))

    def blocks(self, partition: int) -> Iterator[bytes]:
        """Read back what has been written so far."""
        self._flush()
        for extent in _EXTENT.iter_unpack(bytes(self._entries[partition])):
            yield _read(self._file, self.size, *extent)

    def _append(self, data: bytes) -> bytes:
        extent = _EXTENT.pack(self.size, len(data), crc32(data, _SEED))
        try:
            if self._file.tell() != self.size:
                self._file.seek(self.size)
            self._file.write(data)
        except OSError:
            with storing(self._directory):
                raise
        self.size += len(data)
        return extent

    def _flush(self) -> None:
        with storing(self._directory):
            self._file.flush()


@contextmanager
def creating(path: str, partitions: int) -> Iterator[BlockWriter]:
    """A writer for a new file, which is removed again if anything goes wrong.

    Each attempt has its own path, and nobody learns it until the attempt has succeeded.
    """
    directory = os.path.dirname(path)
    with storing(directory):
        os.makedirs(directory, mode=0o700, exist_ok=True)
        file = open(path, "wb")  # noqa: SIM115 - closing a full disk's file raises once more
    try:
        yield BlockWriter(file, directory, partitions)
    except BaseException:
        with suppress(OSError):
            os.remove(path)
        raise
    finally:
        with suppress(OSError):
            file.close()


def read_blocks(source: BlockFile, partition: int, skip: int = 0) -> Iterator[bytes]:
    """One partition's blocks in the order written. Raises `OSError` if any is lost or damaged."""
    if partition not in (slotted := source.slotted):
        return
    with open(source.path, "rb", buffering=0) as file:
        file.seek(source.size - (len(slotted) - slotted.index(partition)) * _EXTENT.size)
        slot = file.read(_EXTENT.size)
        if len(slot) < _EXTENT.size:
            raise DamagedError("the file is cut short")
        entries = _read(file, source.size, *_EXTENT.unpack(slot))
        for extent in _EXTENT.iter_unpack(entries[skip * _EXTENT.size :]):
            yield _read(file, source.size, *extent)


def _read(file: IO[bytes], size: int, offset: int, length: int, checksum: int) -> bytes:
    data = b""
    if length and offset + length <= size:
        file.seek(offset)
        # An unbuffered read stops short of 2 GiB.
        while len(data) < length and (more := file.read(length - len(data))):
            data += more
    if len(data) != length or crc32(data, _SEED) != checksum:
        raise DamagedError("a checksum does not match")
    return data
