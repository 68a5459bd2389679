"""TPC-H on lineal, Spark SQL, Sail and DuckDB: `python -m benchmarks.tpch`.

The data is made by `tpchgen-cli`, and the queries are read from the installed `pysail`. Sail's
client cannot share an environment with PySpark, so the first run makes one for it.
"""

import argparse
import contextlib
import importlib
import importlib.util
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import venv
from itertools import product
from pathlib import Path

from benchmarks.harness import CORES, Engine, check_equal, print_header, print_row

DATA = Path(__file__).with_name("data")
TABLES = ("customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier")
NUMBERS = range(1, 23)
FIXED = {"spark.sql.adaptive.enabled": "false"}
ENGINES = {
    "spark": ("pyspark", {"spark.driver.memory": "8g"}),
    "lineal": ("lineal", {}),
    "lineal-fixed": ("lineal", FIXED),
    "sail": ("sail", {}),
    "duckdb": ("plain", {}),
    # Not run unless they are named.
    "lineal-200": ("lineal", FIXED | {"spark.sql.shuffle.partitions": "200"}),
    "spark-fixed": ("pyspark", {"spark.driver.memory": "8g"} | FIXED),
}

_session = None


def generate(directory, scale):
    if not all((directory / f"{name}.parquet").exists() for name in TABLES):
        program = shutil.which("tpchgen-cli", path=os.path.dirname(sys.executable)) or "tpchgen-cli"
        subprocess.run(
            [program, "parquet", "-s", str(scale), "--output-dir", directory], check=True
        )
    return directory


def statements(number):
    home = Path(importlib.util.find_spec("pysail").origin).parent
    text = re.sub(r"--.*", "", (home / "data/tpch/queries" / f"q{number}.sql").read_text())
    return [x.replace("create view", "create temporary view") for x in text.split(";") if x.strip()]


def add_tables(session, directory):
    for name in TABLES:
        session.read.parquet(f"{directory}/{name}.parquet").createOrReplaceTempView(name)


def run_query(session, number):
    """The names and types of its columns, and its rows."""
    for text in statements(number):
        frame = session.sql(text)
        if text.split()[0] == "select":
            result = frame.dtypes, [tuple(row) for row in frame.collect()]
        else:
            frame.collect()
    return result


def prepare(context, directory):
    global _session
    if context is None:
        import duckdb

        _session = duckdb.connect(config={"threads": CORES})
        for name in TABLES:
            _session.read_parquet(f"{directory}/{name}.parquet").create_view(name)
        return
    package = importlib.import_module(f"{type(context).__module__.partition('.')[0]}.sql")
    _session = context if hasattr(context, "sql") else package.SparkSession(context)
    add_tables(_session, directory)


def query(context, number):
    if context is not None:
        return run_query(_session, number)
    results = [_session.execute(text).fetchall() for text in statements(number)]
    return None, results[len(results) // 2]


def query_with_kill(context, number, seconds):
    """Kills a busy worker partway. Also gives whether there was one."""
    import psutil

    killed = []

    def kill():
        workers = [
            each for each in psutil.Process().children(recursive=True) if not each.children()
        ]
        busy = [each for each in workers if any(x.status() == "running" for x in _threads(each))]
        for each in busy[:1]:
            killed.append(each.send_signal(signal.SIGKILL))

    def _threads(process):
        for thread in process.threads():
            with contextlib.suppress(psutil.Error):
                yield psutil.Process(thread.id)

    timer = threading.Timer(seconds, kill)
    timer.start()
    result = run_query(_session, number)
    timer.cancel()
    return result, bool(killed)


def sail_python():
    home = DATA / "sail"
    if not (home / "installed").exists():
        venv.create(home, with_pip=True)
        packages = ["pysail", "pyspark-client==4.1.*", "psutil"]
        subprocess.run([home / "bin/python", "-m", "pip", "install", "-q", *packages], check=True)
        (home / "installed").touch()
    return home / "bin/python"


def start(name, directory, conf=None):
    kind, own = ENGINES[name]
    engine = Engine(kind, own | (conf or {}), sail_python() if kind == "sail" else sys.executable)
    engine.run("benchmarks.tpch", "prepare", str(directory))
    return engine


def compare(name, result, expected, exact):
    """Sail and DuckDB have other types for some results, so only their numbers are compared."""
    if exact:
        check_equal(name, result, expected)
        return

    def rounded(rows):
        return [[round(float(x), 2) if hasattr(x, "real") else x for x in row] for row in rows]

    check_equal(name, rounded(result[1]), rounded(expected[1]))


def race(options, directory):
    seconds, expected = {}, {}
    with contextlib.ExitStack() as stack:
        engines = {name: stack.enter_context(start(name, directory)) for name in options.engines}
        # By turns, so that a slow spell of the machine falls on all alike.
        for _, number, name in product(range(options.repeats), options.queries, engines):
            taken, result = engines[name].run("benchmarks.tpch", "query", number)
            first = expected.setdefault(number, result)
            compare(f"{name} Q{number}", result, first, name.startswith(("lineal", "spark")))
            seconds[name, number] = min(taken, seconds.get((name, number), taken))
    print_header("Query", *options.engines)
    for number in options.queries:
        print_row(number, *(f"{seconds[name, number]:.3f}" for name in options.engines))
    totals = [sum(seconds[name, n] for n in options.queries) for name in options.engines]
    print_row("Total", *(f"{each:.2f}" for each in totals))
    print_row(f"Times as fast as {options.engines[0]}", *(f"{totals[0] / x:.1f}" for x in totals))


def endure(options, directory):
    """Each query within a memory budget, and again with a worker killed halfway."""
    with start("duckdb", directory) as engine:
        expected = {n: engine.run("benchmarks.tpch", "query", n)[1] for n in options.queries}
    print_header("Engine", "Seconds", "Peak memory of all processes, MB", "Workers killed")
    for name in (each for each in options.engines if each.startswith("lineal")):
        total = peak = kills = 0
        with start(name, directory, {"spark.python.worker.memory": options.memory}) as engine:
            for number in options.queries:
                with engine.watching_memory() as peaks:
                    taken, result = engine.run("benchmarks.tpch", "query", number)
                _, (again, killed) = engine.run(
                    "benchmarks.tpch", "query_with_kill", number, taken / 2
                )
                compare(f"{name} Q{number}", result, expected[number], exact=False)
                compare(f"{name} Q{number} after a kill", again, result, exact=True)
                total, peak, kills = total + taken, max(peak, *peaks), kills + killed
        print_row(name, f"{total:.1f}", peak >> 20, kills)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=list(ENGINES)[:5])
    parser.add_argument("--queries", nargs="+", type=int, default=NUMBERS)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--memory", help="a worker's budget, such as 1g; also kills workers")
    options = parser.parse_args()
    directory = generate(DATA / f"tpch-{options.scale:g}", options.scale)
    (endure if options.memory else race)(options, directory)


if __name__ == "__main__":
    main()
