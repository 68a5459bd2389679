"""`format_number`, with the patterns of `java.text.DecimalFormat`."""

import re
from decimal import ROUND_HALF_EVEN, Context, Decimal
from functools import lru_cache
from typing import NamedTuple

from lineal.sql.errors import IllegalArgumentException, UnsupportedOperationException
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.library.strings import known
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr
from lineal.types.datatypes import DecimalType, IntegralType

_AFFIX = "((?:'[^']*'|[^'#0,.;])*)"
_PATTERN = re.compile(rf"{_AFFIX}([#,]*[0,]*)(?<!,)(\.0*#*)?{_AFFIX}(?:;{_AFFIX}[#0,.]*{_AFFIX})?")
_KERNEL_PLACES = 12
_MOST_PLACES = 340
_ROOMY = Context(prec=2 * _MOST_PLACES, rounding=ROUND_HALF_EVEN)


class _Pattern(NamedTuple):
    positive: tuple[str, str]  # what is before and after the digits
    negative: tuple[str, str]
    factor: int
    group: int
    least_digits: int
    least_places: int
    most_places: int
    has_point: bool  # even with nothing after it


@function("format_number", "col: numeric, d: lit int|string")
def _format_number(site: Site, col: Expr, form: Expr) -> Expr:
    """The number with commas between thousands and `d` decimal places, or by a pattern."""
    fast = ""
    if (places := known(site, form)) in range(_KERNEL_PLACES + 1):
        if isinstance(col.type, IntegralType):
            fast = f"format('{{{{:,}}}}', {{0}}) || '{'.' * bool(places)}{'0' * places}'"
        elif isinstance(col.type, DecimalType):
            digits = f"abs(round_even(CAST({{0}} AS DECIMAL(38,{col.type.scale})), {places:d}))"
            whole = f"format('{{{{:,}}}}', TRY_CAST(trunc({digits}) AS BIGINT))"
            fraction = f"rpad(split_part(CAST({digits} AS VARCHAR), '.', 2), {places:d}, '0')"
            sign = "CASE WHEN {0} < 0 THEN '-' ELSE '' END"
            fast = f"{sign} || {whole} || '{'.' * bool(places)}' || {fraction}"
        else:
            digits = f"format('{{{{:,.{places:d}f}}}}', CAST({{0}} AS DOUBLE))"
            fast = f"CASE WHEN abs({{0}}) < 1e{14 - places} THEN {digits} END"
    return site.per_row(_formatted, k.STRING, col, form, fast=fast, nullable=True, strict=True)


@lru_cache(maxsize=1024)
def _pattern(text: str) -> _Pattern:
    bare = re.sub("'[^']*'", "", text)
    if re.search("[#0.]E|¤", bare):
        raise UnsupportedOperationException(f"An exponent or ¤, as in {text!r}, is not supported")
    if not (found := _PATTERN.fullmatch(text)):
        raise IllegalArgumentException(f"{text!r} is no pattern for a number, as '#,##0.00' is")
    before, after, *other = [
        re.sub("'([^']*)'", lambda quoted: quoted[1] or "'", found[n] or "") for n in (1, 4, 5, 6)
    ]
    whole, fraction = found[2], found[3] or ""
    least_digits, least_places = whole.count("0"), fraction.count("0")
    if fraction and "0" not in whole + fraction:  # Java then takes the # by the point for a 0
        least_digits, least_places = (1, 0) if whole else (0, int(len(fraction) > 1))
    distinct = any(other) and other != [before, after]
    return _Pattern(
        (before, after),
        (other[0], other[1]) if distinct else (f"-{before}", after),
        100 if "%" in bare else 1000 if "‰" in bare else 1,
        len(whole.rpartition(",")[2]) if "," in whole else 0,
        least_digits,
        least_places,
        max(len(fraction) - 1, 0),
        fraction == "." or (bool(fraction) and not whole),
    )


def _formatted(value: float | Decimal, form: int | str) -> str | None:
    if isinstance(form, int):
        if form < 0:
            return None
        form = "#,##0" + "." * bool(form) + "0" * min(form, _MOST_PLACES)
    pattern = _pattern(form or "#,##0")
    scaled = (
        _ROOMY.multiply(value, pattern.factor)
        if isinstance(value, Decimal)
        else value * pattern.factor
    )
    number = Decimal(str(scaled))
    if number.is_nan():
        return "NaN"
    before, after = pattern.negative if number.is_signed() else pattern.positive
    if number.is_infinite():
        return f"{before}∞{after}"
    # A double has no more than its shortest digits, but its binary value settles a half.
    if -int(number.as_tuple().exponent) > pattern.most_places:
        number = _ROOMY.quantize(Decimal(scaled), Decimal(1).scaleb(-pattern.most_places))
    whole, _, fraction = f"{number.copy_abs():f}".partition(".")
    fraction = fraction.rstrip("0").ljust(pattern.least_places, "0")
    whole = whole.lstrip("0").zfill(pattern.least_digits) or "0" * (not fraction)
    if pattern.group:
        whole = re.sub(rf"\B(?=(?:\d{{{pattern.group}}})+$)", ",", whole)
    return f"{before}{whole}{'.' * bool(fraction or pattern.has_point)}{fraction}{after}"
