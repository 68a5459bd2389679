"""A task's side of a write: files that count only once the driver publishes them."""

import os
from collections.abc import Callable, Iterable
from typing import Any, BinaryIO, NamedTuple

from lineal.io.compression import EXTENSIONS, Writable, compressing
from lineal.io.paths import join
from lineal.io.stores import Stores


class Part(NamedTuple):
    """A file that a task has staged."""

    staged: str
    partition: int
    # Such as `day=1/hour=2`, or empty for the target itself.
    directory: str
    extension: str
    # Counts the files of one task and directory. None asks for a bare name, like `part-00000`.
    sequence: int | None

    def name(self, job: str, unique: bool) -> str:
        stem = f"part-{self.partition:05d}"
        if self.sequence is not None:
            stem += f"-{job}-c{self.sequence:03d}"
        elif unique:
            stem += f"-{job}"
        return f"{self.directory}/{stem}{self.extension}".lstrip("/")


class Staging(NamedTuple):
    """The hidden directory of one job."""

    stores: Stores
    path: str

    def create(
        self, partition: int, extension: str, directory: str = "", sequence: int | None = None
    ) -> tuple[BinaryIO, Part]:
        """A stream to a new file, and what to hand to `Output.publish` once it is closed."""
        staged = join(self.path, os.urandom(12).hex())
        part = Part(staged, partition, directory, extension, sequence)
        return self.stores.at(staged).create(staged), part


def write_part(
    write: Callable[[Writable, Iterable[list[Any]]], None],
    codec: str | None,
    staging: Staging,
    partition: int,
    batches: Iterable[list[Any]],
) -> list[Part]:
    """Stage a partition as one file, even if it is empty."""
    stream, part = staging.create(partition, EXTENSIONS[codec] if codec else "")
    with stream, compressing(stream, codec) as out:
        write(out, batches)
    return [part]
