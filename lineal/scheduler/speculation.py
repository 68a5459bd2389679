"""Which tasks are slow enough to be worth starting again on another machine."""

from typing import NamedTuple

from lineal.scheduler.stages import Attempt, Stage


class Speculation(NamedTuple):
    quantile: float = 0.9  # of a stage's tasks, that must have finished
    multiplier: float = 3  # of their median time
    least_seconds: float = 0.1

    def stragglers(self, stage: Stage, now: float) -> list[Attempt]:
        times = stage.durations
        tasks = len(times) + len(stage.running) + len(stage.pending)
        if len(times) < max(int(self.quantile * tasks), 1):
            return []
        times.sort()
        usual = max(self.multiplier * times[len(times) // 2], self.least_seconds)
        running = stage.running.values()
        return [x for x in running if x.age(now) > usual and x.partition not in stage.copies]
