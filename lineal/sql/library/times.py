"""Functions of the TIME type."""

from collections.abc import Callable

from lineal.sql.errors import IllegalArgumentException
from lineal.sql.library.clocks import micros_of
from lineal.sql.library.date_arithmetic import MICROS, by_word
from lineal.sql.library.date_making import OUT_OF_BOUNDS, as_seconds, checked
from lineal.sql.library.registry import function, native
from lineal.sql.library.site import Site
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr
from lineal.sql.plans.literals import UNIT_SIZES
from lineal.sql.plans.logic import failure
from lineal.types import datatypes as t

_TIME = t.TimeType()

native(
    "time_to_seconds",
    "col: time",
    t.DecimalType(14, 6),
    "CAST(epoch_us({0}) AS DECIMAL(12,0)) * 0.000001",
    "The seconds since midnight.",
)
native(
    "time_to_millis",
    "col: time",
    k.LONG,
    "(epoch_us({0}) // 1000)",
    "The whole milliseconds since midnight.",
)
native("time_to_micros", "col: time", k.LONG, "epoch_us({0})", "The microseconds since midnight.")


@function("make_time", "hour: int, minute: int, second: any")
def _make_time(site: Site, hour: Expr, minute: Expr, second: Expr) -> Expr:
    """The time of day with these fields."""
    site.mode = "ansi"
    valid = "{0} BETWEEN 0 AND 23 AND {1} BETWEEN 0 AND 59 AND {2} >= 0 AND {2} < 60"
    micros = "({0} * 60 + {1})::BIGINT * 60000000 + CAST({2} * 1000000 AS BIGINT)"
    code = f"CASE WHEN {valid} THEN make_timestamp({micros}) END"
    return checked(site, code, _TIME, OUT_OF_BOUNDS, hour, minute, as_seconds(site, second))


@function("time_from_seconds", "col: numeric")
@function("time_from_millis time_from_micros", "col: integral")
def _time_from(site: Site, col: Expr) -> Expr:
    """The time so many seconds, milliseconds or microseconds after midnight."""
    site.mode = "ansi"
    size = {"seconds": 10**6, "millis": 1000, "micros": 1}[site.name[10:]]
    col = site.cast(col, k.LONG) if isinstance(col.type, t.IntegralType) else col
    col = site.cast(col, k.DOUBLE) if col.type == k.FLOAT else col
    micros = f"CAST(trunc({{0}} * {size}::BIGINT) AS BIGINT)"
    valid = f"{micros} BETWEEN 0 AND {UNIT_SIZES['day'] - 1}"
    code = f"CASE WHEN {valid} THEN make_timestamp({micros}) END"
    return checked(site, code, _TIME, OUT_OF_BOUNDS, col)


@function("time_trunc", "unit: string, time: time")
def _time_trunc(site: Site, unit: Expr, time: Expr) -> Expr:
    """The start of the time's hour, minute, second or millisecond."""

    def start(size: int) -> Expr:
        return site.native(f"make_timestamp({{0}} // {size} * {size})", _TIME, micros_of(time))

    return _by_unit(site, unit, start, _TIME)


@function("time_diff", "unit: string, start: time, end: time")
def _time_diff(site: Site, unit: Expr, start: Expr, end: Expr) -> Expr:
    """How many whole units there are from `start` to `end`."""

    def count(size: int) -> Expr:
        return site.native(f"((epoch_us({{1}}) - epoch_us({{0}})) // {size})", k.LONG, start, end)

    return _by_unit(site, unit, count, k.LONG)


def _by_unit(site: Site, unit: Expr, build: Callable[[int], Expr], kind: t.DataType) -> Expr:
    message = f"[INVALID_PARAMETER_VALUE.TIME_UNIT] The unit must be one of {', '.join(MICROS)}"
    error = failure(IllegalArgumentException, message, kind)
    return by_word(site, unit, {name: name for name in MICROS}, lambda x: build(MICROS[x]), error)
