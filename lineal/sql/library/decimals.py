"""Arithmetic on decimals, with Spark's result types. No value passes through a double.

The kernel computes exactly in 128 bits where it can, and Python takes the rows that need more.
"""

from __future__ import annotations

import operator
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal
from functools import partial
from typing import TYPE_CHECKING, Any

from lineal.sql.errors import ArithmeticException
from lineal.sql.kernel.types import kernel_type
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.types import BYTE, LONG
from lineal.types.datatypes import MAX_PRECISION, DecimalType, IntegralType
from lineal.types.merging import as_decimal

if TYPE_CHECKING:
    from lineal.sql.library.site import Site

_LEAST_SCALE = 6
_NARROW_DIGITS = 18  # that the kernel keeps in 64 bits
_EXACT = Context(prec=4 * MAX_PRECISION, rounding=ROUND_DOWN)
_OPERATORS = {"+": _EXACT.add, "-": _EXACT.subtract, "*": _EXACT.multiply, "/": _EXACT.divide}
_OPERATORS |= {"%": _EXACT.remainder, "div": _EXACT.divide_int}
_TYPE = operator.attrgetter("precision", "scale")


def as_operand(site: Site, value: Expr) -> Expr:
    """An exact number as a decimal. A literal takes no more digits than it has."""
    kind = as_decimal(value.type)
    assert kind
    if isinstance(value, Literal) and isinstance(value.type, IntegralType) and value.type != BYTE:
        kind = DecimalType(len(str(abs(value.value or 0))), 0)
    return site.cast(value, kind)


def bounded(precision: int, scale: int) -> DecimalType:
    return DecimalType(min(precision, MAX_PRECISION), min(scale, MAX_PRECISION))


def result_type(symbol: str, a: Expr, b: Expr) -> DecimalType:
    (p1, s1), (p2, s2) = _TYPE(a.type), _TYPE(b.type)
    if symbol == "*":
        digits, scale = p1 - s1 + p2 - s2 + 1, s1 + s2
    elif symbol == "/":
        digits, scale = p1 - s1 + s2, max(_LEAST_SCALE, s1 + p2 + 1)
    elif symbol == "%":
        digits, scale = min(p1 - s1, p2 - s2), max(s1, s2)
    elif symbol == "div":
        digits, scale = MAX_PRECISION, 0
    else:
        digits, scale = max(p1 - s1, p2 - s2) + 1, max(s1, s2)
    if digits + scale > MAX_PRECISION:  # the fraction gives way, up to a point
        scale = max(MAX_PRECISION - digits, min(scale, _LEAST_SCALE))
    return bounded(digits + scale, scale)


def compute(site: Site, symbol: str, a: Expr, b: Expr, kind: DecimalType | None = None) -> Expr:
    """One of `+ - * / % div` of two decimals. A divisor is not zero."""
    kind = kind or result_type(symbol, a, b)
    (p1, s1), (p2, s2) = _TYPE(a.type), _TYPE(b.type)
    more: dict[str, Any] = {"name": symbol, "text": f"({{0}} {symbol} {{1}})", "strict": True}
    nullable = site.mode != "ansi" or a.nullable or b.nullable
    target, scale, code = kernel_type(kind), max(s1, s2), ""
    digits = max(p1 - s1, p2 - s2) + scale
    if symbol == "*" and kind.scale == s1 + s2:
        # It would multiply two narrow decimals in 64 bits, and overflow.
        wide = DecimalType(max(p1, _NARROW_DIGITS + 1), s1)
        code = (
            "({0} * {1})"
            if p1 + p2 <= _NARROW_DIGITS
            else f"(CAST({{0}} AS {kernel_type(wide)}) * {{1}})"
        )
    elif symbol in "+-%" and kind.scale == scale and digits <= MAX_PRECISION:
        common = kernel_type(bounded(digits + 1, scale))
        code = f"(CAST({{0}} AS {common}) {symbol} CAST({{1}} AS {common}))"
    if code:
        may_overflow = kind.precision == MAX_PRECISION and site.mode != "ansi"
        code = f"TRY(CAST({code} AS {target}))" if may_overflow else code
        return site.native(code, kind, a, b, nullable=nullable, **more)
    exact = partial(_exactly, symbol, kind, site.mode == "ansi")
    fast = _in_integers(symbol, a, b, kind)
    return site.per_row(exact, kind, a, b, fast=fast, nullable=nullable, **more)


def _in_integers(symbol: str, a: Expr, b: Expr, kind: DecimalType) -> str:
    """Code that is null if any step overflows."""
    x, y = _unscaled("{0}", a), _unscaled("{1}", b)
    s1, s2 = _TYPE(a.type)[1], _TYPE(b.type)[1]
    if symbol == "*":
        top, bottom, shift = f"{x} * {y}", "1", kind.scale - s1 - s2
    elif symbol in ("/", "div"):
        top, bottom, shift = x, y, kind.scale - s1 + s2
    else:
        scale = max(s1, s2)
        top = f"({x} * {_power(scale - s1)}) {symbol} ({y} * {_power(scale - s2)})"
        bottom, shift = "1", kind.scale - scale
    if abs(shift) > MAX_PRECISION:
        return "NULL"
    top, bottom = f"({top}) * {_power(max(shift, 0))}", f"{bottom} * {_power(max(-shift, 0))}"
    quotient = "n // d" if symbol == "div" else "(n + sign(n) * (abs(d) // 2)) // d"
    unit = f"'{Decimal(1).scaleb(-kind.scale):f}'::DECIMAL(38,{kind.scale})"
    whole = f"CAST(invoke(lambda n, d: {quotient}, {top}, {bottom}) AS DECIMAL(38,0))"
    return f"TRY(CAST({whole} * {unit} AS {kernel_type(kind)}))"


def _power(exponent: int) -> str:
    return f"'{10**exponent}'::HUGEINT"


def _unscaled(code: str, value: Expr) -> str:
    precision, scale = _TYPE(value.type)
    if precision + scale <= MAX_PRECISION:
        return f"CAST(CAST({code} AS DECIMAL(38,{scale})) * {_power(scale)} AS HUGEINT)"
    return f"CAST(replace(CAST({code} AS VARCHAR), '.', '') AS HUGEINT)"


def _exactly(
    symbol: str, kind: DecimalType, raises: bool, a: Decimal, b: Decimal
) -> Decimal | None:
    value = _OPERATORS[symbol](a, b).quantize(Decimal(1).scaleb(-kind.scale), ROUND_HALF_UP, _EXACT)
    if not value or value.adjusted() < kind.precision - kind.scale:
        return value
    if raises:
        raise ArithmeticException(
            f"[NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION] {a} {symbol} {b} does not fit in "
            f"{kind.simpleString().upper()}. Set spark.sql.ansi.enabled to false to get null"
        )
    return None


def whole_quotient(site: Site, a: Expr, b: Expr) -> Expr:
    return site.cast(compute(site, "div", a, b), LONG)
