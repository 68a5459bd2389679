"""Rounding. As in Spark, a double is rounded as the shortest digits that spell it would be."""

import decimal
import math
from decimal import Decimal
from functools import partial

from lineal.sql.errors import ArithmeticException
from lineal.sql.kernel.types import kernel_type
from lineal.sql.library.casts import wrapped
from lineal.sql.library.decimals import bounded
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.logic import raising
from lineal.types.datatypes import MAX_PRECISION, DecimalType, IntegralType
from lineal.types.merging import as_decimal

_MODES = {
    "round": decimal.ROUND_HALF_UP,
    "bround": decimal.ROUND_HALF_EVEN,
    "ceil": decimal.ROUND_CEILING,
    "ceiling": decimal.ROUND_CEILING,
    "floor": decimal.ROUND_FLOOR,
}
_EXACT_POWERS = 22  # of ten, that a double holds
_DOUBLE_DIGITS = 400  # no double has a digit this far from its point
_ROOMY = decimal.Context(prec=2 * _DOUBLE_DIGITS)


@function("round bround", "col: numeric, scale: const int = 0")
def _round(site: Site, col: Expr, scale: Literal) -> Expr:
    """The number to so many decimal places. Halves go away from zero, or with `bround` to even."""
    kind = col.type
    if scale.value is None:
        return Literal(None, _rounded_type(kind, 0) if isinstance(kind, DecimalType) else kind)
    if isinstance(kind, DecimalType):
        return _round_decimal(site, col, scale.value)
    if not isinstance(kind, IntegralType):
        return site.cast(_round_double(site, site.cast(col, k.DOUBLE), scale), kind)
    if scale.value >= 0:
        return site.native("{0}", kind, col, nullable=True, strict=True)
    exact = _round_decimal(site, site.cast(col, DecimalType(20, 0)), max(scale.value, -21))
    code = "CAST({0} AS HUGEINT)" if site.mode == "ansi" else wrapped("{0}", kind)
    return site.native(code, kind, exact, strict=True)


@function("ceil ceiling floor", "col: numeric, scale: const int = ?")
def _whole(site: Site, col: Expr, scale: Literal | None) -> Expr:
    """The number rounded up, or with `floor` down: to a whole one, or to so many places."""
    kind = col.type
    if scale is not None:
        if scale.value is None:
            raise site.mismatch("`scale` must not be null", "UNEXPECTED_NULL")
        return _round_decimal(site, as_exact(site, col), scale.value)
    if site.name != "ceiling" and site.label is None:
        site.label = f"{site.name.upper()}({site.labels[0]})"
    code = f"{site.name}({{0}})"
    if isinstance(kind, DecimalType):
        whole = _rounded_type(kind, 0) if kind.scale else kind
        return site.native(code, whole, col, nullable=True, strict=True)
    if isinstance(kind, IntegralType):
        return site.native("{0}", k.LONG, col, nullable=True, strict=True)
    beyond = f"CASE WHEN {{0}} > 0 THEN {2**63 - 1} WHEN {{0}} < 0 THEN {-(2**63)} END"
    if site.mode == "ansi":
        error = raising(ArithmeticException, "'[ARITHMETIC_OVERFLOW] ', {0}, ' is no BIGINT'")
        beyond = f"CASE WHEN abs({{0}}) > {2**63}::DOUBLE THEN {error} ELSE {beyond} END"
    code = f"coalesce(TRY_CAST({code} AS BIGINT), CASE WHEN isnan({{0}}) THEN 0 ELSE {beyond} END)"
    return site.native(code, k.LONG, col, nullable=True, strict=True)


def as_exact(site: Site, number: Expr) -> Expr:
    """The number as the decimal that Spark makes of it for a function that takes only those."""
    floating = DecimalType(14, 7) if number.type == k.FLOAT else DecimalType(30, 15)
    return site.cast(number, as_decimal(number.type) or floating)


def _rounded_type(kind: DecimalType, places: int) -> DecimalType:
    digits, scale = kind.precision - kind.scale + 1, max(min(kind.scale, places), 0)
    return bounded(max(digits, 1 - places) + scale, scale)


def _round_decimal(site: Site, value: Expr, places: int) -> Expr:
    given, mode = value.type, _MODES[site.name]
    assert isinstance(given, DecimalType)
    kind = _rounded_type(given, places)
    call = partial(site.native, nullable=True, strict=True)
    if places >= given.scale:
        return call("{0}", kind, value)
    if max(given.precision, given.scale - places) >= MAX_PRECISION and places < 0:
        scale = Literal(max(places, -_DOUBLE_DIGITS), k.INT)
        return site.per_row(partial(_exactly, mode), kind, value, scale, nullable=True, strict=True)
    # A digit to spare, for a carry and for the unit that is rounded to.
    roomy = bounded(max(given.precision, given.scale - places) + 1, given.scale)
    value = site.cast(value, roomy)
    if site.name in ("round", "bround"):
        name = "round" if site.name == "round" else "round_even"
        return call(f"{name}({{0}}, {places:d})", kind, value)
    cut = f"CAST(trunc({{0}}, {places:d}) AS {kernel_type(kind)})"
    beyond, step = ("<", "-") if site.name == "floor" else (">", "+")
    code = (
        f"CASE WHEN {{0}} {beyond} trunc({{0}}, {places:d}) THEN {cut} {step} {{1}} ELSE {cut} END"
    )
    return call(code, kind, value, Literal(Decimal(1).scaleb(-places), kind))


def _exactly(mode: str, value: Decimal, places: int) -> Decimal:
    result = value.quantize(Decimal(1).scaleb(-places), mode, _ROOMY)
    if result and result.adjusted() >= MAX_PRECISION:
        raise ArithmeticException(
            f"[NUMERIC_VALUE_OUT_OF_RANGE] Rounded, {value} has more than {MAX_PRECISION} digits"
        )
    return result or Decimal(0)


def _round_double(site: Site, value: Expr, scale: Literal) -> Expr:
    places, fast = scale.value, ""
    if abs(places) <= _EXACT_POWERS:
        up, down = (f"{sign} 1e{abs(places)}::DOUBLE" for sign in ("*/" if places >= 0 else "/*"))
        # Under 15 digits, a double is spelled as a half just if it is the nearest to that half.
        half = f"(n + 0.5::DOUBLE) {down}"
        carry = f"abs({{0}}) >= {half}"
        if site.name == "bround":
            carry = f"abs({{0}}) > {half} OR abs({{0}}) = {half} AND n % 2 = 1"
        rounded = f"sign({{0}}) * (n + CAST({carry} AS DOUBLE)) {down} + 0.0::DOUBLE"
        choice = f"CASE WHEN n < 1e14 THEN {rounded} WHEN n > 1e18 THEN {{0}} END"
        fast = f"invoke(lambda n: {choice}, floor(abs({{0}}) {up}))"
    by_digits = partial(_by_digits, _MODES[site.name])
    return site.per_row(by_digits, k.DOUBLE, value, scale, fast=fast, nullable=True, strict=True)


def _by_digits(mode: str, value: float, places: int) -> float:
    if not math.isfinite(value):
        return value
    unit = Decimal(1).scaleb(-max(min(places, _DOUBLE_DIGITS), -_DOUBLE_DIGITS))
    return float(Decimal(repr(value)).quantize(unit, mode, _ROOMY)) + 0.0
