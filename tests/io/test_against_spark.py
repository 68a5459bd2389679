"""One script runs on lineal and on real PySpark, each reading what both wrote."""

import gzip
import pickle
import random
from pathlib import Path

COMMON = """
import os, pickle, sys, time
os.environ["TZ"] = "America/New_York"
time.tzset()
from datetime import date, datetime, timedelta
from decimal import Decimal

FLAT = (
    "id int, b tinyint, big bigint, f float, x double, flag boolean, text string, "
    "price decimal(10,2), wide decimal(38,18), day date, at timestamp, clock timestamp_ntz, "
    "span interval day to second"
)
NESTED = (
    FLAT + ", raw binary, tags array<string>, counts map<string,array<int>>, "
    "inner struct<at:timestamp,clock:timestamp_ntz,list:array<struct<n:decimal(5,1)>>>"
)
KEYS = ", k string, since date"
SUMMER, WINTER = datetime(2024, 7, 1, 12, 30, 1, 250000), datetime(1969, 12, 31, 8)
ROWS = [
    (1, -1, 2**62, 1.5, 1e-7, True, 'say "é", C:\\\\', Decimal("-0.05"), Decimal("1e-18"))
    + (date(2024, 2, 29), SUMMER, SUMMER, timedelta(1, 2, 3000))
    + (b"\\0\\xff", ["a", None], {"k": [1], "": []}, (WINTER, WINTER, [(Decimal("1.5"),), None]))
    + ("x/y: 50%", date(2024, 1, 2)),
    (2, 0, 0, 2.0, float("-inf"), False, "a\\nb", Decimal(7), Decimal(10**19))
    + (date(1600, 3, 1), WINTER, WINTER, -timedelta(hours=1), b"a", [], {}, (None, None, None))
    + ("plain", date(1999, 1, 2)),
    (3,) + (None,) * 18,
]
ANCIENT = [(date(1, 1, 1),), (date(1000, 3, 1),), (date(1500, 2, 28),), (date(1582, 10, 4),)]
OPTIONS = {"csv": {"header": True, "escape": "\\\\"}, "json": {}, "parquet": {}, "orc": {}}

def schema_of(name):
    return (FLAT if name == "csv" else NESTED) + KEYS

def rows_of(name):
    return [row[:13] + row[-2:] for row in ROWS] if name == "csv" else ROWS

def plain(value):
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return list(map(plain, value)) if isinstance(value, list) else value

def write(engine):
    for name, options in OPTIONS.items():
        save(name, f"{engine}/{name}", rows_of(name), schema_of(name), options)
    objects = [Row(n=1) if engine == "spark" else (1,), *range(30_000)]
    sc.parallelize(objects, 2).saveAsPickleFile(f"{engine}/pickle")
    for codec in ("GzipCodec", "BZip2Codec", "DefaultCodec"):
        lines = sc.parallelize(["é", b"b", 3, (None,)], 3)
        lines.saveAsTextFile(f"{engine}/{codec}", f"org.apache.hadoop.io.compress.{codec}")

def observe():
    seen = {}
    for engine in ("lineal", "spark"):
        for name, options in OPTIONS.items():
            schema = schema_of(name) if name in ("csv", "json") else None
            more = {"multiLine": True} if name == "csv" else {}
            kind, rdd = load(name, f"{engine}/{name}", schema, options | more)
            seen[f"{engine}/{name}"] = kind, sorted(map(plain, rdd.collect()))
        seen[f"{engine}/pickle"] = plain(sc.pickleFile(f"{engine}/pickle", 5).collect())
        seen[f"{engine}/text"] = sorted(sc.textFile(f"{engine}/*Codec").collect())
    for name in ("orc", "parquet"):
        _, rdd = load(name, f"ancient/{name}", None, {})
        seen["ancient", name] = sorted(map(plain, rdd.collect()))
        assert seen["ancient", name] == ANCIENT
    for path in sorted(os.listdir("samples")):
        name = path.partition(".")[2]
        options = {"header": True, "inferSchema": True} if name == "csv" else {}
        kind, rdd = load(name, f"samples/{path}", None, options)
        seen[path] = kind, repr(sorted(map(plain, rdd.collect()), key=repr))
    for directory in sorted(os.listdir("sized")):
        path = f"sized/{directory}"
        for count in (None, 1, 7):
            parts = sc.textFile(path, count).glom().collect()
            seen[path, "lines", count] = sorted(parts)
        seen[path, "scan"] = load("csv", path, "a string", {})[1].getNumPartitions()
    for count in (None, 1, 3, 7, 30):
        seen["whole", count] = sc.wholeTextFiles("equal", count).getNumPartitions()
        seen["binary", count] = sc.binaryFiles("equal", count).getNumPartitions()
    seen["whole"] = sorted(sc.wholeTextFiles("sized/0").collect())
    seen["binary"] = sorted(sc.binaryFiles("sized/0").collect())
    seen["records"] = sc.binaryRecords("records", 1000).map(len).glom().map(len).collect()
    return seen

SETTINGS = [("spark.sql.files.maxPartitionBytes", "3000")]
SETTINGS += [("spark.sql.files.openCostInBytes", "200"), ("spark.files.openCostInBytes", "50")]
"""

LINEAL = """
from lineal import SparkConf, SparkContext
from lineal.io.scan import Table
from lineal.types import Row

sc = SparkContext("local[2]", conf=SparkConf().setAll(SETTINGS))

def save(name, path, rows, schema, options):
    method = getattr(sc.parallelize(rows, 2), f"saveAs{name.title()}File")
    method(path, schema, partitionBy=["k", "since"], **options)

def load(name, path, schema, options):
    table = Table(name, path, schema, options, {}, 1, lambda f, each: list(map(f, each)))
    return table.schema.simpleString(), getattr(sc, f"{name}File")(path, schema, **options)

if sys.argv[1] == "write":
    write("lineal")
else:
    expected = {name: rows_of(name) for name in OPTIONS}
    pickle.dump((observe(), expected), open("lineal.pickle", "wb"))
"""

SPARK = """
from pyspark import SparkConf
from pyspark.sql import Row, SparkSession

conf = SparkConf().setAll(SETTINGS).setMaster("local[2]").set("spark.ui.enabled", "false")
spark = SparkSession.builder.config(conf=conf).getOrCreate()
sc = spark.sparkContext

def save(name, path, rows, schema, options):
    writer = spark.createDataFrame(rows, schema).write.partitionBy("k", "since")
    writer.format(name).options(**options).save(path)

def load(name, path, schema, options):
    frame = spark.read.load(path, name, schema, **options)
    return frame.schema.simpleString(), frame.rdd

write("spark")
spark.conf.set("spark.sql.parquet.datetimeRebaseModeInWrite", "LEGACY")
for name in ("orc", "parquet"):
    spark.createDataFrame(ANCIENT, "day date").write.save(f"ancient/{name}", name)
pickle.dump(observe(), open("spark.pickle", "wb"))
"""

SAMPLES = {
    "kinds.csv": "a,A,,d,e,f,g,h,i,j,k\n"
    "007,2147483648,9223372036854775808,1e3,TRUE,NaN,2024-01-02,2024-01-02,x,,1\n"
    "+1,1,1,.5,false,-Inf,2024-01-03,2024-01-02T03:04:05.123456789+01:00,1,,true\n",
    "kinds.json": '{"b":1,"a":1.5,"c":[],"d":{},"e":null,"f":9223372036854775808,"h":[1,0.5]}\n'
    '{"b":"x","a":"","g":"2024-01-02","i":NaN,"j":{"z":1,"y":[{"x":true}]},"k":[1,{"n":1}]}\n',
}


def make_inputs(put):
    rng = random.Random(5)
    for name, text in SAMPLES.items():
        put(f"samples/{name}", text)
    for directory in range(6):
        for index in range(rng.randint(1, 12)):
            text = "".join(rng.choices("abcdé\n\r", k=int(10 ** rng.uniform(0, 4.3)))).encode()
            packed = rng.random() < 0.2
            put(
                f"sized/{directory}/{index}" + ".gz" * packed,
                gzip.compress(text) if packed else text,
            )
    for index in range(20):
        put(f"equal/{index}", "x" * 100)
    put("records", bytes(70_000_000))


def test_both_engines_read_the_same_from_the_files_of_both(put, run_script, run_on_pyspark):
    make_inputs(put)
    run_script(COMMON + LINEAL, "write")
    run_on_pyspark(COMMON + SPARK)
    run_script(COMMON + LINEAL, "read")
    ours, written = pickle.loads(Path("lineal.pickle").read_bytes())
    theirs = pickle.loads(Path("spark.pickle").read_bytes())
    assert ours.keys() == theirs.keys()
    assert {key: (ours[key], theirs[key]) for key in ours if ours[key] != theirs[key]} == {}
    for name, rows in written.items():
        assert ours[f"lineal/{name}"][1] == ours[f"spark/{name}"][1] == rows
