"""What the web UI and the event log cost: time, the opening of a huge stage, and memory."""

import argparse
import shutil
import statistics
import tempfile
import time

import psutil

from benchmarks import inputs, programs, tpch
from benchmarks.harness import Engine, check_equal, print_header, print_row

JOBS = ("WordCount", "Join", "PageRank")


def watching(directory):
    log = {"spark.eventLog.enabled": "true", "spark.eventLog.dir": directory}
    return log | {"spark.ui.enabled": "true", "spark.ui.port": "0"}


def address(sc):
    return sc.uiWebUrl


def tiny_shuffles(sc, count):
    from benchmarks.latency import tiny_shuffle

    return [tiny_shuffle(sc) for _ in range(count)][-1]


def queries(sc):
    return [tpch.query(sc, number) for number in (3, 6, 14)]


def resident(sc):
    settle(sc)
    return psutil.Process().memory_info().rss


def overhead(options, conf):
    """The two engines take turns, so that a change in the machine's speed meets both."""
    requests = {}
    for name in options.jobs:
        sizes = getattr(programs, name).inputs
        paths = [inputs.path_of(kind, int(count * options.scale)) for kind, count in sizes]
        requests[name] = "benchmarks.programs", f"{name}.spark", *paths
    if options.tpch:
        requests["TPC-H queries 3, 6 and 14"] = "benchmarks.ui", "queries"
    requests["500 empty tasks"] = "benchmarks.latency", "empty_tasks", 500
    requests["20 tiny shuffles"] = "benchmarks.ui", "tiny_shuffles", 20
    print_header("", "Pairs", "Off, ms", "On, ms", "Slower by", "95% interval")
    with Engine("lineal") as off, Engine("lineal", conf) as on:
        for engine in (off, on) if options.tpch else ():
            engine.run("benchmarks.tpch", "prepare", options.tpch)
        for name, request in requests.items():
            check_equal(name, off.run(*request)[1], on.run(*request)[1])
            seconds, end = {off: [], on: []}, time.monotonic() + options.seconds
            while len(seconds[on]) < 4 or time.monotonic() < end:
                for engine in (off, on) if len(seconds[on]) % 2 else (on, off):
                    taken = engine.run(*request)[0] + engine.run("benchmarks.ui", "settle")[0]
                    seconds[engine].append(taken)
            ratios = sorted(b / a - 1 for a, b in zip(seconds[off], seconds[on]))
            # The ranks between which the true median lies, by the sign test.
            rank = max(0, int(len(ratios) / 2 - 0.98 * len(ratios) ** 0.5) - 1)
            low, middle, high = ratios[rank], statistics.median(ratios), ratios[-1 - rank]
            medians = (f"{statistics.median(each) * 1000:.0f}" for each in seconds.values())
            print_row(name, len(ratios), *medians, f"{middle:+.1%}", f"{low:+.1%} to {high:+.1%}")


def settle(sc):
    """Part of a run's cost is due after it. It is paid now, and counted."""
    if monitor := sc._engine.onlookers.monitor:
        with monitor.reading():
            pass


def huge_stage(options, conf):
    from playwright.sync_api import sync_playwright

    with Engine("lineal", conf) as engine, sync_playwright() as playwright:
        _, url = engine.run("benchmarks.ui", "address")
        engine.run("benchmarks.latency", "empty_tasks", 100_000)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, seconds = browser.new_page(), []
        page.goto(url)
        for _ in range(5):
            start = time.perf_counter()
            page.goto(f"{url}/stages/0")
            page.wait_for_selector("text=100,000/100,000")
            seconds.append(time.perf_counter() - start)
        browser.close()
    print_header("A stage of 100,000 tasks in Chromium", "First, s", "Slowest of 5, s")
    print_row("From the request to the loaded page", f"{seconds[0]:.2f}", f"{max(seconds):.2f}")


def memory(options, conf):
    """With a tenth of the default limits, so that it soon has several times what it may keep."""
    limits = {"Tasks": 20_000, "Jobs": 100, "Stages": 100}
    conf |= {f"spark.ui.retained{name}": count for name, count in limits.items()}
    print_header("Tasks so far", "Jobs so far", "Driver, MiB")
    with Engine("lineal", conf) as engine:
        for turn in range(1, 6):
            for _ in range(10):
                engine.run("benchmarks.latency", "empty_tasks", 1900)
            engine.run("benchmarks.ui", "tiny_shuffles", 125)
            _, size = engine.run("benchmarks.ui", "resident")
            print_row(f"{turn * 20_000:,}", turn * 135, f"{size / 2**20:.1f}")


def main():
    parts = {each.__name__: each for each in (overhead, huge_stage, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--jobs", nargs="*", default=JOBS, help="of benchmarks.workloads")
    parser.add_argument("--scale", type=float, default=0.03, help="times their usual size")
    parser.add_argument("--seconds", type=float, default=15, help="to repeat each for")
    parser.add_argument("--tpch", metavar="DIRECTORY", help="the data of benchmarks.tpch")
    options = parser.parse_args()
    for name in options.parts:
        with tempfile.TemporaryDirectory() as directory:
            parts[name](options, watching(directory))


if __name__ == "__main__":
    main()
