"""The functions that have a meaning only over a window."""

from lineal.sql.errors import SparkRuntimeException
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.library.structures import field_of, named_struct
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import NEEDS_OVER, Expr, Frame, Literal, Reduction
from lineal.sql.plans.logic import ONE, ZERO, case, is_not_null, raising

_SO_FAR = Frame("ROWS", None, ZERO)


def _reduction(site: Site) -> Reduction:
    skips, site.ignore_nulls = site.ignore_nulls, False
    return Reduction(site.name, site.name, traits=NEEDS_OVER, ignore_nulls=skips)


@function("row_number", "")
@function("rank", "", label="RANK()")
@function("dense_rank", "", label="DENSE_RANK()")
def _rank(site: Site) -> Expr:
    """The row's place in its partition, from 1. Ties share a rank; dense ranks have no gaps."""
    return site.aggregate(_reduction(site), k.INT, nullable=False, frame=_SO_FAR)


@function("percent_rank", "", label="PERCENT_RANK()")
@function("cume_dist", "")
def _share(site: Site) -> Expr:
    """The share of the other rows that come before this one; or of all, that do not come after."""
    frame = _SO_FAR._replace(unit="RANGE") if site.name == "cume_dist" else _SO_FAR
    return site.aggregate(_reduction(site), k.DOUBLE, nullable=False, frame=frame)


@function("ntile", "n: const int = 1")
def _ntile(site: Site, n: Literal) -> Expr:
    """Which of `n` even parts of its partition the row is in, from 1."""
    return site.aggregate(
        _reduction(site), k.INT, _positive(site, n), nullable=False, frame=_SO_FAR
    )


@function("lag lead", "col: any, offset: const int = 1, default: lit any = None")
def _neighbour(site: Site, col: Expr, offset: Literal, default: Expr) -> Expr:
    """The value some rows before or after this one, or `default` if there is no such row."""
    at = Literal((offset.value or 0) * (-1 if site.name == "lag" else 1), k.LONG)
    default = site.cast(default, col.type)
    nullable, frame = col.nullable or default.nullable, Frame("ROWS", at, at)
    return site.aggregate(
        _reduction(site), col.type, col, offset, default, nullable=nullable, frame=frame
    )


@function("nth_value", "col: any, offset: const int, ignoreNulls: const boolean = ?")
def _nth_value(site: Site, col: Expr, offset: Literal, ignore_nulls: Literal | None) -> Expr:
    """The value in a row of the frame, counted from 1."""
    site.ignore_nulls = site.ignore_nulls or bool(ignore_nulls and ignore_nulls.value)
    site.label = f"nth_value({', '.join(site.labels[:2])}){' ignore nulls' * site.ignore_nulls}"
    return site.aggregate(_reduction(site), col.type, col, _positive(site, offset))


@function("counter_diff", "value: numeric, startTime: timestamp|timestamp_ntz = ?")
def _counter_diff(site: Site, value: Expr, start: Expr | None) -> Expr:
    """How much a counter has grown since its last reading, or null if it was reset."""
    start = start or Literal(None, k.TIMESTAMP)
    reading = named_struct([("value", value), ("start", start)])
    reading = case([(is_not_null(value), reading)], Literal(None, reading.type))
    lag = Reduction("lag", "lag", traits=NEEDS_OVER, ignore_nulls=True)
    last = site.aggregate(lag, reading.type, reading, ONE, frame=_SO_FAR)
    negative = "'[COUNTER_DIFF_NEGATIVE_COUNTER_VALUE] A counter cannot be ', {0}"
    earlier = "'[COUNTER_DIFF_START_TIME_DECREASED] The start went back from ', {3}, ' to ', {1}"
    code = (
        "CASE WHEN {0} IS NULL THEN NULL "
        f"WHEN {{0}} < 0 THEN {raising(SparkRuntimeException, negative)} "
        f"WHEN {{1}} < {{3}} THEN {raising(SparkRuntimeException, earlier)} "
        "WHEN {1} > {3} OR {0} < {2} THEN NULL ELSE {0} - {2} END"
    )
    return site.native(code, value.type, value, start, field_of(last, 0), field_of(last, 1))


def _positive(site: Site, number: Literal) -> Literal:
    if (number.value or 0) < 1:
        raise site.mismatch(
            f"the number must be positive, not {number.value}", "VALUE_OUT_OF_RANGE"
        )
    return number
