"""A data source of the user's. It prints the same on PySpark and on lineal."""

import datetime
import decimal
import json
import pathlib
import re

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import Row, SparkSession
from pyspark.sql.datasource import (
    DataSource,
    DataSourceArrowWriter,
    DataSourceReader,
    DataSourceWriter,
    EqualTo,
    InputPartition,
    WriterCommitMessage,
)

HERE = pathlib.Path.cwd()


def note(name, value):
    (HERE / name).write_text(json.dumps(value, default=str))


class Range(InputPartition):
    def __init__(self, start, end):
        self.start, self.end = start, end


class Counted(WriterCommitMessage):
    def __init__(self, count):
        self.count = count


class Reader(DataSourceReader):
    def __init__(self, options):
        self.form, self.only = options.get("FORM", "tuples"), None

    def pushFilters(self, filters):
        # Spark also offers the IsNotNull that each of the others implies.
        note(
            "filters",
            sorted(
                re.sub("tzinfo=[^)]*", "aware", repr(x)).rstrip(")")
                for x in filters
                if type(x).__name__ != "IsNotNull"
            ),
        )
        for each in filters:
            if isinstance(each, EqualTo) and each.attribute == ("n",):
                self.only = each.value
            else:
                yield each

    def partitions(self):
        return (
            [Range(0, 2), Range(2, 5)] if self.only is None else [Range(self.only, self.only + 1)]
        )

    def read(self, partition):
        for n in range(partition.start, partition.end):
            row = {"n": n, "s": f"a{n}" if n else None, "d": datetime.date(2020, 1, n + 1)}
            row["m"] = decimal.Decimal(n) / 4
            row["t"] = datetime.datetime(2020, 1, 1, n, tzinfo=datetime.UTC)
            if self.form == "arrow":
                types = [
                    pa.int32(),
                    pa.string(),
                    pa.date32(),
                    pa.decimal128(5, 2),
                    pa.timestamp("us", "UTC"),
                ]
                yield pa.RecordBatch.from_pylist([row], pa.schema(zip(row, types)))
            else:
                yield (
                    tuple(row.values())
                    if self.form == "tuples"
                    else Row(**dict(sorted(row.items())))
                )


class Writer(DataSourceWriter):
    def __init__(self, overwrite):
        self.overwrite = overwrite

    def write(self, iterator):
        rows = list(iterator)
        if any(row.id == 99 for row in rows):
            raise ValueError("no")
        return Counted((TaskContext.get().partitionId(), len(rows)))

    def commit(self, messages):
        note("outcome", ["commit", self.overwrite, [each.count for each in messages]])

    def abort(self, messages):
        note("outcome", ["abort", [each and each.count for each in messages]])


class ArrowWriter(Writer, DataSourceArrowWriter):
    def write(self, iterator):
        return Counted([batch.to_pydict() for batch in iterator])


class Numbers(DataSource):
    @classmethod
    def name(cls):
        return "numbers"

    def schema(self):
        note("options", dict(self.options))
        return "n int, s string, d date, m decimal(5,2), t timestamp"

    def reader(self, schema):
        return Reader(self.options)

    def writer(self, schema, overwrite):
        return (ArrowWriter if "arrow" in self.options else Writer)(overwrite)


def show(name):
    print(name, (HERE / name).read_text())


builder = SparkSession.builder.master("local[2]")
spark = builder.config("spark.sql.python.filterPushdown.enabled", True).getOrCreate()
spark.dataSource.register(Numbers)
for form in ("tuples", "rows", "arrow"):
    frame = spark.read.format("NUMBERS").option("Form", form).load("some/place")
    print(frame.schema.json(), frame.collect(), frame.rdd.getNumPartitions(), frame.count())
show("options")
for condition in (
    "n = 3",
    "t > timestamp'2020-01-01 02:00:00+01:00'",
    "n in (1, 4) and s != 'a4'",
    "startswith(s, 'a') and d >= date'2020-01-03' and (n = 1 or n > 2)",
):
    print(frame.where(condition).select("s", "n").collect())
    show("filters")
spark.sql("CREATE TABLE t USING numbers OPTIONS (form 'rows')")
print(spark.sql("SELECT sum(m) FROM t").collect())

spark.range(0, 5, 1, 2).write.format("numbers").mode("append").save()
show("outcome")
spark.range(0, 3, 1, 1).write.format("numbers").option("arrow", 1).mode("overwrite").save()
show("outcome")
for mode in ("error", "append"):
    try:
        spark.range(99, 100, 1, 1).write.format("numbers").mode(mode).save()
    except Exception as error:
        print("UNSUPPORTED_DATA_SOURCE_SAVE_MODE" in str(error))
show("outcome")
