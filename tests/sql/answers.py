"""Queries with the answers that real Spark gives, recorded so that the tests need no Java.

`cases/NAME.sql` has a statement a line. A comment starts with `--`, and `SET` and `CREATE` hold
for the rest of their file. A query that ends with `-- differs: why` is one on which lineal departs
from Spark on purpose. After changing a file, record it again:

    python -m tests.sql.answers NAME...
"""

import json
import logging
import math
import os
import re
import sys
from datetime import UTC, datetime
from pathlib import Path

CASES = Path(__file__).with_name("cases")
SETTINGS = {"spark.sql.session.timeZone": "UTC", "spark.sql.ansi.enabled": "true"}


def statements(name):
    """Each query of a file, with the statements that come before it and prepare for it."""
    preparation = []
    for line in (CASES / f"{name}.sql").read_text().splitlines():
        if re.match(r"(?i)(set|create)\b", line):
            preparation.append(line)
        elif line.strip() and not line.startswith("--"):
            yield line, preparation
            preparation = []


def plain(value):
    if isinstance(value, float) and math.isfinite(value):
        return float(f"{value:.13g}")
    if isinstance(value, dict):
        return sorted(([plain(key), plain(item)] for key, item in value.items()), key=repr)
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    if isinstance(value, bytes | bytearray):
        return f"0x{value.hex()}"
    return value if isinstance(value, bool | int | str | None) else str(value)


def in_order(rows):
    """Sorted so that it does not matter which of 0.0 and -0.0 stands for both in a group."""
    return sorted(rows, key=lambda row: re.sub(r"-0\.0\b", "0.0", repr(row)))


def answer(spark, query):
    """Its columns and rows, or its error's condition. Rows are sorted unless it sorts them."""
    try:
        frame = spark.sql(query)
        columns = [f"{each.name}: {each.dataType.simpleString()}" for each in frame.schema]
        rows = plain(frame.collect())
    except Exception as error:
        found = re.search(r"\[([A-Z_]+)[A-Z_.]*\]", str(error))
        if not (hasattr(error, "getCondition") or hasattr(error, "java_exception")):
            raise
        return {"error": found[1] if found else "", "message": str(error)}
    return {"columns": columns, "rows": rows if sorts(query) else in_order(rows)}


def sorts(query):
    while (shorter := re.sub(r"\([^()]*\)", "", query)) != query:
        query = shorter
    return "order by" in query.lower()


def answers(spark, name):
    for key, value in SETTINGS.items():
        spark.conf.set(key, value)
    for query, preparation in statements(name):
        for statement in preparation:
            spark.sql(statement)
        yield query, answer(spark, query)


def recorded(name):
    return [json.loads(line) for line in (CASES / f"{name}.jsonl").read_text().splitlines()]


def real_spark():
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", TZ="UTC")
    from pyspark.sql import SparkSession

    logging.disable()
    quiet = {
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.log.level": "OFF",
    }
    # Compiling each query would take longer than all else.
    quick = {"spark.sql.codegen.wholeStage": False, "spark.sql.shuffle.partitions": 1}
    return SparkSession.builder.master("local[1]").config(map=quiet | quick).getOrCreate()


def record(spark, name):
    for query, found in answers(spark.newSession(), name):
        found.pop("message", None)
        yield {"query": query} | found


def save(name, found):
    lines = [json.dumps(each, ensure_ascii=False) + "\n" for each in found]
    for line in lines:
        if str(datetime.now(UTC).date()) in line:
            sys.exit(f"This answer has today's date, and would be wrong tomorrow: {line}")
    (CASES / f"{name}.jsonl").write_text("".join(lines))


if __name__ == "__main__":
    session = real_spark()
    for each in sys.argv[1:]:
        save(each, record(session, each))
