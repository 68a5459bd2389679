"""Python functions as functions of columns: `udf`, `pandas_udf`, `arrow_udf` and `spark.udf`."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from lineal.extras import require_extra
from lineal.sql.column import Column, as_column, as_columns
from lineal.sql.errors import PySparkTypeError, PySparkValueError
from lineal.sql.library.registry import Function
from lineal.sql.plans import syntax as s
from lineal.sql.plans.types import STRING, type_named
from lineal.sql.python import evaluators
from lineal.sql.python.binding import Routine
from lineal.sql.python.closure import Closure, name_of
from lineal.sql.python.hints import Hints
from lineal.types.datatypes import DataType
from lineal.types.forms import without_lengths
from lineal.unsupported import Unsupported

if TYPE_CHECKING:
    from lineal.sql.session import SparkSession

_BY_ROW = 100


class PandasUDFType:
    """The kinds of `pandas_udf`, for a function without type hints."""

    SCALAR, SCALAR_ITER, GROUPED_AGG, GROUPED_AGG_ITER, GROUPED_MAP = 200, 204, 202, 217, 201


class ArrowUDFType:
    """The kinds of `arrow_udf`, for a function without type hints."""

    SCALAR, SCALAR_ITER, GROUPED_AGG, GROUPED_AGG_ITER = 250, 251, 252, 254


_KINDS: dict[str, Any] = {"pandas": PandasUDFType, "arrow": ArrowUDFType}
_EVALUATORS: dict[int, tuple[type[evaluators.Evaluator], str]] = {
    _BY_ROW: (evaluators.ByRow, ""),
    **{
        getattr(kinds, name): (evaluator, library)
        for library, kinds in _KINDS.items()
        for name, evaluator in (
            ("SCALAR", evaluators.ByBatch),
            ("SCALAR_ITER", evaluators.ByIterator),
            ("GROUPED_AGG", evaluators.ByGroup),
            ("GROUPED_AGG_ITER", evaluators.ByGroupIterator),
        )
    },
}


class UserDefinedFunction:
    """Called with columns, it gives a column. What it captures is frozen at its first call."""

    def __init__(
        self,
        func: Callable[..., Any],
        returnType: DataType | str = STRING,
        name: str | None = None,
        evalType: int = _BY_ROW,
        deterministic: bool = True,
    ) -> None:
        if not callable(func):
            raise PySparkTypeError(f"[NOT_CALLABLE] A UDF needs a function, not {func!r}")
        if not isinstance(returnType, DataType | str):
            raise PySparkTypeError(
                f"[NOT_DATATYPE_OR_STR] `returnType` must be DDL text or an instance of a type, "
                f"such as StringType(), not {returnType!r}"
            )
        functools.update_wrapper(self, func, updated=())
        self.func, self.evalType, self.deterministic = func, evalType, deterministic
        kind = type_named(returnType) if isinstance(returnType, str) else returnType
        self.returnType: DataType = without_lengths(kind)
        self._name = name or name_of(func)

    def __call__(self, *args: Column | str, **kwargs: Column | str) -> Column:
        named = [s.Keyword(name, as_column(value)) for name, value in kwargs.items()]
        return Column(s.Apply(self._function, (*map(as_column, args), *named)))

    def asNondeterministic(self) -> UserDefinedFunction:
        """Say that it may give other results for the same values, so that no call is merged."""
        self.deterministic = False
        vars(self).pop("_function", None)
        return self

    @functools.cached_property
    def _function(self) -> Function:
        if self.evalType not in _EVALUATORS:
            raise PySparkValueError(f"`{self._name}` maps groups; pass it to GroupedData.apply")
        closure, (evaluator, library) = (
            Closure.of(self.func, self._name),
            _EVALUATORS[self.evalType],
        )
        routine = Routine(closure, evaluator, library, self.returnType, self.deterministic)
        return Function(self._name, "*cols: any", routine.bind)

    def __getstate__(self) -> dict[str, Any]:
        # Another UDF may capture this one, for its `func`.
        return {name: value for name, value in vars(self).items() if name != "_function"}


def udf(f: Any = None, returnType: DataType | str = STRING, *, useArrow: bool | None = None) -> Any:
    """A function of values as one of columns. Without a function, a decorator.

    A result of another type is converted if it stays the same value, and is an error otherwise.

    >>> spark.range(2).select(udf(lambda n: n + 1, "long")("id").alias("next")).collect()
    [Row(next=1), Row(next=2)]
    """
    if f is None or isinstance(f, str | DataType):
        return functools.partial(udf, returnType=returnType if f is None else f, useArrow=useArrow)
    if useArrow is None and callable(f) and (library := Hints.of(f).library):
        return _of_batches(library, f, returnType, None)
    return UserDefinedFunction(f, returnType)


def pandas_udf(f: Any = None, returnType: Any = None, functionType: int | None = None) -> Any:
    """A function of pandas Series as one of columns. Its type hints say whether it aggregates.

    >>> spark.range(2).select(pandas_udf(lambda n: n * 2, "long")("id").alias("twice")).collect()
    [Row(twice=0), Row(twice=2)]
    """
    return _of_batches("pandas", f, returnType, functionType)


def arrow_udf(f: Any = None, returnType: Any = None, functionType: int | None = None) -> Any:
    """As `pandas_udf`, for a function of Arrow arrays."""
    return _of_batches("arrow", f, returnType, functionType)


def call_udf(udfName: str, *cols: Column | str) -> Column:
    """A call of a function that was registered under this name."""
    return Column(s.Apply(udfName, as_columns(cols)))


def _of_batches(library: str, f: Any, result: Any, kind: int | None) -> Any:
    decorates = f is None or isinstance(f, str | DataType)
    if decorates and f is not None:
        result, kind = f, result if kind is None else kind
    if library == "pandas":
        require_extra("pandas")
    kinds = _KINDS[library]
    if result is None:
        raise PySparkTypeError(f"[CANNOT_BE_NONE] {library}_udf needs a `returnType`")
    if kind not in (None, *(x for name, x in vars(kinds).items() if name.isupper())):
        raise PySparkTypeError(f"[INVALID_PANDAS_UDF_TYPE] {kind!r} is no {kinds.__name__}")
    if decorates:
        return lambda function: _of_batches(library, function, result, kind)
    if kind is None and callable(f):
        hints = Hints.of(f)
        name = "GROUPED_AGG" if hints.aggregates else "SCALAR"
        kind = getattr(kinds, name + "_ITER" * hints.takes_iterator)
    return UserDefinedFunction(f, result, evalType=kind or kinds.SCALAR)


class UDFRegistration:
    """`spark.udf`."""

    def __init__(self, sparkSession: SparkSession) -> None:
        self.sparkSession = sparkSession

    def register(
        self, name: str, f: Callable[..., Any], returnType: DataType | str | None = None
    ) -> UserDefinedFunction:
        """Give a function, or a UDF, a name in SQL.

        >>> _ = spark.udf.register("size_of", len, "int")
        >>> spark.sql("SELECT size_of('four')").collect()
        [Row(size_of(four)=4)]
        """
        if not isinstance(f, UserDefinedFunction):
            made = UserDefinedFunction(f, STRING if returnType is None else returnType, name)
        elif returnType is not None:
            raise PySparkTypeError(
                f"[CANNOT_SPECIFY_RETURN_TYPE_FOR_UDF] `{f._name}` already has a return type"
            )
        elif f.evalType not in _EVALUATORS:
            raise PySparkTypeError(f"[INVALID_UDF_EVAL_TYPE] `{f._name}` maps groups, not values")
        else:
            made = UserDefinedFunction(f.func, f.returnType, name, f.evalType, f.deterministic)
        self.sparkSession._state.functions[name.lower()] = made._function
        return made

    registerJavaFunction = Unsupported("there is no JVM. Register a Python function")
    registerJavaUDAF = Unsupported("there is no JVM. Register a pandas_udf that aggregates")
