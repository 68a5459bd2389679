"""The real scheduler among simulated workers, under a seeded schedule of mishaps.

Nothing is computed. A partition's content is its provenance: which version of each stored
partition it was made from. A random RDD makes a new version whenever it runs. So a job whose
results name two versions of one stored partition has mixed two runs.

    python -m tests.scheduler.simulation [SCHEDULES [FIRST_SEED]]
"""

import pickle
import random
import sys
from collections import Counter

from lineal.errors import JobCancelledError, RecomputedError
from lineal.rdd.narrow import CoalescedRDD, UnionRDD
from lineal.scheduler import commands, events, tasks
from lineal.scheduler.dag_scheduler import DAGScheduler, Limits
from lineal.scheduler.speculation import Speculation
from lineal.storagelevel import StorageLevel
from tests.scheduler import harness

MOST_STEPS = 20_000


class Violation(AssertionError):
    pass


def require(condition, invariant):
    if not condition:
        raise Violation(invariant)


class Simulation:
    def __init__(self, seed):
        rng = self.rng = random.Random(seed)
        # An evicted partition is a new computation by design, so only steady lineages evict.
        evicting = rng.random() < 0.2
        limits = Limits(
            exceptions=rng.choice([1, 3]),
            cache_bytes=lambda: 450 if evicting else 1e9,
            speculation=rng.choice([None, Speculation(0, 0, 0)]),
        )
        self.seconds = 0
        self.scheduler = DAGScheduler(limits, lambda name: None)
        self.evicting = evicting
        self.rdds = self._lineage()
        self.random = {rdd.compute.key for rdd in self.rdds if not evicting and rng.random() < 0.3}
        self.faults = rng.randrange(12)
        self.hosts, self.running, self.in_flight, self.ghosts = {}, {}, [], []
        self.next_worker = self.versions = 0
        self.disk = {}  # path: (location, provenance)
        self.jobs, self.finished, self.cancelled, self.stopping = {}, {}, set(), set()
        self.counted = Counter()
        self.raised = 0
        self.lost = Counter()
        self.to_submit = rng.randint(1, 5)
        for _ in range(rng.randint(1, 4)):
            self._add_worker()

    def _lineage(self):
        rng, rdds = self.rng, []
        for _ in range(rng.randint(2, 9)):
            kind = rng.choice(["source", "narrow", "shuffle", "shuffle", "union", "coalesce"])
            some = rng.choices(rdds[-3:], k=rng.randint(1, 2)) if rdds else []
            if kind == "source" or not rdds:
                rdd = harness.source(rng.randint(1, 4))
            elif kind == "narrow":
                rdd = harness.narrow(
                    *(p for p in some if len(p.partitions) == len(some[0].partitions))
                )
            elif kind == "shuffle":
                rdd = harness.shuffled(rng.randint(1, 4), *some)
            elif kind == "union" and sum(len(p.partitions) for p in some) < 10:
                rdd = UnionRDD(some)
            else:
                rdd = CoalescedRDD(some[0], 2)
            if rng.random() < 0.3:
                rdd.storage_level = rng.choice([StorageLevel.MEMORY_ONLY, StorageLevel.DISK_ONLY])
            rdds.append(rdd.frozen())
        return rdds

    def run(self):
        for _ in range(MOST_STEPS):
            moves = [self._submit] * bool(self.to_submit) + [self._run_task] * 3 * bool(
                self.running
            )
            moves += [self._deliver] * 3 * bool(self.in_flight)
            if not moves:
                break
            moves.append(self._tick)
            if self.faults and self.rng.random() < 0.15:
                self.faults -= 1
                moves = [self._kill, self._lose_host, self._cancel, self._haunt, self._raise]
                moves += [self._drop_outputs, *[self._lose_file] * 4]
            self.rng.choice(moves)()
        require(self.finished.keys() == self.jobs.keys(), "every job ends")
        require(not harness.leftovers(self.scheduler), "no state is left")
        known = {location.file.path for location in self.scheduler.datasets.locations()}
        require(self.disk.keys() <= known, "no file is left that the scheduler does not know")

    # The scheduler's commands

    def _send(self, event):
        for command in self.scheduler.handle(event):
            match command:
                case commands.Launch(worker):
                    require(worker in self.hosts, "tasks go to live workers")
                    busy = worker in self.running or any(w == worker for w, _ in self.in_flight)
                    require(not busy, "a worker has one task at a time")
                    self.running[worker] = command
                case commands.Cancel(_, attempt):
                    self.stopping.add(attempt)
                case commands.Discard(location):
                    self.disk.pop(location.file.path, None)
                case commands.FinishJob():
                    self._check(command)

    def _check(self, ended):
        require(ended.job not in self.finished, "a job ends once")
        request, earlier = self.jobs[ended.job]
        self.finished[ended.job] = ended
        for update in map(pickle.loads, ended.updates):
            self.counted[update] += 1
            again = self.evicting and update[0].startswith("rdd")
            require(self.counted[update] == 1 or again, "each task counts once")
        if failure := ended.failure:
            excused = (
                (failure.error is JobCancelledError and ended.job in self.cancelled)
                or (failure.error is RecomputedError and earlier is not None)
                or (failure.raised and self.raised)
                or ("lost its worker" in failure.message and self.lost["worker"] >= 4)
                or ("lost the same input" in failure.message and self.lost["file"] >= 4)
            )
            require(excused, f"a job fails only for a reason: {failure.message}")
            return
        require(ended.results.keys() == set(request.partitions), "every partition has a result")
        require(all(len(blocks) == 2 for blocks in ended.results.values()), "a result counts once")
        counted = [(f"job-{ended.job}", index) in self.counted for index in request.partitions]
        require(all(counted), "each task counts")
        parts = [*ended.results.values(), *([] if earlier is None else earlier.results.values())]
        versions = set().union(*(pickle.loads(blocks[0]) for blocks in parts))
        require(len(dict(versions)) == len(versions), "results never mix two runs")

    # Moves

    def _submit(self):
        self.to_submit -= 1
        rdd, earlier = self.rng.choice(self.rdds[-3:]), None
        done = [job for job in self.finished.values() if not job.failure]
        if done and self.rng.random() < 0.3:  # as toLocalIterator goes on to its next partition
            earlier = self.rng.choice(done)
            rdd = self.jobs[earlier.job][0].rdd
        count = len(rdd.partitions)
        partitions = self.rng.sample(range(count), self.rng.choice([1, count, count]))
        request = harness.submission(len(self.jobs), rdd, partitions, earlier and earlier.epoch)
        self.jobs[request.job] = request, earlier
        self._send(request)

    def _tick(self):
        for _ in range(2):  # the first only notes which tasks have started
            self.seconds += 1
            self._send(events.Tick(self.seconds))

    def _run_task(self, outcome=None):
        worker = self.rng.choice(list(self.running))
        launch = self.running.pop(worker)
        attempt, cached = launch.task.header.attempt, []
        if attempt in self.stopping and self.rng.random() < 0.5:
            outcome = tasks.Killed()
        result = self._execute(launch, cached, finish=outcome is None)
        if isinstance(result, bytes):
            self.in_flight.append((worker, events.ResultBlock(attempt, result)))
            update = pickle.dumps((f"job-{launch.job}", launch.task.header.partition))
            result = tasks.Succeeded(None, b"last", update)
        self.in_flight.append((worker, events.TaskEnded(attempt, outcome or result, cached)))

    def _execute(self, launch, cached, finish):
        task, values = launch.task, []

        def store(dataset, partition, provenance):
            fingerprint = hash(provenance)
            host = self.hosts[launch.worker]
            place = harness.location(dataset, partition, task.header.attempt, host, fingerprint)
            stable = frozenset(each for each in provenance if each[0] != "random")
            self.disk[place.file.path] = place, stable | {((dataset, partition), fingerprint)}
            return tasks.Stored(place, pickle.dumps((dataset, partition)))

        for step in task.instructions:
            if isinstance(step, tasks.Compute):
                value = frozenset().union(*(values[position] for position in step.inputs))
                if step.function in self.random:
                    self.versions += 1
                    value |= {("random", self.versions)}
                values.append(value)
                continue
            if isinstance(step, tasks.WriteCache):
                cached.append(store(step.dataset, step.partition, values[step.input]))
                needed = [cached[-1].location]
            elif isinstance(step, tasks.ReadCache):
                needed = [step.location]
            else:
                needed, _ = pickle.loads(launch.frozen[step.outputs])
            if lost := [place for place in needed if place.file.path not in self.disk]:
                return tasks.FetchFailed(lost, "gone")
            values.append(frozenset().union(*(self.disk[place.file.path][1] for place in needed)))
        if not finish:
            return None
        if isinstance(task, tasks.ShuffleMapTask):
            return tasks.Succeeded(store(task.dataset, task.header.partition, values[-1]))
        return pickle.dumps({each for each in values[-1] if each[0] != "random"})

    def _deliver(self):
        worker = self.rng.choice(self.in_flight)[0]
        position = [sender for sender, _ in self.in_flight].index(worker)  # a pipe keeps its order
        self._send(self.in_flight.pop(position)[1])

    def _add_worker(self):
        worker, self.next_worker = self.next_worker, self.next_worker + 1
        self.hosts[worker] = self.rng.choice("ab")
        self._send(events.WorkerAdded(worker, self.hosts[worker]))

    def _remove_worker(self, worker):
        del self.hosts[worker]
        self.lost["worker"] += 1
        self.running.pop(worker, None)
        unheard = [event for sender, event in self.in_flight if sender == worker]
        self.in_flight = [each for each in self.in_flight if each[0] != worker]
        self.ghosts += unheard
        # Its files go with their directory, which is not simulated; so they go now.
        for event in (each for each in unheard if isinstance(each, events.TaskEnded)):
            for stored in filter(None, [*event.cached, getattr(event.outcome, "output", None)]):
                self.disk.pop(stored.location.file.path, None)

    def _kill(self):
        worker = self.rng.choice(list(self.hosts))
        self._remove_worker(worker)
        self._send(events.WorkerLost(worker, "died"))
        self._add_worker()

    def _lose_host(self):
        host = self.rng.choice("ab")
        workers = [worker for worker, at in self.hosts.items() if at == host]
        for worker in workers:
            self._remove_worker(worker)
        self.disk = {path: held for path, held in self.disk.items() if held[0].host != host}
        self._send(events.HostLost(host, "went"))
        for _ in workers:
            self._add_worker()

    def _lose_file(self):
        if self.disk:
            self.lost["file"] += 1
            del self.disk[self.rng.choice(list(self.disk))]

    def _drop_outputs(self):
        if names := [name for name in self.scheduler.datasets.by_name if "shuffle" in name]:
            self._send(events.OutputsDropped(self.rng.choice(names)))

    def _cancel(self):
        if self.jobs:
            self.cancelled.add(job := self.rng.choice(list(self.jobs)))
            self._send(events.JobCancelled(job, "at random"))

    def _haunt(self):
        if self.ghosts:
            self._send(self.ghosts.pop(self.rng.randrange(len(self.ghosts))))

    def _raise(self):
        if self.running:
            self.raised += 1
            self._run_task(tasks.Failed(tasks.Raised("ValueError", [], "", b"")))


def simulate(seeds):
    for seed in seeds:
        try:
            Simulation(seed).run()
        except Exception as error:
            error.add_note(f"To replay: python -m tests.scheduler.simulation 1 {seed}")
            raise


if __name__ == "__main__":
    count, first = [*map(int, sys.argv[1:]), *(10_000, 0)[len(sys.argv) - 1 :]]
    simulate(range(first, first + count))
    print(f"{count} schedules, no violation")
