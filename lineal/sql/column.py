"""`Column`: an expression, which gets its meaning when a DataFrame is given it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NoReturn

from lineal.sql.column_text import text_of
from lineal.sql.correlation import outer
from lineal.sql.errors import PySparkTypeError, PySparkValueError
from lineal.sql.plans import syntax as s
from lineal.sql.plans.literals import literal_of
from lineal.sql.plans.types import type_named
from lineal.types.datatypes import DataType
from lineal.types.forms import without_lengths

if TYPE_CHECKING:
    from lineal.sql.window import WindowSpec


def as_value(value: Any) -> s.Syntax:
    """A column's expression, or else a constant."""
    if isinstance(value, Column):
        return value._syntax
    if isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0:
        return s.apply("array", *map(as_value, value))
    return s.Constant(literal_of(value))


def as_column(value: Column | str) -> s.Syntax:
    """A column's expression, or the column that a text names."""
    if isinstance(value, Column):
        return value._syntax
    if not isinstance(value, str):
        raise PySparkTypeError(
            f"[NOT_COLUMN_OR_STR] A Column or a name is needed, not {value!r:.80}"
        )
    if value == "*" or value.endswith(".*"):
        return s.Star(s.name_parts(value[:-2]) if value[1:] else ())
    return s.Name(s.name_parts(value))


def flattened(values: tuple[Any, ...]) -> tuple[Any, ...]:
    """Arguments that may also be given as one list."""
    return (
        tuple(values[0])
        if len(values) == 1 and isinstance(values[0], list | tuple | set)
        else values
    )


def as_columns(values: tuple[Any, ...]) -> list[s.Syntax]:
    return [as_column(each) for each in flattened(values)]


def call(name: str, *arguments: Any) -> Column:
    return Column(s.apply(name, *map(as_value, arguments)))


def _method(name: str, doc: str = "") -> Callable[..., Column]:
    def method(self: Column, *others: Any) -> Column:
        return call(name, self, *others)

    method.__doc__ = doc
    return method


def _reflected(name: str) -> Callable[[Column, Any], Column]:
    return lambda self, other: call(name, other, self)


def _connective(name: str) -> Callable[[Column, Any], Column]:
    def method(self: Column, other: Any) -> Column:
        left = self._syntax  # kept flat, so that a long chain is not deep
        same = isinstance(left, s.Apply) and left.function == name
        return Column(s.apply(name, *(left.arguments if same else [left]), as_value(other)))  # type: ignore[attr-defined]

    return method


def _sorted(ascending: bool, nulls_first: bool) -> Callable[[Column], Column]:
    def method(self: Column) -> Column:
        value = self._syntax
        return Column(
            s.SortKey(
                value.value if isinstance(value, s.SortKey) else value, ascending, nulls_first
            )
        )

    order = "ascending" if ascending else "descending"
    method.__doc__ = f"As a sort key, {order}, with nulls {'first' if nulls_first else 'last'}."
    return method


class Column:
    """Made by `df["name"]` and by the functions of `lineal.sql.functions`.

    >>> df = spark.range(3)
    >>> df.where(df.id > 1).select((df.id * 10).alias("tens")).collect()
    [Row(tens=20)]
    """

    def __init__(self, syntax: s.Syntax) -> None:
        self._syntax = syntax

    __add__, __radd__ = _method("+"), _reflected("+")
    __sub__, __rsub__ = _method("-"), _reflected("-")
    __mul__, __rmul__ = _method("*"), _reflected("*")
    __truediv__, __rtruediv__ = _method("/"), _reflected("/")
    __mod__, __rmod__ = _method("%"), _reflected("%")
    __pow__, __rpow__ = _method("power"), _reflected("power")
    __lt__, __le__, __gt__, __ge__ = map(_method, ("<", "<=", ">", ">="))
    __and__, __rand__ = _connective("and"), _reflected("and")
    __or__, __ror__ = _connective("or"), _reflected("or")
    __neg__, __invert__ = _method("negative"), _method("not")
    __hash__ = None  # type: ignore[assignment]

    def __eq__(self, other: object) -> Column:  # type: ignore[override]
        return call("=", self, other)

    def __ne__(self, other: object) -> Column:  # type: ignore[override]
        return call("not", self == other)

    eqNullSafe = _method("<=>", "Whether it equals another value, where null equals null.")
    bitwiseAND = _method("&", "The bits that both have.")
    bitwiseOR = _method("|", "The bits that either has.")
    bitwiseXOR = _method("^", "The bits that only one has.")
    isNull = _method("isnull", "Whether it is null.")
    isNotNull = _method("isnotnull", "Whether it is not null.")
    isNaN = _method("isnan", "Whether it is NaN.")
    contains = _method("contains", "Whether it holds a text.")
    startswith = _method("startswith", "Whether it starts with a text.")
    endswith = _method("endswith", "Whether it ends with a text.")
    like = _method("like", "Whether it fits a pattern of SQL's LIKE.")
    ilike = _method("ilike", "As `like`, in any letter case.")
    rlike = _method("rlike", "Whether a regular expression matches some of it.")
    getItem = _method("[]", "An array's item, a map's value or a struct's field.")
    getField = _method("[]", "A struct's field.")

    asc = asc_nulls_first = _sorted(True, True)
    desc = desc_nulls_last = _sorted(False, False)
    asc_nulls_last, desc_nulls_first = _sorted(True, False), _sorted(False, True)

    def alias(self, *alias: str, metadata: Mapping[str, Any] | None = None) -> Column:
        """Under a name; or several, for a function such as `explode` that makes several columns."""
        if not alias or not all(isinstance(each, str) for each in alias):
            raise PySparkTypeError(f"alias needs a name, not {alias!r}")
        value = self._syntax
        return Column(
            s.Alias(
                value.value if isinstance(value, s.Alias) and not value.metadata else value,
                alias,
                metadata,
            )
        )

    name = alias

    def cast(self, dataType: DataType | str) -> Column:
        """As another type, which may be given as DDL text."""
        return Column(s.Cast(self._syntax, as_type(dataType)))

    astype = cast

    def try_cast(self, dataType: DataType | str) -> Column:
        """As `cast`, but null where that would fail."""
        return Column(s.Cast(self._syntax, as_type(dataType), "TRY_CAST"))

    def between(self, lowerBound: Any, upperBound: Any) -> Column:
        """Whether it is at least one value and at most another."""
        return call("and", self >= lowerBound, self <= upperBound)

    def isin(self, *cols: Any) -> Column:
        """Whether it is one of some values, or among the rows of a DataFrame."""
        if len(cols) == 1 and hasattr(type(cols[0]), "sparkSession"):
            value = self._syntax
            several = isinstance(value, s.Apply) and value.function == "struct"
            values = value.arguments if several else [value]  # type: ignore[attr-defined]
            return Column(s.Nested("in", cols[0]._node, values))
        return call("in", self, *flattened(cols))

    def substr(self, startPos: int | Column, length: int | Column) -> Column:
        """Some of its characters, counted from 1."""
        return call("substr", self, startPos, length)

    def withField(self, fieldName: str, col: Column) -> Column:
        """This struct with one more field, or a new value for one. A dot goes into a struct."""
        if not isinstance(fieldName, str) or not isinstance(col, Column):
            raise PySparkTypeError("[NOT_EXPECTED_TYPE] withField needs a name and a Column")
        return call("#with_field", self, fieldName, col)

    def dropFields(self, *fieldNames: str) -> Column:
        """This struct without some fields. A dot goes into a struct."""
        return call("#drop_fields", self, *fieldNames)

    def transform(self, f: Callable[[Column], Column]) -> Column:
        """What a function makes of it, so that calls can be chained."""
        return f(self)

    def outer(self) -> Column:
        """Marked as using the query around a subquery, so that it is resolved only there."""
        return Column(outer(self._syntax))

    def when(self, condition: Column, value: Any) -> Column:
        """One more branch, after `functions.when`."""
        if not isinstance(condition, Column):
            raise PySparkTypeError(
                f"[NOT_COLUMN] The condition must be a Column, not {condition!r}"
            )
        return self._with_branch(condition, value)

    def otherwise(self, value: Any) -> Column:
        """The value where no branch of `functions.when` holds."""
        return self._with_branch(value)

    def _with_branch(self, *parts: Any) -> Column:
        case = self._syntax
        if not (isinstance(case, s.Apply) and case.function == "case") or len(case.arguments) % 2:
            raise PySparkValueError(
                "when() and otherwise() follow functions.when(), and nothing follows otherwise()"
            )
        return Column(replace(case, arguments=(*case.arguments, *map(as_value, parts))))

    def over(self, window: WindowSpec) -> Column:
        """This aggregate or window function, over a window of rows."""
        if not isinstance(getattr(window, "_window", None), s.Windowed):
            raise PySparkTypeError(f"[NOT_WINDOWSPEC] over() needs a WindowSpec, not {window!r}")
        return Column(replace(window._window, function=self._syntax))

    def __getitem__(self, key: Any) -> Column:
        if isinstance(key, slice):
            if key.step is not None:
                raise PySparkValueError("[SLICE_WITH_STEP] A slice of a Column cannot have a step")
            return self.substr(key.start, key.stop)
        return call("[]", self, key)

    def __getattr__(self, name: str) -> Column:
        if name.startswith("__") or name in ("_syntax", "ndim", "_window"):
            raise AttributeError(name)
        return self[name]

    def __iter__(self) -> NoReturn:
        raise PySparkTypeError("[NOT_ITERABLE] A Column is not iterable")

    def __contains__(self, item: object) -> NoReturn:
        raise PySparkValueError(
            "`in` does not work on a Column. Use contains(), isin() or array_contains()"
        )

    def __bool__(self) -> NoReturn:
        raise PySparkValueError(
            "[CANNOT_CONVERT_COLUMN_INTO_BOOL] A Column is neither true nor false. "
            "Use & for and, | for or and ~ for not, with parentheses around each comparison"
        )

    def __repr__(self) -> str:
        return f"Column<'{text_of(self._syntax)}'>"


def as_type(kind: DataType | str) -> DataType:
    if isinstance(kind, str):
        return type_named(kind)
    if not isinstance(kind, DataType):
        raise PySparkTypeError(f"[NOT_DATATYPE_OR_STR] A type or its name is needed, not {kind!r}")
    return without_lengths(kind)  # type: ignore[no-any-return]
