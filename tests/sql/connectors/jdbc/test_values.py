import math
import random
import struct
from datetime import UTC, date, datetime
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context
from decimal import Decimal as D

import pyarrow as pa
import pytest

from lineal.sql.connectors.jdbc.values import Rounding, converted
from lineal.sql.errors import QueryExecutionException, SparkRuntimeException
from tests.sql.connectors.jdbc.choosing import cases, only

TEXT = "\ufeff'é\"\\N\t\n\r,😀 %s {0} "


def utc(*parts):
    """As `collect` gives that instant."""
    return datetime(*parts, tzinfo=UTC).astimezone().replace(tzinfo=None)


def test_types_and_nulls_come_back(db):
    old, lite = db.name == "clickhouse", db.name == "sqlite"
    moment = datetime(2021, 10, 31, 1, 30, 5, 0 if old else 123456)
    large = D("1234.5678") if lite else D("-1234567890123456789012345678.0123456789")
    schema = 'id int, b boolean, y tinyint, s short, l long, f float, d double, m decimal(38,10), `a "b``%` string, x binary, day date, at timestamp, clock timestamp_ntz'
    rows = [
        (0, True, -128, 32767, -(2**63), 1.2345678, 0.1, large, TEXT, b"\0\xff\\\n1", date(2020, 2, 29), moment, moment),
        (1, False, 0, 0, 2**63 - 1, -1e30, 5e-324, D("1E-10"), "", b"", date(1970, 1, 1), utc(1970, 1, 1, 0, 0, 1), datetime(2000, 1, 1)),
        (2, *[None] * 12),
        (3, *[None] * 6, D(0), "\\N", *[None] * 4),
    ]  # fmt: skip
    frame = db.spark.createDataFrame(rows, schema)
    db.write(frame)
    custom = "x binary, b boolean" if db.is_clickhouse else ""
    assert db.rows(customSchema=custom) == list(map(tuple, frame.collect()))
    changed = {
        "postgresql": {"y": "smallint"},
        "mariadb": {},
        "clickhouse": {"b": "smallint", "x": "string"},
        "chdb": {"x": "string"},
        "sqlite": {"y": "int", "s": "int", "f": "double"},
    }[db.name]
    assert dict(db.read().dtypes) == dict(frame.dtypes) | {"clock": "timestamp"} | changed


def test_every_bit_of_a_double_is_kept(db):
    draw = random.Random(1)
    values = [x for (x,) in struct.iter_unpack("d", draw.randbytes(4000)) if math.isfinite(x)]
    rows = list(enumerate(values + [draw.random() for _ in range(500)]))
    db.write(db.spark.createDataFrame(rows, "id int, x double"), batchsize=300)
    assert db.rows(fetchsize=70) == rows


@only("postgresql", "clickhouse", "chdb")
def test_arrays_come_back(db):
    rows = [
        (0, [1, None], [TEXT, None, "NULL", ""], [0.1, None], [date(2020, 1, 2)], [D("1.50")], [utc(2020, 1, 1)]),
        (1, *[[]] * 6),
    ]  # fmt: skip
    schema = "id int, a array<int>, b array<string>, c array<double>, d array<date>, e array<decimal(5,2)>, f array<timestamp>"
    db.write(frame := db.spark.createDataFrame(rows, schema))
    assert (db.read().dtypes, db.rows()) == (frame.dtypes, rows)


@cases(
    "columns",
    postgresql=[
        (
            [
                ("oid", "4294967295", "decimal(20,0)", D(2**32 - 1)),
                ("numeric", "1.5", "decimal(38,18)", D("1.5")),
                ("numeric(50,45)", "0.5", "decimal(38,33)", D("0.5")),
                ("money", "1.5", "string", "$1.50"),
                ("char(3)", "'a'", "string", "a  "),
                ("bit(1)", "'1'", "boolean", True),
                ("bit(3)", "'101'", "binary", b"101"),
                ("time", "'01:02:03'", "timestamp", datetime(1970, 1, 1, 1, 2, 3)),
                ("timetz", "'01:02:03-02'", "timestamp", utc(1970, 1, 1, 3, 2, 3)),
                ("timestamptz", "'2020-01-01 09:00+09'", "timestamp", utc(2020, 1, 1)),
                ("interval", "'1 day'", "string", "1 day"),
                ("jsonb", "'[1,2]'", "string", "[1, 2]"),
                ("inet", "'1.2.3.4'", "string", "1.2.3.4"),
                ("uuid[]", "'{}'", "array<string>", []),
            ],
        )
    ],
    mariadb=[
        (
            [
                ("tinyint(1)", "1", "boolean", True),
                ("tinyint unsigned", "255", "smallint", 255),
                ("mediumint unsigned", "1", "int", 1),
                ("int(5) unsigned zerofill", "7", "bigint", 7),
                ("bigint unsigned", str(2**64 - 1), "decimal(20,0)", D(2**64 - 1)),
                ("decimal(65,10)", "1", "decimal(38,0)", D(1)),
                ("bit(10)", "5", "binary", b"\0\5"),
                ("time", "'01:02:03'", "timestamp", datetime(1970, 1, 1, 1, 2, 3)),
                ("timestamp", "'2020-01-01 05:00'", "timestamp", utc(2020, 1, 1)),
                ("json", "'{}'", "string", "{}"),
                ("enum('a')", "'a'", "string", "a"),
                ("text charset latin1", "'é'", "string", "é"),
                ("text collate utf8mb4_bin", "'é'", "string", "é"),
            ],
        )
    ],
    clickhouse=[
        (
            [
                ("UInt64", str(2**64 - 1), "decimal(20,0)", D(2**64 - 1)),
                ("DateTime", "'2020-01-01 09:00:00'", "timestamp", utc(2020, 1, 1)),
                ("Enum8('a, b' = 1)", "'a, b'", "string", "a, b"),
                ("FixedString(2)", "'a'", "string", "a\0"),
            ],
        )
    ],
    chdb=[
        (
            [
                ("LowCardinality(Nullable(String))", "'a'", "string", "a"),
                ("DateTime64(9, 'Asia/Tokyo')", "'1950-01-01 09:00:00.5'", "timestamp", utc(1950, 1, 1, 0, 0, 0, 500000)),
                ("Int128", "-5", "decimal(38,0)", D(-5)),
                ("IPv4", "'1.2.3.4'", "string", "1.2.3.4"),
                ("Array(LowCardinality(String))", "['a']", "array<string>", ["a"]),
            ],
        )
    ],
    sqlite=[
        (
            [
                ("numeric", "1.5", "decimal(38,18)", D("1.5")),
                ("datetime", "1577836800000", "timestamp", utc(2020, 1, 1)),
                ("timestamp", "'2020-01-01T09:00:00+09:00'", "timestamp", utc(2020, 1, 1)),
                ("date", "'2020-01-01 00:00:00.0'", "date", date(2020, 1, 1)),
                ("json", "5", "string", "5"),
                ("", "2.5", "double", 2.5),
            ],
        )
    ],
)  # fmt: skip
def test_a_database_s_own_types_are_read_and_written_back(db, columns):
    natives, texts, kinds, values = zip(*columns)
    db.create(", ".join(f"c{n} {x}" for n, x in enumerate(natives)), f"({', '.join(texts)})")
    assert tuple(kind for _, kind in db.read().dtypes) == kinds
    assert db.rows() == [values]
    db.write(db.read(), "append")
    assert db.rows() == [values] * 2


@cases(
    "native, text, message",
    postgresql=[
        ("numeric", "1e25", "too many digits"),
        ("numeric", "1e90", "too many digits"),
        ("numeric(5,2)", "'NaN'", "not a finite number"),
        ("date", "'infinity'", "infinite"),
        ("timestamptz", "'-infinity'", "infinite"),
        ("timestamp[]", "'{infinity}'", "infinite"),
        ("int[]", "'{{1},{2}}'", "2 dimensions"),
    ],
    mariadb=[
        ("date", "'0000-00-00'", "0000-00-00"),
        ("timestamp", "0", "0000-00-00"),
        ("tinyint(1)", "2", "neither 0 nor 1"),
    ],
    chdb=[("String", "'\\xff'", "UTF8")],
    sqlite=[
        ("integer", "'many'", "many"),
        ("integer", "1.5", "1.5"),
        ("integer", "5000000000", "customSchema"),
        ("text", "x'00'", "string cannot hold"),
        ("date", "'2020-01-01 10:00'", "both a date and a time"),
    ],
)  # fmt: skip
def test_a_value_that_spark_cannot_hold_is_an_error(db, native, text, message):
    db.create(f"x {native}", f"({text})")
    with pytest.raises((SparkRuntimeException, QueryExecutionException), match=message):
        db.rows()


@cases(
    "native, value",
    postgresql=[
        ("numeric(5,2)", "999.995"),
        ("int", "1e10d"),
        ("varchar(2)", "'abc'"),
        ("real", "1e300d"),
    ],
    mariadb=[
        ("decimal(5,2)", "999.995"),
        ("varchar(2)", "'abc'"),
        ("text charset latin1", "'😀'"),
        ("int", "double('nan')"),
        ("timestamp", "timestamp'1960-01-01'"),
        ("double", "double('nan')"),
        ("int not null", "int(null)"),
    ],
    clickhouse=[("UInt8", "256"), ("Date", "date'1969-01-01'"), ("Int32", "1.5")],
    chdb=[("Int32", "int(null)"), ("Date32", "date'1800-01-01'"), ("Array(Int8)", "cast(null as array<int>)"), ("Nullable(UUID)", "'x'")],
    sqlite=[("real", "double('nan')"), ("decimal(30,2)", "12345678901234567890.12"), ("string", "'007'")],
)  # fmt: skip
def test_a_value_that_the_table_cannot_hold_is_an_error(db, native, value):
    db.create(f"x {native}")
    with pytest.raises((SparkRuntimeException, QueryExecutionException)):
        db.write(db.spark.sql(f"SELECT {value} AS x"), "append")
    assert (db.rows(), db.stages()) == ([], [])


LATE = "timestamp'2020-01-01 23:59:59.75+01:00'"
ROUNDED = [("decimal(5,2)", "-1.235", "-1.24"), ("decimal(5,2)", "1e-9d", "0.00"), ("int", "-2.5", "-3"), ("date", LATE, "2020-01-01"), ("text", "cast(0 as decimal(20,10))", "0.0000000000")]  # fmt: skip


@cases(
    "columns",
    postgresql=[([*ROUNDED, ("decimal(5,2)", "1.2649999999999999d", "1.27"), ("int", "2.5d", "2"), ("timestamp(0)", LATE, "2020-01-02 00:00:00"), ("time(1)", LATE, "23:59:59.8"), ("text", LATE, "2020-01-01 23:59:59.75+01"), ("text", "true", "true")],)],
    mariadb=[([*ROUNDED, ("int", "2.5d", "3"), ("datetime", LATE, "2020-01-01 23:59:59"), ("time(1)", LATE, "23:59:59.7"), ("text", LATE, "2020-01-01 23:59:59.75"), ("text", "timestamp'2020-01-01 09:00:00Z'", "2020-01-01 10:00:00"), ("text", "true", "1"), ("text", "10d", "10.0")],)],
    clickhouse=[([("Decimal(5, 2)", "-1.239", "-1.23"), ("DateTime('UTC')", LATE, "2020-01-01 22:59:59"), ("Date", LATE, "2020-01-01")],)],
    chdb=[([("Decimal(5, 2)", "1.239d", "1.23"), ("DateTime64(1, 'UTC')", LATE, "2020-01-01 22:59:59.7")],)],
    sqlite=[([("decimal(5,2)", "-1.235", "-1.24"), ("date", LATE, "2020-01-01"), ("text", "true", "1"), ("text", "1d", "1.0")],)],
)  # fmt: skip
def test_a_written_value_is_fitted_to_its_column(db, machine_zone, columns):
    machine_zone("Europe/Berlin")
    natives, values, wanted = zip(*columns)
    db.create(", ".join(f"c{n} {x}" for n, x in enumerate(natives)))
    db.write(db.spark.range(1).selectExpr(*(f"{x} c{n}" for n, x in enumerate(values))), "append")
    assert db.rows(customSchema=", ".join(f"c{n} string" for n in range(len(columns)))) == [wanted]


@cases(
    "native, text, wanted",
    postgresql=[("numeric", "-2 / 3.0", "-0.666666666666666667"), ("numeric", "1e19 + 2 / 3.0", "10000000000000000000.666666666666666667")],
    mariadb=[("decimal(65,30)", "1.5555", "1.556")],
    chdb=[("Decimal(76, 40)", "'1.005'", "1.01")],
    sqlite=[("decimal(5,2)", "0.1 + 0.2", "0.30")],
)  # fmt: skip
def test_a_decimal_is_read_and_filtered_to_spark_s_places(db, native, text, wanted):
    db.create(f"x {native}", f"({text})")
    frame = db.read()
    for test in ("= {0}", ">= {0}", "<= {0}", "IN ({0}, 7)"):
        value = f"CAST('{wanted}' AS {frame.dtypes[0][1]})"
        assert frame.where(f"x {test.format(value)}").collect() == [(D(wanted),)]


@pytest.mark.parametrize("half_up", [True, False])
@pytest.mark.parametrize("extra", [[], ["1e-9"]], ids=["by Arrow", "one by one"])
def test_decimals_round_as_python_s_do(half_up, extra):
    draw, exact = random.Random(2), Context(99, ROUND_HALF_UP if half_up else ROUND_DOWN)
    for scale in (0, 2, 18):
        texts = [f"{draw.randint(-(10**19), 10**19) // 10 ** draw.randrange(20)}.{draw.getrandbits(draw.randrange(1, 130))}" for _ in range(500)]  # fmt: skip
        texts += ["0.5", "-0.005", "9.9999999999999999995", *extra]
        made = converted(pa.array(texts), pa.decimal128(38, scale), UTC, Rounding(half_up))
        assert made.to_pylist() == [exact.quantize(D(x), D(1).scaleb(-scale)) for x in texts]


@only("chdb")
def test_nanoseconds_are_dropped(db):
    db.create("x DateTime64(9, 'UTC')", "('2020-01-01 00:00:00.000001999')")
    assert db.rows() == [(utc(2020, 1, 1, 0, 0, 0, 1),)]


@only("postgresql", "mariadb", "sqlite")
@pytest.mark.parametrize("year", [2021, 2100])
def test_a_time_without_a_zone_is_on_the_machine_s_clock(db, machine_zone, year):
    machine_zone("Europe/Berlin")
    db.create(
        f"x {'datetime' if db.name == 'mariadb' else 'timestamp'}", f"('{year}-07-01 12:00:00')"
    )
    db.write(db.read(), "append")
    assert db.rows() == [(utc(year, 7, 1, 10),)] * 2
    assert db.read().where(f"x <= timestamp'{year}-07-01 10:00:00Z'").count() == 2
    assert db.rows(preferTimestampNTZ=True) == [(datetime(year, 7, 1, 12),)] * 2
    db.sql(f"INSERT INTO $t VALUES ('{year}-03-28 02:30:00')")
    skipped = db.read().where(f"x = timestamp'{year}-03-28 01:30:00Z'")
    assert skipped.collect() == [(utc(year, 3, 28, 1, 30),)]


@only("mariadb")
def test_parameters_that_change_values_are_honoured(db):
    db.create(
        "a tinyint(1), b date, c datetime, d year", "(2, '0000-00-00', '2020-01-01 09:00', 2020)"
    )
    assert db.read().select("d").collect() == [(date(2020, 1, 1),)]
    db.url += "&tinyInt1isBit=false&zeroDateTimeBehavior=convertToNull&serverTimezone=Asia/Tokyo&yearIsDateType=false"
    assert db.rows() == [(2, None, utc(2020, 1, 1), 2020)]
    assert db.read().where("b IS NULL").count() == 1


def test_a_custom_schema_converts_columns(db):
    db.write(db.spark.sql("SELECT 1 AS a, 2.50 AS b, '3' AS c, date'2020-01-02' AS d, 4.00 AS e"))
    custom = "A decimal(38,0), b double, c long, d string, e int"
    assert db.rows(customSchema=custom) == [(D(1), 2.5, 3, "2020-01-02", 4)]
    with pytest.raises(SparkRuntimeException, match="`b`"):
        db.rows(customSchema="b int")
