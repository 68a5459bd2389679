from pathlib import Path

import pytest

from lineal.errors import JobFailedError
from lineal.types import Row


def test_each_record_is_read_once_at_any_split_count(sc):
    sc.parallelize(range(10_000), 2).saveAsPickleFile("out")
    for count in (1, 3, 40):
        assert sc.pickleFile("out", count).collect() == list(range(10_000))


def test_a_stored_file_still_reads(sc, fixtures):
    rows = sc.pickleFile(fixtures / "pickles-v6").collect()
    assert rows == [1, "é", {"a": (None, 2.5)}, Row(n=1)]
    assert rows[3].n == 1


def test_a_class_of_the_script_is_stored_by_value(sc, run_script):
    run_script("""
        from lineal import SparkContext
        class Point:
            x = 7
        SparkContext("local").parallelize([Point()]).saveAsPickleFile("out")
    """)
    assert sc.pickleFile("out").map(lambda point: point.x).collect() == [7]


def test_a_cut_or_foreign_file_is_an_error(sc, put):
    sc.parallelize(range(100), 1).saveAsPickleFile("out")
    with pytest.raises(JobFailedError, match="cut short or damaged at byte"):
        sc.pickleFile(put("cut", Path("out/part-00000").read_bytes()[:-1])).count()
    with pytest.raises(JobFailedError, match="not written by saveAsPickleFile"):
        sc.pickleFile(put("text", "hello")).count()
