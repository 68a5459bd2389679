"""One partition of a scan, as a task is given it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import pyarrow as pa

from lineal.sql.kernel.expressions import literal_code
from lineal.sql.plans.types import LONG


class Split:
    # Whether to go through the kernel even if there is nothing to compute.
    prefers_kernel = False
    from_rdd = False

    def batches(self) -> Iterable[pa.RecordBatch]:
        """Its rows, in types with the layout of the kernel's."""
        raise NotImplementedError

    @contextmanager
    def query(self) -> Iterator[str | None]:
        """A query with which the kernel can read the rows itself, until the context ends."""
        yield None

    def verify(self) -> None:
        """Raise if the kernel may have failed because of these rows' files."""


class StreamSplit(Split):
    def __init__(
        self, read: Callable[[], Iterable[pa.RecordBatch]], from_rdd: bool = False
    ) -> None:
        self._read, self.from_rdd = read, from_rdd

    def batches(self) -> Iterable[pa.RecordBatch]:
        return self._read()


class RangeSplit(Split):
    prefers_kernel = True

    def __init__(self, numbers: range) -> None:
        self._numbers = numbers

    @contextmanager
    def query(self) -> Iterator[str | None]:
        numbers = self._numbers or range(0)
        bounds = ", ".join(
            literal_code(n, LONG) for n in (numbers.start, numbers.stop, numbers.step)
        )
        yield f"SELECT range FROM range({bounds})"
