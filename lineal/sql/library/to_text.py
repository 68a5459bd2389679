"""Values as the text that a cast gives, and that `show` prints."""

from __future__ import annotations

from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING, Any

from lineal.sql.library.clocks import clock_of
from lineal.sql.library.structures import field_of, map_entries
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.literals import UNIT_SIZES, double_text, interval_text
from lineal.sql.plans.logic import coalesce, slots
from lineal.types import datatypes as t

if TYPE_CHECKING:
    from lineal.sql.library.site import Site


def as_text(site: Site, value: Expr, shown: bool = False) -> Expr:
    """If `shown`, nulls are in capitals and bytes in hexadecimal."""
    kind = value.type
    call = partial(site.native, name="cast", text="cast({0} as string)")

    def part(inner: Expr) -> Expr:
        return coalesce(as_text(site, inner, shown), Literal("NULL" if shown else "null", k.STRING))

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
            plain = r"CASE WHEN regexp_full_match({0}, '-?([1-9]\d{{0,6}}\.\d+|0\.(0|0{{0,2}}[1-9]\d*))') THEN {0} END"
            digits = call("{0}", k.STRING, value)
            return site.per_row(_java_digits, k.STRING, digits, fast=plain, name="cast", text="{0}")
        case t.DecimalType() if kind.precision == kind.scale:
            return call(r"regexp_replace(CAST({0} AS VARCHAR), '^(-?)\.', '\10.')", k.STRING, value)
        case t.TimestampType():
            return call("{0}", k.STRING, clock_of(value, site.settings.zone), strict=True)
        case t.AnsiIntervalType():
            amount, units = call("{0}", k.LONG, value), Literal(kind.simpleString(), k.STRING)
            return site.per_row(_interval, k.STRING, amount, units, name="cast")
        case t.CalendarIntervalType():
            return site.per_row(_calendar_interval, k.STRING, value, name="cast")
    return call("{0}", k.STRING, value, strict=True)


def _decoded(data: bytes) -> str:
    return data.decode(errors="replace")


def _java_digits(text: str) -> str:
    return "NaN" if "nan" in text else double_text(Decimal(text))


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
