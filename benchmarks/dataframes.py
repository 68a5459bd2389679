"""DataFrames on lineal and warm PySpark: large inputs, a small test suite, and a long plan."""

import argparse
import contextlib
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.dataset
import pyarrow.parquet

from benchmarks import frame_programs, inputs
from benchmarks.harness import ENVIRONMENT, Engine, check_equal, print_header, print_row

PROGRAMS = "benchmarks.frame_programs"
CONF = {
    "spark.driver.memory": "3g",
    "spark.driver.maxResultSize": "0",
    "spark.sql.execution.arrow.pyspark.enabled": "true",
    "spark.sql.execution.pythonUDF.arrow.enabled": "true",
}
FILES = 4
CHAINS = 100, 1000


def input_of(form, rows):
    """A directory of a few files, which neither engine wrote."""
    path = inputs.DIRECTORY / f"frame-{rows}.{form}"
    if not path.exists():
        partial = path.with_suffix(f".{form}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        frame, step = frame_programs.sales.__wrapped__(rows), -(-rows // FILES)
        for start in range(0, rows, step):
            part, file = frame[start : start + step], partial / f"{start:012}.{form}"
            if form == "json":
                part.astype({"day": str}).to_json(file, orient="records", lines=True)
            elif form == "csv":
                part.to_csv(file, index=False)
            else:
                pa.parquet.write_table(pa.Table.from_pandas(part, preserve_index=False), file)
        partial.rename(path)
    return str(path)


def written(path, form):
    """What a directory of output holds, as Arrow reads it."""
    table = pa.dataset.dataset(path, format=form).to_table()
    sums = [pc.sum(table[name]).as_py() for name in ("id", "customer", "amount")]
    last_day = pc.max(table["day"].cast(pa.date32())).as_py()
    return len(table), sums, pc.max(table["product"]).as_py(), last_day


def large_case(name, engines, scale, repeats):
    rows = max(FILES, int(frame_programs.ROWS[name] * scale))
    verb, _, form = name.partition("_")
    given = rows if verb == "from" else input_of(form if verb == "read" else "parquet", rows)
    seconds, results = {}, {}
    for engine, running in engines.items():
        with tempfile.TemporaryDirectory() as directory:
            output = [f"{directory}/output"] if verb == "write" else []
            # The first run warms the engine, and the best of all is kept.
            seconds[engine], result = running.best(repeats + 1, PROGRAMS, name, given, *output)
            results[engine] = written(*output, form) if output else result
        check_equal(f"{name} on {engine}", results[engine], next(iter(results.values())))
    return rows, seconds


def suite_seconds(engine):
    """The whole process, from the interpreter's start to its exit."""
    with tempfile.TemporaryDirectory() as directory:
        shutil.copy(Path(__file__).with_name("frame_suite.py"), f"{directory}/test_suite.py")
        # Whatever other plugins are installed are no part of either engine's time.
        environment = ENVIRONMENT | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        flags = ["-p", "lineal.pytest_plugin", "--lineal"] if engine == "lineal" else []
        command = [sys.executable, "-m", "pytest", "-q", *flags]
        start = time.perf_counter()
        done = subprocess.run(
            command, cwd=directory, env=environment, capture_output=True, text=True
        )
        seconds = time.perf_counter() - start
    if done.returncode:
        raise SystemExit(f"the suite fails on {engine}:\n{done.stdout[-3000:]}{done.stderr[-999:]}")
    return seconds


def report(name, size, seconds):
    cells = [f"{seconds[each]:.3g}" if each in seconds else "-" for each in ("lineal", "pyspark")]
    ratio = f"{seconds['pyspark'] / seconds['lineal']:.1f}" if len(seconds) == 2 else "-"
    print_row(name, f"{size:,}", *cells, ratio)


def main():
    every = [*frame_programs.ROWS, "chain", "suite"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=every, help=" ".join(every))
    parser.add_argument("--scale", type=float, default=1, help="times the usual number of rows")
    parser.add_argument("--engines", default="lineal,pyspark")
    parser.add_argument("--repeats", type=int, default=2, help="runs after the one that warms up")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(every):
        parser.error(f"there is no case {min(unknown)}")
    names = arguments.engines.split(",")

    print_header("Case", "Size", "lineal s", "PySpark s", "x PySpark")
    with contextlib.ExitStack() as stack:
        warm = names if set(arguments.cases) != {"suite"} else []
        engines = {name: stack.enter_context(Engine(name, CONF)) for name in warm}
        for name in (each for each in arguments.cases if each in frame_programs.ROWS):
            report(name, *large_case(name, engines, arguments.scale, arguments.repeats))
        for count in CHAINS if "chain" in arguments.cases else ():
            # PySpark takes seconds over the short chain, and is spared the long one.
            chosen = [each for each in names if each == "lineal" or count == CHAINS[0]]
            request = arguments.repeats + 1, PROGRAMS, "chain", count
            report("chain", count, {each: engines[each].best(*request)[0] for each in chosen})
    if "suite" in arguments.cases:
        report("suite", 100, {name: suite_seconds(name) for name in names})


if __name__ == "__main__":
    main()
