"""The DataFrame cases. Each runs unchanged on lineal and PySpark, and returns what to compare."""

import contextlib
import datetime as dt
import importlib
import io
from functools import cache

import numpy as np
import pandas as pd

# Each case's rows at scale 1.
ROWS = {
    "python_udf": 4_000_000,
    "pandas_udf": 8_000_000,
    "apply_in_pandas": 2_000_000,
    "from_list": 300_000,
    "from_pandas": 2_000_000,
    "collect": 1_000_000,
    "to_pandas": 4_000_000,
    "windows": 2_000_000,
    "read_csv": 2_000_000,
    "read_json": 2_000_000,
    "read_parquet": 8_000_000,
    "write_csv": 2_000_000,
    "write_json": 2_000_000,
    "write_parquet": 4_000_000,
}
SCHEMA = "id long, customer long, product string, amount double, day date"


@cache
def sales(rows):
    rng = np.random.default_rng(rows)
    products = np.array([f"product {n}" for n in range(5000)], dtype=object)
    days = np.array([dt.date(2024, 1, 1) + dt.timedelta(n) for n in range(730)])
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "customer": rng.integers(0, rows // 20 + 1, rows),
            "product": products[rng.integers(0, len(products), rows)],
            # Quarters add up exactly, in any order.
            "amount": rng.integers(0, 40_000, rows) / 4,
            "day": days[rng.integers(0, len(days), rows)],
        }
    )


@cache
def sales_list(rows):
    return list(sales(rows).itertuples(index=False, name=None))


def engine(sc):
    """The session, the functions and `Window` of the engine that a context belongs to."""
    package = type(sc).__module__.partition(".")[0]
    sql = importlib.import_module(f"{package}.sql")
    functions = importlib.import_module(f"{package}.sql.functions")
    return sql.SparkSession.builder.getOrCreate(), functions, sql.Window


def totals(frame):
    """One row that depends on every column."""
    sums = "count(*)", "sum(id)", "sum(customer)", "max(product)", "sum(amount)", "max(day)"
    return tuple(frame.selectExpr(*sums).first())


def python_udf(sc, path):
    spark, F, _ = engine(sc)

    @F.udf("string")
    def band(product, amount):
        return product[-1] + ("high" if amount > 5000 else "low")

    bands = spark.read.parquet(path).groupBy(band("product", "amount").alias("band")).count()
    return sorted(map(tuple, bands.collect()))


def pandas_udf(sc, path):
    spark, F, _ = engine(sc)

    @F.pandas_udf("double")
    def net(amount: pd.Series, customer: pd.Series) -> pd.Series:
        return amount * 0.75 + customer

    return spark.read.parquet(path).select(F.sum(net("amount", "customer"))).first()[0]


def apply_in_pandas(sc, path):
    spark, F, _ = engine(sc)

    def centred(group):
        return group.assign(amount=group.amount - group.amount.min())

    groups = spark.read.parquet(path).select("id", "product", "amount").groupBy("product")
    result = groups.applyInPandas(centred, "id long, product string, amount double")
    return tuple(result.select(F.count("product"), F.sum("amount")).first())


def from_list(sc, rows):
    return totals(engine(sc)[0].createDataFrame(sales_list(rows), list(sales(rows))))


def from_pandas(sc, rows):
    return totals(engine(sc)[0].createDataFrame(sales(rows)))


def collect(sc, path):
    rows = engine(sc)[0].read.parquet(path).collect()
    return len(rows), tuple(max(rows))


def to_pandas(sc, path):
    frame = engine(sc)[0].read.parquet(path).toPandas()
    return frame.shape, list(map(str, frame.dtypes)), float(frame.amount.sum())


def windows(sc, path):
    spark, F, Window = engine(sc)
    history = Window.partitionBy("customer").orderBy("day", "id")
    frame = spark.read.parquet(path).select(
        F.row_number().over(history).alias("visit"),
        F.lag("amount").over(history).alias("before"),
        F.sum("amount").over(history.rowsBetween(Window.unboundedPreceding, 0)).alias("so_far"),
    )
    return tuple(frame.select(*map(F.sum, frame.columns)).first())


def read_csv(sc, path):
    return totals(engine(sc)[0].read.csv(path, SCHEMA, header=True))


def read_json(sc, path):
    return totals(engine(sc)[0].read.json(path, SCHEMA))


def read_parquet(sc, path):
    return totals(engine(sc)[0].read.parquet(path))


def write_csv(sc, path, output):
    engine(sc)[0].read.parquet(path).write.csv(output, mode="overwrite", header=True)


def write_json(sc, path, output):
    engine(sc)[0].read.parquet(path).write.json(output, mode="overwrite")


def write_parquet(sc, path, output):
    engine(sc)[0].read.parquet(path).write.parquet(output, mode="overwrite")


def chain(sc, count):
    """Plans so many `withColumn` calls, each of which uses the one before, and runs nothing."""
    spark, F, _ = engine(sc)
    frame = spark.range(10).withColumn("c0", F.col("id"))
    for n in range(1, count + 1):
        frame = frame.withColumn(f"c{n}", F.col(f"c{n - 1}") + 1)
    with contextlib.redirect_stdout(io.StringIO()):
        frame.explain()
    return len(frame.columns)
