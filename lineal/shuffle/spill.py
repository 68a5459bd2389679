"""Where every operator puts what does not fit in memory."""

import os
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import IO, Any

from lineal.errors import StorageError
from lineal.memory import Allowance, gauge
from lineal.pipeline.pairs import Batch
from lineal.pipeline.records import Records
from lineal.shuffle.blocks import BlockWriter, DamagedError, storing
from lineal.shuffle.encoding import B, Router, encode
from lineal.shuffle.packing import unpacked

_DEEPEST = 64


class Spill:
    """Numbered runs of records in one nameless file, which goes with this object or process."""

    @cached_property
    def _writer(self) -> BlockWriter:
        directory = gauge.spill_directory
        with storing(directory):
            if directory:
                os.makedirs(directory, mode=0o700, exist_ok=True)
            file = tempfile.TemporaryFile(dir=directory)  # noqa: SIM115
        weakref.finalize(self, _close, file)
        return BlockWriter(file, directory, 0)

    def add(self, batches: Iterable[B], route: Router[B] | None = None, runs: int = 1) -> int:
        """Write new runs, among which `route` splits each batch. Returns the first's number."""
        first = len(self._writer.records)
        self._writer.add_partitions(runs)
        self.extend(first, batches, route, runs)
        return first

    def extend(
        self, first: int, batches: Iterable[B], route: Router[B] | None = None, runs: int = 1
    ) -> None:
        for run, batch, data, _ in encode(batches, route, runs):
            self._writer.write(first + run, data, len(batch))
            gauge.spilled_bytes += len(data)

    def records_in(self, run: int) -> int:
        return self._writer.records[run]

    def bytes_in(self, run: int) -> int:
        return self._writer.bytes_in(run)

    def read(self, run: int = 0) -> Iterator[Any]:
        """A run's batches. Any number of readers may be under way at once."""
        try:
            yield from map(unpacked, self._writer.blocks(run))
        except DamagedError as error:
            raise StorageError(f"a spill under {gauge.spill_directory}: {error}") from None


def _close(file: IO[bytes]) -> None:
    with suppress(OSError):
        file.close()


class Buffer:
    """Batches that can be read many times, from memory if they fit."""

    def __init__(self, batches: Iterable[Batch]) -> None:
        self._held: list[Batch] = []
        self._spill: Spill | None = None
        allowance, records = Allowance(0.4), 0
        batches = iter(batches)
        for batch in batches:
            self._held.append(batch)
            records += len(batch)
            if allowance.exceeded(records):
                self._spill = Spill()
                self._spill.add(self._held)
                self._held.clear()
                allowance.emptied()
                self._spill.extend(0, batches)

    def batches(self) -> Iterator[Batch]:
        return self._spill.read() if self._spill else iter(self._held)


def shallow(records: Records) -> Records:
    """The same records, computed here and now if one more generator could overflow the stack."""
    return records if records.depth < _DEEPEST else Records(Buffer(records.batches()).batches)
