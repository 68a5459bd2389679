"""What the DataFrame API does that recorded answers cannot show."""

import ast
import inspect
import pickle
import re

import pytest

import lineal.sql
from lineal import StorageLevel
from lineal.errors import UnsupportedError
from lineal.sql import Observation, SparkSession, SQLContext, errors
from lineal.sql import functions as F
from lineal.sql import types as T
from lineal.sql.library.registry import functions
from lineal.unsupported import Unsupported
from tests.sql.answers import CASES

CLASSES = {
    "dataframe": "DataFrame DataFrameNaFunctions DataFrameStatFunctions",
    "column": "Column",
    "group": "GroupedData",
    "window": "Window WindowSpec",
    "readwriter": "DataFrameReader DataFrameWriter",
    "session": "SparkSession",
    "catalog": "Catalog",
    "observation": "Observation",
}


@pytest.mark.parametrize("module", CLASSES)
def test_every_public_method_is_there_with_the_same_parameters(spark, pyspark_directory, module):
    tree = ast.parse((pyspark_directory / f"sql/{module}.py").read_text())
    for cls in (x for x in tree.body if getattr(x, "name", "") in CLASSES[module].split()):
        owner = spark if cls.name == "SparkSession" else getattr(lineal.sql, cls.name)
        methods = {x.name: x for x in cls.body if isinstance(x, ast.FunctionDef)}
        for name, method in methods.items():
            if name.startswith("_") or isinstance(inspect.getattr_static(owner, name), Unsupported):
                continue
            if inspect.isroutine(ours := getattr(owner, name)):
                theirs = [x.arg for x in method.args.args if x.arg not in ("self", "cls")]
                parameters = inspect.signature(ours).parameters.values()
                named = [x.name for x in parameters if x.kind is x.POSITIONAL_OR_KEYWORD]
                named = [each for each in named if each != "self"]
                assert named == [x for x in theirs if x != "useUnsafeRow"] or not (
                    named and theirs
                ), name


def test_every_declared_function_is_compared_with_spark():
    text = " ".join(path.read_text().lower() for path in CASES.glob("*.sql"))
    words = set(re.findall(r"\w+", text))
    # A name that only Python has can only be called there.
    words |= set(re.findall(r"\bf\.(\w+)", (CASES / "calls.txt").read_text().lower()))
    missing = sorted(name for name in functions() if name.isidentifier() and name not in words)
    assert not missing, " ".join(missing)


def test_a_wrapper_does_not_hide_a_builtin_from_the_others(spark):
    for name in F.__all__:
        getattr(F, name)
    assert spark.range(3).select(F.max("id"), F.min("id")).first() == (2, 0)


def test_a_notebook_gets_escaped_html_only_if_it_asks(spark):
    frame = spark.range(3).select(F.lit("<b>&</b>").alias("<i>"))
    assert frame._repr_html_() is None
    for key, value in {"enabled": True, "maxNumRows": 1, "truncate": 7}.items():
        spark.conf.set(f"spark.sql.repl.eagerEval.{key}", value)
    assert frame._repr_html_() == (
        "<table border='1'>\n<tr><th>&lt;i&gt;</th></tr>\n<tr><td>&lt;b&gt;&amp;...</td></tr>\n"
        "</table>\nonly showing top 1 row\n"
    )
    assert "|<b>&...|" in repr(frame)


def test_a_new_session_shares_only_global_views_and_the_cache(spark):
    frame, other = spark.range(2), spark.newSession()
    frame.createTempView("own")
    frame.createGlobalTempView("shared")
    spark.sql("CACHE TABLE global_temp.shared OPTIONS ('storageLevel' = 'DISK_ONLY')")
    assert SparkSession.active() is spark and frame.storageLevel == StorageLevel.DISK_ONLY
    assert [each.name for each in other.catalog.listTables("global_temp")] == ["shared"]
    assert other.catalog.isCached("global_temp.shared") and not other.catalog.tableExists("own")
    assert other.catalog.dropGlobalTempView("shared") and not frame.is_cached
    assert SQLContext(spark.sparkContext).tableNames() == ["own"]


@pytest.mark.parametrize("method", ["checkpoint", "localCheckpoint"])
def test_a_checkpoint_no_longer_needs_its_input(make_context, tmp_path, method):
    spark = SparkSession(make_context())
    spark.sparkContext.setCheckpointDir(str(tmp_path / "checkpoints"))
    (path := tmp_path / "a.txt").write_text("a\nb\n")
    frame = spark.read.text(str(path))
    saved = getattr(frame, method)()
    assert (frame.inputFiles(), saved.inputFiles()) == ([path.as_uri()], [])
    path.unlink()
    assert saved.join(saved, "value").count() == 2


def test_an_observation_is_of_the_first_action(spark, tmp_path):
    path, seen = str(tmp_path / "ids"), Observation()
    spark.range(4).write.parquet(path)
    observed = spark.read.parquet(path).observe(seen, F.sum("id").alias("total"))
    with pytest.raises(errors.PySparkAssertionError, match="run an action"):
        seen.get  # noqa: B018
    observed.where("id = 0").write.parquet(path, "overwrite")
    assert seen.get == {"total": 6}


def test_samples_without_a_seed_are_the_same_each_time(spark):
    ids = spark.range(2000)
    for sample in ids.sample(0.5), ids.sample(True, 0.5):
        assert sample.collect() == sample.collect() and 800 < sample.count() < 1200
    parts = ids.randomSplit([0.7, 0.3])
    assert sorted(row.id for part in parts for row in part.collect()) == list(range(2000))


def test_foreach_reaches_every_row(spark):
    total = spark.sparkContext.accumulator(0)
    spark.range(5).foreach(lambda row: total.add(row.id))
    assert total.value == 10


@pytest.mark.parametrize(
    "call",
    [
        lambda spark: spark.range(1).writeTo("t"),
        lambda spark: spark.range(1).write.format("avro").save("t"),
        lambda spark: spark.range(1).writeStream,
        lambda spark: spark.read.xml("t"),
        lambda spark: spark.sql("CREATE TABLE t (a INT) USING iceberg"),
        lambda spark: spark.sql("DELETE FROM t"),
        lambda spark: spark.sql("FROM range(1) |> WHERE id > 0"),
        lambda spark: spark.sql("SELECT 1 BETWEEN SYMMETRIC 2 AND 0"),
        lambda spark: spark.sql(f"DESCRIBE {'t' * 60} a b"),
        lambda spark: T.VariantType(),
        lambda spark: T.StringType("UTF8_LCASE"),
    ],
)
def test_what_is_missing_says_so(spark, call):
    with pytest.raises(UnsupportedError, match="not supported"):
        call(spark)


def test_reading_and_writing_raise_sparks_errors(spark, tmp_path):
    with pytest.raises(errors.AnalysisException, match="UNABLE_TO_INFER_SCHEMA"):
        spark.read.parquet(str(tmp_path))
    with pytest.raises(errors.IllegalArgumentException, match="header"):
        spark.read.csv(str(tmp_path), header="perhaps")
    with pytest.raises(errors.AnalysisException, match="PATH_ALREADY_EXISTS"):
        spark.range(1).write.json(str(tmp_path))
    with pytest.raises(errors.AnalysisException, match="nothing"):
        spark.range(1).write.partitionBy("nothing").json(str(tmp_path / "out"))


def test_an_error_takes_pysparks_keywords_and_survives_pickling():
    made = errors.PySparkKeyError(errorClass="KEY_NOT_EXISTS", messageParameters={"key": "a"})
    error = pickle.loads(pickle.dumps(made))
    assert (str(error), error.getCondition()) == ("[KEY_NOT_EXISTS] key: a", "KEY_NOT_EXISTS")
    assert error.getMessageParameters() == {"key": "a"} and isinstance(error, KeyError)


def test_without_the_extra_imports_work_and_a_query_gives_the_install_command(run_script):
    source = """
        import sys
        sys.modules.update(duckdb=None, sqlglot=None)
        from pyspark.sql import *
        from pyspark.sql import functions as F, types as T
        from pyspark.sql.functions import col, lit
        from pyspark.sql.utils import AnalysisException
        from pyspark.errors.exceptions.captured import ParseException
        spark = SparkSession.builder.getOrCreate()
        for call in lambda: spark.range(1), lambda: F.expr("1"), lambda: spark.catalog:
            try:
                call()
            except NotImplementedError as error:
                print(error)
        """
    done = run_script(source, via=["-m", "lineal", "run"])
    assert done.stdout.count("pip install '.[sql]'") == 3
