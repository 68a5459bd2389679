"""Functions of numbers."""

import math

from lineal.sql.library.arithmetic import checked, operate
from lineal.sql.library.registry import function, native
from lineal.sql.library.site import Site
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.types.datatypes import AnsiIntervalType, DecimalType, IntegralType

_NAN = "'nan'::DOUBLE"
# Adding 1 loses digits of a small number. The quotient, in which the loss cancels, restores them.
_LOG1P = "CASE WHEN u IN (1, 'inf'::DOUBLE) THEN {0} WHEN u > 0 THEN ln(u) * ({0} / (u - 1)) END"
_EXPM1 = "CASE WHEN u = 1 THEN {0} WHEN abs({0}) > 0.5 THEN u - 1 ELSE (u - 1) * ({0} / ln(u)) END"

# The functions from one double to another: their names, their code and what they give.
_OF_A_DOUBLE = (
    ("sqrt", "sqrt({0})", "The square root."),
    ("cbrt", "cbrt({0})", "The cube root."),
    ("exp", "exp({0})", "e to the power of the number."),
    ("expm1", f"invoke(lambda u: {_EXPM1}, exp({{0}}))", "e to the power of the number, less 1."),
    ("ln", "CASE WHEN {0} > 0 THEN ln({0}) END", "The natural logarithm."),
    ("log10", "CASE WHEN {0} > 0 THEN log10({0}) END", "The logarithm to base 10."),
    ("log2", "CASE WHEN {0} > 0 THEN ln({0}) / ln(2) END", "The logarithm to base 2."),
    ("log1p", f"invoke(lambda u: {_LOG1P}, {{0}} + 1)", "The natural logarithm of 1 more."),
    ("sin", "sin({0})", "The sine of an angle in radians."),
    ("cos", "cos({0})", "The cosine of an angle in radians."),
    ("tan", "tan({0})", "The tangent of an angle in radians."),
    ("cot", "1 / tan({0})", "The cotangent of an angle in radians."),
    ("sec", "1 / cos({0})", "The secant of an angle in radians."),
    ("csc", "1 / sin({0})", "The cosecant of an angle in radians."),
    ("asin", "asin({0})", "The angle in radians that has this sine."),
    ("acos", "acos({0})", "The angle in radians that has this cosine."),
    ("atan", "atan({0})", "The angle in radians that has this tangent."),
    ("sinh", "sinh({0})", "The hyperbolic sine."),
    ("cosh", "cosh({0})", "The hyperbolic cosine."),
    ("tanh", "tanh({0})", "The hyperbolic tangent."),
    ("asinh", "asinh({0})", "The inverse hyperbolic sine."),
    ("acosh", "acosh({0})", "The inverse hyperbolic cosine."),
    ("atanh", "atanh({0})", "The inverse hyperbolic tangent."),
    ("degrees py:toDegrees", "{0} * (180 / pi())", "An angle in radians as degrees."),
    ("radians py:toRadians", "{0} * (pi() / 180)", "An angle in degrees as radians."),
    ("rint", "round_even({0}, 0)", "The nearest whole number, or the even one of two."),
)
for _names, _code, _doc in _OF_A_DOUBLE:
    _name = _names.split()[0]
    _label = f"{_name if _name in ('ln', 'rint') else _name.upper()}({{0}})"
    native(_names, "col: double", k.DOUBLE, _code, _doc, nullable=True, label=_label)

_TWO = "col1: double, col2: double"
_POWER = f"CASE WHEN abs({{0}}) = 1 AND NOT isfinite({{1}}) THEN {_NAN} ELSE pow({{0}}, {{1}}) END"
_POWER_DOC = "The first number to the power of the second."
native("power", _TWO, k.DOUBLE, _POWER, _POWER_DOC, label="POWER({0}, {1})")
native("pow", _TWO, k.DOUBLE, _POWER, "", in_python=False)
native("py:pow", _TWO, k.DOUBLE, _POWER, _POWER_DOC, label="POWER({0}, {1})")
native(
    "atan2",
    _TWO,
    k.DOUBLE,
    "atan2({0} + 0.0::DOUBLE, {1} + 0.0::DOUBLE)",  # which makes -0.0 positive
    "The angle in radians of the point whose y is the first number and whose x is the second.",
    label="ATAN2({0}, {1})",
)
native(
    "factorial",
    "col: int",
    k.LONG,
    "CASE WHEN {0} BETWEEN 0 AND 20 THEN factorial({0}) END",
    "The product of the numbers up to this one, or null unless it is from 0 to 20.",
    nullable=True,
)


@function("e pi", "")
def _constant(site: Site) -> Expr:
    """The constant of this name."""
    site.label = f"{site.name.upper()}()"
    return Literal(getattr(math, site.name), k.DOUBLE)


@function("abs", "col: numeric|interval")
def _abs(site: Site, col: Expr) -> Expr:
    """The number without its sign."""
    return checked(site, "abs({0})", col.type, col, name="abs")


@function("sign", "col: double|interval")
@function("signum", "col: double|interval", label="SIGNUM({0})")
def _sign(site: Site, col: Expr) -> Expr:
    """-1.0, 0.0 or 1.0, as the number is negative, zero or positive."""
    code = "CASE WHEN {0} = 0 OR isnan({0}) THEN {0} ELSE sign({0}) END"
    return site.native(code, k.DOUBLE, col, nullable=True, strict=True)


@function("log", "arg1: double, arg2: double = ?", in_python=False)
def _log(site: Site, first: Expr, second: Expr | None) -> Expr:
    site.label = ("LOG({}, {})" if second else "LOG(E(), {})").format(*site.labels)
    if second is None:
        return site.apply("ln", first)
    return site.native("{1} / {0}", k.DOUBLE, site.apply("ln", first), site.apply("ln", second))


@function("py:log", "arg1: double, arg2: double = ?")
def _python_log(site: Site, first: Expr, second: Expr | None) -> Expr:
    """The natural logarithm; or, of two numbers, that of the second to the base of the first."""
    if second is None:
        site.name = "ln"
        return site.apply("ln", first)
    return _log(site, first, second)


@function("hypot", _TWO, label="HYPOT({0}, {1})")
def _hypot(site: Site, a: Expr, b: Expr) -> Expr:
    """The square root of the sum of two squares, even where the squares are out of range."""
    safe = "greatest(abs({0}), abs({1})) BETWEEN 1e-150 AND 1e150 OR {0} = 0 AND {1} = 0"
    fast = f"CASE WHEN {safe} THEN sqrt({{0}} * {{0}} + {{1}} * {{1}}) END"
    return site.per_row(math.hypot, k.DOUBLE, a, b, fast=fast, strict=True)


@function("pmod", "dividend: any, divisor: any")
def _pmod(site: Site, dividend: Expr, divisor: Expr) -> Expr:
    """The remainder, which is never negative if the divisor is positive."""

    def with_divisor(n: Expr) -> Expr:
        rest = operate(site, dividend, n, "%")
        if isinstance(rest.type, IntegralType | DecimalType):
            lifted, n = "{0} + {1}", n if isinstance(n.type, DecimalType) else site.cast(n, k.LONG)
        else:  # the sum may round up to the divisor
            lifted, n = "({0} + {1}) % {1}", site.cast(n, rest.type)
        code = f"CASE WHEN {{0}} < 0 AND {{1}} > 0 THEN {lifted} ELSE {{0}} END"
        return site.native(code, rest.type, rest, n, nullable=True)

    return site.let(divisor, with_divisor)


@function(
    "width_bucket",
    "v: double|interval, min: double|interval, max: double|interval, numBucket: long",
)
def _width_bucket(site: Site, value: Expr, first: Expr, last: Expr, count: Expr) -> Expr:
    """Which of so many equal buckets holds the value, from 1. Outside them it is 0 or one more."""
    values = [value, first, last]
    if any(isinstance(each.type, AnsiIntervalType) for each in values):
        values = [site.native("{0}", k.DOUBLE, each) for each in site.common(*values)]
    valid = (
        f"{{3}} BETWEEN 1 AND {2**63 - 2} AND NOT isnan({{0}}) AND {{1}} <> {{2}} "
        "AND isfinite({1}) AND isfinite({2})"
    )
    bucket = (
        "CASE WHEN CASE WHEN {1} < {2} THEN {0} < {1} ELSE {0} > {1} END THEN 0 "
        "WHEN CASE WHEN {1} < {2} THEN {0} >= {2} ELSE {0} <= {2} END THEN {3} + 1 "
        "ELSE coalesce(TRY_CAST(trunc({3} * ({0} - {1}) / ({2} - {1})) AS BIGINT), 0) + 1 END"
    )
    code = f"CASE WHEN {valid} THEN {bucket} END"
    return site.native(code, k.LONG, *values, count, nullable=True, strict=True)
