"""The reader is asked directly, as a query for each of these many filters would be slow."""

import operator
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal as D

import pytest

from lineal.sql import datasource as d
from lineal.sql import functions as F
from lineal.sql.connectors.jdbc.filters import condition_sql
from tests.sql.connectors.jdbc.choosing import cases, only

NAN, INF = float("nan"), float("inf")
WORDS = ["a", "A", "a ", "ab", "B", "é", "e", "É", "ß", "ss", "", "%", "_", "\\", "it's", "a\nb", "10", "9"]  # fmt: skip
NOON = datetime(2021, 10, 31, 12)
TESTS = {
    d.EqualTo: operator.eq,
    d.EqualNullSafe: operator.eq,
    d.LessThan: operator.lt,
    d.LessThanOrEqual: operator.le,
    d.GreaterThan: operator.gt,
    d.GreaterThanOrEqual: operator.ge,
}
OF_TEXT = {
    d.StringStartsWith: str.startswith,
    d.StringEndsWith: str.endswith,
    d.StringContains: operator.contains,
}


def rank(value):
    """In Spark, NaN equals itself and is above all else."""
    return (value != value, 0 if value != value else value)


def truth(condition, value):
    if isinstance(condition, d.Not):
        return {True: False, False: True, None: None}[truth(condition.child, value)]
    if isinstance(condition, d.IsNull | d.IsNotNull):
        return (value is None) == isinstance(condition, d.IsNull)
    if value is None:
        return False if isinstance(condition, d.EqualNullSafe) else None
    if isinstance(condition, d.In):
        return rank(value) in map(rank, condition.value)
    if type(condition) in OF_TEXT:
        return OF_TEXT[type(condition)](value, condition.value)
    return TESTS[type(condition)](rank(value), rank(condition.value))


def check_supersets(db, name, probes):
    """Gives the share of the filters that left some row in the database."""
    frame = db.read()
    rows, kind = dict(frame.select("id", name).collect()), frame.schema[name].dataType
    if isinstance(probes[0], datetime):  # as a filter has them
        rows = {key: x and x.astimezone(UTC) for key, x in rows.items()}
        probes = [each.astimezone(UTC) for each in probes]
    kinds = [*TESTS, *(OF_TEXT if isinstance(probes[0], str) else ())]
    filters = [each((name,), value) for each in kinds for value in probes]
    filters += [d.IsNull((name,)), d.IsNotNull((name,)), d.In((name,), probes[:2])]
    filters += [d.In((name,), probes)]
    filters += [d.Not(each) for each in filters]
    with db.session() as session:
        [column] = [x for x in session.describe(f"SELECT * FROM {db.table}") if x.name == name]
        pushed = [(x, sql) for x in filters if (sql := condition_sql(session, x, column, kind))]
        tests = ", ".join(f"({sql})" for _, sql in pushed)
        found = {
            int(key): kept for key, *kept in session.execute(f"SELECT id, {tests} FROM {db.table}")
        }
    narrowing = 0
    for place, (condition, sql) in enumerate(pushed):
        kept = {key for key in rows if str(found[key][place]).lower() in ("1", "true")}
        assert {key for key in rows if truth(condition, rows[key])} <= kept, (condition, sql)
        narrowing += len(kept) < sum(each is not None for each in rows.values())
    return narrowing / len(filters)


@cases(
    "native, pushes",
    postgresql=[("text COLLATE folded", True), ('varchar(9) COLLATE "und-x-icu"', True), ("char(4)", False)],
    mariadb=[("varchar(9) COLLATE utf8mb4_unicode_ci", True), ("text CHARSET latin1", True), ("char(4)", False)],
    clickhouse=[("Nullable(String)", True)],
    chdb=[("LowCardinality(Nullable(String))", True)],
    sqlite=[("text COLLATE NOCASE", True), ("varchar(9) COLLATE RTRIM", True), ("", False)],
)  # fmt: skip
def test_no_collation_loses_a_row(db, native, pushes):
    if db.name == "postgresql":
        db.sql("CREATE COLLATION IF NOT EXISTS folded (provider = icu, locale = 'und-u-ks-level1', deterministic = false)")  # fmt: skip
    db.create(f"id {'Int32' if db.is_clickhouse else 'int'}, x {native}")
    db.write(
        db.spark.createDataFrame(
            list(enumerate([*WORDS, None, "a" if db.name == "postgresql" else "a\0"])),
            "id int, x string",
        ),
        "append",
    )
    share = check_supersets(
        db, "x", ["a", "B", "a ", "é", "ss", "", "%", "\\", "'", "😀", "\0", "9"]
    )
    assert (share > 0.4) == pushes
    for text in [
        "x IN ('a', 'a   ')",
        "x != 'a'",
        "x > 'a'",
        "x NOT IN ('a', 'é')",
        "NOT startswith(x, 'a')",
    ]:
        pushed, plain = (db.read(pushDownPredicate=on).where(text) for on in (True, False))
        assert sorted(pushed.collect()) == sorted(plain.collect()) != []


def test_no_number_or_time_loses_a_row(db):
    odd = [NAN, INF] if db.name not in ("mariadb", "sqlite") else [1e-30, 1e30]
    step = timedelta(microseconds=10**6 if db.name == "clickhouse" else 1)
    columns = {
        "l long": [-(2**63), -1, 2**53, 2**53 + 1, 2**63 - 1],
        "b boolean": [True, False, True, True, True],
        "f float": [0.1, -0.0, 16777216.0, *odd],
        "x double": [0.1, -0.0, 0.1 + 0.2, *odd],
        "m decimal(12,2)": [D("0.10"), D("-0.10"), D("0.00"), D("9999999999.99"), D("1.00")],
        "day date": [date(1970, 1, 1) + timedelta(9000 * n) for n in range(5)],
        "at timestamp": [
            NOON,
            NOON + step,
            NOON - step,
            datetime(1980, 1, 1),
            datetime(2030, 1, 1),
        ],
    }
    rows = [*zip(range(5), *columns.values()), (5, *[None] * len(columns))]
    db.write(db.spark.createDataFrame(rows, ", ".join(["id int", *columns])))
    beyond = {"day": [date(1, 1, 1), date(9999, 1, 1)], "at": [datetime(1900, 1, 1), datetime(2500, 1, 1), NOON + step / 2], "x": [NAN, -INF, 0.0]}  # fmt: skip
    stored = db.read().where("id < 5").collect()
    for name in db.read().columns[1:]:
        share = check_supersets(db, name, [row[name] for row in stored] + beyond.get(name, []))
        loose = {"sqlite": ("b", "m", "day", "at"), "mariadb": ("b",)}.get(db.name, ())
        assert share > 0.15 or name in loose, name
    for text in ["x > 0.2", "NOT x < 0.2", "f = float(0.1)", "m IN (0.1, 1)", f"at >= '{NOON}'", "day < '2000-01-01'"]:  # fmt: skip
        pushed, plain = (db.read(pushDownPredicate=on).where(text).select("id") for on in (True, False))  # fmt: skip
        assert sorted(pushed.collect()) == sorted(plain.collect()) != [], text


@only("postgresql", "mariadb")
@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "America/Los_Angeles"])
def test_no_machine_s_zone_loses_a_row(db, machine_zone, zone):
    machine_zone(zone)
    moments = [datetime(2021, 11, 7, 8, 30, tzinfo=UTC) + timedelta(hours=n) for n in (-99, 0, 1, 99)]  # fmt: skip
    rows = [(n, each, each) for n, each in enumerate(moments)]
    frame = db.spark.createDataFrame(rows, "id int, instant timestamp, clock timestamp")
    db.write(frame, createTableColumnTypes="clock timestamp_ntz")
    for name in ("instant", "clock"):
        assert check_supersets(db, name, moments) > 0.15
        assert db.read().where(F.col(name).isin(moments[2:])).count() >= 2


@cases("custom", sqlite=[("n string",)])
def test_loosely_typed_values_are_filtered_as_they_are_read(db, custom):
    db.create("id int, n integer, loose, at timestamp", "(1, 9, 9, 0), (2, 'x', '10', '2020-01-01T00:00:00Z'), (3, 10, 'x', '1960-01-01 00:00')")  # fmt: skip
    frame = db.read(customSchema=custom)
    for text, ids in {"n < '9'": [3], "loose = '9'": [1], "loose < '2'": [2], "at > '1965-01-01'": [1, 2]}.items():  # fmt: skip
        assert [row.id for row in frame.where(text).collect()] == ids
