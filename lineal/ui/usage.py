"""How much CPU and memory the workers on this machine are using."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from lineal.executor.messages import HOST
from lineal.ui.records import Usage, WorkerStart


class _Sample(NamedTuple):
    time: int
    cpu_seconds: float
    usage: tuple[int, int] | None


class Sampler:
    def __init__(self) -> None:
        self._last: dict[int, _Sample] = {}

    def sample(self, workers: Iterable[WorkerStart], now: int) -> Iterator[Usage]:
        """Only what has changed, so that the log of an idle program does not grow."""
        import psutil

        earlier, self._last = self._last, {}
        for worker in (each for each in workers if each.host == HOST and each.pid):
            with suppress(psutil.Error):
                process = psutil.Process(worker.pid)
                times, memory = process.cpu_times(), process.memory_info().rss
                seconds, usage = times.user + times.system, None
                if (last := earlier.get(worker.worker)) and now > last.time:
                    usage = round(1e8 * (seconds - last.cpu_seconds) / (now - last.time)), memory
                    if usage != last.usage:
                        yield Usage(now, worker.worker, *usage)
                self._last[worker.worker] = _Sample(now, seconds, usage)
