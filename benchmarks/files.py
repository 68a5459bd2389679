"""Times each reader and writer beside PySpark, on one large file and on many small ones.

    python -m benchmarks.files                       everything; about an hour
    python -m benchmarks.files --size large csv      one row of one table
    python -m benchmarks.files --memory              lineal's peak memory at two sizes of file

Each engine runs on all cores in a process of its own, and is warmed up first. A time covers the
call and the action, so listing and inference count. The engines' results must be equal.
"""

import argparse
import shutil
import tempfile
import zlib
from datetime import date, timedelta
from itertools import cycle, islice
from pathlib import Path

from benchmarks.harness import Engine, check_equal, print_header, print_row

MODULE = "benchmarks.files"
SCHEMA = "id bigint, name string, city string, price double, day date, paid boolean"
CITIES = ["Oslo", "Lyon", "São Paulo", "Washington, D.C.", "Nairobi"]
TABLES = ("parquet", "orc", "csv", "json")
READERS = ["text", "text-gzip", "whole-text", "binary-files", "binary-records", "pickle", *TABLES]
WRITERS = [f"save-{name}" for name in ("text", "pickle", *TABLES)]
# The case whose output each reader reads, where that is not the writer of the same name.
INPUTS = dict.fromkeys(("whole-text", "binary-files", "binary-records"), "text")
OPTIONS = {"csv": {"header": True}}
LINE_BYTES, SMALL_ROWS = 80, 20


def make_records(kind, first, count):
    """Up to 20,000 different records, repeated, so that making them costs little."""
    numbers = range(first, first + min(count, 20_000))
    if kind.startswith("text"):
        pool = [
            f"{n} GET /items/{n * 7919 % 9973} 200 ".ljust(LINE_BYTES - 1, "-") for n in numbers
        ]
    else:
        start = date(2020, 1, 1)
        pool = [
            (n, f"user{n * 7919}", CITIES[n % 5], n / 8, start + timedelta(n % 999), n % 3 == 0)
            for n in numbers
        ]
    return islice(cycle(pool), count)


def session(sc):
    """PySpark's way to tables, or None on lineal."""
    if type(sc).__module__.startswith("lineal"):
        return None
    from pyspark.sql import SparkSession

    return SparkSession(sc)


def read(sc, kind, path):
    if kind in TABLES:
        options = {"header": True, "inferSchema": True} if kind == "csv" else {}
        if spark := session(sc):
            return spark.read.load(path, kind, **options).rdd
        return getattr(sc, f"{kind}File")(path, **options)
    if kind == "binary-records":
        return sc.binaryRecords(path, LINE_BYTES)
    methods = {"whole-text": "wholeTextFiles", "binary-files": "binaryFiles"}
    return getattr(sc, methods.get(kind, f"{kind.partition('-')[0]}File"))(path)


def write(sc, kind, path, files, rows):
    """Write `files` files of `rows` records. Tables come from two tasks at most."""
    tasks = min(files, 2) if kind in TABLES else files
    each = files * rows // tasks
    rdd = sc.parallelize(range(tasks), tasks).flatMap(lambda n: make_records(kind, n * each, each))
    options = OPTIONS.get(kind, {}) | {"maxRecordsPerFile": rows}
    if kind == "pickle":
        rdd.saveAsPickleFile(path)
    elif kind not in TABLES:
        codec = "org.apache.hadoop.io.compress.GzipCodec" if kind == "text-gzip" else None
        rdd.saveAsTextFile(path, codec)
    elif spark := session(sc):
        spark.createDataFrame(rdd, SCHEMA).write.save(path, kind, **options)
    else:
        getattr(rdd, f"saveAs{kind.title()}File")(path, SCHEMA, **options)


def digest(sc, kind, path):
    def checksum(record):
        return zlib.crc32(repr(tuple(record) if isinstance(record, tuple) else record).encode())

    return read(sc, kind, path).map(checksum).sum()


def total_length(sc, kind, path):
    return read(sc, kind, path).map(len).sum()


def make_input(engine, case, path, files, rows):
    engine.run(MODULE, "write", INPUTS.get(case, case), path, files, rows)
    # Tables number their files within a task. One numbering lets a glob pick a few to warm up on.
    for number, file in enumerate(sorted(Path(path).glob("part-*"))):
        file.rename(file.with_name(f"part-{number:05d}{''.join(file.suffixes)}"))


def time_reader(engine, case, path, files, repeats):
    if files > 1:
        engine.run(MODULE, "digest", case, f"{path}/part-000[0-4]*")
        return engine.best(repeats, MODULE, "digest", case, path)
    # The checksum of each record would cost more than reading it, so it only serves to warm up.
    checked = engine.run(MODULE, "digest", case, path)[1]
    seconds, total = engine.best(repeats, MODULE, "total_length", case, path)
    return seconds, (checked, total)


def time_writer(engine, checker, kind, path, files, rows, repeats):
    times = []
    for size in [(min(files, 100), min(rows, 500_000))] + [(files, rows)] * repeats:
        shutil.rmtree(path, ignore_errors=True)
        times.append(engine.run(MODULE, "write", kind, path, *size)[0])
    parts = len(list(Path(path).glob("part-*")))
    return min(times[1:]), (parts, checker.run(MODULE, "digest", kind, path)[1])


def compare(cases, files, rows, repeats):
    print_header(f"{files:,} x {rows:,} records", "PySpark", "lineal", "Ratio")
    with Engine("pyspark", {"spark.driver.memory": "4g"}) as spark, Engine("lineal") as own:
        for case in cases:
            with tempfile.TemporaryDirectory() as root:
                path = f"{root}/data"
                if case in READERS:
                    make_input(own, case, path, files, rows)
                (theirs, expected), (ours, found) = (
                    time_reader(engine, case, path, files, repeats)
                    if case in READERS
                    else time_writer(engine, own, case[5:], path, files, rows, repeats)
                    for engine in (spark, own)
                )
            check_equal(case, expected, found)
            print_row(case, f"{theirs:.2f} s", f"{ours:.2f} s", f"{theirs / ours:.1f}x")


def peak_memory(case, rows):
    """The most that any process held, in MiB, with the whole file in one task."""
    conf = {"spark.sql.files.maxPartitionBytes": "1t", "spark.default.parallelism": "1"}
    conf |= {"spark.hadoop.fs.local.block.size": "1t"}
    with tempfile.TemporaryDirectory() as root, Engine("lineal", conf) as engine:
        if case in READERS:
            with Engine("lineal") as maker:
                make_input(maker, case, f"{root}/data", 1, rows)
            engine.run(MODULE, "total_length", case, f"{root}/data")
        else:
            engine.run(MODULE, "write", case[5:], f"{root}/data", 1, rows)
        return max(map(resident_peak, engine.processes()))


def resident_peak(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) >> 10


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("cases", nargs="*", help=f"some of: {' '.join(READERS + WRITERS)}")
    parser.add_argument("--size", choices=["large", "small"], help="only one of the two tables")
    parser.add_argument("--rows", type=int, default=2_000_000, help="records in the large file")
    parser.add_argument("--files", type=int, default=10_000, help="the number of small files")
    parser.add_argument("--repeats", type=int, help="default: 3 for large, 1 for small")
    parser.add_argument("--memory", action="store_true")
    args = parser.parse_args()
    cases = args.cases or READERS + WRITERS
    if unknown := set(cases) - {*READERS, *WRITERS}:
        parser.error(f"unknown cases: {', '.join(unknown)}")
    if args.memory:
        sizes = args.rows // 2, args.rows * 5
        print_header("Peak memory", *(f"{rows:,} records" for rows in sizes))
        for case in cases:
            if case not in ("whole-text", "binary-files"):  # There, a file is one record.
                print_row(case, *(f"{peak_memory(case, rows)} MiB" for rows in sizes))
    else:
        if args.size != "small":
            compare(cases, 1, args.rows, args.repeats or 3)
        if args.size != "large":
            compare(cases, args.files, SMALL_ROWS, args.repeats or 1)


if __name__ == "__main__":
    main()
