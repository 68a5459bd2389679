"""lineal under strain: a small budget, ten times the data, many partitions, many jobs."""

import argparse
import os
import resource
from operator import add

from benchmarks.harness import CORES, Engine, check_equal, print_header, print_row

BUDGET = 128 << 20
WIDTH = 250  # characters; a record takes about 400 bytes as objects
RECORDS = 20 * BUDGET // WIDTH  # so the text alone is 20 budgets

JOBS = {
    "reduceByKey": lambda pairs: pairs.reduceByKey(max).count(),
    "groupByKey": lambda pairs: pairs.groupByKey().values().map(len).sum(),
    "join": lambda pairs: pairs.join(pairs.filter(lambda kv: kv[1][0] == "1"), CORES).count(),
    "sortByKey": lambda pairs: pairs.sortByKey().keys().sum(),
    "distinct": lambda pairs: pairs.values().distinct().count(),
}


def job(sc, name, records):
    keys = records // 2
    return JOBS[name](sc.range(records).map(lambda n: (n * 7919 % keys, str(n).ljust(WIDTH))))


def worker_memory(sc, field):
    """The largest that any worker has of a figure in /proc/PID/status."""
    sc.range(CORES).count()
    sizes = []
    for pid in sc._engine.pool.pids():
        with open(f"/proc/{pid}/status") as status:
            sizes += [int(line.split()[1]) << 10 for line in status if line.startswith(field)]
    return max(sizes)


def budget():
    print_header("Operator", "Peak over idle / budget", "128 MB s", "Ample s", "Ratio", "10x data")
    for name in JOBS:
        with Engine("lineal", {"spark.python.worker.memory": f"{BUDGET}b"}) as engine:
            _, idle = engine.run(__spec__.name, "worker_memory", "VmRSS")
            tenth, _ = engine.best(2, __spec__.name, "job", name, RECORDS // 10)
            tight, result = engine.best(2, __spec__.name, "job", name, RECORDS)
            _, peak = engine.run(__spec__.name, "worker_memory", "VmHWM")
        with Engine("lineal", {"spark.python.worker.memory": "8g"}) as engine:
            ample, expected = engine.best(2, __spec__.name, "job", name, RECORDS)
        check_equal(name, result, expected)
        figures = (peak - idle) / BUDGET, tight, ample, tight / ample, tight / tenth
        print_row(name, *(f"{figure:.2f}" for figure in figures))


def wide_shuffle(sc):
    pairs = sc.range(4_000_000, numSlices=2000).map(lambda n: (n, 1))
    return pairs.reduceByKey(add, 2000).count()


def partitions():
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, hard))
    with Engine("lineal") as engine:
        seconds, count = engine.run(__spec__.name, "wide_shuffle")
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
    check_equal("the wide shuffle", count, 4_000_000)
    print(f"2,000 by 2,000 partitions, no block empty, 256 descriptors: {seconds:.0f} s")


def small_jobs(sc, count):
    for n in range(count):
        table = sc.broadcast(n)
        pairs = sc.range(100).map(lambda x, t=table: (x % 10, t.value)).cache()
        assert pairs.reduceByKey(add).values().sum() == 100 * n
    return len(os.listdir(sc._engine.scratch))


def long_life():
    print_header("Jobs", "Resident MB", "Descriptors", "Scratch entries", "ms a job")
    with Engine("lineal") as engine:
        for done in range(2000, 12_000, 2000):
            seconds, entries = engine.run(__spec__.name, "small_jobs", 2000)
            tree = engine.processes()
            resident = sum(process.memory_info().rss for process in tree) / 1e6
            descriptors = sum(process.num_fds() for process in tree)
            print_row(done, f"{resident:.1f}", descriptors, entries, f"{seconds / 2:.1f}")


def main():
    parts = {part.__name__: part for part in (budget, partitions, long_life)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=parts, help=", ".join(parts))
    for name in parser.parse_args().parts:
        parts[name]()
        print()


if __name__ == "__main__":
    main()
