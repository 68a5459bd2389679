"""Scans of a Delta table, against the Python libraries that read one alone.

python -m benchmarks.delta [--rows 6000000] [--repeats 5]
"""

import argparse
import tempfile
import time
import warnings
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.harness import CORES, Engine, check_equal, print_header, print_row

FILES = 12
AGGREGATE = "SELECT kind, count(*), sum(price) FROM t WHERE day >= 90 AND amount < 25 GROUP BY kind"


def generate(path, rows):
    """A file for each commit, in order of `day`, so that a filter on it skips some."""
    import deltalake

    random, each = np.random.default_rng(0), rows // FILES
    for n in range(FILES):
        kinds = pa.array([f"kind {k}" for k in range(20)]).take(random.integers(0, 20, each))
        table = {
            "id": np.arange(n * each, (n + 1) * each),
            "day": random.integers(n * 30, (n + 1) * 30, each, dtype=np.int32),
            "kind": kinds,
            "amount": random.integers(0, 50, each),
            "price": random.random(each) * 100,
            "note": pa.array(random.integers(0, 10**12, each)).cast(pa.string()),
        }
        deltalake.write_deltalake(path, pa.table(table), mode="append")


def by_lineal(sc, path, whole, source="delta"):
    from lineal.sql import SparkSession

    spark = SparkSession(sc)
    rows = spark.read.format(source).load(path)
    if whole:
        return rows.toArrow()
    rows.createOrReplaceTempView("t")
    return spark.sql(AGGREGATE).toArrow()


def by_pyarrow(_, path, whole):
    import deltalake

    warnings.simplefilter("ignore", DeprecationWarning)
    table = deltalake.DeltaTable(path)
    if whole:
        return table.to_pyarrow_table()
    where = (pc.field("day") >= 90) & (pc.field("amount") < 25)
    rows = table.to_pyarrow_table(columns=["kind", "price"], filters=where)
    return rows.group_by("kind").aggregate([([], "count_all"), ("price", "sum")])


def by_datafusion(_, path, whole):
    import deltalake

    queries = deltalake.QueryBuilder().register("t", deltalake.DeltaTable(path))
    return pa.table(queries.execute("SELECT * FROM t" if whole else AGGREGATE).read_all())


def by_polars(_, path, whole):
    import polars as pl

    rows = pl.scan_delta(path)
    if not whole:
        rows = rows.filter(pl.col("day") >= 90, pl.col("amount") < 25)
        rows = rows.group_by("kind").agg(pl.len(), pl.col("price").sum())
    # In its own string layout, which takes no copy.
    return rows.collect().to_arrow(compat_level=pl.CompatLevel.newest())


READERS = {
    "lineal": by_lineal,
    "lineal, as bare Parquet": partial(by_lineal, source="parquet"),
    "to_pyarrow_table": by_pyarrow,
    "QueryBuilder": by_datafusion,
    "polars": by_polars,
}


def timed(context, reader, path, whole):
    """Seconds from the path to an Arrow table, and what to compare of that table."""
    pa.set_cpu_count(CORES)  # which the harness's OMP_NUM_THREADS would make 1
    start = time.perf_counter()
    table = READERS[reader](context, path, whole)
    seconds = time.perf_counter() - start
    if not whole:
        return seconds, sorted(zip(*table.to_pydict().values()))
    numbers = [table[x] for x in ("id", "day", "amount", "price")]
    numbers += [pc.binary_length(table[x].cast(pa.string())) for x in ("kind", "note")]
    return seconds, [table.num_rows, *(pc.sum(each).as_py() for each in numbers)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=6_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    jobs = {"Full scan to Arrow": True, "Filtered aggregate": False}
    best = {job: {} for job in jobs}
    with tempfile.TemporaryDirectory() as path:
        generate(path, arguments.rows)
        for reader in READERS:
            with Engine("lineal" if reader.startswith("lineal") else "plain") as engine:
                for job, whole in jobs.items():
                    request = "benchmarks.delta", "timed", reader, path, whole
                    runs = [engine.run(*request)[1] for _ in range(arguments.repeats)]
                    best[job][reader] = min(runs)
                    check_equal(f"{job}, {reader}", best[job]["lineal"][1], runs[0][1])
    print_header("Seconds", *READERS, "lineal / fastest other")
    for job, results in best.items():
        ours, _, *others = seconds = [each for each, _ in results.values()]
        print_row(job, *(f"{each:.3f}" for each in seconds), f"{ours / min(others):.2f}")


if __name__ == "__main__":
    main()
