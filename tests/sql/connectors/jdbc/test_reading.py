from datetime import date, datetime, timedelta

import pytest

from lineal.sql import functions as F
from lineal.sql.errors import AnalysisException, IllegalArgumentException, QueryExecutionException
from tests.sql.connectors.jdbc.choosing import cases, only


def fill(db):
    day, moment = date(2020, 1, 1), datetime(2020, 1, 1)
    rows = [(n, day + timedelta(n), moment + timedelta(hours=n)) for n in range(-50, 150)]
    db.write(db.spark.createDataFrame([*rows, (None, None, None)], "n int, day date, at timestamp"))


def parts(frame):
    """The least `n` of each partition, and the number of rows in all."""
    found = sorted(frame.groupBy(F.spark_partition_id()).agg(F.min("n"), F.count("*")).collect())
    return [row[1] for row in found], sum(row[2] for row in found)


def test_ranges_divide_the_rows_and_lose_none(db):
    fill(db)
    hours = [1, 7, 13] if db.name == "mariadb" else [6, 12, 18]  # it is five hours ahead
    for column, low, high, starts in [
        ("N", 0, 100, [25, 50, 75]),
        ("day", "2020-01-01", "2020-02-01", [9, 16, 23]),
        ("at", "2020-01-01 00:00:00", "2020-01-02", hours),
    ]:
        frame = db.spark.read.jdbc(db.url, db.table, column, low, high, 4, properties=db.account)
        assert parts(frame) == ([-50, *starts], 201)
    assert frame.where("n > 49").count() == 100


@only("sqlite")
@pytest.mark.parametrize(
    "low, high, count, starts",
    [
        (0, 100, 3, [33, 66]),
        (0, 10, 7, [2, 3, 4, 5, 6, 7]),
        (-7, 93, 6, [11, 27, 43, 59, 75]),
        (0, 3, 10, [1, 2]),
        (1, 100, 8, [15, 27, 39, 51, 63, 75, 87]),
        (-20, -1, 4, [-14, -10, -6]),
        (5, 5, 4, []),
    ],
)
def test_ranges_begin_where_spark_s_do(db, low, high, count, starts):
    fill(db)
    frame = db.read(partitionColumn="n", lowerBound=low, upperBound=high, numPartitions=count)
    assert parts(frame) == ([-50, *starts], 201)


@only("postgresql", "clickhouse", "chdb")
def test_ranges_lose_no_nan(db):
    values = [float(x) for x in ("nan", "inf", "-inf", "5")]
    db.write(db.spark.createDataFrame([(x,) for x in [*values, None]], "x double"))
    assert db.read(partitionColumn="x", lowerBound=0, upperBound=9, numPartitions=3).count() == 5


def test_bounds_may_lie_beyond_a_decimal_s_range(db):
    db.write(db.spark.range(3).selectExpr("CAST(id AS decimal(9,2)) AS x"))
    frame = db.read(partitionColumn="x", lowerBound=-(10**10), upperBound=10**10, numPartitions=3)
    assert frame.count() == 3


@cases(
    "query",
    mariadb=[("SELECT repeat('x', 500000) AS s FROM seq_1_to_120",)],
    sqlite=[("WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r LIMIT 120) SELECT zeroblob(500000) AS s FROM r",)],
)  # fmt: skip
def test_wide_rows_come_in_small_batches(db, query):
    db.create("n int")
    with db.session() as session:
        sizes = [len(x) for (x,) in session.fetch(query, session.describe(query), 10_000)]
    assert sum(sizes) == 120 and max(sizes) < 40


def test_queries_and_predicates(db):
    fill(db)
    predicates = ["n < 0 OR n = 7 -- and a comment", "n >= 140"]
    frame = db.spark.read.jdbc(db.url, db.table, predicates=predicates, properties=db.account)
    assert parts(frame) == ([-50, 140], 61)
    assert frame.where("n > 0").count() == 11
    assert db.rows(query=f"SELECT max(n) AS top FROM {db.table} WHERE 'a%' LIKE 'a%';") == [(149,)]
    assert db.read(dbtable=f"(SELECT n FROM {db.table} WHERE n > 999) AS x").collect() == []
    assert len(db.read().limit(3).collect()) == 3
    with pytest.raises(AnalysisException, match="TABLE_OR_VIEW_NOT_FOUND"):
        db.read(dbtable="absent")


@only("sqlite")
def test_a_plan_shows_what_is_pushed(db, capsys):
    fill(db)
    db.read().where("n > 3").select("day").explain()
    db.read(pushDownPredicate=False).where("n > 3").explain()
    pushed, plain = capsys.readouterr().out.split("== Physical Plan ==")[1:]
    assert "[GreaterThan(n,3)]" in pushed and "struct<n:int,day:date>" in pushed
    assert "PushedFilters: []" in plain


@only("sqlite")
def test_a_view_sees_the_table_as_it_is(db):
    db.create("n int", "(1)")
    db.spark.sql(
        f"CREATE TEMPORARY VIEW v USING jdbc OPTIONS (url '{db.url}', dbtable '{db.table}')"
    )
    assert db.spark.table("v").count() == 1
    db.sql("INSERT INTO $t VALUES (2)")
    assert db.spark.sql("SELECT sum(n) FROM v").first()[0] == 3


@cases(
    "query",
    postgresql=[("SELECT generate_series(1, 1000000000000) AS n",)],
    mariadb=[("SELECT seq FROM seq_1_to_1000000000000",)],
    clickhouse=[("SELECT number FROM system.numbers",)],
    sqlite=[("WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT n FROM r",)],
)
def test_an_endless_result_streams_and_can_be_left_or_timed_out(db, query):
    db.create("n Int8")
    assert len(db.read(query=query, pushDownLimit=False).take(5)) == 5
    with pytest.raises(QueryExecutionException, match=r"(?i)timeout|interrupted"):
        db.read(query=query, queryTimeout=1).count()


@cases(
    "query, message",
    postgresql=[("SELECT (1 / (300000 - n))::text FROM generate_series(1, 400000) n", "division by zero")],
    mariadb=[("SELECT 300000 - seq AS n FROM seq_1_to_400000", "out of range")],
    clickhouse=[("SELECT toString(throwIf(number = 2000000)) AS s FROM system.numbers", "throwIf")],
)  # fmt: skip
def test_an_error_after_the_first_rows_is_not_an_end(db, query, message):
    with pytest.raises(QueryExecutionException, match=message):
        db.read(query=query).toArrow()


@cases(
    "statement, query",
    postgresql=[("SET my.a = 'x'; SET my.b = '7'", "SELECT current_setting('my.b')::int")],
    mariadb=[("SET @b = 7", "SELECT @b AS b")],
    clickhouse=[("SET max_threads = 7", "SELECT toInt8(value) AS b FROM system.settings WHERE name = 'max_threads'")],
    sqlite=[("CREATE TEMP TABLE b (b int); INSERT INTO b VALUES (7)", "SELECT * FROM b")],
)  # fmt: skip
def test_a_session_begins_with_the_statement(db, statement, query):
    db.write(db.spark.range(1))
    assert db.rows(sessionInitStatement=statement, query=query) == [(7,)]


@only("postgresql")
def test_current_schema_is_where_tables_are(db):
    db.sql('CREATE SCHEMA "Other"')
    db.write(db.spark.range(2), url=f'{db.url}&currentSchema="Other"')
    assert (
        db.rows(dbtable=f'"Other".{db.table}') == db.rows(currentSchema='"Other"') == [(0,), (1,)]
    )
    with pytest.raises(AnalysisException):
        db.read()


@only("sqlite")
@pytest.mark.parametrize(
    "options, message",
    [
        ({"partitionColumn": "n"}, "Give all of"),
        ({"query": "SELECT 1", "dbtable": "t"}, "one of the options"),
        ({"fetchsize": "many"}, "whole number"),
        ({"truncate": "yes"}, "true or false"),
        ({"customSchema": "other int"}, "not a column"),
        ({"partitionColumn": "s", "lowerBound": 0, "upperBound": 1, "numPartitions": 2}, "must be a number"),
        ({"partitionColumn": "n", "lowerBound": 2, "upperBound": 1, "numPartitions": 2}, "not be above"),
        ({"partitionColumn": "n", "lowerBound": "0 OR 1", "upperBound": 1, "numPartitions": 2}, "whole number"),
    ],
)  # fmt: skip
def test_wrong_options_are_an_error_of_load(db, options, message):
    db.create("n int, s text")
    with pytest.raises((IllegalArgumentException, AnalysisException), match=message):
        db.read(**options)
