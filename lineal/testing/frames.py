"""Comparing two DataFrames."""

import re
from typing import Any

from lineal.sql.dataframe import DataFrame
from lineal.sql.errors import PySparkAssertionError
from lineal.testing import rows
from lineal.testing.schemas import assertSchemaEqual
from lineal.types.datatypes import StringType, StructType
from lineal.types.row import create_row

_WHOLE = re.compile(r"([+-]?\d+)\.0*")


def assertDataFrameEqual(
    actual: Any,
    expected: Any,
    checkRowOrder: bool = False,
    rtol: float = 1e-5,
    atol: float = 1e-8,
    ignoreNullable: bool = True,
    ignoreColumnOrder: bool = False,
    ignoreColumnName: bool = False,
    ignoreColumnType: bool = False,
    maxErrors: int | None = None,
    showOnlyDiff: bool = False,
    includeDiffRows: bool = False,
) -> None:
    """Fail unless two DataFrames, pandas frames or lists of rows have the same rows.

    Floats and decimals may differ by `atol + rtol * abs(expected)`. A list has no schema to check.

    >>> assertDataFrameEqual(spark.range(2), spark.createDataFrame([(1,), (0,)], "id long"))
    """
    __tracebackhide__ = True
    if actual is None and expected is None:
        return
    for name, side in ("actual", actual), ("expected", expected):
        if not isinstance(side, DataFrame | list) and not _is_pandas(side):
            raise PySparkAssertionError(
                f"[INVALID_TYPE_DF_EQUALITY_ARG] `{name}` must be a DataFrame or a list of rows, "
                f"not {type(side).__name__}"
            )
    sides = actual, expected
    if not any(isinstance(each, list) for each in sides):
        typed = not ignoreColumnType and not any(map(_is_pandas, sides))
        first, second = (each.schema if typed else _untyped(each) for each in sides)
        assertSchemaEqual(first, second, ignoreNullable, ignoreColumnOrder, ignoreColumnName)
    if any(map(_is_pandas, sides)):
        actual, expected = (x.toPandas() if isinstance(x, DataFrame) else x for x in sides)
    found, wanted = (_rows(x, ignoreColumnOrder, ignoreColumnType) for x in (actual, expected))
    match = rows.in_order if checkRowOrder else rows.in_any_order
    pairs = match(found, wanted, rows.Tolerance(rtol, atol))
    wrong = [place for place, each in enumerate(pairs) if not each.equal]
    if not wrong:
        return
    if maxErrors is not None:
        del wrong[max(maxErrors, 1) :]
    shown = pairs if maxErrors is None else pairs[: wrong[-1] + 1]
    error = PySparkAssertionError(
        f"[DIFFERENT_ROWS] Results do not match: ( {100 * len(wrong) / len(pairs):.5f} % )\n"
        + rows.report([pairs[place] for place in wrong] if showOnlyDiff else shown)
    )
    error.data = [pairs[place][:2] for place in wrong] if includeDiffRows else None
    raise error


def _is_pandas(side: Any) -> bool:
    return hasattr(type(side), "itertuples")


def _untyped(side: Any) -> StructType:
    return StructType.of((str(name), StringType()) for name in side.columns)


def _rows(side: Any, by_name: bool, as_text: bool) -> list[Any]:
    if isinstance(side, DataFrame):
        if as_text:
            texts = [side[place].cast("string") for place in range(len(side.columns))]
            side = side.select(texts).toDF(*side.columns)
        side = side.collect()
    elif _is_pandas(side):
        names = [str(each) for each in side.columns]
        cells = side.astype(object).where(side.notna(), None).itertuples(index=False)
        side = [create_row(names, map(_plain, each)) for each in cells]
    if not by_name and not as_text:
        return side  # type: ignore[no-any-return]
    result = []
    for row in side:
        fields = list(zip(getattr(row, "__fields__", [""] * len(row)), row))
        if by_name:
            fields.sort(key=lambda field: field[0])
        values = [_text(value) if as_text else value for _, value in fields]
        result.append(create_row([name for name, _ in fields], values))
    return result


def _plain(value: Any) -> Any:
    """Without numpy's arrays, which do not compare to one truth value."""
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    value = value.tolist() if hasattr(value, "tolist") else value
    return [_plain(each) for each in value] if isinstance(value, list) else value


def _text(value: Any) -> str | None:
    """A whole number reads the same whatever its type."""
    if value is None:
        return None
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text
