"""`Window`, which describes the rows that a window function sees."""

from __future__ import annotations

import sys
from dataclasses import replace
from typing import Any

from lineal.sql.column import as_columns
from lineal.sql.plans import syntax as s
from lineal.sql.plans.expressions import Frame, Literal
from lineal.sql.plans.types import LONG


class WindowSpec:
    def __init__(self, window: s.Windowed) -> None:
        self._window = window

    def partitionBy(self, *cols: Any) -> WindowSpec:
        """Each row sees only those with the same values of these columns."""
        return WindowSpec(replace(self._window, partition=as_columns(cols)))

    def orderBy(self, *cols: Any) -> WindowSpec:
        """In this order. Unless a frame is given, a row then sees those up to its own last tie."""
        return WindowSpec(replace(self._window, order=as_columns(cols)))

    def rowsBetween(self, start: int, end: int) -> WindowSpec:
        """The rows from `start` to `end` places after each. A place before it is negative."""
        return self._framed("ROWS", start, end)

    def rangeBetween(self, start: int, end: int) -> WindowSpec:
        """The rows whose sort key is from `start` to `end` more than each row's own."""
        return self._framed("RANGE", start, end)

    def _framed(self, unit: str, start: int, end: int) -> WindowSpec:
        first = None if start <= -sys.maxsize else Literal(int(start), LONG)
        last = None if end >= sys.maxsize else Literal(int(end), LONG)
        return WindowSpec(replace(self._window, frame=Frame(unit, first, last)))


_ALL_ROWS = WindowSpec(s.Windowed(s.Star()))


class Window:
    """Where a `WindowSpec` starts.

    >>> from lineal.sql import functions as F
    >>> spark.range(1, 4).select(F.sum("id").over(Window.orderBy("id")).alias("so_far")).collect()
    [Row(so_far=1), Row(so_far=3), Row(so_far=6)]
    """

    unboundedPreceding, currentRow, unboundedFollowing = -(1 << 63), 0, (1 << 63) - 1

    partitionBy = _ALL_ROWS.partitionBy
    orderBy = _ALL_ROWS.orderBy
    rowsBetween = _ALL_ROWS.rowsBetween
    rangeBetween = _ALL_ROWS.rangeBetween
