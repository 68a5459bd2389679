import os
import re
import weakref
from collections import namedtuple
from dataclasses import make_dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest
from pyarrow import orc

from lineal.errors import JobFailedError
from lineal.io import writing
from lineal.io.formats.base import Writer
from lineal.io.rows import write_rows
from lineal.io.staging import Staging
from lineal.io.stores import Stores
from lineal.types import Row
from lineal.types.ddl import as_schema

SCHEMA = (
    "a tinyint, b float, c decimal(38,18), d date, e timestamp, f timestamp_ntz, g binary, "
    "h array<struct<x:int,at:timestamp>>, i map<string,array<date>>, j interval day to second"
)
MOMENT = datetime(2024, 7, 2, 3, 4, 5, 678901)
FULL = (-1, 1.5, Decimal("1e-18"), date(1600, 1, 1), MOMENT, MOMENT, b"\xff", [(1, MOMENT), None])
FULL += ({"k": [date(9999, 12, 31)], "none": None}, -timedelta(1, 2, 3))


@pytest.mark.parametrize("name", ["Parquet", "Orc", "Json"])
def test_every_type_reads_back(sc, name):
    rows = [FULL, (None,) * len(FULL), FULL]
    getattr(sc.parallelize(rows, 1), f"saveAs{name}File")("out", SCHEMA)
    read = getattr(sc, f"{name.lower()}File")
    assert read("out", SCHEMA if name == "Json" else None).collect() == rows


def test_any_kind_of_record_is_matched_by_name(sc):
    records = [Row(x=1, y="a"), {"y": "b", "x": 2}, namedtuple("P", "y x")("c", 3), {"x": 4}]
    records.append(make_dataclass("Point", ["y", "x"])("e", 5))
    sc.parallelize(records, 1).saveAsParquetFile("out")
    assert sc.parquetFile("out").collect() == [(1, "a"), (2, "b"), (3, "c"), (4, None), (5, "e")]


def test_a_late_record_widens_the_inferred_schema_of_every_file(sc):
    records = [{"n": n} for n in range(5000)] + [{"n": 0.5, "late": [True]}]
    sc.parallelize(records, 4).saveAsParquetFile("out")
    rows = sc.parquetFile("out").collect()
    assert sorted(row.n for row in rows) == sorted(each["n"] for each in records)
    assert [row.late for row in rows if row.late] == [[True]]


@pytest.mark.parametrize(
    ("record", "schema", "message"),
    [
        ((1.5,), "n int", "in 'n', 1.5 is no int"),
        ((300,), "n tinyint", "does not fit in tinyint"),
        ((1, 2), "n int", r"\(1, 2\) does not have the 1 fields"),
        ({"n": 1, "m": 2}, "n int", "no field 'm'"),
        ("text", None, "'text' is not a Row"),
    ],
)
def test_a_record_that_does_not_fit_fails_the_write(sc, record, schema, message):
    with pytest.raises(JobFailedError, match=message):
        sc.parallelize([record]).saveAsParquetFile("out", schema)
    assert os.listdir() == []


def test_an_empty_rdd_needs_a_schema_and_keeps_it(sc):
    with pytest.raises(ValueError, match="empty RDD"):
        sc.parallelize([]).saveAsParquetFile("out")
    for name in ("Parquet", "Orc"):
        getattr(sc.parallelize([], 3), f"saveAs{name}File")(name, "n int")
        assert getattr(sc, f"{name.lower()}File")(name, columns=["n"]).collect() == []
        assert len(os.listdir(name)) == 2


def test_arrow_batches_pass_through_with_their_types(sc, put):
    batches = sc.csvFile(put("a.csv", "1,2.50\n"), "n smallint, d decimal(3,2)", batches=True)
    batches.saveAsParquetFile("out")
    assert sc.parquetFile("out", batches=True).collect() == batches.collect()


def test_part_files_are_named_as_sparks(sc):
    rows = sc.parallelize([(n,) for n in range(5)], 1)
    rows.saveAsParquetFile("out", maxRecordsPerFile=2, compression="zstd")
    names = [re.sub("-[0-9a-f-]{36}-", "-ID-", name) for name in sorted(os.listdir("out"))]
    assert names == ["_SUCCESS", *(f"part-00000-ID-c00{n}.zstd.parquet" for n in range(3))]


def test_a_closed_file_gives_up_its_buffers(monkeypatch):
    alive, counts, create = weakref.WeakSet(), [], orc.ORCWriter

    def watched(*args, **options):
        alive.add(writer := create(*args, **options))
        counts.append(len(alive))
        return writer

    monkeypatch.setattr(orc, "ORCWriter", watched)
    layout, staging = (
        writing.Layout("orc", None, {"maxRecordsPerFile": 1}, {}),
        Staging(Stores(), "."),
    )
    write_rows(layout, as_schema("n int"), None, staging, 0, [[(n,) for n in range(20)]])
    assert (len(counts), max(counts) <= 2) == (20, True)


def test_more_directories_than_may_be_open_at_once(monkeypatch):
    monkeypatch.setattr(Writer, "max_open_files", 3)
    monkeypatch.setattr(writing, "_BUFFER_BYTES", 1)
    chunks = [[(k, n) for k in range(5)] for n in range(3)]
    layout, schema = writing.Layout("csv", "k", {}, {}), as_schema("k int, n int")
    found = {}
    for part in write_rows(layout, schema, None, Staging(Stores(), os.getcwd()), 0, chunks):
        found[part.directory] = found.get(part.directory, "") + Path(part.staged).read_text()
    assert found == {f"k={k}": "0\n1\n2\n" for k in range(5)}


def test_new_names_go_to_the_same_fields_of_every_record(sc):
    sc.parallelize([Row(a=1, b=2), Row(b=4, a=3), {"b": 6, "a": 5}], 1).saveAsJsonFile(
        "out", ["x", "y"]
    )
    assert [(row.x, row.y) for row in sc.jsonFile("out").collect()] == [(1, 2), (3, 4), (5, 6)]
    with pytest.raises(ValueError, match="have 3 fields"):
        sc.parallelize([Row(a=1, b=2), Row(a=1, c=3)], 2).saveAsJsonFile("late", ["a", "b"])


def test_no_field_of_a_batch_is_dropped(sc):
    batches = [pa.record_batch({"s": [[each]]}) for each in ({"a": 1}, {"a": 2, "b": 3})]
    sc.parallelize(batches, 1).saveAsParquetFile("out")
    assert sc.parquetFile("out").collect() == [([(1, None)],), ([(2, 3)],)]
    with pytest.raises(JobFailedError, match="two columns of one name"):
        sc.parallelize([pa.record_batch([[1], [2]], ["a", "a"])]).saveAsParquetFile("twice")
