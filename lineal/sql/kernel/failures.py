"""The kernel's errors as Spark's. None reaches the user as the kernel words it."""

import re

from lineal.errors import LinealError, StorageError
from lineal.io.errors import MalformedInputError
from lineal.sql import errors

INTERNAL = "[INTERNAL_ERROR]"
_TOO_LARGE = re.compile(r"(?i)overflow|out of range|decimal|date|timestamp|interval")
_ADVICE = "Use a wider type or a try_ function, or set spark.sql.ansi.enabled to false"


def translated(error: Exception) -> LinealError:
    kind, _, message = str(error).partition(" Error: ")
    name, _, text = message.partition(": ")
    if name.endswith("Exception") and hasattr(errors, name):  # from `logic.raising`
        raised: LinealError = getattr(errors, name)(text)
        return raised
    message = message.partition("\n")[0]
    if kind in ("Conversion", "Out of Range") and _TOO_LARGE.search(f"{kind} {message}"):
        if re.search(r"(?i)\b(date|timestamp|interval)", message):
            return errors.ArithmeticException("[DATETIME_OVERFLOW] A time is out of range")
        condition = "NUMERIC_VALUE_OUT_OF_RANGE" if "DECIMAL" in message else "ARITHMETIC_OVERFLOW"
        step = re.search(r"Overflow in (\w+) of (?!DECIMAL)\S+ (\(.*?\))", message)
        what = f"The {step[1]} {step[2]}" if step else "A result"
        return errors.ArithmeticException(f"[{condition}] {what} overflows its type. {_ADVICE}")
    if kind == "Out of Memory":
        return errors.QueryExecutionException(
            "The query needs more memory than its task has, for something that cannot go to disk, "
            "such as one large group. Raise spark.python.worker.memory"
        )
    if kind == "IO" and "write" in message:
        return StorageError(f"cannot spill: {message}. Set spark.local.dir to another directory")
    if kind == "IO" or "Parquet file" in message:
        return MalformedInputError(f"cannot read a Parquet file: {message or error}")
    return errors.QueryExecutionException(f"{INTERNAL} The query failed: {message or error}")
