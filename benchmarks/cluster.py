"""A Dask cluster against the local pool, and against Dask bag on that cluster. Needs root.

There is a machine for each core, in a network namespace of its own. The driver, Dask's scheduler
and the machines all share the same cores. Engines take turns, and each keeps its best time.
"""

import argparse
import contextlib
import statistics
import tempfile

from benchmarks import inputs, programs, tpch
from benchmarks.harness import CORES, Engine, check_equal, print_header, print_row
from tests.clusters import IsolatedCluster

SLOW_SECONDS = 20


def by_turns(engines, requests, repeats):
    """The best seconds of each engine that has a request. One that is very slow runs only once."""
    seconds, results = {name: [] for name in requests}, {}
    for _ in range(repeats + 1):
        for name, request in requests.items():
            if min(seconds[name], default=0) < SLOW_SECONDS:
                took, results[name] = engines[name].run(*request)
                seconds[name].append(took)
    for name, result in results.items():
        check_equal(f"{request[1]} on {name}", result, results["local"])
    return {name: min(times) for name, times in seconds.items()}


def compare_jobs(engines, names, scale, repeats):
    print_header("Job", "Local s", "Cluster s", "Cluster / local", "Dask bag s", "Bag / cluster")
    ratios = []
    for name in names:
        job = getattr(programs, name)
        paths = [inputs.path_of(kind, int(count * scale)) for kind, count in job.inputs]
        methods = {"local": "spark", "cluster": "spark", "bag": "dask"}
        requests = {
            engine: ("benchmarks.programs", f"{name}.{method}", *paths)
            for engine, method in methods.items()
            if engine in engines and hasattr(job, method)
        }
        local, cluster, *bag = by_turns(engines, requests, repeats).values()
        ratios.append(cluster / local)
        beside = (f"{bag[0]:.2f}", f"{bag[0] / cluster:.1f}") if bag else ("-", "-")
        print_row(name, f"{local:.2f}", f"{cluster:.2f}", f"{ratios[-1]:.2f}", *beside)
    print(f"\nGeometric mean of cluster / local: {statistics.geometric_mean(ratios):.2f}\n")


def compare_queries(engines, scale, repeats):
    directory = tpch.generate(tpch.DATA / f"tpch-{scale:g}", scale)
    totals = dict.fromkeys(engines, 0)
    for engine in engines.values():
        engine.run("benchmarks.tpch", "prepare", directory)
    print_header("Query", *engines)
    for number in tpch.NUMBERS:
        requests = dict.fromkeys(engines, ("benchmarks.tpch", "query", number))
        best = by_turns(engines, requests, repeats)
        totals = {name: totals[name] + best[name] for name in engines}
        print_row(number, *(f"{seconds:.2f}" for seconds in best.values()))
    print_row("All", *(f"{seconds:.2f}" for seconds in totals.values()))


def tiny_shuffles(sc):
    for _ in range(100):
        sc.range(10).keyBy(lambda n: n % 2).reduceByKey(max).collect()


def empty_tasks(sc):
    sc.range(0, numSlices=2000).count()


def compare_overheads(engines, repeats):
    print_header("Milliseconds for", *engines)
    for name, count in ("tiny_shuffles", 100), ("empty_tasks", 2000):
        best = by_turns(engines, dict.fromkeys(engines, ("benchmarks.cluster", name)), repeats)
        print_row(f"each of {count} {name}", *(f"{1000 * x / count:.2f}" for x in best.values()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["jobs", "tpch", "overheads"])
    parser.add_argument("jobs", nargs="*", default=programs.NAMES.split())
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--no-bag", action="store_true")
    arguments = parser.parse_args()
    with contextlib.ExitStack() as stack:
        directory = stack.enter_context(tempfile.TemporaryDirectory())
        cluster = stack.enter_context(IsolatedCluster(directory, CORES, nanny=True))
        stack.enter_context(cluster.entered())
        ways = {"local": ("lineal", {}), "cluster": ("lineal", {"spark.master": cluster.master})}
        if arguments.what == "tpch":
            ways["local, with exchanges"] = "lineal", tpch.FIXED
        elif arguments.what == "jobs" and not arguments.no_bag:
            ways["bag"] = "dask", {"address": cluster.address}
        engines = {name: stack.enter_context(Engine(*way)) for name, way in ways.items()}
        if arguments.what == "jobs":
            compare_jobs(engines, arguments.jobs, arguments.scale, arguments.repeats)
        elif arguments.what == "tpch":
            compare_queries(engines, arguments.scale, arguments.repeats)
        else:
            compare_overheads(engines, arguments.repeats)


if __name__ == "__main__":
    main()
