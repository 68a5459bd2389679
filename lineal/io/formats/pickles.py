"""Pickle files in PySpark's own layout, so that either engine reads what the other wrote.

That is a Hadoop SequenceFile of version 6 with empty keys. Each value is a Java `byte[][]`, and
each inner array is the pickle of a list of records. A sync marker between values lets a reader
start anywhere: a split has the values that follow the markers that start in it.
"""

import io
import os
import pickle
import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from lineal.errors import UnsupportedError
from lineal.io.compression import Writable
from lineal.io.errors import MalformedInputError
from lineal.io.lines import BLOCK_BYTES
from lineal.io.opening import open_split, read_range
from lineal.io.planning import Split
from lineal.io.stores import Stores

_CLASSES = b"SEQ\x06\x21org.apache.hadoop.io.NullWritable\x22org.apache.hadoop.io.BytesWritable"
_HEADER = _CLASSES + bytes(6)  # Not compressed, and no metadata.
_ESCAPE = b"\xff" * 4
_SYNC_BYTES = 16
# What Java's serialization puts before the outer array, the first inner one, and each later one.
_OUTER = bytes.fromhex("aced0005 7572 0003 5b5b42 4bfd19156767db37 020000 7870")
_FIRST = bytes.fromhex("7572 0002 5b42 acf317f8060854e0 020000 7870")
_LATER = bytes.fromhex("7571 007e0002")
_INT = struct.Struct(">I")
_LEAST_BATCH = 1024


def write_pickles(out: Writable, batches: Iterable[list[Any]], batch_size: int) -> None:
    sync = os.urandom(_SYNC_BYTES)
    out.write(_HEADER + sync)
    size, marker = max(batch_size, _LEAST_BATCH), b""
    for batch in batches:
        for at in range(0, len(batch), size):
            data = _dump(batch[at : at + size])
            java = _OUTER + _INT.pack(1) + _FIRST + _INT.pack(len(data))
            length = len(java) + len(data)
            out.write(marker + struct.pack(">iii", length + 4, 0, length) + java)
            out.write(data)
            marker = _ESCAPE + sync


def read_pickles(stores: Stores, split: Split) -> Iterator[list[Any]]:
    with open_split(stores, split) as stream:
        sync = _read_header(stream, split.file.path)
        position = _find(stream, split, _ESCAPE + sync) if split.start else stream.tell()
        stream.seek(position)
        while position < split.file.size:
            head = stream.read(4)
            if head == _ESCAPE and position >= split.end:
                return
            length = _SYNC_BYTES if head == _ESCAPE else int.from_bytes(head) + 4
            body = stream.read(length) if position + 4 + length <= split.file.size else None
            if head != _ESCAPE and body and body.startswith(_OUTER, 8):
                yield _load(body)
            elif body != sync:
                raise MalformedInputError(
                    f"{split.file.path} is cut short or damaged at byte {position}"
                )
            position += 4 + length


def _dump(records: list[Any]) -> bytes:
    """Plain pickle is faster, but cannot store a lambda or a class of the script."""
    with suppress(pickle.PicklingError, AttributeError, TypeError):
        if b"__main__" not in (data := pickle.dumps(records, pickle.HIGHEST_PROTOCOL)):
            return data
    import cloudpickle

    return bytes(cloudpickle.dumps(records))


def _read_header(stream: BinaryIO, path: str) -> bytes:
    header = stream.read(len(_HEADER) + _SYNC_BYTES)
    if not header.startswith(_CLASSES) or len(header) < len(_HEADER) + _SYNC_BYTES:
        raise MalformedInputError(
            f"{path} was not written by saveAsPickleFile. "
            "For plain pickles, use binaryFiles(path).values().map(pickle.loads)"
        )
    if not header.startswith(_HEADER):
        raise UnsupportedError(f"{path} is a compressed SequenceFile; save it uncompressed")
    return header[len(_HEADER) :]


def _find(stream: BinaryIO, split: Split, marker: bytes) -> int:
    """Where the first marker of a split starts, or the size of the file if it has none."""
    end = min(split.end + len(marker) - 1, split.file.size)
    position, window = split.start, b""
    for chunk in read_range(stream, split.file, split.start, end, BLOCK_BYTES):
        position += len(chunk)
        window = window[-len(marker) :] + chunk
        if (at := window.find(marker)) >= 0:
            return position - len(window) + at
    return split.file.size


def _load(body: bytes) -> list[Any]:
    at = 8 + len(_OUTER)
    (count,) = _INT.unpack_from(body, at)
    at += 4 + len(_FIRST)
    records: list[Any] = []
    for _ in range(count):
        (length,) = _INT.unpack_from(body, at)
        data = body[at + 4 : at + 4 + length]
        records += _Unpickler(io.BytesIO(data)).load() if b"pyspark" in data else pickle.loads(data)
        at += 4 + length + len(_LATER)
    return records


class _Unpickler(pickle.Unpickler):
    """Reads the rows and functions that PySpark pickled, without importing PySpark."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("pyspark.sql.types", "_create_row"):
            module, name = "lineal.types.row", "create_row"
        elif module.startswith("pyspark.cloudpickle"):
            module = module.removeprefix("pyspark.")
        return super().find_class(module, name)
