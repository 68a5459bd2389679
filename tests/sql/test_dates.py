"""What recorded answers cannot show: the machine's zone, and that the kernel agrees with Python."""

import datetime as dt
import random
import struct
import subprocess
import sys
from decimal import Decimal

import pytest

from lineal.sql import functions as F
from lineal.sql.errors import UnsupportedOperationException
from lineal.sql.plans.literals import double_text

ZONES = ["UTC", "+05:45", "America/Los_Angeles", "Australia/Lord_Howe", "America/Sao_Paulo"]
PATTERNS = [
    "yyyy-MM-dd HH:mm:ss",
    "d/M/yy h:mm a",
    "yyyyMMddHHmmss",
    "dd MMM yyyy hh:mm:ss.SS",
    "MMMM d '%at' H",
    "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX",
    "yyyy-MM-dd HH:mm Z",
]


def moments(spark):
    """Every half hour around changes of the clocks, and some from all ages."""
    rng = random.Random(1)
    changes = [1541269800, 1541318400, 1520757000, 1522508400, 1518912000]
    micros = [(at + 1800 * n) * 10**6 for at in changes for n in range(-6, 7)]
    micros += [rng.randrange(-(10**17), 3 * 10**17) for _ in range(200)]
    return spark.createDataFrame([(n,) for n in micros], "n long").selectExpr(
        "timestamp_micros(n) t"
    )


def varying(text):
    """A text that is no constant, which sends a function to Python."""
    return F.when(F.col("t").isNotNull(), text)


def assert_equal(frame, ours, reference):
    pairs = frame.select(ours.cast("string"), reference.cast("string")).collect()
    assert [a for a, _ in pairs] == [b for _, b in pairs]


@pytest.mark.parametrize("zone", ZONES)
@pytest.mark.parametrize("pattern", PATTERNS)
def test_the_kernel_writes_and_reads_a_pattern_as_python_does(spark, zone, pattern):
    spark.conf.set("spark.sql.session.timeZone", zone)
    frame, text = moments(spark), F.date_format("t", pattern)
    assert_equal(frame, text, F.date_format("t", varying(pattern)))
    read = [F.unix_micros(F.try_to_timestamp(text, x)) for x in (F.lit(pattern), varying(pattern))]
    assert_equal(frame, *read)


@pytest.mark.parametrize("zone", ZONES)
@pytest.mark.parametrize("shift", [F.from_utc_timestamp, F.to_utc_timestamp])
def test_the_kernel_knows_a_zone_as_python_does(spark, zone, shift):
    assert_equal(moments(spark), shift("t", zone), shift("t", varying(zone)))


@pytest.mark.parametrize("zone", ZONES)
def test_the_text_of_any_year_is_read_back(spark, zone):
    spark.conf.set("spark.sql.session.timeZone", zone)
    text = F.col("t").cast("string")
    assert_equal(moments(spark), text.cast("timestamp"), text)
    assert_equal(moments(spark), text.cast("date"), F.to_date("t"))


def test_any_double_is_written_as_java_does_and_read_back(spark):
    rng = random.Random(2)
    values = [struct.unpack("d", rng.randbytes(8))[0] for _ in range(2000)]
    values += [round(rng.random(), n % 9) * 10.0 ** (n % 30 - 8) for n in range(2000)]
    frame = spark.createDataFrame([(x,) for x in values], "x double")
    rows = frame.selectExpr("string(x)", "double(string(x)) = x").collect()
    assert [tuple(row) for row in rows] == [(double_text(x), True) for x in values]


def test_an_interval_is_scaled_exactly(spark):
    span = F.lit(dt.timedelta(days=100_000))
    [row] = spark.range(1).select(span * Decimal("1.000000000000001")).collect()
    assert row[0] == dt.timedelta(days=100_000, microseconds=9)


def test_with_column_gives_a_row_for_each_window_and_none_for_a_null(spark):
    frame = spark.sql("SELECT * FROM VALUES (timestamp_seconds(90)), (NULL) v(t)")
    windows = frame.withColumn("w", F.window("t", "2 minutes", "1 minute"))
    assert windows.columns == ["t", "w"]
    assert sorted(row[0] for row in windows.select(F.unix_seconds("w.start")).collect()) == [0, 60]


def test_an_option_that_is_not_known_is_refused(spark):
    with pytest.raises(UnsupportedOperationException, match="locale"):
        spark.range(1).select(F.from_json(F.lit("{}"), "a int", {"locale": "de"}))


def test_the_session_starts_in_the_machines_zone(monkeypatch):
    monkeypatch.setenv("TZ", "America/New_York")
    program = """
import datetime as dt
from lineal.sql import SparkSession
spark = SparkSession.builder.master("local[1]").getOrCreate()
frame = spark.createDataFrame([(dt.datetime(2024, 7, 1, 23, 30),)], "t timestamp")
shown = "unix_seconds(t)", "hour(t)", "date(t)", "date_trunc('day', t)", "current_timezone()"
print(*frame.selectExpr(*shown).first())
"""
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    assert done.stdout == "1719891000 23 2024-07-01 2024-07-01 00:00:00 America/New_York\n"
