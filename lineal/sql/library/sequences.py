"""Arrays that count from one number or time to another."""

from lineal.sql.errors import IllegalArgumentException, SparkRuntimeException
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.library.time_arithmetic import calendar_parts
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr
from lineal.sql.plans.literals import UNIT_SIZES
from lineal.sql.plans.logic import raising
from lineal.types import datatypes as t

_LONGEST_ARRAY = (1 << 31) - 16
_TOO_LONG = raising(
    SparkRuntimeException,
    f"'[COLLECTION_SIZE_LIMIT_EXCEEDED] An array can have at most {_LONGEST_ARRAY} items'",
)
_DAY = UNIT_SIZES["day"]
_NEVER_ARRIVES = raising(
    IllegalArgumentException, "'A sequence cannot get from ', {0}, ' to ', {1}, ' by ', {2}"
)
_FINER_THAN_DAYS = raising(
    IllegalArgumentException, "'The step of a sequence of dates must be a day or more'"
)


def limited(code: str, size: str = "") -> str:
    """Code for an argument that sets an array's size, which fails if that is too large.

    A check around the whole call would come too late: the kernel folds constants in every branch.
    """
    return f"CASE WHEN {size or code} > {_LONGEST_ARRAY} THEN {_TOO_LONG} ELSE {code} END"


@function("sequence", "start: any, stop: any, step: any = ?")
def _sequence(site: Site, start: Expr, stop: Expr, step: Expr | None) -> Expr:
    """The numbers or times from `start` to `stop`, both included, by default 1 or a day apart."""
    if step and not isinstance(step.type, k.INTERVALS):
        start, stop, step = site.common(start, stop, step)
    else:
        start, stop = site.common(start, stop)
    by_interval = step is not None and isinstance(step.type, k.INTERVALS)
    if isinstance(start.type, t.IntegralType) and not by_interval:
        return _series(site, start, stop, step or _towards(site, start, stop), start.type)
    if isinstance(start.type, k.DATETIMES) and (by_interval or not step):
        span = _as_calendar(site, step) if step else _towards(site, start, stop, days=True)
        return site.let(
            start,
            lambda a: site.let(stop, lambda b: site.let(span, lambda c: _times(site, a, b, c))),
        )
    raise site.mismatch(
        "it takes whole numbers, or dates or timestamps and an interval",
        "SEQUENCE_WRONG_INPUT_TYPES",
    )


def _towards(site: Site, start: Expr, stop: Expr, days: bool = False) -> Expr:
    code = "CASE WHEN {0} <= {1} THEN 1 ELSE -1 END"
    if days:
        return site.native(f"to_days({code})", k.CALENDAR, start, stop)
    return site.native(code, k.INT, start, stop)


def _series(site: Site, start: Expr, stop: Expr, step: Expr, item: t.DataType) -> Expr:
    size = "(CAST({1} AS DOUBLE) - {0}) / {2} + 1"
    code = (
        "CASE WHEN {0} IS NULL OR {1} IS NULL OR {2} IS NULL THEN NULL WHEN {0} = {1} THEN [{0}] "
        f"WHEN {{2}} = 0 OR ({{0}} < {{1}}) <> ({{2}} > 0) THEN {_NEVER_ARRIVES} "
        f"ELSE generate_series({{0}}, {limited('{1}', size)}, {{2}}) END"
    )
    return site.native(code, t.ArrayType(item, False), start, stop, step)


def _as_calendar(site: Site, step: Expr) -> Expr:
    code = "{0}"
    if isinstance(step.type, t.YearMonthIntervalType):
        code = "to_months({0})"
    elif isinstance(step.type, t.DayTimeIntervalType):
        code = f"(to_days(CAST({{0}} // {_DAY} AS INTEGER)) + to_microseconds({{0}} % {_DAY}))"
    return site.native(code, k.CALENDAR, step)


def _times(site: Site, start: Expr, stop: Expr, step: Expr) -> Expr:
    """Each is the start plus a multiple of the step, so that a short month shifts no later one."""
    kind = start.type
    parts = calendar_parts(site, step)
    code = f"((CAST({{0}} AS BIGINT) * 28 + {{1}}) * {_DAY} + {{2}})"
    if kind == k.DATE:
        start, stop = site.cast(start, k.TIMESTAMP_NTZ), site.cast(stop, k.TIMESTAMP_NTZ)
        code = f"CASE WHEN {{0}} = 0 AND {{1}} = 0 THEN {_FINER_THAN_DAYS} ELSE {code} END"
    shortest = site.native(code, k.LONG, *parts)
    first, last = (site.native("epoch_us({0})", k.LONG, each) for each in (start, stop))
    # One more than seem to fit, since a day may be shorter than 24 hours.
    code = "range(len({0}) + CAST({1} <> {2} AS INTEGER))"
    fitting = _series(site, first, last, shortest, k.LONG)
    counts = site.native(code, fitting.type, fitting, first, last)
    moments = site.each(
        counts, lambda n: site.apply("+", start, site.native("({0} * {1})", k.CALENDAR, step, n))
    )
    code = "list_filter({0}, lambda m: m BETWEEN least({1}, {2}) AND greatest({1}, {2}))"
    return site.native(code, t.ArrayType(kind, False), moments, start, stop)
