"""Opens the version of a file that a split was planned on, or fails.

A task can run twice, and two tasks share a file, so all must see the same bytes. A text file may
have grown, as a live log does: its planned bytes are still there, and only they are read.
"""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from lineal.io.compression import codec_of
from lineal.io.errors import FileChangedError
from lineal.io.planning import Split
from lineal.io.stores import FileInfo, Stores

_SEALED_BYTES = 4096
_ONE_READ = 64 << 10


def seal(stores: Stores, partitions: list[list[Split]]) -> list[list[Split]]:
    """Let the plain files of these splits grow, by noting a checksum of how each one ends."""

    def checksum(file: FileInfo) -> int | None:
        if not file.identity or codec_of(file.path):
            return None
        stream, _ = stores.at(file.path).open(file.path)
        with stream:
            return _checksum(stream, file.size)

    files = list({split.file for splits in partitions for split in splits})
    seals = dict(zip(files, stores.at(files[0].path).map(checksum, files))) if files else {}
    return [[Split(s.file, s.start, s.end, seals[s.file]) for s in each] for each in partitions]


@contextmanager
def open_split(stores: Stores, split: Split) -> Iterator[BinaryIO]:
    """The split's file, positioned at its first byte, not the split's."""
    planned = split.file
    try:
        stream, found = stores.at(planned.path).open(planned.path)
    except FileNotFoundError:
        raise changed(planned, "was deleted") from None
    with stream:
        # Identities are not compared: machines that share a directory may number it differently.
        if (found.size, found.modified_ns) != (planned.size, planned.modified_ns):
            grown = found.size > planned.size and split.seal is not None
            if not grown or _checksum(stream, planned.size) != split.seal:
                raise changed(planned, "has changed")
            stream.seek(0)
        yield stream
        # A file that took several reads may have been replaced between two of them.
        if planned.size > _ONE_READ:
            now = stores.at(planned.path).stat(planned.path)
            if now != found and not (now and split.seal is not None and now.size > found.size):
                raise changed(planned, "has changed")


def check_unchanged(stores: Stores, planned: FileInfo) -> None:
    """For a file that something else reads."""
    now = stores.at(planned.path).stat(planned.path)
    if now is None or (now.size, now.modified_ns) != (planned.size, planned.modified_ns):
        raise changed(planned, "has changed" if now else "was deleted")


def read_range(
    stream: BinaryIO, file: FileInfo, start: int, end: int, step: int
) -> Iterator[bytes]:
    """Exactly the bytes from `start` up to `end`, `step` at a time."""
    stream.seek(start)
    for position in range(start, end, step):
        wanted = min(step, end - position)
        chunk = stream.read(wanted)
        if len(chunk) < wanted:
            raise changed(file, "was cut short")
        yield chunk


def changed(file: FileInfo, how: str) -> FileChangedError:
    return FileChangedError(f"{file.path} {how} since it was listed; read it again to use it")


def _checksum(stream: BinaryIO, size: int) -> int:
    stream.seek(max(0, size - _SEALED_BYTES))
    return zlib.crc32(stream.read(min(size, _SEALED_BYTES)))
