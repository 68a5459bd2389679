"""Real jobs on lineal, warm PySpark and Dask bag: time, peak memory, and each job's floor."""

import argparse
import statistics

from benchmarks import inputs, programs
from benchmarks.harness import CORES, Engine, check_equal, print_header, print_row

METHODS = {"lineal": "spark", "pyspark": "spark", "dask": "dask", "plain": "floor"}
COUNTS_FROM_SECONDS = 2


def measure(name, scale, engines, repeats):
    """Seconds and peak bytes by engine. Each starts afresh, and is warmed by the memory run."""
    job = getattr(programs, name)
    first = job.inputs[0][1]
    factor = scale if scale < 1000 else scale / first
    paths = [inputs.path_of(kind, max(1, int(count * factor))) for kind, count in job.inputs]
    seconds, memory, results = {}, {}, {}
    for engine in (each for each in engines if hasattr(job, METHODS[each])):
        request = "benchmarks.programs", f"{name}.{METHODS[engine]}", *paths
        with Engine(engine) as running:
            if engine != "plain":
                memory[engine] = running.peak_memory(*request)
            seconds[engine], results[engine] = running.best(repeats, *request)
        if engine != "plain":
            check_equal(f"{name} on {engine}", results[engine], results[engines[0]])
    if "plain" in seconds:
        seconds["plain"] /= CORES
    return seconds, memory


def draw(ratios, path):
    from matplotlib import pyplot

    pyplot.rcParams["svg.fonttype"] = "none"
    names = sorted(ratios, key=lambda name: ratios[name][0])
    figure, axes = pyplot.subplots(figsize=(7, 4.5), layout="constrained")
    axes.bar_label(axes.barh(names, [ratios[n][0] for n in names], label="lineal"), fmt="%.1f")
    axes.plot([ratios[n][1] for n in names], names, "k|", label="the user's functions alone")
    axes.set(xlabel="times as fast as warm PySpark")
    axes.legend(loc="lower right")
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=programs.NAMES.split())
    parser.add_argument(
        "--scale", type=float, default=1, help="times the usual size; from 1000, a record count"
    )
    parser.add_argument("--engines", default="lineal,pyspark,dask,plain")
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--chart", metavar="FILE")
    arguments = parser.parse_args()

    def cell(table, engine, form, unit=1):
        return format(table[engine] / unit, form) if engine in table else "-"

    print_header(
        *("Job", "lineal s", "PySpark s", "Dask s", "Floor s", "x PySpark"),
        *("lineal MB", "PySpark MB", "Dask MB"),
    )
    ratios, counted = {}, []
    for name in arguments.jobs:
        engines = arguments.engines.split(",")
        seconds, memory = measure(name, arguments.scale, engines, arguments.repeats)
        if peer := seconds.get("pyspark"):
            ratios[name] = peer / seconds["lineal"], peer / seconds.get("plain", peer)
            counted += [ratios[name][0]] if peer > COUNTS_FROM_SECONDS else []
        print_row(
            name,
            *(cell(seconds, engine, ".3g") for engine in METHODS),
            f"{ratios[name][0]:.1f}" if peer else "-",
            *(cell(memory, engine, ".0f", 1e6) for engine in ("lineal", "pyspark", "dask")),
        )
    if counted:
        mean = statistics.geometric_mean(counted)
        print(f"\nGeometric mean of the {len(counted)} that take PySpark over 2 s: {mean:.2f}x")
    if arguments.chart:
        draw(ratios, arguments.chart)


if __name__ == "__main__":
    main()
