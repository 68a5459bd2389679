"""The kernel's errors as Spark's. None reaches the user as the kernel words it."""

import re

from lineal.errors import LinealError, StorageError
from lineal.io.errors import MalformedInputError
from lineal.sql import errors

_ADVICE = "Use a wider type or a try_ function, or set spark.sql.ansi.enabled to false"


def translated(error: Exception) -> LinealError:
    kind, _, message = str(error).partition(" Error: ")
    name, _, text = message.partition(": ")
    if name.endswith("Exception") and hasattr(errors, name):  # from `logic.raising`
        raised: LinealError = getattr(errors, name)(text)
        return raised
    message = message.partition("\n")[0]
    if found := re.search(r"Overflow in (\w+) of (\S+) \((.*?)\)", message):
        condition = "NUMERIC_VALUE_OUT_OF_RANGE" if "DECIMAL" in found[2] else "ARITHMETIC_OVERFLOW"
        return errors.ArithmeticException(f"[{condition}] The {found[1]} overflows. {_ADVICE}")
    if re.search(r"(?i)\b(date|timestamp|interval)", message) and kind in (
        "Conversion",
        "Out of Range",
    ):
        return errors.ArithmeticException("[DATETIME_OVERFLOW] A date or a time is out of range")
    if (
        re.search(r"(?i)overflow|out of range", str(error).partition("\n")[0])
        or "DECIMAL" in message
    ):
        if kind in ("Conversion", "Out of Range"):
            condition = (
                "NUMERIC_VALUE_OUT_OF_RANGE" if "DECIMAL" in message else "ARITHMETIC_OVERFLOW"
            )
            return errors.ArithmeticException(
                f"[{condition}] A result is too large for its type. {_ADVICE}"
            )
    if kind == "Out of Memory":
        return errors.QueryExecutionException(
            "The query needs more memory than its task has, for something that cannot go to disk, "
            "such as one large group. Raise spark.python.worker.memory"
        )
    if kind == "IO" and "write" in message:
        return StorageError(f"cannot spill: {message}. Set spark.local.dir to another directory")
    if kind == "IO" or re.search(r"(?i)parquet|thrift|TProtocol|decompress|snappy", str(error)):
        return MalformedInputError(f"cannot read a Parquet file: {message or error}")
    return errors.QueryExecutionException(f"[INTERNAL_ERROR] The query failed: {message or error}")
