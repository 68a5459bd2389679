"""What the recorded answers cannot show: Python's signatures, batches and refusals."""

from decimal import Decimal

import pyarrow as pa
import pytest

from lineal.sql import functions as F
from lineal.sql.errors import UnsupportedOperationException
from lineal.sql.library import hash_kernels, random_streams
from lineal.sql.library.java_regex import translate


def test_python_trims_take_the_text_first(spark):
    text, marks = F.lit("xax"), F.lit("x")
    frame = spark.range(1).select(F.trim(text, marks), F.ltrim(text, marks), F.rtrim(text, marks))
    assert tuple(frame.first()) == ("a", "ax", "xa")
    assert frame.columns[0] == "TRIM(BOTH x FROM xax)"


def test_older_names_still_work(spark):
    calls = F.shiftLeft("id", 2), F.shiftRight("id", 1), F.toDegrees(F.toRadians(F.lit(180)))
    assert tuple(spark.range(3, 4).select(*calls).first()) == (12, 1, 180)


def test_a_frame_keeps_the_seed_that_it_picked(spark):
    frame = spark.range(4).select(F.rand().alias("a"), F.rand().alias("b"), F.uuid())
    rows = frame.collect()
    assert frame.collect() == rows
    assert all(row.a != row.b for row in rows)


@pytest.mark.parametrize("kind", ["Uniform", "Normal", "Uuids"])
def test_random_values_do_not_depend_on_the_size_of_batches(kind):
    def drawn(*sizes):
        stream = getattr(random_streams, kind)(7)
        stream.start(3)
        return [value for size in sizes for value in stream(size).to_pylist()]

    assert drawn(1, 0, 2, 4997) == drawn(5000)


@pytest.mark.parametrize("of_rows", [hash_kernels.murmur3, hash_kernels.xxhash64])
@pytest.mark.parametrize(
    "values",
    [
        [1, None, -3],
        [True, False, True],
        ["a", "", "é" * 40],
        [[1], [], [2, None, 3]],
        [{"a": "x"}, None, {"a": None}],
        [Decimal(1), Decimal(-(10**30)), Decimal(0)],
    ],
)
def test_a_slice_of_an_array_hashes_as_it_does_in_the_whole(of_rows, values):
    array = pa.array(values)
    assert [of_rows(array[n : n + 1])[0] for n in range(3)] == list(of_rows(array))


@pytest.mark.parametrize(
    "pattern", [r"^\s+|\s+$", r"(?i)\bab?\b", r"[^\p{L}\d]", r"(\d{1,3}\.){3}\d+", r"(?<n>a.*?)"]
)
def test_usual_patterns_run_in_the_kernel(pattern):
    assert translate(pattern).kernel


@pytest.mark.parametrize(
    "call",
    [
        r"'a' RLIKE '\\Ga'",
        r"'a' RLIKE '\\p{javaMirrored}'",
        "format_string('%tY', 1L)",
        "format_number(1, '0.0E0')",
    ],
)
def test_what_cannot_be_matched_is_refused(spark, call):
    with pytest.raises(UnsupportedOperationException):
        spark.sql(f"SELECT {call}").collect()
