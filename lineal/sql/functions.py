"""The functions of `pyspark.sql.functions`. Most are made from their declarations in `library`."""

from __future__ import annotations

import builtins
import importlib
import inspect
import itertools
from collections.abc import Callable
from typing import Any

from lineal.extras import require_extra
from lineal.sql.column import Column, as_column, as_columns, as_value, flattened
from lineal.sql.errors import PySparkTypeError, UnsupportedOperationException
from lineal.sql.library import registry
from lineal.sql.library.spark_names import SPARK_FUNCTIONS
from lineal.sql.plans import syntax as s
from lineal.types import datatypes
from lineal.types.datatypes import DataType

_variables = itertools.count()
_OF_UDFS = "ArrowUDFType PandasUDFType UserDefinedFunction arrow_udf call_udf pandas_udf udf"
# PySpark's module imports these for itself, and programs import them from it.
_TYPES = ("ArrayType", "ByteType", "MapType", "NumericType", "StringType", "StructType")


def col(col: str) -> Column:
    """The column with this name. A dot goes into a struct, unless it is between backticks."""
    return Column(as_column(col))


def lit(col: Any) -> Column:
    """A constant."""
    return Column(as_value(col))


def expr(str: str) -> Column:
    """An expression in SQL."""
    require_extra("sql")
    from lineal.sql.parser.queries import parse_expression

    return Column(parse_expression(str))


def when(condition: Column, value: Any) -> Column:
    """The value where a condition holds. Go on with `when` and `otherwise`."""
    return Column(s.apply("case")).when(condition, value)


def count_distinct(col: Column | str, *cols: Column | str) -> Column:
    """How many different rows of these values there are that have no null."""
    return Column(s.Apply("count", as_columns((col, *cols)), distinct=True))


def sum_distinct(col: Column | str) -> Column:
    """The sum of the different values."""
    return Column(s.Apply("sum", [as_column(col)], distinct=True))


def call_function(funcName: str, *cols: Column | str) -> Column:
    """A call of a function by its name in SQL."""
    return Column(s.Apply(funcName, as_columns(cols)))


def broadcast(df: Any) -> Any:
    """The DataFrame, marked as small enough to give to every task of a join."""
    return df.hint("broadcast")


def _sort_key(name: str) -> Callable[[Column | str], Column]:
    def key(col: Column | str) -> Column:
        return getattr(Column(as_column(col)), name)()  # type: ignore[no-any-return]

    key.__name__, key.__doc__ = name, getattr(Column, name).__doc__
    return key


column, countDistinct, sumDistinct = col, count_distinct, sum_distinct
asc, asc_nulls_first, asc_nulls_last = map(_sort_key, ("asc", "asc_nulls_first", "asc_nulls_last"))
desc, desc_nulls_first, desc_nulls_last = map(
    _sort_key, ("desc", "desc_nulls_first", "desc_nulls_last")
)


def _argument(parameter: registry.Parameter, value: Any) -> s.Syntax:
    if parameter.kinds == ("lambda",):
        if not callable(value) or isinstance(value, Column):
            raise PySparkTypeError(f"`{parameter.name}` must be a Python function of Columns")
        names = tuple(f"x_{next(_variables)}" for _ in inspect.signature(value).parameters)
        return s.Arrow(names, as_value(value(*map(col, names))))
    if parameter.name == "options" and isinstance(value, dict):
        pairs = [pair for pair in value.items() if pair[1] is not None]
        texts = [str(x).lower() if isinstance(x, bool) else str(x) for pair in pairs for x in pair]
        return s.apply("map", *map(as_value, texts))
    if parameter.name == "schema" and isinstance(value, DataType):
        return as_value(value.json())
    return as_column(value) if isinstance(value, str) and not parameter.literal else as_value(value)


def _wrapper(function: registry.Function) -> Callable[..., Column]:
    def described(each: registry.Parameter) -> inspect.Parameter:
        kind = (
            inspect.Parameter.VAR_POSITIONAL
            if each.variadic
            else inspect.Parameter.POSITIONAL_OR_KEYWORD
        )
        default = each.default and each.default.value if each.optional else inspect.Parameter.empty
        return inspect.Parameter(each.name, kind, default=default)

    parameters = function.parameters
    signature = inspect.Signature([described(each) for each in parameters])

    def wrapper(*args: Any, **kwargs: Any) -> Column:
        given = signature.bind(
            *(flattened(args) if parameters and parameters[-1].variadic else args), **kwargs
        ).arguments
        present = [
            at for at, x in enumerate(parameters) if not x.optional or given.get(x.name) is not None
        ]
        arguments = []
        # Once used, a wrapper such as `max` hides the builtin in this module.
        for each in parameters[: builtins.max(present, default=-1) + 1]:
            if each.variadic:
                arguments += [
                    _argument(each, value) for value in flattened(given.get(each.name, ()))
                ]
            elif each.default and given.get(each.name) is None:
                arguments.append(s.Constant(each.default))
            else:
                arguments.append(_argument(each, given.get(each.name)))
        return Column(s.Apply(function.name, tuple(arguments)))

    wrapper.__name__ = wrapper.__qualname__ = function.name.removeprefix(registry.PYTHON_ONLY)
    wrapper.__doc__, wrapper.__signature__ = function.doc, signature  # type: ignore[attr-defined]
    return wrapper


def _declared() -> dict[str, registry.Function]:
    found = [each for each in registry.functions().values() if each.in_python]
    return {each.name.removeprefix(registry.PYTHON_ONLY): each for each in found}


def _missing_names() -> set[str]:
    """`import *` gives these too, so that a call says what is wrong. It leaves SQL's own alone."""
    present = {*registry.functions(), *_declared(), *_OF_UDFS.split(), *globals()}
    return set(SPARK_FUNCTIONS) - present - {"cast", "range"}


def __getattr__(name: str) -> Any:
    if name == "__all__":
        own = [
            n for n, x in globals().items() if inspect.isfunction(x) and x.__module__ == __name__
        ]
        public = (n for n in own if not n.startswith("_"))
        return sorted({*_declared(), *_OF_UDFS.split(), *public, *_missing_names()})
    if name in _TYPES:
        return getattr(datatypes, name)
    if name in _OF_UDFS.split():
        require_extra("sql")
        return getattr(importlib.import_module("lineal.sql.udf"), name)
    if not name.startswith("_") and name in _declared():
        return globals().setdefault(name, _wrapper(_declared()[name]))
    if name not in SPARK_FUNCTIONS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def missing(*args: Any, **kwargs: Any) -> Column:
        raise UnsupportedOperationException(f"The function `{name}` is not supported")

    return missing
