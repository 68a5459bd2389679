"""A job, from the side of the thread that waits for it."""

import gc
import math
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from queue import Empty
from typing import Any

from lineal.context.onlookers import Bar, Onlookers
from lineal.errors import JobCancelledError
from lineal.scheduler.commands import Failure, FinishJob
from lineal.scheduler.events import JobCancelled
from lineal.scheduler.loop import SchedulerLoop, Waiter, show
from lineal.scheduler.reports import failure_text
from lineal.shuffle.packing import unpacked

_SECONDS_TO_BAR = 0.5
_SECONDS_TO_REDRAW = 0.2


class Job:
    def __init__(
        self,
        loop: SchedulerLoop,
        waiter: Waiter,
        partitions: Sequence[int],
        on_end: Callable[[], None],
        onlookers: Onlookers,
    ) -> None:
        self._loop, self._waiter, self._partitions, self._on_end = loop, waiter, partitions, on_end
        self._onlookers = onlookers
        self.epoch = 0
        self._results: dict[int, list[bytes]] = {}

    def cancel(self, reason: str) -> None:
        self._loop.post(JobCancelled(self._waiter.job, reason))

    def records(self, timeout: float | None = None) -> list[Any]:
        """The partitions' records in order; after `timeout` seconds, of those that are done."""
        records: list[Any] = []
        self.deliver(records.extend, timeout)
        return records

    def deliver(self, take: Callable[[Any], object], timeout: float | None = None) -> None:
        """Wait for the job, and then hand over its records a batch at a time."""
        try:
            ended = self._wait(timeout)
        except Empty:
            self.cancel("because its time was up")
            ended = self._wait(None)
            if ended.failure and ended.failure.error is JobCancelledError:
                ended = ended._replace(failure=None)
        except BaseException:
            self.cancel("by an interruption")
            raise
        self.epoch, self._results = ended.epoch, ended.results
        self._on_end()
        if ended.failure:
            raise _error(ended.failure)
        with collector_paused():
            for partition in self._partitions:
                for block in ended.results.get(partition, ()):
                    take(unpacked(block))

    def salvaged(self) -> list[Any]:
        """The records of the partitions that had finished, even if the job failed."""
        return [x for blocks in self._results.values() for data in blocks for x in unpacked(data)]

    def _wait(self, timeout: float | None) -> FinishJob:
        now = time.monotonic()
        deadline, redraw = math.inf if timeout is None else now + timeout, now + _SECONDS_TO_BAR
        bar: Bar | None = None
        try:
            while True:
                left = min(deadline, redraw) - time.monotonic()
                try:
                    message = self._waiter.inbox.get(
                        timeout=None if left == math.inf else max(0.0, left)
                    )
                except Empty:
                    if time.monotonic() >= deadline:
                        raise
                else:
                    if isinstance(message, FinishJob):
                        return message
                    if bar:
                        bar.clear()
                    show(message)
                # On this thread, because a notebook shows only what the cell's own thread draws.
                if (now := time.monotonic()) >= redraw:
                    bar = bar or self._onlookers.bar(self._waiter.job)
                    redraw = now + _SECONDS_TO_REDRAW if bar else math.inf
                    if bar:
                        bar.draw()
        finally:
            if bar:
                bar.close()


@contextmanager
def collector_paused() -> Iterator[None]:
    """While results are made. None is garbage, and looking for some would double the time."""
    if collecting := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def _error(failure: Failure) -> Exception:
    error = failure.error(failure_text(failure))
    if (raised := failure.raised) is None:
        return error
    try:
        error.__cause__ = pickle.loads(raised.pickled)
    except Exception:
        error.__cause__ = None  # the message has its type, text and traceback
    return error
