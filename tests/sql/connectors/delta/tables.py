"""Short ways to write, read and doctor Delta tables."""

import json
from pathlib import Path

import deltalake
import pyarrow as pa

from tests.observing import matching


def write(rows, path, mode="append", by=(), **options):
    rows.write.format("delta").mode(mode).partitionBy(*by).options(**options).save(str(path))


def read(spark, path, **options):
    return spark.read.format("delta").options(**options).load(str(path))


def rows_of(frame):
    return sorted(map(tuple, frame.collect()), key=repr)


def by_library(path):
    """The rows as `deltalake` reads them."""
    table = pa.table(deltalake.DeltaTable(path).scan())
    return sorted((tuple(row.values()) for row in table.to_pylist()), key=repr)


def version_of(path):
    return deltalake.DeltaTable(path).version()


def actions_of(path, version, kind):
    lines = Path(path, "_delta_log", f"{version:020}.json").read_text().splitlines()
    return [action[kind] for action in map(json.loads, lines) if kind in action]


def add_version(path, *actions):
    """As a writer with more features would."""
    file = Path(path, "_delta_log", f"{version_of(path) + 1:020}.json")
    file.write_text("\n".join(map(json.dumps, actions)))


def data_files(path):
    return matching(path, "**/part-*.parquet")
