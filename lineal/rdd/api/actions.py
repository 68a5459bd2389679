"""Actions that bring records to the driver, or run a function for its effects."""

from __future__ import annotations

import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar

from lineal.callsite import call_site
from lineal.errors import RecomputedError
from lineal.pipeline.pairs import Batch

if TYPE_CHECKING:
    from lineal.rdd.api.core import RDD

T = TypeVar("T")

_GROWTH = 4


def collect(self: RDD[T]) -> list[T]:
    """All the records, in a list in the driver.

    >>> sc.range(3).collect()
    [0, 1, 2]
    """
    return self._submit().records()


def collectWithJobGroup(
    self: RDD[T], groupId: str, description: str, interruptOnCancel: bool = False
) -> list[T]:
    """An old way to call `SparkContext.setJobGroup` and then `collect`.

    >>> with warnings.catch_warnings(action="ignore"):
    ...     sc.range(2).collectWithJobGroup("report", "the daily report")
    [0, 1]
    """
    warnings.warn("collectWithJobGroup is now setJobGroup and collect", FutureWarning, 2)
    self.ctx.setJobGroup(groupId, description, interruptOnCancel)
    return self.collect()


def take(self: RDD[T], num: int) -> list[T]:
    """The first records. It reads one partition, and then more only as they are needed.

    >>> sc.range(10**12).take(3)
    [0, 1, 2]
    """
    taken: list[T] = []
    scanned, total, epoch = 0, self.getNumPartitions(), None
    while len(taken) < num and scanned < total:
        # Half as many again as the records so far suggest, but never a sudden leap.
        needed = int(1.5 * num * scanned / len(taken)) - scanned if taken else total
        end = min(total, scanned + max(1, min(needed, scanned * _GROWTH)))
        job = _heads(self, num - len(taken))._submit(range(scanned, end), epoch)
        try:
            taken += job.records()
            scanned, epoch = end, job.epoch
        except RecomputedError:  # nobody has seen the earlier records yet
            taken, scanned, epoch = [], 0, None
    return taken[:num]


def _heads(rdd: RDD[T], count: int) -> RDD[T]:
    return rdd.mapPartitions(lambda records: islice(records, count))


def first(self: RDD[T]) -> T:
    """The first record.

    >>> sc.parallelize("xyz").first()
    'x'
    """
    if not (records := self.take(1)):
        raise ValueError("RDD is empty")
    return records[0]


def isEmpty(self: RDD[Any]) -> bool:
    """Whether it has no records.

    >>> sc.range(5).filter(lambda n: n > 9).isEmpty()
    True
    """
    return not self.take(1)


def toLocalIterator(self: RDD[T], prefetchPartitions: bool = False) -> Iterator[T]:
    """The records, with one partition in the driver at a time, or two if it prefetches.

    >>> next(sc.range(5, 50).toLocalIterator())
    5
    """
    self._node.frozen()
    return chain.from_iterable(
        _streamed(self, self.getNumPartitions(), prefetchPartitions, call_site())
    )


def _streamed(rdd: RDD[Any], partitions: int, prefetch: bool, site: str) -> Iterator[Iterable[Any]]:
    job, epoch = None, None
    try:
        for index in range(partitions):
            job = job or rdd._submit([index], epoch, site)
            batches: deque[Batch] = deque()
            job.deliver(batches.append)
            epoch = job.epoch
            job = (
                rdd._submit([index + 1], epoch, site)
                if prefetch and index + 1 < partitions
                else None
            )
            while batches:
                yield batches.popleft()
    finally:
        if job:
            job.cancel("because its iterator was dropped")


def foreach(self: RDD[T], f: Callable[[T], object]) -> None:
    """Call a function on each record, in the workers.

    >>> sc.parallelize(["hello"]).foreach(print)
    hello
    """
    self.map(f).count()


def foreachPartition(self: RDD[T], f: Callable[[Iterable[T]], object]) -> None:
    """Call a function on an iterator over each partition, in the workers.

    >>> sc.range(4, numSlices=1).foreachPartition(lambda part: print(sum(part)))
    6
    """

    def called(records: Iterable[T]) -> Iterable[Any]:
        result = f(records)  # a generator has yet to do its work
        return result if isinstance(result, Iterator) else ()

    self.mapPartitions(called).count()
