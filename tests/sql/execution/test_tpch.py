"""TPC-H at a small scale against real Spark. The queries are read from the installed `pysail`."""

import importlib.util
import pickle

import pytest

from benchmarks import tpch

ON_SPARK = """
import pickle, sys
from benchmarks import tpch
from tests.sql.answers import real_spark
spark = real_spark()
tpch.add_tables(spark, sys.argv[1])
pickle.dump([tpch.run_query(spark, n) for n in tpch.NUMBERS], open("answers.pickle", "wb"))
"""
SHUFFLED = {"adaptive.enabled": False, "autoBroadcastJoinThreshold": -1, "shuffle.partitions": 3}


def test_all_queries_give_sparks_rows_names_and_types(spark, run_on_pyspark, tmp_path):
    if not importlib.util.find_spec("pysail"):
        pytest.skip("pysail, which has the queries, is not installed")
    tpch.generate(tmp_path, 0.05)
    run_on_pyspark(ON_SPARK, tmp_path)
    expected = pickle.loads((tmp_path / "answers.pickle").read_bytes())
    # At so small a scale, the most selective queries may find nothing.
    assert sum(bool(rows) for _, rows in expected) >= 20
    tpch.add_tables(spark, tmp_path)
    for settings in {}, {"adaptive.enabled": False}, SHUFFLED:
        for key, value in settings.items():
            spark.conf.set(f"spark.sql.{key}", value)
        for number, answer in zip(tpch.NUMBERS, expected):
            assert tpch.run_query(spark, number) == answer, (number, settings)
