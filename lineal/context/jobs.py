"""A job, from the side of the thread that waits for it."""

import gc
import linecache
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from queue import Empty
from typing import Any

from lineal.errors import JobCancelledError
from lineal.scheduler.commands import Failure, FinishJob
from lineal.scheduler.events import JobCancelled
from lineal.scheduler.loop import SchedulerLoop, Waiter, show
from lineal.scheduler.tasks import Raised
from lineal.shuffle.packing import unpacked

_MOST_FRAMES = 30


class Job:
    def __init__(
        self,
        loop: SchedulerLoop,
        waiter: Waiter,
        partitions: Sequence[int],
        on_end: Callable[[], None],
    ) -> None:
        self._loop, self._waiter, self._partitions, self._on_end = loop, waiter, partitions, on_end
        self.epoch = 0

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
        self.epoch = ended.epoch
        self._on_end()
        if ended.failure:
            raise _error(ended.failure)
        with collector_paused():
            for partition in self._partitions:
                for block in ended.results.get(partition, ()):
                    take(unpacked(block))

    def _wait(self, timeout: float | None) -> FinishJob:
        deadline = None if timeout is None else time.monotonic() + timeout
        while True:
            left = None if deadline is None else max(0.0, deadline - time.monotonic())
            message = self._waiter.inbox.get(timeout=left)
            if isinstance(message, FinishJob):
                return message
            show(message)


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
    raised = failure.raised
    if raised is None:
        return failure.error(failure.message)
    where = f", in {raised.site}" if raised.site else ""
    error = failure.error(f"{failure.message}{where}:\n{_traceback(raised)}")
    try:
        error.__cause__ = pickle.loads(raised.pickled)
    except Exception:
        error.__cause__ = None  # the message has its type, text and traceback
    return error


def _traceback(raised: Raised) -> str:
    lines = [_traceback(raised.earlier), "which led to:"] if raised.earlier else []
    hidden = len(raised.frames) - _MOST_FRAMES
    if hidden > 0:
        lines.append(f"  [{hidden} earlier frames]")
    # Source is read here, because only the driver has that of a notebook's cells.
    for file, number, function in raised.frames[-_MOST_FRAMES:]:
        lines.append(f'  File "{file}", line {number}, in {function}')
        if source := linecache.getline(file, number).strip():
            lines.append(f"    {source}")
    return "\n".join([*lines, raised.summary])
