"""Putting the pending tasks of ready stages on idle workers."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable

from lineal.scheduler.commands import Cancel, Command, Launch, Status, TaskNotice
from lineal.scheduler.datasets import Dataset, Datasets
from lineal.scheduler.events import TaskEnded, WorkerLost
from lineal.scheduler.planning import Plan
from lineal.scheduler.slots import Slots
from lineal.scheduler.speculation import Speculation
from lineal.scheduler.stages import Attempt, ShuffleMapStage, Stage
from lineal.scheduler.tasks import Header, ResultTask, ShuffleMapTask, Task


class TaskScheduler:
    def __init__(
        self,
        emit: Callable[[Command], None],
        datasets: Datasets,
        cores: int,
        speculation: Speculation | None,
    ) -> None:
        self._speculation = speculation
        self._now = 0.0  # at the last tick
        self._untimed: list[Attempt] = []
        self._emit, self._datasets, self._cores = emit, datasets, cores
        self._ids = itertools.count()
        self.slots = Slots()
        self.ready: dict[Stage, None] = {}  # with pending tasks, and no parent to wait for
        self.attempts: dict[int, Attempt] = {}
        self.caching: dict[tuple[Dataset, int], Attempt] = {}

    def refresh(self, stage: Stage) -> None:
        if stage.pending and not stage.parents:
            self.ready[stage] = None
        else:
            self.ready.pop(stage, None)

    def offer(self, stage: Stage) -> None:
        """The stage's parents have changed. If none is left, see where its tasks would best run."""
        stage.by_place.clear()
        if stage.placed and not stage.parents:
            for partition in stage.pending:
                for place in Plan(stage.rdd, partition, self._datasets).places[:2]:
                    stage.by_place[place].append(partition)
        self.refresh(stage)

    def launch_next(self) -> Stage | bool:
        """Try to start one task. Returns whether to try again, or a stage that lacks an input."""
        if not (self.ready and self.slots.idle):
            return False
        # Sharing workers evenly keeps a short job from waiting behind a long one.
        stage = min(self.ready, key=lambda each: len(each.running))
        choice = self._choose(stage)
        if choice is None:
            return False
        partition, workers = choice
        plan = Plan(stage.rdd, partition, self._datasets)
        if plan.blocked:
            return stage
        del stage.pending[partition]
        if writer := next((self.caching[w] for w in plan.writes if w in self.caching), None):
            writer.parked.append((stage, partition))
        else:
            self._launch(stage, partition, workers, plan)
        self.refresh(stage)
        return True

    def end(self, attempt: Attempt, status: Status, ending: TaskEnded | WorkerLost) -> None:
        """The attempt has answered or its worker is gone."""
        del self.attempts[attempt.id]
        self.slots.give_back(attempt.workers)
        self._notify(attempt, status if attempt.stage else Status.CANCELLED, ending)
        stage = attempt.stage
        self._disown(attempt)
        if stage and self._speculation and status is Status.SUCCEEDED:
            stage.durations.append(attempt.age(self._now))
            if rival := stage.running.get(attempt.partition):
                stage.drop_results(rival)
                self._cancel([rival])

    def waiting(self) -> dict[str, int]:
        sites = Counter[str]()
        for stage in self.ready:
            sites[stage.site] += len(stage.pending)
        return sites

    def speculate(self, stages: Iterable[Stage], now: float) -> None:
        """Start a copy of each slow task on another host, with the workers that are left over."""
        if not self._speculation:
            return
        self._now = now
        for attempt in self._untimed:
            attempt.started = now
        self._untimed.clear()
        for stage in stages if self.slots.idle else ():
            for slow in self._speculation.stragglers(stage, now):
                hosts, teams = self.slots.hosts, self.slots.teams(self._cores)
                team = next((x for x in teams if hosts[x[0]] != hosts[slow.workers[0]]), None)
                if team and not (plan := Plan(stage.rdd, slow.partition, self._datasets)).blocked:
                    self._launch(stage, slow.partition, team, plan)

    def cancel_all(self, stage: Stage) -> None:
        self._cancel([*stage.copies.values(), *stage.running.values()])
        for attempt in set(self.caching.values()):
            attempt.parked = [task for task in attempt.parked if task[0] is not stage]

    def _cancel(self, attempts: list[Attempt]) -> None:
        """Their workers stay busy until they answer."""
        for attempt in attempts:
            self._emit(Cancel(attempt.workers[0], attempt.id))
            self._disown(attempt)

    def _choose(self, stage: Stage) -> tuple[int, list[int]] | None:
        # Idle cores are shared among its tasks; none waits for more than it must have.
        most = min(stage.cores, len(self.slots.idle) // len(stage.pending))
        first = next(self.slots.teams(self._cores, most), None)
        if first is None:
            return None
        if stage.by_place:
            for place_of in (lambda worker: worker, self.slots.hosts.__getitem__):
                for team in self.slots.teams(self._cores, most):
                    if (partition := stage.pending_at(place_of(team[0]))) is not None:
                        return partition, team
        # Nothing waits for a busy worker: any other can read the same partition from its file.
        return next(iter(stage.pending)), first

    def _launch(self, stage: Stage, partition: int, workers: list[int], plan: Plan) -> None:
        attempt = Attempt(next(self._ids), stage, partition, workers, plan.writes)
        self.attempts[attempt.id] = attempt
        (stage.copies if partition in stage.running else stage.running)[partition] = attempt
        self.slots.take(workers)
        if self._speculation:
            self._untimed.append(attempt)
        for write in plan.writes:
            self.caching.setdefault(write, attempt)
        for cache, index in plan.reads:
            self._datasets.touch(cache, index)

        environment, earlier = stage.job.environment, stage.launches[partition]
        stage.launches[partition] += 1
        plan.frozen[environment.key] = environment.data
        header = Header(attempt.id, stage.id, partition, earlier, len(workers), environment.key)
        task: Task
        if isinstance(stage, ShuffleMapStage):
            writer = stage.dependency.writer
            plan.frozen[writer.key] = writer.data
            task = ShuffleMapTask(header, plan.instructions, stage.output.name, writer.key)
        else:
            task = ResultTask(header, plan.instructions)
        self._notify(attempt, Status.RUNNING)  # first, so that its time covers all of the task
        self._emit(Launch(workers[0], task, plan.frozen, stage.job.job, stage.site))

    def _disown(self, attempt: Attempt) -> None:
        if (owner := attempt.stage) is None:
            return
        copy = owner.copies.pop(attempt.partition, None)
        if copy is None:
            del owner.running[attempt.partition]
        elif copy is not attempt:
            owner.running[attempt.partition] = copy
        attempt.stage = None
        for write in attempt.writes:
            if self.caching.get(write) is attempt:
                del self.caching[write]
        for stage, partition in attempt.parked:
            stage.add_pending([partition])
            self.refresh(stage)
        attempt.parked = []

    def _notify(
        self, attempt: Attempt, status: Status, ending: TaskEnded | WorkerLost | None = None
    ) -> None:
        where = attempt.stage_id, attempt.partition, attempt.workers[0]
        self._emit(TaskNotice(attempt.id, status, *where, ending))
