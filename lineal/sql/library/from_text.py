"""Casts of text. The kernel's own accept much that Spark's do not, so each is behind a pattern."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING, Any

from lineal.sql import errors
from lineal.sql.kernel.types import kernel_type
from lineal.sql.library.clocks import from_micros, instant_of
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.literals import EPOCH_DAY, UNIT_SIZES, interval_fields, parse_interval
from lineal.sql.plans.logic import case, coalesce, raising
from lineal.types import datatypes as t
from lineal.types.zones import (
    CYCLE_DAYS,
    CYCLE_MICROS,
    CYCLE_YEARS,
    cycles_beyond,
    parse_zone,
    to_micros,
)

if TYPE_CHECKING:
    from lineal.sql.library.site import Site

_BLANK = r"[\x00-\x20\x7f]*"
_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_UP_TO_NINE = r"\d?" * 9
_HEX = r"[+-]?0[xX](?:[0-9a-fA-F]+\.?[0-9a-fA-F]*|\.[0-9a-fA-F]+)[pP][+-]?\d+"
_DAY = r"([+-]?\d{4,7})(?:-(\d\d?)(?:-(\d\d?)%s)?)?"
_DATE = re.compile(_BLANK + _DAY % r"(?:[ T].*)?" + _BLANK, re.ASCII | re.DOTALL)
_CLOCK = r"(\d\d?)(?::(\d\d?)(?::(\d\d?)(?:\.(\d*))?\s*([A-Za-z+-]\S*)?)?)?"
_MOMENT = re.compile(_BLANK + _DAY % f"(?:[ T]{_CLOCK})?" + _BLANK, re.ASCII)
_TODAY = re.compile(rf"{_BLANK}(?:T|(?=\d\d?:)){_CLOCK}{_BLANK}", re.ASCII)
_ISO_CLOCK = r"\d\d\d\d-\d\d-\d\d[ T](?:[01]\d|2[0-3]):\d\d:[0-5]\d(?:\.\d+)?"
_ISO_MOMENT = rf"\d\d\d\d-\d\d-\d\d|{_ISO_CLOCK}"
_ISO_INSTANT = rf"{_ISO_CLOCK}(?:Z|[+-](?:0\d|1[0-7])(?::?[0-5]\d)?)"
# Text that does not start like this is no date, which spares Python most that is invalid.
_HOPEFUL = rf"^{_BLANK}(?:[+-]?\d\d\d\d+(?:-|{_BLANK}$)|T\d|\d\d?:)"


def parsed(site: Site, text: Expr, kind: t.DataType, mode: str) -> Expr | None:
    if kind == k.BINARY:
        return site.native("encode({0})", kind, text, name="cast", strict=True)

    def checked(text: Expr) -> Expr:
        value = _attempt(site, text, kind, mode)
        shown = f"cast({{0}} as {kind.simpleString()})"
        code = "{1}"
        if mode == "ansi" or (mode == "legacy" and isinstance(kind, t.AnsiIntervalType)):
            error = raising(_error(kind), _invalid(kind))
            code = f"coalesce({{1}}, CASE WHEN {{0}} IS NOT NULL THEN {error} END)"
        return site.native(code, kind, text, value, nullable=True, name="cast", text=shown)

    return None if isinstance(kind, (*k.NESTED, t.NullType)) else site.let(text, checked)


def _invalid(kind: t.DataType) -> str:
    spanning = isinstance(kind, t.AnsiIntervalType)
    condition = "INVALID_INTERVAL_FORMAT" if spanning else "CAST_INVALID_INPUT"
    advice = "Use try_cast to get null"
    return f"'[{condition}] The text ''', {{0}}, ''' is no {k.type_sql(kind)}. {advice}'"


def _error(kind: t.DataType) -> type[Exception]:
    if isinstance(kind, t.NumericType):
        return errors.NumberFormatException
    if isinstance(kind, t.AnsiIntervalType):
        return errors.IllegalArgumentException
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

    # The kernel's reading is right if it writes the value back as the same text.
    canonical = (
        "invoke(lambda v: CASE WHEN CAST(v AS VARCHAR) = {0} THEN v END, "
        f"TRY_CAST({{0}} AS {target}))"
    )

    def in_python(start: str, parse: Callable[..., Any], result: t.DataType, *more: Expr) -> Expr:
        hopeful = native(f"regexp_matches({{0}}, '{start}')", k.BOOLEAN, text)
        value = site.per_row(parse, result, text, *more, fast="NULL", nullable=True)
        return case([(hopeful, value)], Literal(None, result))

    match kind:
        case t.IntegralType():
            digits = matched(r"[+-]?\d+", r"(?:\.\d*)?" * (mode == "legacy"))
            others = f"TRY_CAST({digits} AS {target})"
            if mode == "legacy":
                fraction = rf"regexp_full_match({{0}}, '{_BLANK}[+-]?\.\d*{_BLANK}')"
                others += f", CASE WHEN {fraction} THEN 0 END"
            return native(f"coalesce({canonical}, {others})", kind, text)
        case t.DecimalType():
            text, number = decimal_ready(site, text, kind), matched(_NUMBER)
            # In ANSI mode a number that is too large is an overflow.
            others = f"nullif({number}, '')" if mode == "ansi" else number
            others = f"{'CAST' if mode == 'ansi' else 'TRY_CAST'}({others} AS {target})"
            usual = "regexp_full_match({0}, '-?[0-9]+[.]?[0-9]*')"
            usual = f"CASE WHEN {usual} THEN {decimal_code('{0}', kind)} END"
            return native(f"coalesce({usual}, {others})", kind, text)
        case t.FloatType() | t.DoubleType():
            number = matched(_NUMBER, "[dDfF]?")
            word = matched("(?i:[+-]?inf(?:inity)?|nan)|[+-]NaN")
            numeral = "({0} >= '0' AND {0} < ':' OR {0} >= '-0' AND {0} < '-:')"
            usual = f"CASE WHEN {numeral} AND NOT contains({{0}}, '_') THEN {{0}} END"
            code = f"TRY_CAST({usual} AS {target}), TRY_CAST({number} || {word} AS {target})"
            hexadecimal = in_python(f"^{_BLANK}[+-]?0[xX]", _parse_hexadecimal, k.DOUBLE)
            return coalesce(native(f"coalesce({code})", kind, text), site.cast(hexadecimal, kind))
        case t.BooleanType():
            yes, no = matched("(?i:t|true|y|yes|1)"), matched("(?i:f|false|n|no|0)")
            return native(
                f"CASE WHEN {yes} <> '' THEN true WHEN {no} <> '' THEN false END", kind, text
            )
        case t.DateType():
            usual = f"CASE WHEN strlen({{0}}) = 10 THEN {canonical} END"
            start = usual.replace("{0}", "left({0}, 10)")
            timed = f"CASE WHEN substr({{0}}, 11, 1) IN (' ', 'T') THEN {start} END"
            rare = native("make_date({0})", kind, in_python(_HOPEFUL, parse_date, k.INT))
            return coalesce(native(f"coalesce({usual}, {timed})", kind, text), rare)
        case t.TimestampNTZType():
            rare = from_micros(in_python(_HOPEFUL, parse_moment, k.LONG), kind)
            return coalesce(native(plainly(_ISO_MOMENT), kind, text), rare)
        case t.TimestampType():
            zone = site.settings.zone
            local = instant_of(native(plainly(_ISO_MOMENT), k.TIMESTAMP_NTZ, text), zone)
            zoned = plainly(_ISO_INSTANT).replace("AS TIMESTAMP", "AS TIMESTAMPTZ")
            rare = in_python(_HOPEFUL, parse_moment, k.LONG, Literal(zone, k.STRING))
            instant = native(f"make_timestamp(epoch_us({zoned}))", kind, text)
            return coalesce(local, instant, from_micros(rare, kind))
        case t.CalendarIntervalType():
            return site.per_row(_parse_calendar_interval, kind, text, nullable=True)
        case t.TimeType():
            plain = native(plainly(r"([01]\d|2[0-3]):\d\d:\d\d(\.\d+)?"), kind, text)
            return coalesce(plain, in_python(rf"^{_BLANK}T?\d", _parse_time, kind))
    if isinstance(kind, t.AnsiIntervalType):
        units = Literal(kind.simpleString(), k.STRING)
        return native(
            "{0}", kind, site.per_row(_parse_interval, k.LONG, text, units, nullable=True)
        )
    raise site.unsupported(f"text as {k.type_sql(kind)}")


def decimal_code(numeral: str, kind: t.DecimalType) -> str:
    """The decimal that a numeral spells, or null. The kernel is slow to read over 18 digits."""
    target, scale = kernel_type(kind), min(kind.scale, 9)
    code = f"TRY_CAST({numeral} AS {target})"
    if kind.precision <= 18:
        return code
    narrow = f"TRY_CAST(TRY_CAST({numeral} AS DECIMAL(18,{scale})) AS {target})"
    if scale < kind.scale:
        exact = rf"regexp_full_match({numeral}, '-?\d+(\.{_UP_TO_NINE})?')"
        narrow = f"CASE WHEN {exact} THEN {narrow} END"
    return f"coalesce({narrow}, {code})"


def decimal_ready(site: Site, text: Expr, kind: t.DecimalType) -> Expr:
    """The kernel reads no exponent into a decimal that has no digit before its point."""
    if kind.precision > kind.scale:
        return text
    plain = "CASE WHEN NOT contains(lower({0}), 'e') THEN {0} END"
    return site.per_row(_without_exponent, k.STRING, text, fast=plain)


def _without_exponent(text: str) -> str:
    found = re.fullmatch(f"{_BLANK}({_NUMBER}){_BLANK}", text, re.ASCII)
    if not found or len(found[1].lower().partition("e")[2]) > 5:
        return text
    return f"{Decimal(found[1]):f}"


def parse_date(text: str) -> int | None:
    """Days since 1970."""
    if not (found := _DATE.fullmatch(text)):
        return None
    year, month, day = (int(n or 1) for n in found.groups())
    cycles = cycles_beyond(year)
    try:
        near = dt.date(year - cycles * CYCLE_YEARS, month, day)
    except ValueError:
        return None
    days = near.toordinal() - EPOCH_DAY + cycles * CYCLE_DAYS
    return days if abs(days) < (1 << 31) - 1 else None


def parse_moment(text: str, zone: str | None = None) -> int | None:
    """Microseconds since 1970. Without a `zone` they are a clock's, whatever the text names."""
    found = _MOMENT.fullmatch(text) or (_TODAY.fullmatch(text) if zone else None)
    if not found:
        return None
    *day, hour, minute, second, fraction, named = found.groups()
    try:
        own = parse_zone(named or zone or "UTC")
        year, month, date = [int(n or 1) for n in day] or dt.datetime.now(own).timetuple()[:3]
        cycles = cycles_beyond(year)
        time = int(hour or 0), int(minute or 0), int(second or 0), _micros(fraction)
        clock = dt.datetime(year - cycles * CYCLE_YEARS, month, date, *time)
    except ValueError:
        return None
    micros = to_micros(clock, own if zone else dt.UTC) + cycles * CYCLE_MICROS
    return micros if abs(micros) < (1 << 63) - 1 else None


def _parse_time(text: str) -> dt.time | None:
    half = re.fullmatch(rf"(?is)(.*?)\s*([AP])M{_BLANK}", text)
    if not (found := _TODAY.fullmatch(half[1] if half else text)) or found[5]:
        return None
    hour, minute, second = (int(n or 0) for n in found.groups()[:3])
    if half:
        hour = hour % 12 + 12 * (half[2] in "pP") if 1 <= hour <= 12 else -1
    try:
        return dt.time(hour, minute, second, _micros(found[4]))
    except ValueError:
        return None


def _micros(fraction: str | None) -> int:
    return int((fraction or "")[:6].ljust(6, "0"))


def _parse_hexadecimal(text: str) -> float | None:
    found = re.fullmatch(f"{_BLANK}({_HEX})[dDfF]?{_BLANK}", text, re.ASCII)
    try:
        return float.fromhex(found[1]) if found else None
    except OverflowError:
        return float("-inf" if text.lstrip().startswith("-") else "inf")


def _parse_calendar_interval(text: str) -> tuple[int, int, int] | None:
    """Months, days and nanoseconds."""
    if not (fields := interval_fields(text)):
        return None
    months = fields.pop("year", 0) + fields.pop("month", 0)
    days = fields.pop("day", 0) // UNIT_SIZES["day"]
    nanos = sum(fields.values()) * 1000
    return (
        (months, days, nanos) if max(abs(months), abs(days), abs(nanos) >> 32) < 1 << 31 else None
    )


def _parse_interval(text: str, units: str) -> int | None:
    found = re.fullmatch(r"(?i)\s*interval\s+([+-]?)'(.*)'\s+(.*?)\s*", text)
    try:
        kind = t.DataType.fromDDL(f"interval {found[3]}" if found else units)
        amount: int = parse_interval(found[2] if found else text, kind).value
    except (ValueError, errors.ParseException):
        return None
    if kind != t.DataType.fromDDL(units):
        return None
    return -amount if found and found[1] == "-" else amount
