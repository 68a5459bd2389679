"""Casts of text. The kernel's own accept much that Spark's do not, so each is behind a pattern."""

from __future__ import annotations

import datetime as dt
import re
from functools import partial
from typing import TYPE_CHECKING

from lineal.sql import errors
from lineal.sql.kernel.types import kernel_type
from lineal.sql.library.clocks import instant_of
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.literals import EPOCH_DAY, parse_interval
from lineal.sql.plans.logic import coalesce, raising
from lineal.types import datatypes as t
from lineal.types.zones import parse_zone, to_micros

if TYPE_CHECKING:
    from lineal.sql.library.site import Site

_BLANK = r"[\x00-\x20\x7f]*"
_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_DAY = r"\+?(\d{4,7})(?:-(\d\d?)(?:-(\d\d?)%s)?)?"
_DATE = re.compile(_BLANK + _DAY % r"(?:[ T].*)?" + _BLANK, re.ASCII | re.DOTALL)
_CLOCK = r"(?:[ T](\d\d?)(?::(\d\d?)(?::(\d\d?)(?:\.(\d*))?\s*([A-Z+-]\S*)?)?)?)?"
_MOMENT = re.compile(_BLANK + _DAY % _CLOCK + _BLANK, re.ASCII)
_ISO_DAY = r"[1-9]\d\d\d-\d\d-\d\d"
_ISO_MOMENT = _ISO_DAY + r"([ T]([01]\d|2[0-3]):\d\d:\d\d(\.\d\d?\d?\d?\d?\d?)?)?"


def parsed(site: Site, text: Expr, kind: t.DataType, mode: str) -> Expr | None:
    if kind == k.BINARY:
        return site.native("encode({0})", kind, text, name="cast", strict=True)

    def checked(text: Expr) -> Expr:
        value = _attempt(site, text, kind, mode)
        shown = f"cast({{0}} as {kind.simpleString()})"
        code = "{1}"
        if mode == "ansi":
            message = f"'[CAST_INVALID_INPUT] The text ''', {{0}}, ''' is no {k.type_sql(kind)}. Use try_cast to get null'"
            code = f"coalesce({{1}}, CASE WHEN {{0}} IS NOT NULL THEN {raising(_error(kind), message)} END)"
        return site.native(code, kind, text, value, nullable=True, name="cast", text=shown)

    return None if isinstance(kind, (*k.NESTED, t.NullType)) else site.let(text, checked)


def _error(kind: t.DataType) -> type[Exception]:
    if isinstance(kind, t.NumericType):
        return errors.NumberFormatException
    return errors.SparkRuntimeException if kind == k.BOOLEAN else errors.DateTimeException


def _attempt(site: Site, text: Expr, kind: t.DataType, mode: str) -> Expr:
    """The value, or null."""
    target = kernel_type(kind)
    native = partial(site.native, nullable=True, name="parse")

    def matched(pattern: str, rest: str = "") -> str:
        return f"regexp_extract({{0}}, '^{_BLANK}({pattern}){rest}{_BLANK}$', 1)"

    def plainly(pattern: str) -> str:
        return (
            f"CASE WHEN regexp_full_match({{0}}, '{pattern}') THEN TRY_CAST({{0}} AS {target}) END"
        )

    match kind:
        case t.IntegralType():
            digits = matched(r"[+-]?\d+", r"(?:\.\d*)?" * (mode == "legacy"))
            return native(
                f"coalesce({plainly('-?[0-9]+')}, TRY_CAST({digits} AS {target}))", kind, text
            )
        case t.DecimalType():
            number = matched(_NUMBER)
            if mode == "ansi":  # then a number that is too large is an overflow
                return native(f"nullif({number}, '')", kind, text)
            return native(f"TRY_CAST({number} AS {target})", kind, text)
        case t.FloatType() | t.DoubleType():
            number, word = matched(_NUMBER, "[dDfF]?"), matched("(?i:[+-]?inf(?:inity)?|nan)")
            others = f"TRY_CAST({number} || {word} AS {target})"
            return native(f"coalesce({plainly('-?[0-9]+[.]?[0-9]*')}, {others})", kind, text)
        case t.BooleanType():
            yes, no = matched("(?i:t|true|y|yes|1)"), matched("(?i:f|false|n|no|0)")
            return native(
                f"CASE WHEN {yes} <> '' THEN true WHEN {no} <> '' THEN false END", kind, text
            )
        case t.DateType():
            return site.per_row(parse_date, kind, text, fast=plainly(_ISO_DAY), nullable=True)
        case t.TimestampNTZType():
            return site.per_row(_parse_moment, kind, text, fast=plainly(_ISO_MOMENT), nullable=True)
        case t.TimestampType():
            zone = site.settings.zone
            usual = instant_of(native(plainly(_ISO_MOMENT), k.TIMESTAMP_NTZ, text), zone)
            # It is only reached for what the usual form does not cover.
            rare = site.per_row(_parse_moment, kind, text, Literal(zone, k.STRING), fast="NULL")
            return coalesce(usual, rare)
        case t.TimeType():
            return native(plainly(r"\s*([01]?\d|2[0-3]):\d\d?(:\d\d?(\.\d*)?)?\s*"), kind, text)
    if isinstance(kind, t.AnsiIntervalType):
        units = Literal(kind.simpleString(), k.STRING)
        return native("{0}", kind, site.per_row(_parse_interval, k.LONG, text, units))
    raise site.unsupported(f"text as {k.type_sql(kind)}")


def parse_date(text: str) -> int | None:
    """Days since 1970."""
    try:
        found = _DATE.fullmatch(text)
        return found and dt.date(*(int(n or 1) for n in found.groups())).toordinal() - EPOCH_DAY
    except ValueError:
        return None


def _parse_moment(text: str, zone: str | None = None) -> int | None:
    """Microseconds since 1970. Without a `zone`, of a clock, and any zone in the text is dropped."""
    if not (found := _MOMENT.fullmatch(text)):
        return None
    year, month, day = (int(n or 1) for n in found.groups()[:3])
    hour, minute, second = (int(n or 0) for n in found.groups()[3:6])
    try:
        micros = int((found[7] or "")[:6].ljust(6, "0"))
        own = parse_zone(found[8] or zone or "UTC")
        clock = dt.datetime(year, month, day, hour, minute, second, micros)
        return to_micros(clock, own if zone else dt.UTC)
    except ValueError:
        return None


def _parse_interval(text: str, units: str) -> int | None:
    found = re.fullmatch(r"(?i)\s*interval\s+([+-]?)'(.*)'\s+(.*?)\s*", text)
    try:
        kind = t.DataType.fromDDL(f"interval {found[3]}" if found else units)
        amount: int = parse_interval(found[2] if found else text, kind).value
    except (ValueError, errors.ParseException):
        return None
    if type(kind) is not type(t.DataType.fromDDL(units)):
        return None
    return -amount if found and found[1] == "-" else amount
