"""The errors of queries, under the names that `pyspark.errors` gives them.

A message starts with its condition in brackets, such as `[DIVIDE_BY_ZERO]`, as Spark's do.
"""

import pickle
import re
from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Any

from lineal.errors import LinealError, UnsupportedError


class PySparkException(LinealError):
    """The base of all of them. It is made from a message, or from a condition and its values."""

    def __init__(
        self,
        message: str | None = None,
        errorClass: str | None = None,
        messageParameters: Mapping[str, str] | None = None,
        contexts: Sequence[Any] | None = None,
    ) -> None:
        if message is None:
            message = ", ".join(f"{k}: {v}" for k, v in (messageParameters or {}).items())
        super().__init__(f"[{errorClass}] {message}".rstrip() if errorClass else message)
        self._parameters, self._contexts = messageParameters, list(contexts or ())

    def __str__(self) -> str:
        return self.getMessage()  # which a KeyError would put in quotes

    def getCondition(self) -> str | None:
        found = re.match(r"\[([A-Z_.\d]+)\]", self.getMessage())
        return found[1] if found else None

    getErrorClass = getCondition

    def getMessage(self) -> str:
        return str(self.args[0]) if self.args else ""

    def getMessageParameters(self) -> Mapping[str, str] | None:
        """Those that it was made with. lineal's own errors have none."""
        return self._parameters

    def getQueryContext(self) -> list[Any]:
        return self._contexts

    def getSqlState(self) -> None:
        """lineal's errors have no SQLSTATE."""


class QueryContext:
    """A name for annotations. lineal's errors carry no such contexts."""


class QueryContextType(Enum):
    SQL = 0
    DataFrame = 1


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
    data: list[Any] | None = None  # the rows that differ, if they were asked for


class PySparkIndexError(PySparkException, IndexError):
    pass


class PySparkKeyError(PySparkException, KeyError):
    pass


class PySparkImportError(PySparkException, ImportError):
    pass


class PySparkNotImplementedError(PySparkException, NotImplementedError):
    pass


class PySparkPicklingError(PySparkException, pickle.PicklingError):
    pass


# lineal raises none of the rest, but programs import them in order to catch them.


class PickleException(PySparkException):
    pass


class SessionNotSameException(PySparkException):
    pass


class SparkUpgradeException(PySparkException):
    pass


class StreamingQueryException(PySparkException):
    pass


class StreamingPythonRunnerInitializationException(PySparkException):
    pass


class UnknownException(PySparkException):
    pass


CapturedException = PySparkException
