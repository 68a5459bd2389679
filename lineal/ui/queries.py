"""What is known of one query. A figure is shown only if every partition that reported has it."""

from collections import Counter
from typing import NamedTuple

from lineal.ui import records as r

Group = tuple[int, ...]


class Figures(NamedTuple):
    rows: int | None = None
    time: int | None = None
    group: Group = ()  # the operators whose time that is together


class _Sums:
    """The readings of one RDD, with each partition once however often it was computed."""

    def __init__(self) -> None:
        self._seen = 0  # a bit for each partition
        self._totals: Counter[int | Group] = Counter()
        self._counts: Counter[int | Group] = Counter()

    def add(self, reading: r.Reading) -> None:
        if not 0 <= reading.partition < 1 << 24 or self._seen >> reading.partition & 1:
            return
        self._seen |= 1 << reading.partition
        figures: dict[int | Group, int] = {}
        figures.update(reading.rows)
        figures |= {tuple(group): time for group, time in reading.times}
        self._totals.update(figures)
        self._counts.update(figures.keys())

    def complete(self) -> dict[int | Group, int]:
        partitions = self._seen.bit_count()
        return {key: self._totals[key] for key, n in self._counts.items() if n == partitions}


class Query:
    def __init__(self, start: r.Query) -> None:
        self.id, self.site, self.operators = start.query, start.site, start.operators
        self.started = start.time
        self._sums: dict[int, _Sums] = {}

    def add(self, reading: r.Reading) -> None:
        self._sums.setdefault(reading.rdd, _Sums()).add(reading)

    def figures(self) -> list[Figures]:
        """For each operator, its rows, and the time of the smallest group that it is known in."""
        rows: dict[int, int] = {}
        times: dict[int, tuple[int, Group]] = {}
        # A sort samples its input first. The later RDD is the one that gave the result.
        for _, sums in sorted(self._sums.items()):
            found = sums.complete()
            rows |= {key: total for key, total in found.items() if isinstance(key, int)}
            groups = [key for key in found if isinstance(key, tuple)]
            for group in sorted(groups, key=len, reverse=True):
                times |= dict.fromkeys(group, (found[group], group))
        return [
            Figures(rows.get(each), *times.get(each, (None, ())))
            for each in range(len(self.operators))
        ]
