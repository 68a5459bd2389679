"""What a scan and a write ask of a format that has columns."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, BinaryIO, NamedTuple

import pyarrow as pa

from lineal.io.filters import Filter
from lineal.io.options import Options
from lineal.io.planning import Split
from lineal.io.stores import Stores
from lineal.types.datatypes import StructType

Partition = list[Split]
# Applies a function to each partition, as a job if that pays, and gives the results in order.
Run = Callable[[Callable[[Partition], Any], Sequence[Partition]], list[Any]]
WriteBatch = Callable[[pa.RecordBatch], None]


class Columns(NamedTuple):
    """Some rows of the wanted columns. There may be no columns, but still rows."""

    length: int
    arrays: list[pa.Array]


class Reader(ABC):
    """The driver calls `infer` or `adopt`, then `prepare`. Tasks get a copy, and call `read`."""

    # Whether a file may grow after it is listed.
    may_grow = False
    # Whether its columns can only be told from a file.
    needs_data = True

    def __init__(self, stores: Stores, options: Options) -> None:
        self.stores = stores

    def can_cut(self, path: str) -> bool:
        return True

    @abstractmethod
    def infer(self, partitions: Sequence[Partition], run: Run) -> StructType:
        """The columns in the files, of which there is at least one."""

    def adopt(self, schema: StructType, partitions: Sequence[Partition]) -> None:  # noqa: B027
        """Take note of the columns that the program says are in the files."""

    def prepare(self, partitions: Sequence[Partition], run: Run) -> None:  # noqa: B027
        """Learn whatever tasks need to know in order to read these splits on their own."""

    @abstractmethod
    def read(self, split: Split, wanted: StructType, where: Filter) -> Iterator[Columns]:
        """The rows of a split, in batches of bounded size. Those failing `where` may be skipped."""


class Writer(ABC):
    # Such as `.snappy.parquet`.
    extension: str
    # How many files a task may have open, each with its buffers.
    max_open_files = 200
    # Whether what is written at once becomes a unit of the file, such as a row group.
    wants_large_batches = True

    @abstractmethod
    def __init__(self, options: Options) -> None: ...

    def check(self, schema: StructType) -> None:  # noqa: B027
        """Raise if the format cannot hold these columns."""

    def encode(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """Do for many rows at once whatever does not depend on the file that each goes to."""
        return batch

    @abstractmethod
    def open(self, stream: BinaryIO, schema: StructType) -> AbstractContextManager[WriteBatch]:
        """A function that adds encoded rows to the file, which is whole when the context ends."""
