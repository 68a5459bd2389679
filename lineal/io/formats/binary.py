"""Bytes: a record for each file, or for each run of a fixed length."""

import struct
from collections.abc import Iterator
from functools import lru_cache

from lineal.io.errors import MalformedInputError
from lineal.io.lines import BLOCK_BYTES, stored_content
from lineal.io.opening import open_split, read_range
from lineal.io.planning import Split
from lineal.io.stores import Stores


def read_whole(stores: Stores, split: Split) -> bytes:
    """A file as it is stored, even if it is compressed."""
    with open_split(stores, split) as stream:
        return b"".join(read_range(stream, split.file, 0, split.end, max(split.end, 1)))


def read_records(stores: Stores, split: Split, length: int) -> Iterator[list[bytes]]:
    count, rest = max(1, min(BLOCK_BYTES // length, 4096)), b""
    with open_split(stores, split) as stream:
        for chunk in stored_content(stream, split.file, split.start, split.end, count * length):
            data = rest + chunk
            whole = len(data) // length
            rest = data[whole * length :]
            yield list(_cutter(length, whole).unpack_from(data))
    if rest:
        raise MalformedInputError(
            f"{split.file.path} has {len(rest)} bytes left after its last record of {length}; "
            "check recordLength"
        )


@lru_cache(maxsize=8)
def _cutter(length: int, count: int) -> struct.Struct:
    """Cuts a whole block in one call, several times faster than a slice for each record."""
    return struct.Struct(f"{length}s" * count)
