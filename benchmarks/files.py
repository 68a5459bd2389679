"""Times each reader and writer beside PySpark, on one large file and on many small ones.

    python benchmarks/files.py                       everything; about half an hour
    python benchmarks/files.py --size large csv      one row of one table
    python benchmarks/files.py --memory              lineal's peak memory at two sizes of file

Each engine runs as local[2] in a process of its own, and is warmed up first. A time covers the
call and the action, so listing and inference count. The engines' results must be equal.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
import zlib
from datetime import date, timedelta
from itertools import cycle, islice
from pathlib import Path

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


class Engine:
    def __init__(self, name):
        self.spark = None
        if name == "lineal":
            from lineal import SparkContext

            self.sc = SparkContext("local[2]")
            return
        from pyspark.sql import SparkSession

        settings = {"spark.ui.enabled": False, "spark.ui.showConsoleProgress": False}
        settings |= {"spark.driver.memory": "4g", "spark.log.level": "ERROR"}
        self.spark = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
        self.sc = self.spark.sparkContext

    def read(self, kind, path):
        if kind in TABLES:
            options = {"header": True, "inferSchema": True} if kind == "csv" else {}
            if self.spark:
                return self.spark.read.load(path, kind, **options).rdd
            return getattr(self.sc, f"{kind}File")(path, **options)
        if kind == "binary-records":
            return self.sc.binaryRecords(path, LINE_BYTES)
        methods = {"whole-text": "wholeTextFiles", "binary-files": "binaryFiles"}
        return getattr(self.sc, methods.get(kind, f"{kind.partition('-')[0]}File"))(path)

    def write(self, kind, path, files, rows):
        """Write `files` files of `rows` records. Tables come from two tasks at most."""
        tasks = min(files, 2) if kind in TABLES else files
        each = files * rows // tasks
        seeds = self.sc.parallelize(range(tasks), tasks)
        rdd = seeds.flatMap(lambda n: make_records(kind, n * each, each))
        options = OPTIONS.get(kind, {}) | {"maxRecordsPerFile": rows}
        if kind == "pickle":
            rdd.saveAsPickleFile(path)
        elif kind not in TABLES:
            codec = "org.apache.hadoop.io.compress.GzipCodec" if kind == "text-gzip" else None
            rdd.saveAsTextFile(path, codec)
        elif self.spark:
            self.spark.createDataFrame(rdd, SCHEMA).write.save(path, kind, **options)
        else:
            getattr(rdd, f"saveAs{kind.title()}File")(path, SCHEMA, **options)


def digest(rdd):
    def checksum(record):
        return zlib.crc32(repr(tuple(record) if isinstance(record, tuple) else record).encode())

    return rdd.map(checksum).sum()


def timed(action):
    start = time.perf_counter()
    result = action()
    return time.perf_counter() - start, result


def measure(engine, case, root, files, rows, repeats):
    """The best time of a case, and a digest of what it read."""
    kind = case.removeprefix("save-")
    if case in WRITERS:
        engine.write(kind, f"{root}/warm-up", min(files, 100), min(rows, 300_000))
        times = []
        for _ in range(repeats):
            shutil.rmtree(f"{root}/output", ignore_errors=True)
            times.append(timed(lambda: engine.write(kind, f"{root}/output", files, rows))[0])
        shutil.rmtree(f"{root}/warm-up")
        return min(times), None
    path = f"{root}/input"
    if files > 1:
        digest(engine.read(kind, f"{path}/part-000[0-4]*"))
        return min(timed(lambda: digest(engine.read(kind, path))) for _ in range(repeats))
    checked = digest(engine.read(kind, path))
    seconds, total = min(
        timed(lambda: engine.read(kind, path).map(len).sum()) for _ in range(repeats)
    )
    return seconds, [checked, total]


def serve(name):
    """Run the requests on standard input in one engine."""
    engine = Engine(name)
    for line in sys.stdin:
        print(json.dumps(measure(engine, *json.loads(line))), flush=True)


def compare(cases, files, rows, repeats):
    own = Engine("lineal")
    environment = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "env": environment}
    print(f"\n| {files:,} x {rows:,} records | PySpark | lineal | Ratio |\n|---|---|---|---|")
    with subprocess.Popen([sys.executable, __file__, "--serve=pyspark"], **pipes) as spark:

        def on_spark(*request):
            print(json.dumps(request), file=spark.stdin, flush=True)
            return json.loads(spark.stdout.readline())

        for case in cases:
            with tempfile.TemporaryDirectory() as root:
                if case in READERS:
                    make_input(own, case, f"{root}/input", files, rows)
                results = []
                for run in on_spark, lambda *request: measure(own, *request):
                    seconds, result = run(case, root, files, rows, repeats)
                    if case in WRITERS:
                        parts = len(list(Path(root, "output").glob("part-*")))
                        result = parts, digest(own.read(case[5:], f"{root}/output"))
                    results.append((seconds, result))
            (theirs, expected), (ours, found) = results
            if found != expected:
                sys.exit(f"{case}: the results differ: {expected} and {found}")
            print(f"| {case} | {theirs:.2f} s | {ours:.2f} s | {theirs / ours:.1f}x |", flush=True)
    own.sc.stop()


def make_input(engine, case, path, files, rows):
    engine.write(INPUTS.get(case, case), path, files, rows)
    # Tables number their files within a task. One numbering lets a glob pick a few to warm up on.
    for number, file in enumerate(sorted(Path(path).glob("part-*"))):
        file.rename(file.with_name(f"part-{number:05d}{''.join(file.suffixes)}"))


def peak_memory(case, rows):
    """The most that a worker held, in MiB, with the whole file in one task."""
    from lineal import SparkConf, SparkContext

    with tempfile.TemporaryDirectory() as root:
        engine = Engine("lineal")
        if case in READERS:
            make_input(engine, case, f"{root}/input", 1, rows)
        engine.sc.stop()
        engine.sc = SparkContext(
            "local[1]", conf=SparkConf().set("spark.sql.files.maxPartitionBytes", "1t")
        )
        if case in READERS:
            engine.read(case, f"{root}/input").coalesce(1).map(len).sum()
        else:
            engine.write(case[5:], f"{root}/output", 1, rows)
        usage = engine.sc.parallelize([0]).map(
            lambda _: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        )
        peak = usage.first()
        engine.sc.stop()
    return peak >> 10


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("cases", nargs="*", help=f"some of: {' '.join(READERS + WRITERS)}")
    parser.add_argument("--size", choices=["large", "small"], help="only one of the two tables")
    parser.add_argument("--rows", type=int, default=2_000_000, help="records in the large file")
    parser.add_argument("--files", type=int, default=10_000, help="the number of small files")
    parser.add_argument("--repeats", type=int, help="default: 3 for large, 1 for small")
    parser.add_argument("--memory", action="store_true")
    parser.add_argument("--serve", help=argparse.SUPPRESS)
    args = parser.parse_args()
    cases = args.cases or READERS + WRITERS
    if unknown := set(cases) - {*READERS, *WRITERS}:
        parser.error(f"unknown cases: {', '.join(unknown)}")
    if args.serve:
        serve(args.serve)
    elif args.memory:
        sizes = args.rows // 2, args.rows * 5
        print(f"| Peak memory | {sizes[0]:,} records | {sizes[1]:,} records |\n|---|---|---|")
        for case in cases:
            if case not in ("whole-text", "binary-files"):  # There, a file is one record.
                peaks = " | ".join(f"{peak_memory(case, rows)} MiB" for rows in sizes)
                print(f"| {case} | {peaks} |", flush=True)
    else:
        if args.size != "small":
            compare(cases, 1, args.rows, args.repeats or 3)
        if args.size != "large":
            compare(cases, args.files, SMALL_ROWS, args.repeats or 1)


if __name__ == "__main__":
    main()
