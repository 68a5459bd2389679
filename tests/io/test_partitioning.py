import os
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pytest

from lineal.io.errors import MalformedInputError

AWKWARD = ["x/y", "k=v", "50%", "%41", "09:30 am", "..", "../../up", "é\n*", "a._COPYING_", None]


@pytest.mark.parametrize("name", ["Parquet", "Orc", "Csv", "Json"])
def test_awkward_values_all_come_back_and_stay_inside_the_target(sc, name):
    rows = list(enumerate(AWKWARD))
    getattr(sc.parallelize(rows), f"saveAs{name}File")("in/t", ["n", "../k"], partitionBy="../k")
    read = getattr(sc, f"{name.lower()}File")
    assert sorted(read("in/t", "n long").collect()) == rows
    for row in rows:
        assert read("in/t", "n long", filter=[("../k", "=", row[1])]).collect() == [row]
    assert (os.listdir(), os.listdir("in")) == (["in"], ["t"])
    assert all(len(file.parts) == 4 for file in Path().rglob("part-*"))


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["007", "1"], [7, 1]),
        (["1.5", "2"], [1.5, 2.0]),
        (["1", "99999999999999999999"], [Decimal(1), Decimal(10**20 - 1)]),
        (["1.5", "3000000000"], ["1.5", "3000000000"]),
        (["2024-01-02", "__HIVE_DEFAULT_PARTITION__"], [date(2024, 1, 2), None]),
        (["2024-01-02 03%3A04%3A05"], [datetime(2024, 1, 2, 3, 4, 5)]),
        (["1", "true"], ["1", "true"]),
    ],
)
def test_a_value_gets_the_first_type_that_fits(put, read, texts, values):
    for text in texts:
        put(f"t/_k={text}/part", "{}")
    assert repr([row._k for row in read("json", "t")]) == repr(values)


@pytest.fixture
def days(put):
    for month, day in (1, "01"), (1, "02"), (2, "01"):
        put(f"t/month={month}/day={day}/part", '{"n":5}')


def test_a_schema_gives_the_type_and_partition_columns_come_last(days, read):
    assert read("json", "t", "day string, n int")[0].asDict() == {"n": 5, "month": 1, "day": "01"}


def test_inference_can_be_turned_off(days, read):
    assert read("json", "t", inferPartitionTypes=False)[0] == (5, "1", "01")


def test_columns_above_the_path_need_base_path(days, read):
    assert read("json", "t/month=2") == [(5, 1)]
    assert read("json", "t/month=2", basePath="t") == [(5, 2, 1)]
    assert read("json", "t/month=2", recursiveFileLookup=True) == [(5,)]


def test_a_filter_never_opens_the_directories_that_it_rules_out(days, put, read):
    put("t/month=3/day=01/part", "not JSON")
    where = [("month", "<", 3), ("day", "=", 1), ("n", "=", 5)]
    assert read("json", "t", "n int", ["month"], where) == [(1,), (2,)]
    assert read("json", "t", "n int", filter=[("month", "=", 9)]) == []


def test_directories_that_disagree_are_an_error(days, put, read):
    put("t/month=3/part", '{"n":5}')
    with pytest.raises(MalformedInputError, match="month=3 do not have the same partition columns"):
        read("json", "t")
