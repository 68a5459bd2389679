"""Fixed costs beside PySpark: the first result, a tiny shuffle, and an empty task."""

import statistics
import subprocess
import sys

from benchmarks.harness import CORES, ENVIRONMENT, Engine, check_equal, print_header, print_row

FIRST_RESULT = """
import time
start = time.perf_counter()
from {engine} import SparkContext
sc = SparkContext("local[{cores}]", "first")
assert sc.parallelize([1, 2, 3, 4]).map(lambda x: x * x).sum() == 30
print(time.perf_counter() - start)
"""


def first_result(engine, repeats):
    command = [sys.executable, "-c", FIRST_RESULT.format(engine=engine, cores=CORES)]
    runs = (
        subprocess.run(command, env=ENVIRONMENT, capture_output=True, check=True)
        for _ in range(repeats)
    )
    return statistics.median(float(run.stdout) for run in runs)


def tiny_shuffle(sc):
    pairs = sc.parallelize(range(100), 4).map(lambda x: (x % 10, x))
    return sorted(pairs.reduceByKey(lambda a, b: a + b).collect())


def empty_tasks(sc, count):
    return sc.parallelize([], count).count()


def main():
    rows = {"Import to first result": [], "Tiny four-partition shuffle": [], "An empty task": []}
    results = []
    for engine, tasks in (("lineal", 20_000), ("pyspark", 200)):
        first, tiny, empty = rows.values()
        first.append(first_result(engine, 15 if engine == "lineal" else 3))
        with Engine(engine) as running:
            runs = [running.run("benchmarks.latency", "tiny_shuffle") for _ in range(40)]
            tiny.append(statistics.median(seconds for seconds, _ in runs[10:]))
            results.append(runs[-1][1])
            empty.append(running.best(2, "benchmarks.latency", "empty_tasks", tasks)[0] / tasks)
    check_equal("the tiny shuffle", *results)
    print_header("", "lineal ms", "PySpark ms", "x PySpark")
    for name, (ours, theirs) in rows.items():
        print_row(name, f"{ours * 1000:.3g}", f"{theirs * 1000:.4g}", f"{theirs / ours:.0f}")


if __name__ == "__main__":
    main()
