"""Which workers there are, and which of them are free."""

from collections.abc import Iterator
from itertools import islice


class Slots:
    def __init__(self) -> None:
        self.hosts: dict[int, str] = {}
        self.idle: dict[int, None] = {}

    def add(self, worker: int, host: str) -> None:
        self.hosts[worker] = host
        self.idle[worker] = None

    def remove(self, worker: int) -> None:
        self.hosts.pop(worker, None)
        self.idle.pop(worker, None)

    def team(self, worker: int, cores: int, most: int = 1) -> list[int] | None:
        """This idle worker and idle neighbours, up to `most`, if there are `cores` of them."""
        if max(cores, most) == 1:
            return [worker]
        host = self.hosts[worker]
        others = (each for each in self.idle if each != worker and self.hosts[each] == host)
        team = [worker, *islice(others, max(cores, most) - 1)]
        return team if len(team) >= cores else None

    def teams(self, cores: int, most: int = 1) -> Iterator[list[int]]:
        """One for each idle worker that can lead one."""
        return filter(None, (self.team(each, cores, most) for each in self.idle))

    def take(self, workers: list[int]) -> None:
        for worker in workers:
            del self.idle[worker]

    def give_back(self, workers: list[int]) -> None:
        self.idle.update((worker, None) for worker in workers if worker in self.hosts)
