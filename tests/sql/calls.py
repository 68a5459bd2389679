"""Calls of the DataFrame API, with the answers that real Spark gives.

`cases/calls.txt` has a Python expression or an assignment a line. After changing it, record it:

    python -m tests.sql.calls
"""

import datetime
import re

from tests.sql.answers import CASES, SETTINGS, plain, real_spark, save


def shown(value):
    if not hasattr(type(value), "sparkSession"):
        return plain(value)
    columns = [f"{each.name}: {each.dataType.simpleString()}" for each in value.schema]
    return {"columns": columns, "rows": sorted(plain(value.collect()), key=repr)}


def outcomes(spark, package):
    """`package` is `pyspark.sql`, or lineal's."""
    for key, value in SETTINGS.items():
        spark.conf.set(key, value)
    scope = {"spark": spark, "sc": spark.sparkContext, "date": datetime.date}
    exec(f"from {package} import functions as F, types as T, Observation, Row, Window", scope)
    for line in (CASES / "calls.txt").read_text().splitlines():
        if re.match(r"\w+ = ", line):
            exec(line, scope)
        elif line and not line.startswith("#"):
            try:
                yield {"call": line, "value": shown(eval(line, scope))}
            except Exception as error:
                if not hasattr(error, "getCondition"):
                    raise
                yield {"call": line, "error": type(error).__name__}


if __name__ == "__main__":
    save("calls", outcomes(real_spark(), "pyspark.sql"))
