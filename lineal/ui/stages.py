"""What is known of one stage. Its totals stay exact when the rows of its tasks are let go."""

from array import array
from collections import Counter, deque
from itertools import chain, compress
from typing import NamedTuple

from lineal.ui import records as r

COLUMNS = r.Tasks._fields[1:]
MEASURES = ("duration", *COLUMNS[COLUMNS.index("read_records") :])
_MOST_ERRORS = 5


class Peak(NamedTuple):
    value: int
    partition: int


class Stage:
    def __init__(self, start: r.StageStart) -> None:
        self.id, self.site, self.plan = start.stage, start.site, start
        self.attempt = start.attempt
        self.parents = list(start.parents)
        self.status = r.RUNNING
        self.ended: int | None = None
        self.launched: int | None = None
        self.succeeded = self.failed = self.cancelled = 0
        self.errors: deque[r.TaskError] = deque(maxlen=_MOST_ERRORS)
        # Of the attempts that succeeded.
        self.totals: Counter[str] = Counter()
        self.peaks: dict[str, Peak] = {}
        self._rows = array("q")  # a task after another, each with a number for every column

    def restart(self, start: r.StageStart) -> None:
        self.attempt = start.attempt
        self.parents += [each for each in start.parents if each not in self.parents]

    def add(self, tasks: r.Tasks) -> None:
        count, first = len(tasks.attempt), min(tasks.start)
        self.launched = first if self.launched is None else min(first, self.launched)
        self._rows.extend(chain.from_iterable(zip(*tasks[1:])))
        succeeded = tasks.outcome.count(0)
        failed = tasks.outcome.count(1)
        self.succeeded += succeeded
        self.failed += failed
        self.cancelled += count - succeeded - failed
        if succeeded < count:
            good = [outcome == 0 for outcome in tasks.outcome]
            tasks = r.Tasks(tasks.stage, *(list(compress(each, good)) for each in tasks[1:]))
        for name in MEASURES:
            values = getattr(tasks, name)
            if total := sum(values):
                self.totals[name] += total
                most = max(values)
                if name not in self.peaks or most > self.peaks[name].value:
                    self.peaks[name] = Peak(most, tasks.partition[values.index(most)])

    @property
    def kept(self) -> int:
        return len(self._rows) // len(COLUMNS)

    @property
    def forgotten(self) -> int:
        return self.succeeded + self.failed + self.cancelled - self.kept

    @property
    def tasks(self) -> int:
        """That it has to run, which is more than it began with if some output was lost."""
        return max(self.plan.tasks, self.succeeded)

    def forget(self, count: int) -> int:
        """Drop the rows of up to so many of its earliest tasks, and say how many that was."""
        count = min(count, self.kept)
        self._rows = self._rows[count * len(COLUMNS) :]
        return count

    def column(self, name: str) -> "array[int]":
        return self._rows[COLUMNS.index(name) :: len(COLUMNS)]

    def row(self, place: int) -> dict[str, int]:
        return dict(zip(COLUMNS, self._rows[place * len(COLUMNS) : (place + 1) * len(COLUMNS)]))

    def quantiles(self, name: str) -> list[int]:
        """The least, the quartiles and the most, among the kept tasks that succeeded."""
        good = (outcome == 0 for outcome in self.column("outcome"))
        values = sorted(compress(self.column(name), good))
        return [values[round((len(values) - 1) * n / 4)] for n in range(5)] if values else []
