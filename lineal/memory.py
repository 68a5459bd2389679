"""A worker's memory budget, held by measuring the process rather than estimating objects.

Records differ in size without warning, so no count of them is a safe interval between
measurements. Time is: a thread advances `gauge.tick` every few milliseconds, loops that retain
records compare it with the last one they saw, and memory can only grow so much in one tick.
"""

import functools
import gc
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol

from lineal.resources import available_memory

TICK_SECONDS = 0.002
_UNWATCHED_TICKS = 8
_MACHINE_SHARE = 0.6
_LEAST_SHARE = 0.12
_FIRST_COLLECTION = 96 << 20
_HUGE_PAGE_SLACK = 64 << 20
_PR_SET_THP_DISABLE = 41


def default_budget(workers: int, memory: int | None = None) -> int:
    return int((memory or available_memory()) * _MACHINE_SHARE / workers)


class Clock(Protocol):
    @property
    def tick(self) -> object:
        """An object that is replaced whenever memory is due for a look."""


class _RacingClock:
    @property
    def tick(self) -> object:
        return object()


class Gauge:
    """The memory of this process. There is one, `gauge`, as there is one process."""

    def __init__(self) -> None:
        self.tick = object()
        self.clock: Clock = self
        self.spill_directory: str | None = None
        self.spill_after: int | None = None
        self.spilled_bytes = 0
        self.shed: Callable[[], None] = lambda: None
        # Called now and then while a task runs code that is not ours. They may raise `OSError`.
        self.lookouts: list[Callable[[], None]] = []
        self._budget: int | None = None
        self._workers = 1
        self._busy = threading.Event()
        self._measured_at: object = None
        self._idle_size = sys.maxsize
        self.last_used = 0
        self._survivors = 0
        self._huge_pages = True

    def configure(self, budget: int | None, workers: int, spill_after: int | None) -> None:
        """`spill_after` also spills any structure that holds that many records."""
        self._budget, self._workers, self.spill_after = budget, workers, spill_after
        self.clock = self if spill_after is None else _RacingClock()

    @property
    def budget(self) -> int:
        if self._budget is None:
            self._budget = default_budget(self._workers)
        return self._budget

    def start(self, on_tick: Callable[[], None]) -> None:
        """Tick whenever `set_busy` says so."""
        sys.setswitchinterval(TICK_SECONDS)
        threading.Thread(target=self._run, args=(on_tick,), daemon=True).start()

    def set_busy(self, busy: bool) -> None:
        if busy:
            self._busy.set()
        else:
            self._busy.clear()

    def used(self) -> int:
        """Resident bytes above an idle worker's, at most a tick old."""
        if self._measured_at is not self.tick:
            self._measure()
            # A few cycles can hold much memory. Collecting as it quadruples keeps the cost linear.
            if self.last_used > max(4 * self._survivors, _FIRST_COLLECTION) or (
                self.last_used > max(self.budget, 1.25 * self._survivors, 8 << 20)
            ):
                self.reclaim(collect=True)
        return self.last_used

    def reclaim(self, collect: bool = False) -> int:
        """Hand freed memory back to the system, and measure what is left."""
        if collect:
            gc.collect()
        _libc("malloc_trim")(0)  # glibc keeps freed blocks resident until asked
        self._measure()
        if collect:
            self._survivors = self.last_used
        return self.last_used

    def _measure(self) -> None:
        self._measured_at = self.tick
        size = _this_process(os.getpid()).memory_info().rss
        self._idle_size = min(self._idle_size, size)
        self.last_used = size - self._idle_size
        self._survivors = min(self._survivors, self.last_used)
        # Workers start with huge pages, which are faster but can double what large records hold.
        if self._huge_pages and self.last_used + _HUGE_PAGE_SLACK > self.budget / 4:
            self._huge_pages = False
            _libc("prctl")(_PR_SET_THP_DISABLE, 1, 0, 0, 0)

    def _run(self, on_tick: Callable[[], None]) -> None:
        unwatched = 0
        while self._busy.wait():
            time.sleep(TICK_SECONDS)
            unwatched = 0 if self._measured_at is self.tick else unwatched + 1
            self.tick = object()
            if unwatched > _UNWATCHED_TICKS:
                with suppress(OSError):  # such as when the task has used up the descriptors
                    self.used()  # no loop of ours is looking, and the user's may be making cycles
                    for look in tuple(self.lookouts):
                        look()
            on_tick()


gauge = Gauge()


class Allowance:
    """What one growing structure may use: until the process holds `share` of the budget.

    Memory that it cannot free, such as the user's or an earlier operator's, must not make it
    spill at every record, so it may always grow by a small part of the budget.
    """

    def __init__(self, share: float = 0.65) -> None:
        self._share = share
        self._floor = gauge.last_used
        self._seen = gauge.tick

    def exceeded(self, records: int) -> bool:
        """Whether the structure, which holds so many records, has to go to disk."""
        if gauge.spill_after is not None and records >= gauge.spill_after:
            return True
        if self._seen is gauge.tick:
            return False
        self._seen = gauge.tick
        used = gauge.used()
        self._floor = min(self._floor, used)
        limit = max(self._share * gauge.budget, self._floor + _LEAST_SHARE * gauge.budget)
        if used <= limit:
            return False
        if used > gauge.budget / 2:
            gauge.shed()
        return gauge.reclaim() > 0.9 * limit

    def emptied(self) -> None:
        self._floor = gauge.reclaim()


@functools.cache
def _this_process(pid: int) -> Any:
    import psutil  # a job that ends within a tick never pays for this import

    return psutil.Process(pid)


@functools.cache
def _libc(name: str) -> Callable[..., object]:
    """A function of Linux's C library, or one that does nothing where there is no such."""
    import ctypes

    library = ctypes.CDLL(None) if sys.platform == "linux" else None
    return getattr(library, name, lambda *arguments: None)
