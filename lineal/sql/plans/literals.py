"""Literals from Python's values and from interval text, and the text that Spark gives them."""

import datetime as dt
import math
import numbers
import re
from decimal import Decimal
from typing import Any

from lineal.sql.errors import ParseException, PySparkTypeError, PySparkValueError
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Literal
from lineal.types import datatypes as t
from lineal.types.zones import parse_zone, to_clock, to_micros

EPOCH_DAY = dt.date(1970, 1, 1).toordinal()
MICROSECOND = dt.timedelta(microseconds=1)
# How many microseconds or months there are in each field of an interval.
UNIT_SIZES = {"year": 12, "month": 1, "day": 86_400_000_000, "hour": 3_600_000_000}
UNIT_SIZES |= {"minute": 60_000_000, "second": 1_000_000}
_OTHER_UNITS = {
    "week": ("day", Decimal(7)),
    "millisecond": ("second", Decimal("1e-3")),
    "microsecond": ("second", Decimal("1e-6")),
}
_SEPARATORS = {"month": "-", "hour": " ", "minute": ":", "second": ":"}


def literal_of(value: Any) -> Literal:
    """The literal for a Python value that is no container."""
    if type(value).__module__ == "numpy" and hasattr(value, "item"):
        value = value.item()
    match value:
        case None:
            return Literal(None, k.NULL)
        case bool():
            return Literal(value, k.BOOLEAN)
        case str():
            return Literal(value.encode().decode(), k.STRING)
        case numbers.Integral():
            for kind in k.INT, k.LONG:
                if fits(int(value), kind):
                    return Literal(int(value), kind)
            return literal_of(Decimal(int(value)))
        case Decimal():
            return _decimal(value)
        case numbers.Real():
            return Literal(float(value), k.DOUBLE)
        case bytes() | bytearray():
            return Literal(bytes(value), k.BINARY)
        case dt.datetime():
            return Literal(to_micros(value), k.TIMESTAMP)
        case dt.date():
            return Literal(value.toordinal() - EPOCH_DAY, k.DATE)
        case dt.time():
            since = dt.datetime.combine(dt.date.min, value, None) - dt.datetime.min
            return Literal(since // MICROSECOND, t.TimeType())
        case dt.timedelta():
            return Literal(value // MICROSECOND, k.DAY_TIME)
    raise PySparkTypeError(f"a {type(value).__name__} cannot be a literal: {value!r:.80}")


def fits(value: int, kind: t.IntegralType) -> bool:
    return -(1 << kind.bits - 1) <= value < 1 << kind.bits - 1


def _decimal(value: Decimal) -> Literal:
    exponent = value.as_tuple().exponent
    if isinstance(exponent, int):
        scale = max(0, -exponent)
        precision = max(value.adjusted() + 1 + scale if value else 1, scale)
        if precision <= t.MAX_PRECISION:
            return Literal(value, t.DecimalType(precision, scale))
    raise PySparkValueError(f"{value} does not fit in a decimal of {t.MAX_PRECISION} digits")


def parse_interval(text: str, kind: t.DataType | None = None) -> Literal:
    """From text like `1 day 2 hours`; or, if its type is given, like `1 02`."""
    if isinstance(kind, t.AnsiIntervalType):
        units = kind.UNITS[kind.startField : kind.endField + 1]
        pattern = r"\s*([+-]?)(\d+" + "".join(rf"){_SEPARATORS[u]}(\d\d?" for u in units[1:])
        found = re.fullmatch(pattern + (r"(?:\.\d{1,9})?" * ("second" in units)) + r")\s*", text)
        sizes = [UNIT_SIZES[unit] for unit in units]
        parts = [int(Decimal(n) * s) for n, s in zip(found.groups()[1:], sizes)] if found else []
        if found and all(part < limit for part, limit in zip(parts[1:], sizes)):
            return _interval(-sum(parts) if found[1] == "-" else sum(parts), kind, text)
    elif fields := interval_fields(text):
        for family in t.YearMonthIntervalType, t.DayTimeIntervalType:
            if fields.keys() <= set(family.UNITS):
                places = [family.UNITS.index(unit) for unit in fields]
                return _interval(sum(fields.values()), family(min(places), max(places)), text)
        raise ParseException(f"The interval {text!r} mixes months or years with smaller units")
    raise ParseException(f"[INVALID_INTERVAL_FORMAT] {text!r} is no such interval")


def interval_fields(text: str) -> dict[str, int]:
    """The months or microseconds in each field that `1 day 2 hours` names. None if it is bad."""
    term = r"\s*([+-]?)\s*(\d+\.?\d*|\.\d+)\s+([a-z]+?)s?\b"
    text = text.strip().lower().removeprefix("interval")
    fields: dict[str, int] = {}
    if re.fullmatch(f"(?:{term})+", text):
        for sign, number, word in re.findall(term, text):
            unit, factor = _OTHER_UNITS.get(word, (word, 1))
            if unit not in UNIT_SIZES or ("." in number and word != "second"):
                return {}
            amount = int(Decimal(sign + number) * factor * UNIT_SIZES[unit])
            fields[unit] = fields.get(unit, 0) + amount
    return fields


def _interval(amount: int, kind: t.AnsiIntervalType, text: str) -> Literal:
    if not fits(amount, k.LONG if isinstance(kind, t.DayTimeIntervalType) else k.INT):
        raise ParseException(f"[INVALID_INTERVAL_FORMAT] The interval {text!r} is too long")
    return Literal(amount, kind)


def interval_text(amount: int, kind: t.AnsiIntervalType) -> str:
    text, rest = "", abs(amount)
    for unit in kind.UNITS[kind.startField : kind.endField + 1]:
        number, rest = divmod(rest, UNIT_SIZES[unit])
        width = 1 if unit in ("year", "month", "day") else 2
        text += f"{_SEPARATORS[unit] if text else ''}{number:0{width}}"
        if unit == "second" and rest:
            text += f".{rest:06}".rstrip("0")
    units = kind.simpleString().upper().removeprefix("INTERVAL ")
    return f"INTERVAL '{'-' * (amount < 0)}{text}' {units}"


def double_text(value: float | Decimal) -> str:
    """As Java writes a double: in full from a thousandth up to ten million."""
    if not math.isfinite(value):
        return str(Decimal(value))
    number = Decimal(str(value)).normalize()
    if not value or -3 <= number.adjusted() < 7:
        return f"{number:f}" + ".0" * (number == number.to_integral())
    mantissa, _, exponent = f"{number:E}".partition("E")
    return f"{mantissa}{'' if '.' in mantissa else '.0'}E{int(exponent)}"


def literal_text(literal: Literal, zone: str = "UTC") -> str:
    """As it is in the name of a column."""
    value, kind = literal.value, literal.type
    match kind:
        case _ if value is None:
            return "NULL"
        case t.BooleanType():
            return str(value).lower()
        case t.DoubleType():
            return double_text(value)
        case t.FloatType():
            return double_text(float(f"{value:.7g}"))
        case t.BinaryType():
            return f"X'{value.hex().upper()}'"
        case t.DateType() if 0 < value + EPOCH_DAY <= dt.date.max.toordinal():
            return f"DATE '{dt.date.fromordinal(value + EPOCH_DAY)}'"
        case t.TimestampType() | t.TimestampNTZType() | t.TimeType() if -6e16 < value < 2.534e17:
            clock = to_clock(value, parse_zone(zone if kind == k.TIMESTAMP else "UTC"))
            text = clock.replace(tzinfo=None).isoformat(" ", "microseconds").rstrip("0").rstrip(".")
            return f"{kind.typeName().upper()} '{text[11:] if kind == t.TimeType() else text}'"
        case t.AnsiIntervalType():
            return interval_text(value, kind)
        case t.DecimalType() if value.adjusted() >= 0:
            return f"{value:f}"
    return str(value)
