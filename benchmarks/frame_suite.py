"""A typical suite of a PySpark project: 20 small tests, each on five sets of rows."""

import datetime as dt
from collections import Counter

import pytest
from pyspark.sql import Row, SparkSession, Window
from pyspark.sql import functions as F
from pyspark.testing import assertSchemaEqual

DAY = dt.date(2024, 3, 1)


def assert_same(actual, expected):
    """In place of `assertDataFrameEqual`, whose imports fail in PySpark 4.3 with pandas 3.1."""
    if not isinstance(expected, list):
        assertSchemaEqual(actual.schema, expected.schema)
        expected = expected.collect()
    assert Counter(actual.collect()) == Counter(expected)


@pytest.fixture(scope="session")
def spark():
    builder = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false")
    with builder.config("spark.sql.shuffle.partitions", "1").getOrCreate() as session:
        yield session


@pytest.fixture(params=[1, 2, 3, 5, 8])
def n(request):
    return request.param


@pytest.fixture
def orders(spark, n):
    rows = [
        (1, "ada", 10.0 * n, DAY, "new,gift"),
        (2, "ada", 20.0 * n, DAY + dt.timedelta(n), "new"),
        (3, "bob", 5.0 * n, DAY, None),
        (4, None, None, DAY, "sale"),
    ]
    return spark.createDataFrame(rows, "id int, name string, amount double, day date, tags string")


@pytest.fixture
def people(spark, n):
    return spark.createDataFrame([Row(name="ada", age=30 + n), Row(name="eve", age=20)])


def test_filter(orders, n):
    assert orders.filter(F.col("amount") > 6 * n).count() == 2


def test_new_column(spark, orders, n):
    result = orders.withColumn("tax", F.col("amount") * 0.2).where("id = 1").select("id", "tax")
    assert_same(result, spark.createDataFrame([(1, 2.0 * n)], "id int, tax double"))


def test_grouping(orders, n):
    result = orders.groupBy("name").agg(F.sum("amount"), F.count("*"))
    assert_same(result, [Row("ada", 30.0 * n, 2), Row("bob", 5.0 * n, 1), Row(None, None, 1)])


def test_inner_join(orders, people, n):
    result = orders.join(people, "name").select("id", "age")
    assert_same(result, [Row(1, 30 + n), Row(2, 30 + n)])


def test_anti_join(orders, people):
    assert [row.name for row in people.join(orders, "name", "left_anti").collect()] == ["eve"]


def test_latest_of_each(orders):
    latest = F.row_number().over(Window.partitionBy("name").orderBy(F.desc("day")))
    result = orders.withColumn("place", latest).where("place = 1").select("id")
    assert_same(result, [Row(2), Row(3), Row(4)])


def test_conditions(orders, n):
    size = F.when(F.col("amount") >= 10 * n, "large").otherwise("small")
    assert [row[0] for row in orders.orderBy("id").select(size).collect()][1:3] == [
        "large",
        "small",
    ]


def test_text(people, n):
    label = F.concat_ws("-", F.upper("name"), F.col("age").cast("string"))
    assert_same(people.select(label), [Row(f"ADA-{30 + n}"), Row("EVE-20")])


def test_patterns(orders, n):
    result = orders.where("id = 1").select(F.regexp_replace("tags", ",.*", str(n)))
    assert result.first()[0] == f"new{n}"


def test_dates(orders, n):
    result = orders.where("id = 2").select(F.year("day"), F.datediff("day", F.lit(DAY)))
    assert tuple(result.first()) == (2024, n)


def test_explode(orders):
    result = orders.select(F.explode(F.split("tags", ",")).alias("tag")).distinct()
    assert_same(result, [Row("new"), Row("gift"), Row("sale")])


def test_missing_values(orders, n):
    result = orders.fillna({"name": "nobody", "amount": n}).where("id = 4")
    assert_same(result.select("name", "amount"), [Row("nobody", float(n))])


def test_duplicates(orders):
    assert orders.dropDuplicates(["name"]).count() == 3


def test_union(people, n):
    result = people.unionByName(people.select("age", "name")).agg(F.sum("age"))
    assert result.first()[0] == 100 + 2 * n


def test_sorting(orders):
    result = orders.orderBy(F.desc("amount")).limit(2).select("id")
    assert result.collect() == [Row(2), Row(1)]


def test_sql(spark, orders, n):
    orders.createOrReplaceTempView("orders")
    query = "SELECT name, max(amount) FROM orders GROUP BY name HAVING count(*) > 1"
    assert_same(spark.sql(query), [Row("ada", 20.0 * n)])


def test_udf(people, n):
    initial = F.udf(lambda name: name[0] * n)
    assert_same(people.select(initial("name")), [Row("a" * n), Row("e" * n)])


def test_structs(people, n):
    result = people.select(F.struct("name", "age").alias("person")).select("person.age")
    assert_same(result, [Row(30 + n), Row(20)])


def test_schema(spark, orders):
    result = orders.withColumnRenamed("id", "key").drop("tags", "day", "amount")
    assertSchemaEqual(result.schema, spark.createDataFrame([], "key int, name string").schema)


def test_files(spark, orders, tmp_path):
    orders.write.parquet(str(tmp_path / "orders"))
    assert_same(spark.read.parquet(str(tmp_path / "orders")), orders)
