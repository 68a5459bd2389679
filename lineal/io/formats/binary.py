"""Bytes: a record for each file, or for each run of a fixed length."""

import struct
from collections.abc import Iterator

from lineal.io.errors import MalformedInputError
from lineal.io.lines import BLOCK_BYTES
from lineal.io.opening import open_split, read_range
from lineal.io.planning import Split
from lineal.io.stores import Stores


def read_whole(stores: Stores, split: Split) -> bytes:
    """A file as it is stored, even if it is compressed."""
    with open_split(stores, split) as stream:
        return b"".join(read_range(stream, split.file, 0, split.end, max(split.end, 1)))


def read_records(stores: Stores, split: Split, length: int) -> Iterator[list[bytes]]:
    count = max(1, min(BLOCK_BYTES // length, 4096))
    # One call cuts a whole block, several times faster than a slice for each record.
    block = struct.Struct(f"{length}s" * count)
    if split.file.size % length:
        raise MalformedInputError(
            f"{split.file.path} has {split.file.size} bytes, which leaves "
            f"{split.file.size % length} after its last record of {length}; check recordLength"
        )
    with open_split(stores, split) as stream:
        for chunk in read_range(stream, split.file, split.start, split.end, block.size):
            if len(chunk) == block.size:
                yield list(block.unpack(chunk))
            else:
                yield [chunk[at : at + length] for at in range(0, len(chunk), length)]
