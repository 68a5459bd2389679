"""The functions that read and write dates, timestamps and times by a pattern."""

from lineal.sql.errors import DateTimeException
from lineal.sql.library.clocks import micros_of
from lineal.sql.library.date_patterns import compiled, read, written
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.logic import raising
from lineal.types import datatypes as t

_USUAL = "'yyyy-MM-dd HH:mm:ss'"
_MOMENT = "string|date|timestamp|timestamp_ntz"
_TIME = t.TimeType()


@function("date_format", "date: timestamp|time, format: lit string")
def _date_format(site: Site, moment: Expr, pattern: Expr) -> Expr:
    """A date, a timestamp or a time as text, by a pattern such as `dd.MM.yyyy`."""
    if moment.type != _TIME:
        return written(site, moment, pattern, site.settings.zone)
    if text := site.constant(pattern, "the pattern for a time").value:
        for field in compiled(text).fields:
            if field.key and field.key not in "HkKhmsSa":
                raise site.mismatch(f"a time has no field {field.letters!r}")
    instant = site.native("make_timestamp({0})", k.TIMESTAMP, micros_of(moment))
    return written(site, instant, pattern, "UTC")


@function("from_unixtime", f"timestamp: long, format: lit string = {_USUAL}")
def _from_unixtime(site: Site, seconds: Expr, pattern: Expr) -> Expr:
    """The seconds since the start of 1970 as text, on the session's clocks."""
    text = written(site, site.apply("timestamp_seconds", seconds), pattern, site.settings.zone)
    return _nullable(site, text)


def _nullable(site: Site, value: Expr) -> Expr:
    return value if value.nullable else site.native("{0}", value.type, value, nullable=True)


def _mode(site: Site) -> str:
    return "try" if site.name.startswith("try_") else site.mode


def _required(site: Site, value: Expr, condition: str, text: Expr, pattern: Expr) -> Expr:
    message = f"'[{condition}] The text ''', {{1}}, ''' does not spell a time like ', {{2}}"
    error = raising(DateTimeException, f"{message}, '. Use a try_ function to get null'")
    code = f"coalesce({{0}}, CASE WHEN {{1}} IS NOT NULL AND {{2}} IS NOT NULL THEN {error} END)"
    return site.native(code, value.type, value, text, pattern, nullable=True, text="{0}")


def _moment(site: Site, value: Expr, pattern: Expr, kind: t.DataType) -> Expr:
    if isinstance(value.type, k.DATETIMES):
        return site.cast(value, kind)

    def parse(text: Expr) -> Expr:
        made = read(site, text, pattern, kind, site.settings.zone)
        if _mode(site) != "ansi":
            return made
        return _required(site, made, "CANNOT_PARSE_TIMESTAMP", text, pattern)

    return site.let(site.expect(value, "string"), parse)


@function("to_date try_to_date", f"col: {_MOMENT}, format: lit string = ?")
def _to_date(site: Site, col: Expr, pattern: Expr | None) -> Expr:
    """The date that a text spells: as a cast reads it, or by a pattern such as `dd/MM/yyyy`."""
    if pattern and col.type == k.STRING:
        # Only a text that names an offset can be of another day in the session's zone.
        known = pattern.is_constant and site.constant(pattern).value
        plain = known and not compiled(known, reading=True).has_zone
        col = _moment(site, col, pattern, k.TIMESTAMP_NTZ if plain else k.TIMESTAMP)
    return _nullable(site, site.cast(col, k.DATE, _mode(site)))


@function("to_timestamp", "col: any, format: lit string = ?")
@function("try_to_timestamp", "col: any, format: string = ?")
@function("to_timestamp_ltz to_timestamp_ntz", f"timestamp: {_MOMENT}, format: string = ?")
def _to_timestamp(site: Site, col: Expr, pattern: Expr | None) -> Expr:
    """The timestamp that a text spells: as a cast reads it, or by a pattern."""
    kind = k.TIMESTAMP_NTZ if site.name.endswith("ntz") else k.TIMESTAMP
    if pattern:
        return _nullable(site, _moment(site, col, pattern, kind))
    if not isinstance(col.type, t.NumericType):
        col = site.expect(col, *_MOMENT.split("|"))
    return _nullable(site, site.cast(col, kind, _mode(site)))


@function("unix_timestamp", f"timestamp: {_MOMENT} = ?, format: lit string = {_USUAL}")
@function("to_unix_timestamp", f"timestamp: {_MOMENT}, format: string = {_USUAL}")
def _unix_timestamp(site: Site, moment: Expr | None, pattern: Expr) -> Expr:
    """The seconds since the start of 1970 of a timestamp or its text; by default, of now."""
    if moment is None:
        moment = site.apply("now")
        site.labels.insert(0, "current_timestamp()")
    micros = micros_of(_moment(site, moment, pattern, k.TIMESTAMP))
    return site.native("({0} // 1000000)", k.LONG, micros, nullable=True)


@function("to_time", "str: string, format: string = ?")
@function("try_to_time", "str: string, format: string = ?")
def _to_time(site: Site, text: Expr, pattern: Expr | None) -> Expr:
    """The time of day that a text spells: as a cast reads it, or by a pattern."""
    if site.name == "try_to_time":
        site.label = f"try_to_time(to_time({', '.join(site.labels)}))"

    def parse(text: Expr) -> Expr:
        if pattern:
            made = site.native("{0}", _TIME, read(site, text, pattern, k.TIMESTAMP_NTZ, "UTC"))
        else:
            made = site.cast(text, _TIME, "try")
        shown = pattern or Literal("HH:mm:ss.SSSSSS", k.STRING)
        return (
            made
            if _mode(site) == "try"
            else _required(site, made, "CANNOT_PARSE_TIME", text, shown)
        )

    return site.let(text, parse)
