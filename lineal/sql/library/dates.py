"""The present, and the fields of dates, timestamps, times and intervals."""

from lineal.sql.errors import AnalysisException
from lineal.sql.library.clocks import micros_of
from lineal.sql.library.registry import function, native
from lineal.sql.library.site import Site
from lineal.sql.library.time_arithmetic import calendar_parts
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import NOW, Expr, Literal
from lineal.sql.plans.literals import UNIT_SIZES
from lineal.types import datatypes as t

SECONDS = t.DecimalType(8, 6)
_OF_DATES = {
    "year": "year({0})",
    "yearofweek": "isoyear({0})",
    "quarter": "quarter({0})",
    "month": "month({0})",
    "week": "weekofyear({0})",
    "day": "day({0})",
    "dayofweek": "(dayofweek({0}) + 1)",
    "dayofweek_iso": "isodow({0})",
    "doy": "dayofyear({0})",
}
_SPELLINGS = {
    "year": "y years yr yrs",
    "quarter": "qtr",
    "month": "mon mons months",
    "week": "w weeks",
    "day": "d days",
    "dayofweek": "dow",
    "dayofweek_iso": "dow_iso",
    "hour": "h hours hr hrs",
    "minute": "m min mins minutes",
    "second": "s sec seconds secs",
}
_FIELDS = {other: name for name, others in _SPELLINGS.items() for other in others.split()}
# How many of a field make the next larger one.
_LIMITS = {"month": 12, "hour": 24, "minute": 60}

for _names, _field, _doc in (
    ("year", "year", "The year of a date."),
    ("quarter", "quarter", "The quarter of the year, from 1."),
    ("month", "month", "The month of a date, from 1."),
    ("weekofyear", "week", "The ISO week: weeks start on Monday, and the first has a Thursday."),
    ("day dayofmonth", "day", "The day of the month."),
    ("dayofweek", "dayofweek", "The day of the week, from 1 for Sunday."),
    ("dayofyear", "doy", "The day of the year, from 1."),
):
    native(_names, "col: date", k.INT, _OF_DATES[_field], _doc)
native("weekday", "col: date", k.INT, "(isodow({0}) - 1)", "The weekday, from 0 for Monday.")
native("dayname", "col: date", k.STRING, "left(dayname({0}), 3)", "The weekday, such as Mon.")
native("monthname", "col: date", k.STRING, "left(monthname({0}), 3)", "The month, such as Jan.")


@function("hour minute second", "col: timestamp|timestamp_ntz|time")
def _clock_field(site: Site, col: Expr) -> Expr:
    """That field of a timestamp or a time."""
    return site.native(f"{site.name}({{0}})", k.INT, _clock(site, col), strict=True)


def _clock(site: Site, value: Expr) -> Expr:
    return value if isinstance(value.type, t.TimeType) else site.cast(value, k.TIMESTAMP_NTZ)


@function("extract datepart", "field: const string, source: any")
@function("date_part", "field: const string, source: any")
def _extract(site: Site, field: Literal, source: Expr) -> Expr:
    """A field of a date, a timestamp, a time or an interval, such as its year."""
    if site.name != "date_part":
        site.label = "{}({} FROM {})".format(site.name, *site.labels)
    if field.value is None:
        return Literal(None, k.DOUBLE)
    name = _FIELDS.get(field.value.lower(), field.value.lower())
    if isinstance(source.type, k.INTERVALS):
        if made := _of_interval(site, name, source):
            return made
    elif name in ("hour", "minute"):
        return site.apply(name, source)
    elif name == "second":
        clock = _clock(site, site.expect(source, "timestamp", "timestamp_ntz", "time"))
        return site.native("CAST(microsecond({0}) AS DECIMAL(8,0)) * 0.000001", SECONDS, clock)
    elif name in _OF_DATES and not isinstance(source.type, t.TimeType):
        return site.native(_OF_DATES[name], k.INT, site.expect(source, "date"), name=name)
    raise AnalysisException(
        f"[INVALID_EXTRACT_FIELD] {k.type_sql(source.type)} has no field {field.value!r}"
    )


def _of_interval(site: Site, name: str, span: Expr) -> Expr | None:
    if isinstance(span.type, t.AnsiIntervalType):
        if name not in span.type.UNITS[span.type.startField : span.type.endField + 1]:
            return None
    elif name in UNIT_SIZES:
        months, days, micros = calendar_parts(site, span)
        if name == "day":
            return site.native(f"({{0}} + {{1}} // {UNIT_SIZES[name]})", k.INT, days, micros)
        span = months if name in ("year", "month") else micros
    else:
        return None
    if name == "second":
        return site.native("CAST({0} % 60000000 AS DECIMAL(8,0)) * 0.000001", SECONDS, span)
    if name in _LIMITS:
        return site.native(f"({{0}} // {UNIT_SIZES[name]} % {_LIMITS[name]})", k.BYTE, span)
    return site.native(f"({{0}} // {UNIT_SIZES[name]})", k.INT, span)


@function("current_timestamp now", "")
def _now(site: Site) -> Expr:
    """When the query began to run."""
    return site.native("make_timestamp(epoch_us(now()))", k.TIMESTAMP, traits=NOW, name="now")


@function("current_date curdate", "", label="current_date()")
def _today(site: Site) -> Expr:
    """The day on which the query began to run."""
    return site.cast(_now(site), k.DATE)


@function("localtimestamp", "")
def _local_now(site: Site) -> Expr:
    """What the session's clocks showed when the query began to run."""
    return site.cast(_now(site), k.TIMESTAMP_NTZ)


@function("localtime", "precision: const int = 6", in_python=False)
@function("current_time", "precision: const int = 6")
def _time_now(site: Site, precision: Literal) -> Expr:
    """The time of day at which the query began to run."""
    if precision.value != 6:
        raise site.unsupported("a precision other than 6")
    return site.native("make_timestamp({0})", t.TimeType(), micros_of(_local_now(site)))


@function("current_timezone", "")
def _zone(site: Site) -> Expr:
    """The session's time zone."""
    return Literal(site.settings.zone, k.STRING)
