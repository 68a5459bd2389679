"""Values as the text that a cast gives, and that `show` prints."""

from __future__ import annotations

from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING, Any

from lineal.sql.kernel.types import kernel_type
from lineal.sql.library.clocks import clock_of
from lineal.sql.library.structures import field_of, map_entries
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.literals import UNIT_SIZES, interval_text
from lineal.sql.plans.logic import coalesce, slots
from lineal.types import datatypes as t

if TYPE_CHECKING:
    from lineal.sql.library.site import Site

# Java writes a number in full from a thousandth up to ten million, and otherwise like 1.5E7.
_MANTISSA = "split_part(s, 'e', 1)"
_DIGITS = f"ltrim(replace({_MANTISSA}, '.', ''), '0')"
_EXPONENT = (
    f"coalesce(TRY_CAST(split_part(s, 'e', 2) AS INTEGER), 0) + strlen({_DIGITS}) - 1"
    f" - strlen(split_part({_MANTISSA}, '.', 2))"
)
_POINTED = "d[1] || '.' || if(strlen(d) = 1, '0', d[2:])"
_SCIENTIFIC = (
    f"invoke(lambda s: invoke(lambda d: {_POINTED}, rtrim({_DIGITS}, '0')) || 'E' || ({_EXPONENT}),"
    " CAST(abs({0}) AS VARCHAR))"
)
_FLOATING = (
    "CASE WHEN (abs({0}) >= 1e-3 AND abs({0}) < 1e7) OR {0} = 0 THEN CAST({0} AS VARCHAR)"
    " WHEN isnan({0}) THEN 'NaN' ELSE if({0} < 0, '-', '') || CASE WHEN isinf({0}) THEN 'Infinity'"
    f" WHEN abs({{0}}) = '%s'::%s THEN '%s' ELSE {_SCIENTIFIC} END END"
)
# The kernel writes the year 0 as 0001 (BC), and puts no plus before a fifth digit.
_FAR_YEAR = (
    "if(year({0}) > 9999, '+', if(year({0}) < 0, '-', '')) || printf('%04d', abs(year({0})))"
)
_DATED = (
    "CASE WHEN {0} >= DATE '0001-01-01' AND {0} < DATE '10000-01-01' THEN CAST({0} AS VARCHAR)"
    rf" ELSE {_FAR_YEAR} || regexp_replace(CAST({{0}} AS VARCHAR), '^\d+| \(BC\)', '', 'g') END"
)


def as_text(site: Site, value: Expr, shown: bool = False, scientific: bool = False) -> Expr:
    """If `shown`, nulls are in capitals and bytes in hexadecimal.

    If `scientific`, a decimal below a millionth has an exponent, as in `0E-10`.
    """
    kind = value.type
    call = partial(site.native, name="cast", text="cast({0} as string)")

    null = Literal("NULL" if shown else "null", k.STRING)

    def part(inner: Expr) -> Expr:
        return coalesce(as_text(site, inner, shown, scientific), null)

    def joined(texts: Expr, ends: str) -> Expr:
        code = "({1} || list_aggregate({0}, 'string_agg', ', ') || {2})"
        code = f"CASE WHEN len({{0}}) = 0 THEN {{1}} || {{2}} ELSE {code} END"
        return call(code, k.STRING, texts, *(Literal(end, k.STRING) for end in ends))

    def fields(row: Expr) -> Expr:
        parts = [part(field_of(row, n)) for n in range(len(k.parts_of(kind)))]
        inside = slots(len(parts), " || ', ' || ", start=1) or "''"
        code = f"CASE WHEN {{0}} IS NOT NULL THEN '{{{{' || {inside} || '}}}}' END"
        return call(code, k.STRING, row, *parts, nullable=row.nullable)

    def entry(pair: Expr) -> Expr:
        return call("({0} || ' -> ' || {1})", k.STRING, *(part(field_of(pair, n)) for n in (0, 1)))

    match kind:
        case t.StringType():
            return value
        case t.ArrayType():
            return joined(site.each(value, part), "[]")
        case t.MapType():
            return joined(site.each(map_entries(value), entry), "{}")
        case t.StructType():
            return site.let(value, fields)
        case t.BinaryType() if shown:
            return call(
                "('[' || rtrim(regexp_replace(hex({0}), '..', '\\0 ', 'g')) || ']')",
                k.STRING,
                value,
            )
        case t.BinaryType():
            return site.per_row(_decoded, k.STRING, value, fast="TRY(decode({0}))", name="cast")
        case t.FloatType() | t.DoubleType():
            least = "4.9E-324" if kind == k.DOUBLE else "1.4E-45"
            code = _FLOATING % (least, kernel_type(kind), least)
            return call(code, k.STRING, value, strict=True)
        case t.DecimalType() if scientific and kind.scale > 6:
            digits = "coalesce(nullif(ltrim({1}, '-0.'), ''), '0')"
            mantissa = "d[1] || if(strlen(d) > 1, '.' || d[2:], '')"
            small = (
                f"invoke(lambda d: {mantissa} || 'E' || (strlen(d) - {kind.scale + 1}), {digits})"
            )
            code = f"if(abs({{0}}) < 0.000001, if({{0}} < 0, '-', '') || {small}, {{1}})"
            return call(code, k.STRING, value, as_text(site, value))
        case t.DecimalType() if kind.precision == kind.scale:
            return call(r"regexp_replace(CAST({0} AS VARCHAR), '^(-?)\.', '\10.')", k.STRING, value)
        case t.TimestampType():
            return call(_DATED, k.STRING, clock_of(value, site.settings.zone), strict=True)
        case t.DateType() | t.TimestampNTZType():
            return call(_DATED, k.STRING, value, strict=True)
        case t.AnsiIntervalType():
            amount, units = call("{0}", k.LONG, value), Literal(kind.simpleString(), k.STRING)
            return site.per_row(_interval, k.STRING, amount, units, name="cast")
        case t.CalendarIntervalType():
            return site.per_row(_calendar_interval, k.STRING, value, name="cast")
    return call("{0}", k.STRING, value, strict=True)


def _decoded(data: bytes) -> str:
    return data.decode(errors="replace")


def _interval(amount: int, units: str) -> str:
    return interval_text(amount, t.DataType.fromDDL(units))  # type: ignore[arg-type]


def _calendar_interval(span: Any) -> str:
    parts: dict[str, Any] = {"days": span.days}
    for amount, units in (
        (span.months, ("year", "month")),
        (span.nanoseconds // 1000, ("hour", "minute")),
    ):
        sign, rest = -1 if amount < 0 else 1, abs(amount)
        for unit in units:
            count, rest = divmod(rest, UNIT_SIZES[unit])
            parts[f"{unit}s"] = sign * count
    parts["seconds"] = f"{(sign * Decimal(rest) / 10**6).normalize():f}" if rest else 0
    order = "years", "months", "days", "hours", "minutes", "seconds"
    return " ".join(f"{parts[unit]} {unit}" for unit in order if parts[unit]) or "0 seconds"
