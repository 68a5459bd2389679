"""What the planner chooses, what `explain` says of it, and which partitions a program sees."""

import re

import pytest

from lineal.sql import functions as F
from lineal.sql.errors import AnalysisException, IllegalArgumentException
from tests.observing import Watcher

REPORT = (
    "SELECT name, sum(amount) FROM sales JOIN shops ON shop = id WHERE amount > 5 GROUP BY name"
)


@pytest.fixture
def shops(spark, tmp_path):
    sales = spark.range(200_000).selectExpr("id % 10 AS shop", "id AS amount", "id AS unused")
    sales.write.parquet(str(tmp_path / "sales"))
    spark.sql(f"CREATE TEMPORARY VIEW sales USING parquet OPTIONS (path '{tmp_path}/sales')")
    spark.range(10).selectExpr("id", "string(id) AS name").createOrReplaceTempView("shops")
    return spark


def operators(text):
    return re.findall(r"(?m)^[ :+-]*([A-Z]\w+)", text)


def fixed(spark, **settings):
    for key, value in ({"adaptive.enabled": False} | settings).items():
        spark.conf.set(f"spark.sql.{key}", value)


def test_a_join_and_a_grouping_show_their_steps(shops):
    text = shops.sql(REPORT)._explanation("simple")
    assert [x for x in operators(text) if x not in ("Project", "Filter")] == [
        "AdaptiveSparkPlan",
        "HashAggregate",
        "Exchange",
        "HashAggregate",
        "BroadcastHashJoin",
        "FileScan",
        "BroadcastExchange",
        "Range",
    ]
    assert "partial_sum(amount" in text and re.search(r"hashpartitioning\(name#\d+, 200\)", text)
    assert "PushedFilters: [GreaterThan(amount,5), IsNotNull(shop)]" in text
    assert "ReadSchema: struct<shop:bigint,amount:bigint>" in text


@pytest.mark.local_only
def test_after_a_run_the_final_plan_is_the_one_that_ran(shops):
    frame, watcher = shops.sql(REPORT), Watcher(shops.sparkContext)
    frame.collect()
    final, initial = frame._explanation("simple").split("== Initial Plan ==")
    assert "isFinalPlan=true" in final and "Exchange" not in final and "Exchange" in initial
    assert len(watcher.started) == 1


def test_without_adaptive_execution_each_exchange_is_a_stage(shops):
    fixed(shops, **{"shuffle.partitions": 3})
    frame, watcher = shops.sql(REPORT), Watcher(shops.sparkContext)
    assert "Adaptive" not in frame._explanation("simple") and len(frame.collect()) == 10
    # Two tasks broadcast, at most two scan, and three finish the groups.
    assert [partition for _, partition in watcher.started][-3:] == [0, 1, 2] and 6 <= len(
        watcher.started
    ) <= 7


@pytest.mark.parametrize(
    ("mode", "titles"),
    [
        ("simple", ["Physical Plan"]),
        (
            "extended",
            [
                "Parsed Logical Plan",
                "Analyzed Logical Plan",
                "Optimized Logical Plan",
                "Physical Plan",
            ],
        ),
        ("cost", ["Optimized Logical Plan", "Physical Plan"]),
        ("formatted", ["Physical Plan"]),
        ("codegen", ["Subtree 1 / 1"]),
    ],
)
@pytest.mark.local_only
def test_each_mode_has_its_sections_in_python_and_in_sql(shops, capsys, mode, titles):
    shops.sql(REPORT).explain(mode)
    [(in_sql,)] = shops.sql(f"EXPLAIN {mode.replace('simple', '')} {REPORT}").collect()
    words = {
        "cost": "rowCount=200000",
        "formatted": "(1) FileScan parquet\nOutput [2]",
        "codegen": "GROUP BY",
    }
    for text in capsys.readouterr().out, in_sql:
        assert re.findall(r"(?m)^== (.*) ==$", text) == titles and words.get(mode, "") in text


def test_an_unknown_mode_is_refused(spark):
    with pytest.raises(IllegalArgumentException, match="formatted"):
        spark.range(1).explain("all")


def test_both_front_ends_build_the_same_plan(shops):
    joined = shops.table("sales").join(shops.table("shops"), F.col("shop") == F.col("id"))
    frame = joined.where(F.col("amount") > 5).groupBy("name").agg(F.sum("amount"))
    first, second = (
        re.sub(r"#\d+", "", x._explanation("extended")) for x in (frame, shops.sql(REPORT))
    )
    assert first == second


@pytest.mark.parametrize(
    ("threshold", "hint", "join", "expected"),
    [
        ("10m", "", "JOIN", "BroadcastHashJoin.*BuildRight"),
        (-1, "", "JOIN", "ShuffledHashJoin"),
        (-1, "BROADCAST(sales)", "JOIN", "BroadcastHashJoin.*BuildLeft"),
        ("10m", "SHUFFLE_HASH(shops)", "JOIN", "ShuffledHashJoin"),
        ("1k", "", "RIGHT JOIN", "ShuffledHashJoin"),
        ("10m", "BROADCAST(shops)", "FULL JOIN", "ShuffledHashJoin"),
    ],
)
def test_the_join_follows_sizes_and_hints(shops, threshold, hint, join, expected):
    fixed(shops, autoBroadcastJoinThreshold=threshold)
    frame = shops.sql(f"SELECT {hint and f'/*+ {hint} */'} * FROM sales {join} shops ON shop = id")
    assert re.search(expected, frame._explanation("simple")) and frame.count() == 200_000


def test_rows_that_are_already_together_do_not_move_again(shops):
    fixed(shops, autoBroadcastJoinThreshold=-1)
    query = "SELECT id, count(*), rank() OVER (PARTITION BY id ORDER BY name) FROM sales JOIN shops ON shop = id GROUP BY id, name"
    assert operators(shops.sql(query)._explanation("simple")).count("Exchange") == 2


@pytest.mark.parametrize("adaptive", [True, False])
def test_a_range_join_does_not_try_every_pair(spark, adaptive):
    spark.conf.set("spark.sql.adaptive.enabled", adaptive)
    spans = "(SELECT id * 3 AS low, id * 3 + 2 AS high FROM range(300000))"
    frame = spark.sql(f"SELECT count(*) FROM range(900000) JOIN {spans} ON id >= low AND id < high")
    assert "RangeJoin" in frame._explanation("simple") and frame.first()[0] == 600_000


def test_partitions_that_a_program_can_see_are_kept(spark, tmp_path):
    numbers = spark.range(0, 12, 1, 3)
    assert numbers.rdd.glom().map(len).collect() == [4, 4, 4]
    assert numbers.groupBy(F.spark_partition_id()).count().count() == 3
    assert numbers.agg(F.max(F.monotonically_increasing_id())).first()[0] == (2 << 33) + 3
    assert numbers.repartition(5).rdd.getNumPartitions() == 5
    assert max(numbers.repartition(4).rdd.glom().map(len).collect()) == 3
    assert numbers.coalesce(2).rdd.glom().map(len).collect() == [4, 8]
    assert numbers.repartitionByRange(2, F.desc("id")).rdd.keys().glom().map(min).collect() == [
        6,
        0,
    ]
    assert numbers.union(numbers).rdd.getNumPartitions() == 6
    numbers.write.csv(str(tmp_path / "out"))
    assert len(list((tmp_path / "out").glob("part-*"))) == 3
    fixed(spark)
    assert numbers.distinct().rdd.getNumPartitions() == 200


def test_small_partitions_are_merged_once_their_size_is_known(spark):
    frame = spark.sparkContext.range(100).map(lambda n: (n % 7,)).toDF(["k"]).distinct()
    assert frame.rdd.getNumPartitions() == 1 and frame.rdd.count() == 7
    assert "AQEShuffleRead coalesced to 1" in frame._explanation("simple")
    assert spark.range(2_000_000).distinct().rdd.getNumPartitions() == 2


def test_a_large_sort_is_in_order_across_partitions(spark):
    fixed(spark, **{"shuffle.partitions": 4})
    frame = spark.range(300_000).selectExpr("id * 7919 % 300000 AS n").orderBy(F.desc("n"))
    assert frame.toArrow()["n"].to_pylist() == list(reversed(range(300_000)))
    assert max(frame.rdd.glom().map(len).collect()) < 80_000


def test_a_limit_computes_only_the_partitions_that_it_needs(spark):
    watcher = Watcher(spark.sparkContext)
    frame = spark.range(0, 10**13, 1, 1000).where("id % 2 = 1")
    assert frame.take(2) == [(1,), (3,)] and len(watcher.started) <= 3
    assert spark.range(0, 10**6, 1, 50).where("id > 999997").take(5) == [(999_998,), (999_999,)]


def test_an_empty_input_still_has_its_totals(spark, tmp_path):
    empty = spark.createDataFrame(spark.sparkContext.emptyRDD(), "a int")
    assert (
        empty.agg(F.count("a"), F.sum("a")).collect()
        == empty.coalesce(1).selectExpr("count(*)", "max(a)").collect()
        == [(0, None)]
    )
    empty.write.parquet(str(tmp_path / "out"))
    assert spark.read.parquet(str(tmp_path / "out")).dtypes == [("a", "int")]


def test_a_cached_query_is_computed_once_wherever_it_is_used(spark):
    calls = spark.sparkContext.accumulator(0)
    rows = spark.sparkContext.range(10).map(lambda n: calls.add(1) or (n,))
    frame = spark.createDataFrame(rows, "n long").where("n > 2").cache()
    frame.createOrReplaceTempView("kept")
    assert frame.count() == frame.join(frame, "n").count() == 7
    assert spark.sql("SELECT (SELECT max(n) FROM kept)").first()[0] == 9 and calls.value == 10
    assert frame.unpersist().count() == 7 and calls.value == 20


def test_long_programs_run_and_endless_ones_are_refused(spark):
    frame = wide = spark.range(2)
    many = spark.range(0)
    for n in range(300):
        frame = frame.where("id >= 0").withColumn("id", F.col("id") + 1)
        many = many.union(spark.range(2))
        wide = wide.withColumn(f"c{n}", F.col(wide.columns[-1]) + 1)
    assert frame.collect() == [(300,), (301,)] and wide.first()[-1] == 300 and many.count() == 600
    assert spark.range(1, 2).select(sum([F.col("id")] * 1500).alias("n")).first().n == 1500
    with pytest.raises(AnalysisException, match="2,000 deep"):
        spark.range(1).select(sum([F.col("id")] * 2500))
    with pytest.raises(AnalysisException, match=r"(?i)depth|deep"):
        spark.sql("SELECT " + "(" * 50_000 + "1" + ")" * 50_000)
    with pytest.raises(AnalysisException, match="2,000 deep"):
        for _ in range(2500):
            frame = frame.limit(5)


def test_a_limit_that_is_used_twice_gives_the_same_rows(spark):
    some = spark.sql("SELECT id * 7 % 150001 k, count(*) FROM range(400000) GROUP BY 1 LIMIT 5")
    some.createOrReplaceTempView("some")
    assert "InMemoryTableScan" in some.join(some.select("k"), "k")._explanation("simple")
    for _ in range(3):
        assert some.join(some.select("k"), "k").count() == 5
        assert (
            spark.sql("FROM some WHERE (SELECT count(*) FROM range(3) WHERE id <= k) > 0").count()
            == 5
        )


def test_each_subquery_adds_the_same_to_a_plan(spark):
    counts = ", ".join(f"(SELECT count(*) FROM range(5) WHERE id < a + {n})" for n in range(8))
    frame = spark.sql(f"SELECT {counts} FROM range(1) t(a)")
    assert operators(frame._explanation("simple")).count("Range") == 17 and frame.first() == (
        0,
        1,
        2,
        3,
        4,
        5,
        5,
        5,
    )


def test_a_random_condition_leaves_a_join_its_keys(spark):
    frame = spark.sql("FROM range(9) x, range(9) y WHERE x.id = y.id AND rand() < 2")
    assert "HashJoin" in frame._explanation("simple") and frame.count() == 9


def test_a_column_stays_with_the_side_that_it_was_taken_from(spark):
    left = spark.range(3)
    right = left.where("id = 2").withColumn("z", F.lit(1))
    joined = left.join(right, right.id == left.id, "left")
    assert sorted(joined.dropDuplicates(["z"]).select(left.id, right.id).collect())[-1] == (2, 2)
    assert joined.dropDuplicates(["z"]).where(right.id.isNull()).count() == 1
    by_name = left.join(right, "id", "left").withColumn("one", F.lit(1)).orderBy("id")
    assert by_name.select(right.id).collect() == [(None,), (None,), (2,)]
    with pytest.raises(AnalysisException, match="MISSING_ATTRIBUTES"):
        joined.select(left.id).select(right.id * 2).groupBy().sum().select(right.id)
    with pytest.raises(AnalysisException, match="UNRESOLVED_COLUMN"):
        by_name.select("z").select("id")


def test_small_inputs_come_in_the_order_that_tests_expect_of_spark(spark):
    a = spark.createDataFrame([(3, "a"), (1, "b"), (2, "c"), (1, "d")], "k int, x string")
    b = spark.createDataFrame([(2, 10), (1, 11), (1, 12), (7, 13)], "k int, y int")

    def text(frame):
        return " ".join("".join(map(str, row)) for row in frame.collect())

    assert text(a.join(b, "k")) == "1b11 1b12 1d11 1d12 2c10"
    assert text(a.join(b, "k", "full").select("k")) == "1 1 1 1 2 3 7"
    assert text(a.orderBy(F.desc("k"))) == "3a 2c 1b 1d"
    assert text(a.selectExpr("x", "row_number() OVER (PARTITION BY k ORDER BY 1)")) == "b1 d2 c1 a1"
