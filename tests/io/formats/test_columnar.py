import os
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import orc

from lineal.errors import JobFailedError
from lineal.io.errors import MalformedInputError
from lineal.types import Row

WRITERS = {"parquet": pq.write_table, "orc": orc.write_table}


@pytest.fixture(params=WRITERS)
def file_format(request):
    return request.param


@pytest.fixture
def store(file_format):
    def store(name, **columns):
        os.makedirs("t", exist_ok=True)
        WRITERS[file_format](pa.table(columns), f"t/{name}")

    return store


def test_int96_timestamps_at_the_ends_of_the_calendar(table, read):
    moments = [datetime(1600, 1, 1, tzinfo=UTC), datetime(9999, 12, 31, tzinfo=UTC)]
    data = pa.table({"at": moments, "in": [{"n": 1, "at": each} for each in moments]})
    pq.write_table(data, "a", use_deprecated_int96_timestamps=True, store_schema=False)
    scan, (pieces,) = table("parquet", "a").scan()
    assert [batch.to_pydict() for batch in scan.batches(pieces)] == [data.to_pydict()]
    assert read("parquet", "a")[0].at.astimezone(UTC) == moments[0]


@pytest.mark.parametrize("cut", [100, 1000, 10_000])
def test_each_row_group_or_stripe_is_read_once(read, cut):
    data = pa.table({"n": [n * 7919 % 10_007 for n in range(10_000)]})
    pq.write_table(data, "a.parquet", row_group_size=700)
    orc.write_table(data, "a.orc", stripe_size=1024)
    assert orc.ORCFile("a.orc").nstripes > 3
    for name in WRITERS:
        assert [row.n for row in read(name, f"a.{name}", cut=cut)] == data["n"].to_pylist()


def test_skipped_columns_and_row_groups_are_not_read(read):
    pq.write_table(pa.table({"n": range(300), "x": range(300)}), "a", row_group_size=100)
    groups, data = pq.read_metadata("a").row_group, bytearray(Path("a").read_bytes())
    for chunk in groups(0).column(0), groups(2).column(0), groups(1).column(1):
        data[chunk.data_page_offset : chunk.data_page_offset + 20] = b"\xff" * 20
    Path("a").write_bytes(data)
    where = [("n", ">=", 150), ("n", "<", 152)]
    assert read("parquet", "a", columns=["N"], filter=where) == [(150,), (151,)]
    with pytest.raises(MalformedInputError, match="as Parquet"):
        read("parquet", "a", filter=where)


def test_types_that_only_arrow_has(read):
    columns = {
        "big": pa.array([2**64 - 1], pa.uint64()),
        "coded": pa.array(["a"]).dictionary_encode(),
        "long": pa.array([["b"]], pa.large_list(pa.large_string())),
        "pair": pa.array([[1, 2]], pa.list_(pa.uint8(), 2)),
        "nanos": pa.array([1_500], pa.timestamp("ns")),
        "clock": pa.array([time(1, 2)], pa.time32("s")),
        "none": pa.nulls(1),
    }
    pq.write_table(pa.table(columns), "a")
    nanos = datetime(1970, 1, 1, microsecond=1)
    assert read("parquet", "a") == [
        (Decimal(2**64 - 1), "a", ["b"], [1, 2], nanos, time(1, 2), None)
    ]


def test_merging_schemas(file_format, store, read):
    store("1", n=pa.array([1], pa.int32()), s=[{"a": 1}])
    store("2", s=[{"b": date(2024, 1, 2)}], n=[2**40], extra=["x"])
    with pytest.raises(MalformedInputError, match=r"t/2, column 'n'.*mergeSchema"):
        read(file_format, "t")
    assert read(file_format, "t", mergeSchema=True) == [
        Row(n=1, s=Row(a=1, b=None), extra=None),
        Row(n=2**40, s=Row(a=None, b=date(2024, 1, 2)), extra="x"),
    ]
    store("3", n=["text"])
    with pytest.raises(MalformedInputError, match=r"t/3.*in 'n', bigint and string"):
        read(file_format, "t", mergeSchema=True)


def test_a_schema_may_widen_but_not_change_a_value(file_format, store, read):
    store("1", n=[1], x=[1.5])
    assert read(file_format, "t", "X double, n decimal(20), absent date") == [(1.5, 1, None)]
    with pytest.raises(MalformedInputError, match="double does not fit in int"):
        read(file_format, "t", "x int")


def test_a_dot_in_a_name_is_not_a_path(file_format, store, read):
    store("1", **{"a.b": [1], "a": [{"b": 2}]})
    assert read(file_format, "t", columns=["a.b"], filter=[("a.b", "=", 1)]) == [(1,)]
    assert read(file_format, "t", columns=["a"]) == [((2,),)]
    assert read(file_format, "t", columns=[]) == [()]


def test_a_file_of_another_kind_is_named(file_format, put, read):
    with pytest.raises(MalformedInputError, match=r"notes\.txt.*pathGlobFilter"):
        read(file_format, put("notes.txt", "these are not columns"))


@pytest.mark.parametrize(
    "moment", [datetime(9999, 1, 1), datetime(1960, 1, 1, microsecond=1), date(1, 1, 1)]
)
def test_orc_refuses_a_time_that_could_not_be_read_back(sc, moment):
    with pytest.raises(JobFailedError, match=r"ORC .*use Parquet"):
        sc.parallelize([(moment,)]).saveAsOrcFile("out")


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_a_filter_finds_durations_of_any_unit(read, unit):
    spans = [timedelta(seconds=5), timedelta(seconds=9)]
    pq.write_table(pa.table({"span": pa.array(spans, pa.duration(unit))}), "a")
    assert read("parquet", "a", filter=[("span", "=", spans[0])]) == [(spans[0],)]


def test_merging_takes_names_in_another_letter_case_for_one_column(store, read, file_format):
    store("a", id=[1]), store("b", ID=[2], more=[3])
    assert read(file_format, "t", mergeSchema=True) == [(1, None), (2, 3)]
