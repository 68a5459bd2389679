"""The errors of queries, under the names that `pyspark.errors` gives them.

A message starts with its condition in brackets, such as `[DIVIDE_BY_ZERO]`, as Spark's do.
"""

import re

from lineal.errors import LinealError, UnsupportedError


class PySparkException(LinealError):
    """The base of all of them."""

    def getCondition(self) -> str | None:
        found = re.match(r"\[([A-Z_.\d]+)\]", self.getMessage())
        return found[1] if found else None

    getErrorClass = getCondition

    def getMessage(self) -> str:
        return str(self.args[0]) if self.args else ""


class AnalysisException(PySparkException):
    """A query has no meaning: a name is unknown, or types do not fit."""


class ParseException(AnalysisException):
    pass


class TempTableAlreadyExistsException(AnalysisException):
    pass


class IllegalArgumentException(PySparkException):
    pass


class NumberFormatException(IllegalArgumentException):
    pass


class ArithmeticException(PySparkException):
    pass


class ArrayIndexOutOfBoundsException(PySparkException):
    pass


class DateTimeException(PySparkException):
    pass


class SparkRuntimeException(PySparkException):
    pass


class SparkNoSuchElementException(PySparkException):
    pass


class QueryExecutionException(PySparkException):
    """A query failed for a reason that has no class of its own."""


class PythonException(PySparkException):
    """The user's function raised inside a query. Its exception is the `__cause__`."""


class UnsupportedOperationException(PySparkException, UnsupportedError):
    pass


class PySparkValueError(PySparkException, ValueError):
    pass


class PySparkTypeError(PySparkException, TypeError):
    pass


class PySparkAttributeError(PySparkException, AttributeError):
    pass


class PySparkRuntimeError(PySparkException, RuntimeError):
    pass


class PySparkAssertionError(PySparkException, AssertionError):
    pass
