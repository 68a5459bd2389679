"""Dates, timestamps and intervals from numbers, and back; and moving between time zones."""

import re
from collections.abc import Sequence
from datetime import UTC
from decimal import Decimal

from lineal.sql.errors import ArithmeticException, DateTimeException
from lineal.sql.kernel.types import kernel_type
from lineal.sql.library import clocks
from lineal.sql.library.registry import function, native
from lineal.sql.library.site import Site
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.literals import MICROSECOND, UNIT_SIZES
from lineal.sql.plans.logic import raising, slots
from lineal.types import datatypes as t
from lineal.types.zones import far_clock

OUT_OF_BOUNDS = DateTimeException, "[DATETIME_FIELD_OUT_OF_BOUNDS] These fields are out of range"
_TOO_LONG = ArithmeticException, "[INTERVAL_ARITHMETIC_OVERFLOW] This interval is too long"
_MICROS = "CAST({%d} * 1000000 AS BIGINT)"
_FIELDS = "years: int, months: int, days: int, hours: int, mins: int, secs: any"
_YEARS = "years: int = 0, months: int = 0, weeks: int = 0"
_DAYS = "days: int = 0, hours: int = 0, mins: int = 0"
_ANY_FIELDS = re.sub(r": \w+", ": any = ?", _FIELDS)

native("unix_date", "col: date", k.INT, "({0} - DATE '1970-01-01')", "The days since 1970.")
native(
    "date_from_unix_date",
    "days: int",
    k.DATE,
    "(DATE '1970-01-01' + {0})",
    "The date so many days after the start of 1970.",
)


def checked(
    site: Site, code: str, kind: t.DataType, error: tuple[type[Exception], str], *values: Expr
) -> Expr:
    """The code's value. Where that is null or fails, ANSI mode raises, unless a value is null."""
    code = f"TRY(CAST({code} AS {kernel_type(kind)}))"
    if site.mode != "ansi" or site.name.startswith("try_"):
        return site.native(code, kind, *values, nullable=True)
    present = f"{slots(len(values), ' IS NOT NULL AND ')} IS NOT NULL"
    message = f"'{error[1]}: ', concat_ws(', ', {slots(len(values))})"
    code = f"coalesce({code}, CASE WHEN {present} THEN {raising(error[0], message)} END)"
    return site.native(code, kind, *values)


def as_seconds(site: Site, value: Expr, digits: int = 16) -> Expr:
    if value.type not in (k.STRING, k.NULL):
        site.expect(value, "numeric", what="the seconds")
    return site.cast(value, t.DecimalType(digits, 6))


@function("unix_seconds unix_millis unix_micros", "col: any")
def _since_epoch(site: Site, col: Expr) -> Expr:
    """The whole seconds, milliseconds or microseconds since the start of 1970 in UTC."""
    if col.type not in (k.TIMESTAMP, k.NULL):
        raise site.mismatch(f"it needs a timestamp, not {k.type_sql(col.type)}")
    size = {"seconds": 10**6, "millis": 1000, "micros": 1}[site.name[5:]]
    micros = clocks.micros_of(site.cast(col, k.TIMESTAMP))
    code = f"({clocks.floored('{0}', size)} // {size})"
    return micros if size == 1 else site.native(code, k.LONG, micros, strict=True)


@function("timestamp_millis timestamp_micros", "col: integral")
def _from_epoch(site: Site, col: Expr) -> Expr:
    """The timestamp so many milliseconds or microseconds after the start of 1970 in UTC."""
    code = "make_timestamp({0} * 1000)" if "millis" in site.name else "make_timestamp({0})"
    return site.native(code, k.TIMESTAMP, site.cast(col, k.LONG), strict=True)


@function("timestamp_seconds", "col: numeric")
def _from_seconds(site: Site, col: Expr) -> Expr:
    """The timestamp so many seconds after the start of 1970 in UTC."""
    if isinstance(col.type, k.FLOATING):
        code = "CASE WHEN isfinite({0}) THEN make_timestamp(CAST(trunc({0} * 1e6) AS BIGINT)) END"
        return site.native(code, k.TIMESTAMP, site.cast(col, k.DOUBLE), nullable=True)
    if isinstance(col.type, t.IntegralType):
        return site.native("make_timestamp({0} * 1000000)", k.TIMESTAMP, site.cast(col, k.LONG))
    inexact = raising(ArithmeticException, "{0}, ' seconds are no whole number of microseconds'")
    micros = "CAST(CAST({0} AS DECIMAL(30,6)) * 1000000 AS BIGINT)"
    code = f"CASE WHEN round({{0}}, 6) <> {{0}} THEN {inexact} ELSE make_timestamp({micros}) END"
    return site.native(code, k.TIMESTAMP, col)


@function("make_date", "year: int, month: int, day: int")
def _make_date(site: Site, *fields: Expr) -> Expr:
    """The date with these fields."""
    return checked(site, "make_date({0}, {1}, {2})", k.DATE, OUT_OF_BOUNDS, *fields)


@function(
    "make_timestamp try_make_timestamp make_timestamp_ltz try_make_timestamp_ltz "
    "make_timestamp_ntz try_make_timestamp_ntz",
    "*fields: any",
    in_python=False,
)
def _make_timestamp(site: Site, *fields: Expr) -> Expr:
    zoned, count = not site.name.endswith("ntz"), len(fields)
    if count == 6 or (count == 7 and zoned):
        numbers = [site.expect(each, "int") for each in fields[:5]]
        valid = "{3} BETWEEN 0 AND 23 AND {4} BETWEEN 0 AND 59 AND {5} BETWEEN 0 AND 60"
        micros = f"({{3}} * 60 + {{4}})::BIGINT * 60000000 + {_MICROS % 5}"
        code = (
            f"CASE WHEN {valid} THEN make_date({{0}}, {{1}}, {{2}}) + to_microseconds({micros}) END"
        )
        numbers.append(as_seconds(site, fields[5]))
        clock, zone = checked(site, code, k.TIMESTAMP_NTZ, OUT_OF_BOUNDS, *numbers), fields[6:]
    elif count == 2 or (count in (1, 3) and zoned):
        time = site.expect(fields[1], "time") if count > 1 else Literal(0, t.TimeType())
        clock = site.native("({0} + {1})", k.TIMESTAMP_NTZ, site.expect(fields[0], "date"), time)
        zone = fields[2:]
    else:
        raise site.wrong_count(count, "six fields, or a date and a time" + ", and a zone" * zoned)
    _label_as_spark(site, count)
    if zone:
        return _rezoned(site, clock, site.expect(zone[0], "string"), k.TIMESTAMP)
    return site.cast(clock, k.TIMESTAMP) if zoned else clock


def _label_as_spark(site: Site, count: int) -> None:
    if site.name == "try_make_timestamp" and count == 7:
        del site.labels[6:]
    elif site.name == "make_timestamp_ltz" and count < 6:
        site.label = f"make_timestamp({', '.join(site.labels)})"
    elif site.name == "try_make_timestamp_ntz" and count < 6:
        site.label = f"{site.name}(make_timestamp_ntz({', '.join(site.labels)}))"


@function("py:make_timestamp_ltz py:try_make_timestamp_ltz", f"{_FIELDS}, timezone: any = ?")
@function(
    "py:make_timestamp py:try_make_timestamp",
    f"{_ANY_FIELDS}, timezone: any = ?, date: any = ?, time: any = ?",
)
@function(
    "py:make_timestamp_ntz py:try_make_timestamp_ntz",
    f"{_ANY_FIELDS}, date: any = ?, time: any = ?",
)
def _make_timestamp_by_keywords(site: Site, *given: Expr | None) -> Expr:
    """The timestamp with these fields, or with this date and time."""
    fields = [each for each in given if each is not None]
    if len(fields) > 7:
        # The arguments before the last that was passed have been filled in with nulls.
        if any(each.type != k.NULL for each in fields[:6]):
            raise site.mismatch("it takes either the six fields, or `date` and `time`")
        places = [len(given) - 2, len(given) - 1]
        places += [6] * (len(given) == 9 and fields[6].type != k.NULL)
        places = [at for at in places if at < len(fields)]
        fields, site.labels = [fields[at] for at in places], [site.labels[at] for at in places]
    return _make_timestamp(site, *fields)


@function("make_interval try_make_interval", f"{_YEARS}, {_DAYS}, secs: any = ?", in_python=False)
@function("py:make_interval py:try_make_interval", f"{_YEARS}, {_DAYS}, secs: any = 0")
def _make_interval(site: Site, *fields: Expr | None) -> Expr:
    """The calendar interval with these fields."""
    micros = f"({{4}}::BIGINT * 60 + {{5}}) * 60000000 + {_MICROS % 6}"
    code = f"to_months({{0}} * 12 + {{1}}) + to_days({{2}} * 7 + {{3}}) + to_microseconds({micros})"
    return checked(site, code, k.CALENDAR, _TOO_LONG, *_with_seconds(site, fields))


@function("make_dt_interval", f"{_DAYS}, secs: any = ?", in_python=False)
@function("py:make_dt_interval", f"{_DAYS}, secs: any = 0")
def _make_day_time(site: Site, *fields: Expr | None) -> Expr:
    """The interval of so many days, hours, minutes and seconds."""
    site.mode = "ansi"
    code = f"(({{0}}::BIGINT * 24 + {{1}}) * 60 + {{2}}) * {UNIT_SIZES['minute']} + {_MICROS % 3}"
    return checked(site, code, k.DAY_TIME, _TOO_LONG, *_with_seconds(site, fields))


@function("make_ym_interval", "years: int = 0, months: int = 0")
def _make_year_month(site: Site, years: Expr, months: Expr) -> Expr:
    """The interval of so many years and months."""
    site.mode = "ansi"
    return checked(site, "{0}::BIGINT * 12 + {1}", k.YEAR_MONTH, _TOO_LONG, years, months)


def _with_seconds(site: Site, fields: Sequence[Expr | None]) -> list[Expr]:
    if fields[-1] is None:
        site.labels.append("0.000000")
    seconds = as_seconds(site, fields[-1] or Literal(Decimal(0), t.DecimalType(1, 0)), 18)
    return [*filter(None, fields[:-1]), seconds]


@function("from_utc_timestamp to_utc_timestamp", "timestamp: timestamp, tz: lit string")
def _shift_zone(site: Site, moment: Expr, zone: Expr) -> Expr:
    """The timestamp moved by a zone's offset: forward from UTC, or back to it."""
    kind = k.TIMESTAMP_NTZ if site.name.startswith("from") else k.TIMESTAMP
    return site.native("{0}", k.TIMESTAMP, _rezoned(site, moment, zone, kind), strict=True)


@function("convert_timezone", "a: any, b: any, c: any = ?", in_python=False)
def _convert_timezone(site: Site, source: Expr, target: Expr, clock: Expr | None) -> Expr:
    if clock is None:
        source, target, clock = Literal(site.settings.zone, k.STRING), source, target
        site.labels.insert(0, "current_timezone()")
    clock = site.expect(clock, "timestamp_ntz")
    instant = _rezoned(site, clock, site.expect(source, "string"), k.TIMESTAMP)
    return _rezoned(site, instant, site.expect(target, "string"), k.TIMESTAMP_NTZ)


@function("py:convert_timezone", "sourceTz: any, targetTz: any, sourceTs: any")
def _convert_from_session(site: Site, source: Expr, target: Expr, clock: Expr) -> Expr:
    """What the clocks of one zone show when those of another, or the session's, show `sourceTs`."""
    if source.type != k.NULL:
        return _convert_timezone(site, source, target, clock)
    del site.labels[0]
    return _convert_timezone(site, target, clock, None)


def _rezoned(site: Site, moment: Expr, zone: Expr, kind: t.DataType) -> Expr:
    """The instant of a zone's clock, or its clock at an instant: whichever `kind` is."""
    to_instant = kind == k.TIMESTAMP
    if not zone.is_constant:
        shift = _to_instant if to_instant else _to_clock
        return clocks.from_micros(site.per_row(shift, k.LONG, clocks.micros_of(moment), zone), kind)
    if (name := site.constant(zone).value) is None:
        return Literal(None, kind)
    return clocks.instant_of(moment, name) if to_instant else clocks.clock_of(moment, name)


def _to_clock(micros: int, zone: str) -> int:
    offset = far_clock(micros, clocks.zone_named(zone))[0].utcoffset()
    return micros + (offset // MICROSECOND if offset else 0)


def _to_instant(micros: int, zone: str) -> int:
    offset = far_clock(micros, UTC)[0].replace(tzinfo=clocks.zone_named(zone)).utcoffset()
    return micros - (offset // MICROSECOND if offset else 0)
