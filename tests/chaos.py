"""Real jobs on real processes, while workers are killed and stored files are damaged.

    python -m tests.chaos [FAULTS [SEED]]

The seed fixes the data and the order of faults. When each one lands is up to the machine.
"""

import contextlib
import os
import random
import signal
import sys
import tempfile
import threading
from collections import Counter
from pathlib import Path

import psutil

from lineal import SparkConf, SparkContext
from lineal.scheduler.commands import Status, TaskNotice
from tests import observing
from tests.rdd.pipelines import OPERATORS

SECONDS_A_JOB = 120
FAULTS_A_JOB = 3  # a task that loses a fourth worker fails its job, by design
STEPS = "reduceByKey groupByKey distinct cogroup sortByKey repartition cache map union partitionBy"


class Saboteur:
    """Strikes from the scheduler's own thread as tasks start, so faults always land mid-job."""

    def __init__(self, sc, rng):
        self.done, self.allowed = Counter(), 0
        self._sc, self._rng = sc, rng
        sc._engine.loop.listeners.append(self._listen)

    def _listen(self, notice):
        starting = isinstance(notice, TaskNotice) and notice.status is Status.RUNNING
        if starting and self.allowed and self._rng.random() < 0.15:
            kind = self._rng.choice(["kill", "kill", "delete", "truncate", "flip"])
            # The victim may be gone or empty already.
            with contextlib.suppress(OSError, IndexError, ValueError):
                self._strike(kind)
                self.done[kind] += 1
                self.allowed -= 1

    def _strike(self, kind):
        engine = self._sc._engine
        if kind == "kill":
            os.kill(self._rng.choice(engine.pool.pids()), signal.SIGKILL)
            return
        stored = list(engine.loop.scheduler.datasets.locations())
        path = Path(self._rng.choice(stored[-12:]).file.path)
        if kind == "flip":
            observing.flip(path, self._rng.randrange(path.stat().st_size))
        else:
            getattr(observing, kind)(path)


def run_job(sc, rng):
    model, others = (
        [(rng.randrange(900), rng.randrange(50)) for _ in range(n)] for n in (5000, 300)
    )
    seen = sc.accumulator(0)
    rdd = sc.parallelize(model, rng.randint(2, 6)).map(lambda pair: seen.add(1) or pair)
    # Random keys: recomputing this shuffle gives other output, but the same records.
    rdd = rdd.keyBy(lambda _: random.random()).partitionBy(rng.randint(2, 5)).values()
    other = sc.parallelize(others, 2)
    for name in [*rng.sample(STEPS.split(), 3), rng.choice(["join", "fullOuterJoin"])]:
        on_rdd, on_list = OPERATORS[name]
        rdd, model = on_rdd(rdd, other, rng.randint(2, 6)), on_list(model, others)
    for _ in range(2):
        assert Counter(rdd.collect()) == Counter(model), "a wrong answer"
    assert seen.value == 5000, f"an accumulator counted {seen.value} of 5000 records"


def run(faults, seed):
    with tempfile.TemporaryDirectory() as directory:
        before = set(psutil.Process().children(recursive=True))
        with SparkContext("local[3]", conf=SparkConf().set("spark.local.dir", directory)) as sc:
            saboteur, rng, jobs = Saboteur(sc, random.Random(seed)), random.Random(seed), 0
            while (left := faults - saboteur.done.total()) > 0:
                saboteur.allowed, jobs = min(FAULTS_A_JOB, left), jobs + 1
                watchdog = threading.Timer(SECONDS_A_JOB, sc.cancelAllJobs)
                watchdog.start()
                try:
                    run_job(sc, rng)
                finally:
                    watchdog.cancel()
            family = set(psutil.Process().children(recursive=True)) - before
        assert not [each for each in family if observing.alive(each.pid)], "a process is left"
        assert not os.listdir(directory), "a file is left"
    return jobs, saboteur.done


if __name__ == "__main__":
    count, seed = [*map(int, sys.argv[1:]), *(500, 0)[len(sys.argv) - 1 :]]
    jobs, done = run(count, seed)
    print(f"{done.total()} faults {dict(done)} in {jobs} pipelines: all exact, nothing left")
