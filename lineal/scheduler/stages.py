"""Stages, and the attempts at their tasks.

A stage exists only while some job needs it. Each partition that it has yet to finish is in
exactly one place: `pending`, `running`, or parked on another stage's attempt. One that is running
may have a second, speculative attempt in `copies`.
"""

from __future__ import annotations

from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable

from lineal.rdd.base import BaseRDD
from lineal.rdd.dependencies import ShuffleDependency
from lineal.scheduler.commands import PlanNotice
from lineal.scheduler.datasets import Dataset
from lineal.scheduler.events import JobSubmitted
from lineal.scheduler.tasks import Updates


class Stage:
    def __init__(self, id: int, rdd: BaseRDD, site: str, job: JobSubmitted, size: int) -> None:
        self.id = id
        self.rdd = rdd
        self.size = size
        self.placed = False  # whether its tasks may prefer one worker to another
        self.cores = 1  # that one of its tasks can use
        self.site = site
        self.job = job  # the first that needed it
        self.attempt = 0
        self.parents: dict[ShuffleMapStage, None] = {}  # that it is waiting for
        self.pending: OrderedDict[int, None] = OrderedDict()
        self.running: dict[int, Attempt] = {}
        self.copies: dict[int, Attempt] = {}
        self.durations: list[float] = []  # of its tasks that succeeded, if it may speculate
        self.by_place: defaultdict[int | str, deque[int]] = defaultdict(deque)
        self.launches: Counter[int] = Counter()
        self.deaths: Counter[int] = Counter()
        self.exceptions: Counter[int] = Counter()
        self.fetch_failures: Counter[tuple[str, int]] = Counter()

    def missing(self) -> Iterable[int]:
        raise NotImplementedError

    def start_over(self) -> None:
        self.add_pending(self.missing())

    def add_pending(self, partitions: Iterable[int]) -> None:
        self.pending.update((each, None) for each in partitions if each not in self.running)

    def drop_results(self, attempt: Attempt) -> None:
        """It will not count."""

    def plan_notice(self, is_cached: Callable[[BaseRDD], bool]) -> PlanNotice:
        writes = self.output.name if isinstance(self, ShuffleMapStage) else ""
        left, parents = len(self.pending) + len(self.running), [each.id for each in self.parents]
        return PlanNotice(self.id, self.rdd, left, self.cores, writes, parents, is_cached)

    def pending_at(self, place: int | str) -> int | None:
        """A pending partition that is best computed by this worker, or on this host."""
        waiting = self.by_place.get(place)
        while waiting:
            if (partition := waiting.popleft()) in self.pending:
                return partition
        return None


class ShuffleMapStage(Stage):
    """Writes the map outputs of a shuffle, for as long as any child waits for them."""

    def __init__(
        self, id: int, dependency: ShuffleDependency, output: Dataset, job: JobSubmitted
    ) -> None:
        super().__init__(id, dependency.rdd, dependency.site, job, output.size)
        self.dependency = dependency
        self.output = output
        self.children: dict[Stage, None] = {}

    def missing(self) -> Iterable[int]:
        return (index for index in range(self.output.size) if index not in self.output.outputs)


class ResultStage(Stage):
    """The last stage of a job. Nobody sees its results until all are in."""

    def __init__(self, id: int, job: JobSubmitted) -> None:
        super().__init__(id, job.rdd, job.site, job, len(job.partitions))
        self.wanted = dict.fromkeys(job.partitions)
        self.results: dict[int, list[bytes]] = {}
        self.updates: dict[int, Updates] = {}
        self.result_bytes = 0

    def missing(self) -> Iterable[int]:
        return (index for index in self.wanted if index not in self.results)

    def drop_results(self, attempt: Attempt) -> None:
        self.result_bytes -= sum(map(len, attempt.blocks))

    def start_over(self) -> None:
        self.results.clear()
        self.updates.clear()
        self.result_bytes = 0
        super().start_over()


class Attempt:
    """One launch of a task. It is stale, and its answer is dropped, once its stage disowns it."""

    def __init__(
        self,
        id: int,
        stage: Stage,
        partition: int,
        workers: list[int],
        writes: list[tuple[Dataset, int]],
    ) -> None:
        self.id = id
        self.stage: Stage | None = stage
        self.stage_id = stage.id
        self.partition = partition
        self.workers = workers  # the first runs it; the others lend it their cores
        self.writes = writes
        self.blocks: list[bytes] = []
        # Tasks that need a partition which this one is caching, and would compute it twice.
        self.parked: list[tuple[Stage, int]] = []
        self.started: float | None = None  # the time of the first tick that it saw

    def age(self, now: float) -> float:
        return 0 if self.started is None else now - self.started
